package app

import (
	"context"
	"slices"

	"faultline/internal/matrix"
	"faultline/pipelines"
	"faultline/pipelines/bisect"
)

// RunOptions say which cells to run, and how.
type RunOptions struct {
	Selection
	// Plan is a file that PlanOptions.Out wrote. With it, only the Selection's Profile and Shard count.
	Plan   string
	Resume bool // keep the finished cells of the last run, if it was interrupted

	Engine string // one of pipelines.EngineNames; "" is auto
	Machine
	Retries   *int // of a cell that failed; nil takes the profile's
	BuildOnly bool
	Export    string // a folder to which builds are written; implies BuildOnly
	Import    string // a folder from which builds are taken
	// RequireSecrets makes a cell whose secret is not set an error. Otherwise only Strict does.
	RequireSecrets bool
	// CarryLimit is how many bytes of archives the run leaves in Carry. With 0, that folder is only read.
	CarryLimit int64

	Bisect Search // of each new failure
}

// Run builds and tests the cells, adds them to the history, bisects what newly fails, and stores the result.
// If ctx ends, the run comes back marked as interrupted.
func (p *Project) Run(ctx context.Context, o RunOptions) (*Run, error) {
	search, err := o.Bisect.options(p.config.Command)
	if err != nil {
		return nil, err
	}
	if o.CarryLimit > 0 && o.Carry == "" {
		return nil, pipelines.InputErrorf("--carry-limit goes with --carry")
	}
	s, err := p.selectJobs(ctx, o.Selection, o.Plan)
	if err != nil {
		return nil, err
	}
	run := s.run
	// A shard knows only its own cells, so its profile's bisect is left to BisectNew.
	if o.Bisect.Depth == "" && run.Shard == "" && !run.Repro {
		search.Depth = s.profile.Bisect
	}
	run.Bisecting = search.Depth != matrix.NoBisect
	var interrupted *Run
	if o.Resume {
		interrupted = p.lastInterrupted(s.jobs)
	}
	if o.Import != "" { // last, since only the export's versions have a build
		pipelines.Imported(s.jobs, o.Import)
	}
	pipelines.Estimate(s.jobs, s.history)
	for i := range s.jobs {
		s.jobs[i].Cell = s.jobs[i].Cell.Expand()
	}

	runner, err := p.openRunner(ctx, pipelines.Cells(s.jobs), o.runnerOptions(s.profile))
	if err != nil {
		return nil, err
	}
	if runner.Refresh {
		defer p.removeReplaced(ctx)
	}
	defer p.closeRunner(runner)
	if interrupted != nil {
		runner.Resume(ctx, s.jobs, interrupted)
	}
	if err := runner.Run(ctx, run, s.jobs); err != nil {
		return run, err
	}
	if !run.Repro {
		p.addToHistory(run)
	}
	p.bisectRun(ctx, runner, run, search)
	run.Bisecting = run.Bisecting && ctx.Err() != nil
	err = p.save(*run)
	if o.CarryLimit > 0 && ctx.Err() == nil {
		if err := runner.PackCaches(ctx, s.jobs, o.CarryLimit); err != nil {
			p.say("cannot tidy %s: %v", o.Carry, err)
		}
	}
	return run, err
}

func (o RunOptions) runnerOptions(profile *matrix.Profile) pipelines.Options {
	options := o.options(o.Engine, profile)
	options.Retries = valueOr(o.Retries, profile.Retries)
	options.BuildOnly = o.BuildOnly || o.Export != ""
	options.Export = o.Export
	options.Import = o.Import
	options.RequireSecrets = o.RequireSecrets
	return options
}

// lastInterrupted returns the run to resume, or nil.
func (p *Project) lastInterrupted(jobs []pipelines.Job) *Run {
	run, unreadable := p.pipeline.Interrupted(jobs)
	for _, err := range unreadable {
		p.sayUnreadable(err)
	}
	if run == nil {
		p.say("the last run of these cells was not interrupted, so all of them run")
	}
	return run
}

// bisectRun bisects a run's failures, and then watches its holds. It changes no verdict.
func (p *Project) bisectRun(ctx context.Context, runner *pipelines.Runner, run *Run, search bisect.Options) {
	if search.Depth == matrix.NoBisect || run.Interrupted {
		return
	}
	if runner.Import != "" || runner.Export != "" {
		if len(bisect.Failing(p.file, run.Cells)) > 0 {
			run.Warnings = append(run.Warnings, "a run with --import or --export is not bisected; use bisect --new")
		}
		return
	}
	past, _, err := p.past()
	if err != nil {
		p.say("%v", err)
	}
	cells := run.CellsWithRun()
	past.Cells = slices.Concat(cells, past.Cells)
	bisector := bisect.New(runner, search)
	run.Bisects, err = bisector.Failures(ctx, cells, past)
	if err != nil && ctx.Err() == nil {
		run.Warnings = append(run.Warnings, "a bisect did not finish: "+err.Error())
	}
	if !run.Repro && !run.LastGreen {
		p.watch(ctx, bisector, run, cells, past)
	}
}
