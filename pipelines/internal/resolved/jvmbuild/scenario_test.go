package jvmbuild_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/resolved/maven/maventest"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

// Both tools build a project that asks for these, and print "got ID" for each jar on its class path:
//
//	a:float [1.0,2.0), which needs b:deep [1.0,2.0)    a:widened [1.0,3.0)    a:fixed 2.0, as does the plugin
//	a:night 1.0-SNAPSHOT                               a:built 1.0            z:core 2.0 and z:util 2.0
const (
	firstNight  = "1.0-20261228.101500-1"
	secondNight = "1.0-20261229.101500-2"
	builtCommit = "1.1-SNAPSHOT"
)

// scenario is one tool's project on two nights.
type scenario struct {
	*resolvedtest.Project
	t          *testing.T
	repository *maventest.Repository
	plugin     string // its name
}

func artifact(id string, needs ...string) maventest.Artifact {
	return maventest.Artifact{ID: id, Needs: needs}
}

func newRepository(t *testing.T, dir string) *maventest.Repository {
	repository := maventest.At(t, dir)
	repository.Publish(
		artifact("b:deep:1.0"), artifact("a:float:1.0", "b:deep:[1.0,2.0)"),
		artifact("a:widened:1.0"), artifact("a:widened:2.0"),
		artifact("a:fixed:1.0"), artifact("a:fixed:2.0"),
		artifact("a:night:"+firstNight), artifact("a:built:1.0"),
		artifact("z:util:1.0"), artifact("z:core:1.0", "z:util:1.0"),
		artifact("z:util:2.0"), artifact("z:core:2.0", "z:util:2.0"),
	)
	return repository
}

// launcher returns a project's own script that starts a tool.
func launcher(program, download string) string {
	return fmt.Sprintf("#!/bin/sh\n# A real one would download %s.\nexec \"%s\" \"$@\"\n", download, program)
}

// installCommit begins a script. It does what the user's `mvn install` would have, in an earlier step.
const installCommit = `mkdir -p "$FAULTLINE_PRIVATE/built" && cp -R installed "$FAULTLINE_PRIVATE/built/maven"`

func newScenario(t *testing.T, repository *maventest.Repository, plugin string, files map[string]string) scenario {
	project := resolvedtest.New(t, files)
	maventest.At(t, filepath.Join(project.Dir, "installed")).Publish(artifact("a:built:" + builtCommit))
	return scenario{project, t, repository, plugin}
}

// see runs the first night, whose build fails after it has resolved.
func (s scenario) see(from string) resolvedtest.Result {
	s.t.Helper()
	result := s.Run()
	s.got(result, "a:float:1.0", "b:deep:1.0", "a:widened:2.0", "a:fixed:2.0", "a:night:"+firstNight, "z:util:2.0")
	s.has(result, "a:float", record.Package{Version: "1.0", Asked: "[1.0,2.0)"})
	s.has(result, "b:deep", record.Package{Version: "1.0", Asked: "[1.0,2.0)", Via: "maven:a:float"})
	s.has(result, "a:night", record.Package{Version: firstNight, Asked: "1.0-SNAPSHOT"})
	s.has(result, "z:util", record.Package{Version: "2.0", TiedTo: []string{"maven:z:core"}})
	s.has(result, "a:fixed", record.Package{Version: "2.0"})
	s.versions(result, s.plugin, "2.0")
	for _, p := range result.Env.Resolved {
		if strings.HasPrefix(p.Name, "maven:own:") || strings.Contains(p.Name, "unspecified") {
			s.t.Errorf("%s is the build's own", p.Name)
		}
		if p.Name == "maven:a:float" && !slices.Contains(p.From, from) {
			s.t.Errorf("a:float is from %q, want %s", p.From, from)
		}
	}
	return result
}

// hold runs the second night, when all that floats has moved and the first night's build is gone.
func (s scenario) hold(more ...record.Hold) resolvedtest.Result {
	s.t.Helper()
	s.repository.Publish(artifact("b:deep:1.1"), artifact("a:float:1.1"), artifact("a:night:"+secondNight))
	s.repository.Remove("a:night:" + firstNight)
	s.Refresh = true
	result := s.Run(append(more,
		record.Hold{Name: "maven:a:float", Version: "1.0", Mode: record.Prefer, Asked: "[1.0, 2.0)"},
		record.Hold{Name: "maven:b:deep", Version: "1.0", Mode: record.Prefer, Asked: "[1.0,2.0)"},
		record.Hold{Name: "maven:a:night", Version: firstNight, Mode: record.Prefer, Asked: "1.0-SNAPSHOT"},
		record.Hold{Name: "maven:a:widened", Version: "1.0", Mode: record.Prefer, Asked: "[1.0,2.0)"},
		record.Hold{Name: "maven:a:fixed", Version: "1.0", Mode: record.Require},
		record.Hold{Name: "maven:z:core", Version: "1.0", Mode: record.Override, Replaces: []string{"2.0"}},
		record.Hold{Name: "maven:a:built", Version: "1.0", Mode: record.Override, Commit: &record.Commit{Hash: "abc"}},
	)...)
	s.got(result, "a:float:1.0", "b:deep:1.0", "a:night:"+firstNight, "a:widened:2.0", "a:fixed:1.0", "z:core:1.0", "z:util:1.0",
		"a:built:"+builtCommit)
	s.has(result, "a:float", record.Package{Version: "1.0", Asked: "[1.0,2.0)"})
	s.has(result, "a:night", record.Package{Version: firstNight, Asked: "1.0-SNAPSHOT"})
	s.versions(result, "a:fixed", "1.0", "2.0") // the plugin keeps its own
	return result
}

// inContainer returns a matrix file that runs a script in an image with both tools.
func inContainer(t *testing.T, script string) string {
	const image = "localhost/debian:12"
	resolvedtest.NeedPodman(t, image)
	testenv.NeedProgram(t, "conda", "micromamba")
	return fmt.Sprintf(`
version: 1
channels: [conda-forge]
examples:
  a: {image: %s, conda: [openjdk=17, gradle=9.3.1, sbt=1.12.6], test: %q}`, image, script)
}

// holdInPodman sees and holds in one run, with the repository as a folder of the project.
func (s scenario) holdInPodman() {
	s.t.Helper()
	if err := os.CopyFS(filepath.Join(s.Dir, "repository"), os.DirFS(s.repository.Dir)); err != nil {
		s.t.Fatal(err)
	}
	s.Engine = "podman"
	result := s.Run(record.Hold{Name: "maven:z:core", Version: "1.0", Mode: record.Require})
	s.got(result, "z:core:1.0", "z:util:1.0")
	s.versions(result, "z:util", "1.0")
	s.has(result, "a:night", record.Package{Version: firstNight, Asked: "1.0-SNAPSHOT"})
	for _, p := range result.Packages("maven:a:night") {
		if !slices.Contains(p.From, "work/repository") {
			s.t.Errorf("a:night is from %q, want the project's folder", p.From)
		}
	}
}

// got checks the class path that the build printed.
func (s scenario) got(result resolvedtest.Result, ids ...string) {
	s.t.Helper()
	for _, id := range ids {
		if !strings.Contains(result.Text, "got "+id+"\n") {
			s.t.Fatalf("the build did not get %s:\n%s", id, result.Text)
		}
	}
}

func (s scenario) versions(result resolvedtest.Result, module string, want ...string) {
	s.t.Helper()
	if got := result.Versions("maven:" + module); !slices.Equal(got, want) {
		s.t.Errorf("%s is recorded at %q, want %q", module, got, want)
	}
}

// has checks the one version of a module that was recorded.
func (s scenario) has(result resolvedtest.Result, module string, want record.Package) {
	s.t.Helper()
	s.versions(result, module, want.Version)
	for _, got := range result.Packages("maven:" + module) {
		if got.Asked != want.Asked || got.Via != want.Via || !slices.Equal(got.TiedTo, want.TiedTo) {
			s.t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
