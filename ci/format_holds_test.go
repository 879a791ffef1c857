package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/state"
)

// heldProject is the project of testdata/format1-holds. Each of its two examples gets `tool` from a channel of its own.
type heldProject struct {
	*site
	held, red *channel
}

func newHeldProject(t *testing.T, dir, out string) heldProject {
	t.Helper()
	needs(t, "conda", "micromamba", "--version")
	p := heldProject{site: &site{T: t, dir: dir, out: out, env: []string{"MAMBA_ROOT_PREFIX=" + t.TempDir()}}}
	p.held = &channel{site: &site{T: t, out: filepath.Join(out, "held")}}
	p.red = &channel{site: &site{T: t, out: filepath.Join(out, "red")}}
	if err := cmp.Or(os.Mkdir(p.held.out, 0o777), os.Mkdir(p.red.out, 0o777)); err != nil {
		t.Fatal(err)
	}
	return p
}

// openHeldProject returns the project as its third night left it, with the channels of that night.
func openHeldProject(t *testing.T) heldProject {
	t.Helper()
	t.Parallel()
	p := newHeldProject(t, t.TempDir(), t.TempDir())
	err := cmp.Or(
		os.CopyFS(p.dir, os.DirFS("testdata/format1-holds")),
		os.Rename(filepath.Join(p.dir, "state"), filepath.Join(p.dir, state.DefaultName)),
	)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []*channel{p.held, p.red} {
		c.publish("1.0", "works")
		c.publish("1.1", "works")
		c.publish("1.2", "broken")
		c.publish("1.3", "broken")
	}
	p.held.publish("1.4", "broken")
	return p
}

// TestFormat1WithHolds opens what the second release stored in three nights: packages and failing tests in the history, two
// bisects of packages, a hold that `fix` wrote and what its watch has tried, a proven edit, a plan, a result, and a report
// with a lock. Every later release must pass it on the same files.
func TestFormat1WithHolds(t *testing.T) {
	t.Parallel()
	const statuses = "passed failed"
	t.Run("the next night runs no probe", func(t *testing.T) {
		p := openHeldProject(t)
		run := p.start("run", "--engine", "host", "--bisect").ends(1, statuses)
		red := run.Cells[1]
		if red.Failure.Trend != record.TrendOngoing || red.Failure.Test != "etl.totals" || len(red.Past.Changes) != 1 {
			t.Fatalf("the failure is %+v, and the history says %+v", red.Failure, red.Past)
		}
		if c := red.Past.Changes[0]; c.Name != "conda:tool" || c.From != "1.0=0" || c.To != "1.3=0" {
			t.Errorf("the change is %+v", c)
		}
		if b := run.Bisects; len(b) != 1 || !b[0].Cached || b[0].Culprits[0].FirstBad != "1.2" || len(run.Warnings) > 0 {
			t.Errorf("the bisects are %+v, with the warnings %v", b, run.Warnings)
		}
		if hold := fmt.Sprint(run.Holds[0].Status, " ", run.Holds[0].Tried); hold != "needed 1.4=0" {
			t.Errorf("the hold is %s", hold)
		}
		if ran := p.trace("ran"); len(ran) != len(run.Cells) {
			t.Errorf("the tests that ran are %s", ran)
		}
	})
	t.Run("last green", func(t *testing.T) {
		openHeldProject(t).start("run", "--engine", "host", "--versions", "last-green").ends(0, "passed passed")
	})
	t.Run("the hold is lifted", func(t *testing.T) {
		p := openHeldProject(t)
		p.held.publish("1.5", "works")
		run := p.start("run", "--engine", "host", "--refresh", "--bisect", "--example", "held").ends(0, "passed")
		if hold := fmt.Sprint(run.Holds[0].Status, " ", run.Holds[0].FixedIn); hold != "liftable 1.5" {
			t.Errorf("the hold is %s", hold)
		}
		fix := p.start("fix", "--engine", "host", "--example", "held")
		if err := fix.Wait(); err != nil || strings.Contains(read(t, filepath.Join(p.dir, "matrix.yaml")), "hold:") {
			t.Errorf("the hold stays: %v\n%s\n%s", err, &fix.log, &fix.stdout)
		}
	})
	t.Run("proofs", func(t *testing.T) {
		var proven []string
		for _, f := range state.Dir("testdata/format1-holds/state").Proofs() {
			proven = append(proven, fmt.Sprint(f.Status, " ", f.Edit.Example, " ", f.Edit.Terms[0].Values))
		}
		if got := strings.Join(proven, ", "); !strings.Contains(got, "proven held [1.1]") || !strings.Contains(got, "proven red [1.1]") {
			t.Errorf("the proofs are %s", got)
		}
	})
	t.Run("plan, result and lock", func(t *testing.T) {
		p := openHeldProject(t)
		p.start("run", "--engine", "host", "--plan", "plan.json").ends(1, statuses)
		recorded := p.start("report", "result.json").ends(1, statuses).Cells[1]
		p.red.publish("1.4", "works")
		command := regexp.MustCompile(`(?m)^faultline (repro .* --lock .*)$`).FindStringSubmatch(read(t, filepath.Join(p.dir, "report.md")))
		args := append(strings.Fields(command[1]), "--engine", "host", "--state", t.TempDir())
		if again := p.start(args...).ends(1, "failed").Cells[0]; again.Failure.Signature != recorded.Failure.Signature {
			t.Errorf("the failure is now %+v", again.Failure)
		}
	})
}
