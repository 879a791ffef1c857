package triage

import (
	"regexp"
	"slices"
	"strings"
)

// A completion reads the rest of a message of several lines, of which the winning candidate is one. It puts the
// name that matters into the cause and the identity, and reports whether the message was of its sort.
type completion func(d *document, c candidate, diag *diagnosis) bool

// completions are tried in order, until one knows the message.
var completions = []completion{
	completeCMake,
	completePipConflict,
	completeCondaConflict,
	completeVersionConflict,
	completeGradle,
	completeDiagnostic,
	completeVelox,
	completeException,
}

// complete corrects the diagnosis that describe made from one line.
func (d *document) complete(c candidate, diag *diagnosis) {
	if diag.hint == "" {
		diag.hint = ecosystemHint(diag.kind, c.text)
	}
	switch {
	case c.rule.complete != nil:
		c.rule.complete(d, c, diag)
	case !diag.kind.Infra():
		for _, complete := range completions {
			if complete(d, c, diag) {
				break
			}
		}
	}
	d.nameFailedPackage(c, diag)
}

// following returns the texts of up to limit lines after line i, as long as they belong to its message.
func (d *document) following(i, limit int, belongs func(line) bool) []string {
	var texts []string
	for _, l := range d.lines[i+1 : min(len(d.lines), i+1+limit)] {
		if l.afterGap || !belongs(l) {
			break
		}
		texts = append(texts, l.text)
	}
	return texts
}

// findBefore returns the index of the nearest of the limit lines before line i that re matches, or -1.
func (d *document) findBefore(i, limit int, re *regexp.Regexp) int {
	for j := i - 1; j >= max(0, i-limit); j-- {
		if re.MatchString(d.lines[j].text) {
			return j
		}
	}
	return -1
}

// findPrefixBefore is findBefore for a literal start, and line i counts too. It is cheap enough to try on any cause.
func (d *document) findPrefixBefore(i, limit int, prefix string) int {
	for j := i; j >= max(0, i-limit); j-- {
		if strings.HasPrefix(d.lines[j].text, prefix) {
			return j
		}
	}
	return -1
}

// oneLine joins the lines of a message, with single spaces throughout.
func oneLine(texts ...string) string {
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}

// shorten cuts text to about limit bytes, to leave room in a cause for what follows it.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// namesIn returns what the groups of re match in text, in lower case, sorted and without repeats.
// A solver's account varies with the versions that it tried, but the packages in it do not.
func namesIn(text string, re *regexp.Regexp) []string {
	var names []string
	for _, m := range re.FindAllStringSubmatch(text, -1) {
		for _, name := range m[1:] {
			if name != "" {
				names = append(names, strings.ToLower(name))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
