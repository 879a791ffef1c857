package pipelines

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/sandbox"
	"faultline/pipelines/internal/tracing"
)

// Job is a cell of a run.
type Job struct {
	Cell    matrix.Cell
	Pins    Pins
	Shard   int
	Seconds float64      // what it took before, or 0
	Done    *record.Cell // its result, if an earlier run has it

	plan *record.Run // the plan file that fixes its versions, if there is one
}

// Record returns the job as a plan shows it.
func (j Job) Record() record.Cell {
	if j.Done != nil {
		return *j.Done
	}
	r := j.Cell.Record()
	r.Shard = j.Shard
	r.Env = j.Pins.Env
	return r
}

// Run runs the jobs, fills in run, and stores it. If ctx ends, the unfinished cells are skipped and the
// run is marked as interrupted. An error means that the run could not be stored; run is whole all the same.
func (r *Runner) Run(ctx context.Context, run *record.Run, jobs []Job) error {
	r.begin(ctx, run, jobs)
	journal, err := r.State.Start(run)
	if err != nil {
		for i := range run.Cells {
			if run.Cells[i].Status == "" {
				r.machine.Abandon(&run.Cells[i], err)
			}
		}
		return err
	}
	errs := make([]error, len(jobs))
	r.schedule(ctx, filepath.Join("runs", run.ID), jobs, func(i int, result record.Cell) {
		if result.Status == "" {
			run.Cells[i].Log = result.Log
			return
		}
		result.Shard = jobs[i].Shard
		errs[i] = journal.Add(&result)
		if r.Export != "" {
			errs[i] = errors.Join(errs[i], r.machine.ExportResult(context.WithoutCancel(ctx), run, result))
		}
		run.Cells[i] = result
		r.machine.Emit(record.Event{Kind: record.EventDone, Cell: &result})
	})
	for i := range run.Cells {
		if c := &run.Cells[i]; c.Status == "" {
			c.Status = record.Skipped
			c.Reason = record.Unreached
			c.Env = nil
			run.Interrupted = true
		}
	}
	for _, warning := range warningsOf(run.Cells) {
		run.Warnings = append(run.Warnings, warning)
		r.machine.Emit(record.Event{Kind: record.EventWarning, Text: warning})
	}
	run.Finished = time.Now().UTC()
	if err := errors.Join(cmp.Or(errs...), journal.Finish(run)); err != nil {
		return fmt.Errorf("cannot store the run: %w", err)
	}
	return nil
}

// begin fills in all that is known of a run before its first cell starts.
func (r *Runner) begin(ctx context.Context, run *record.Run, jobs []Job) {
	checkout := r.Checkout(ctx)
	run.Started = time.Now().UTC()
	run.ID = state.NewID(run.Started)
	run.Commit = checkout.Commit
	run.Dirty = checkout.Dirty
	run.Engine = r.EngineName
	run.EngineReason = r.EngineReason
	run.Strict = r.Strict
	run.BuildOnly = r.BuildOnly
	r.recordInputs(ctx, run, jobs)
	if r.Import != "" {
		r.checkImported(ctx, jobs)
	}
	run.Cells = make([]record.Cell, len(jobs))
	for i, job := range jobs {
		run.Cells[i] = job.Record()
	}
}

// schedule calls done with each result, from many goroutines. That of a cell that was interrupted has no status.
func (r *Runner) schedule(ctx context.Context, folder string, jobs []Job, done func(int, record.Cell)) {
	groups := r.twins(jobs)
	// The longest go first, so that the run does not end on one of them alone.
	halfMinutes := func(group []int) int { return int(jobs[group[0]].Seconds / 30) }
	slices.SortStableFunc(groups, func(a, b []int) int { return halfMinutes(b) - halfMinutes(a) })
	planned := record.Event{Kind: record.EventPlanned, Jobs: r.Jobs}
	for _, group := range groups {
		planned.Total += len(group)
		planned.Expected += time.Duration(jobs[group[0]].Seconds * float64(time.Second))
	}
	r.machine.Emit(planned)

	// Only a worker takes a job slot, so no slot is ever held by something that waits for a worker.
	var workers errgroup.Group
	workers.SetLimit(r.workers())
	for _, group := range groups {
		if ctx.Err() != nil {
			break
		}
		workers.Go(func() error {
			var result record.Cell
			for _, i := range group {
				job := jobs[i]
				ctx, span := tracing.StartCell(ctx, r.machine.Secrets, job.Cell.String())
				if i == group[0] { // its twins share the result
					result = r.machine.Run(ctx, job.Cell, cell.Pins(job.Pins), folder)
				}
				own := allow(job.Cell, result)
				span.End(own)
				done(i, own)
			}
			return nil
		})
	}
	_ = workers.Wait()
}

// workers returns how many cells may be under way. With GPUs that is more than Jobs, since a cell that
// waits for a device, or tests on one, gives its slot to another's build.
func (r *Runner) workers() int {
	if devices := r.machine.Pool.Size(); devices > 0 {
		return 2*r.Jobs + 4*devices
	}
	return r.Jobs
}

// twins groups the jobs that are left by what they would do. `latest` may equal a listed version today,
// and one test then serves both cells.
func (r *Runner) twins(jobs []Job) [][]int {
	var groups [][]int
	index := map[string]int{}
	for i, job := range jobs {
		if job.Done != nil {
			continue
		}
		key := r.workOf(job)
		if g, seen := index[key]; seen {
			groups[g] = append(groups[g], i)
			continue
		}
		index[key] = len(groups)
		groups = append(groups, []int{i})
	}
	return groups
}

// workOf returns a key that two jobs share only if they would do the same.
func (r *Runner) workOf(job Job) string {
	if r.Export != "" || r.Import != "" {
		return job.Cell.ID()
	}
	spec, err := job.Cell.Spec()
	if err != nil || job.Cell.Unresolved() != nil {
		return job.Cell.ID()
	}
	pins, _ := json.Marshal(job.Pins) // plain data cannot fail
	return sandbox.Hash(job.Cell.Example.Name, spec.Test.Env, pins)
}

// allow makes a result the cell's own, and applies its allow-failure rules.
func allow(cell matrix.Cell, result record.Cell) record.Cell {
	own := cell.Record()
	result.ID = own.ID
	result.Requested = own.Requested
	return cell.Allow(result, time.Now())
}

// warningsOf returns the cells' warnings, each once for its example.
func warningsOf(cells []record.Cell) []string {
	var all []string
	for _, c := range cells {
		for _, warning := range c.Warnings {
			if text := c.Example + ": " + warning; !slices.Contains(all, text) {
				all = append(all, text)
			}
		}
	}
	return all
}
