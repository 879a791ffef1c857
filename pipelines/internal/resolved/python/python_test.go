package python_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/resolved/manager"
	"faultline/pipelines/internal/resolved/python"
	"faultline/pipelines/internal/resolved/python/pythontest"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

type release = pythontest.Release

// installers are the commands that install into the folder that follows them.
var installers = map[string]string{"pip": "python3 -m pip install --no-compile --target", "uv": "uv pip install --target"}

func forEachInstaller(t *testing.T, test func(t *testing.T, install string)) {
	for name, install := range installers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need(t, name)
			test(t, install)
		})
	}
}

func need(t *testing.T, installer string) {
	t.Helper()
	testenv.Need(t, "pip", exec.Command("python3", "-c", "import pip, ensurepip").Run())
	if installer == "uv" {
		testenv.NeedProgram(t, "uv", "uv")
	}
}

// versions returns the versions 1.0, 2.0 and 3.0 of some projects.
func versions(names ...string) (all []release) {
	for _, name := range names {
		all = append(all, release{Name: name, Version: "1.0"}, release{Name: name, Version: "2.0"}, release{Name: name, Version: "3.0"})
	}
	return all
}

// newProject returns a project whose test is a script, and whose installers know only one index.
func newProject(t *testing.T, indexURL, script string, files map[string]string) *resolvedtest.Project {
	p := resolvedtest.New(t, map[string]string{
		"matrix.yaml": "version: 1\nexamples: {a: {test: ./run.sh}}",
		"run.sh":      "#!/bin/sh -e\nt=$(mktemp -d)\ntrap 'rm -rf \"$t\"' EXIT\n" + script,
	})
	resolvedtest.Write(t, p.Dir, files)
	p.Environ = pythontest.Environ(t, indexURL)
	return p
}

func hold(mode record.HoldMode, pins ...string) (holds []record.Hold) {
	for _, pin := range pins {
		name, version, _ := strings.Cut(pin, "=")
		holds = append(holds, record.Hold{Name: "pypi:" + name, Version: version, Mode: mode})
	}
	return holds
}

// expect checks a cell's status, and its Python packages but for those that come with a virtual environment.
func expect(t *testing.T, r resolvedtest.Result, status record.Status, want string) {
	t.Helper()
	var got []string
	for _, p := range r.Env.Resolved {
		name, isPython := strings.CutPrefix(p.Name, "pypi:")
		if isPython && !slices.Contains([]string{"pip", "setuptools", "uv"}, name) {
			got = append(got, name+"="+p.Version)
		}
	}
	if r.Status != status || strings.Join(got, " ") != want {
		t.Fatalf("%s with %s\nwant %s with %s\n%s", r.Status, strings.Join(got, " "), status, want, r.Text)
	}
}

func TestSees(t *testing.T) {
	index := pythontest.NewIndex(t, versions("capped", "tied", "asked", "optional", "own", "builder")...)
	index.Add(
		release{Name: "Top-Level", Version: "1.0", Metadata: []string{"Provides-Extra: used", "Provides-Extra: unused"}, Requires: []string{
			"capped (<3)", "asked", `tied==2.0; extra == "used"`, `optional<9; extra == "unused"`,
			`asked<2; python_version < "3"`, "own",
		}},
		release{Name: "source", Version: "1.0", Sdist: true, BuildRequires: []string{"builder"}})
	server := httptest.NewServer(http.FileServer(http.Dir(index.Dir)))
	t.Cleanup(server.Close)
	forEachInstaller(t, func(t *testing.T, install string) {
		files := release{Name: "project", Version: "0.1", Requires: []string{"own"}}.Source()
		files["requirements.txt"] = "top.level[used]  # a comment\nasked\n"
		script := install + ` "$t" -r requirements.txt optional source .` + "\n" + `grep -r hunter2 "$FAULTLINE_SEEN" || exit 3`
		r := newProject(t, strings.Replace(server.URL, "://", "://me:hunter2@", 1), script, files).Run()
		expect(t, r, record.Failed, "asked=3.0 builder=3.0 capped=2.0 optional=3.0 own=3.0 source=1.0 tied=2.0 top-level=1.0")
		for name, want := range map[string]string{
			"capped": "pypi:top-level [pypi:top-level] []", "tied": "pypi:top-level [pypi:top-level] [pypi:top-level]",
			"asked": " [] []", "optional": " [] []", "own": " [] []", "builder": " [] []",
		} {
			p := r.Packages("pypi:" + name)[0]
			if got := fmt.Sprintf("%s %v %v", p.Via, p.CappedBy, p.TiedTo); got != want || !slices.Equal(p.From, []string{server.URL}) {
				t.Errorf("%s: %q from %v, want %q", name, got, p.From, want)
			}
		}
	})
}

func TestHolds(t *testing.T) {
	index := pythontest.NewIndex(t, versions("floats", "users", "pinned", "locked", "several", "builder", "unused")...)
	index.Add(
		release{Name: "top", Version: "1.0", Requires: []string{"floats>=2", "several<3"}},
		release{Name: "source", Version: "1.0", Sdist: true, BuildRequires: []string{"builder"}})
	forEachInstaller(t, func(t *testing.T, install string) {
		script := "export PYTHONPATH=elsewhere PIP_CONSTRAINT=c.txt UV_CONSTRAINT=c.txt\n" + install + ` "$t" -r deps/all.txt source`
		p := newProject(t, index.URL(), script, map[string]string{
			"c.txt": "users<3", "deps/all.txt": "top\nusers\n-r pins.txt", "deps/pins.txt": "Pinned==1.0 ; os_name != ''\nlocked==2.0",
		})
		expect(t, p.Run(slices.Concat(
			hold(record.Prefer, "floats=2.0", "locked=1.0", "unused=1.0", "several=1.0", "several=3.0"),
			hold(record.Require, "builder=1.0"),
			hold(record.Override, "pinned=3.0"))...),
			record.Passed, "builder=1.0 floats=2.0 locked=2.0 pinned=3.0 several=1.0 source=1.0 top=1.0 users=2.0")

		p = newProject(t, index.URL(), install+` "$t" top pinned==1.0`, nil)
		for _, holds := range [][]record.Hold{hold(record.Require, "pinned=2.0"), hold(record.Override, "floats=1.0"), hold(record.Require, "top=7")} {
			if r := p.Run(holds...); r.Status != record.Failed || !python.Manager.Refusal.MatchString(r.Text) {
				t.Errorf("%v: %s, want a refusal\n%s", holds, r.Status, r.Text)
			}
		}
	})
}

func TestBuildsACommit(t *testing.T) {
	index := pythontest.NewIndex(t, append(versions("lib", "other"), release{Name: "top", Version: "1.0", Requires: []string{"lib"}})...)
	forEachInstaller(t, func(t *testing.T, install string) {
		source := t.TempDir()
		resolvedtest.Write(t, source, release{Name: "lib", Version: "1.1.dev0", Code: "commit = True"}.Source())
		p := newProject(t, index.URL(), fmt.Sprintf(`mkdir -p "$FAULTLINE_PRIVATE/sources"; cp -r %q "$FAULTLINE_PRIVATE/%s"
			%s "$t" top other; cd "$t"; python3 -c 'from lib import commit'`, source, manager.SourceDir("pypi:lib"), install), nil)
		holds := hold(record.Override, "lib=2.0", "other=1.0")
		holds[0].Commit = &record.Commit{}
		holds[1].Commit = &record.Commit{Install: "true"}
		expect(t, p.Run(holds...), record.Passed, "lib=2.0 other=3.0 top=1.0")
	})
}

func TestKeepsNightlies(t *testing.T) {
	forEachInstaller(t, func(t *testing.T, install string) {
		const nightly = "2.0.dev20240102+g1a2b3c4"
		index := pythontest.NewIndex(t,
			release{Name: "lib", Version: "2.0.dev20240101"}, release{Name: "lib", Version: nightly}, release{Name: "torch", Version: "1.0+cu121"})
		script := install + ` "$t" --pre lib torch; cd "$t"; python3 -c 'import lib'; echo kept: $(ls "$FAULTLINE_KEPT/python").`
		p := newProject(t, index.URL(), script, nil)
		r := p.Run()
		expect(t, r, record.Passed, "lib="+nightly+" torch=1.0+cu121")
		if !strings.Contains(r.Text, "kept: lib.") {
			t.Errorf("only lib is a nightly:\n%s", r.Text)
		}
		index.Drop("lib", nightly)
		expect(t, p.Run(), record.Passed, "lib=2.0.dev20240101 torch=1.0+cu121")
		r = p.Run(hold(record.Prefer, "lib="+nightly)...)
		expect(t, r, record.Passed, "lib="+nightly+" torch=1.0+cu121")
		if from := r.Packages("pypi:lib")[0].From; !slices.Equal(from, []string{index.URL()}) {
			t.Errorf("from %v", from)
		}
	})
}

func TestVirtualEnvironment(t *testing.T) {
	t.Parallel()
	need(t, "uv")
	uv, _ := exec.LookPath("uv")
	index := pythontest.NewIndex(t, versions("isolated", "configured", "satisfied", "unseen")...)
	p := newProject(t, index.URL(), `
		python3 -m venv "$t"
		PIP_CONFIG_FILE=pip.conf "$t/bin/python" -I -m pip install isolated configured satisfied
		"$REAL_UV" pip install --python "$t/bin/python" unseen
		"$t/bin/python" -c 'import unseen'`,
		map[string]string{"pip.conf": "[install]\nconstraint = c.txt", "c.txt": "configured<3"})
	p.Environ = append(p.Environ, "REAL_UV="+uv)
	expect(t, p.Run(hold(record.Prefer, "isolated=1.0", "unseen=2.0")...), record.Passed, "configured=2.0 isolated=1.0 satisfied=3.0 unseen=2.0")
}

func TestUVProject(t *testing.T) {
	t.Parallel()
	need(t, "uv")
	index := pythontest.NewIndex(t, versions("lib", "other")...)
	index.Add(release{Name: "top", Version: "1.0", Requires: []string{"lib", "other"}})
	p := newProject(t, index.URL(), `uv run $OPTIONS cp uv.lock "$SAVED"`, map[string]string{
		"pyproject.toml": "[project]\nname = 'project'\nversion = '1'\nrequires-python = '>=3.8'\ndependencies = ['top', 'other']\n",
	})
	p.Environ = append(p.Environ, "SAVED="+p.Dir)
	r := p.Run(hold(record.Prefer, "lib=2.0")...)
	expect(t, r, record.Passed, "lib=2.0 other=3.0 top=1.0")
	if lib, other := r.Packages("pypi:lib")[0], r.Packages("pypi:other")[0]; lib.Via != "pypi:top" || other.Via != "" {
		t.Errorf("got %+v and %+v", lib, other)
	}
	// Now the project has a lock file.
	expect(t, p.Run(hold(record.Prefer, "lib=1.0")...), record.Passed, "lib=2.0 other=3.0 top=1.0")
	p.Environ = append(p.Environ, "OPTIONS=--locked")
	expect(t, p.Run(hold(record.Override, "other=1.0")...), record.Passed, "lib=2.0 other=1.0 top=1.0")
	p.Environ = append(p.Environ, "OPTIONS=--upgrade")
	expect(t, p.Run(hold(record.Prefer, "other=2.0")...), record.Passed, "lib=3.0 other=2.0 top=1.0")
}
