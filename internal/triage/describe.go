package triage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// describe turns the winning candidate into a diagnosis: it completes the cause and the identity, and names the test.
func (d *document) describe(c candidate) diagnosis {
	if c.rule.rank == rankFatal {
		crash := parseCrash(d, c.at)
		if crash != nil {
			return crash.diagnosis(d.crashedTest())
		}
	}
	diag := d.diagnosisAt(c.at, c.kind)
	diag.rank = c.rank
	diag.hint = c.rule.hint
	diag.byUserRule = c.rule.user
	diag.identity = c.identity()
	diag.testInIdentity = c.kind == record.TestFailure

	// A long cause is cut at its end, which must not lose the match.
	if c.offsets[0] > maxCause/2 && len(c.text) > maxCause {
		diag.cause = "…" + strings.ToValidUTF8(c.text[c.offsets[0]-maxCause/6:], "")
	}
	if c.rule.refine != nil {
		diag.identity = c.rule.refine(d, c, diag.identity)
	}
	if c.rule.detailRE != nil {
		j := d.find(c.at, 1, 4, c.rule.detailRE)
		if j >= 0 && !d.lines[j].isFrame {
			diag.identity = append(diag.identity, d.lines[j].text)
			if announcesMessage(diag.cause) || c.rule.rank == rankUnresolved {
				diag.cause += " " + d.lines[j].text
			}
		}
	}
	if c.kind == record.Unknown && !c.rule.user {
		diag.identity = append(diag.identity, d.lastMessageAfter(c.at))
	}
	if c.kind == record.TestFailure && !c.rule.user && announcesMessage(d.lines[c.at].text) {
		diag.cause = d.wholeAssertion(c.at)
	}

	if diag.test == "" && c.kind == record.TestFailure {
		diag.test = d.testQuoting(c.at)
	}
	if diag.test == "" && !c.kind.Infra() {
		diag.test = d.nextFailingTest(c.at)
	}
	return diag
}

// identity returns the parts of the line that name the fault.
func (c candidate) identity() []string {
	var groups []string
	for g := 2; g < len(c.offsets); g += 2 {
		if c.offsets[g] >= 0 {
			groups = append(groups, c.text[c.offsets[g]:c.offsets[g+1]])
		}
	}
	switch {
	case groups != nil:
		return groups
	case c.rule.matchOnly:
		return []string{c.text[c.offsets[0]:c.offsets[1]]}
	case c.rule.user:
		return []string{c.text}
	}
	return []string{c.text[c.offsets[0]:]}
}

// lastMessageAfter returns the log's last message if the program may have survived the exception at line i.
// That message may be the real cause, so two logs that differ in it must not share a signature.
func (d *document) lastMessageAfter(i int) string {
	head := d.lines[d.lines[i].traceHead]
	endedProgram := strings.HasPrefix(head.text, "Exception in thread \"main\"") ||
		strings.HasPrefix(head.text, "Traceback") ||
		strings.Contains(head.text, "Py4J")
	if endedProgram {
		return ""
	}
	for j := len(d.lines) - 1; j > i && d.lines[j].traceHead != head.traceHead; j-- {
		l := d.lines[j]
		if l.class == ordinary && !l.isFrame && !epilogue.MatchString(l.text) {
			return l.text
		}
	}
	return ""
}

// announcesMessage reports whether the message itself is on the lines that follow, as after gtest's "a.cc:3: Failure".
func announcesMessage(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, ": Failure")
}

// wholeAssertion joins line i and the first lines of its message.
func (d *document) wholeAssertion(i int) string {
	text := d.lines[i].text
	for j := i + 1; j < min(len(d.lines), i+7) && d.lines[j].inAssertion; j++ {
		text += " " + d.lines[j].text
	}
	return text
}

// describeFailedTest is the diagnosis when the log names a failing test and no rule knows why it failed.
func (d *document) describeFailedTest() diagnosis {
	i := max(0, slices.IndexFunc(d.lines, func(l line) bool { return l.test > 0 }))
	// The first line only names the test. The next one, if it is a message, says more.
	if i+1 < len(d.lines) {
		next := d.lines[i+1]
		if next.test == d.lines[i].test && next.class == ordinary && !next.isFrame {
			i++
		}
	}
	diag := d.diagnosisAt(i, record.TestFailure)
	diag.rank = rankTestFailed
	diag.testInIdentity = true
	diag.identity = nil
	return diag
}

// testQuoting names the test whose line in a later summary repeats the start of line i.
func (d *document) testQuoting(i int) string {
	start := d.lines[i].text[:min(len(d.lines[i].text), 24)]
	j := slices.IndexFunc(d.lines[i:], func(l line) bool { return l.test > 0 && strings.Contains(l.text, start) })
	if j < 0 {
		return ""
	}
	return d.testAt(i + j)
}

// nextFailingTest names the next test to fail, which is usually the one that line i made fail.
func (d *document) nextFailingTest(i int) string {
	j := slices.IndexFunc(d.lines[i:], func(l line) bool { return l.test > 0 })
	if j < 0 {
		return d.runningTest
	}
	return d.testAt(i + j)
}

var surefireCrashed = regexp.MustCompile(`^Crashed tests:`)

// crashedTest names the test that Surefire blames for a crash, or else the one that was running.
func (d *document) crashedTest() string {
	named := ""
	i := d.find(0, 0, len(d.lines), surefireCrashed)
	if i >= 0 && i+1 < len(d.lines) {
		named = d.lines[i+1].text
	}
	return cmp.Or(named, d.runningTest)
}
