// Package resolvedtest runs real cells for the package managers' tests.
package resolvedtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/internal/testenv"
	"faultline/pipelines"
)

// Project is a folder with a matrix file of one cell, and a state folder that its runs share.
type Project struct {
	Dir     string
	Engine  string   // "" is the host
	Environ []string // added to the test's own
	Refresh bool
	t       testing.TB
}

// New writes a project's files, of which one is matrix.yaml.
func New(t testing.TB, files map[string]string) *Project {
	t.Helper()
	p := &Project{Dir: t.TempDir(), t: t}
	Write(t, p.Dir, files)
	t.Cleanup(func() { _ = state.Remove(filepath.Join(p.Dir, state.DefaultName)) })
	return p
}

// Write writes files below a folder. They may all be run.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
}

// NeedPodman skips the test unless Podman has the image.
func NeedPodman(t testing.TB, image string) {
	t.Helper()
	testenv.Need(t, "podman", exec.Command("podman", "image", "exists", image).Run())
}

// Result is a cell's, with its log.
type Result struct {
	record.Cell
	Text string
}

// Run runs the cell with holds.
func (p *Project) Run(holds ...record.Hold) Result {
	p.t.Helper()
	return p.RunPinned(pipelines.Pins{Env: &record.Env{Held: holds}})
}

// RunPinned runs the cell as it is pinned, such as to the Env of an earlier result.
func (p *Project) RunPinned(pins pipelines.Pins) Result {
	t := p.t
	t.Helper()
	file, err := matrix.Load(filepath.Join(p.Dir, "matrix.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := file.Plan(matrix.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	dir := state.Dir(filepath.Join(p.Dir, state.DefaultName))
	project := &pipelines.Project{File: file, State: dir, Environ: append(os.Environ(), p.Environ...)}
	options := pipelines.Options{Engine: p.Engine, AnyOS: true, Refresh: p.Refresh}
	if options.Engine == "" {
		options.Engine = "host"
	}
	runner, err := project.Open(t.Context(), plan.Cells, options)
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	run := &record.Run{Format: record.Format}
	if err := runner.Run(t.Context(), run, []pipelines.Job{{Cell: plan.Cells[0], Pins: pins}}); err != nil {
		t.Fatal(err)
	}
	log, _ := os.ReadFile(dir.Path(run.Cells[0].Log))
	return Result{run.Cells[0], string(log)}
}

// Versions returns the versions of a package that the cell had.
func (r Result) Versions(name string) (versions []string) {
	for _, p := range r.Packages(name) {
		versions = append(versions, p.Version)
	}
	return versions
}

// Packages returns what the cell recorded under a name.
func (r Result) Packages(name string) (packages []record.Package) {
	if r.Env == nil {
		return nil
	}
	for _, p := range r.Env.Resolved {
		if p.Name == name {
			packages = append(packages, p)
		}
	}
	return packages
}
