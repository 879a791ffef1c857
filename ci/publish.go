package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"faultline/internal/record"
	"faultline/reporters/github"
	"faultline/reporters/html"
	"faultline/reporters/jsondoc"
	"faultline/reporters/junit"
	"faultline/reporters/markdown"
	"faultline/reporters/terminal"
)

// formats are the reports that can go to a file, each with a flag of its name.
var formats = []struct {
	flag, what string
	write      writer
}{
	{"html", "a self-contained page", html.WriteWith},
	{"markdown", "Markdown", withoutFiles(markdown.Write)},
	{"junit", "JUnit XML", withoutFiles(junit.Write)},
	{"result", "the JSON result", withoutFiles(func(w io.Writer, run *record.Run) error { return jsondoc.Write(w, run) })},
}

// writer writes a report. The options say where it goes, and where the run's logs are.
type writer func(io.Writer, *record.Run, html.Options) error

// withoutFiles is for a format that reads no log.
func withoutFiles(write func(io.Writer, *record.Run) error) writer {
	return func(w io.Writer, run *record.Run, _ html.Options) error { return write(w, run) }
}

const standardOutput = "-"

// publishOptions are the flags that say where a run goes, which `run` and `report` share.
type publishOptions struct {
	paths  []string // one for each of formats
	github bool
	dryRun bool
}

func (o *publishOptions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	o.paths = make([]string, len(formats))
	for i, f := range formats {
		flags.StringVar(&o.paths[i], f.flag, "", "write "+f.what+" to `FILE`; - is standard output")
	}
	flags.BoolVar(&o.github, "github", false, "publish to GitHub: a step summary, annotations, and a pull request's comment or issues")
	flags.BoolVar(&o.dryRun, "dry-run", false, "with --github, print what would be sent, and send nothing")
}

// checkOutputs finds mistakes before a run has spent its hours.
func (p *program) checkOutputs(o *publishOptions) error {
	if o.dryRun && !o.github {
		return usagef("--dry-run goes with --github; to see the cells without running them, use `plan`")
	}
	taken := map[string]string{}
	if p.json {
		taken[standardOutput] = "json"
	}
	for i, f := range formats {
		if o.paths[i] == "" {
			continue
		}
		path := filepath.Clean(o.paths[i])
		if other, ok := taken[path]; ok {
			return usagef("--%s and --%s would both write to %s", other, f.flag, path)
		}
		taken[path] = f.flag
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return usagef("--%s takes a file, and %s is a folder", f.flag, path)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return usagef("--%s: %w", f.flag, err)
		}
	}
	return nil
}

// publish writes each report, prints the run, and tells GitHub. One that fails does not stop the others. Its error
// is of what could not be written here: trouble with GitHub is only told, since it must change no verdict.
func (p *program) publish(ctx context.Context, o *publishOptions, run *record.Run) error {
	var errs []error
	log := p.out // for all that is not a document
	for i, f := range formats {
		path := o.paths[i]
		where := html.Options{StateDir: p.config().StateName(), PageDir: filepath.Dir(path)}
		write := func(w io.Writer, run *record.Run) error { return f.write(w, run, where) }
		switch path {
		case "":
		case standardOutput:
			errs = append(errs, write(p.out, run))
			log = p.errs
		default:
			if err := writeReport(path, write, run); err != nil {
				errs = append(errs, fmt.Errorf("--%s: %w", f.flag, err))
			}
		}
	}
	errs = append(errs, p.print(run, func(_ io.Writer, t terminal.Options) error { return terminal.Summary(log, run, t) }))
	if p.json {
		log = p.errs
	}
	if o.github {
		if err := github.Publish(ctx, run, github.Options{Getenv: os.Getenv, Log: log, DryRun: o.dryRun}); err != nil {
			p.say("warning: %v", err)
		}
	}
	return errors.Join(errs...)
}

// writeReport replaces a file whole or not at all, since it may be the very result that is being reported.
func writeReport(path string, write func(io.Writer, *record.Run) error, run *record.Run) error {
	var report bytes.Buffer
	if err := write(&report, run); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() { // a link, a pipe or a device stays one
		return os.WriteFile(path, report.Bytes(), 0o666)
	}
	return renameio.WriteFile(path, report.Bytes(), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
