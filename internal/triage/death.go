package triage

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"faultline/internal/record"
)

// A process that dies of a signal has no kind of its own. It is a jvm-crash if it was a JVM, a test-failure if it
// ran tests, and otherwise unknown. The signal, the program, the test and the frame tell two such deaths apart.

// signalSpellings gives each signal one name, however the reporter spells it.
var signalSpellings = []struct {
	name string
	re   *regexp.Regexp
}{
	{"SIGSEGV", regexp.MustCompile(`SIGSEGV|(?i:Seg(?:mentation )?fault)|(?:signal |exitcode: -)11\b`)},
	{"SIGABRT", regexp.MustCompile(`SIGABRT|[Aa]borted| abort |(?:signal |exitcode: -)6\b`)},
	{"SIGBUS", regexp.MustCompile(`SIGBUS|[Bb]us error|(?:signal |exitcode: -)7\b`)},
	{"SIGILL", regexp.MustCompile(`SIGILL|(?i:illegal)|(?:signal |exitcode: -)4\b`)},
	{"SIGFPE", regexp.MustCompile(`SIGFPE|Floating|Numerical|NUMERICAL|(?:signal |exitcode: -)8\b`)},
}

var (
	ctestName     = regexp.MustCompile(`Test +#\d+: (\S+)|^\d+ - (\S+) \(`)
	crashedWorker = regexp.MustCompile(`crashed while running '(.+)'$`)
	pytestStarted = regexp.MustCompile(`^\S+\.py::\S+`)
	testFrame     = regexp.MustCompile(`^File ".*", line \d+,? in (test\w*)$`)
	currentThread = regexp.MustCompile(`^(?:Current thread|Stack \(most recent)`)
	dumpedFrame   = regexp.MustCompile(`^File "(.*)", line \d+ in (\S+)`)
	mentionsTests = regexp.MustCompile(`(?i)(?:^|[^a-z]|g|c|py|unit)test`)
	launchedFile  = regexp.MustCompile(`^(\S+) FAILED$`)
	// Launchers run a step's own program, and it is pytest that turns on Python's fault handler.
	launcher = regexp.MustCompile(`rank|torch|mpirun|mpiexec|DataLoader|Fatal Python error`)
)

// describeDeath completes a parent's or a handler's report of a signal.
func describeDeath(d *document, c candidate, diag *diagnosis) bool {
	signal := ""
	for _, spelling := range signalSpellings {
		if spelling.re.MatchString(c.text) {
			signal = spelling.name
			break
		}
	}
	program := ""
	if len(c.offsets) > 2 && c.offsets[2] >= 0 {
		program = c.text[c.offsets[2]:c.offsets[3]]
	}
	diag.cause = c.text
	if strings.Contains(c.text, "exitcode: -") {
		// torchrun gives only the number here, and names the script in its summary.
		diag.cause += " (" + signal + ")"
		j := d.find(c.at, 1, 60, launchedFile)
		if j >= 0 {
			program = launchedFile.FindStringSubmatch(d.lines[j].text)[1]
		}
	}
	command, arguments, _ := strings.Cut(program, " ")
	diag.identity = []string{signal, path.Base(command), arguments}

	frame := d.crashedFrame(c.at)
	if frame >= 0 {
		diag.cause += " at " + d.lines[frame].text
		diag.identity = append(diag.identity, dumpedFrame.FindStringSubmatch(d.lines[frame].text)[1:]...)
	}
	d.classifyDeath(c, diag)
	diag.nameless = frame < 0
	// CTest names a program, and gtest in its output the test.
	if ctestName.MatchString(c.text) {
		inner := d.lastGTestBelow(c.at)
		if inner != "" {
			diag.cause += " in " + inner
			diag.identity = append(diag.identity, inner)
		}
	}
	return true
}

// describeAbort completes what a process said before it aborted.
func describeAbort(d *document, c candidate, diag *diagnosis) bool {
	diag.identity = c.identity()
	if !completeVelox(d, c, diag) && c.at > 0 && strings.Contains(d.lines[c.at-1].text, "terminate called after") {
		diag.cause = oneLine(shorten(d.lines[c.at-1].text, maxCause/4), c.text)
	}
	d.classifyDeath(c, diag)
	return true
}

// classifyDeath sets the kind, the test and the hint.
func (d *document) classifyDeath(c candidate, diag *diagnosis) {
	test := d.interruptedTest(c.at)
	diag.test = cmp.Or(test, diag.test)
	diag.hint = nativeCrashHint
	switch {
	case test == "" && d.lines[c.at].test == 0 && d.near(c.at, -15, 15, mentionsJVM) && !d.runsNativeTests():
		diag.kind = record.JVMCrash
		diag.hint = jvmCrashHint
	case diag.test != "", d.near(c.at, -30, 10, mentionsTests), d.near(c.at, -3, 3, launcher):
		diag.kind = record.TestFailure
	}
}

// interruptedTest names the test that was running at line i, where the log shows it.
func (d *document) interruptedTest(i int) string {
	text := d.lines[i].text
	m := ctestName.FindStringSubmatch(text)
	if m != nil {
		return m[1] + m[2]
	}
	test := cmp.Or(pytestStarted.FindString(text), d.unfinishedGTest(i))
	if test != "" {
		return test
	}
	if !containsAny(text, []string{"Fatal Python", "Timeout", "crashed while"}) {
		return ""
	}
	for _, re := range []*regexp.Regexp{crashedWorker, testFrame} {
		j := d.find(i, 0, 300, re)
		if j >= 0 {
			return re.FindStringSubmatch(d.lines[j].text)[1]
		}
	}
	return ""
}

// crashedWorkersTest names the test that these lines of a report say an xdist worker died in. Their heading
// names only its file.
func (d *document) crashedWorkersTest(report []int) string {
	for _, i := range report[:min(len(report), 3)] {
		text := d.lines[i].text
		if strings.Contains(text, "crashed while running") && crashedWorker.MatchString(text) {
			return crashedWorker.FindStringSubmatch(text)[1]
		}
	}
	return ""
}

// unfinishedGTest names the gtest test that had begun before line i and not ended.
func (d *document) unfinishedGTest(i int) string {
	j := d.findBefore(i, 100, gtestLine)
	if j < 0 {
		return ""
	}
	m := gtestLine.FindStringSubmatch(d.lines[j].text)
	if m[1] != "RUN" {
		return ""
	}
	return m[2]
}

var ctestOutputEnd = regexp.MustCompile(`Test +#\d+: |^Start +\d+: |% tests passed`)

// lastGTestBelow names the gtest test that the output under CTest's line i ends in.
func (d *document) lastGTestBelow(i int) string {
	output := d.following(i, 20_000, func(l line) bool { return !ctestOutputEnd.MatchString(l.text) })
	if output == nil {
		return ""
	}
	return d.unfinishedGTest(i + len(output) + 1)
}

// crashedFrame returns the innermost frame that Python's fault handler dumped under line i, or -1.
func (d *document) crashedFrame(i int) int {
	if !strings.Contains(d.lines[i].text, "Fatal Python error") {
		return -1
	}
	thread := d.find(i, 1, 500, currentThread)
	if thread < 0 {
		return -1
	}
	return d.find(thread, 1, 2, dumpedFrame)
}
