package triage

import (
	"regexp"
	"slices"
	"strings"
)

// How test frameworks announce a test and its result.
var (
	gtestLine      = regexp.MustCompile(`^\[ +(RUN|OK|FAILED|SKIPPED) +\] ([\w/]+\.[\w/]+)`)
	surefireStart  = regexp.MustCompile(`^Running ((?:\w+\.)*[A-Z][\w$]*)$`)
	surefireEnd    = regexp.MustCompile(`^Tests run: \d+, Failures: 0, Errors: 0.*Time elapsed`)
	surefireFailed = regexp.MustCompile(`^(\S.*?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!`)
	surefireOld    = regexp.MustCompile(`^([\w$\[\]]+)\(([\w.$]+\.[\w$]+)\)$`)
	surefireBrief  = regexp.MustCompile(`^(?:Run \d+: )?([\w$.]*[A-Z][\w$]*)(?:>[\w$.]+)?\.([\w$]+)(?::\d+|(?:\[.*?\])? [»?])`)
	surefireList   = regexp.MustCompile(`^(?:Failures|Errors|Failed tests|Tests in error):`)
	gradleResult   = regexp.MustCompile(`^([\w.$]+) > (.+) (FAILED|PASSED|SKIPPED|STANDARD_OUT|STANDARD_ERROR)(?: \(.*\))?$`)
	scalaSuite     = regexp.MustCompile(`^([A-Z][\w$]*(?:Suite|Spec|Test|Tests|IT)):$`)
	scalaFailed    = regexp.MustCompile(`^(?:- )?(.*?) ?\*\*\* (?:FAILED|ABORTED|RUN ABORTED) \*\*\*`)
	pytestHeader   = regexp.MustCompile(`^_+ (?:ERROR (?:at \w+ of|collecting) )?([^_ ].*?) _+$`)
	pytestResult   = regexp.MustCompile(`^(?:(\S+\.py::\S.*?) )?(PASSED|FAILED|SKIPPED|XFAIL|ERROR)(?: +\(.*\))?(?: +\[ *\d+%\])?$`)
	pytestBrief    = regexp.MustCompile(`^(?:\[gw\d+\] \[ *\d+%\] )?(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - |$)`)
	pytestSource   = regexp.MustCompile(`^(?:>|\w+ += )`)
	unittestFailed = regexp.MustCompile(`^(?:FAIL|ERROR): (\w+) \(([\w.]+)\)`)
	ctestFailed    = regexp.MustCompile(`Test +#\d+: (\S+) \.* *\*\*\*`)
	ctestPassed    = regexp.MustCompile(`Test +#\d+: \S+ \.* +Passed`)
	testSummary    = regexp.MustCompile(`^(?:Tests run: |Results ?:|Tests: |Run completed|BUILD |FAILURE: |\d+ tests? completed|Ran \d+ test|\*\*\* \d+ |> Task |={3,} .* ={3,}$|\d+% tests passed|g?make(?:\[\d+\])?: )`)
)

// A testTracker follows a test run line by line. It assigns the report of each failure to its test,
// and marks what passing tests printed as noise.
type testTracker struct {
	*document
	failing          int32  // the test whose failure is being reported, as in line.test
	endsWithIndent   bool   // that report ends with its indentation
	showsSource      bool   // that report is pytest's, which shows source code
	outputStart      int    // the line where the running test's output began, or -1
	suite            string // ScalaTest's
	inPytestFailures bool   // inside pytest's FAILURES or ERRORS
	inNoise          bool   // inside a section about passes, warnings or flakes
}

// markTests marks the lines of failing and passing tests. If onlyTest is given, all lines are its failure.
func (d *document) markTests(onlyTest string) {
	t := testTracker{document: d, outputStart: -1}
	if onlyTest != "" {
		t.beginFailure(onlyTest)
		t.showsSource = slices.ContainsFunc(d.lines, func(l line) bool { return l.tag == tagPytest })
	}
	for i := range d.lines {
		l := &d.lines[i]
		if l.afterGap {
			t = testTracker{document: d, outputStart: -1} // the skipped lines may have ended anything
		}
		if onlyTest == "" && !l.isFrame && l.tag != tagPytest {
			t.read(i)
		}
		// Another thread may log in the middle of a test's report.
		if t.failing > 0 && l.class != loggedError {
			l.test = t.failing
		}
		if t.inNoise || t.showsSource && isPytestSource(l) {
			l.class = noise
		}
	}
}

func isPytestSource(l *line) bool {
	return l.tag != tagPytest && (l.indented || pytestSource.MatchString(l.text))
}

// read updates the state if line i is one by which a framework starts or ends a test.
func (t *testTracker) read(i int) {
	l := &t.lines[i]
	text := l.text[:min(len(l.text), 400)]
	// matches leaves the groups in m. The literal spares most lines the regular expression.
	var m []string
	matches := func(literal string, re *regexp.Regexp) bool {
		m = nil
		if strings.Contains(text, literal) {
			m = re.FindStringSubmatch(text)
		}
		return m != nil
	}
	indentEnded := t.endsWithIndent && !l.indented
	if indentEnded && !strings.HasPrefix(text, "Caused by") && !javaException.MatchString(text) {
		t.endFailure()
	}
	mayBeListed := t.failing == 0 && (l.tag == tagError || l.indented)

	// The order matters, since some lines match several cases.
	switch {
	case matches("[ ", gtestLine):
		t.gtestEvent(i, m[1], m[2])
	case matches("Running ", surefireStart):
		t.endFailure()
		t.startTest(i, m[1])
	case matches("Tests run", surefireEnd), matches("Passed", ctestPassed):
		t.pass(i)
	case matches("<<<", surefireFailed) && !strings.HasPrefix(text, "Tests run"):
		t.beginFailure(surefireOld.ReplaceAllString(m[1], "$2.$1")) // method(Class) becomes Class.method
	case matches(" > ", gradleResult):
		t.gradleEvent(i, m[3], m[1]+"."+strings.TrimSuffix(m[2], "()"))
	case matches(":", scalaSuite):
		t.endFailure()
		t.suite = m[1]
		t.outputStart = i
	case matches("***", scalaFailed):
		name := strings.Trim(t.suite+"."+m[1], ".")
		if strings.HasSuffix(m[1], t.suite) {
			name = m[1] // the whole suite aborted, or none is known
		}
		t.beginFailure(name)
		t.endsWithIndent = true
		t.outputStart = i
	case t.suite != "" && strings.HasPrefix(text, "- ") && !l.indented: // ScalaTest names a test once it has passed
		t.pass(i)
		t.outputStart = i
	case matches("_ ", pytestHeader) && (t.inPytestFailures || strings.HasPrefix(text, "___")):
		if !t.inNoise {
			t.beginFailure(m[1])
			t.showsSource = true
		}
	case strings.HasPrefix(text, "---") && strings.Contains(text, " Captured "): // pytest's captured output
		t.endFailure()
	case matches(".py", pytestBrief):
		t.oneLineFailure(i, m[1])
	case matches("ED", pytestResult), matches("XFAIL", pytestResult), matches("ERROR", pytestResult):
		if m[2] == "FAILED" || m[2] == "ERROR" {
			t.stopTest() // its report comes at the end of the run
		} else {
			t.pass(i)
		}
	case strings.Contains(text, ".py::") && !strings.Contains(text, " "): // pytest starts a test
		t.startTest(i, text)
	case matches(": ", unittestFailed):
		t.beginFailure(strings.TrimSuffix(m[2], "."+m[1]) + "." + m[1])
	case matches("***", ctestFailed):
		t.beginFailure(m[1])
		t.outputStart = -1
	case text == "Flakes:": // Surefire's tests that passed on a retry
		t.inNoise = true
	case mayBeListed && matches(".", surefireBrief) && t.near(i, -60, -1, surefireList):
		t.oneLineFailure(i, m[1]+"."+m[2])
	case testSummary.MatchString(text):
		t.endFailure()
		t.stopTest()
		t.suite = ""
		t.inPytestFailures = containsAny(text, []string{"= FAILURES =", "= ERRORS ="})
		t.inNoise = containsAny(text, []string{"= warnings summary", "= PASSES =", "= XFAILURES ="})
	}
}

func (t *testTracker) gtestEvent(i int, event, name string) {
	switch event {
	case "RUN":
		t.endFailure()
		t.startTest(i, name)
	case "FAILED":
		// gtest prints a test's report before its result.
		t.oneLineFailure(i, name)
		for j := t.outputStart; j >= 0 && j < i; j++ {
			t.lines[j].test = t.lines[i].test
		}
		t.stopTest()
	default:
		t.pass(i)
	}
}

func (t *testTracker) gradleEvent(i int, event, name string) {
	switch event {
	case "FAILED":
		t.beginFailure(name)
		t.endsWithIndent = true
		t.outputStart = -1
	case "PASSED", "SKIPPED":
		t.pass(i)
	default: // the test's output follows
		if t.runningTest != name {
			t.startTest(i, name)
		}
	}
}

func (t *testTracker) startTest(i int, name string) {
	t.outputStart = i
	t.runningTest = name
}

func (t *testTracker) stopTest() {
	t.outputStart = -1
	t.runningTest = ""
}

// pass marks as noise what the test that just passed printed, and its name, which may speak of any error.
func (t *testTracker) pass(i int) {
	if t.outputStart < 0 {
		t.outputStart = i
	}
	for j := t.outputStart; j <= i; j++ {
		if t.lines[j].test == 0 {
			t.lines[j].class = noise
		}
	}
	t.endFailure()
	t.stopTest()
}

// beginFailure assigns the lines from here to endFailure to a failing test.
func (t *testTracker) beginFailure(name string) {
	t.endFailure()
	t.failedTests = append(t.failedTests, name)
	t.failing = int32(len(t.failedTests))
}

func (t *testTracker) endFailure() {
	t.failing = 0
	t.endsWithIndent = false
	t.showsSource = false
}

// oneLineFailure is for a summary's line, which holds a test's whole report.
func (t *testTracker) oneLineFailure(i int, name string) {
	t.beginFailure(name)
	t.lines[i].test = t.failing
	t.lines[i].class = ordinary
	t.endFailure()
}
