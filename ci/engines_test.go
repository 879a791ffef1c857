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
		if err := os.WriteFile(filepath.Join(s.out, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	s.env = []string{"PATH=" + s.out + ":" + os.Getenv("PATH"), "_EXPERIMENTAL_DAGGER_CLI_BIN="}
	p := s.start()
	if run := p.ends(0, "passed"); run.Engine != "podman" || !strings.Contains(p.log.String(), "waiting for podman") {
		t.Errorf("the engine is %s (%s)\n%s", run.Engine, run.EngineReason, &p.log)
	}
}
