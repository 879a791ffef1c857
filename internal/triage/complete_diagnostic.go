package triage

import (
	"regexp"
	"strings"

	"faultline/internal/record"
)

var (
	// What javac and scalac 2 say under a diagnostic's first line, perhaps after the source line and a caret.
	diagnosticDetail = regexp.MustCompile(`^(?:symbol|location|required|found|reason) *:`)
	nextDiagnostic   = regexp.MustCompile(`\.(?:scala|scala\.\w+|java|sbt):[\d\[]|errors? found|^\d+ errors?$`)
	scala3Headline   = regexp.MustCompile(`^-- (?:\[E\d+\] )?[\w ]*Error: .*?([^\s/\\]+\.scala):\d+`)
	scala3Margin     = regexp.MustCompile(`^\d* *\|`)
	caretLine        = regexp.MustCompile(`^\|? *\^+$`)
)

// completeDiagnostic reads a compiler's or linker's message past its first line.
func completeDiagnostic(d *document, c candidate, diag *diagnosis) bool {
	if c.kind != record.CompileError {
		return false
	}
	scala3 := scala3Headline.FindStringSubmatch(c.text)
	switch {
	case scala3 != nil:
		message := d.scala3Message(c.at)
		if message != nil {
			diag.cause = oneLine(strings.TrimRight(c.text, "- "), oneLine(message...))
			diag.identity = []string{scala3[1], message[0]}
		}
	case strings.Contains(c.text, "Undefined symbols for architecture") && c.at+1 < len(d.lines):
		diag.cause = oneLine(c.text, d.lines[c.at+1].text)
		diag.identity = []string{d.lines[c.at+1].text}
	case nextDiagnostic.MatchString(c.text):
		d.addDiagnosticDetails(c, diag)
	}
	return true
}

// scala3Message returns the lines that follow the caret under the headline at line i.
func (d *document) scala3Message(i int) []string {
	var message []string
	afterCaret := false
	for _, text := range d.following(i, 30, func(l line) bool { return scala3Margin.MatchString(l.text) }) {
		rest := strings.Trim(text, "| -")
		switch {
		case caretLine.MatchString(text) && !afterCaret:
			afterCaret = true
		case afterCaret && rest != "" && len(message) < 3 && strings.HasPrefix(text, "|"):
			message = append(message, rest)
		}
	}
	return message
}

func (d *document) addDiagnosticDetails(c candidate, diag *diagnosis) {
	below := d.following(c.at, 6, func(l line) bool { return !nextDiagnostic.MatchString(l.text) })
	var details []string
	for _, text := range below {
		if diagnosticDetail.MatchString(text) {
			details = append(details, text)
		}
	}
	// scalac goes on with its message until the source line, which is the one above the caret.
	caret := d.find(c.at, 1, len(below), caretLine) - c.at
	if details == nil && caret > 2 {
		details = below[:caret-2]
		diag.identity = append(diag.identity, details[0])
	}
	if details != nil {
		diag.cause = oneLine(shorten(c.text, maxCause/2), oneLine(details...))
	}
}
