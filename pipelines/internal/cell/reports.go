package cell

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"faultline/internal/junit"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/tree"
)

// startedFile is in the tree, and each step writes it as it begins. Its time is on the same clock as the reports'.
const startedFile = "started"

// readEvidence looks for what shows a failure whatever the exit code: the reports, and a JVM's hs_err file.
func (c *collector) readEvidence(fetch engine.Fetch) error {
	globs := c.inTree(append([]string{crashFiles}, c.trial.spec.Reports...))
	top, err := fetch(append(globs, startedFile)...)
	if err != nil {
		return err
	}
	var started time.Time
	if info, err := os.Lstat(filepath.Join(top, startedFile)); err == nil {
		started = info.ModTime()
	}
	return c.inFolder(top, func(root *os.Root) error {
		c.crashed = slices.ContainsFunc(tree.Glob(root, crashFiles), func(name string) bool { return !c.trial.source.has(name) })
		if len(c.trial.spec.Reports) > 0 {
			c.readReports(root, started)
		}
		return nil
	})
}

// reportFile is what one file added to the report.
type reportFile struct {
	run   int
	stale bool // an earlier step wrote it
}

// readReports holds each declared glob to account, since one suite may vanish while another still runs.
func (c *collector) readReports(root *os.Root, started time.Time) {
	c.report = &junit.Report{}
	files := map[string]reportFile{}
	for _, glob := range c.trial.spec.Reports {
		run := 0
		fresh := false
		for _, name := range tree.Glob(root, glob) {
			if _, read := files[name]; !read {
				files[name] = c.readReport(root, name, started)
			}
			run += files[name].run
			fresh = fresh || files[name].run > 0 && !files[name].stale
		}
		switch {
		case c.narrowed(): // the tests that it asks for may all be in another report, or in none
		case run == 0 && c.flaw == "":
			c.flaw = "no test ran: the report " + glob + " is missing or empty"
		case run > 0 && !fresh && c.last:
			c.trial.warn("its last step wrote no report %s, so an earlier step's counts for it", glob)
		}
	}
	if c.report.StoppedEarly && c.flaw == "" {
		c.flaw = "the test runner stopped in the middle of a test, so the later ones did not run"
	}
	c.flaw = c.trial.machine.Secrets.String(c.flaw)
	c.report.Mask(c.trial.machine.Secrets.String)
	if !c.last && c.report.Run == 0 {
		c.report = nil // the build failed before any test was due
	}
}

func (c *collector) readReport(root *os.Root, name string, started time.Time) reportFile {
	info, err := root.Stat(name)
	stale := err == nil && info.ModTime().Before(started)
	if stale && c.narrowed() {
		return reportFile{stale: true} // it would pass for a result of tests that this step left out
	}
	before := c.report.Run
	err = addReport(c.report, root, name)
	if err != nil && !errors.Is(err, junit.ErrCompanion) && strings.EqualFold(path.Ext(name), ".xml") {
		c.flaw = fmt.Sprintf("the report %s cannot be read: %v", name, err)
	}
	return reportFile{run: c.report.Run - before, stale: stale}
}

func addReport(report *junit.Report, root *os.Root, name string) error {
	in, err := root.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	return report.Add(in)
}
