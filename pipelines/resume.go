package pipelines

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// Interrupted returns the latest run of any of these cells if it did not finish, and holds the jobs to
// the versions that it had resolved. It is nil if there is nothing to resume.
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
		if !run.Interrupted {
			break
		}
		for _, earlier := range run.Cells {
			if i, ours := index[earlier.ID]; ours {
				jobs[i].Cell = jobs[i].Cell.Pin(earlier)
			}
		}
		return run, unreadable
	}
	return nil, unreadable
}

// Resume gives the jobs the verdicts that the interrupted run had reached on the same files.
func (r *Runner) Resume(ctx context.Context, jobs []Job, interrupted *record.Run) {
	finished := map[string]record.Cell{}
	sameDepth := interrupted.BuildOnly == r.BuildOnly && interrupted.Strict == r.Strict
	for _, c := range interrupted.Cells {
		ended := c.Status != "" && c.Status != record.Error && c.Env != nil
		tested := c.Status != record.Built && c.Status != record.Skipped
		if ended && (tested || sameDepth) {
			finished[c.ID] = c
		}
	}
	reused := 0
	for i, job := range jobs {
		c, ok := finished[job.Cell.ID()]
		if !ok || !maps.Equal(c.Values, job.Cell.Record().Values) {
			continue
		}
		source, err := r.Source(ctx, job.Cell, job.Pins.Project)
		if err != nil || source != c.Env.Source {
			r.machine.Note("%s has changed since the interrupted run, so its cells run again", c.Example)
			continue
		}
		c.Resumed = true
		c.Past = nil
		c.Run = cmp.Or(c.Run, interrupted.ID)
		jobs[i].Done = &c
		reused++
	}
	r.machine.Note("resuming the run %s: %d of %d cells are done", interrupted.ID, reused, len(jobs))
}

// Imported holds each job to the versions that its exported build has. A cell that ended before its
// build was done, or has no test, keeps the result that it had there.
func Imported(jobs []Job, dir string) {
	for i, job := range jobs {
		built, err := cell.ReadExport(dir, job.Cell.ID())
		if err != nil {
			continue // the cell reports it
		}
		jobs[i].Cell = job.Cell.Pin(built)
		jobs[i].Pins.Env = built.Env
		if built.Status != record.Built {
			// Its files are on the other machine.
			built.Log = ""
			built.Artifacts = nil
			jobs[i].Done = &built
		}
	}
}
