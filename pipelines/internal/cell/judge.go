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
func (t *Trial) judge(stage record.Stage, o sandbox.Outcome, c *collector, err error) error {
	if err != nil {
		return err
	}
	t.observe(o)
	switch {
	case o.Code == untestable:
		return &ending{status: record.Skipped, reason: fmt.Sprintf("the %s script exited 125: this combination cannot be tested", stage)}
	case !c.failed(o):
		return nil
	}
	failure, err := t.triage(o, c)
	if err != nil {
		return err
	}
	failure.Stage = stage
	failure.ExitCode = o.Code
	if o.TimedOut {
		t.log.say(fmt.Sprintf("stopped at the time-out of %v", t.spec.Timeout))
	}
	if failure.Infra {
		return &ending{status: record.Error, reason: failure.Cause, failure: &failure}
	}
	return &ending{status: record.Failed, failure: &failure}
}

// explained judges the log of an image build or a solve that failed. Any other error stays as it is.
func (t *Trial) explained(stage record.Stage, err error) error {
	if failure, ok := errors.AsType[*sandbox.Failure](err); ok {
		return t.judge(stage, failure.Outcome, &collector{}, nil)
	}
	return err
}

func (t *Trial) triage(o sandbox.Outcome, c *collector) (record.Failure, error) {
	facts := triage.Evidence{Rules: TriageRules(t.machine.File), ExitCode: o.Code, TimedOut: o.TimedOut, Tests: c.report}
	for _, b := range t.cell.Values {
		facts.Values = append(facts.Values, b.Value.Name)
	}
	for _, name := range c.crashes {
		in, err := os.Open(name)
		if err != nil {
			return record.Failure{}, err
		}
		defer in.Close()
		facts.Crashes = append(facts.Crashes, in)
	}
	if o.OK() && c.report.Failed == 0 && len(c.crashes) == 0 {
		return triage.New(record.NoTests, c.flaw), nil
	}
	failure, err := triage.Explain(t.log.step(), facts)
	if failure.Line > 0 {
		failure.Line += int(t.log.linesBefore)
	}
	return failure, err
}

// TriageRules returns the rules that a matrix file adds.
func TriageRules(f *matrix.File) []triage.Rule {
	rules := make([]triage.Rule, len(f.Triage))
	for i, rule := range f.Triage {
		rules[i] = triage.Rule{Match: rule.Match, Kind: rule.Kind, Hint: rule.Hint}
	}
	return rules
}
