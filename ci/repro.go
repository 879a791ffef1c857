package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"faultline/internal/record"
	"faultline/pipelines"
	"faultline/pipelines/app"
	"faultline/reporters/terminal"
)

type reproOptions struct {
	app.ReproOptions
	machine machineOptions
	shell   bool
}

func (p *program) reproCommand() *cobra.Command {
	o := &reproOptions{}
	cmd := &cobra.Command{
		Use:   "repro CELL",
		Short: "Run one recorded cell again, with the same versions, packages and image",
		Long: `Run one recorded cell again, with the same versions, packages and image.

CELL is a cell's ID, or enough of its start. Its record is the newest, unless --run, --lock or --from names
another. The command in a report has --run and --lock, and works in any checkout of the project.

The example's files are those in the work tree, so that a fix can be tried; --commit takes others. Whatever
differs from the record is listed.`,
		Example: `  faultline repro jni-udf-k3x7
  faultline repro jni-udf-k3x7 --run 20250331-031702.418-k3x7
  faultline repro jni-udf-k3x7 --from result.json --commit recorded
  faultline repro jni-udf-k3x7 --shell`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return p.repro(cmd, o, args[0]) },
	}
	o.machine.bind(cmd)
	cmd.Flags().StringVar(&o.Run, "run", "", "take the cell as it ran in the run `ID`, and in no other")
	cmd.Flags().StringVar(&o.Lock, "lock", "", "the cell's versions as a report packs them into `TEXT`, for where the run is not stored")
	cmd.Flags().StringVar(&o.From, "from", "", "take the cell from a result `FILE`, and not from the state folder")
	cmd.Flags().StringVar(&o.Commit, "commit", "", "use the project's files, the matrix file too, at `REF`; \"recorded\" is the commit that ran")
	cmd.Flags().BoolVar(&o.shell, "shell", false, "build the cell, and open a shell where its test would start")
	return cmd
}

func (p *program) repro(cmd *cobra.Command, o *reproOptions, id string) error {
	o.Cell = id
	o.Engine, o.Machine = o.machine.parsed(cmd)
	if o.Run != "" || o.Lock != "" {
		p.file = fromTopOfCheckout(p.file)
	}
	if o.shell {
		return p.shell(cmd.Context(), o.ReproOptions)
	}
	project, err := app.Open(p.config())
	if err != nil {
		return err
	}
	run, recorded, err := project.Repro(cmd.Context(), o.ReproOptions)
	p.progress.Close()
	if run == nil {
		return err
	}
	printed := p.print(run, func(w io.Writer, t terminal.Options) error {
		if err := terminal.Summary(w, run, t); err != nil {
			return err
		}
		return terminal.Reproduced(w, recorded, run)
	})
	return p.exitOfRun(run, cmp.Or(err, printed))
}

// fromTopOfCheckout finds the matrix file of a report's command from any folder of the checkout.
func fromTopOfCheckout(file string) string {
	root := pipelines.RootOf(".")
	if _, err := os.Stat(file); err == nil || root == "" || filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(root, file)
}

func (p *program) shell(ctx context.Context, o app.ReproOptions) error {
	if p.json {
		return usagef("--shell has no result for --json to print")
	}
	config := p.config()
	config.Events = func(e record.Event) { // live progress would draw over the shell
		if line := strings.TrimSpace(string(e.Stage) + " " + e.Text); line != "" {
			p.say("%s", line)
		}
	}
	project, err := app.Open(config)
	if err != nil {
		return err
	}
	result, err := project.Shell(ctx, o, app.Terminal{In: p.in, Out: p.out, Err: p.errs, Opening: p.introduceShell})
	if err != nil {
		return err
	}
	switch result.Status {
	case record.Passed:
		return nil
	case record.Failed:
		p.say("the %s failed: %s", result.Failure.Stage, result.Failure.Cause)
		return exitFailed
	}
	return fmt.Errorf("cannot open a shell: %s", result.Reason)
}

func (p *program) introduceShell(label string, now record.Cell, differences []record.Change) {
	for _, change := range differences {
		p.say("differs from the record: %s was %s, and is %s", change.Name, change.From, change.To)
	}
	if now.Status == record.Failed {
		p.say("the build failed (%s), so the shell opens before it; to build, run: sh -ec \"$FAULTLINE_BUILD\"", now.Failure.Cause)
	}
	p.say("%s: to test, run: sh -ec \"$FAULTLINE_TEST\"", label)
}
