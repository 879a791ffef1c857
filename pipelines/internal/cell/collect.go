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
	"faultline/internal/redact"
	"faultline/internal/state"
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
	flaw    string   // why the reports do not show that the tests ran
	crashed bool     // a JVM left an hs_err file
	crashes []string // the kept hs_err files
}

func (c *collector) failed(o sandbox.Outcome) bool {
	testsFailed := c.report != nil && c.report.Failed > 0
	return !o.OK() || c.flaw != "" || testsFailed || c.crashed
}

// narrowed reports whether the step was asked to run only some tests.
func (c *collector) narrowed() bool {
	return c.last && c.trial.spec.Test.Script != "" && len(c.trial.tests) > 0
}

// flaked reports whether the test runner tried a test again, and it passed.
func (c *collector) flaked() bool { return c.report != nil && len(c.report.Flaky) > 0 }

func (c *collector) collect(ctx context.Context, o sandbox.Outcome, fetch engine.Fetch) error {
	spec := c.trial.spec
	if o.Noted {
		if err := c.trial.readNotes(fetch); err != nil {
			return err
		}
	}
	if c.last || len(spec.Reports) > 0 && !o.OK() {
		if err := c.readEvidence(fetch); err != nil {
			return err
		}
	}
	if c.failed(o) {
		kept := append([]string{crashFiles}, spec.Artifacts...)
		var declared []record.Origin
		err := c.open(fetch, slices.Concat(kept, spec.Inspect), func(root *os.Root) error {
			err := c.save(root, kept)
			declared = c.inspect(ctx, root)
			return err
		})
		if err == nil {
			c.findParts(ctx, o, fetch, declared)
		}
		return err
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

// open calls read with the example's folder.
func (c *collector) open(fetch engine.Fetch, globs []string, read func(*os.Root) error) error {
	top, err := fetch(c.inTree(globs)...)
	if err != nil {
		return err
	}
	return c.inFolder(top, read)
}

// inTree turns globs in the example's folder into globs in the step's tree.
func (c *collector) inTree(globs []string) []string {
	inTree := make([]string, len(globs))
	for i, glob := range globs {
		inTree[i] = path.Join(sandbox.WorkDir, c.trial.source.dir, glob)
	}
	return inTree
}

// inFolder calls read with the example's folder in a fetched tree. No link leads out of it. A script may have
// removed it, or put a link in its place; then read gets nil, in which no glob matches.
func (c *collector) inFolder(top string, read func(*os.Root) error) error {
	whole, err := os.OpenRoot(top)
	if err != nil {
		return read(nil)
	}
	defer whole.Close()
	root, err := whole.OpenRoot(path.Join(sandbox.WorkDir, c.trial.source.dir))
	if err != nil {
		return read(nil)
	}
	defer root.Close()
	return read(root)
}

// save copies files to the state folder, without the secrets in them.
func (c *collector) save(root *os.Root, globs []string) error {
	t := c.trial
	folder := filepath.Join(t.folder, "artifacts", t.result.ID)
	if t.attempts > 1 {
		folder = filepath.Join(folder, "attempt-"+strconv.Itoa(t.attempts))
	}
	for _, name := range tree.Glob(root, globs...) {
		kept := filepath.Join(folder, state.PortableName(t.machine.Secrets.String(name)))
		switch err := c.copyOut(root, name, kept); {
		case errors.Is(err, errHoldsSecret), errors.Is(err, redact.ErrUnchecked):
			t.warn("the artifact %s is not kept: %v", name, err)
			continue
		case err != nil:
			return fmt.Errorf("cannot keep %s: %w", name, err)
		}
		t.result.Artifacts = append(t.result.Artifacts, kept)
		if tree.Matches([]string{crashFiles}, name) && len(c.crashes) < maxCrashes && !t.source.has(name) {
			c.crashes = append(c.crashes, t.machine.State.Path(kept))
		}
	}
	return nil
}

// errHoldsSecret is of an archive, in which a secret cannot be masked.
var errHoldsSecret = errors.New("it is an archive that holds a secret")

func (c *collector) copyOut(root *os.Root, name, kept string) error {
	m := c.trial.machine
	in, err := root.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	if found, err := m.Secrets.InArchive(in); found {
		return errHoldsSecret
	} else if err != nil {
		return err
	}
	if _, err := in.Seek(0, io.SeekStart); err != nil {
		return err
	}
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

// inspect looks for version skew, and returns the origins that it saw. What it cannot read changes no verdict.
func (c *collector) inspect(ctx context.Context, root *os.Root) []record.Origin {
	t := c.trial
	paths := tree.Roots(root, t.spec.Inspect...)
	if len(paths) == 0 {
		return nil
	}
	for i, name := range paths {
		paths[i] = filepath.Join(root.Name(), name)
	}
	options := inspect.Options{Base: root.Name()}
	if v := t.cell.Value("jdk"); v != nil {
		options.JDK, _ = strconv.Atoi(version.Series(strings.TrimPrefix(v.Name, "1."), 1))
	}
	report, err := inspect.Paths(ctx, paths, options)
	if err != nil && ctx.Err() == nil {
		t.machine.Note("%s: inspect: %v", t.cell.Example.Name, err)
	}
	t.result.Findings = report.Findings
	return report.Origins
}
