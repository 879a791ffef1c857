package triage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/junit"
	"faultline/internal/record"
)

// diagnoseTests returns a diagnosis for each test that failed or flaked: those of the reports by name, and then
// those that only the log has.
func (e *parsedEvidence) diagnoseTests(logged []loggedTest) []diagnosis {
	if e.reportOnly {
		logged = nil
	}
	fromLog := make([]diagnosis, len(logged))
	byMethod := map[string][]int{}
	for i, t := range logged {
		fromLog[i] = e.diagnoseLogged(t)
		byMethod[methodName(t.name)] = append(byMethod[methodName(t.name)], i)
	}
	all := e.diagnoseReported()
	reported := make([]bool, len(logged))
	for i, diag := range all {
		if len(logged) == 0 {
			break
		}
		method := methodName(diag.test)
		n := slices.IndexFunc(byMethod[method], func(j int) bool { return sameTest(logged[j].name, diag.test) })
		if n >= 0 {
			j := byMethod[method][n]
			byMethod[method] = slices.Delete(byMethod[method], n, n+1)
			reported[j] = true
			all[i] = diag.withLog(fromLog[j])
		}
	}
	// A log and a report may spell a name differently, so only a log with more failures can have others.
	if len(logged) > len(all) {
		for j, diag := range fromLog {
			if !reported[j] {
				all = append(all, diag)
			}
		}
	}
	return all
}

// withLog adds to a report's diagnosis the place in the log, and the log's reason if that is better. Only the log
// has what the test printed.
func (diag diagnosis) withLog(fromLog diagnosis) diagnosis {
	diag.firstLine = fromLog.firstLine
	saysMore := fromLog.kind != record.TestFailure || fromLog.isDeath() && diag.byMessage
	if saysMore && fromLog.rank > diag.rank {
		fromLog.test = diag.test
		fromLog.flaky = diag.flaky
		fromLog.reportText = diag.reportText
		fromLog.earlier = append(fromLog.earlier, diag.earlier...)
		return fromLog
	}
	if fromLog.kind == diag.kind && !diag.byMessage {
		diag.line = fromLog.line
		diag.excerpt = fromLog.excerpt
	}
	return diag
}

func (e *parsedEvidence) diagnoseLogged(t loggedTest) diagnosis {
	part := e.log.part(t.name, t.lines, t.output)
	diag := part.diagnose(e.rules, e.rules.scheme)
	diag = part.asFailureOf(t.name, diag)
	diag.flaky = t.flaky
	diag.firstLine = part.lines[0].number
	if i := e.log.indexOf(diag.line); i >= 0 {
		diag.excerpt = e.log.excerpt(i)
	}
	first := part.diagnose(e.rules, 1)
	first.test = t.name
	diag.earlier = []diagnosis{first}
	return diag
}

// maxAliased is how many of a step's failures also get the signature that scheme 1 would have given each alone.
const maxAliased = 1000

func (e *parsedEvidence) diagnoseReported() []diagnosis {
	if e.Tests == nil {
		return nil
	}
	byName := func(a, b junit.Case) int { return cmp.Compare(a.Name, b.Name) }
	var all []diagnosis
	for i, failure := range slices.SortedStableFunc(slices.Values(e.Tests.Failures), byName) {
		all = append(all, e.diagnoseFailure(failure, i < maxAliased))
	}
	for _, failure := range slices.SortedStableFunc(slices.Values(e.Tests.Flaky), byName) {
		diag := e.diagnoseFailure(failure, false)
		diag.flaky = true
		all = append(all, diag)
	}
	return all
}

// An exception's class and its message, whatever the class is called.
var anyException = regexp.MustCompile(`^(?:[a-z_]\w*\.)*[A-Z][\w$]*[a-z][\w$]*: \S`)

// diagnoseFailure explains one failure of a report.
func (e *parsedEvidence) diagnoseFailure(failure junit.Case, withAlias bool) diagnosis {
	d := caseDocument(failure)
	var earlier []diagnosis
	if withAlias && !failure.Inferred {
		earlier = append(earlier, e.diagnoseCase(d, failure, 1))
	}
	fuller := failure
	switch {
	case failure.Output != "":
		fuller.Detail = failure.Output
	case strings.Contains(failure.Type, ".") && !strings.Contains(failure.Message+failure.Detail, failure.Type):
		fuller.Message = failure.Type + ": " + failure.Message
		fuller.Detail = fuller.Message + "\n" + strings.TrimPrefix(failure.Detail, failure.Message)
	}
	if fuller != failure {
		d = caseDocument(fuller)
	}
	diag := e.diagnoseCase(d, fuller, e.rules.scheme)
	switch {
	case !diag.byMessage:
	case failure.Output != "":
		// CTest's message is at most "Failed", and the program's last error says more.
		last := d.likeliestLine(e.rules.scheme)
		if last.rank == rankErrorLine {
			diag.cause = last.cause
		}
		diag.excerpt = last.excerpt
		diag.rank = rankSymptom
	case failure.IsError && failure.Message != "", anyException.MatchString(diag.cause):
		diag.byMessage = false
	}
	diag = d.asFailureOf(failure.Name, diag)
	diag.reportText = fuller.Message + "\n" + fuller.Detail
	diag.earlier = earlier
	return diag
}

// asFailureOf completes the diagnosis of a document that is all about one test.
func (d *document) asFailureOf(test string, diag diagnosis) diagnosis {
	if diag.kind == record.Unknown && !diag.byUserRule {
		diag.kind = record.TestFailure
	}
	diag.test = test
	diag.inTest = !slices.ContainsFunc(d.lines, isTestNGSetUp)
	diag.identity = slices.Clip(diag.identity)
	switch {
	case diag.kind != record.TestFailure, diag.byUserRule:
	case diag.rank != rankTestException, diag.byMessage:
		diag.nameless = true
		diag.identity = d.innerFailures()
	case isStockError(diag.cause):
		site := d.thrownAt()
		diag.nameless = site == ""
		diag.identity = append(diag.identity, site)
		diag.local = true
	}
	return diag
}

// isTestNGSetUp reports whether a frame is of TestNG's set-up. Its reports list such a method as a test only when
// it fails, so no run could show it passing.
func isTestNGSetUp(l line) bool {
	return l.isFrame && strings.Contains(l.text, "org.testng.") && strings.Contains(l.text, ".invokeConfigurationMethod(")
}

// innerFailures names the gtest cases that failed inside one test of CTest's, so that one more is a new failure.
func (d *document) innerFailures() []string {
	var names []string
	for _, l := range d.lines {
		if !strings.HasPrefix(l.text, "[  FAILED  ]") {
			continue
		}
		if m := gtestLine.FindStringSubmatch(l.text); m != nil && m[2] != d.failedTests[0] {
			names = append(names, m[2])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
