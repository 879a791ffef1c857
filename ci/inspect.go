package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"faultline/internal/inspect"
	"faultline/internal/record"
	"faultline/reporters/terminal"
)

func (p *program) inspectCommand() *cobra.Command {
	var o inspect.Options
	cmd := &cobra.Command{
		Use:   "inspect PATH…",
		Short: "Find version skew in jars and shared libraries without running them",
		Example: `  faultline inspect target/app.jar lib/
  faultline inspect --jdk 11 --glibc 2.28 "$SPARK_HOME/jars" plugin.jar`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error { return p.inspect(cmd.Context(), o, paths) },
	}
	cmd.Flags().IntVar(&o.JDK, "jdk", 0, "report classes that JDK `N` cannot load")
	cmd.Flags().StringVar(&o.GLIBC, "glibc", "", "the target's GLIBC `VERSION`, such as 2.28")
	cmd.Flags().StringVar(&o.GLIBCXX, "glibcxx", "", "the target's GLIBCXX `VERSION`, such as 3.4.25")
	return cmd
}

func (p *program) inspect(ctx context.Context, o inspect.Options, paths []string) error {
	report, unread := inspect.Paths(ctx, paths, o)
	if unread == nil || len(report.Findings) > 0 {
		report.Findings = append([]record.Finding{}, report.Findings...) // JSON has a list, also if it is empty
		err := p.print(report, func(w io.Writer, t terminal.Options) error {
			return errors.Join(terminal.Origins(w, report.Origins, t), terminal.Findings(w, report.Findings, t))
		})
		if err != nil {
			return err
		}
	}
	switch {
	case unread != nil:
		return usage(unread)
	case len(report.Findings) > 0:
		return exitFailed
	}
	return nil
}
