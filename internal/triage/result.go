package triage

import (
	"regexp"
	"slices"
	"strings"

	"faultline/internal/junit"
	"faultline/internal/record"
)

// maxExcerpts is how many causes of a step keep the lines around them.
const maxExcerpts = 50

// failures signs the step's diagnoses.
func (e *parsedEvidence) failures() []record.Failure {
	signer := newSigner(e.Evidence)
	var failures []record.Failure
	listed := map[[2]string]bool{} // several reports may hold one test
	causes := map[string]bool{}
	for _, diag := range e.diagnoseAll() {
		f := diag.failure(signer, e.rules.scheme)
		key := [2]string{f.Test, f.Signature}
		if listed[key] && f.InTest {
			continue
		}
		listed[key] = f.InTest
		isNewCause := len(causes) < maxExcerpts && !causes[f.Signature]
		causes[f.Signature] = true
		if !isNewCause {
			f.Excerpt = nil
			f.Crash = nil
		} else if f.Line == 0 && diag.reportText != "" {
			e.log.pointAt(&f)
		}
		f.Stage = e.Stage
		f.ExitCode = e.ExitCode
		failures = append(failures, f)
	}

	// Scheme 1 gave the whole step one signature, which users have stored.
	whole := e.asInScheme1().diagnose(1)
	for _, i := range heirsOf(whole, failures) {
		addAliases(&failures[i], signer.signatures(1, whole))
	}
	return failures
}

// heirsOf returns the indexes of the failures that scheme 1's diagnosis of the whole step was about: the first with
// its cause, and that of the test which it named.
func heirsOf(whole diagnosis, failures []record.Failure) []int {
	cause := sanitize(whole.cause, maxCause)
	byCause := slices.IndexFunc(failures, func(f record.Failure) bool { return f.Cause == cause })
	if byCause < 0 && whole.kind != record.TestFailure { // a later scheme may word it differently
		byCause = slices.IndexFunc(failures, func(f record.Failure) bool { return !f.InTest })
	}
	byTest := slices.IndexFunc(failures, func(f record.Failure) bool { return whole.test != "" && sameTest(f.Test, whole.test) })
	switch {
	case byTest < 0:
		return []int{max(0, byCause)}
	case byCause < 0, failures[byCause].InTest && failures[byCause].Signature != failures[byTest].Signature:
		return []int{byTest} // another test may well say the same
	}
	return []int{byCause, byTest}
}

// pointAt gives a report's failure its place in the log, if the log shows the same message.
func (d *document) pointAt(f *record.Failure) {
	i := slices.IndexFunc(d.lines, func(l line) bool { return l.class != noise && strings.Contains(l.text, f.Cause) })
	if i >= 0 {
		f.Line = d.lines[i].number
		f.Excerpt = d.excerpt(i)
	}
}

// limit keeps the failures that a cell may list, and counts the tests that failed besides.
func (r *Result) limit() {
	dropped := max(0, len(r.Failures)-record.MaxFailures)
	r.Failures = r.Failures[:len(r.Failures)-dropped]
	if r.Tests == nil {
		return
	}
	r.Tests.Unlisted += dropped
	if r.Tests.FromLog {
		for i := range r.Failures {
			r.Failures[i].Among = r.Tests.Run
		}
	}
}

func countReported(report *junit.Report) *record.Tests {
	return &record.Tests{
		Run:      report.Run,
		Failed:   report.Failed,
		Skipped:  report.Skipped,
		Flaky:    len(report.Flaky),
		Unlisted: max(0, report.Failed-len(report.Failures)),
		Unnamed:  report.Unnamed,
		Passed:   record.PackTests(report.Passed),
	}
}

// countLogged returns nil if the log shows no test.
func (d *document) countLogged() *record.Tests {
	t := d.tally()
	named := len(slices.DeleteFunc(d.loggedTests(), func(t loggedTest) bool { return t.flaky }))
	tests := &record.Tests{FromLog: true, Skipped: t.skipped, Passed: record.PackTests(t.passed)}
	tests.Failed = max(t.failed, named)
	tests.Run = max(t.run, tests.Failed+len(t.passed))
	tests.Unnamed = tests.Run - tests.Failed - len(t.passed)
	if named > 0 { // otherwise one failure stands for the whole step
		tests.Unlisted = tests.Failed - named
	}
	if tests.Run == 0 {
		return nil
	}
	return tests
}

func isFailedTest(f record.Failure) bool { return f.InTest && !f.Flaky }

// xargs exits 125 when its command dies of a signal.
var death = regexp.MustCompile(`^xargs: .*: terminated by signal|^# A fatal error has been detected by the Java`)

func (d *document) showsDeath() bool {
	const lastLines = 100
	return d.near(len(d.lines), -lastLines, 0, death)
}
