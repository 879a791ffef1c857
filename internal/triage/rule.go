package triage

import (
	"regexp"
	"sync"

	"faultline/internal/record"
)

// A rank is how well a line explains a failure. The highest wins, and among equals the first in the log.
// Only at rankUncaught does the last win, since the program may have survived the earlier exceptions.
type rank int

const (
	rankErrorLine     rank = 10  // says "error" or the like, near the end
	rankExitCode      rank = 20  // the exit code
	rankNoTests       rank = 25  // also printed for a module that rightly has none
	rankWrapper       rank = 27  // says only that another process failed
	rankUncaught      rank = 30  // an exception that no rule knows
	rankToolReason    rank = 34  // a build tool's own account of a fault that no rule knows
	rankToolFailed    rank = 35  // a tool's "failed", which better lines usually go with
	rankTestFailed    rank = 40  // a test's result, without the reason
	rankSymptom       rank = 42  // what tests see once something else has broken
	rankImport        rank = 44  // Python could not import something, which programs often survive
	rankUnresolved    rank = 45  // a package is missing, or else its repository is out of reach
	rankSignal        rank = 47  // a process died of a signal, or was stopped
	rankIndirect      rank = 48  // the infrastructure failed outside any failing test, or a process died
	rankLastWords     rank = 49  // why a process aborted, or was stopped
	rankTestException rank = 50  // a failing test's exception
	rankLogged        rank = 55  // a known fault that a program logged
	rankAssertion     rank = 60  // a test's assertion
	rankCompile       rank = 65  // a compiler's diagnostic
	rankCrashBanner   rank = 68  // says that a compiler crashed, not why
	rankKnownFault    rank = 70  // a fault that a rule knows by name
	rankFatal         rank = 90  // ends the process, or the device, wherever it is in the log
	rankUser          rank = 100 // a user's rule
)

// sinceV2 marks a rule that scheme v1 does not have. To change what a line means, put such a rule
// before the one that v1 uses, and leave that one as it is.
var sinceV2 = schemeRange{since: 2}

// A rule recognizes one fault by any of its patterns.
type rule struct {
	schemeRange
	kind record.Kind
	rank rank   // rankKnownFault if unset
	hint string // defaultHints has one for each kind
	user bool   // it comes from a user's Rule

	// Which lines it matches.
	patterns []string
	unless   string                        // the line must not match this
	when     func(d *document, i int) bool // what the lines around line i must show

	// The fault's identity is what the pattern's groups match. Without groups, it is the line from the match on.
	matchOnly bool       // leave out the rest of the line, which varies
	detail    string     // add the first of the next few lines that matches this
	refine    refinement // correct it in code

	// Its own way to read the rest of the message, instead of those in completions.
	complete completion

	// The line is no cause by itself. Even as a warning, it is why a package is later reported missing.
	explainsMissing bool

	unlessRE *regexp.Regexp
	detailRE *regexp.Regexp
}

// A pattern is one of a rule's patterns, compiled.
type pattern struct {
	re   *regexp.Regexp
	rule *rule
}

// locate returns the form of l that the pattern matches, and the offsets of the match and its groups, or nil.
func (p *pattern) locate(l line) (text string, offsets []int) {
	text = l.text
	offsets = p.re.FindStringSubmatchIndex(text)
	// A user may have copied the pattern from the log, with its [ERROR] tag or indentation.
	if offsets == nil && p.rule.user && l.raw != text {
		text = l.raw
		offsets = p.re.FindStringSubmatchIndex(text)
	}
	if offsets != nil && p.rule.unlessRE != nil && p.rule.unlessRE.MatchString(text) {
		offsets = nil
	}
	return text, offsets
}

func (p *pattern) matches(l line) bool {
	_, offsets := p.locate(l)
	return offsets != nil
}

// around returns a rule's condition that one of the lines from i+from to i+to matches expr.
func around(from, to int, expr string) func(d *document, i int) bool {
	re := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
	return func(d *document, i int) bool { return d.near(i, from, to, re()) }
}
