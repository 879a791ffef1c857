package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"faultline/internal/workflow"
	"faultline/reporters/terminal"
)

func (p *program) importCommand() *cobra.Command {
	var options workflow.Options
	cmd := &cobra.Command{
		Use:   "import WORKFLOW",
		Short: "Print a matrix file for a GitHub workflow's matrix",
		Long: `Print a matrix file whose plan is the same cells as a GitHub workflow's matrix.

Each job that has a matrix becomes an example, and its steps become the example's test. The repository's own
composite actions are followed. A step that cannot be carried over becomes a TODO that fails the test until it is
replaced. WORKFLOW may be -, for standard input.`,
		Example: `  faultline import .github/workflows/ci.yml >matrix.yaml
  faultline import .github/workflows/ci.yml --job test
  faultline import .github/workflows/ci.yml --event pull_request --context vars.MIRROR=internal`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return p.importWorkflow(args[0], options) },
	}
	cmd.Flags().StringSliceVar(&options.Jobs, "job", nil, "only the job with this `NAME`, which need not have a matrix")
	cmd.Flags().StringVar(&options.Event, "event", "", "the `NAME` in github.event_name (default: the first of push, schedule, pull_request and workflow_dispatch that the workflow runs on)")
	cmd.Flags().StringArrayVar(&options.Context, "context", nil, "a value in github, inputs, vars or needs, as `NAME=VALUE`; may be repeated")
	return cmd
}

func (p *program) importWorkflow(path string, options workflow.Options) error {
	data, err := p.readWorkflow(path)
	if err != nil {
		return usage(err)
	}
	result, err := workflow.Import(path, data, options)
	if err != nil {
		return usage(err)
	}
	for _, note := range result.Notes {
		p.say("%s", note)
	}
	for _, todo := range result.Todo {
		p.say("%s; the test fails until its TODO is replaced", todo)
	}
	return p.print(result, func(w io.Writer, _ terminal.Options) error {
		_, err := io.WriteString(w, result.Matrix)
		return err
	})
}

func (p *program) readWorkflow(path string) (data []byte, err error) {
	in := p.in
	if path != "-" {
		if in, err = os.Open(path); err != nil {
			return nil, err
		}
		defer in.Close()
	}
	return io.ReadAll(io.LimitReader(in, 8<<20)) // the parser names the limit, which is below this
}
