package triage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// A loggedTest is a failing test with its part of the log.
type loggedTest struct {
	name   string
	lines  []int // the runner's report of the failure
	output []int // what the test printed, where the runner shows that apart
	brief  bool  // it is only a line of a summary
	flaky  bool  // a summary says that it passed on a retry
}

var (
	ctestResult  = regexp.MustCompile(`Test +#\d+: (\S+) \.* *(?:\*\*\*|Passed|Subprocess|Child)`)
	ctestAborted = regexp.MustCompile(`Test +#\d+: (\S+) \.* *(?:Subprocess|Child) \w+\*\*\*`)
	ctestSkipped = regexp.MustCompile(`\*\*\*(?:Skipped|Not Run \(Disabled\))`)
	ctestNext    = regexp.MustCompile(`^(?:Start +\d+: |\d+% tests passed)`)
)

// loggedTests returns the tests that the log reports as failing, each once.
func (d *document) loggedTests() []loggedTest {
	if slices.ContainsFunc(d.lines, isCTestResult) {
		return d.ctestTests()
	}
	tests := joinSummaries(d.mentions())
	flakes := d.surefireFlakes()
	for i := range tests {
		name, _, _ := strings.Cut(tests[i].name, "(")
		tests[i].flaky = flakes[name]
	}
	return tests
}

func isCTestResult(l line) bool {
	return strings.Contains(l.text, "Test ") && ctestResult.MatchString(l.text)
}

// ctestTests takes CTest's tests as the units, as its reports do, though each may be a whole gtest program.
func (d *document) ctestTests() []loggedTest {
	var tests []loggedTest
	last := map[string]int{} // with --repeat, the last result counts
	open := false
	for i, l := range d.lines {
		if !isCTestResult(l) {
			open = open && !l.afterGap && !ctestNext.MatchString(l.text)
			if open {
				tests[len(tests)-1].lines = append(tests[len(tests)-1].lines, i)
			}
			continue
		}
		name := ctestResult.FindStringSubmatch(l.text)[1]
		open = (ctestFailed.MatchString(l.text) || ctestAborted.MatchString(l.text)) && !ctestSkipped.MatchString(l.text)
		if earlier, repeated := last[name]; repeated {
			tests[earlier].flaky = !open
		}
		if open {
			last[name] = len(tests)
			tests = append(tests, loggedTest{name: name, lines: []int{i}})
		}
	}
	return joinRepeats(tests)
}

// mentions returns each place where the log reports a failing test. A test may have several.
func (d *document) mentions() []loggedTest {
	tests := make([]loggedTest, len(d.failedTests))
	last := -1
	captured := false
	for i, l := range d.lines {
		switch {
		case l.test > 0:
			last = int(l.test) - 1
			captured = false
			tests[last].lines = append(tests[last].lines, i)
		case l.afterGap, strings.HasPrefix(l.text, "==="):
			last = -1
		case last >= 0 && !captured && d.continuesVeloxError(tests[last].lines, i):
			tests[last].lines = append(tests[last].lines, i)
		case last >= 0 && (captured || strings.HasPrefix(l.text, "---") && strings.Contains(l.text, " Captured ")):
			captured = true
			tests[last].output = append(tests[last].output, i)
		}
	}
	var found []loggedTest
	for i, t := range tests {
		if len(t.lines) == 0 || strings.Contains(d.lines[t.lines[0]].text, "*** RUN ABORTED") {
			continue // the runner died, and no one test failed
		}
		text := d.lines[t.lines[0]].text
		t.name = cmp.Or(d.crashedWorkersTest(t.lines), d.failedTests[i])
		t.brief = len(t.lines) == 1 && (pytestBrief.MatchString(text) || surefireBrief.MatchString(text))
		found = append(found, t)
	}
	return found
}

// joinSummaries joins each line of a summary to the report that it sums up. The two spell a name differently:
// pytest's summary has the file, and Surefire's lacks the package and the parameters.
func joinSummaries(mentions []loggedTest) []loggedTest {
	var tests, briefs []loggedTest
	waiting := map[string][]int{} // the reports that no summary has claimed, by the method's name
	for _, t := range mentions {
		if t.brief {
			briefs = append(briefs, t)
			continue
		}
		waiting[methodName(t.name)] = append(waiting[methodName(t.name)], len(tests))
		tests = append(tests, t)
	}
	reported := len(tests)
	var unclaimed []loggedTest
	for _, brief := range lastOfEach(briefs) {
		method := methodName(brief.name)
		n := slices.IndexFunc(waiting[method], func(i int) bool { return sameTest(tests[i].name, brief.name) })
		if n < 0 {
			unclaimed = append(unclaimed, brief)
			continue
		}
		t := &tests[waiting[method][n]]
		waiting[method] = slices.Delete(waiting[method], n, n+1)
		t.lines = append(t.lines, brief.lines...)
		if len(brief.name) > len(t.name) {
			t.name = brief.name
		}
	}
	// Surefire's summary may name a helper or a base class in the test's place.
	if len(unclaimed) > 0 && !strings.Contains(unclaimed[0].name, ".py") && len(briefs) <= reported {
		unclaimed = nil
	}
	return joinRepeats(append(tests, unclaimed...))
}

// lastOfEach leaves one summary of each test. The last is in the order of the reports, and progress lines are not.
func lastOfEach(briefs []loggedTest) []loggedTest {
	seen := map[string]bool{}
	var kept []loggedTest
	for _, t := range slices.Backward(briefs) {
		if !seen[t.name] {
			kept = append(kept, t)
		}
		seen[t.name] = true
	}
	slices.Reverse(kept)
	return kept
}

// joinRepeats makes one test of those with one name.
func joinRepeats(tests []loggedTest) []loggedTest {
	var joined []loggedTest
	index := map[string]int{}
	for _, t := range tests {
		i, repeated := index[t.name]
		if !repeated {
			index[t.name] = len(joined)
			joined = append(joined, t)
			continue
		}
		joined[i].lines = append(joined[i].lines, t.lines...)
		joined[i].output = append(joined[i].output, t.output...)
		joined[i].flaky = t.flaky
	}
	return joined
}

// methodName is the last part of a test's name, without its parameters.
func methodName(name string) string {
	base := withoutParameters(record.TestID(name))
	return base[strings.LastIndex(base, ".")+1:]
}

func withoutParameters(id string) string {
	if i := strings.IndexAny(id, "[("); i > 0 {
		return id[:i]
	}
	return id
}

// sameTest reports whether two spellings can be of one test: one may lack the other's package or its parameters.
func sameTest(a, b string) bool {
	a = record.TestID(a)
	b = record.TestID(b)
	if withoutParameters(a) == a || withoutParameters(b) == b {
		a = withoutParameters(a)
		b = withoutParameters(b)
	}
	return a == b || strings.HasSuffix(a, "."+b) || strings.HasSuffix(b, "."+a)
}

// surefireFlakes returns the tests that Surefire lists as having passed on a retry, without their parameters.
func (d *document) surefireFlakes() map[string]bool {
	flakes := map[string]bool{}
	inList := false
	for _, l := range d.lines {
		inList = l.text == "Flakes:" || inList && !strings.HasPrefix(l.text, "Tests run")
		if inList && !strings.HasPrefix(l.text, "Run ") {
			name, _, _ := strings.Cut(l.text, "(")
			flakes[name] = true
		}
	}
	return flakes
}

// part returns a document of some of the lines, with their marks. They belong to the given test, or to none.
// The lines of output follow them, and belong to no test.
func (d *document) part(test string, lines, output []int) *document {
	part := &document{runningTest: d.runningTest}
	if test != "" {
		part = &document{failedTests: []string{test}}
	}
	indexes := slices.Concat(lines, output)
	moved := make(map[int32]int32, len(indexes))
	for to, from := range indexes {
		l := d.lines[from]
		moved[int32(from)] = int32(to)
		head, kept := moved[l.traceHead]
		if !kept {
			head = int32(to)
		}
		l.traceHead = head
		l.test = 0
		if test != "" && to < len(lines) {
			l.test = 1
		}
		part.lines = append(part.lines, l)
	}
	return part
}
