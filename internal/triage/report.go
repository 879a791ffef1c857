package triage

import (
	"cmp"
	"slices"
	"strings"

	"faultline/internal/junit"
	"faultline/internal/record"
)

// withReport chooses between the log's diagnosis and that of the JUnit reports, as scheme 1 did: it gave a step one
// signature, however many tests failed.
func (e *parsedEvidence) withReport(fromLog diagnosis, scheme int) diagnosis {
	fromReport := e.diagnoseReport(scheme)
	if e.logWins(fromLog, fromReport) {
		if fromLog.test == "" && fromLog.rank < rankFatal {
			fromLog.test = fromReport.test
		}
		return fromLog
	}
	// Point into the log if it shows the same message.
	showsCause := func(l line) bool { return l.class != noise && strings.Contains(l.text, fromReport.cause) }
	i := slices.IndexFunc(e.log.lines, showsCause)
	if i >= 0 {
		fromReport.line = e.log.lines[i].number
		fromReport.excerpt = e.log.excerpt(i)
	}
	return fromReport
}

func (e *parsedEvidence) logWins(fromLog, fromReport diagnosis) bool {
	switch {
	case fromLog.kind.Infra() && fromLog.rank < rankFatal && fromReport.rank >= rankTestException:
		return false // a test failed for a reason of its own
	case fromLog.kind == record.TestFailure && len(e.Tests.Failures) > 0:
		return false // the log's first failure depends on the order in which tests ran
	case fromLog.rank == fromReport.rank:
		return fromLog.kind != fromReport.kind // only the log shows which of two faults came first
	}
	return fromLog.rank > fromReport.rank
}

// diagnoseReport returns the best diagnosis of any failing test. Among equals it takes the first by name,
// so that the signature does not depend on the order in which tests ran.
func (e *parsedEvidence) diagnoseReport(scheme int) diagnosis {
	byName := func(a, b junit.Case) int { return cmp.Compare(a.Name, b.Name) }
	best := diagnosis{kind: record.TestFailure, cause: "a test failed", rank: rankTestFailed - 1}
	var firstAssertion diagnosis
	for _, failure := range slices.SortedStableFunc(slices.Values(e.Tests.Failures), byName) {
		diag := e.diagnoseCase(caseDocument(failure), failure, scheme)
		if diag.rank > best.rank {
			best = diag
		}
		if diag.rank == rankAssertion && firstAssertion.rank == 0 {
			firstAssertion = diag
		}
	}
	// A report does not say which came first, and a wrong result is no fault of the machine.
	if best.kind.Infra() && best.rank < rankFatal && firstAssertion.rank > 0 {
		return firstAssertion
	}
	return best
}

// diagnoseCase explains a report's failure, whose text is d.
func (e *parsedEvidence) diagnoseCase(d *document, failure junit.Case, scheme int) diagnosis {
	diag := d.diagnose(e.rules, scheme)
	if diag.rank <= rankTestFailed {
		// No rule knows the reason, so the report's own message is the best there is.
		cause := cmp.Or(firstLine(failure.Message), failure.Name+" failed")
		diag = diagnosis{
			kind:      record.TestFailure,
			cause:     cause,
			identity:  []string{cause},
			rank:      rankSymptom,
			excerpt:   diag.excerpt,
			byMessage: true,
		}
		if strings.TrimSpace(failure.Name+failure.Message) == "" {
			diag.cause = "a test failed"
		}
		if failure.Message != "" && !symptom.MatchString(failure.Message) {
			diag.rank = rankTestException
		}
	}
	diag.test = failure.Name
	diag.testInIdentity = diag.kind == record.TestFailure
	diag.line = 0 // it counts lines of the failure's text, not of the log
	return diag
}

// caseDocument presents a report's failure as the output of one failing test.
func caseDocument(failure junit.Case) *document {
	text := failure.Detail
	if !strings.Contains(text, firstLine(failure.Message)) {
		text = failure.Message + "\n" + text
	}
	d := new(document)
	d.add([]byte(text), 1)
	d.mark(cmp.Or(failure.Name, "test"))
	return d
}

func firstLine(s string) string {
	s, _, _ = strings.Cut(strings.TrimSpace(s), "\n")
	return strings.TrimSpace(s)
}

// asInScheme1 returns the evidence with the log and the reports as scheme 1 read them.
func (e *parsedEvidence) asInScheme1() *parsedEvidence {
	then := *e
	then.log = cmp.Or(e.log.scheme1, e.log)
	if e.Tests == nil {
		return &then
	}
	report := &junit.Report{Run: e.Tests.Run, Failed: e.Tests.Failed, Skipped: e.Tests.Skipped}
	for _, failure := range e.Tests.Failures {
		switch {
		case failure.Inferred:
			report.Run--
			report.Failed--
		case len(report.Failures) < junit.WholeCases:
			report.Failures = append(report.Failures, failure)
		}
	}
	then.Tests = report
	return &then
}
