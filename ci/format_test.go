package main

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"faultline/internal/record"
)

// TestFormat1 opens what the first release stored: three runs, the last of them killed, with their history,
// a bisect, a plan and a result. Every later release must pass it on the same files.
func TestFormat1(t *testing.T) {
	open := func(t *testing.T) *site {
		s := &site{T: t, dir: t.TempDir(), out: t.TempDir()}
		if err := os.CopyFS(s.dir, os.DirFS("testdata/format1")); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(filepath.Join(s.dir, "state"), filepath.Join(s.dir, ".faultline")); err != nil {
			t.Fatal(err)
		}
		return s
	}
	const statuses = "passed failed passed allowed"
	t.Run("history and bisect", func(t *testing.T) {
		run := open(t).start().ends(1, statuses)
		past := run.Cells[1].Past
		if past.Trend != record.TrendOngoing || len(past.Changes) != 1 || past.Changes[0] != (record.Change{Name: "lib", From: "1.0", To: "4.0"}) {
			t.Errorf("the history says %+v", past)
		}
		if b := run.Bisects; len(b) != 1 || !b[0].Cached || b[0].Culprits[0].FirstBad != "3.0" || len(run.Warnings) > 0 {
			t.Errorf("the bisects are %+v, with the warnings %v", b, run.Warnings)
		}
	})
	t.Run("last green", func(t *testing.T) { open(t).start("--versions", "last-green").ends(0, "passed passed passed passed") })
	t.Run("killed run", func(t *testing.T) {
		s := open(t)
		s.start("--resume").ends(1, statuses)
		if ran := strings.Join(s.trace("ran"), " "); strings.Contains(ran, "11") || !strings.Contains(ran, "17") {
			t.Errorf("the tests that ran are %s", ran)
		}
	})
	t.Run("plan and result", func(t *testing.T) {
		s := open(t)
		s.start("run", "--plan", "plan.json").ends(1, statuses)
		result := s.start("report", "result.json").ends(1, statuses)
		again := s.start("repro", result.Cells[1].ID, "--from", "result.json").ends(1, "failed")
		if !again.Cells[0].Failure.Is(result.Cells[1].Failure.Signature) {
			t.Errorf("the signature is now %+v", again.Cells[0].Failure)
		}
	})
}

// TestFormat1UnfinishedBisects goes on with two bisects that the first release left after three probes each, in
// the project of TestFormat1. Both had found lib=2.0 good.
func TestFormat1UnfinishedBisects(t *testing.T) {
	for name, args := range map[string][]string{
		"of a night":    {"--new"},
		"of named ends": {"--good", "lib=1.0,jdk=11", "--bad", "lib=4.0,jdk=11"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &site{T: t, dir: t.TempDir(), out: t.TempDir()}
			bisects := filepath.Join(s.dir, "state", "bisects")
			err := cmp.Or(
				os.CopyFS(s.dir, os.DirFS("testdata/format1")),
				os.RemoveAll(bisects),
				os.CopyFS(bisects, os.DirFS("testdata/format1-unfinished")),
			)
			if err != nil {
				t.Fatal(err)
			}
			process := s.start(append([]string{"bisect", "--state", "state"}, args...)...)
			if err := process.Wait(); err != nil {
				t.Fatalf("%v\n%s", err, &process.log)
			}
			var printed struct {
				record.Bisect
				Bisects []record.Bisect // under --new
			}
			if err := json.Unmarshal(process.stdout.Bytes(), &printed); err != nil {
				t.Fatal(err)
			}
			got := append(printed.Bisects, printed.Bisect)[0]
			if got.Unfinished || got.Culprits[0].FirstBad != "3.0" {
				t.Errorf("the result is %+v", got)
			}
			if ran := len(s.trace("ran")); got.Probes != 3+ran {
				t.Errorf("%d probes are counted, after 3 stored and %d new ones", got.Probes, ran)
			}
		})
	}
}
