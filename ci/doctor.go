package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines"
	"faultline/reporters/terminal"
)

type doctorOptions struct {
	timeout time.Duration
	strict  bool
}

func (p *program) doctorCommand() *cobra.Command {
	o := &doctorOptions{}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what this machine can run, and how to get what is missing",
		Long: `Check the engines, GPUs, tools and release sources, and give the fix for each gap.

With a matrix file, a gap that one of its cells would meet is "missing"; any other is only "absent".`,
		Example: `  faultline doctor
  faultline doctor --strict --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return p.doctor(cmd.Context(), o, cmd.Flags().Changed("file"))
		},
	}
	cmd.Flags().DurationVar(&o.timeout, "timeout", 15*time.Second, "how long to wait for answers")
	cmd.Flags().BoolVar(&o.strict, "strict", false, "exit 3 if anything is missing")
	return cmd
}

func (p *program) doctor(ctx context.Context, o *doctorOptions, named bool) error {
	if o.timeout <= 0 {
		return usagef("--timeout cannot be %v", o.timeout)
	}
	// A broken file must not hide what the machine has.
	file, broken := matrix.Load(p.file)
	if errors.Is(broken, fs.ErrNotExist) && !named {
		broken = nil
	}
	checkup, err := pipelines.Doctor(ctx, file, o.timeout)
	if err != nil {
		return err
	}
	var outcome error
	if broken != nil {
		checkup.Matrix = []record.Check{{Name: p.file, Status: record.Missing, Detail: broken.Error(), Fix: "correct the file, or name another with -f"}}
		checkup.Ready = false
		outcome = exitUsage
	} else if o.strict && !checkup.Ready {
		outcome = exitNoVerdict
	}
	return cmp.Or(p.print(checkup, func(w io.Writer, _ terminal.Options) error { return terminal.Checkup(w, checkup) }), outcome)
}
