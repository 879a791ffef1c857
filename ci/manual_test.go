package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"faultline/internal/testenv"
)

// These tests do what a page of the manual tells its reader to do.

// shell runs a script in the project, and returns all that it printed.
func (s *site) shell(script string) (string, error) {
	cmd := exec.CommandContext(s.Context(), "sh", "-c", script)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "OUT="+s.out, "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.invalid", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.invalid")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// A text block is what the commands before it print. Each of its lines must be there, and "…" stands for anything.
func TestTheWalkThrough(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	s := &site{T: t, dir: t.TempDir(), out: t.TempDir()}
	var printed string
	checked := 0
	for _, block := range regexp.MustCompile("(?s)```(sh|text)\n(.*?)```").FindAllStringSubmatch(read(t, "../docs/walk-through.md"), -1) {
		if block[1] == "sh" {
			printed, _ = s.shell(block[2]) // a red run is a part of it
			continue
		}
		for line := range strings.Lines(block[2]) {
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), "…", ".*")
			if !regexp.MustCompile(pattern).MatchString(printed) {
				t.Fatalf("%q is missing from:\n%s", line, printed)
			}
			checked++
		}
	}
	if checked < 10 {
		t.Errorf("only %d lines were checked", checked)
	}
}

func TestTheJenkinsfile(t *testing.T) {
	t.Parallel()
	s := newSite(t, movingAxis+`examples: {a: {test: 'test $MATRIX_LIB -lt 3'}}`+"\nprofiles: {nightly: {}}\n")
	if out, err := s.shell("git init -q && git add . && git commit -qm Begin"); err != nil {
		t.Fatal(out)
	}
	steps := regexp.MustCompile(`(?m)^ *(sh|junit|archiveArtifacts) '(.*)'$`).FindAllStringSubmatch(read(t, "../docs/jenkins.md"), -1)
	night := func(releases string) (failed []string, patch string) {
		s.put(filepath.Join(s.out, "releases"), releases)
		for _, step := range steps {
			if step[1] != "sh" {
				read(t, filepath.Join(s.dir, step[2]))
			} else if out, err := s.shell(step[2]); err != nil {
				t.Log(out)
				failed = append(failed, step[2])
			}
		}
		return failed, read(t, filepath.Join(s.dir, ".faultline/fix.patch"))
	}
	if failed, patch := night("1\n"); failed != nil || patch != "" {
		t.Fatalf("on a green night %q failed, and the patch is %q", failed, patch)
	}
	failed, patch := night("1\n2\n3\n4\n")
	if len(failed) != 1 || !strings.HasPrefix(failed[0], "faultline run") {
		t.Fatalf("on a red night %q failed", failed)
	}
	if out, err := s.shell("git apply .faultline/fix.patch && git commit -qam Hold"); err != nil {
		t.Fatalf("%s\n%s", out, patch)
	}
	if failed, _ := night("1\n2\n3\n4\n"); failed != nil {
		t.Errorf("with the patch %q failed", failed)
	}
}
