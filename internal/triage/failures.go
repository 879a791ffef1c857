package triage

import (
	"regexp"
	"slices"
	"strings"

	"faultline/internal/junit"
	"faultline/internal/record"
)

// A step has one diagnosis for each failing test, and one more if it also broke outside them. The tests come from
// the reports, or else from the log. What is left of the log is then diagnosed as a whole:
//
//	rest of the log                                   becomes
//	a time-out, a crash, a death by signal            a failure of its own
//	a fault that a test met and printed               the reason of the next test that fails
//	another known fault, or a script's last error     a failure of its own
//	anything else, or a copy of a test's failure      nothing
//
// Tests that only show a symptom, such as a lost connection to a JVM that crashed, take its reason too.

// diagnoseAll returns the step's diagnoses, the one that says most first. There is at least one, unless the step
// succeeded. Those of flaky tests come last.
func (e *parsedEvidence) diagnoseAll() []diagnosis {
	logged := e.log.loggedTests()
	var tests, flaky []diagnosis
	for _, diag := range e.diagnoseTests(logged) {
		if diag.flaky {
			flaky = append(flaky, diag)
		} else {
			tests = append(tests, diag)
		}
	}
	if len(tests) == 0 {
		if e.succeeded() && len(flaky) > 0 {
			return flaky
		}
		return append([]diagnosis{e.withoutFailures().diagnose(e.rules.scheme)}, flaky...)
	}
	all := e.withRest(tests, logged)
	lead := e.lead(all)
	return slices.Concat(all[lead:lead+1], all[:lead], all[lead+1:], flaky)
}

// succeeded reports whether nothing but the reports could show a failure.
func (e *parsedEvidence) succeeded() bool { return e.reportOnly && !e.TimedOut && e.crash == nil }

// withoutFailures returns the evidence with reports that only count.
func (e *parsedEvidence) withoutFailures() *parsedEvidence {
	without := *e
	if e.Tests != nil {
		without.Tests = &junit.Report{Run: e.Tests.Run, Skipped: e.Tests.Skipped}
	}
	return &without
}

// withRest adds what the log shows outside the failing tests.
func (e *parsedEvidence) withRest(tests []diagnosis, logged []loggedTest) []diagnosis {
	rest := e.withoutFailures()
	rest.log = e.log.part("", e.log.linesOutside(logged), nil)
	broke, found := rest.breakage(tests)
	if !found {
		return tests
	}
	// Only the whole log shows whether the run went on from an error of the infrastructure.
	if broke.kind.Infra() && !broke.byUserRule && e.log.diagnose(e.rules, e.rules.scheme).kind != broke.kind {
		return tests
	}
	next := -1 // the test whose output it is
	if rest.log.printedByATest(broke) {
		next = slices.IndexFunc(tests, func(t diagnosis) bool { return t.firstLine > broke.line })
	}
	for i, t := range tests {
		if t.mayBeSymptomOf(broke) || i == next && t.rank < broke.rank {
			tests[i] = t.because(broke)
		}
	}
	if next >= 0 {
		return tests
	}
	return append([]diagnosis{broke}, tests...)
}

// atRunTime are the faults that running code meets.
var atRunTime = []record.Kind{
	record.JNILink, record.MissingClass, record.BinaryIncompat, record.JDKMismatch,
	record.CUDARuntime, record.OutOfMemory, record.GPUDriver, record.Network, record.DiskFull,
}

// mayBeSymptomOf reports whether a test gives no reason of its own, and may have failed of the other.
func (diag diagnosis) mayBeSymptomOf(other diagnosis) bool {
	switch {
	case diag.rank > rankSymptom:
		return false
	case other.crash != nil:
		return true
	}
	cameFirst := other.line > 0 && (diag.firstLine == 0 || other.line < diag.firstLine)
	return cameFirst && (other.byUserRule || other.kind == record.Toolchain || slices.Contains(atRunTime, other.kind))
}

// because returns a test's diagnosis with the reason of another.
func (diag diagnosis) because(reason diagnosis) diagnosis {
	reason.signedTest = new(reason.test) // so that all tests with this reason share its signature
	reason.test = diag.test
	reason.inTest = true
	reason.firstLine = diag.firstLine
	reason.earlier = diag.earlier
	return reason
}

func (d *document) linesOutside(tests []loggedTest) []int {
	inside := make([]bool, len(d.lines))
	for _, t := range tests {
		for _, i := range slices.Concat(t.lines, t.output) {
			inside[i] = true
		}
	}
	var outside []int
	for i, l := range d.lines {
		isSummary := l.test > 0 && surefireBrief.MatchString(l.text)
		if !inside[i] && !isSummary {
			outside = append(outside, i)
		}
	}
	return outside
}

// breakage diagnoses a log from which the failing tests are cut out, and reports whether that is a failure too.
func (e *parsedEvidence) breakage(tests []diagnosis) (diagnosis, bool) {
	if e.succeeded() {
		return diagnosis{}, false
	}
	broke := e.diagnose(e.rules.scheme)
	if e.TimedOut || e.crash != nil {
		broke.rank = rankUser * 2 // no line of a log says more
		return broke, true
	}
	broke = e.pastSummaries(broke)
	if e.isOwnFailure(broke, tests) {
		return broke, true
	}
	if i := slices.IndexFunc(e.log.lines, isFailedGoalWithoutTests); i >= 0 {
		broke = e.log.diagnosisAt(i, record.Unknown)
		broke.rank = rankToolReason
		return broke, true
	}
	// Some runners exit with the number of tests that failed, so only the codes that mean something count.
	const firstSpecialCode = 124
	if e.ExitCode < firstSpecialCode || e.ExitCode == len(tests) {
		return diagnosis{}, false
	}
	broke, found := e.log.byExitCode(e.rules.scheme, e.ExitCode, e.log.likeliestLine(e.rules.scheme))
	broke.rank = rankIndirect
	return broke, found
}

var (
	failedGoal = regexp.MustCompile(`^Failed to execute goal [\w.-]+:([\w.-]+:[\w.-]+:[\w-]+)`)
	// The Maven plugins and goals that run tests, or any command.
	mayRunTests = regexp.MustCompile(`(?i)test|surefire|failsafe|specs2|^(?:exec|frontend|native)-maven|^maven-(?:antrun|invoker)|:run$`)
)

// isFailedGoalWithoutTests reports whether a line says that Maven stopped in a goal which no failing test explains.
func isFailedGoalWithoutTests(l line) bool {
	m := failedGoal.FindStringSubmatch(l.text)
	return m != nil && !mayRunTests.MatchString(m[1])
}

// pastSummaries looks behind a runner's "1 failed", which outranks the error of a later command.
func (e *parsedEvidence) pastSummaries(diag diagnosis) diagnosis {
	const maxSummaries = 10
	for range maxSummaries {
		i := e.log.indexOf(diag.line)
		if diag.kind != record.TestFailure || diag.rank != rankToolFailed || i < 0 {
			break
		}
		var later []int
		for j := i + 1; j < len(e.log.lines); j++ {
			later = append(later, j)
		}
		diag = e.log.part("", later, nil).diagnose(e.rules, e.rules.scheme)
	}
	return diag
}

// isOwnFailure reports whether a diagnosis of the rest of the log is more than an echo of the failing tests.
func (e *parsedEvidence) isOwnFailure(broke diagnosis, tests []diagnosis) bool {
	if broke.rank <= rankNoTests {
		return false
	}
	if slices.ContainsFunc(tests, broke.isEchoOf) || sharesIdentity(broke, tests) {
		return false
	}
	hasOwnReason := func(t diagnosis) bool { return t.rank >= rankTestException }
	switch {
	case broke.kind.Infra() && broke.rank < rankFatal:
		return !slices.ContainsFunc(tests, hasOwnReason)
	case broke.byUserRule, broke.isDeath(), broke.rank == rankToolReason:
		return true
	case broke.kind == record.TestFailure, broke.kind == record.Unknown, broke.rank == rankImport, broke.rank < rankUncaught:
		return e.log.endedProgram(broke) && !symptom.MatchString(broke.cause)
	case broke.rank == rankLogged:
		return slices.ContainsFunc(tests, func(t diagnosis) bool { return t.rank < rankLogged })
	}
	return true
}

func (diag diagnosis) isDeath() bool { return diag.rank == rankSignal || diag.rank == rankLastWords }

// isEchoOf reports whether a line outside a test's report says the same again, as a summary does.
func (diag diagnosis) isEchoOf(test diagnosis) bool {
	switch {
	case test.quotes(diag.cause):
		return true
	case diag.isDeath():
		return diag.test != "" && sameTest(diag.test, test.test)
	}
	return diag.kind == test.kind && (diag.kind == record.Timeout || diag.kind == record.OutOfMemory)
}

// sharesIdentity reports whether one of the first tests has the same fault, in whatever spelling.
func sharesIdentity(broke diagnosis, tests []diagnosis) bool {
	const compared = 200
	sameText := func(a, b string) bool { return a == b || mask(scheme, a, nil) == mask(scheme, b, nil) }
	return slices.ContainsFunc(tests[:min(len(tests), compared)], func(t diagnosis) bool {
		return t.kind == broke.kind && !t.nameless && slices.EqualFunc(t.identity, broke.identity, sameText)
	})
}

// quotes reports whether a line of the log is a copy of a part of the test's failure.
func (diag diagnosis) quotes(text string) bool {
	return text != "" && (strings.Contains(diag.reportText, text) || diag.cause != "" && strings.HasSuffix(text, diag.cause))
}

var uncaught = regexp.MustCompile(`^(?:Traceback \(most|Exception in thread "main")`)

// endedProgram reports whether the diagnosis is of an exception that no program caught, at the end of the log.
func (d *document) endedProgram(diag diagnosis) bool {
	i := d.indexOf(diag.line)
	if i < 0 {
		return false
	}
	head := int(d.lines[i].traceHead)
	later := slices.ContainsFunc(d.lines[i+1:], func(l line) bool {
		return int(l.traceHead) != head && !epilogue.MatchString(l.text)
	})
	return !later && d.near(head, -1, 0, uncaught)
}

// printedByATest reports whether the diagnosis is of a fault that running code meets, and no build tool's own error.
func (d *document) printedByATest(diag diagnosis) bool {
	i := d.indexOf(diag.line)
	if i < 0 || d.lines[i].tag == tagError {
		return false
	}
	return diag.byUserRule || diag.rank < rankFatal && slices.Contains(atRunTime, diag.kind)
}

// indexOf returns the index of the line with this number in the log, or -1.
func (d *document) indexOf(number int) int {
	i, found := slices.BinarySearchFunc(d.lines, number, func(l line, number int) int { return l.number - number })
	if !found {
		return -1
	}
	return i
}

// lead returns the index of the diagnosis that says most. Among equals it takes the first.
func (e *parsedEvidence) lead(all []diagnosis) int {
	best := 0
	for i, diag := range all {
		if diag.rank > all[best].rank {
			best = i
		}
	}
	if !all[best].kind.Infra() || all[best].rank >= rankFatal {
		return best
	}
	// A wrong result is no fault of the machine, unless the log shows that the machine failed first.
	wrong := slices.IndexFunc(all, func(diag diagnosis) bool { return diag.rank >= rankAssertion && !diag.kind.Infra() })
	machineFirst := wrong >= 0 && !e.hasReportedFailures() && all[best].line < all[wrong].line
	if wrong < 0 || machineFirst {
		return best
	}
	return wrong
}

func (e *parsedEvidence) hasReportedFailures() bool {
	return e.Tests != nil && len(e.Tests.Failures) > 0
}
