package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/reprolock"
	"faultline/pipelines"
)

// ReproOptions name a recorded cell.
type ReproOptions struct {
	Cell   string // its ID, or enough of its start
	Run    string // the ID of the run whose record counts; "" is the newest that has the cell
	Lock   string // the cell's versions as a report's command has them, for where that run is not stored
	From   string // a result file to take it from, and not the state folder
	Commit string // the project's revision, or "recorded"; "" is the work tree

	Engine string
	Machine
}

// Repro runs a recorded cell again, with the same versions, packages and image. It returns a run of that one
// cell, with the Differences from the record, and the record.
func (p *Project) Repro(ctx context.Context, o ReproOptions) (*Run, Cell, error) {
	r, err := p.openReproduction(ctx, o, false)
	if err != nil {
		return nil, Cell{}, err
	}
	defer p.closeRunner(r.runner)
	run := p.newRun("")
	run.Repro = true
	err = r.runner.Run(ctx, run, []pipelines.Job{r.job})
	run.Reproduces = r.recorded.Run
	run.Differences, run.Uncompared = r.diff(run.Cells[0])
	if r.job.Pins.Project != "" { // the summary names the files that ran, and not the work tree's
		run.Commit = r.job.Pins.Project
		run.Dirty = false
	}
	return run, r.recorded, err
}

// Terminal is where a shell opens.
type Terminal struct {
	In       *os.File
	Out, Err io.Writer
	// Opening is called just before, with the cell's label, its result so far, and how it differs from the record.
	Opening func(label string, now Cell, differences []Change)
}

// Shell builds a recorded cell as Repro does, and opens a shell where its test would start. If the build fails,
// the shell opens where that started. The result is `passed` if a shell opened.
func (p *Project) Shell(ctx context.Context, o ReproOptions, t Terminal) (Cell, error) {
	r, err := p.openReproduction(ctx, o, true)
	if err != nil {
		return Cell{}, err
	}
	defer p.closeRunner(r.runner)
	trial := r.runner.Prepare(r.job.Cell, r.job.Pins, "shell")
	defer trial.Close()
	return trial.Shell(ctx, t.In, t.Out, t.Err, func(now Cell) {
		if t.Opening != nil {
			differences, _ := r.diff(now)
			t.Opening(r.job.Cell.String(), now, differences)
		}
	}), nil
}

// reproduction is a recorded cell that is ready to run again.
type reproduction struct {
	recorded Cell
	lock     *reprolock.Lock // if the record is no more than that
	job      pipelines.Job
	runner   *pipelines.Runner
}

// diff lists how the cell differs from its record, and what cannot be told.
func (r reproduction) diff(now Cell) (changes []Change, uncompared []string) {
	switch {
	case r.recorded.Env == nil:
		return record.Diff(r.recorded, now), []string{"the image, packages and files, of which there is no record"}
	case now.Env == nil:
		return record.Diff(r.recorded, now), []string{"the image, packages and files, since the cell did not get that far"}
	case r.lock != nil:
		return r.lock.Diff(now)
	}
	return record.Diff(r.recorded, now), nil
}

// pinsOf returns the environment to hold a cell to. A package that a hold chose is kept like any other, since the hold
// may have left the matrix file.
func pinsOf(recorded *record.Env) *record.Env {
	if recorded == nil {
		return nil
	}
	env := *recorded
	env.Resolved = slices.Clone(env.Resolved)
	for i := range env.Resolved {
		env.Resolved[i].Held = false
	}
	return &env
}

func (p *Project) openReproduction(ctx context.Context, o ReproOptions, shell bool) (r reproduction, err error) {
	if r.recorded, r.lock, err = p.findRecord(ctx, o); err != nil {
		return r, err
	}
	if r.job.Cell, err = p.file.CellOf(r.recorded); err != nil {
		return r, asInput(withCheckoutHint(err, r.recorded))
	}
	r.job.Pins.Env = pinsOf(r.recorded.Env)
	env := cmp.Or(r.recorded.Env, &record.Env{})
	if o.Commit == "recorded" {
		if env.Commit == "" {
			return r, pipelines.InputErrorf("the record of %s has no commit", r.recorded.ID)
		}
		o.Commit = env.Commit
	}
	if o.Commit != "" {
		if r.job.Pins.Project, err = p.pipeline.Commit(ctx, o.Commit); err != nil {
			return r, err
		}
	}
	options := o.options(o.Engine, noProfile)
	options.Shell = shell
	options.Prefer = env.Engine
	options.AnyOS = true // another system is a difference to list, not a reason to skip
	if r.runner, err = p.openRunner(ctx, []matrix.Cell{r.job.Cell}, options); err != nil {
		return r, err
	}
	if err = p.takeCommit(ctx, &r); err != nil {
		p.closeRunner(r.runner)
	}
	return r, err
}

// withCheckoutHint is for a cell that today's matrix file cannot give.
func withCheckoutHint(err error, recorded Cell) error {
	if recorded.Env == nil || recorded.Env.Commit == "" {
		return err
	}
	return fmt.Errorf("%w; the cell ran at commit %s, so check that out first", err, recorded.Env.Commit)
}

// takeCommit gives the cell the scripts and holds of the matrix file at its commit, if it has one.
func (p *Project) takeCommit(ctx context.Context, r *reproduction) (err error) {
	commit := r.job.Pins.Project
	if commit == "" {
		return nil
	}
	if r.job.Cell, err = r.runner.Machine().AsDefinedAt(ctx, commit, r.job.Cell); err != nil {
		return pipelines.InputErrorf("cannot run the commit %s: %w; without --commit, the work tree's files run", commit, err)
	}
	if checkout := p.pipeline.Checkout(ctx); checkout.Dirty || checkout.Commit != commit {
		p.say("the files are those of commit %s; to try the work tree's, leave out --commit", commit)
	}
	return nil
}
