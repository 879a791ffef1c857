package app

import (
	"cmp"
	"context"
	"io"
	"os"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines"
)

// ReproOptions name a recorded cell.
type ReproOptions struct {
	Cell   string // its ID, or enough of its start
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
	run.Differences = record.Diff(r.recorded, run.Cells[0])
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
			t.Opening(r.job.Cell.String(), now, record.Diff(r.recorded, now))
		}
	}), nil
}

// reproduction is a recorded cell that is ready to run again.
type reproduction struct {
	recorded Cell
	job      pipelines.Job
	runner   *pipelines.Runner
}

func (p *Project) openReproduction(ctx context.Context, o ReproOptions, shell bool) (r reproduction, err error) {
	if r.recorded, err = p.findCell(ctx, o.Cell, o.From); err != nil {
		return r, err
	}
	if r.job.Cell, err = p.file.CellOf(r.recorded); err != nil {
		return r, asInput(err)
	}
	r.job.Pins.Env = r.recorded.Env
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
	r.runner, err = p.openRunner(ctx, []matrix.Cell{r.job.Cell}, options)
	return r, err
}
