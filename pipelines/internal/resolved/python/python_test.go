package python_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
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
	p := resolvedtest.New(t, nil)
	p.Dir = filepath.Join(p.Dir, "with space")
	resolvedtest.Write(t, p.Dir, map[string]string{
		"matrix.yaml": "version: 1\nexamples: {a: {test: ./run.sh}}",
		"run.sh":      "#!/bin/sh -e\nt=$(mktemp -d)\ntrap 'rm -rf \"$t\"' EXIT\n" + script + "\necho finished",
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

const (
	passes = true
	fails  = false
)

// expect checks how a script ended, and the Python packages but for those that come with a virtual environment.
func expect(t *testing.T, r resolvedtest.Result, finishes bool, want string) {
	t.Helper()
	var got []string
	for _, p := range r.Env.Resolved {
		name, isPython := strings.CutPrefix(p.Name, "pypi:")
		if isPython && !slices.Contains([]string{"pip", "setuptools", "uv"}, name) {
			got = append(got, name+"="+p.Version)
		}
	}
	if strings.Contains(r.Text, "\nfinished\n") != finishes || strings.Join(got, " ") != want {
		t.Fatalf("%s with %s\nwant %s\n%s", r.Status, strings.Join(got, " "), want, r.Text)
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
		expect(t, r, fails, "asked=3.0 builder=3.0 capped=2.0 optional=3.0 own=3.0 source=1.0 tied=2.0 top-level=1.0")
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
			passes, "builder=1.0 floats=2.0 locked=2.0 pinned=3.0 several=1.0 source=1.0 top=1.0 users=2.0")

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
		expect(t, p.Run(holds...), passes, "lib=2.0 other=3.0 top=1.0")
	})
}

func TestKeepsNightlies(t *testing.T) {
	forEachInstaller(t, func(t *testing.T, install string) {
		const nightly = "2.0.dev20240102+g1a2b3c4"
		index := pythontest.NewIndex(t,
			release{Name: "lib", Version: "2.0.dev20240101"}, release{Name: "lib", Version: nightly, Script: "#!/bin/sh\n"}, release{Name: "torch", Version: "1.0+cu121"})
		script := install + ` "$t" --pre lib torch; cd "$t"; python3 -c 'import lib'; "${LIB:-true}"; echo kept: $(ls "$FAULTLINE_KEPT/python").`
		p := newProject(t, index.URL(), script, nil)
		r := p.Run()
		expect(t, r, passes, "lib="+nightly+" torch=1.0+cu121")
		if !strings.Contains(r.Text, "kept: lib.") {
			t.Errorf("only lib is a nightly:\n%s", r.Text)
		}
		index.Drop("lib", nightly)
		expect(t, p.Run(), passes, "lib=2.0.dev20240101 torch=1.0+cu121")
		p.Environ = append(p.Environ, "LIB=bin/lib")
		r = p.Run(hold(record.Prefer, "lib="+nightly)...)
		expect(t, r, passes, "lib="+nightly+" torch=1.0+cu121")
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
		PIP_CONFIG_FILE=pip.conf "$t/bin/python" -I -m pip install isolated configured
		env -u FAULTLINE_SEEN "$t/bin/python" -m pip install satisfied==1.0
		"$t/bin/pip" install satisfied
		"$REAL_UV" pip install --python "$t/bin/python" unseen
		"$t/bin/python" -c 'import unseen'`,
		map[string]string{"pip.conf": "[install]\nconstraint = c.txt", "c.txt": "configured<3"})
	p.Environ = append(p.Environ, "REAL_UV="+uv)
	expect(t, p.Run(hold(record.Prefer, "isolated=1.0", "unseen=2.0")...), passes, "configured=2.0 isolated=1.0 satisfied=1.0 unseen=2.0")
}

func TestUVPrefersTheProjectsEnvironmentToTheToolchain(t *testing.T) {
	t.Parallel()
	need(t, "uv")
	index := pythontest.NewIndex(t, versions("lib")...)
	p := newProject(t, index.URL(), `
		python3 -m venv --without-pip "$t"; touch "$t/.faultline-ready"
		uv venv
		CONDA_PREFIX=$t uv pip install lib==1.0
		.venv/bin/python -c 'import lib'`, nil)
	expect(t, p.Run(), passes, "lib=1.0")
}

func TestOverridesALocalProjectAndHashes(t *testing.T) {
	index := pythontest.NewIndex(t, versions("lib", "hashed")...)
	forEachInstaller(t, func(t *testing.T, install string) {
		files := release{Name: "project", Version: "0.1", Requires: []string{"lib==1.0"}}.Source()
		files["pyproject.toml"] += "[project]\nname = 'project'\nversion = '0.1'\ndependencies = ['lib==1.0']\n"
		files["locked.txt"] = "hashed==1.0 \\\n  --hash=sha256:" + strings.Repeat("0", 64)
		script := install + ` "$t/a" .; ` + install + ` "$t/b" --require-hashes -qr locked.txt; test "$(echo .faultline-*)" = '.faultline-*'`
		r := newProject(t, index.URL(), script, files).Run(hold(record.Override, "lib=2.0", "hashed=2.0")...)
		expect(t, r, passes, "hashed=2.0 lib=2.0")
	})
}

// What the tools print is the same with and without Faultline's hook and stand-in, also when a build fails.
func TestChangesNoOutput(t *testing.T) {
	index := pythontest.NewIndex(t, release{Name: "builder", Version: "1.0", Code: "raise SystemExit('it broke')"},
		release{Name: "source", Version: "1.0", Sdist: true, BuildRequires: []string{"builder"}})
	forEachInstaller(t, func(t *testing.T, install string) {
		r := newProject(t, index.URL(), `
			try() { `+install+` "$t" --no-cache-dir source 2>&1 || echo "status $?"; }
			try >watched
			(unset PYTHONPATH FAULTLINE_SEEN; try) >plain
			grep 'it broke' plain
			diff watched plain`, nil).Run()
		want := "builder=1.0 source=1.0"
		if strings.HasPrefix(install, "uv") {
			want = "builder=1.0"
		}
		expect(t, r, passes, want)
	})
}

func TestPythonPathKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	need(t, "pip")
	// The last script is hidden from enter.sh, as one is that another program runs.
	files := map[string]string{"top.py": "", "src/lib.py": "", "src/sitecustomize.py": "print('chained')"}
	files["hidden"] = `PYTHONPATH=$PYTHONPATH:src python3 src/main.py`
	files["src/main.py"] = "import top"
	for _, script := range []string{`PYTHONPATH=${PYTHONPATH:-src} python3 -c 'import lib'`, `PYTHONPATH=src python3 -c ''`, "sh hidden"} {
		p := newProject(t, "", script, files)
		p.Environ = append(p.Environ, "PYTHONPATH=")
		if r := p.Run(); r.Status != record.Passed || !strings.Contains(r.Text, "\nchained\n") {
			t.Errorf("%s: %s\n%s", script, r.Status, r.Text)
		}
	}
}

func TestRefresh(t *testing.T) {
	forEachInstaller(t, func(t *testing.T, install string) {
		index := pythontest.NewIndex(t, release{Name: "builder", Version: "1.0"},
			release{Name: "source", Version: "1.0", Sdist: true, BuildRequires: []string{"builder"}})
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "max-age=3600")
			if strings.HasSuffix(r.URL.Path, "/") {
				r.Header.Del("If-Modified-Since") // it counts in seconds
			}
			http.FileServer(http.Dir(index.Dir)).ServeHTTP(w, r)
		}))
		defer server.Close()
		p := newProject(t, server.URL, install+` "$t" source`, nil)
		expect(t, p.Run(), passes, "builder=1.0 source=1.0")
		// The wheel that is now in the cache must not hide a builder that breaks the build.
		index.Add(release{Name: "builder", Version: "2.0", Code: "raise SystemExit(1)"})
		p.Refresh = true
		if r := p.Run(); r.Status != record.Failed || !slices.Equal(r.Versions("pypi:builder"), []string{"2.0"}) {
			t.Errorf("%s with builder %v\n%s", r.Status, r.Versions("pypi:builder"), r.Text)
		}
	})
}

// TestInPodman lends this machine's Python to an image that has none. There pip installs uv, which the script then uses.
func TestInPodman(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const image = "localhost/debian:12"
	resolvedtest.NeedPodman(t, image)
	need(t, "uv")
	uv, _ := exec.LookPath("uv")
	_, err := os.Stat("/usr/lib/python3.11/os.py")
	testenv.Need(t, "pip", cmp.Or(err, exec.Command("/usr/bin/python3", "-c", "import pip").Run()))
	index := pythontest.NewIndex(t, versions("by-pip", "by-uv")...)
	index.Add(release{Name: "uv", Version: "1.0", Script: "#!/bin/sh\nexec /opt/uv \"$@\"\n"})
	p := resolvedtest.New(t, map[string]string{"matrix.yaml": `
version: 1
examples:
  a:
    image: ` + image + `
    build: |
      tar -C / --skip-old-files -xf python.tar; cp uv /opt
      pip() { python3 -m pip install --no-compile --break-system-packages -i "file://$PWD/index" "$@"; }
      pip by-pip uv
      uv pip install --target /tmp/lib -i "file://$PWD/index" by-uv
      echo finished
`})
	pack := exec.Command("sh", "-ec", `cp -L "$1" uv; cp -r "$2" index
		libraries=$(ldd /usr/bin/python3 /usr/lib/python3.11/lib-dynload/_ssl* "$1" | awk '$2 == "=>" { print $3 }' | sort -u | sed 's,^/lib,/usr/lib,')
		tar -chf python.tar --exclude 'config-3*' --exclude test /usr/bin/python3 /usr/lib/python3.11 /usr/lib/python3/dist-packages/pip $libraries`,
		"sh", uv, index.Dir)
	pack.Dir = p.Dir
	if out, err := pack.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	p.Engine = "podman"
	expect(t, p.Run(hold(record.Require, "by-pip=1.0", "by-uv=2.0")...), passes, "by-pip=1.0 by-uv=2.0")
}

func TestListsAnImage(t *testing.T) {
	prefix := t.TempDir()
	resolvedtest.Write(t, prefix, map[string]string{
		"bin/python": "",
		"lib/python3.12/site-packages/My_Lib-1.0+cpu.dist-info/METADATA":   "",
		"lib/python3.12/site-packages/project-1.dist-info/direct_url.json": "",
		"lib/python3/dist-packages/old-2.0-py3.11.egg-info":                "",
	})
	seen := t.TempDir()
	list := exec.Command("/bin/sh", "scripts/image.sh")
	list.Env = []string{"PATH=" + filepath.Join(prefix, "bin"), "FAULTLINE_SEEN=" + seen}
	resolvedtest.Write(t, seen, map[string]string{"python/killed.json": `{"distributions": [`})
	if out, err := list.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var got []string
	for _, found := range python.Manager.Read(os.DirFS(filepath.Join(seen, "python"))) {
		got = append(got, found.Name+"="+found.Version)
	}
	if slices.Sort(got); !slices.Equal(got, []string{"pypi:my-lib=1.0+cpu", "pypi:old=2.0"}) {
		t.Errorf("got %v", got)
	}
}

func TestUVProject(t *testing.T) {
	t.Parallel()
	need(t, "uv")
	index := pythontest.NewIndex(t, versions("lib", "other", "with")...)
	index.Add(release{Name: "top", Version: "1.0", Requires: []string{"lib", "other"}})
	p := newProject(t, index.URL(), `uv run $OPTIONS cp uv.lock "$SAVED"`, map[string]string{
		"pyproject.toml": "[project]\nname = 'project'\nversion = '1'\nrequires-python = '>=3.8'\ndependencies = ['top', 'other']\n",
	})
	p.Environ = append(p.Environ, "SAVED="+p.Dir)
	r := p.Run(hold(record.Prefer, "lib=2.0")...)
	expect(t, r, passes, "lib=2.0 other=3.0 top=1.0")
	if lib, other := r.Packages("pypi:lib")[0], r.Packages("pypi:other")[0]; lib.Via != "pypi:top" || other.Via != "" {
		t.Errorf("got %+v and %+v", lib, other)
	}
	// Now the project has a lock file.
	expect(t, p.Run(hold(record.Prefer, "lib=1.0")...), passes, "lib=2.0 other=3.0 top=1.0")
	p.Environ = append(p.Environ, "OPTIONS=--locked")
	expect(t, p.Run(hold(record.Override, "other=1.0")...), passes, "lib=2.0 other=1.0 top=1.0")
	p.Environ = append(p.Environ, "OPTIONS=--upgrade")
	expect(t, p.Run(hold(record.Prefer, "other=2.0")...), passes, "lib=3.0 other=2.0 top=1.0")
	p.Environ = append(p.Environ, "OPTIONS=--with with python -m with")
	expect(t, p.Run(hold(record.Prefer, "with=2.0")...), passes, "lib=3.0 other=2.0 top=1.0 with=2.0")
}
