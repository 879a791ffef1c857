package triage

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A tally is what the runners in a log say of their tests.
type tally struct {
	run, failed, skipped int
	passed               []string // those that are named
}

// The runners' last lines. A count's group is named for what it counts.
var summaries = []struct {
	literal string
	re      *regexp.Regexp
}{
	{"Tests run: ", regexp.MustCompile(`^Tests run: (?P<all>\d+), Failures: (?P<failed>\d+), Errors: (?P<failed>\d+), Skipped: (?P<skipped>\d+)(?:, Flakes: \d+)?$`)},
	{"Tests: succeeded", regexp.MustCompile(`^Tests: succeeded (?P<passed>\d+), failed (?P<failed>\d+), canceled (?P<skipped>\d+), ignored (?P<skipped>\d+)`)},
	{" completed, ", regexp.MustCompile(`^(?P<all>\d+) tests? completed, (?P<failed>\d+) failed(?:, (?P<skipped>\d+) skipped)?`)},
	{"[  PASSED  ]", regexp.MustCompile(`^\[  PASSED  \] (?P<passed>\d+) test`)},
	{"[  FAILED  ]", regexp.MustCompile(`^\[  FAILED  \] (?P<failed>\d+) test`)},
	{"Ran ", regexp.MustCompile(`^Ran (?P<run>\d+) tests? in `)},
	{"FAILED (", regexp.MustCompile(`^FAILED \((?:failures=(?P<among>\d+))?(?:, )?(?:errors=(?P<among>\d+))?`)},
}

var (
	ctestSummary  = regexp.MustCompile(`^\d+% tests passed(?:, (?P<among>\d+) tests? failed)? out of (?P<run>\d+)`)
	pytestSummary = regexp.MustCompile(`^(?:=+ )?\d+ (?:failed|passed|skipped|errors?|deselected|x\w+)\b.* in [\d.]+ ?s`)
	pytestCount   = regexp.MustCompile(`(?P<passed>\d+) x?passed|(?P<failed>\d+) (?:failed|error)|(?P<skipped>\d+) (?:skipped|xfailed)`)

	ctestPass  = regexp.MustCompile(`Test +#\d+: (\S+) \.* +Passed`)
	pytestPass = regexp.MustCompile(`^(\S+\.py::\S.*?) PASSED\b|^(?:\[gw\d+\] \[ *\d+%\] )?PASSED (\S+\.py::\S.*)`)
	scalaTime  = regexp.MustCompile(` \(\d+ (?:millisecond|second|minute)[^()]*\)$`)
	scalaOther = regexp.MustCompile(`\*\*\* |!!! |\(pending\)$`)

	surefireClass = regexp.MustCompile(`^Tests run: \d+, .*?(?: in (\S+))?$`)
	surefirePass  = regexp.MustCompile(`^(\S.*?)(?: --)? +Time elapsed: [\d.,]+ s(?:ec)?$`)
)

// tally adds up the runners' summaries, and lists the tests that the log names as passing.
func (d *document) tally() tally {
	var t tally
	ctestStart := d.ctestStart()
	suite := "" // ScalaTest's
	class := "" // Surefire's
	for i, l := range d.lines {
		text := l.text[:min(len(l.text), 400)]
		if i >= ctestStart { // what its tests print is part of them
			t.readCTest(text)
			continue
		}
		t.readSummary(text)
		if l.afterGap || strings.HasPrefix(text, "Run completed") {
			suite = ""
		}
		if strings.HasSuffix(text, ":") && scalaSuite.MatchString(text) {
			suite = strings.TrimSuffix(text, ":")
		}
		if name := passedTest(text, suite); name != "" {
			t.passed = append(t.passed, name)
		}
		if strings.Contains(text, "Time elapsed: ") {
			class = t.readSurefire(text, class)
		}
	}
	return t
}

// ctestStart returns the index of the line at which CTest begins, or the number of lines if it does not run.
// What another runner printed before it is that runner's own.
func (d *document) ctestStart() int {
	firstResult := slices.IndexFunc(d.lines, isCTestResult)
	if firstResult < 0 {
		return len(d.lines)
	}
	isHeading := func(l line) bool { return strings.HasPrefix(l.text, "Test project ") }
	return max(0, slices.IndexFunc(d.lines[:firstResult], isHeading))
}

func (t *tally) readCTest(text string) {
	if strings.Contains(text, "***Skipped") { // the summary counts it as run
		t.skipped++
		t.run--
	}
	if !strings.Contains(text, "assed") {
		return
	}
	t.add(ctestSummary, text)
	if m := ctestPass.FindStringSubmatch(text); m != nil {
		t.passed = append(t.passed, m[1])
	}
}

// readSurefire reads what reportFormat=plain prints: a line for a class, and then one for each of its tests, where
// older versions leave the class out. It returns the class that the next lines are of.
func (t *tally) readSurefire(text, class string) string {
	if m := surefireClass.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	m := surefirePass.FindStringSubmatch(text)
	if m == nil {
		return class
	}
	name := surefireOld.ReplaceAllString(m[1], "$2.$1")
	hasClass := strings.Contains(withoutParameters(name), ".") || strings.HasSuffix(name, "("+class+")")
	if class != "" && !hasClass {
		name = class + "." + name
	}
	t.passed = append(t.passed, name)
	return class
}

func (t *tally) readSummary(text string) {
	if strings.Contains(text, " in ") && pytestSummary.MatchString(text) {
		t.add(pytestCount, text)
		return
	}
	for _, s := range summaries {
		if strings.Contains(text, s.literal) {
			t.add(s.re, text)
		}
	}
}

// add counts the numbers that re finds, by the names of their groups.
func (t *tally) add(re *regexp.Regexp, text string) {
	for _, m := range re.FindAllStringSubmatch(text, -1) {
		counts := map[string]int{}
		for i, name := range re.SubexpNames() {
			n, _ := strconv.Atoi(m[i])
			counts[name] += n
		}
		t.failed += counts["failed"] + counts["among"] // those among a total that is given apart
		t.skipped += counts["skipped"]
		if counts["all"] > 0 {
			t.run += counts["all"] - counts["skipped"]
		} else {
			t.run += counts["run"] + counts["passed"] + counts["failed"]
		}
	}
}

// passedTest returns the test that a line reports as passed, or "".
func passedTest(text, scalaTestSuite string) string {
	if scalaTestSuite != "" && strings.HasPrefix(text, "- ") && !scalaOther.MatchString(text) {
		return scalaTestSuite + "." + scalaTime.ReplaceAllString(text[len("- "):], "")
	}
	if !strings.Contains(text, "PASSED") && !strings.Contains(text, " OK ]") {
		return ""
	}
	if m := gtestLine.FindStringSubmatch(text); m != nil {
		return m[2]
	}
	if m := gradleResult.FindStringSubmatch(text); m != nil {
		return m[1] + "." + m[2]
	}
	if m := pytestPass.FindStringSubmatch(text); m != nil {
		return m[1] + m[2]
	}
	return ""
}
