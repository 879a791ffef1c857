package main

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"faultline/internal/record"
	"faultline/internal/testenv"
)

type step struct{ Name, Run string }

func readYAML(t *testing.T, name string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(read(t, name)), into); err != nil {
		t.Fatal(err)
	}
}

func actionSteps(t *testing.T) []step {
	var action struct{ Runs struct{ Steps []step } }
	readYAML(t, "../action.yml", &action)
	return action.Runs.Steps
}

// runActionStep runs the script of one of the action's steps, as the runner does.
func runActionStep(t *testing.T, name, dir string, env ...string) (string, error) {
	steps := actionSteps(t)
	script := steps[slices.IndexFunc(steps, func(s step) bool { return s.Name == name })].Run
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir = dir
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestTheActionPassesItsArgumentsAsWords(t *testing.T) {
	s := newSite(t, "axes: {jdk: [11, 17, 21]}\nexamples: {udf: {test: 'true'}}")
	out, err := runActionStep(t, "Run Faultline", s.dir, "ARGS=plan --example udf\n--only 'jdk=>=17 <21' --out $(plan);*.json")
	if plan, _ := record.Read(filepath.Join(s.dir, "$(plan);*.json")); err != nil || plan == nil || len(plan.Cells) != 1 {
		t.Errorf("%v\n%s", err, out)
	}
}

// The server has small stand-ins at the paths of the real releases.
func TestTheActionInstallsOnlyWhatHasItsChecksum(t *testing.T) {
	for _, program := range []string{"curl", "sha256sum"} {
		testenv.NeedProgram(t, "host", program)
	}
	made := t.TempDir()
	write(t, filepath.Join(made, "dagger"), "#!/bin/sh\necho installed\n")
	sh(t, made, "tar -czf dagger.tar.gz dagger")
	// Only what the script needs is on this PATH, and so no conda client.
	sh(t, made, `mkdir bin; for p in bash grep dirname mktemp rm curl sha256sum mkdir tar gzip cp chmod; do ln -s "$(command -v $p)" bin; done`)
	pinned := read(t, "../action/downloads.txt")

	for program, c := range map[string]struct{ step, file string }{
		"dagger":     {"Install Dagger", "dagger.tar.gz"},
		"micromamba": {"Provide a conda client", "dagger"},
	} {
		entry := regexp.MustCompile(`(?m)^` + program + ` Linux-X64 (\w{64}) (.*)`).FindStringSubmatch(pinned)
		mux := http.NewServeMux()
		mux.HandleFunc("GET /"+entry[2], func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, filepath.Join(made, c.file)) })
		server := httptest.NewServer(mux)
		defer server.Close()
		install := func(checksum, arch string) (isInstalled bool, out string, err error) {
			dir := t.TempDir()
			write(t, filepath.Join(dir, "action/install.sh"), read(t, "../action/install.sh"))
			write(t, filepath.Join(dir, "action/downloads.txt"), strings.Replace(pinned, entry[1], checksum, 1))
			out, err = runActionStep(t, c.step, dir, "PATH="+filepath.Join(made, "bin"), "GITHUB_ACTION_PATH="+dir, "RUNNER_TEMP="+dir,
				"RUNNER_OS=Linux", "RUNNER_ARCH="+arch, "FAULTLINE_GITHUB_MIRROR="+server.URL)
			said, _ := exec.Command(filepath.Join(dir, "faultline-bin", program)).Output()
			return string(said) == "installed\n", out, err
		}
		right := fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, filepath.Join(made, c.file)))))
		if isInstalled, out, err := install(right, "X64"); !isInstalled || err != nil {
			t.Errorf("%s was not installed: %v\n%s", program, err, out)
		}
		for arch, want := range map[string]string{"X64": "should be " + entry[1], "X86": "install it on the runner"} {
			// Dagger was asked for. A conda client may not be needed.
			isInstalled, out, err := install(entry[1], arch)
			if isInstalled || !strings.Contains(out, want) || (err != nil) != (program == "dagger") {
				t.Errorf("%s on %s: installed %v, %v\n%s", program, arch, isInstalled, err, out)
			}
		}
	}
}

func TestTheActionsDaggerIsTheSDKs(t *testing.T) {
	version := regexp.MustCompile(`dagger\.io/dagger (\S+)`).FindStringSubmatch(read(t, "../go.mod"))[1]
	for _, line := range regexp.MustCompile(`(?m)^dagger .*`).FindAllString(read(t, "../action/downloads.txt"), -1) {
		if !strings.Contains(line, "/"+version+"/dagger_"+version+"_") {
			t.Errorf("the SDK is %s, but action/downloads.txt has %s", version, line)
		}
	}
}

func TestWorkflowsAreClean(t *testing.T) {
	files, _ := filepath.Glob("../.github/workflows/*.yml")
	steps := actionSteps(t)
	for _, file := range files {
		var w struct {
			Jobs map[string]struct{ Steps []step }
		}
		readYAML(t, file, &w)
		for _, job := range w.Jobs {
			steps = append(steps, job.Steps...)
		}
	}
	for _, step := range steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is pasted into a script:\n%s", step.Run)
		}
	}
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip(err)
	}
	cmd := exec.Command("actionlint")
	cmd.Dir = ".."
	for _, file := range files {
		cmd.Args = append(cmd.Args, strings.TrimPrefix(file, "../"))
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("actionlint: %v\n%s", err, out)
	}
}
