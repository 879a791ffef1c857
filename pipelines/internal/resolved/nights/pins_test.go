package nights_test

import (
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/app"
	"faultline/pipelines/internal/resolved/python/pythontest"
	"faultline/reporters/advice"
)

// cmakePins returns the files of a folder of that fixture.
func cmakePins(t *testing.T, folder string) map[string]string {
	dir := os.DirFS(filepath.Join("../../../../fixtures/cmake-pins", folder))
	files := map[string]string{}
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(dir, name)
		files[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestCMakePins(t *testing.T) {
	t.Parallel()
	testenv.NeedProgram(t, "host", "cmake")
	testenv.NeedProgram(t, "host", "g++")
	f := newForge(t)
	header := cmakePins(t, "memlib")["include/memlib.hpp"]
	memlib := f.repo("memlib", "include/memlib.hpp", header)
	memlib.Git("tag", "v1.0")
	toolFiles := cmakePins(t, "build-tools")
	buildTools := f.repo("build-tools", "packages.cmake", toolFiles["packages.cmake"], "versions.json", toolFiles["versions.json"])
	n := newNights(t, cmakePins(t, "example"), f.environ()...)
	n.green()

	memlib.idle(9)
	withFlag := strings.Replace(header, "resource_table {\n", "resource_table {\n  bool is_async;\n", 1)
	guilty := memlib.Commit("Say whether a table is asynchronous (#2266)", "include/memlib.hpp", withFlag)
	// The name beside the pin stays as it was, and says nothing true.
	newPin := strings.Replace(toolFiles["versions.json"], "v1.0", memlib.idle(6), 1)
	memlib.idle(2)
	lastGood := buildTools.idle(2)
	bump := buildTools.Commit("Update memlib (#710)", "versions.json", newPin)
	buildTools.idle(2)

	run, b := n.red()
	expectChain(t, b, record.Found, "git:build-tools "+bump, "git:memlib "+guilty)
	if outer := b.Culprits[0]; outer.Kind != record.PinChange || outer.LastGood != lastGood || b.Confidence < 0.99 || b.Unfinished {
		t.Errorf("the bisect is %+v", b)
	}
	expectText(t, summary(run),
		"git:build-tools "+bump[:9]+" is the first bad commit, because it moved git:memlib past "+guilty[:9],
		memlib.Git("rev-parse", "--short=9", "v1.0")+" ✓", "(main, 5 commits)", "(16 commits)", "└ "+guilty[:9]+" Say whether",
		forgeURL+"build-tools/pull/710", forgeURL+"memlib/pull/2266", forgeURL+"memlib/commit/"+guilty,
		`hold: [{name: "git:build-tools", at: `+lastGood+`}]`)
}

// updateSubmodules checks out a project's submodules.
func (f *forge) updateSubmodules(n *nights, options ...string) {
	settings := []string{"-c", "protocol.file.allow=always", "-c", "url.file://" + f.dir + "/.insteadOf=" + forgeURL}
	n.Git(slices.Concat(settings, []string{"submodule", "update", "--init", "--recursive"}, options)...)
}

// withSubmodule returns a project that has a repository's present commit as a submodule.
func (f *forge) withSubmodule(lib hosted) *nights {
	files := map[string]string{"matrix.yaml": "version: 1\nexamples:\n  job:\n    test: sh check.sh\n", "check.sh": checkBroken}
	n := newNights(f.t, files, f.environ()...)
	n.Pin("third party/lib", lib.url, lib.head())
	n.Commit("Add lib")
	f.updateSubmodules(n)
	return n
}

func TestASubmoduleAndTheOneInsideIt(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	inner := f.repo("inner", "inner.txt", "")
	lib := f.repo("lib")
	lib.Pin("inner", inner.url, inner.head())
	lib.Commit("Add inner")
	n := f.withSubmodule(lib)
	n.green()

	guilty := inner.breakAmong(3, 4)
	lib.idle(2)
	lib.Pin("inner", inner.url, inner.head())
	innerBump := lib.Commit("Update inner")
	n.Commit("Write more", "notes.txt", "1")
	n.Pin("third party/lib", lib.url, lib.idle(3))
	bump := n.Commit("Update lib")
	f.updateSubmodules(n)
	// The submodules are what the change itself brings, so they are never held.
	n.pullRequest(record.Failed)
	_, b := n.red()
	expectChain(t, b, record.Found, "project "+bump, "git:lib "+innerBump, "git:inner "+guilty)
	expectText(t, advice.Fill(b).Remedy, "git revert "+bump)
	expectText(t, advice.Fill(b).LastGoodCommand, "git submodule update --init --recursive")
}

func TestASubmoduleThatEachNightUpdates(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	lib := f.repo("lib", "lib.txt", "")
	n := f.withSubmodule(lib)
	first := lib.idle(2)
	f.updateSubmodules(n, "--remote")
	n.green()
	guilty := lib.breakAmong(2, 2)
	f.updateSubmodules(n, "--remote")
	_, b := n.red()
	expectChain(t, b, record.Found, "git:lib "+guilty)

	ends := app.BisectOptions{Good: []string{"git:lib=" + first}, Bad: []string{"git:lib=main"}, Engine: "host"}
	named, err := n.open().Bisect(t.Context(), ends)
	if err != nil {
		t.Fatal(err)
	}
	expectChain(t, *named, record.Found, "git:lib "+guilty)
}

// The project clones a branch of tools, whose script downloads an archive of lib.
func TestAnArchiveBelowAShallowClone(t *testing.T) {
	for _, engine := range []string{"host", "podman"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			testenv.NeedProgram(t, "host", "curl")
			f := newForge(t)
			server := httptest.NewServer(f)
			defer server.Close()
			lib := f.repo("lib", "lib.txt", "")
			download := func() string { return "curl -fsS " + server.URL + "/lib/archive/" + lib.head() + ".tar.gz | tar xz" }
			tools := f.repo("tools", "get.sh", download())
			matrix := "version: 1\nexamples:\n  job:\n    test: sh check.sh\n" +
				"    build: git clone --quiet --depth 1 " + server.URL + "/tools.git && sh tools/get.sh\n"
			environ := []string{"GIT_ALLOW_PROTOCOL=file:http"}
			if engine == "podman" {
				matrix += "    image: " + toolsImage(t) + "\n"
				environ = append(environ, hostNetwork(server.URL)...)
			}
			n := newNights(t, map[string]string{"matrix.yaml": matrix, "check.sh": checkBroken}, environ...)
			n.engine = engine
			n.search.Confidence = 0.9
			n.green()
			guilty := lib.breakAmong(1, 1)
			bump := tools.Commit("Update lib", "get.sh", download())
			tools.idle(1)
			_, b := n.red()
			expectChain(t, b, record.Found, "git:tools "+bump, "git:lib "+guilty)
		})
	}
}

func TestABranchAndItsAdvice(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	lib := f.repo("lib")
	other := f.repo("other")
	n := f.project(lib.url + " main\n" + other.url + " main\n")
	n.green()
	first := lib.head()
	guilty := lib.breakAmong(4, 3)
	other.idle(3)
	n.Commit("Write more", "notes.txt", "1")
	n.pullRequest(record.Passed)
	_, b := n.red()
	expectChain(t, b, record.Found, "git:lib "+guilty)
	n.run(record.Passed, app.RunOptions{Selection: app.Selection{Set: []string{"git:lib=" + b.Culprits[0].LastGood[:10]}}})

	// The answer stands while the branch goes on.
	lib.idle(1)
	if _, again := n.red(); !again.Cached || again.Probes != b.Probes {
		t.Errorf("the next night's bisect is %+v", again)
	}

	lib.Git("tag", "v1", first)
	named, err := n.open().Bisect(t.Context(), app.BisectOptions{Good: []string{"git:lib=v1"}, Bad: []string{"git:lib=main"}, Engine: "host"})
	if err != nil {
		t.Fatal(err)
	}
	expectChain(t, *named, record.Found, "git:lib "+guilty)

	// A pull request that names another commit is tested on that.
	n.Commit("Pin lib", "pins.txt", pinsOf(lib))
	n.pullRequest(record.Failed)
	n.Commit("Hold lib", "pins.txt", lib.url+" main\n", "matrix.yaml", pinsMatrix+"    "+advice.Fill(b).Remedy+"\n")
	n.green()
}

func TestWhichPartOfACommitIsGuilty(t *testing.T) {
	for _, part := range []string{"pin", "code"} {
		t.Run(part, func(t *testing.T) {
			t.Parallel()
			f := newForge(t)
			libs := []hosted{f.repo("a"), f.repo("b"), f.repo("c")}
			tools := f.repo("tools", "pins.txt", pinsOf(libs...))
			n := f.project(tools.url + " main\n")
			n.green()
			for _, lib := range libs {
				lib.idle(2)
			}
			var want []string
			code := "broken.txt"
			if part == "pin" {
				want = []string{"git:b " + libs[1].breakAmong(0, 2)}
				code = "harmless.txt"
			}
			bump := tools.Commit("Update all", "pins.txt", pinsOf(libs...), code, "")
			run, b := n.red()
			expectChain(t, b, record.Found, append([]string{"git:tools " + bump}, want...)...)
			expectText(t, summary(run), "also moved    git:a")
		})
	}
}

func TestAPinLeadsToAPackage(t *testing.T) {
	t.Parallel()
	testenv.NeedProgram(t, "uv", "uv")
	index := pythontest.NewIndex(t, releases("calc", 0, 4, 3)...)
	f := newForge(t)
	lib := f.repo("lib", "requirements.txt", "calc==1.0.0\n", "build.sh", `uv pip install --quiet --target "${1%/*}/lib" -r requirements.txt`)
	tools := f.repo("tools", "pins.txt", pinsOf(lib))
	n := f.project(tools.url+" main\n", pythontest.Environ(t, index.URL())...)
	n.Commit("Check", "check.sh", "PYTHONPATH=lib python3 -S -c 'import calc; assert not getattr(calc, \"broken\", False), \"the totals differ\"'")
	n.green()
	lib.idle(2)
	upgrade := lib.Commit("Upgrade calc", "requirements.txt", "calc==1.4.0\n")
	lib.idle(1)
	tools.idle(1)
	bump := tools.Commit("Update lib", "pins.txt", pinsOf(lib))
	run, b := n.red()
	expectChain(t, b, record.Found, "git:tools "+bump, "git:lib "+upgrade, "pypi:calc up to 1.3.0")
	expectText(t, summary(run), "past "+upgrade[:9]+", which moved pypi:calc 1.2.0 → 1.3.0")
}

// The commit of tools that moves the pin also follows a renaming in lib, so lib's older commits do not build with it.
func TestCommitsThatDoNotBuildWithTheOuterOne(t *testing.T) {
	needs := func(name string) string {
		return `grep -q ` + name + ` deps/lib/api.txt || { echo "api.c:1:1: error: no function ` + name + `"; exit 1; }`
	}
	for _, when := range []string{"before", "after", "in"} {
		t.Run("the break is "+when+" the renaming", func(t *testing.T) {
			t.Parallel()
			f := newForge(t)
			lib := f.repo("lib", "api.txt", "old_name")
			tools := f.repo("tools", "pins.txt", pinsOf(lib), "build.sh", needs("old_name"))
			n := f.project(tools.url + " main\n")
			n.green()
			var guilty string
			switch when {
			case "before":
				guilty = lib.breakAmong(1, 1)
				lib.Commit("Rename", "api.txt", "new_name")
			case "after":
				lib.Commit("Rename", "api.txt", "new_name")
				guilty = lib.breakAmong(1, 1)
			case "in":
				lib.idle(2)
				guilty = lib.Commit("Rename", "api.txt", "new_name", "broken.txt", "")
			}
			lib.idle(2)
			bump := tools.Commit("Update lib", "pins.txt", pinsOf(lib), "build.sh", needs("new_name"))
			run, b := n.red()
			if when != "in" {
				expectChain(t, b, record.Found, "git:tools "+bump, "git:lib "+guilty)
				return
			}
			expectChain(t, b, record.Found, "git:tools "+bump, "git:lib up to "+guilty)
			if inner := b.Culprits[0].Because[0]; !inner.Unconfirmed || !slices.Contains(inner.Candidates, guilty) {
				t.Errorf("the inner culprit is %+v", inner)
			}
			expectText(t, summary(run), "perhaps because it moved git:lib past one of")
		})
	}
}

// The pin comes from a file that is in no repository, so no other suspect takes it back.
func TestAPinThatMovesByItself(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	lib := f.repo("lib")
	elsewhere := f.repo("elsewhere", "pins.txt", pinsOf(lib))
	n := f.project("", "ELSEWHERE="+elsewhere.Dir)
	n.Commit("Take the pins from elsewhere", "matrix.yaml", strings.Replace(pinsMatrix, "build: ", `build: cp "$ELSEWHERE/pins.txt" . && `, 1))
	n.green()
	guilty := lib.breakAmong(2, 2)
	elsewhere.Commit("Update lib", "pins.txt", pinsOf(lib))
	_, b := n.red()
	expectChain(t, b, record.Found, "git:lib "+guilty)
}

// A setup step builds on the old commit, as the vendor's library in the first incident was.
func TestOneRepositoryAtTwoCommits(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	lib := f.repo("lib", "abi.txt", "1")
	tools := f.repo("tools", "pins.txt", pinsOf(lib))
	n := f.project(tools.url + " main\n")
	vendor := "    setup:\n      - run: git clone --quiet " + lib.url + " vendor && git -C vendor checkout --quiet " + lib.head() + "\n"
	n.Commit("Add the vendor's build", "matrix.yaml", pinsMatrix+vendor,
		"check.sh", `cmp -s vendor/abi.txt deps/tools/deps/lib/abi.txt || { echo "error: the layouts differ"; exit 1; }`)
	n.green()
	lib.idle(3)
	guilty := lib.Commit("Change the layout", "abi.txt", "2")
	lib.idle(2)
	bump := tools.Commit("Update lib", "pins.txt", pinsOf(lib))
	run, b := n.red()
	expectChain(t, b, record.Found, "git:tools "+bump, "git:lib "+guilty)
	expectText(t, strings.Join(strings.Fields(summary(run)), " "), guilty[:9]+" lies between")
}
