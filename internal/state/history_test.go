package state

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"faultline/internal/history"
	"faultline/internal/record"
)

// night makes run n, in which one cell passes.
func night(n int) *record.Run {
	c := record.Cell{ID: "c0", Example: "udf", Status: record.Passed, Values: map[string]string{"cccl": "2.5.0"}, Seconds: float64(n)}
	c.Env = &record.Env{Engine: "podman", Packages: map[string][]string{"cell": {"libstdcxx=13.2.0=h0"}}}
	return &record.Run{ID: fmt.Sprintf("20300101-030000-%06d", n), Started: time.Date(2030, 1, n, 3, 0, 0, 0, time.UTC), Cells: []record.Cell{c}}
}

func add(t testing.TB, dir Dir, run *record.Run) []record.Cell {
	t.Helper()
	_, cells, err := dir.AddToHistory(run)
	if err != nil {
		t.Error(err)
	}
	return cells
}

func load(t testing.TB, dir Dir) *history.History {
	t.Helper()
	h, err := dir.History()
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestRunsMayShareAFolder(t *testing.T) {
	dir := Dir(filepath.Join(t.TempDir(), "new"))
	var wg sync.WaitGroup
	for n := range 8 {
		wg.Go(func() { add(t, dir, night(n+1)) })
	}
	wg.Wait()
	if past := add(t, dir, night(9))[0].Past; len(past.Recent) != 8 || past.LastGreen != night(8).ID {
		t.Errorf("%+v", past)
	}
}

func TestTheFirstReleasesLockHolds(t *testing.T) {
	dir := Dir(t.TempDir())
	unlock, err := dir.lockHistory()
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	if free, err := flock.New(dir.Path("history.lock")).TryLock(); free || err != nil {
		t.Errorf("history.lock is free: %v, %v", free, err)
	}
}

func TestAKilledWriteIsSweptUp(t *testing.T) {
	dir := Dir(t.TempDir())
	write(t, dir.Path(".history.json123"), "{")
	add(t, dir, night(1))
	if _, err := os.Stat(dir.Path(".history.json123")); err == nil {
		t.Error("the temporary file is still there")
	}
}

func TestADamagedFileIsSetAside(t *testing.T) {
	for _, content := range []string{"", `{"format":1,"cells":{"c0":{"timel`, "null", `{"format":1,"cells":{"c0":null}}`, `{"format":1,"cells":[]}`} {
		dir := Dir(t.TempDir())
		write(t, dir.Path(historyFile), content)
		h := load(t, dir)
		aside, _ := filepath.Glob(dir.Path("*.damaged-*"))
		add(t, dir, night(1))
		if len(h.Warnings) != 1 || len(aside) != 1 || len(load(t, dir).Latest()) != 1 {
			t.Fatalf("%q: warnings %q, kept as %q", content, h.Warnings, aside)
		}
		if kept, _ := os.ReadFile(aside[0]); string(kept) != content {
			t.Errorf("kept %q of %q", kept, content)
		}
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	const content = `{"cells": ["of another shape"], "format": 2}`
	dir := Dir(t.TempDir())
	write(t, dir.Path(historyFile), content)
	_, loadErr := dir.History()
	_, _, addErr := dir.AddToHistory(night(1))
	if kept, _ := os.ReadFile(dir.Path(historyFile)); loadErr == nil || !strings.Contains(fmt.Sprint(addErr), "upgrade") || string(kept) != content {
		t.Errorf("%v; %v; the file is %q", loadErr, addErr, kept)
	}
}
