package main

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"faultline/internal/record"
	"faultline/pipelines/app"
	"faultline/reporters/github"
	"faultline/reporters/terminal"
)

type fixOptions struct {
	app.FixOptions
	machine machineOptions
	github  bool
}

func (p *program) fixCommand() *cobra.Command {
	o := &fixOptions{}
	cmd := &cobra.Command{
		Use:   "fix",
		Short: "Write the proven edit for each culprit, and lift holds that are no longer needed",
		Long: `Write the proven edit for each culprit, and lift holds that are no longer needed.

It adds a hold or an exclusion to the matrix file for each finished bisect of a failure that the history ends on.
An edit is kept only if its cells pass with it. The exit code is 0 if all were kept or there was nothing to do,
1 if one was not, and 3 if a cell had no verdict.

With --github it runs nothing, and keeps a pull request for each edit that an earlier fix has proven.`,
		Example: `  faultline run --bisect; faultline fix
  faultline fix --dry-run
  faultline fix --github`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return p.fix(cmd, o) },
	}
	o.machine.bind(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&o.DryRun, "dry-run", false, "print the edits, and neither run, write nor send anything")
	flags.StringVar(&o.Example, "example", "", "only this example's edits")
	flags.BoolVar(&o.New, "new", false, "do not run the cells again for edits that were tried in the last week")
	flags.BoolVar(&o.github, "github", false, "send the proven edits as pull requests")
	cmd.MarkFlagsMutuallyExclusive("github", "example")
	cmd.MarkFlagsMutuallyExclusive("github", "new")
	return cmd
}

func (p *program) fix(cmd *cobra.Command, o *fixOptions) error {
	o.Engine, o.Machine = o.machine.parsed(cmd)
	project, err := app.Open(p.config())
	if err != nil {
		return err
	}
	if o.github {
		return p.propose(cmd.Context(), project, o.DryRun)
	}
	fixes, err := project.Fix(cmd.Context(), o.FixOptions)
	p.progress.Close()
	if fixes == nil {
		return err
	}
	printed := p.print(fixes, func(w io.Writer, t terminal.Options) error { return terminal.Fixes(w, fixes, t) })
	return cmp.Or(err, printed, exitOfFixes(fixes))
}

func (p *program) propose(ctx context.Context, project *app.Project, dryRun bool) error {
	fixes, err := project.Proven(ctx)
	if err != nil {
		return err
	}
	log := p.out
	if p.json {
		log = p.errs
	}
	err = github.Propose(ctx, fixes, github.Options{Getenv: os.Getenv, Log: log, DryRun: dryRun})
	printed := p.print(fixes, func(io.Writer, terminal.Options) error { return nil }) // the log has said it all
	return cmp.Or(err, printed)
}

func exitOfFixes(fixes *record.Fixes) (code error) {
	for _, f := range fixes.Fixes {
		switch f.Status {
		case record.FixFailed, record.FixRefused:
			return exitFailed
		case record.FixUnproven:
			code = exitNoVerdict
		case record.FixProven, record.FixPlanned, record.FixAdvised:
		}
	}
	return code
}
