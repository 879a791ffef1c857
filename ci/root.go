package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"faultline/internal/credentials"
	"faultline/internal/matrix"
	"faultline/pipelines"
	"faultline/pipelines/app"
	"faultline/reporters/terminal"
)

// release is set when an archive is built.
var release string

func (p *program) root() *cobra.Command {
	root := p.traced(p.runCommand())
	root.Use = "faultline"
	root.Version = versionName()
	root.Short = "Run examples across a matrix of versions, and find what broke them"
	root.Long = root.Short + ".\n\nWith no command, it does what `run` does."
	root.Args = nil // cobra then suggests the command that was meant
	root.SilenceErrors = true
	root.SilenceUsage = true
	flags := root.PersistentFlags()
	flags.StringVarP(&p.file, "file", "f", app.DefaultFile, "the matrix file")
	flags.StringVar(&p.state, "state", "", "the state folder (default .faultline beside the matrix file)")
	flags.BoolVar(&p.json, "json", false, "print one JSON document; progress and errors go to standard error")
	root.AddCommand(
		p.traced(p.runCommand()),
		p.planCommand(),
		p.traced(p.bisectCommand()),
		p.traced(p.fixCommand()),
		p.traced(p.reproCommand()),
		p.reportCommand(),
		p.explainCommand(),
		p.inspectCommand(),
		p.cacheCommand(),
		p.importCommand(),
		p.initCommand(),
		p.doctorCommand(),
		p.schemaCommand(),
	)
	p.addCompletions(root)
	return root
}

// execute runs a command line, and is the one place where an error becomes an exit code.
func execute(ctx context.Context, args []string, in *os.File, out, errs io.Writer) int {
	p := &program{in: in, out: out, errs: errs, progress: terminal.NewProgress(errs)}
	defer p.progress.Close()
	root := p.root()
	root.SetArgs(args)
	root.SetOut(out)
	root.SetErr(errs)
	parsed := false
	removeLogins := func() {}
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
			return err
		}
		parsed = true
		given, err := credentials.Read(nil)
		if err != nil {
			return usage(err)
		}
		removeLogins, err = given.Install()
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	removeLogins()

	code := exitNoVerdict
	var problems *matrix.Problems
	switch {
	case ctx.Err() != nil && err != nil:
		return int(exitInterrupted)
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	case !parsed:
		code = exitUsage
		err = fmt.Errorf("%w\nRun '%s --help' for the commands and flags", err, cmd.CommandPath())
	case errors.As(err, &problems):
		fmt.Fprintln(errs, terminal.Safe(problems.Error()))
		return int(exitUsage)
	case errors.As(err, new(pipelines.InputError)):
		code = exitUsage
	}
	p.say("%v", err)
	return int(code)
}

func versionName() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
