package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"faultline/internal/record"
	"faultline/internal/scaffold"
	"faultline/internal/testenv"
	"faultline/reporters/github/githubtest"
)

// act plays the workflow as a project in another repository calls it, with its jobs on this machine. The caller is the
// one that `init` writes. testdata/act stands in for GitHub's own actions, and forge_test.go for its git server.

const (
	faultlineRepository = "tools/faultline"
	faultlineTag        = "v1"
	isolatedVariable    = "FAULTLINE_TEST_ISOLATED"
)

// isolate runs the test again in a network namespace that has only loopback, and reports whether this is that run.
// Anywhere else, act would open a socket towards a public address to learn its own.
func isolate(t *testing.T) bool {
	if os.Getenv(isolatedVariable) != "" {
		interfaces, err := net.Interfaces()
		isOuter := func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }
		if err != nil || slices.ContainsFunc(interfaces, isOuter) {
			t.Fatalf("the namespace has more than loopback: %v, %v", interfaces, err)
		}
		return true
	}
	for _, program := range []string{"act", "node", "git-lfs", "unshare", "ip", "flock"} {
		testenv.NeedProgram(t, "act", program)
	}
	unshare := []string{"--net"}
	if os.Getuid() != 0 {
		unshare = append(unshare, "--map-root-user")
	}
	testenv.Need(t, "act", exec.Command("unshare", append(unshare, "true")...).Run())
	t.Parallel()
	_, subtests, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	cmd := exec.CommandContext(t.Context(), "unshare", append(unshare, "sh", "-ec", `ip link set lo up; exec "$@"`, "sh",
		os.Args[0], "-test.v", "-test.timeout=15m", "-test.run=^"+t.Name()+"$/"+subtests)...)
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Fatal(err)
	}
	return false
}

// toolbox is what all the plays share.
type toolbox struct {
	source   string // Faultline's repository
	standIns string
	goFolder string
}

func newToolbox(t *testing.T) *toolbox {
	b := &toolbox{source: t.TempDir(), standIns: t.TempDir(), goFolder: t.TempDir()}
	sh(t, "..", `git ls-files -co --exclude-standard -- . ':!*_test.go' ':!*/testdata/*' ':!docs' ':!fixtures' | tar -cT - | tar -xC "$1"`, b.source)
	// act has none of these three, which GitHub fills in.
	workflow := filepath.Join(b.source, ".github/workflows/faultline.yml")
	write(t, workflow, strings.NewReplacer(
		"job.workflow_repository", "'"+faultlineRepository+"'",
		"job.workflow_sha", "'"+faultlineTag+"'",
		"runner.environment", "env.RUNNER_ENVIRONMENT",
	).Replace(read(t, workflow)))
	sh(t, b.source, `git init -q; git add .; git commit -qm start; git tag "$1"; git repack -adq`, faultlineTag)

	script, _ := filepath.Abs("testdata/act/stand-ins.js")
	for _, name := range []string{"checkout", "setup-go", "upload-artifact", "download-artifact", "cache/save", "cache/restore"} {
		write(t, filepath.Join(b.standIns, name, "action.yml"), "name: "+name+"\nruns: {using: node24, main: main.js}\n")
		write(t, filepath.Join(b.standIns, name, "main.js"), fmt.Sprintf("require(%q)[%q]()\n", script, name))
	}

	// The action's first build is real, and the rest get a copy of it.
	write(t, filepath.Join(b.goFolder, "go"), fmt.Sprintf(`#!/bin/sh -e
exec 9>>"$0.lock"; flock 9
if [ -e "$0.built" ]; then mkdir -p "${5%%/*}"; exec cp "$0.built" "$5"; fi
%s GOPROXY=off GOTOOLCHAIN=local "%s/bin/go" "$@"
cp "$5" "$0.built"
`, sh(t, ".", `for name in GOCACHE GOMODCACHE GOFLAGS; do printf "%s='%s' " $name "$(go env $name)"; done`), strings.TrimSpace(sh(t, ".", "go env GOROOT"))))
	return b
}

// write writes an executable file, with its folder.
func write(t *testing.T, name, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o777)); err != nil {
		t.Fatal(err)
	}
}

func sh(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.invalid")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return string(out)
}

type object = map[string]any

// caller is a project on GitHub whose workflow calls Faultline's.
type caller struct {
	*testing.T
	*toolbox
	api     *githubtest.Server
	forge   *forge
	project string // a git repository
	outside string // for the examples' scripts, as $OUTSIDE
	store   string // artifacts and caches
	home    string

	with    object            // the workflow's inputs
	secrets object            // and its secrets
	env     map[string]string // of every step

	// Of the last play:
	runs int
	jobs map[string]string // "shard 1/2" is "ubuntu20 success"; act calls ubuntu-latest so, and drops a label's first dash
	log  string
}

func newCaller(t *testing.T, tools *toolbox, matrix string) *caller {
	t.Parallel()
	c := &caller{T: t, toolbox: tools, api: githubtest.New(t), forge: newForge(t), with: object{"engine": "host"}, secrets: object{}}
	c.project = t.TempDir()
	c.outside = t.TempDir()
	c.store = t.TempDir()
	c.home = t.TempDir()
	c.env = map[string]string{"RUNNER_ENVIRONMENT": "github-hosted"}
	c.forge.serve(githubtest.Repository, c.project, githubtest.Token)
	c.forge.serve(faultlineRepository, tools.source, githubtest.Token)
	write(t, filepath.Join(c.project, "matrix.yaml"), matrix+"profiles: {pr: {}, nightly: {}}\n")
	sh(t, c.project, `git init -q -b main; git add .; git commit -qm start; HOME=$1 git lfs install --skip-repo`, c.home)
	return c
}

// pull is the event of a pull request from a repository.
func pull(from, action, label string) object {
	return object{
		"number":       1,
		"action":       action,
		"label":        object{"name": label},
		"pull_request": object{"number": 1, "head": object{"repo": object{"full_name": from}}},
	}
}

// night plays the schedule.
func (c *caller) night() *record.Run {
	c.Helper()
	c.play("schedule", "refs/heads/main", object{})
	return c.result()
}

func (c *caller) pullRequest(event object) *record.Run {
	c.Helper()
	c.play("pull_request", "refs/pull/1/merge", event)
	return c.result()
}

func (c *caller) result() *record.Run {
	c.Helper()
	run, err := record.Read(c.inReport("result.json"))
	if err != nil {
		c.Fatalf("%v after %v:\n%s", err, c.jobs, c.log)
	}
	return run
}

// inReport returns the path of a file in the last play's report artifact.
func (c *caller) inReport(file string) string {
	return filepath.Join(c.store, "artifacts", fmt.Sprint(c.runs), "faultline.report", file)
}

func (c *caller) workflow() string {
	text, err := (&scaffold.Project{}).Workflow("matrix.yaml", faultlineRepository+"@"+faultlineTag)
	var workflow object
	if err := errors.Join(err, yaml.Unmarshal([]byte(text), &workflow)); err != nil {
		c.Fatal(err)
	}
	for _, job := range workflow["jobs"].(object) {
		maps.Copy(job.(object)["with"].(object), c.with)
		job.(object)["secrets"] = c.secrets
	}
	data, _ := yaml.Marshal(workflow)
	return string(data)
}

func (c *caller) play(event, ref string, payload object) {
	c.runs++
	dir := c.TempDir()
	payload["repository"] = object{"default_branch": "main", "private": false}
	data, _ := json.Marshal(payload)
	write(c.T, filepath.Join(dir, "event.json"), string(data))
	write(c.T, filepath.Join(dir, "caller.yml"), c.workflow())

	args := []string{
		event, "--json", "--directory", c.project, "--workflows", filepath.Join(dir, "caller.yml"), "--eventpath", filepath.Join(dir, "event.json"),
		"--action-offline-mode", "--no-skip-checkout", "--no-cache-server", "--container-daemon-socket", "-",
		"--action-cache-path", filepath.Join(dir, "jobs"), "--secret", "GITHUB_TOKEN=" + githubtest.Token,
		"--local-repository", faultlineRepository + "@" + faultlineTag + "=" + c.source,
	}
	for _, action := range []string{"checkout@v6", "setup-go@v6", "upload-artifact@v7", "download-artifact@v8", "cache@v5"} {
		name, _, _ := strings.Cut(action, "@")
		args = append(args, "--local-repository", "actions/"+action+"="+filepath.Join(c.standIns, name))
	}
	// act takes a job if it knows any one of its labels.
	for _, label := range []string{"ubuntu-latest", "own", "builder", "t4", "a100"} {
		args = append(args, "--platform", label+"=-self-hosted")
	}
	env := map[string]string{
		"GITHUB_API_URL":    c.api.URL,
		"GITHUB_SERVER_URL": c.forge.URL,
		"GITHUB_REPOSITORY": githubtest.Repository,
		"GITHUB_REF":        ref,
		"GITHUB_RUN_ID":     fmt.Sprint(c.runs),
		"GO_FOLDER":         c.goFolder,
		"OUTSIDE":           c.outside,
		"STORE":             c.store,

		"FAULTLINE_GITHUB_MIRROR": c.forge.URL,
		"FAULTLINE_GPUS":          "none",
		"FAULTLINE_GPU_LOCKS":     dir,
	}
	maps.Copy(env, c.env)
	for name, value := range env {
		args = append(args, "--env", name+"="+value)
	}
	// The first folder on PATH has the test binary as `faultline`. Here the action must provide that.
	_, path, _ := strings.Cut(os.Getenv("PATH"), string(os.PathListSeparator))
	cmd := exec.CommandContext(c.Context(), "act", args...)
	cmd.Env = []string{"PATH=" + path, "HOME=" + c.home, "ACT_DISABLE_VERSION_CHECK=1"}
	out, _ := cmd.CombinedOutput() // the jobs' results say more than its exit code
	c.readLog(out)
}

func (c *caller) readLog(out []byte) {
	var log strings.Builder
	runners := map[string]string{}
	c.jobs = map[string]string{}
	for line := range bytes.Lines(out) {
		var entry struct {
			JobID, JobResult, Msg string
			Matrix                struct{ Shard string }
		}
		if json.Unmarshal(line, &entry) != nil {
			log.Write(line)
			continue
		}
		job := strings.TrimSpace(entry.JobID + " " + entry.Matrix.Shard)
		if !strings.HasPrefix(entry.Msg, "LocalRepositoryCache") {
			fmt.Fprintf(&log, "%s: %s\n", job, strings.TrimSpace(entry.Msg))
		}
		if runner, ok := strings.CutPrefix(entry.Msg, "runner: "); ok {
			runners[job] = strings.TrimSpace(runner)
		}
		if entry.JobResult != "" && entry.JobResult != "skipped" {
			c.jobs[job] = runners[job] + " " + entry.JobResult
		}
	}
	c.log = log.String()
}

func (c *caller) expect(what string, got any, want string) {
	c.Helper()
	if fmt.Sprint(got) != want {
		c.Fatalf("run %d, %s:\n got %v\nwant %s\n%s", c.runs, what, got, want, c.log)
	}
}

// cached returns the files in the Actions cache, each as its name in the workspace.
func (c *caller) cached() (names []string) {
	for _, path := range c.stored("caches") {
		names = append(names, strings.SplitN(strings.TrimPrefix(path, c.store), "/", 5)[4])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// stored returns the paths of the files in a folder of the store.
func (c *caller) stored(folder string) (paths []string) {
	_ = filepath.WalkDir(filepath.Join(c.store, folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
