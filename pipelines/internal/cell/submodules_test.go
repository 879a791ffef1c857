package cell_test

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/internal/testenv"
	"faultline/pipelines"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/gittest"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

// nested is a project that has lib as a submodule, which has zlib. Each has two commits, and each pins its like.
type nested struct {
	t                     *testing.T
	zlib, lib, upstream   *gittest.Repo
	zlibs, libs, projects [2]string
	clone                 *gittest.Repo
	options               pipelines.Options
	state                 state.Dir
}

func newNested(t *testing.T, matrixFile string) *nested {
	t.Helper()
	n := &nested{t: t, zlib: gittest.New(t), lib: gittest.New(t), upstream: gittest.New(t)}
	n.options = pipelines.Options{Engine: "host", AnyOS: true}
	n.state = state.Dir(t.TempDir())
	t.Cleanup(func() { _ = state.Remove(string(n.state)) })
	for i, number := range []string{"0", "1"} {
		n.zlibs[i] = n.zlib.Commit("zlib", "v", "zlib"+number+"\n")
		n.lib.Pin("zlib", n.zlib.SiblingURL(), n.zlibs[i])
		n.libs[i] = n.lib.Commit("lib", "v", "lib"+number+"\n", "src/"+number+".h", "")
		n.upstream.Pin("third/lib", n.lib.SiblingURL(), n.libs[i])
		// The project's .gitignore says nothing about a submodule's files.
		n.projects[i] = n.upstream.Commit("project", "matrix.yaml", "version: 1\n"+matrixFile, "app/a", "", ".gitignore", "*.h\n")
	}
	n.lib.Git("tag", "v0", n.libs[0])
	n.clone = n.upstream.CloneWithSubmodules("file://" + n.upstream.Dir)
	return n
}

func holdAt(repo *gittest.Repo, version string) record.Hold {
	return record.Hold{Name: record.RepositoryName(repo.Dir), Version: version, Mode: record.Require}
}

func held(holds ...record.Hold) cell.Pins { return cell.Pins{Env: &record.Env{Held: holds}} }

// open returns a runner as a new process would have it, and the matrix's first cell.
func (n *nested) open() (*pipelines.Runner, matrix.Cell) {
	t := n.t
	t.Helper()
	file, err := matrix.Load(filepath.Join(n.clone.Dir, "matrix.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := file.Plan(matrix.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	project := &pipelines.Project{File: file, State: n.state, Environ: os.Environ()}
	runner, err := project.Open(t.Context(), plan.Cells, n.options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = runner.Close() })
	return runner, plan.Cells[0]
}

func (n *nested) run(pins cell.Pins) record.Cell {
	n.t.Helper()
	runner, c := n.open()
	run := &record.Run{Format: record.Format}
	if err := runner.Run(n.t.Context(), run, []pipelines.Job{{Cell: c, Pins: pipelines.Pins(pins)}}); err != nil {
		n.t.Fatal(err)
	}
	return run.Cells[0]
}

func (n *nested) probe(pins cell.Pins) (cell.Probed, error) {
	runner, c := n.open()
	prober := &cell.Prober{Machine: runner.Machine(), Ends: cell.Ends{Good: c, Bad: c}, Folder: "probes"}
	defer prober.Close()
	return prober.Probe(n.t.Context(), cell.ProbeSpec{Pins: pins})
}

// want checks the line that the cell's script has printed after "got", and the commits that it has recorded.
func (n *nested) want(result record.Cell, printed string, commits ...string) {
	n.t.Helper()
	log, _ := os.ReadFile(n.state.Path(result.Log))
	if !strings.Contains(string(log), "got "+printed+"\n") {
		n.t.Errorf("the cell is %s (%s), and did not get %q:\n%s", result.Status, result.Reason, printed, log)
	}
	var recorded []string
	for _, p := range submodulesOf(result) {
		recorded = append(recorded, p.Version)
	}
	if !slices.Equal(recorded, commits) {
		n.t.Errorf("with %q it recorded %v; want %v", printed, recorded, commits)
	}
}

// submodulesOf returns zlib and then lib, since their folders are numbered in that order.
func submodulesOf(result record.Cell) []record.Package {
	packages := slices.Clone(cmp.Or(result.Env, &record.Env{}).Resolved)
	return slices.DeleteFunc(packages, func(p record.Package) bool { return !record.IsRepository(p.Name) })
}

const wholeProject = `
examples:
  job:
    setup: [{run: cp third/lib/v at-setup, files: [third/lib/v]}]
    test: echo got $(cat at-setup third/lib/v third/lib/zlib/v) $(ls third/lib/src)
`

func TestProjectsSubmodulesAreSeenAndHeld(t *testing.T) {
	t.Parallel()
	n := newNested(t, wholeProject)
	plain := n.run(cell.Pins{})
	n.want(plain, "lib1 lib1 zlib1 0.h 1.h", n.zlibs[1], n.libs[1])
	lib := record.Package{Name: record.RepositoryName(n.lib.Dir), Version: n.libs[1], Step: "setup 1", From: []string{"file://" + n.lib.Dir}}
	zlib := record.Package{Name: record.RepositoryName(n.zlib.Dir), Version: n.zlibs[1], Step: "test", From: []string{"file://" + n.zlib.Dir}, Via: lib.Name}
	if got := submodulesOf(plain); !reflect.DeepEqual(got, []record.Package{zlib, lib}) {
		t.Errorf("it recorded %+v", got)
	}

	byTag := n.run(held(holdAt(n.lib, "v0")))
	n.want(byTag, "lib0 lib0 zlib0 0.h", n.zlibs[0], n.libs[0])
	if byTag.Env.Source != plain.Env.Source || !submodulesOf(byTag)[1].Held || len(byTag.Warnings) > 0 {
		t.Errorf("held, it has %+v and the warnings %q", byTag.Env, byTag.Warnings)
	}
	n.want(n.run(held(holdAt(n.lib, n.libs[0][:9]), holdAt(n.zlib, n.zlibs[1]))), "lib0 lib0 zlib1 0.h", n.zlibs[1], n.libs[0])

	earlier := held(holdAt(n.zlib, "main"))
	earlier.Project = n.projects[0]
	n.want(n.run(earlier), "lib0 lib0 zlib1 0.h", n.zlibs[1], n.libs[0])
	if changes := n.clone.Git("status", "--porcelain"); changes != "" {
		t.Errorf("the work tree has changed:\n%s", changes)
	}

	// What is checked out counts, whatever the project pins or the last green had.
	n.clone.In("third/lib/zlib").Git("checkout", "--quiet", n.zlibs[0])
	n.want(n.run(cell.Pins{Env: plain.Env, LastGreen: true}), "lib1 lib1 zlib0 0.h 1.h", n.zlibs[0], n.libs[1])
	n.clone.In("third/lib").Git("submodule", "deinit", "--force", "zlib")
	n.want(n.run(cell.Pins{}), "lib1 lib1 0.h 1.h", n.libs[1])
}

func TestOnlyTheExamplesPartOfASubmoduleIsGiven(t *testing.T) {
	t.Parallel()
	n := newNested(t, `
examples:
  job:
    dir: app
    files: ["third/*/src/*.h"]
    test: echo got $(cd .. && find third -type f | sort)
`)
	n.clone.In("third/lib").Git("checkout", "--quiet", n.libs[0])
	absent := holdAt(n.zlib, strings.Repeat("a", 40))
	n.want(n.run(held(holdAt(n.lib, n.libs[1]), absent)), "third/lib/src/0.h third/lib/src/1.h", n.libs[1])

	// The folder lies in the submodule, behind a link.
	resolvedtest.Write(t, n.clone.Dir, map[string]string{"matrix.yaml": "version: 1\nexamples: {job: {dir: link, test: echo got $(ls)}}"})
	if err := os.Symlink("third/lib/src", filepath.Join(n.clone.Dir, "link")); err != nil {
		t.Fatal(err)
	}
	n.want(n.run(held(holdAt(n.lib, n.libs[1]))), "0.h 1.h", n.libs[1])

	n.lib.Git("rm", "-r", "--quiet", "src")
	result := n.run(held(holdAt(n.lib, n.lib.Commit("drop the example"))))
	if result.Status != record.Error || !strings.Contains(result.Reason, "folder does not exist at the held commit") {
		t.Errorf("without its folder, the cell is %s: %s", result.Status, result.Reason)
	}
}

func TestSubmoduleThatCannotBeHadIsNoEvidence(t *testing.T) {
	t.Parallel()
	n := newNested(t, wholeProject)
	lost := holdAt(n.lib, strings.Repeat("a", 40))
	if result := n.run(held(lost)); result.Status != record.Error || result.Attempts != 1 || !strings.Contains(result.Reason, lost.Name+" cannot be held") {
		t.Errorf("a run is %s after %d attempts: %s", result.Status, result.Attempts, result.Reason)
	}
	n.lib.Pin("zlib", n.zlib.SiblingURL(), strings.Repeat("b", 40))
	for _, h := range []record.Hold{lost, holdAt(n.lib, n.lib.Commit("pin what was never pushed"))} {
		probed, err := n.probe(held(h, holdAt(n.upstream, "main")))
		if err != nil || probed.Status != record.Skipped || !slices.Equal(probed.Refused, []string{h.Name}) || !strings.Contains(probed.Refusal, "has no commit") {
			t.Errorf("a probe = %+v, %v", probed, err)
		}
	}

	n.upstream.Pin("third/lib", n.lib.SiblingURL(), lost.Version)
	pins := cell.Pins{Project: n.upstream.Commit("pin what was never pushed")}
	if probed, err := n.probe(pins); err != nil || probed.Status != record.Skipped || !strings.Contains(probed.Reason, lost.Name+" could not be fetched at aaaa") {
		t.Errorf("a probe of the project = %+v, %v", probed, err)
	}
	n.upstream.Pin("third/lib", n.lib.SiblingURL(), n.libs[0])
	n.upstream.Pin("private", "../private", lost.Version)
	pins.Project = n.upstream.Commit("add one that the work tree lacks too")
	if probed, err := n.probe(pins); err != nil || probed.Status != record.Passed {
		t.Errorf("a probe without a submodule that it never had = %+v, %v", probed, err)
	}

	resolvedtest.Write(t, n.clone.Dir, map[string]string{"matrix.yaml": "version: 1\nexamples: {job: {dir: third/lib, test: 'true'}}"})
	n.upstream.Pin("third/lib", n.lib.SiblingURL(), lost.Version)
	n.upstream.Git("rm", "matrix.yaml")
	pins.Project = n.upstream.Commit("lose the example's own folder")
	if probed, err := n.probe(pins); err != nil || probed.Status != record.Skipped || !strings.Contains(probed.Reason, lost.Name+" could not be fetched") {
		t.Errorf("a probe of an example in the submodule = %+v, %v", probed, err)
	}

	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	n.clone.In("third/lib").Git("remote", "set-url", "origin", down.URL+"/lib")
	if probed, err := n.probe(held(lost)); err == nil || probed.Refused != nil {
		t.Errorf("a probe in an outage = %+v, %v", probed, err)
	}
}

func TestSubmodulesOfAnAxisAndOfAPackage(t *testing.T) {
	t.Parallel()
	n := newNested(t, "")
	resolvedtest.Write(t, n.clone.Dir, map[string]string{"matrix.yaml": `
version: 1
axes: {dep: {values: [{commit: ` + n.projects[1] + `}], git: "` + n.upstream.Dir + `"}}
examples:
  job:
    dir: app
    setup: [{run: 'cat "$MATRIX_DEP_SRC"/third/lib/zlib/v >at-setup', axes: [dep]}]
    build: echo got $(cat at-setup) $(ls "$MATRIX_DEP_SRC"/third/lib/src)
`})
	n.want(n.run(cell.Pins{}), "zlib1 0.h 1.h", n.zlibs[1], n.libs[1])
	late := holdAt(n.lib, n.libs[0])
	late.Step = "build" // so only the files tell the setup step from the cached one
	n.want(n.run(held(late)), "zlib0 0.h", n.zlibs[0], n.libs[0])

	resolvedtest.Write(t, n.clone.Dir, map[string]string{"matrix.yaml": "version: 1\nexamples: {job: {dir: app, test: 'true'}}"})
	built := record.Hold{Name: "pypi:lib", Version: "1", Mode: record.Require, Step: "build"}
	built.Commit = &record.Commit{URL: n.lib.Dir, Hash: n.libs[1], Install: `echo got $(cat "$FAULTLINE_SOURCE"/v "$FAULTLINE_SOURCE"/zlib/v)`}
	n.want(n.run(held(built, holdAt(n.zlib, n.zlibs[0]))), "lib1 zlib0", n.zlibs[0])
}

func TestExportedBuildKeepsItsSubmodules(t *testing.T) {
	t.Parallel()
	n := newNested(t, "examples: {job: {build: cp third/lib/v built, test: echo got $(cat built third/lib/v)}}")
	exports := t.TempDir()
	pins := held(holdAt(n.lib, "main"))
	n.options.BuildOnly = true
	n.options.Export = exports
	n.run(pins)
	n.lib.Commit("move the branch", "v", "lib2\n")
	n.options = pipelines.Options{Engine: "host", AnyOS: true, Import: exports}
	n.want(n.run(pins), "lib1 lib1", n.zlibs[1], n.libs[1])
	if result := n.run(cell.Pins{}); result.Status != record.Error || !strings.Contains(result.Reason, "other versions of packages") {
		t.Errorf("a held build stands in for one that is not: %s, %s", result.Status, result.Reason)
	}
}

func TestHeldSubmoduleReachesAnImage(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	resolvedtest.NeedPodman(t, "localhost/debian:12")
	n := newNested(t, "examples: {job: {dockerfile: Dockerfile, test: echo got $(cat /in-image third/lib/v)}}")
	resolvedtest.Write(t, n.clone.Dir, map[string]string{"Dockerfile": "FROM localhost/debian:12\nCOPY third/lib/v /in-image\n"})
	n.options.Engine = "podman"
	plain := n.run(cell.Pins{})
	n.want(plain, "lib1 lib1", n.zlibs[1], n.libs[1])
	pins := held(holdAt(n.lib, n.libs[0]))
	pins.Env.Image = plain.Env.Image
	pins.Env.Digest = plain.Env.Digest
	n.want(n.run(pins), "lib0 lib0", n.zlibs[0], n.libs[0])
}
