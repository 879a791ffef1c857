package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/app"
	"faultline/reporters/jsondoc"
)

type reportOptions struct {
	publishOptions
	plan   string
	matrix bool

	watchMatrix string
	fixMatrix   string
}

func (p *program) reportCommand() *cobra.Command {
	o := &reportOptions{}
	cmd := &cobra.Command{
		Use:   "report [RESULT...]",
		Short: "Merge shards' results, add them to the history, and render or publish them",
		Long: `Merge shards' results, add them to the history, and render or publish them.

A RESULT is what run --json prints. With none, the results are the state folder's: the runs of --plan, or else
the last run. A planned cell that no result has is an error. The exit code is the merged run's.`,
		Example: `  faultline report --html report.html
  faultline report --plan plan.json result-*.json --result result.json
  faultline report result.json --github --dry-run`,
		RunE: func(cmd *cobra.Command, args []string) error { return p.report(cmd.Context(), o, args) },
	}
	o.bind(cmd)
	cmd.Flags().StringVar(&o.plan, "plan", "", "the `FILE` that plan --out wrote, which says what cells there should be")
	cmd.Flags().BoolVar(&o.matrix, "job-matrix", false, "print the failures that are yet to be bisected as one line of JSON, for bisect --new --cell")
	cmd.Flags().StringVar(&o.watchMatrix, "watch-job-matrix", "", "list the examples that have holds in `FILE`, for bisect --holds --example")
	cmd.Flags().StringVar(&o.fixMatrix, "fix-job-matrix", "", "list those and the examples that may have an edit to prove in `FILE`, for fix --new --example")
	return cmd
}

func (p *program) report(ctx context.Context, o *reportOptions, files []string) error {
	if o.matrix && slices.Contains(o.paths, standardOutput) {
		return usagef("--job-matrix has standard output to itself; send the reports to files")
	}
	if err := p.checkOutputs(&o.publishOptions); err != nil {
		return err
	}
	report, err := p.store().Report(app.ReportOptions{Results: files, Plan: o.plan})
	if err != nil {
		return err
	}
	run := report.Run
	forPeople := *p
	var listed error
	if o.matrix {
		listed = jsondoc.WriteLine(p.out, bisectJobs(run, report.ToBisect()))
		forPeople.out = p.errs
		forPeople.json = false
	}
	if o.watchMatrix != "" {
		listed = errors.Join(listed, state.WriteJSON(o.watchMatrix, exampleJobs(run, report.ToWatch())))
	}
	if o.fixMatrix != "" {
		listed = errors.Join(listed, state.WriteJSON(o.fixMatrix, exampleJobs(run, report.ToFix())))
	}
	published := forPeople.publish(ctx, &o.publishOptions, run)
	err = p.exitOfRun(run, errors.Join(listed, published))
	if !errors.Is(err, exitInterrupted) {
		return err
	}
	// It was the run that was interrupted, and not this command.
	if run.Verdict() == record.Red {
		return exitFailed
	}
	return exitNoVerdict
}
