package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"faultline/internal/record"
	"faultline/internal/testenv"
)

// site is a project in which the real program is started, signalled and killed.
type site struct {
	*testing.T
	dir, out string
	sleep    string   // a command that no other test runs
	env      []string // besides this process's
}

// newSite writes a matrix file, in which SLEEP stands for a long sleep. Its scripts have $OUT.
func newSite(t *testing.T, matrix string) *site {
	s := &site{T: t, dir: t.TempDir(), out: t.TempDir(), sleep: fmt.Sprintf("sleep %d", 100000+rand.IntN(900000))}
	s.put(filepath.Join(s.dir, "matrix.yaml"), "version: 1\n"+strings.ReplaceAll(matrix, "SLEEP", s.sleep))
	return s
}

func (s *site) put(path, text string) {
	s.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		s.Fatal(err)
	}
}

type started struct {
	*exec.Cmd
	site        *site
	stdout, log bytes.Buffer
}

func (s *site) start(args ...string) *started {
	s.Helper()
	p := &started{Cmd: exec.CommandContext(s.Context(), "faultline", append(args, "--json")...), site: s}
	p.Dir, p.Env, p.Stdout, p.Stderr = s.dir, append(os.Environ(), "OUT="+s.out), &p.stdout, &p.log
	p.Env = append(p.Env, s.env...)
	if err := p.Start(); err != nil {
		s.Fatal(err)
	}
	return p
}

// ends waits for the exit code and the statuses.
func (p *started) ends(code int, statuses string) *record.Run {
	p.site.Helper()
	_ = p.Wait()
	run, err := record.Decode(p.stdout.Bytes())
	if err != nil {
		p.site.Fatalf("%v\n%s", err, &p.log)
	}
	var got []string
	for _, c := range run.Cells {
		got = append(got, string(c.Status))
	}
	if p.ProcessState.ExitCode() != code || strings.Join(got, " ") != statuses {
		p.site.Fatalf("exit code %d with %v, want %d with %s\n%s\n%s", p.ProcessState.ExitCode(), got, code, statuses, &p.log, &p.stdout)
	}
	return run
}

func (p *started) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func (s *site) sleepers(want int) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		list, err := exec.Command("ps", "-A", "-o", "args=").Output()
		if err != nil {
			s.Skipf("ps cannot list the processes: %v", err)
		}
		if n := strings.Count("\n"+string(list), "\n"+s.sleep); n == want {
			return
		} else if time.Now().After(deadline) {
			s.Fatalf("%d of the steps' processes run, want %d", n, want)
		}
	}
}

func (s *site) trace(name string) []string {
	data, _ := os.ReadFile(filepath.Join(s.out, name))
	return strings.Fields(string(data))
}

// needs skips the test unless the command succeeds, or fails it if FAULTLINE_TEST_REQUIRE names what it checks.
func needs(t *testing.T, what string, command ...string) {
	t.Helper()
	if out, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		testenv.Need(t, what, fmt.Errorf("%w: %s", err, out))
	}
}

const stalls = `
axes:
  n: [1, 2, 3]
  lib: {values: [latest], releases: {command: cat $OUT/releases}}
examples:
  a: {test: 'echo $MATRIX_N@$MATRIX_LIB >> $OUT/ran; [ $MATRIX_N != 2 ] || [ -e $OUT/go ] || { trap "" TERM; setsid SLEEP & SLEEP; }'}
`

func TestSignalsAndResume(t *testing.T) {
	needs(t, "setsid", "setsid", "true")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, stalls)
			s.put(filepath.Join(s.out, "releases"), "1.0")
			first := s.start("--jobs", "1")
			s.sleepers(2)
			if _ = first.Process.Signal(signal); signal == syscall.SIGKILL {
				_ = first.Wait()
				s.sleepers(1) // the daemon, which the next run finds
			} else {
				first.ends(130, "passed skipped skipped")
				s.sleepers(0)
			}
			s.put(filepath.Join(s.out, "go"), "")
			s.put(filepath.Join(s.out, "releases"), "2.0")
			run := s.start("--resume", "--jobs", "1").ends(0, "passed passed passed")
			s.sleepers(0)
			if ran := strings.Join(s.trace("ran"), " "); ran != "1@1.0 2@1.0 2@1.0 3@1.0" || !run.Cells[0].Resumed {
				t.Errorf("the tests that ran are %s", ran)
			}
			if left, _ := os.ReadDir(filepath.Join(s.dir, ".faultline", "tmp")); len(left) > 0 {
				t.Errorf("%v is left", left)
			}
			if s.start("--resume", "--only", "n=1").ends(0, "passed").Cells[0].Resumed {
				t.Error("a finished run was resumed")
			}
		})
	}
}

func TestResumeSeesChangedFiles(t *testing.T) {
	s := newSite(t, "axes: {n: [1, 2]}\nexamples: {a: {test: '[ ! -e broken ]; [ $MATRIX_N = 1 ] || SLEEP'}}")
	first := s.start("--jobs", "1")
	s.sleepers(1)
	first.kill()
	s.put(filepath.Join(s.dir, "broken"), "")
	s.start("--resume").ends(1, "failed failed")
}

func TestKilledAtAnyMoment(t *testing.T) {
	s := newSite(t, `
axes: {n: [1, 2, 3, 4, 5, 6]}
examples:
  a: {setup: [{axes: [n], run: "echo half > made; sleep 0.01; echo whole > made"}], build: cp made built, test: grep whole built}`)
	moments := rand.New(rand.NewPCG(1, 2))
	for range 25 {
		p := s.start("--resume")
		time.Sleep(time.Duration(moments.IntN(150)) * time.Millisecond)
		p.kill()
	}
	last := s.start("--resume")
	if run := last.ends(0, "passed passed passed passed passed passed"); len(run.Warnings) > 0 || strings.Contains(last.log.String(), "cannot") {
		t.Errorf("the state was damaged: %v\n%s", run.Warnings, &last.log)
	}
}

func TestTwoRunsShareTheState(t *testing.T) {
	s := newSite(t, `
axes: {n: [1, 2]}
examples:
  a: {setup: ["echo once >> $OUT/setup; sleep 0.2"], test: 'touch $OUT/$MATRIX_N; until [ -e $OUT/1 ] && [ -e $OUT/2 ]; do sleep 0.02; done', timeout: 1m}`)
	one, two := s.start("--only", "n=1"), s.start("--only", "n=2")
	one.ends(0, "passed")
	two.ends(0, "passed")
	for _, c := range s.start().ends(0, "passed passed").Cells {
		if c.Past == nil || len(c.Past.Recent) != 1 || len(s.trace("setup")) != 1 {
			t.Errorf("the history has %+v, and setup ran %v", c.Past, s.trace("setup"))
		}
	}
}

func TestCorruptState(t *testing.T) {
	s := newSite(t, "examples: {a: {setup: ['echo whole > made'], test: grep whole made}}")
	run := s.start().ends(0, "passed")
	state := filepath.Join(s.dir, ".faultline")
	s.put(filepath.Join(state, "runs", run.ID, "run.json"), `{"format": 1, "cells": [{"id"`)
	s.put(filepath.Join(state, "history.json"), "\x00\x00")
	trees, _ := filepath.Glob(filepath.Join(state, "cache", "setup", "*", "tree"))
	if len(trees) != 1 || os.RemoveAll(trees[0]) != nil {
		t.Fatalf("the setup folders are %v", trees)
	}
	again := s.start("--resume")
	if again.ends(0, "passed"); !strings.Contains(again.log.String(), "run.json") || !strings.Contains(again.log.String(), "history") {
		t.Errorf("the damage is not named:\n%s", &again.log)
	}
}

func TestHalfInstalledToolchain(t *testing.T) {
	needs(t, "conda", "micromamba", "--version")
	s := newSite(t, `
channels: [conda-forge]
examples: {a: {conda: [cccl=2.5.0], test: 'echo $CONDA_PREFIX > $OUT/prefix; test -d $CONDA_PREFIX/include/cub'}}`)
	s.start().ends(0, "passed")
	for _, name := range []string{".faultline-ready", "include"} {
		if err := os.RemoveAll(filepath.Join(s.trace("prefix")[0], name)); err != nil {
			t.Fatal(err)
		}
	}
	s.start().ends(0, "passed")
}

func TestChannelOutageIsNotBlamed(t *testing.T) {
	needs(t, "conda", "micromamba", "--version")
	for name, status := range map[string]int{"down": http.StatusServiceUnavailable, "refusing": http.StatusUnauthorized} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			channel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
			defer channel.Close()
			s := newSite(t, "channels: ['"+channel.URL+"/private']\nexamples: {a: {conda: [only-there], test: 'true', allow-failure: [{reason: any}]}}")
			if c := s.start().ends(3, "error").Cells[0]; !strings.Contains(c.Reason, fmt.Sprint(status)) {
				t.Errorf("the reason is %q", c.Reason)
			}
		})
	}
}

func TestMissingTools(t *testing.T) {
	s := newSite(t, "examples: {a: {image: debian, conda: [make], test: 'true'}}")
	tools := t.TempDir()
	for _, name := range []string{"faultline", "sh", "sleep", "mkdir"} {
		if path, err := exec.LookPath(name); err != nil || os.Symlink(path, filepath.Join(tools, name)) != nil {
			t.Fatalf("cannot link %s", name)
		}
	}
	t.Setenv("PATH", tools)
	t.Setenv("_EXPERIMENTAL_DAGGER_CLI_BIN", "")
	t.Setenv("DAGGER_SESSION_PORT", "")
	run := s.start().ends(3, "error")
	if !strings.Contains(run.Cells[0].Reason, "install micromamba") || run.Engine != "host" || !strings.Contains(run.EngineReason, "podman: it is not installed") {
		t.Errorf("the cell says %q, and the engine %q", run.Cells[0].Reason, run.EngineReason)
	}
	chosen := s.start("--engine", "podman")
	if _ = chosen.Wait(); chosen.ProcessState.ExitCode() != 3 || !strings.Contains(chosen.log.String(), "install podman") {
		t.Errorf("exit code %d:\n%s", chosen.ProcessState.ExitCode(), &chosen.log)
	}
}

func TestFullDisk(t *testing.T) {
	s := newSite(t, `
examples:
  log: {test: "head -c 9000000 /dev/zero || true", allow-failure: [{reason: any}]}
  files: {build: "head -c 9000000 /dev/zero > big", test: "true"}
  quiet: {build: "head -c 9000000 /dev/zero > big 2>/dev/null", test: "true"}`)
	for _, example := range []string{"log", "files", "quiet"} {
		disk := t.TempDir()
		needs(t, "mount", "mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk)
		t.Cleanup(func() { _ = exec.Command("umount", disk).Run() })
		if f := s.start("--state", disk, "--example", example).ends(3, "error").Cells[0].Failure; f.Kind != record.DiskFull {
			t.Errorf("%s: %+v", example, f)
		}
	}
}

func TestEngineDies(t *testing.T) {
	s := newSite(t, "examples: {a: {test: 'echo >> $OUT/ran x; kill -KILL 0', allow-failure: [{reason: any}]}}")
	if f := s.start().ends(3, "error").Cells[0].Failure; f.Kind != record.Engine || len(s.trace("ran")) != 3 {
		t.Errorf("%+v after %d attempts", f, len(s.trace("ran")))
	}
}

func TestContainersAreCleanedUp(t *testing.T) {
	needs(t, "podman", "podman", "image", "exists", "debian:12")
	s := newSite(t, `
examples:
  stalls: {image: "debian:12", build: "true", test: SLEEP}
  quick: {image: "debian:12", test: "true"}`)
	first := s.start("--engine", "podman", "--example", "stalls")
	s.sleepers(1)
	sessions, _ := os.ReadDir(filepath.Join(s.dir, ".faultline", "tmp"))
	podman := func(args ...string) string {
		out, _ := exec.Command("podman", args...).Output()
		return strings.TrimSpace(string(out))
	}
	label := "label=faultline.session=" + sessions[0].Name()

	// A container that is killed from outside is the engine's fault, so the cell starts again.
	dead := podman("ps", "--quiet", "--filter", label)
	podman("kill", dead)
	s.sleepers(0)
	s.sleepers(1)

	first.kill()
	s.start("--engine", "podman", "--example", "quick").ends(0, "passed")
	s.sleepers(0)
	if left := podman("ps", "--all", "--quiet", "--filter", label) + podman("images", "--quiet", "--filter", label); left != "" {
		t.Errorf("%s is left", left)
	}
}

func TestAutoPassesOverAnEngineWithoutTheImage(t *testing.T) {
	needs(t, "podman", "podman", "info")
	// Nothing listens on the port of a server that has been closed.
	gone := httptest.NewServer(nil)
	gone.Close()
	s := newSite(t, fmt.Sprintf("examples: {a: {image: %q, test: 'true'}}", strings.TrimPrefix(gone.URL, "http://")+"/absent:1"))
	if run := s.start().ends(0, "passed"); run.Engine != "host" || !strings.Contains(run.EngineReason, "podman: cannot get the image") {
		t.Errorf("the engine is %s (%s)", run.Engine, run.EngineReason)
	}
	s.start("--engine", "podman").ends(3, "error")
}
