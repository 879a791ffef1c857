package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"faultline/internal/record"
)

// newReleases returns a site with the releases 1 to n of lib, and one example with these keys.
func newReleases(t *testing.T, n int, keys ...string) *site {
	t.Parallel()
	return newSite(t, releasesMatrix(n, keys...))
}

func releasesMatrix(n int, keys ...string) string {
	var releases []string
	for i := range n {
		releases = append(releases, strconv.Itoa(i+1))
	}
	return fmt.Sprintf("axes:\n  lib: {values: [%d], releases: [%s]}\nexamples:\n  app:\n    %s\n",
		n, strings.Join(releases, ", "), strings.Join(keys, "\n    "))
}

// script returns an example's key with a script as its value.
func script(key, text string) string { return fmt.Sprintf("%s: %q", key, text) }

// failsIf is a script that fails, with no name of a test, if a condition holds.
func failsIf(condition string) string {
	return `if ` + condition + `; then echo "java.lang.IllegalStateException: wrong sum"; exit 1; fi`
}

// bisect searches from the first release to the one in the matrix.
func (s *site) bisect(args ...string) record.Bisect {
	s.Helper()
	p := s.start(append([]string{"bisect", "--engine", "host", "--example", "app", "--good", "lib=1", "--bad", "lib=latest"}, args...)...)
	_ = p.Wait()
	var b record.Bisect
	if err := json.Unmarshal(p.stdout.Bytes(), &b); err != nil {
		s.Fatalf("%v\n%s", err, &p.log)
	}
	return b
}

func (s *site) names(b record.Bisect, firstBad string) {
	s.Helper()
	if b.Outcome != record.Found || b.Culprits[0].FirstBad != firstBad {
		s.Fatalf("the bisect ended as %s with %+v, want the release %s\n%v\n%+v", b.Outcome, b.Culprits, firstBad, b.Notes, b.Trail)
	}
}

func (s *site) namesNone(b record.Bisect, want record.Outcome) {
	s.Helper()
	if b.Outcome != want || len(b.Culprits) > 0 {
		s.Fatalf("the bisect ended as %s with %+v, want %s\n%+v", b.Outcome, b.Culprits, want, b.Trail)
	}
}

func (s *site) follows(b record.Bisect, want string) {
	s.Helper()
	if got := fmt.Sprint(b.Follows); got != "&{"+want+"}" {
		s.Errorf("the failure follows %s, want %s\n%v\n%+v", got, want, b.Notes, b.Trail)
	}
}

func TestABadBuildIsNoCulprit(t *testing.T) {
	const firstIsBad = `echo $MATRIX_LIB >>$OUT/builds; [ $(wc -l <$OUT/builds) != 1 ] || touch bad`
	for name, build := range map[string]string{
		"build":      script("build", firstIsBad),
		"setup step": "setup: [{axes: [lib], " + script("run", firstIsBad) + "}]",
	} {
		t.Run(name, func(t *testing.T) {
			s := newReleases(t, 2, build, script("test", failsIf("[ -e bad ]")))
			if b := s.bisect("--max-probes", "20"); b.Outcome == record.Found || len(s.trace("builds")) != b.Probes {
				t.Errorf("the bisect ended as %s, with %d probes on the builds %v", b.Outcome, b.Probes, s.trace("builds"))
			}
		})
	}
}

func TestASetupStepThatNoSuspectReachesStaysCached(t *testing.T) {
	s := newReleases(t, 2, `setup: [{run: echo x >>$OUT/setups}]`, script("test", failsIf("[ $MATRIX_LIB = 2 ]")))
	s.names(s.bisect(), "2")
	if n := len(s.trace("setups")); n != 1 {
		t.Errorf("the setup step ran %d times", n)
	}
}

func TestABadSpellIsNoCulprit(t *testing.T) {
	for _, spells := range []string{"x...xxxxx", "x.....xxxxx", "x.xxx", "x.x", "xxxxx"} {
		t.Run(spells, func(t *testing.T) {
			inSpell := `echo >>$OUT/runs; ` + failsIf(`[ "$(echo `+spells+` | cut -c$(wc -l <$OUT/runs))" = x ]`)
			s := newReleases(t, 2, script("test", "echo $MATRIX_LIB; "+inSpell))
			if b := s.bisect("--max-probes", "25"); b.Outcome == record.Found {
				t.Errorf("the bisect named %+v", b.Culprits)
			}
		})
	}
}

func TestAFailureThatFollowsADevice(t *testing.T) {
	onDevices := func(t *testing.T, condition string, args ...string) (*site, record.Bisect) {
		s := newReleases(t, 8, "gpu: 1", script("test", "echo $MATRIX_LIB; "+failsIf(condition)))
		s.env = []string{"FAULTLINE_GPU_LOCKS=" + t.TempDir()}
		return s, s.bisect(append(args, "--gpus", "GPU-a,GPU-b")...)
	}
	t.Run("whatever the version", func(t *testing.T) {
		s, b := onDevices(t, "[ $CUDA_VISIBLE_DEVICES = GPU-a ]")
		s.namesNone(b, record.BothFlaky)
		s.follows(b, "device [GPU-a] [GPU-b]")
	})
	t.Run("in two lanes", func(t *testing.T) {
		s, b := onDevices(t, "[ $CUDA_VISIBLE_DEVICES = GPU-a ]", "--lanes", "2")
		s.namesNone(b, record.BothFlaky)
		s.follows(b, "device [GPU-a] [GPU-b]")
	})
	t.Run("from one release on", func(t *testing.T) {
		s, b := onDevices(t, "[ $CUDA_VISIBLE_DEVICES = GPU-a ] && [ $MATRIX_LIB -ge 5 ]")
		s.names(b, "5")
		s.follows(b, "device [GPU-a] [GPU-b]")
	})
	t.Run("or does not", func(t *testing.T) {
		s, b := onDevices(t, "[ $MATRIX_LIB -ge 5 ]")
		s.names(b, "5")
		seen := map[string]bool{}
		for _, p := range b.Trail {
			seen[p.Values["lib"]+" "+strings.Join(p.Devices, "")] = true
		}
		if b.Follows != nil || !seen["4 GPU-a"] || !seen["4 GPU-b"] || !seen["5 GPU-a"] || !seen["5 GPU-b"] {
			t.Errorf("the failure follows %v, and the probes were %v", b.Follows, seen)
		}
		if b.GPUTime <= 0 || b.Seconds < b.GPUTime {
			t.Errorf("it cost %+v", b.Cost)
		}
	})
}

func TestAFailureThatFollowsTheDriver(t *testing.T) {
	s := newReleases(t, 2, "gpu: 1", script("test", "echo $MATRIX_LIB; "+failsIf("[ $CUDA_VISIBLE_DEVICES = GPU-new ]")))
	s.env = []string{"FAULTLINE_GPU_LOCKS=" + t.TempDir()}
	s.start("run", "--engine", "host", "--gpus", "GPU-old:9.0:535.1").ends(0, "passed")
	b := s.start("run", "--engine", "host", "--gpus", "GPU-new:9.0:570.2", "--bisect").ends(1, "failed").Bisects[0]
	s.namesNone(b, record.BaselineFails)
	s.follows(b, "driver [570.2] [535.1]")
}

func TestAFailureThatFollowsTheRunner(t *testing.T) {
	t.Parallel()
	s := newSite(t, "axes: {jdk: [11, 17]}\nexamples:\n  app: {"+script("test", "echo $MATRIX_JDK; "+failsIf("[ $RUNNER_NAME = hot ]"))+"}\n")
	s.env = []string{"RUNNER_NAME=cool"}
	s.start("run", "--engine", "host").ends(0, "passed passed")
	s.env = []string{"RUNNER_NAME=hot"}
	s.start("run", "--engine", "host").ends(1, "failed failed")
	s.env = []string{"RUNNER_NAME=cool"}
	b := s.start("bisect", "--new", "--engine", "host").ends(1, "failed failed").Bisects[0]
	s.namesNone(b, record.NotReproduced)
	s.follows(b, "runner [hot] [cool]")
}

func TestNightsAndCellsLeaveLittleToConfirm(t *testing.T) {
	n := newNights(t, floating("lib")+"  jdk: [11, 17, 21]\nexamples:\n  app: {test: "+brokenBy("[ $MATRIX_LIB = 2.0 ] && [ -n $MATRIX_JDK ]")+"}\n")
	n.publish("lib", "1.0")
	for range 10 {
		n.runs("passed passed passed")
	}
	n.publish("lib", "1.0 2.0")
	b := n.bisects("failed failed failed").Bisects[0]
	n.names(b, "2.0")
	if b.Probes > 4 || b.Confidence < 0.99 {
		t.Errorf("it took %d probes to be %v sure", b.Probes, b.Confidence)
	}
}

func TestAProbeThatHangsIsStoppedEarly(t *testing.T) {
	n := newNights(t, floating("lib")+"examples:\n  app: {timeout: 15s, "+script("test", "[ $MATRIX_LIB = 1.0 ] || sleep 600")+"}\n")
	n.publish("lib", "1.0")
	n.runs("passed")
	n.publish("lib", "1.0 2.0")
	b := n.runs("failed", "--bisect", "--max-probes", "1").Bisects[0]
	hung := b.Trail[len(b.Trail)-1]
	if hung.Result != record.ProbeBad || hung.StoppedAfter == 0 {
		t.Errorf("the probes were %+v", b.Trail)
	}
	if !slices.ContainsFunc(b.Notes, func(note string) bool { return strings.Contains(note, "stopped before their time-out") }) {
		t.Errorf("the notes are %q", b.Notes)
	}
}

// Each of the first four tests waits until all four have begun.
func TestLanesRunAtOnce(t *testing.T) {
	meet := `echo >>$OUT/begun; while [ $(wc -l <$OUT/begun) -lt 4 ]; do sleep 0.05; done; `
	s := newReleases(t, 64, "timeout: 2m", script("test", meet+failsIf("[ $MATRIX_LIB -ge 41 ]")))
	b := s.bisect("--lanes", "4", "--jobs", "4")
	s.names(b, "41")
	if b.Failure.Kind == record.Timeout {
		t.Error("the lanes never met")
	}
}

// The test on the only GPU waits until another probe has been built.
func TestLanesBuildWhileTheGPUTests(t *testing.T) {
	awaitBuild := `while [ $(wc -l <$OUT/built) -lt 2 ]; do sleep 0.05; done; `
	s := newReleases(t, 8, "timeout: 2m", "gpu: 1", script("build", "echo >>$OUT/built"), script("test", awaitBuild+failsIf("[ $MATRIX_LIB -ge 3 ]")))
	s.env = []string{"FAULTLINE_GPU_LOCKS=" + t.TempDir()}
	b := s.bisect("--lanes", "2", "--jobs", "1", "--gpus", "GPU-a")
	s.names(b, "3")
	if b.Failure.Kind == record.Timeout {
		t.Error("nothing was built during the first test")
	}
}
