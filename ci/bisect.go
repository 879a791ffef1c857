package main

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"faultline/pipelines/app"
	"faultline/pipelines/bisect"
	"faultline/reporters/terminal"
)

// bindSearch adds the flags that bound a bisect, which `bisect` and `run` share.
func bindSearch(cmd *cobra.Command, o *app.Search) {
	flags := cmd.Flags()
	flags.Float64Var(&o.Confidence, "confidence", bisect.DefaultConfidence, "how sure a bisect must be of a culprit")
	flags.IntVar(&o.MaxProbes, "max-probes", bisect.DefaultMaxProbes, "stop a bisect after `N` test runs; running it again goes on")
	flags.DurationVar(&o.MaxTime, "max-time", 0, "start no probe after this long, such as 90m")
	flags.IntVar(&o.Lanes, "lanes", 1, "run up to `N` probes of one bisect at once, within --jobs and the free GPUs")
}

// checkSearch finds a mistake in the flags of bindSearch.
func checkSearch(o app.Search) error {
	// The library takes 0 for the default. On a command line it is a mistake.
	if o.Lanes == 0 {
		return usagef("--lanes is 1 or more, not 0")
	}
	return o.Check()
}

type bisectOptions struct {
	app.BisectOptions
	machine machineOptions
	fresh   bool
	holds   bool
	cell    string
	causes  []string
}

func (p *program) bisectCommand() *cobra.Command {
	o := &bisectOptions{}
	cmd := &cobra.Command{
		Use:   "bisect",
		Short: "Find the axis, the release and the commit that caused a failure",
		Long: `Find the axis, the release and the commit that caused a failure.

Name a good and a bad cell, or take each new failure in the history with --new. With the good end the newer,
it finds the fix. A bisect that was interrupted or ran out of budget goes on when it is run again.
The exit code is 0 if a culprit was found, 1 if none was, and 3 if the infrastructure got in the way.`,
		Example: `  faultline bisect --example jni-udf --good cccl=2.5.0 --bad cccl=2.8.5
  faultline bisect --example spark-sql --good spark=3.5.6,jdk=11 --bad spark=latest,jdk=21 --depth releases
  faultline bisect --new --max-time 2h --lanes 4`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return p.bisect(cmd, o) },
	}
	bindSearch(cmd, &o.Search)
	o.machine.bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.Example, "example", "", "the example; it may be left out if there is one")
	flags.StringArrayVar(&o.Good, "good", nil, "the values `k=v,…` that pass; v may be any release, latest, a commit or branch:NAME")
	flags.StringArrayVar(&o.Bad, "bad", nil, "the values `k=v,…` that fail")
	flags.StringVar(&o.GoodCommit, "good-commit", "", "the project's own `REF` at the good end; the bad end has the work tree")
	flags.BoolVar(&o.fresh, "new", false, "bisect each failure in the history that has not been bisected yet")
	flags.BoolVar(&o.holds, "holds", false, "only try whether the holds are still needed, which --new does too")
	flags.StringVar(&o.cell, "cell", "", "with --new, only the failures of the cell with this `ID`")
	flags.StringSliceVar(&o.causes, "cause", nil, "with --new, only the failures with one of these `SIGNATURES`")
	flags.StringVar(&o.Test, "test", "", "seek the first failing test that matches this `GLOB`, if the bad end has several")
	flags.StringVar(&o.Depth, "depth", "", "stop at releases, or go on to commits (default commits)")
	flags.StringVar(&o.Profile, "profile", "", "go as deep as this profile's bisect does")
	for _, end := range []string{"good", "bad", "good-commit", "test"} {
		cmd.MarkFlagsMutuallyExclusive("new", "holds", end)
	}
	return cmd
}

func (p *program) bisect(cmd *cobra.Command, o *bisectOptions) error {
	if err := checkSearch(o.Search); err != nil {
		return err
	}
	if !o.fresh && o.cell != "" {
		return usagef("--cell goes with --new")
	}
	if !o.fresh && len(o.causes) > 0 {
		return usagef("--cause goes with --new")
	}
	hasEnds := o.GoodCommit != "" || (o.Good != nil && o.Bad != nil)
	fromHistory := o.fresh || o.holds
	if !fromHistory && !hasEnds {
		return usagef("name the two ends with --good and --bad, or use --new")
	}
	o.Engine, o.Machine = o.machine.parsed(cmd)
	project, err := app.Open(p.config())
	if err != nil {
		return err
	}
	if fromHistory {
		return p.bisectNew(cmd.Context(), project, o)
	}
	result, err := project.Bisect(cmd.Context(), o.BisectOptions)
	p.progress.Close()
	if result == nil {
		return err
	}
	printed := p.print(result, func(w io.Writer, t terminal.Options) error { return terminal.Bisect(w, result, t) })
	return cmp.Or(err, printed, exitOfBisects(*result))
}

func (p *program) bisectNew(ctx context.Context, project *app.Project, o *bisectOptions) error {
	run, err := project.BisectNew(ctx, app.BisectNewOptions{
		Example:   o.Example,
		Cell:      o.cell,
		Causes:    o.causes,
		OnlyHolds: o.holds,
		Search:    o.Search,
		Profile:   o.Profile,
		Engine:    o.Engine,
		Machine:   o.Machine,
	})
	p.progress.Close()
	if run == nil {
		return err
	}
	printed := p.print(run, func(w io.Writer, t terminal.Options) error {
		var errs []error
		for i := range run.Bisects {
			errs = append(errs, terminal.Bisect(w, &run.Bisects[i], t))
		}
		return errors.Join(append(errs, terminal.Holds(w, run, t))...)
	})
	return cmp.Or(err, printed, exitOfBisects(run.Bisects...))
}
