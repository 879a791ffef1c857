package app_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/reprolock"
	"faultline/internal/state"
	"faultline/internal/testenv"
	"faultline/pipelines/app"
	"faultline/pipelines/internal/resolved/conda/condatest"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

// condaProject has a channel of its own, in the folder channel/ beside its example's.
type condaProject struct {
	t       *testing.T
	dir     string
	engine  string
	environ []string
	notes   []string
}

func newCondaProject(t *testing.T, matrix string, packages ...condatest.Package) *condaProject {
	t.Helper()
	testenv.NeedProgram(t, "conda", "micromamba")
	p := &condaProject{t: t, dir: t.TempDir(), engine: "host"}
	t.Cleanup(func() { _ = state.Remove(filepath.Join(p.dir, state.DefaultName)) })
	p.environ = slices.Concat(os.Environ(), condatest.Environ(t, p.publish(packages...)), []string{"FAULTLINE_GPU_LOCKS=" + t.TempDir()})
	resolvedtest.Write(t, p.dir, map[string]string{"matrix.yaml": "version: 1\n" + matrix, "app/install.sh": "echo secondary"})
	return p
}

func (p *condaProject) publish(packages ...condatest.Package) string {
	return condatest.Write(p.t, filepath.Join(p.dir, "channel"), packages...)
}

func (p *condaProject) open() *app.Project {
	p.t.Helper()
	project, err := app.Open(app.Config{File: filepath.Join(p.dir, "matrix.yaml"), Environ: p.environ, Events: func(e app.Event) {
		if e.Kind == record.EventNote {
			p.notes = append(p.notes, e.Text)
		}
	}})
	if err != nil {
		p.t.Fatal(err)
	}
	return project
}

// run returns each cell's status and toolchain, and the run's warnings.
func (p *condaProject) run(o app.RunOptions) (cells []string, warnings string) {
	p.t.Helper()
	o.Engine = p.engine
	o.Jobs = 1
	run, err := p.open().Run(p.t.Context(), o)
	if err != nil {
		p.t.Fatal(err)
	}
	for _, c := range run.Cells {
		cells = append(cells, strings.Join(append([]string{string(c.Status)}, c.Env.Packages["cell"]...), " "))
	}
	return cells, strings.Join(run.Warnings, "\n")
}

func expectCells(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("the cells are\n%q, want\n%q", got, want)
	}
}

// As on conda-forge, a GPU build has the higher number and needs a driver, and a new release drops old versions of CUDA.
var torch = []condatest.Package{
	{Name: "torch", Version: "1", Build: "cuda118_100", Depends: []string{"__cuda >=11"}},
	{Name: "torch", Version: "2", Build: "cpu_0"},
	{Name: "torch", Version: "2", Build: "cuda126_100", Depends: []string{"__cuda >=12"}},
	{Name: "torch", Version: "2", Build: "cuda130_200", Depends: []string{"__cuda >=13"}},
	{Name: "cuda-version", Version: "13.0", Depends: []string{"__cuda >=13"}},
}

func TestCondaSolvesForTheCellsCUDA(t *testing.T) {
	t.Parallel()
	p := newCondaProject(t, `
axes: {cuda: ["10.2", "11.8", 12.6.3, "13.0"]}
examples:
  axis: {dir: app, gpu: 1, conda: [torch], test: "true"}
  cpu: {dir: app, axes: [], conda: [torch], test: "true"}
  entry: {dir: app, axes: [], gpu: 1, conda: [torch, cuda-version=13.0], test: "true"}
  own: {dir: app, axes: [], gpu: 1, conda: [torch], env: {CONDA_OVERRIDE_CUDA: "13.1"}, test: "true"}
  unknown: {dir: app, axes: [], gpu: 1, conda: [torch], test: "true"}`, torch...)
	p.environ = append(p.environ, "CONDA_OVERRIDE_CUDA=") // hides any driver of this machine
	cells, warnings := p.run(app.RunOptions{Machine: app.Machine{GPUs: "none"}})
	expectCells(t, cells, "built torch=2=cpu_0", "built torch=1=cuda118_100", "built torch=2=cuda126_100", "built torch=2=cuda130_200", "passed torch=2=cpu_0",
		"built cuda-version=13.0=0 torch=2=cuda130_200", "built torch=2=cuda130_200", "built torch=2=cuda126_100")
	if !strings.HasPrefix(warnings, "axis: it needs a GPU, but got a CPU build of torch") || strings.Contains(warnings, "\n") {
		t.Errorf("the warnings are %q", warnings)
	}
	cells, _ = p.run(app.RunOptions{Selection: app.Selection{Examples: []string{"unknown"}}, Machine: app.Machine{GPUs: "GPU-a:9.0:580.65"}})
	expectCells(t, cells, "passed torch=2=cuda130_200")
}

func TestAScriptsOwnCondaGetsTheCellsCUDA(t *testing.T) {
	t.Parallel()
	p := newCondaProject(t, `
axes: {cuda: ["12.6", "13.0"]}
examples:
  own:
    dir: app
    setup:
      - sh install.sh >>"$COUNT"
      - micromamba create -qy -p "$PWD/env" torch
    test: grep "cuda$(echo $MATRIX_CUDA | tr -d .)" env/share/torch/version && [ $CONDA_OVERRIDE_CUDA = $MATRIX_CUDA ]`, torch...)
	count := filepath.Join(t.TempDir(), "count")
	p.environ = append(p.environ, "COUNT="+count)
	cells, _ := p.run(app.RunOptions{})
	expectCells(t, cells, "passed", "passed")
	if ran, _ := os.ReadFile(count); string(ran) != "secondary\n" {
		t.Errorf("the step with no conda should have run once for both cells, but printed %q", ran)
	}
}

func TestPlanFixesCondaPackagesForAllShards(t *testing.T) {
	t.Parallel()
	lib := func(version string, depends ...string) condatest.Package {
		return condatest.Package{Name: "lib", Version: version, Depends: depends}
	}
	p := newCondaProject(t, `
axes: {n: [1, 2]}
examples:
  a: {dir: app, cuda: "12.6", conda: [lib, torch], setup: [{conda: [lib], run: "grep 1= $CONDA_PREFIX/share/lib/version"}], test: "true"}
  unsolvable: {dir: app, axes: [], conda: [absent], test: "true"}`, append(torch, lib("1"))...)
	path := filepath.Join(t.TempDir(), "plan.json")
	plan := func() *app.Run {
		t.Helper()
		plan, err := p.open().Plan(t.Context(), app.PlanOptions{Out: path})
		if err != nil {
			t.Fatal(err)
		}
		return plan
	}
	plan()
	if installed, _ := filepath.Glob(filepath.Join(p.dir, state.DefaultName, "cache", "*", "conda", "envs", "*")); installed != nil || p.notes != nil {
		t.Errorf("the plan installed %q, with the notes %q", installed, p.notes)
	}
	planned := app.RunOptions{Plan: path, Machine: app.Machine{Refresh: new(true)}}
	p.publish(append(torch, lib("1"), lib("2"))...)
	cells, warnings := p.run(planned)
	expectCells(t, append(cells, warnings), "passed lib=1=0 torch=2=cuda126_100", "passed lib=1=0 torch=2=cuda126_100", "failed", "")

	p.publish(append(torch, lib("2"))...)
	if _, warnings = p.run(planned); !strings.Contains(warnings, "may differ between shards") {
		t.Errorf("with a planned package gone, the warnings are %q", warnings)
	}

	// The shell is there, and no client.
	tools := t.TempDir()
	for _, name := range []string{"sh", "mkdir", "sleep"} {
		if err := os.Symlink("/bin/"+name, filepath.Join(tools, name)); err != nil {
			t.Fatal(err)
		}
	}
	p.environ = append(p.environ, "PATH="+tools)
	p.notes = nil
	if loose := plan(); loose.Cells[0].Env != nil || len(p.notes) != 1 || !strings.Contains(p.notes[0], "no client was found") {
		t.Errorf("with no client, the plan has %+v, and the notes %q", loose.Cells[0].Env, p.notes)
	}
}

func TestPlanReadsTheChannelsIndexAgain(t *testing.T) {
	t.Parallel()
	p := newCondaProject(t, `examples: {a: {dir: app, conda: [lib], test: "true"}}`)
	channel := http.FileServer(http.Dir(filepath.Join(p.dir, "channel")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "public, max-age=86400")
		r.Header.Del("If-Modified-Since") // both releases may come in one second
		channel.ServeHTTP(w, r)
	}))
	defer server.Close()
	p.environ = append(p.environ, condatest.Environ(t, server.URL)...)
	for _, version := range []string{"1", "2"} {
		p.publish(condatest.Package{Name: "lib", Version: version})
		plan, err := p.open().Plan(t.Context(), app.PlanOptions{Out: filepath.Join(t.TempDir(), "plan.json")})
		if err != nil || plan.Cells[0].Env == nil {
			t.Fatal(err, p.notes)
		}
		expectCells(t, plan.Cells[0].Env.Packages["cell"], "lib="+version+"=0")
	}
}

func TestPlanSolvesForTheImagesSystem(t *testing.T) {
	t.Parallel()
	const image = "localhost/debian:12"
	p := newCondaProject(t, `examples: {a: {dir: app, image: "`+image+`", platform: linux/arm64, conda: [lib], test: "true"}}`,
		condatest.Package{Name: "lib", Version: "1", Subdir: "linux-aarch64", Depends: []string{"__glibc >=2.17"}},
		condatest.Package{Name: "lib", Version: "2", Subdir: "linux-aarch64", Depends: []string{"__glibc >=2.28"}},
		condatest.Package{Name: "lib", Version: "3", Subdir: "linux-64"})
	project := p.open()
	plan, err := project.Plan(t.Context(), app.PlanOptions{})
	if err != nil {
		t.Fatal(err)
	}
	last := plan.Cells[0]
	last.Status = record.Passed
	last.Env = &record.Env{Engine: "podman", Image: image, Resolved: []record.Package{{Name: "rpm:glibc", Version: "2.17-326.el7_9", Step: record.ImageStep}}}
	result := filepath.Join(t.TempDir(), "result.json")
	if err := state.WriteJSON(result, record.Run{Format: record.Format, ID: "20250101-000000.000-aaaa", Cells: []record.Cell{last}}); err != nil {
		t.Fatal(err)
	}
	if _, err := project.Report(app.ReportOptions{Results: []string{result}}); err != nil {
		t.Fatal(err)
	}
	if plan, err = p.open().Plan(t.Context(), app.PlanOptions{Out: result}); err != nil || plan.Cells[0].Env == nil {
		t.Fatal(err, p.notes)
	}
	expectCells(t, plan.Cells[0].Env.Packages["cell"], "lib=1=0")
}

func TestALockHoldsAToolchain(t *testing.T) {
	t.Parallel()
	first := []condatest.Package{{Name: "top", Version: "1", Depends: []string{"lib"}}, {Name: "lib", Version: "1"}}
	p := newCondaProject(t, "examples: {job: {dir: app, conda: [top], test: 'true'}}", first...)
	older, err := p.open().Run(t.Context(), app.RunOptions{Engine: p.engine})
	if err != nil {
		t.Fatal(err)
	}
	p.publish(append(first, condatest.Package{Name: "lib", Version: "2"})...)
	if err := state.Remove(filepath.Join(p.dir, state.DefaultName)); err != nil {
		t.Fatal(err)
	}
	again, _, err := p.open().Repro(t.Context(), app.ReproOptions{Cell: "job", Run: older.ID, Lock: reprolock.New(&older.Cells[0]).String()})
	if err != nil {
		t.Fatal(err)
	}
	expectCells(t, again.Cells[0].Env.Packages["cell"], older.Cells[0].Env.Packages["cell"]...)
	if len(again.Differences) > 0 {
		t.Errorf("it differs in %+v", again.Differences)
	}
}
