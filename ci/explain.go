package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/triage"
	"faultline/pipelines"
	"faultline/pipelines/app"
	"faultline/reporters/terminal"
)

func (p *program) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain LOG",
		Short: "Say what failed in any log",
		Long: `Say what failed in any log, hs_err file or JUnit report. "-" is standard input.

It needs no matrix file; if there is one, its triage rules apply.`,
		Example: `  faultline explain build.log
  mvn test 2>&1 | faultline explain -`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return p.explain(cmd.Context(), args[0]) },
	}
}

// explanation is the first failure's own fields, and the list of all.
type explanation struct {
	record.Failure
	Failures []record.Failure `json:"failures"`
}

func (p *program) explain(ctx context.Context, path string) error {
	var evidence triage.Evidence
	switch file, err := matrix.Load(p.file); {
	case err == nil:
		evidence.Rules = pipelines.TriageRules(file)
	case p.file != app.DefaultFile:
		return usage(err)
	case !errors.Is(err, os.ErrNotExist):
		p.say("%s has mistakes, so its triage rules are not used; `plan` lists them", p.file)
	}
	log := p.in
	if path != "-" {
		var err error
		if log, err = os.Open(path); err != nil {
			return usage(err)
		}
		defer log.Close()
	}
	// A read from a terminal or a pipe cannot be cancelled, so an interrupt does not wait for it.
	done := make(chan error, 1)
	go func() {
		found, err := triage.ExplainAll(bufio.NewReader(log), evidence)
		if err != nil {
			done <- usagef("cannot read %s: %w", path, err)
			return
		}
		answer := explanation{Failure: found.Failures[0], Failures: found.Failures}
		done <- p.print(answer, func(w io.Writer, t terminal.Options) error { return terminal.Failures(w, found.Failures, t) })
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
