package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"faultline/internal/state"
	"faultline/pipelines/app"
	"faultline/reporters/jsondoc"
	"faultline/reporters/terminal"
)

type planOptions struct {
	app.PlanOptions
	cells  selectOptions
	why    string
	matrix bool
	pin    bool

	gpuMatrix string
}

func (p *program) planCommand() *cobra.Command {
	o := &planOptions{}
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Print the cells, without running them",
		Example: `  faultline plan --profile nightly
  faultline plan --cover 2 --max-cells 20
  faultline plan --why spark=4.0.1,scala=2.12.20
  faultline plan --out plan.json --shards 4`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return p.plan(cmd.Context(), o) },
	}
	o.cells.bind(cmd)
	cmd.Flags().StringVar(&o.Out, "out", "", "write the cells, resolved and sharded, to `FILE`, for run --plan")
	cmd.Flags().IntVar(&o.Shards, "shards", 0, "pack the cells into at most `N` shards (with --out, the default goes by their past durations)")
	cmd.Flags().StringVar(&o.why, "why", "", "say why the plan has, or lacks, a cell that matches `k=v,…`")
	cmd.Flags().BoolVar(&o.matrix, "job-matrix", false, "with --out, print the shards as one line of JSON, for a CI system to start a job for each")
	cmd.Flags().BoolVar(&o.pin, "pin", true, "with --out, look up image tags and solve conda packages once for all shards")
	cmd.Flags().StringVar(&o.gpuMatrix, "gpu-job-matrix", "", "with --job-matrix, list the shards that need a GPU in `FILE`, and only the others on standard output")
	cmd.Flags().Var((*size)(&o.Disk), "disk", "pack shards so that their images and toolchains should fit a disk of this `SIZE`, such as 14GB")
	cmd.MarkFlagsMutuallyExclusive("why", "out")
	cmd.MarkFlagsMutuallyExclusive("shard", "shards")
	return cmd
}

func (p *program) plan(ctx context.Context, o *planOptions) (err error) {
	if o.matrix && o.Out == "" {
		return usagef("--job-matrix lists the shards of a plan file; name one with --out")
	}
	if o.gpuMatrix != "" && !o.matrix {
		return usagef("--gpu-job-matrix goes with --job-matrix")
	}
	if o.Selection, err = o.cells.selection(); err != nil {
		return err
	}
	project, err := app.Open(p.config())
	if err != nil {
		return err
	}
	if o.why != "" {
		return p.why(ctx, project, o)
	}
	o.NoPins = !o.pin
	plan, err := project.Plan(ctx, o.PlanOptions)
	if plan == nil {
		return err
	}
	if o.matrix {
		return p.printShardJobs(shardJobs(plan), o.gpuMatrix)
	}
	printed := p.print(plan, func(w io.Writer, t terminal.Options) error { return terminal.Plan(w, plan, t) })
	return errors.Join(err, printed)
}

func (p *program) printShardJobs(jobs []ciJob, gpuFile string) error {
	if gpuFile == "" {
		return jsondoc.WriteLine(p.out, jobs)
	}
	cpu, gpu := splitByGPU(jobs)
	if err := state.WriteJSON(gpuFile, gpu); err != nil {
		return usagef("--gpu-job-matrix: %w", err)
	}
	return jsondoc.WriteLine(p.out, cpu)
}

func (p *program) why(ctx context.Context, project *app.Project, o *planOptions) error {
	reasons, err := project.Why(ctx, o.Selection, o.why)
	if err != nil {
		return err
	}
	return p.print(map[string][]string{"why": reasons}, func(w io.Writer, _ terminal.Options) error {
		_, err := fmt.Fprintln(w, terminal.Safe(strings.Join(reasons, "\n")))
		return err
	})
}
