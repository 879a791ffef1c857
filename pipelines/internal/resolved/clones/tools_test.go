package clones_test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"faultline/internal/testenv"
	"faultline/pipelines"
	"faultline/pipelines/internal/gittest"
	"faultline/pipelines/internal/resolved/python/pythontest"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

const cmakeLists = `cmake_minimum_required(VERSION 3.18)
project(app NONE)
include(FetchContent)
include(ExternalProject)
function(fetch name)
  FetchContent_Declare(${name} GIT_REPOSITORY "file://$ENV{lib}" SOURCE_DIR "${CMAKE_SOURCE_DIR}/${name}" ${ARGN})
  FetchContent_MakeAvailable(${name})
endfunction()
fetch(a GIT_TAG main GIT_SHALLOW ON PATCH_COMMAND git checkout patched COMMAND sh -c "echo patch >patched")
fetch(b GIT_TAG $ENV{m3})
fetch(c GIT_TAG v1 GIT_SHALLOW ON)
ExternalProject_Add(d GIT_REPOSITORY "$ENV{lib}" GIT_TAG origin/dev SOURCE_DIR "${CMAKE_SOURCE_DIR}/d"
  CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND "")
`

// The test step runs each project's update again, with the git that CMake has remembered.
func TestCMake(t *testing.T) {
	testenv.Slow(t)
	testenv.NeedProgram(t, "host", "cmake")
	w := newWorld(t)
	w.lib()
	const build = `cmake -B out >/dev/null; cmake --build out`
	p := w.project(map[string]string{"CMakeLists.txt": cmakeLists}, "build", build, "test", build+`; echo got $(cat ?/at a/patched)`)
	w.expect(p.Run(), "lib=m3 lib@dev=d2 lib@main=m4 lib@v1=m2", "m4 m3 m2 d2 patch")
	held := p.Run(w.hold("lib@main=m2"), w.hold("lib=m1"), w.hold("lib@v1=m3"), w.hold("lib@dev=d1"))
	w.expect(held, "lib=m1 lib@dev=d1 lib@main=m2 lib@v1=m3", "m2 m1 m3 d1 patch")
}

// CMake looks in a prefix before it looks on PATH, and a conda environment may have a git.
func TestCMakeWithAnotherGit(t *testing.T) {
	testenv.NeedProgram(t, "host", "cmake")
	w := newWorld(t)
	w.lib()
	onlyA, _, _ := strings.Cut(cmakeLists, "fetch(b")
	p := w.project(map[string]string{"CMakeLists.txt": onlyA}, "test", `
		cmake -B out -DGIT_EXECUTABLE="$(command -p -v git)"; cmake -B out; echo got $(cat a/at a/patched)`)
	w.expect(p.Run(w.hold("lib@main=m2")), "lib@main=m2", "m2 patch")
}

// commitRelease adds a commit that is a Python project, whose module has the label.
func (w *world) commitRelease(r *gittest.Repo, name, label string) {
	source := pythontest.Release{Name: name, Version: "1.0", Code: "at = '" + label + "'"}.Source()
	var files []string
	for _, file := range slices.Sorted(maps.Keys(source)) {
		files = append(files, file, source[file])
	}
	w.commit(r, label, files...)
}

// pythonWorld has the projects one and two. Each has two commits, and the tag v1 at the last.
func pythonWorld(t *testing.T) (*world, *gittest.Repo) {
	w := newWorld(t)
	w.environ = append(w.environ, pythontest.Environ(t, pythontest.NewIndex(t).URL())...)
	var r *gittest.Repo
	for _, name := range []string{"two", "one"} {
		r = w.repository(name)
		w.commitRelease(r, name, name+"1")
		w.commitRelease(r, name, name+"2")
		r.Git("tag", "v1")
	}
	return w, r
}

const showModules = `
	echo got $(cd site && /usr/bin/python3 -c 'import one, two; print(one.at, two.at)')`

func expectNoRelease(t *testing.T, r resolvedtest.Result) {
	t.Helper()
	if got := r.Versions("pypi:one"); got != nil {
		t.Errorf("pypi:one is recorded at %s too", got)
	}
}

// pip's second run finds the pinned project's wheel in its cache, and does not clone that.
func TestPip(t *testing.T) {
	testenv.Need(t, "pip", exec.Command("/usr/bin/python3", "-c", "import pip").Run())
	w, _ := pythonWorld(t)
	p := w.project(nil, "test", `/usr/bin/python3 -m pip install -q --target site "git+file://$one@v1" "git+file://$two@$two2#egg=two"`+showModules)
	first := p.Run()
	w.expect(first, "one@v1=one2 two=two2", "one2 two2")
	expectNoRelease(t, first)
	w.expect(p.Run(), "one@v1=one2 two=two2", "one2 two2")
	w.expect(p.Run(w.hold("one@v1=one1"), w.hold("two=two1")), "one@v1=one1 two=two1", "one1 two1")
}

func TestUv(t *testing.T) {
	testenv.NeedProgram(t, "uv", "uv")
	w, one := pythonWorld(t)
	p := w.project(nil, "test", `url() { echo "git+file://$1" | sed 's/ /%20/'; }
		uv pip install -q --python /usr/bin/python3 --target site "$(url "$one")" "$(url "$two")@v1"`+showModules)
	green := p.Run()
	w.expect(green, "one@HEAD=one2 two@v1=two2", "one2 two2")
	expectNoRelease(t, green)
	w.commitRelease(one, "one", "one3")
	w.expect(p.RunPinned(pipelines.Pins{Env: green.Env, LastGreen: true}), "one@HEAD=one2 two@v1=two2", "one2 two2")
	w.expect(p.Run(w.hold("two=two1")), "one@HEAD=one3 two@v1=two1", "one3 two1")
}
