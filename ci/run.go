package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/app"
)

type runOptions struct {
	app.RunOptions
	cells   selectOptions
	machine machineOptions
	output  publishOptions
	retries int

	allowUntested bool
}

func (p *program) runCommand() *cobra.Command {
	o := &runOptions{}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Plan, build, test, triage and record the cells",
		Example: `  faultline run --profile nightly --bisect
  faultline run --example jni-udf --only 'cccl=>=2.7,jdk=17'
  faultline run --plan plan.json --shard 2/4 --json > result-2.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return p.run(cmd, o) },
	}
	o.cells.bind(cmd)
	o.output.bind(cmd)
	o.machine.bind(cmd)
	bindSearch(cmd, &o.Bisect)
	flags := cmd.Flags()
	flags.StringVar(&o.Bisect.Depth, "bisect", "", "bisect each new failure, `=DEPTH` releases or commits; off overrides the profile")
	flags.Lookup("bisect").NoOptDefVal = string(matrix.ToCommits)
	flags.StringVar(&o.Plan, "plan", "", "run the cells of a `FILE` that plan --out wrote")
	flags.BoolVar(&o.Resume, "resume", false, "keep the finished cells of the last run, if it was interrupted")
	flags.IntVar(&o.retries, "retries", 0, "try a failed cell up to `N` more times, each from a clean build")
	flags.BoolVar(&o.BuildOnly, "build-only", false, "build the cells, and test none")
	flags.StringVar(&o.Export, "export", "", "write each build to `DIR`, for --import elsewhere; implies --build-only")
	flags.StringVar(&o.Import, "import", "", "test the builds in `DIR`, without building again")
	flags.Var((*size)(&o.CarryLimit), "carry-limit", "leave up to `SIZE` of downloads and toolchains in --carry's folder; nothing if the run had secrets")
	flags.BoolVar(&o.RequireSecrets, "require-secrets", false, "a cell whose secret is not set is an error, and not skipped")
	flags.BoolVar(&o.allowUntested, "allow-untested", false, "exit 0 if every cell was skipped or only built, as a shard may; report judges the whole")
	cmd.MarkFlagsMutuallyExclusive("import", "export")
	cmd.MarkFlagsMutuallyExclusive("import", "build-only")
	return cmd
}

func (p *program) run(cmd *cobra.Command, o *runOptions) (err error) {
	for _, flag := range selectFlags {
		if o.Plan != "" && cmd.Flags().Changed(flag) {
			return usagef("--plan runs the cells that its file has; give --%s to `plan` instead", flag)
		}
	}
	if err := cmp.Or(p.checkOutputs(&o.output), checkSearch(o.Bisect)); err != nil {
		return err
	}
	if o.Selection, err = o.cells.selection(); err != nil {
		return err
	}
	o.Engine, o.Machine = o.machine.parsed(cmd)
	o.Retries = ifGiven(cmd, "retries", &o.retries)
	project, err := app.Open(p.config())
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	run, err := project.Run(ctx, o.RunOptions)
	p.progress.Close()
	if run == nil {
		return err
	}
	published := p.publish(ctx, &o.output, run)
	lost := cmp.Or(err, published)
	if o.allowUntested && lost == nil && isUntested(run) {
		return ctx.Err()
	}
	return cmp.Or(p.exitOfRun(run, lost), ctx.Err())
}

// isUntested reports whether a run came to its end with every cell skipped or only built.
func isUntested(run *record.Run) bool {
	count := run.Count()
	return !run.Interrupted && count[record.Skipped]+count[record.Built] == len(run.Cells)
}
