package pipelines

import (
	"cmp"
	"context"
	"slices"

	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// Interrupted returns the latest run of any of these cells if it did not finish its cells or its bisects, and holds the
// jobs to the versions that it had resolved. It is nil if there is nothing to resume.
func (p *Project) Interrupted(jobs []Job) (run *record.Run, unreadable []error) {
	index := make(map[string]int, len(jobs))
	for i, job := range jobs {
		index[job.Cell.ID()] = i
	}
	isOurs := func(c record.Cell) bool {
		_, ours := index[c.ID]
		return ours
	}
	for run, err := range p.State.Runs() {
		if err != nil {
			unreadable = append(unreadable, err)
			continue
		}
		if run.Repro || !slices.ContainsFunc(run.Cells, isOurs) {
			continue
		}
		if !run.Interrupted && !run.Bisecting {
			break
		}
		for _, earlier := range run.Cells {
			if i, ours := index[earlier.ID]; ours && jobs[i].takesVersionsOf(run) {
				jobs[i].Cell = jobs[i].Cell.Pin(earlier)
			}
		}
		return run, unreadable
	}
	return nil, unreadable
}

// takesVersionsOf reports whether the job's floating values may stand for what they did in an earlier run. A plan has
// fixed them already, and the last green versions are not the latest.
func (j Job) takesVersionsOf(earlier *record.Run) bool {
	return j.plan == nil && j.Pins.LastGreen == earlier.LastGreen
}

// Resume gives the jobs the verdicts that the interrupted run had reached on the same inputs.
func (r *Runner) Resume(ctx context.Context, jobs []Job, interrupted *record.Run) {
	finished := map[string]record.Cell{}
	for _, c := range interrupted.Cells {
		if c.Status != "" && c.Status != record.Error && !cell.Refused(c) {
			finished[c.ID] = c
		}
	}
	reused := 0
	for i, job := range jobs {
		result, ok := finished[job.Cell.ID()]
		if !ok || job.Done != nil {
			continue
		}
		mismatch, err := r.machine.LocalMismatch(ctx, job.Cell, cell.Pins(job.Pins), cell.Earlier{Run: interrupted, Result: result})
		if err != nil {
			continue // the cell reports it
		}
		if mismatch != "" {
			r.machine.Note("%s: the interrupted run has results of %s, so those cells run again", result.Example, mismatch)
			continue
		}
		result = allow(job.Cell, result) // by today's rules
		if !r.wouldEndAs(job, result, interrupted) || !r.isExported(result, interrupted) {
			continue
		}
		result.Resumed = true
		result.Past = nil
		result.Shard = job.Shard
		result.Run = cmp.Or(result.Run, interrupted.ID)
		jobs[i].Done = &result
		reused++
	}
	r.machine.Note("resuming the run %s: %d of %d cells are done", interrupted.ID, reused, len(jobs))
}

// wouldEndAs reports whether this run would stop where a result of the same inputs did. It may test more, or retry
// more or less.
func (r *Runner) wouldEndAs(job Job, result record.Cell, earlier *record.Run) bool {
	switch result.Status { //nolint:exhaustive // the rest hold in any run
	case record.Built:
		return r.machine.StopsAtBuild(job.Cell)
	case record.Skipped:
		return earlier.BuildOnly == r.BuildOnly
	case record.Flaky:
		return result.Attempts-1 <= r.Retries
	case record.Failed:
		return result.Attempts > r.Retries
	}
	return true
}

// isExported reports whether the folder to which this run exports, if there is one, has an earlier run's result.
func (r *Runner) isExported(result record.Cell, earlier *record.Run) bool {
	if r.Export == "" {
		return true
	}
	export, err := cell.ReadExport(r.Export, result.ID)
	return err == nil && export.ID == cmp.Or(result.Run, earlier.ID)
}
