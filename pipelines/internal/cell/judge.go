package cell

import (
	"errors"
	"fmt"
	"os"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/triage"
	"faultline/pipelines/internal/sandbox"
)

// untestable is the exit code with which a script says so, as in git bisect.
const untestable = 125

// judge returns nil if the step succeeded, and otherwise the attempt's ending or the infrastructure's error.
// Evidence of a failure counts for more than the exit code, be that 0 or 125.
func (t *Trial) judge(stage record.Stage, o sandbox.Outcome, c *collector, err error) error {
	if err != nil {
		return err
	}
	t.observe(o)
	if !c.failed(o) && !c.flaked() {
		return t.countTests(stage, c)
	}
	found, err := t.triage(stage, o, c)
	if err != nil {
		return err
	}
	t.setTests(stage, found.Tests)
	first := found.Failures[0]
	switch {
	case o.Code == untestable && !found.Proven:
		return &ending{status: record.Skipped, reason: fmt.Sprintf("the %s script exited 125: this combination cannot be tested", stage)}
	case !c.failed(o):
		return &ending{status: record.Flaky, failures: found.Failures}
	case o.TimedOut:
		t.log.say(fmt.Sprintf("stopped at the time-out of %v", t.timeout(stage)))
	}
	if first.Infra {
		return &ending{status: record.Error, reason: first.Cause, failures: found.Failures}
	}
	return &ending{status: record.Failed, failures: found.Failures}
}

// countTests notes which tests the cell's last step ran, once it has succeeded.
func (t *Trial) countTests(stage record.Stage, c *collector) error {
	if !c.last {
		return nil
	}
	tests, err := triage.Count(t.log.step(), c.report)
	if tests == nil && c.narrowed() {
		// A cell that counts no tests passes for all of them, but this step may well have found none to run.
		tests = &record.Tests{FromLog: true}
	}
	t.setTests(stage, tests)
	if tests != nil && tests.Failed > 0 {
		t.warn("the %s script exited 0, though its log shows a failing test; declare `reports`, so that the cell fails with it", stage)
	}
	return err
}

func (t *Trial) setTests(stage record.Stage, tests *record.Tests) {
	t.result.Tests = tests
	if tests == nil {
		return
	}
	tests.Stage = stage
	if tests.Unlisted > 0 {
		t.warn("%d of its %d failing tests are only counted, and not listed", tests.Unlisted, tests.Failed)
	}
}

// warn notes why the cell's result may say less than it seems to.
func (t *Trial) warn(format string, args ...any) {
	t.result.Warnings = append(t.result.Warnings, t.machine.Secrets.String(fmt.Sprintf(format, args...)))
}

// explained judges the log of an image build or a solve that failed. Any other error stays as it is.
func (t *Trial) explained(stage record.Stage, err error) error {
	if failure, ok := errors.AsType[*sandbox.Failure](err); ok {
		return t.judge(stage, failure.Outcome, &collector{}, nil)
	}
	return err
}

func (t *Trial) triage(stage record.Stage, o sandbox.Outcome, c *collector) (triage.Result, error) {
	example := t.cell.Example.Name
	facts := triage.Evidence{
		Example: example, Stage: stage, Rules: TriageRules(t.machine.File), ExitCode: o.Code, TimedOut: o.TimedOut, Tests: c.report,
	}
	for _, b := range t.cell.Values {
		facts.Values = append(facts.Values, b.Value.Name)
	}
	for _, name := range c.crashes {
		in, err := os.Open(name)
		if err != nil {
			return triage.Result{}, err
		}
		defer in.Close()
		facts.Crashes = append(facts.Crashes, in)
	}
	found, err := triage.ExplainAll(t.log.step(), facts)
	for i := range found.Failures {
		if found.Failures[i].Line > 0 {
			found.Failures[i].Line += int(t.log.linesBefore)
		}
	}

	// A script that fails explains a missing report by itself, but that report's tests are still unseen.
	switch flaw := triage.NewIn(example, stage, record.NoTests, c.flaw); {
	case c.flaw == "" || c.crashed:
	case !o.OK() && c.report != nil && c.report.Failed > 0:
		t.warn("%s", c.flaw)
	case !o.OK():
	case c.report.Failed == 0:
		found.Failures = []record.Failure{flaw}
	default:
		found.Failures = append(found.Failures, flaw)
	}
	return found, err
}

// TriageRules returns the rules that a matrix file adds.
func TriageRules(f *matrix.File) []triage.Rule {
	rules := make([]triage.Rule, len(f.Triage))
	for i, rule := range f.Triage {
		rules[i] = triage.Rule{Match: rule.Match, Kind: rule.Kind, Hint: rule.Hint}
	}
	return rules
}
