package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
)

// brokenBy is a test script that fails with one root error, which is one cause in any cell, if a condition holds.
func brokenBy(condition string) string {
	return fmt.Sprintf("%q", `echo $MATRIX_LIB. >>$OUT/ran; if `+condition+
		`; then echo "java.lang.NoSuchMethodError: 'void lib.Table.sort()'"; exit 1; fi`)
}

// floating declares axes that take the latest of what publish has written.
func floating(names ...string) string {
	text := "axes:\n"
	for _, name := range names {
		text += fmt.Sprintf("  %[1]s: {values: [latest], releases: {command: cat $OUT/%[1]s}}\n", name)
	}
	return text
}

func newNights(t *testing.T, matrix string) *nightly {
	t.Parallel()
	n := newNightly(t, t.TempDir())
	n.put(filepath.Join(n.dir, "matrix.yaml"), "version: 1\n"+matrix)
	return n
}

// publish writes a file in $OUT, with a word on each line.
func (n *nightly) publish(name, words string) {
	n.put(filepath.Join(n.out, name), strings.ReplaceAll(words, " ", "\n"))
}

func (n *nightly) remove(name string) {
	if err := os.Remove(filepath.Join(n.out, name)); err != nil {
		n.Fatal(err)
	}
}

func (n *nightly) runs(statuses string, args ...string) *record.Run {
	n.Helper()
	code := 0
	if strings.Contains(statuses, "failed") {
		code = 1
	}
	return n.start(append([]string{"run", "--engine", "host"}, args...)...).ends(code, statuses)
}

// bisects runs a night that bisects and files issues. It checks that no probe runs if every answer is cached.
func (n *nightly) bisects(statuses string, args ...string) *record.Run {
	n.Helper()
	before := len(n.trace("ran"))
	run := n.runs(statuses, append(args, "--bisect", "--github")...)
	probes := len(n.trace("ran")) - before - len(run.Cells)
	isFresh := slices.ContainsFunc(run.Bisects, func(b record.Bisect) bool { return !b.Cached })
	if isFresh != (probes > 0) {
		n.Errorf("%d probes ran for %s", probes, answers(run))
	}
	return run
}

// jobs returns the bisect jobs that a workflow would start after the last run.
func (n *nightly) jobs() (jobs []ciJob) {
	n.Helper()
	p := n.start("report", "--job-matrix")
	_ = p.Wait()
	if err := json.Unmarshal(p.stdout.Bytes(), &jobs); err != nil {
		n.Fatalf("%v\n%s", err, &p.log)
	}
	return jobs
}

// answers says what each cell that has a bisect is told, in the order of the cells.
func answers(run *record.Run) string {
	var all []string
	for _, c := range run.Cells {
		for _, b := range run.Bisects {
			if !b.AnswersFor(c.ID) {
				continue
			}
			words := []string{c.Example, string(b.Outcome)}
			for _, culprit := range b.Culprits {
				words = append(words, culprit.Axis+"="+culprit.FirstBad)
			}
			if b.Cached {
				words = append(words, "cached")
			}
			if b.Withdrawn != nil {
				words = append(words, "withdrawn")
			}
			if b.RetryIn > 0 {
				words = append(words, fmt.Sprint("wait=", b.RetryIn))
			}
			all = append(all, strings.Join(words, " "))
		}
	}
	return strings.Join(all, ", ")
}

func (n *nightly) contains(what, text string, wants ...string) {
	n.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			n.Errorf("%s lacks %q:\n%s", what, want, text)
		}
	}
}

func TestAnAnswerWithNoCulpritIsTriedAgainWithBackOff(t *testing.T) {
	n := newNights(t, floating("lib")+"examples:\n  app: {test: "+brokenBy("[ -e $OUT/outage ] || [ $MATRIX_LIB_MAJOR -ge 3 ]")+"}\n")
	n.publish("lib", "1.0")
	n.runs("passed")
	n.publish("lib", "1.0 2.0 3.0")
	n.publish("outage", "")
	for night, want := range []string{"wait=1", "wait=2", "cached wait=1", "wait=4", "cached wait=3", "cached wait=2"} {
		n.expect(fmt.Sprint("night ", night), answers(n.bisects("failed")), "app baseline-fails "+want)
		n.expect("its jobs", fmt.Sprint(n.jobs()), "[]")
	}
	n.expect("the issue is edited for each try", n.github.TakeWrites(), "create #1, edit #1, edit #1")
	n.contains("the issue", n.github.Issues[0].Body, "try 3", "4 runs after this one")

	// The next try has fresh probes and today's bad end. A workflow plans it on the night on which it is due.
	n.remove("outage")
	n.publish("lib", "1.0 2.0 3.0 4.0")
	n.runs("failed")
	n.expect("the jobs of the last night of waiting", fmt.Sprint(n.jobs()), "[]")
	n.runs("failed")
	jobs := n.jobs()
	if len(jobs) != 1 {
		t.Fatalf("the jobs are %v", jobs)
	}
	run := n.start("bisect", "--new", "--cell", jobs[0].Cell, "--cause", jobs[0].Causes).ends(0, "failed")
	n.expect("the job", answers(run)+" to "+run.Bisects[0].Bad["lib"], "app found lib=3.0 to 4.0")
	n.expect("the jobs after it", fmt.Sprint(n.jobs()), "[]")
	n.expect("the next night", answers(n.bisects("failed")), "app found lib=3.0 cached")
}

func TestARangeIsTriedAgainInAnotherCell(t *testing.T) {
	test := brokenBy("[ $MATRIX_LIB = 2.0 ] && [ $MATRIX_JDK = 11 ] && exit 125; [ $MATRIX_LIB != 1.0 ]")
	n := newNights(t, floating("lib")+"  jdk: [11, 17]\nexamples:\n  app: {test: "+test+"}\n")
	n.publish("lib", "1.0")
	n.runs("passed passed")
	n.publish("lib", "1.0 2.0 3.0")
	n.expect("with 2.0 untestable", answers(n.bisects("failed failed")), "app range lib=3.0 wait=1, app range lib=3.0 wait=1")
	n.expect("the next night", answers(n.bisects("failed failed")), "app found lib=2.0, app found lib=2.0")
}

func TestALaterBreakDoesNotWaitForAnotherCellsNextTry(t *testing.T) {
	test := brokenBy("[ -e $OUT/broken-$MATRIX_JDK ] || [ $MATRIX_JDK$MATRIX_LIB = 213.0 ]")
	n := newNights(t, floating("lib")+"  jdk: [11, 17, 21]\nexamples:\n  app: {test: "+test+"}\n")
	n.publish("lib", "1.0")
	n.runs("passed passed passed")
	n.publish("broken-11", "")
	n.bisects("failed passed passed")
	n.bisects("failed passed passed")
	n.bisects("failed passed passed")
	n.expect("the third try", answers(n.bisects("failed passed passed")), "app baseline-fails wait=4")

	n.publish("lib", "1.0 2.0 3.0")
	n.expect("a cell that a release breaks", answers(n.bisects("failed passed failed")),
		"app baseline-fails cached wait=3, app found lib=3.0")
	n.publish("broken-17", "")
	n.expect("one that fails with no change", answers(n.bisects("failed failed failed")),
		"app baseline-fails cached wait=2, app baseline-fails cached wait=2, app found lib=3.0 cached")
}

func TestCellsThatACulpritDoesNotExplainGetTheirOwnBisect(t *testing.T) {
	n := newNights(t, floating("lib", "tool")+fmt.Sprintf(`examples:
  etl: {axes: [lib], test: %[1]s}
  sql: {axes: [lib], test: %[1]s}
  kernel: {axes: [tool], test: %[2]s}
`, brokenBy("[ $MATRIX_LIB = 2.0 ]"), brokenBy("[ $MATRIX_TOOL != 5.0 ]")))
	n.publish("lib", "1.0")
	n.publish("tool", "5.0")
	n.runs("passed passed passed")
	n.publish("lib", "1.0 2.0")
	n.publish("tool", "5.0 6.0")
	report := filepath.Join(n.out, "report")
	run := n.bisects("failed failed failed", "--junit", report+".xml", "--markdown", report+".md", "--html", report+".html")
	n.expect("one cause", answers(run), "etl found lib=2.0, sql found lib=2.0, kernel found tool=6.0")
	n.expect("its bisects", fmt.Sprint(len(run.Bisects)), "2")
	wants := []string{"LIB 2.0 is the first bad release, for 2 of 3 cells", "TOOL 6.0 is the first bad release, for 1 of 3 cells"}
	n.contains("the page", read(t, report+".html"), wants...)
	n.contains("the summary", read(t, report+".md"), wants...)
	n.contains("the issue", n.github.Issues[0].Body, wants...)
	others, kernel, _ := strings.Cut(read(t, report+".xml"), `<testsuite name="kernel"`)
	if strings.Contains(others, "TOOL 6.0") || strings.Contains(kernel, "LIB 2.0") || !strings.Contains(kernel, "TOOL 6.0") {
		t.Errorf("the test cases have each other's culprits:\n%s\n%s", others, kernel)
	}

	n.publish("lib", "1.0 2.0 3.0")
	n.expect("once lib is mended", answers(n.bisects("passed passed failed")), "kernel found tool=6.0 cached")
	if issue := n.github.Issues[0]; strings.Contains(issue.Title+issue.Body, "LIB 2.0") {
		t.Errorf("the issue still blames lib: %s\n%s", issue.Title, issue.Body)
	}
}

func TestACellThatPassedWithTheCulpritIsNotExplainedByIt(t *testing.T) {
	test := brokenBy(`case "$MATRIX_JDK $MATRIX_LIB" in "11 "[234].0 | "17 4.0") true ;; *) false ;; esac`)
	n := newNights(t, floating("lib")+"  jdk: [11, 17]\nexamples:\n  app: {test: "+test+"}\n")
	n.publish("lib", "1.0")
	n.runs("passed passed")
	n.publish("lib", "1.0 2.0")
	n.expect("the first break", answers(n.bisects("failed passed")), "app found lib=2.0")
	n.expect("JDK 17 never had it, and contradicts nothing", answers(n.bisects("failed passed")), "app found lib=2.0 cached")

	n.publish("lib", "1.0 2.0 3.0 4.0")
	run := n.runs("failed failed")
	n.expect("the report before the bisect", answers(n.start("report", "--github").ends(1, "failed failed")), "app found lib=2.0 cached")
	n.contains("the issue", n.github.Issues[0].Title+n.github.Issues[0].Body, "LIB 2.0 breaks some cells of app", "Not bisected")
	jobs := n.jobs()
	if len(jobs) != 1 || jobs[0].Cell != run.Cells[1].ID {
		t.Fatalf("the jobs are %v", jobs)
	}
	run = n.start("bisect", "--new", "--cell", jobs[0].Cell, "--cause", jobs[0].Causes).ends(0, "failed failed")
	n.expect("the second break", answers(run), "app found lib=2.0 cached, app found lib=4.0")
	n.expect("the jobs after it", fmt.Sprint(n.jobs()), "[]")
	n.expect("the next night", answers(n.bisects("failed failed")), "app found lib=2.0 cached, app found lib=4.0 cached")
}

func TestAFixInALaterReleaseLeavesTheCulpritOfAPinnedCell(t *testing.T) {
	n := newNights(t, `axes:
  lib: {values: [1.0, 3.0, latest], releases: {command: cat $OUT/lib}}
examples:
  app: {test: `+brokenBy("case $MATRIX_LIB in [2346].0) true ;; *) false ;; esac")+"}\n")
	n.publish("lib", "1.0 2.0 3.0 4.0")
	n.expect("the break", answers(n.bisects("passed failed failed")), "app found lib=2.0, app found lib=2.0")
	n.publish("lib", "1.0 2.0 3.0 4.0 5.0")
	n.expect("the fix", answers(n.bisects("passed failed passed")), "app found lib=2.0 cached")
	n.publish("lib", "1.0 2.0 3.0 4.0 5.0 6.0")
	n.expect("a second break", answers(n.bisects("passed failed failed")), "app found lib=2.0 cached, app found lib=6.0")
}

func TestACulpritThatACellPassesWithIsWithdrawn(t *testing.T) {
	test := brokenBy("if [ -e $OUT/later ]; then [ $MATRIX_JDK = 17 ]; else [ $MATRIX_LIB != 1.0 ]; fi")
	n := newNights(t, floating("lib")+"  jdk: [11, 17]\nexamples:\n  app: {test: "+test+"}\n")
	n.publish("lib", "1.0")
	n.runs("passed passed")
	n.publish("lib", "1.0 2.0")
	n.expect("at first", answers(n.bisects("failed failed")), "app found lib=2.0, app found lib=2.0")
	n.contains("the title", n.github.Issues[0].Title, "LIB 2.0")
	n.github.TakeWrites()

	n.publish("later", "")
	passed := n.runs("passed failed").Cells[0]
	run := n.start("report", "--github").ends(1, "passed failed")
	n.expect("the report", answers(run), "app range cached withdrawn wait=1")
	n.expect("the cell that passed", run.Bisects[0].Withdrawn.Cell, passed.ID)
	n.expect("the issue", n.github.TakeWrites(), "edit #1, comment #1")
	if issue := n.github.Issues[0]; strings.Contains(issue.Title+issue.Body, "is the first bad") {
		t.Errorf("the issue still names the culprit: %s\n%s", issue.Title, issue.Body)
	}
	n.expect("the jobs", fmt.Sprint(len(n.jobs())), "1")
	n.expect("the new bisect", answers(n.bisects("passed failed")), "app baseline-fails withdrawn wait=2")
	n.expect("the next night", answers(n.bisects("passed failed")), "app baseline-fails cached withdrawn wait=1")
}

func TestAnIssueDropsACulpritWhoseCellsAllPass(t *testing.T) {
	n := newNights(t, floating("lib")+fmt.Sprintf("examples:\n  etl: {test: %s}\n  kernel: {axes: [], test: %s}\n",
		brokenBy("[ $MATRIX_LIB = 2.0 ]"), brokenBy("true")))
	n.publish("lib", "1.0")
	n.runs("passed failed")
	n.publish("lib", "1.0 2.0")
	n.expect("kernel has no good end", answers(n.bisects("failed failed")), "etl found lib=2.0")
	n.expect("and so no job", fmt.Sprint(n.jobs()), "[]")
	n.publish("lib", "1.0 2.0 3.0")
	n.expect("once lib is mended", answers(n.bisects("passed failed")), "")
	if issue := n.github.Issues[0]; strings.Contains(issue.Title+issue.Body, "LIB 2.0") {
		t.Errorf("the issue still blames lib: %s\n%s", issue.Title, issue.Body)
	}
}

func TestAProjectCommitExplainsOnlyTheExamplesThatItChanged(t *testing.T) {
	n := newNights(t, floating("lib")+fmt.Sprintf(`examples:
  etl: {dir: etl, test: %[1]s}
  kernel: {dir: kernel, test: %[2]s}
`, brokenBy("[ -e mistake ]"), brokenBy("[ $MATRIX_LIB != 1.0 ]")))
	commit := func(script string) {
		needs(t, "host", "sh", "-ec", `cd "$0"; `+script+"; git add .; git -c user.name=T -c user.email=t@example.invalid commit -qm change", n.dir)
	}
	commit("git init -q; mkdir etl kernel; touch etl/a kernel/a")
	n.publish("lib", "1.0")
	n.runs("passed passed")
	commit("touch etl/mistake")
	n.publish("lib", "1.0 2.0")
	run := n.bisects("failed failed")
	n.expect("the night", answers(run), "etl found project="+run.Commit+", kernel found lib=2.0")
	commit("touch etl/b kernel/b")
	n.expect("after another commit", answers(n.bisects("failed failed")), "etl found project="+run.Commit+" cached, kernel found lib=2.0 cached")
}
