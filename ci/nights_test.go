package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/reporters/github/githubtest"
)

// nightly is a site whose runs bisect, and publish to a local server.
type nightly struct {
	*site
	github *githubtest.Server
}

func newNightly(t *testing.T, project string) *nightly {
	n := &nightly{&site{T: t, dir: t.TempDir(), out: t.TempDir()}, githubtest.New(t)}
	if err := os.CopyFS(n.dir, os.DirFS(project)); err != nil {
		t.Fatal(err)
	}
	for name, value := range n.github.Env() {
		n.env = append(n.env, name+"="+value)
	}
	return n
}

// night publishes the releases of lib, and runs.
func (n *nightly) night(releases string, code int, statuses string, args ...string) *record.Run {
	n.Helper()
	n.put(filepath.Join(n.dir, "releases.txt"), strings.ReplaceAll(releases, " ", "\n"))
	return n.start(append([]string{"run", "--engine", "host", "--strict", "--bisect", "--github"}, args...)...).ends(code, statuses)
}

func (n *nightly) expect(what, got, want string) {
	n.Helper()
	if got != want {
		n.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// culprits lists the first bad release of each bisect that was not answered from the store.
func culprits(run *record.Run) string {
	var found []string
	for _, b := range run.Bisects {
		switch {
		case b.Cached:
		case b.Outcome != record.Found:
			found = append(found, fmt.Sprint(b.Example, " ", b.Outcome, b.Notes, b.Trail))
		default:
			found = append(found, b.Example+" "+b.Culprits[0].FirstBad)
		}
	}
	slices.Sort(found)
	return strings.Join(found, ", ")
}

// trends lists the different trends of a cell's failures, in order.
func trends(c record.Cell) string {
	var all []string
	for _, f := range c.Failures {
		all = append(all, fmt.Sprintf("%s allowed=%t", f.Trend, f.Allowed))
	}
	return strings.Join(slices.Compact(all), ", ")
}

// The test breaks on lib 3 and 4, and again from 7. tool moves too, and is innocent.
func TestFiveNights(t *testing.T) {
	t.Parallel()
	n := newNightly(t, t.TempDir())
	n.put(filepath.Join(n.dir, "matrix.yaml"), `version: 1
axes:
  jdk: [11, 17]
  lib: {values: [latest], releases: {command: cat releases.txt}}
  tool: {values: [latest], releases: {command: cat releases.txt}}
examples:
  udf:
    dir: app
    test: 'case $MATRIX_LIB in 3 | 4 | 7) echo "java.lang.NoSuchMethodError: org.lib.Table.join ##[error] $GITHUB_TOKEN"; exit 1; esac'
`)
	write(t, filepath.Join(n.dir, "app", "Main.java"), "")
	for _, night := range []struct{ releases, status, trend, culprit, writes string }{
		{"1", "passed", "", "", ""},
		{"1 2 3 4", "failed", "new", "udf 3", "create #1"},
		{"1 2 3 4", "failed", "ongoing", "", ""},
		{"1 2 3 4 5", "passed", "fixed", "", "close #1, comment #1"},
		{"1 2 3 4 5 6 7", "failed", "back", "udf 7", "reopen #1, comment #1"},
	} {
		run := n.night(night.releases, map[string]int{"failed": 1}[night.status], night.status+" "+night.status)
		n.expect("the trend", string(run.Cells[0].Past.Trend), night.trend)
		n.expect("the culprit", culprits(run), night.culprit)
		n.expect("GitHub", n.github.TakeWrites(), night.writes)
	}
	if body := n.github.Issues[0].Body; strings.Contains(body, githubtest.Token) || strings.Contains(body, "##[") {
		t.Errorf("the token or a workflow command is in:\n%s", body)
	}

	// The history is lost.
	if err := os.RemoveAll(filepath.Join(n.dir, ".faultline")); err != nil {
		t.Fatal(err)
	}
	n.night("1 2 3 4 5 6 7 8", 0, "passed passed")
	n.expect("fixed, with no history", n.github.TakeWrites(), "close #1, comment #1")
}

// Each project has a test "join" that lib 1.1 breaks for good, and a test "sum" that 1.3 breaks and 1.5 mends.
// It runs as two examples: one with its reports, and one with only its log.
func TestASecondBreakWhileTheFirstIsAllowed(t *testing.T) {
	for name, runner := range map[string]struct{ needs, program, prepare, test, reports string }{
		"pytest": {"pytest", "pytest", "", "pytest -p no:cacheprovider --junitxml=r.xml", "r.xml"},
		"ctest":  {"host", "ctest", "", "ctest --output-on-failure --output-junit r.xml", "r.xml"},
		"surefire": {"maven", "mvn", "MATRIX_LIB=1.0 mvn -B test; rm -r target/surefire-reports",
			"MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B -o surefire:test", "target/surefire-reports"},
		"scalatest": {"maven", "mvn",
			`mvn -B dependency:copy-dependencies -DoutputDirectory="$OUT"; java -cp "$OUT/*" scala.tools.nsc.Main -usejavacp *.scala`,
			`java -cp "$OUT/*:." org.scalatest.tools.Runner -s shop.TotalsSuite -o -u reports`, "reports/*.xml"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if runner.program == "mvn" {
				testenv.Slow(t)
			}
			testenv.NeedProgram(t, runner.needs, runner.program)
			n := newNightly(t, "testdata/runners/"+name)
			prepare := exec.CommandContext(t.Context(), "sh", "-ec", runner.prepare)
			prepare.Dir = n.dir
			prepare.Env = append(os.Environ(), "OUT="+n.out)
			if out, err := prepare.CombinedOutput(); err != nil {
				testenv.Need(t, runner.needs, fmt.Errorf("%w: %s", err, out))
			}
			define := func(rules string) {
				n.put(filepath.Join(n.dir, "matrix.yaml"), fmt.Sprintf(`version: 1
axes:
  lib: {values: [latest], releases: {command: cat releases.txt}}
examples:
  logged: {test: %[1]q, allow-failure: [%[3]s]}
  reported: {test: %[1]q, reports: [%[2]q], allow-failure: [%[3]s]}
`, runner.test, runner.reports, rules))
			}
			// The tests are steady, so few probes will do.
			night := func(releases string, code int, statuses string) *record.Run {
				return n.night(releases, code, statuses, "--confidence", "0.6")
			}

			define("")
			night("1.0", 0, "passed passed")
			first := night("1.0 1.1", 1, "failed failed")
			n.expect("the first break", culprits(first), "logged 1.1, reported 1.1")
			n.expect("its issues", n.github.TakeWrites(), "create #1, create #2")

			define(`{test: "*join*"}`)
			allowed := night("1.0 1.1", 0, "allowed allowed")
			n.expect("once it is allowed", culprits(allowed)+n.github.TakeWrites(), "")

			second := night("1.0 1.1 1.2 1.3 1.4", 1, "failed failed")
			for _, c := range second.Cells {
				n.expect(c.Example, trends(c), "new allowed=false, ongoing allowed=true")
			}
			// pytest's sum fails with an error that names a key, and so is one cause in both examples.
			issues := "create #3, create #4"
			bisects := "logged 1.3, reported 1.3"
			if name == "pytest" {
				issues = "create #3"
				bisects = "logged 1.3"
			}
			n.expect("the second break", culprits(second), bisects)
			n.expect("its issues", n.github.TakeWrites(), issues)

			night("1.0 1.1 1.2 1.3 1.4 1.5", 0, "allowed allowed")
			for _, issue := range n.github.Issues {
				if isFirstBreak := issue.Number <= 2; (issue.State == "open") != isFirstBreak {
					t.Errorf("%q is %s", issue.Title, issue.State)
				}
			}
		})
	}
}

// The first release stored two nights of format1-several, with their bisects and issues. Its cells have several failing
// tests, one has a random message, and two that die in silence share a signature of scheme 1.
func TestAnUpgradeFilesNothingAndRepeatsNoBisect(t *testing.T) {
	n := newNightly(t, "testdata/format1-several")
	data, err := os.ReadFile(filepath.Join(n.dir, "issues.json"))
	if err == nil {
		err = json.Unmarshal(data, &n.github.Issues)
	}
	if err != nil {
		t.Fatal(err)
	}
	const statuses = "failed failed failed failed failed allowed"
	night := func(releases string) *record.Run { return n.night(releases, 1, statuses, "--state", "state") }

	run := night("1.0 2.0 3.0")
	for _, c := range run.Cells {
		n.expect(c.Example, trends(c), fmt.Sprintf("ongoing allowed=%t", c.Example == "known"))
	}
	// The stored bisect is etl's, and its culprit is wrong for kernel. That of random named none, and is tried again.
	n.expect("bisects", culprits(run), "kernel 3.0, random 2.0")
	slices.Sort(n.github.Writes)
	n.expect("the markers get the new signatures", n.github.TakeWrites(), "comment #3, edit #1, edit #2, edit #3, edit #4")
	n.expect("the next night", culprits(night("1.0 2.0 3.0"))+n.github.TakeWrites(), "")

	run = night("1.0 2.0 3.0 4.0")
	n.expect("a new break", culprits(run), "sums 4.0")
	n.expect("its issue", n.github.TakeWrites(), "create #5")
}
