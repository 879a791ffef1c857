package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// resumable has a cell n=1 that ends, and a cell n=2 that stalls until $OUT/go exists. FIRST is what the first does.
const resumable = `
axes:
  n: [{name: 1, flag: good}, {name: 2, flag: good}]
  os: [{name: plan9, image: "plan9:4"}]
  lib: {values: [latest], releases: {command: cat $OUT/releases}}
examples:
  a:
    axes: [n, lib]
    env: {A: one, B: two}
    build: '[ $MATRIX_N = 1 ] || [ -e $OUT/go ] || SLEEP'
    test: '[ $MATRIX_N = 2 ] || FIRST'
    # MORE
`

// newResumable returns a project of the resumable matrix, after replacing each old text with its new one.
func newResumable(t *testing.T, oldNew ...string) *site {
	s := newSite(t, strings.NewReplacer(oldNew...).Replace(resumable))
	s.put(filepath.Join(s.out, "releases"), "1.0")
	return s
}

// killInSecondCell runs a resumable project until its second cell stalls, and lets that cell go on in later runs.
func (s *site) killInSecondCell(args ...string) {
	s.Helper()
	first := s.start(append(args, "--engine", "host", "--jobs", "1")...)
	s.sleepers(1)
	first.kill()
	s.put(filepath.Join(s.out, "go"), "")
}

func (s *site) editMatrix(from, to string) {
	s.Helper()
	path := filepath.Join(s.dir, "matrix.yaml")
	text, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(text), from) {
		s.Fatalf("the matrix file has no %q (%v)", from, err)
	}
	s.put(path, strings.Replace(string(text), from, to, 1))
}

// resumes checks the end of a resumed run, and whether that kept the result of the first cell.
func (s *site) resumes(kept bool, code int, statuses string, args ...string) {
	s.Helper()
	process := s.start(append([]string{"--resume", "--engine", "host"}, args...)...)
	if resumed := process.ends(code, statuses).Cells[0].Resumed; resumed != kept {
		s.Errorf("the first cell was resumed: %v, want %v\n%s", resumed, kept, &process.log)
	}
}

func TestResumeAfterAnEdit(t *testing.T) {
	const allowed = "allow-failure: [{reason: known}]"
	const triage = "triage: [{match: never printed, kind: network}]\naxes:"
	for name, c := range map[string]struct {
		first, more string
		from, to    string
		kept        bool
		code        int
		status      string
	}{
		"a comment":             {"true", "", "version: 1", "version: 1 # why", true, 0, "passed"},
		"the order of keys":     {"true", "", "A: one, B: two", "B: two, A: one", true, 0, "passed"},
		"another cell's value":  {"true", "", "2, flag: good", "2, flag: bad", true, 0, "passed"},
		"an attribute":          {"[ $MATRIX_N_FLAG = good ]", "", "1, flag: good", "1, flag: bad", false, 1, "failed"},
		"a variable":            {"[ $A = one ]", "", "A: one", "A: other", false, 1, "failed"},
		"a rule that is gone":   {"false", allowed, allowed, "", true, 1, "failed"},
		"a rule that is new":    {"false", "# HERE", "# HERE", allowed, true, 0, "allowed"},
		"triage, after a pass":  {"true", "", "axes:", triage, true, 0, "passed"},
		"triage, after a break": {"false", "", "axes:", triage, false, 1, "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newResumable(t, "FIRST", c.first, "# MORE", c.more)
			s.killInSecondCell()
			s.editMatrix(c.from, c.to)
			s.resumes(c.kept, c.code, c.status+" passed")
		})
	}
}

func TestResumeWithOtherFlags(t *testing.T) {
	const flaky = "{ [ -e $OUT/tried ] && rm $OUT/tried; } || { touch $OUT/tried; false; }"
	const foreign = "image: ${os.image}"
	for name, c := range map[string]struct {
		first, more   string
		before, after string
		kept          bool
		code          int
		statuses      string
	}{
		"strict, after a pass":  {"true", "", "", "--strict", true, 0, "passed passed"},
		"strict, after a flake": {flaky, "", "--retries 1", "--retries 1 --strict", true, 1, "flaky passed"},
		"fewer retries":         {flaky, "", "--retries 1", "", false, 1, "failed passed"},
		"more retries":          {flaky, "", "", "--retries 1", false, 0, "passed passed"},
		"builds again":          {"true", "", "--build-only", "--build-only", true, 0, "built built"},
		"tests, after builds":   {"false", "", "--build-only", "", false, 1, "failed passed"},
		"a GPU has come":        {"false", "gpu: 1", "", "--gpus GPU-resume:9.0:580.1", false, 1, "failed passed"},
		"any system again":      {"true", foreign, "--any-os", "--any-os", true, 0, "passed passed"},
		"only this system":      {"true", foreign, "--any-os", "", false, 3, "skipped skipped"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("FAULTLINE_GPU_LOCKS", t.TempDir())
			t.Setenv("CUDA_VISIBLE_DEVICES", "")
			s := newResumable(t, "FIRST", c.first, "# MORE", c.more, "[n, lib]", "[n, lib, os]")
			s.killInSecondCell(strings.Fields(c.before)...)
			s.resumes(c.kept, c.code, c.statuses, strings.Fields(c.after)...)
		})
	}
}

func TestResumeInAnotherEnvironment(t *testing.T) {
	for variable, kept := range map[string]bool{"CFLAGS": false, "NAMED": false, "UNRELATED": true, "GITHUB_RUN_ID": true} {
		t.Run(variable, func(t *testing.T) {
			s := newResumable(t, "FIRST", "echo $NAMED")
			s.killInSecondCell()
			t.Setenv(variable, "changed")
			s.resumes(kept, 0, "passed passed")
		})
	}
}

func TestResumeInAnotherEngine(t *testing.T) {
	needs(t, "podman", "podman", "image", "exists", "debian:12")
	s := newResumable(t, "FIRST", "true", "# MORE", "image: debian:12")
	s.killInSecondCell()
	s.resumes(false, 0, "passed", "--engine", "podman", "--only", "n=1")
}

func TestResumeKeepsToTheVersionsAskedFor(t *testing.T) {
	// Each project was green on 1.0, and 2.0 breaks it.
	open := func(t *testing.T) *site {
		t.Parallel()
		s := newResumable(t, "FIRST", "[ $MATRIX_LIB = 1.0 ]")
		s.start("--only", "n=1").ends(0, "passed")
		return s
	}
	release := func(s *site) { s.put(filepath.Join(s.out, "releases"), "2.0") }
	t.Run("latest after last green", func(t *testing.T) {
		s := open(t)
		release(s)
		s.killInSecondCell("--versions", "last-green")
		s.resumes(false, 1, "failed passed")
	})
	t.Run("last green after latest", func(t *testing.T) {
		s := open(t)
		release(s)
		s.killInSecondCell()
		s.resumes(false, 0, "passed passed", "--versions", "last-green")
	})
	t.Run("last green again", func(t *testing.T) {
		s := open(t)
		release(s)
		s.killInSecondCell("--versions", "last-green")
		s.resumes(true, 0, "passed passed", "--versions", "last-green")
	})
	t.Run("a newer plan", func(t *testing.T) {
		s := open(t)
		s.killInSecondCell()
		release(s)
		s.start("plan", "--out", "plan.json").ends(0, " ")
		s.resumes(false, 1, "failed passed", "--plan", "plan.json")
	})
}

func TestResumeExportsEveryCell(t *testing.T) {
	for folder, kept := range map[string]bool{"builds": true, "elsewhere": false} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			s := newResumable(t, "FIRST", "true")
			s.killInSecondCell("--export", "builds")
			s.resumes(kept, 0, "built built", "--export", folder)
			s.start("--import", folder).ends(0, "passed passed")
		})
	}
}

func TestResumeInTheBisect(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, `
axes: {v: {values: [1.0, 1.3], releases: [1.0, 1.1, 1.2, 1.3]}}
examples:
  a: {test: 'case $MATRIX_V in 1.[12]) [ -e $OUT/go ] || SLEEP;; esac; [ ${MATRIX_V#1.} -lt 2 ]'}`)
			first := s.start("--bisect")
			s.sleepers(1)
			_ = first.Process.Signal(signal)
			_ = first.Wait()
			s.put(filepath.Join(s.out, "go"), "")

			run := s.start("--bisect", "--resume").ends(1, "passed failed")
			if !run.Cells[0].Resumed || !run.Cells[1].Resumed {
				t.Errorf("cells ran again: %+v", run.Cells)
			}
			if len(run.Bisects) != 1 || run.Bisects[0].Culprits[0].FirstBad != "1.2" {
				t.Errorf("the bisects are %+v", run.Bisects)
			}
			if stored, _ := filepath.Glob(filepath.Join(s.dir, ".faultline", "bisects", "*.json")); len(stored) != 1 {
				t.Errorf("the bisect began anew: %v", stored)
			}
			s.resumes(false, 1, "passed failed") // that run came to its end
		})
	}
}
