package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"faultline/internal/shell"
)

func TestAutoWaitsForABusyEngine(t *testing.T) {
	t.Parallel()
	needs(t, "podman", "podman", "image", "exists", "debian:12")
	podman, _ := exec.LookPath("podman")
	s := newSite(t, `examples: {a: {image: "debian:12", test: "true"}}`)
	for name, script := range map[string]string{
		"dagger": "exit 1",
		"docker": "exit 1",
		"podman": `[ "$1" != info ] || sleep 11; exec ` + shell.Quote(podman) + ` "$@"`,
	} {
		write(t, filepath.Join(s.out, name), "#!/bin/sh\n"+script+"\n")
	}
	s.env = []string{"PATH=" + s.out + ":" + os.Getenv("PATH"), "_EXPERIMENTAL_DAGGER_CLI_BIN="}
	p := s.start()
	if run := p.ends(0, "passed"); run.Engine != "podman" || !strings.Contains(p.log.String(), "waiting for podman") {
		t.Errorf("the engine is %s (%s)\n%s", run.Engine, run.EngineReason, &p.log)
	}
}

// A container that nobody removes would hold its GPU for ever.
func TestAContainerIsRemovedOnceTheEngineAnswers(t *testing.T) {
	t.Parallel()
	needs(t, "podman", "podman", "image", "exists", "debian:12")
	podman, _ := exec.LookPath("podman")
	s := newSite(t, `
examples:
  stalls: {image: "debian:12", test: SLEEP}
  quick: {test: "true"}`)
	s.env = []string{"PATH=" + s.out + ":" + os.Getenv("PATH")}
	beforePodman := func(script string) {
		write(t, filepath.Join(s.out, "podman"), "#!/bin/sh\n"+script+"\nexec "+shell.Quote(podman)+` "$@"`)
	}

	beforePodman(`if [ "$1" = rm ]; then echo "the database is locked" >&2; exit 125; fi`)
	first := s.start("--engine", "podman", "--example", "stalls")
	s.sleepers(1)
	if err := first.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = first.Wait() // an interrupted run fails
	second := s.start("--engine", "host", "--any-os", "--example", "quick")
	second.ends(0, "passed")
	if !strings.Contains(second.log.String(), "the database is locked") {
		t.Errorf("nothing says that a container is left:\n%s", &second.log)
	}
	s.sleepers(1)

	beforePodman(`[ "$1" != ps ] || sleep 4`)
	s.start("--engine", "host", "--any-os", "--example", "quick").ends(0, "passed")
	s.sleepers(0)
}
