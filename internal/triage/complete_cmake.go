package triage

import (
	"regexp"
	"strings"
)

var (
	cmakeMessageEnd = regexp.MustCompile(`^(?:Call Stack|-- |CMake (?:Error|Warning|Generate|Deprec)|See also|g?make\b|ninja: )`)
	// The advice that follows the facts.
	cmakeAdvice = regexp.MustCompile(` (?:Possible reasons include|Add the installation prefix|Update the VERSION|Tried extensions).*|` +
		`By not providing .*? did not find one\. |Please set them or make sure .*? files: |` +
		`Found package configuration file: \S+ but it set \S+ to FALSE so `)
	cmakePackage   = regexp.MustCompile(`configuration file (?:provided by|for package) "([^"]+)"`)
	cmakeTarget    = regexp.MustCompile(`(?:contains:|links to:|links to target) "?([^\s"]+)"? but the target was not found`)
	cmakeProject   = regexp.MustCompile(`([^\s/]+)/[^\s/]+:\d+ \(`)
	pkgConfigError = regexp.MustCompile(`^-- +(?:No package '.*' found|Package '.*not found|Requested '.*)`)
)

// completeCMake reads the message under "CMake Error at", which CMake wraps wherever the line is full.
func completeCMake(d *document, c candidate, diag *diagnosis) bool {
	head := d.findPrefixBefore(c.at, 12, "CMake Error")
	if head < 0 {
		return false
	}
	headline := d.lines[head].text
	body := d.cmakeBody(head)
	if c.at > head+len(body) {
		return false
	}
	message := cmakeAdvice.ReplaceAllString(oneLine(body...), "")
	if strings.HasPrefix(message, "A required package was not found") {
		j := d.findBefore(head, 4, pkgConfigError)
		if j >= 0 {
			message += ": " + strings.TrimLeft(d.lines[j].text, "- ")
		}
	}
	// A long message must not push out the line that matched.
	if c.at == head || strings.Contains(shorten(message, maxCause/2), oneLine(c.text)) {
		diag.cause = oneLine(shorten(headline, maxCause/3), message)
	}

	pkg := cmakePackage.FindStringSubmatch(message)
	target := cmakeTarget.FindStringSubmatch(message)
	switch {
	case pkg != nil:
		diag.identity = []string{"package", pkg[1]}
		diag.hint = "Check that this package is installed in the version asked for, and that CMAKE_PREFIX_PATH leads to it."
	case target != nil:
		diag.identity = []string{"target", target[1]}
		diag.hint = "Check which package should define this target: a dependency may have stopped exporting it."
	case strings.HasPrefix(message, "Compatibility with CMake <"):
		// The message is the same for every project that is too old.
		diag.identity = append(diag.identity, namesIn(headline, cmakeProject)...)
		diag.hint = "Update the project that the error names, or pass -DCMAKE_POLICY_VERSION_MINIMUM=3.5."
	case c.at == head && strings.HasPrefix(headline, "CMake Error:"):
		diag.identity = []string{headline, message}
	case c.at == head && message != "":
		diag.identity = []string{message}
	}
	return true
}

// cmakeBody returns the lines of the message that begins at line head.
func (d *document) cmakeBody(head int) []string {
	margin := d.lines[head].column()
	indented := head+1 < len(d.lines) && d.lines[head+1].column() > margin
	limit := 14
	switch {
	case indented:
	case strings.Contains(d.lines[head].text, "set to NOTFOUND"):
		limit = 2 // the advice, and the first variable
	case strings.HasSuffix(d.lines[head].text, ":"):
		limit = 4 // whatever collected the log dropped the indentation
	default:
		return nil
	}
	return d.following(head, limit, func(l line) bool {
		return !cmakeMessageEnd.MatchString(l.text) && (!indented || l.column() > margin)
	})
}
