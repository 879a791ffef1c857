package app

import (
	"fmt"
	"slices"

	"faultline/internal/history"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/bisect"
)

// maxToBisect bounds what a night on which everything breaks can cost. The other failures wait their turn.
const maxToBisect = 20

// ReportOptions name the results to report. With none, they are the state folder's runs of Plan, or else its
// last run.
type ReportOptions struct {
	Results []string // files, as `run --json` prints them
	Plan    string   // the file that PlanOptions.Out wrote, which says what cells there should be
}

// Report is one run, made of its shards.
type Report struct {
	Run *Run // with the bisects that the state folder has of its failures

	pending []Cell // each narrowed to a cause whose bisect is missing, unfinished or due again
	history *history.History
	dir     state.Dir
}

// Report merges results, and adds them to the history. It runs nothing.
func (s *Store) Report(o ReportOptions) (*Report, error) {
	run, merged, err := s.gather(o)
	if err != nil {
		return nil, asInput(err)
	}
	report := &Report{dir: s.dir}
	if !run.Repro && len(run.Cells) > 0 {
		report.history = s.addToHistory(run)
	}
	if report.history != nil {
		run.Warnings = append(run.Warnings, report.history.Warnings...)
	}
	stored, pending := bisect.Past{History: report.history}.Stored(s.dir, run)
	report.pending = pending
	run.Holds = s.dir.Watched(run.Holds)
	report.Run = new(withBisects(*run, stored))
	if merged && report.history != nil { // for Repro and a later Report
		if err := s.save(*report.Run); err != nil {
			report.Run.Warnings = append(report.Run.Warnings, "the merged run was not stored: "+err.Error())
		}
	}
	return report, nil
}

// ToBisect returns the cells in which the causes that are yet to be bisected show, each with one failure for each
// of its causes, for BisectNewOptions. It leaves out causes with no good end to start from, so that a runner is not
// woken every night to learn that there is none.
func (r *Report) ToBisect() (cells []Cell) {
	const maxCauses = 50 // of one cell
	for _, c := range bisect.Startable(r.pending, r.Run, r.history) {
		switch i := slices.IndexFunc(cells, func(have Cell) bool { return have.ID == c.ID }); {
		case i < 0 && len(cells) < maxToBisect:
			c.SetFailures([]record.Failure{*c.Failure})
			cells = append(cells, c)
		case i >= 0 && len(cells[i].Failures) < maxCauses:
			cells[i].Failures = append(cells[i].Failures, *c.Failure)
		}
	}
	return cells
}

// gather returns the one run to report, and whether it had to be merged.
func (s *Store) gather(o ReportOptions) (run *Run, merged bool, err error) {
	var plan *Run
	if o.Plan != "" {
		if plan, err = record.Read(o.Plan); err != nil {
			return nil, false, err
		}
		if !isPlan(plan) {
			return nil, false, fmt.Errorf("%s is a result, and --plan takes what plan --out wrote", o.Plan)
		}
	}
	results, err := readResults(o.Results, plan)
	if err != nil {
		return nil, false, err
	}
	if len(o.Results) == 0 {
		results = s.storedResults(plan)
		if len(results) == 0 && plan == nil {
			return nil, false, fmt.Errorf("%s has no run to report; name a result file", s.config.StateName())
		}
	}
	if plan == nil && len(results) == 1 {
		if only := results[0]; only.Shard == "" && only.ID != "" {
			return only, false, nil
		}
	}
	run, err = record.Merge(plan, results)
	return run, true, err
}

// readResults reads result files. With a plan, one that cannot be read becomes a warning of the plan's.
func readResults(files []string, plan *Run) (results []*Run, err error) {
	for _, file := range files {
		result, err := record.Read(file)
		switch {
		case err != nil && plan != nil: // what a job that died leaves behind
			plan.Warnings = append(plan.Warnings, "a result was left out: "+err.Error())
		case err != nil:
			return nil, err
		case plan != nil && result.ID == plan.ID: // a glob took the plan too
		case isPlan(result) && len(result.Cells) > 0:
			return nil, fmt.Errorf("%s is a plan, not a result; give it with --plan", file)
		default:
			results = append(results, result)
		}
	}
	return results, nil
}

func isPlan(run *Run) bool { return run.Started.IsZero() && !slices.ContainsFunc(run.Cells, hasStatus) }

// storedResults returns the state folder's runs of a plan. With no plan it returns the last run, and if that is
// a shard of a plan, the other shards too. A run that was killed comes with the cells that it had finished.
func (s *Store) storedResults(plan *Run) (results []*Run) {
	planID := ""
	if plan != nil {
		planID = plan.ID
	}
	for run, err := range s.dir.Runs() {
		switch {
		case err != nil:
			s.sayUnreadable(err)
		case plan == nil && results == nil && !run.Repro:
			results = append(results, run)
			planID = run.Plan
			if run.Shard == "" || planID == "" {
				return results
			}
		case planID != "" && run.Plan == planID && run.Parts == nil:
			results = append(results, run)
		}
	}
	return results
}
