package conda_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines"
	"faultline/pipelines/internal/resolved/conda"
	"faultline/pipelines/internal/resolved/conda/condatest"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

var packages = []condatest.Package{
	{Name: "app", Version: "1", Depends: []string{"lib >=1,<3", "core 1 0"}},
	{Name: "core", Version: "1"},
	{Name: "lib", Version: "1.0"},
	{Name: "lib", Version: "1.0.1"},
	{Name: "lib", Version: "2.0", Build: "h1_0"},
	{Name: "lib", Version: "2.0", Build: "h1_1"},
	{Name: "tool", Version: "1"},
	{Name: "tool", Version: "2"},
	{Name: "extra", Version: "1"},
	{Name: "extra", Version: "2"},
}

// eachClient runs a test with one client alone on PATH. Only micromamba is ever required.
func eachClient(t *testing.T, test func(t *testing.T, client string, environ []string)) {
	for client, requirement := range map[string]string{"micromamba": "conda", "mamba": "conda-clients", "conda": "conda-clients"} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			program, err := exec.LookPath(client)
			testenv.Need(t, requirement, err)
			bin := t.TempDir()
			if err := os.Symlink(program, filepath.Join(bin, client)); err != nil {
				t.Fatal(err)
			}
			test(t, client, []string{"PATH=" + bin + ":/usr/bin:/bin", "HOME=" + t.TempDir(), "CLIENT=" + client, "REAL=" + program})
		})
	}
}

func hold(mode record.HoldMode, name, version string) record.Hold {
	return record.Hold{Name: "conda:" + name, Version: version, Mode: mode}
}

// expect checks that a cell passed, and had just these conda packages.
func expect(t *testing.T, result resolvedtest.Result, want string) {
	t.Helper()
	if result.Status != record.Passed {
		t.Fatalf("%s, want %s: %+v\n%s", result.Status, want, result.Failure, result.Text)
	}
	var got []string
	for _, p := range result.Env.Resolved {
		if name, isConda := strings.CutPrefix(p.Name, "conda:"); isConda {
			got = append(got, name+"="+p.Version)
		}
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("got %v, want %s\n%s", got, want, result.Text)
	}
}

func expectRefusal(t *testing.T, result resolvedtest.Result, name string) {
	t.Helper()
	at := conda.Manager.Refusal.FindStringIndex(result.Text)
	if result.Status != record.Failed || at == nil || !strings.Contains(result.Text[at[0]:], name) {
		t.Fatalf("%s, want a refusal that names %s: %+v\n%s", result.Status, name, result.Failure, result.Text)
	}
}

func expectGraph(t *testing.T, result resolvedtest.Result, step, channel string) {
	t.Helper()
	from := []string{channel}
	app := []string{"conda:app"}
	want := []record.Package{
		{Name: "conda:core", Version: "1=0", Step: step, From: from, CappedBy: app, TiedTo: app}, // the project names it too
		{Name: "conda:lib", Version: "2.0=h1_1", Step: step, From: from, CappedBy: app, Via: "conda:app"},
	}
	got := slices.Concat(result.Packages("conda:core"), result.Packages("conda:lib"))
	for i := range got {
		got[i].Asked = ""
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestToolchain(t *testing.T) {
	t.Parallel()
	eachClient(t, func(t *testing.T, _ string, environ []string) {
		channel := condatest.Write(t, t.TempDir(), packages...)
		p := resolvedtest.New(t, map[string]string{
			"matrix.yaml": `version: 1
examples: {a: {conda: [app, core, tool=2], test: 'echo "lib is $(cat "$CONDA_PREFIX/share/lib/version")"'}}`,
		})
		p.Environ = append(condatest.Environ(t, channel), environ...)
		first := p.Run()
		expect(t, first, "app=1=0 core=1=0 lib=2.0=h1_1 tool=2=0")
		expectGraph(t, first, "build", channel)

		pinned := *first.Env
		pinned.Held = []record.Hold{hold(record.Require, "lib", "1.0=0"), hold(record.Override, "tool", "1"), hold(record.Require, "extra", "1")}
		held := p.RunPinned(pipelines.Pins{Env: &pinned})
		expect(t, held, "app=1=0 core=1=0 lib=1.0=0 tool=1=0")
		if !strings.Contains(held.Text, "lib is 1.0=0") {
			t.Errorf("another lib was installed:\n%s", held.Text)
		}

		pinned.Held = []record.Hold{hold(record.Require, "tool", "1")}
		expectRefusal(t, p.RunPinned(pipelines.Pins{Env: &pinned}), "tool")
	})
}

func TestTemporaryPrefix(t *testing.T) {
	t.Parallel()
	eachClient(t, func(t *testing.T, _ string, environ []string) {
		channel := condatest.Write(t, t.TempDir(), packages...)
		p := resolvedtest.New(t, map[string]string{
			"matrix.yaml": `version: 1
examples: {a: {env: {CONDA_PINNED_PACKAGES: extra<2, MAMBA_PINNED_PACKAGES: extra<2}, test: ./run.sh}}`,
			"my specs.txt": "# tools\ntool=2\nextra",
			"run.sh": `#!/bin/sh -e
t=$(mktemp -d); trap 'rm -rf "$t"' EXIT
$CLIENT create -qy -p "$t/env" --file 'my specs.txt'
$CLIENT install -q -y --prefix="$t/env" app 'core>=1'
test "$(ls -A | grep -c specs)" = 1`,
		})
		p.Environ = append(condatest.Environ(t, channel), environ...)
		first := p.Run()
		expect(t, first, "app=1=0 core=1=0 extra=1=0 lib=2.0=h1_1 tool=2=0")
		expectGraph(t, first, "test", channel)

		unused := hold(record.Prefer, "lib", "1.0=0")
		unused.Replaces = []string{unused.Version} // the cell need not get it
		held := p.Run(unused, hold(record.Prefer, "lib", "1.0.1=0"), hold(record.Override, "tool", "1"), hold(record.Require, "absent", "1"))
		expect(t, held, "app=1=0 core=1=0 extra=1=0 lib=1.0.1=0 tool=1=0")
		expectRefusal(t, p.Run(hold(record.Require, "tool", "1")), "tool")
	})
}

func TestWaysToCallAClient(t *testing.T) {
	t.Parallel()
	eachClient(t, func(t *testing.T, client string, environ []string) {
		hook := `"$MAMBA_EXE" shell hook --shell bash`
		if client == "conda" {
			hook = "conda shell.bash hook"
		}
		p := resolvedtest.New(t, map[string]string{
			"matrix.yaml": `version: 1
examples: {a: {test: ./run.sh}}`,
			"environment.yml": "name: mine\ndependencies:\n  - 'tool >=2' # for the tests\n",
			"run.sh": `#!/bin/bash -e
CONDA_REGISTER_ENVS=true MAMBA_REGISTER_ENVS=true "$REAL" create -qy -p "$PWD/by-path" extra
eval "$(` + hook + `)"
$CLIENT env create -qy -f environment.yml
$CLIENT activate mine
$CLIENT install -qy lib=2
rm -r "$CONDA_PREFIX"`,
		})
		p.Environ = append(condatest.Environ(t, condatest.Write(t, t.TempDir(), packages...)), environ...)
		p.Environ = append(p.Environ, "CONDA_ENVS_PATH="+t.TempDir())
		if client != "conda" {
			program, _ := exec.LookPath(client)
			p.Environ = append(p.Environ, "MAMBA_EXE="+program)
		}
		result := p.Run(hold(record.Require, "extra", "1"), hold(record.Override, "tool", "1"), hold(record.Override, "lib", "1.0"))
		expect(t, result, "extra=1=0 lib=1.0=0 tool=1=0")
	})
}

// The channel has a password and a token, and lets clients cache its index for a day.
func TestNightlyBuilds(t *testing.T) {
	t.Parallel()
	eachClient(t, func(t *testing.T, _ string, environ []string) {
		dir := t.TempDir()
		publish := func(nightly string) {
			condatest.Write(t, dir, condatest.Package{Name: "core", Version: "1"},
				condatest.Package{Name: "lib", Version: nightly, Depends: []string{"core"}},
				condatest.Package{Name: "tool", Version: nightly, Subdir: condatest.Subdir()})
		}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, name, _ := strings.Cut(r.URL.Path, "/builds/")
			data, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				http.NotFound(w, r)
				return
			}
			w.Header().Set("Cache-Control", "public, max-age=86400")
			_, _ = w.Write(data)
		}))
		defer server.Close()
		p := resolvedtest.New(t, map[string]string{
			"matrix.yaml": `version: 1
examples:
  a:
    conda: [tool]
    build: $CLIENT create -qy --strict-channel-priority -p "$(mktemp -d -p "$FAULTLINE_CACHE")/env" lib
    test: cp -r "$FAULTLINE_PRIVATE/seen" "$FAULTLINE_KEPT" "$COPIES"`,
		})
		copies := t.TempDir()
		spaced := filepath.Join(t.TempDir(), "my project")
		if err := os.Rename(p.Dir, spaced); err != nil {
			t.Fatal(err)
		}
		p.Dir = spaced
		p.Environ = append(condatest.Environ(t, strings.Replace(server.URL, "//", "//me:hunter2@", 1)+"/t/hunter3/builds"), environ...)
		p.Environ = append(p.Environ, "COPIES="+copies)
		p.Refresh = true

		publish("25.02.00a1")
		expect(t, p.Run(), "core=1=0 lib=25.02.00a1=0 tool=25.02.00a1=0")
		publish("25.02.00a2")
		expect(t, p.Run(), "core=1=0 lib=25.02.00a2=0 tool=25.02.00a2=0")
		installed, _ := filepath.Glob(filepath.Join(p.Dir, ".faultline", "cache", "host", "conda", "envs", "*"))
		for _, prefix := range installed {
			_ = os.RemoveAll(prefix)
		}
		held := p.Run(hold(record.Prefer, "lib", "25.02.00a1=0"), hold(record.Require, "tool", "25.02.00a1"))
		expect(t, held, "core=1=0 lib=25.02.00a1=0 tool=25.02.00a1=0")
		for _, got := range held.Env.Resolved {
			if !slices.Equal(got.From, []string{server.URL + "/builds"}) {
				t.Errorf("%s is from %v", got.Name, got.From)
			}
		}

		if kept, _ := os.ReadDir(filepath.Join(copies, "kept", "conda")); len(kept) != 4 || len(installed) != 2 {
			t.Errorf("want four nightly builds and two toolchains, got %v and %v", kept, installed)
		}
		_ = filepath.WalkDir(copies, func(path string, _ fs.DirEntry, _ error) error {
			if text, _ := os.ReadFile(path); strings.Contains(string(text), "hunter") {
				t.Errorf("%s has credentials:\n%s", path, text)
			}
			return nil
		})
	})
}

func TestPodman(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	resolvedtest.NeedPodman(t, "localhost/debian:12")
	program, err := exec.LookPath("micromamba")
	testenv.Need(t, "conda", err)
	client, _ := os.ReadFile(program)
	p := resolvedtest.New(t, map[string]string{
		"image/micromamba": string(client),
		"image/Dockerfile": `FROM localhost/debian:12
COPY micromamba /usr/local/bin/
COPY channel /channel
ENV MAMBA_ROOT_PREFIX=/opt/conda
RUN micromamba create -y -p /opt/conda -c /channel --cacert-path /dev/null core
`,
		"matrix.yaml": `
version: 1
channels: ["file:///channel"]
examples:
  a:
    dir: image
    dockerfile: image/Dockerfile
    conda: [tool]
    setup: [/usr/local/bin/micromamba install -y -n base -c /channel --cacert-path /dev/null extra]
    test: micromamba create -qy -p /tmp/env -c /channel lib && rm -r /tmp/env
`,
	})
	condatest.Write(t, filepath.Join(p.Dir, "image", "channel"), packages...)
	p.Engine = "podman"
	result := p.Run(hold(record.Prefer, "extra", "1"), hold(record.Prefer, "lib", "1.0"), hold(record.Prefer, "tool", "1"))
	expect(t, result, "core=1=0 extra=1=0 lib=1.0=0 tool=1=0")
	for name, step := range map[string]string{"core": "image", "extra": "setup 1", "tool": "build", "lib": "test"} {
		if got := result.Packages("conda:" + name)[0].Step; got != step {
			t.Errorf("%s came with %s, want %s", name, got, step)
		}
	}
}
