package cell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"faultline/internal/inspect"
	"faultline/internal/junit"
	"faultline/internal/record"
	"faultline/internal/version"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/sandbox"
	"faultline/pipelines/internal/tree"
)

const (
	crashFiles = "**/hs_err_pid*.log"
	maxCrashes = 20
)

// collector reads and keeps what one step left in the example's folder.
type collector struct {
	trial  *Trial
	last   bool // the declared reports count
	keep   bool // artifacts are kept even if it succeeds
	export bool

	report  *junit.Report
	flaw    string   // why the reports show no passed tests, when none of their tests failed
	crashes []string // the kept hs_err files
}

func (c *collector) failed(o sandbox.Outcome) bool {
	testsFailed := c.report != nil && c.report.Failed > 0
	return !o.OK() || c.flaw != "" || testsFailed
}

func (c *collector) collect(ctx context.Context, o sandbox.Outcome, fetch engine.Fetch) error {
	spec := c.trial.spec
	if len(spec.Reports) > 0 && (c.last || !o.OK()) {
		err := c.open(fetch, spec.Reports, func(root *os.Root) error {
			c.readReports(root)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if c.failed(o) {
		kept := append([]string{crashFiles}, spec.Artifacts...)
		return c.open(fetch, slices.Concat(kept, spec.Inspect), func(root *os.Root) error {
			err := c.save(root, kept)
			c.inspect(ctx, root)
			return err
		})
	}
	if c.keep && len(spec.Artifacts) > 0 {
		if err := c.open(fetch, spec.Artifacts, func(root *os.Root) error { return c.save(root, spec.Artifacts) }); err != nil {
			return err
		}
	}
	if c.export {
		return c.trial.exportTree(fetch)
	}
	return nil
}

// open calls read with the example's folder, out of which no link leads. A script may have removed it, or
// put a link in its place; then read gets nil, in which no glob matches.
func (c *collector) open(fetch engine.Fetch, globs []string, read func(*os.Root) error) error {
	dir := path.Join(sandbox.WorkDir, c.trial.source.dir)
	inTree := make([]string, len(globs))
	for i, glob := range globs {
		inTree[i] = path.Join(dir, glob)
	}
	top, err := fetch(inTree...)
	if err != nil {
		return err
	}
	whole, err := os.OpenRoot(top)
	if err != nil {
		return read(nil)
	}
	defer whole.Close()
	root, err := whole.OpenRoot(dir)
	if err != nil {
		return read(nil)
	}
	defer root.Close()
	return read(root)
}

// readReports holds each declared glob to account, since one suite may vanish while another still runs.
func (c *collector) readReports(root *os.Root) {
	c.report = &junit.Report{}
	run := map[string]int{}
	for _, glob := range c.trial.spec.Reports {
		total := 0
		for _, name := range tree.Glob(root, glob) {
			if _, read := run[name]; !read {
				before := c.report.Run
				if err := addReport(c.report, root, name); err != nil && strings.EqualFold(path.Ext(name), ".xml") {
					c.flaw = fmt.Sprintf("the report %s cannot be read: %v", name, err)
				}
				run[name] = c.report.Run - before
			}
			total += run[name]
		}
		if total == 0 && c.flaw == "" {
			c.flaw = "no test ran: the report " + glob + " is missing or empty"
		}
	}
	secrets := c.trial.machine.Secrets
	for i := range c.report.Failures {
		failure := &c.report.Failures[i]
		failure.Name = secrets.String(failure.Name)
		failure.Message = secrets.String(failure.Message)
		failure.Detail = secrets.String(failure.Detail)
	}
	if c.last || c.report.Run > 0 {
		c.trial.result.Tests = &record.Tests{Run: c.report.Run, Failed: c.report.Failed, Skipped: c.report.Skipped}
	} else {
		c.report = nil // the build failed before any test was due
	}
}

func addReport(report *junit.Report, root *os.Root, name string) error {
	in, err := root.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	return report.Add(in)
}

// save copies files to the state folder, without the secrets in them.
func (c *collector) save(root *os.Root, globs []string) error {
	t := c.trial
	folder := filepath.Join(t.folder, "artifacts", t.result.ID)
	if t.attempts > 1 {
		folder = filepath.Join(folder, "attempt-"+strconv.Itoa(t.attempts))
	}
	for _, name := range tree.Glob(root, globs...) {
		kept := filepath.Join(folder, t.machine.Secrets.String(name))
		if err := c.copyOut(root, name, kept); err != nil {
			return fmt.Errorf("cannot keep %s: %w", name, err)
		}
		t.result.Artifacts = append(t.result.Artifacts, kept)
		if tree.Matches([]string{crashFiles}, name) && len(c.crashes) < maxCrashes && !t.source.has(name) {
			c.crashes = append(c.crashes, t.machine.State.Path(kept))
		}
	}
	return nil
}

func (c *collector) copyOut(root *os.Root, name, kept string) error {
	m := c.trial.machine
	in, err := root.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	if _, err := m.State.Make(filepath.Dir(kept)); err != nil {
		return err
	}
	out, err := os.Create(m.State.Path(kept))
	if err != nil {
		return err
	}
	masked := m.Secrets.Writer(out)
	_, err = io.Copy(masked, in)
	return errors.Join(err, masked.Close(), out.Close())
}

// inspect looks for version skew. What it cannot read changes no verdict.
func (c *collector) inspect(ctx context.Context, root *os.Root) {
	t := c.trial
	paths := tree.Roots(root, t.spec.Inspect...)
	if len(paths) == 0 {
		return
	}
	for i, name := range paths {
		paths[i] = filepath.Join(root.Name(), name)
	}
	options := inspect.Options{Base: root.Name()}
	if v := t.cell.Value("jdk"); v != nil {
		options.JDK, _ = strconv.Atoi(version.Series(strings.TrimPrefix(v.Name, "1."), 1))
	}
	var err error
	if t.result.Findings, err = inspect.Paths(ctx, paths, options); err != nil && ctx.Err() == nil {
		t.machine.Note("%s: inspect: %v", t.cell.Example.Name, err)
	}
}
