package triage

import (
	"regexp"

	"faultline/internal/record"
)

// timeoutRules recognize a wrapper or a watchdog that stopped what it ran.
var timeoutRules = []rule{
	{
		schemeRange: sinceV2,
		kind:        record.Timeout,
		hint:        "A rank never joined this operation: look for one that failed, hung or took another branch.",
		patterns: []string{
			`(Watchdog caught collective operation timeout)(?:.*?OpType=(\w+))?`,
			`(Timed out waiting) \d+ms for (?:send|recv) operation`,
			`(Timed out initializing process group)`,
			`Dist(?:Store|Network|Backend)Error: .*?((?i:timed out|wait timeout|Socket Timeout))`,
			`(ProcessGroupNCCL's watchdog got stuck)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.Timeout,
		complete:    withStoppedTest,
		patterns: []string{
			`(\+\+\+ Timeout \+\+\+)`,
			`(ThreadTimeoutException): `,
			`(?:The test|The code passed to \w+) (did not complete within)`,
			`panic: (test timed out) after`,
			`Test killed.*: (ran too long)`,
			`(Exceeded timeout) of \d+ ?ms for a`,
			`^(//\S+) +TIMEOUT in \d`,
			`CANCELLED AT .* (DUE TO TIME LIMIT)`,
			`(No output has been received) in the last`,
			`(time limit for job execution has been reached)`,
		},
	},
	{
		// Python's fault handler may only dump the stacks, and let the test go on.
		schemeRange: sinceV2,
		kind:        record.Timeout,
		rank:        rankSignal,
		complete:    withStoppedTest,
		patterns:    []string{`(Timeout) \(\d+:\d\d:\d\d[\d.]*\)!`},
	},
	{
		// A program may catch this one, and a test's assertion says more.
		schemeRange: sinceV2,
		kind:        record.Timeout,
		rank:        rankTestException + 1,
		when:        endsStep,
		patterns:    []string{`TimeoutExpired: Command '(.*)' timed out after`},
	},
	{
		// CTest's summary, for a log that lacks the test's own line.
		schemeRange: sinceV2,
		kind:        record.Timeout,
		rank:        rankSignal,
		complete:    withCTestName,
		patterns:    []string{`^\d+ - (\S+) \(Timeout\)`},
	},
	{
		schemeRange: sinceV2,
		kind:        record.Timeout,
		rank:        rankSignal - 1,
		when:        endsStep,
		complete:    withoutIdentity,
		hint:        "Exit code 124 is that of timeout(1): check the end of the log for what hung, or raise the script's limit.",
		patterns:    []string{`(?i)(?:exit (?:code|status|value):?|exited with(?: code| status)?:?|\] Error|exec returned:) '?124\b`},
	},
}

// scriptTimeoutRules recognize a script's own words for a time-out. They are loose, so they come after all others.
var scriptTimeoutRules = []rule{
	{
		schemeRange: sinceV2,
		kind:        record.Timeout,
		rank:        rankLastWords,
		when:        isScriptsTimeout,
		unless:      `\w(?:Error|Exception)\b`,
		refine:      wholeLine,
		patterns: []string{
			`(?i)\btimed out\b`,
			`(?i)\btime(?:out|-out| limit)\b.{0,30}\b(?:reached|exceeded|expired|killing|terminating)`,
			`(?i)\b(?:exceeded|reached|hit|due to|killed by|killed after)\b.{0,30}\btime(?:out|-out| limit)\b`,
			`(?i)\bwatchdog\b.*\b(?:kill|no (?:output|progress)|abort|expired|hung|stuck)`,
		},
	},
}

// What may follow a wrapper's message that it stopped a program.
var aftermath = regexp.MustCompile(`(?i)kill|terminat|abort|\bexit|signal|\bSIG[A-Z]+|time-? ?out|timed out|dump|clean|stopp`)

var aboutNetwork = around(-2, 0, `(?i)download|fetch|http|connect|socket|pull|clone|mirror|curl|retry`)

// isScriptsTimeout reports whether line i is about no test or request, and the step printed nothing after it
// but its own end.
func isScriptsTimeout(d *document, i int) bool {
	if len(d.failedTests) > 0 || aboutNetwork(d, i) {
		return false
	}
	for _, l := range d.lines[i+1 : min(len(d.lines), i+100)] {
		switch {
		case stepEnd.MatchString(l.text):
			return true
		case l.isFrame, l.indented, l.class == noise, epilogue.MatchString(l.text), aftermath.MatchString(l.text):
		default:
			return false
		}
	}
	return len(d.lines)-i <= 100
}

// endsStep reports whether the step, or a failing test, ended soon after line i.
func endsStep(d *document, i int) bool {
	return d.near(i, 0, 6, stepEnd) && !laterException(d, i) || nearEnd(d, i)
}

func wholeLine(_ *document, c candidate, _ []string) []string {
	return []string{c.text}
}

// withoutIdentity is for a line that says what exit code 124 says, and so must get its signature.
func withoutIdentity(_ *document, _ candidate, diag *diagnosis) bool {
	diag.identity = nil
	return true
}

// withStoppedTest names the test that pytest had begun on the same line, or that the dumped stack shows.
func withStoppedTest(d *document, c candidate, diag *diagnosis) bool {
	if diag.test == "" {
		diag.test = d.interruptedTest(c.at)
	}
	return true
}

func withCTestName(_ *document, _ candidate, diag *diagnosis) bool {
	diag.test = diag.identity[0]
	return true
}
