package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"faultline/internal/record"
)

// In these tests an axis moves between two nights, and so does something that is no axis and is to blame.

func (s *site) sh(script string) {
	s.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = s.out
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("%v\n%s", err, out)
	}
}

func (s *site) blames(run *record.Run, axis string) record.Bisect {
	s.Helper()
	if b := run.Bisects; len(b) != 1 || b[0].Outcome != record.Found || len(b[0].Culprits) != 1 || b[0].Culprits[0].Axis != axis {
		s.Fatalf("want %s blamed, got %+v", axis, b)
	}
	return run.Bisects[0]
}

const movingAxis = "axes: {lib: {values: [latest], releases: {command: cat $OUT/releases}}}\n"

func TestBisectBlamesSolvedPackages(t *testing.T) {
	needs(t, "conda", "micromamba", "--version")
	t.Setenv("MAMBA_ROOT_PREFIX", t.TempDir())
	s := newSite(t, "")
	upstream := &channel{site: s}
	s.put(filepath.Join(s.dir, "matrix.yaml"), "version: 1\n"+movingAxis+"channels: ['"+upstream.url()+"']\nexamples: {a: {conda: [tool], test: grep works $CONDA_PREFIX/tool}}")
	publish := func(version, word string) {
		s.sh("echo " + version + " >> releases")
		upstream.publish(version, word)
	}
	publish("1.0", "works")
	s.start().ends(0, "passed")
	publish("2.0", "broken")
	// The axis has the same two values as the package, by chance.
	if c := s.blames(s.start("--bisect").ends(1, "failed"), "conda:tool").Culprits[0]; c.FirstBad != "2.0" {
		t.Errorf("the culprit is %+v", c)
	}
	s.start("--versions", "last-green").ends(0, "passed")
}

func TestBisectBlamesTheImage(t *testing.T) {
	needs(t, "podman", "podman", "image", "exists", "debian:12")
	image := fmt.Sprintf("localhost/faultline-test:%d", os.Getpid())
	s := newSite(t, movingAxis+"examples: {a: {image: '"+image+"', test: test $TOOL = works}}")
	publish := func(version, content string) {
		s.sh(fmt.Sprintf(`echo %s >> releases; printf 'FROM debian:12\nENV TOOL=%s\n' > Dockerfile; podman build -q -t %s . >> images`, version, content, image))
	}
	defer s.sh("podman rmi -f $(cat images)")
	publish("1.0", "works")
	green := s.start("--engine", "podman").ends(0, "passed").Cells[0]
	publish("2.0", "broken")
	if b := s.blames(s.start("--engine", "podman", "--bisect").ends(1, "failed"), "image"); b.Culprits[0].LastGood != green.Env.Digest {
		t.Errorf("the culprit is %+v", b.Culprits[0])
	}
	s.start("--engine", "podman", "--versions", "last-green").ends(0, "passed")
}
