package triage

import "faultline/internal/record"

var assertionPatterns = []string{
	`\bAssertion(?:Failed)?Error\b.*`,
	`\b(?:ComparisonFailure|MultipleFailuresError|TestFailedException)\b.*`,
	`(?i)\bexpected:? ?[<\[].* but (?:was|found).*`,
	`^assert .+`,
	`^(?:\S+:\d+|unknown file): Failure$`,
	`Failed: DID NOT RAISE.*`,
	`Expected exception .* to be thrown.*`,
	`\bExpected .+, but got .+`,
	`^.* (?:did not (?:equal|contain|include|start with|end with|match)|was not (?:equal|true|false|empty|greater|less)|instead of expected|was (?:false|true)).*\(\w+\.scala:\d+\)$`,
	`Assertion .+ failed\.$`,
}

// testRules recognize time-outs, assertions, runs without tests, and the exceptions that no other rule knows.
var testRules = []rule{
	{
		kind: record.Timeout,
		patterns: []string{
			`(TestTimedOutException|TestFailedDueToTimeoutException)`,
			`(TimeoutException: \w+\(.*\) timed out after)`,
			`(Failed: Timeout) \(?>`,
			`(\+\+\+ Timeout \+\+\+)`,
			`Test +#\d+: (\S+) \.* *\*\*\*Timeout`,
			`(There was a timeout(?: or other error)? in the fork)`,
			`(?:[Tt]he job|[Tt]he action).* (has exceeded the maximum execution time|has timed out after)`,
			`(Timeout has been exceeded|Cancelling nested steps due to timeout|Build timed out)`,
			`Job failed: (execution took longer than)`,
			`(Too long with no output)`,
			`(timeout: sending signal)`,
			`(The job exceeded the maximum time limit)`,
		},
	},
	{
		kind:     record.TestFailure,
		rank:     rankAssertion,
		detail:   `^(?:Expect|Value of|The difference)`,
		when:     isOwnAssertion,
		patterns: assertionPatterns,
	},
	{
		kind:      record.TestFailure,
		rank:      rankToolFailed,
		matchOnly: true,
		patterns: []string{
			`There (?:are test failures|were failing tests)`,
			`\*\*\* \d+ TESTS? FAILED`,
			`Tests unsuccessful`,
			`^=+ \d+ failed`,
			`^Tests run: \d+, Failures: (?:[1-9]|0, Errors: [1-9])`,
			`^\d+ FAILED TESTS?`,
			`^\d+ tests completed, \d+ failed`,
			`^FAILED \((?:failures|errors)=`,
			`^The following tests FAILED`,
		},
		unless: `test failures\.$`,
	},
	{
		kind: record.NoTests,
		rank: rankNoTests,
		when: ranNothing,
		patterns: []string{
			`(No tests) (?:were executed|to run|were found|found for given includes|matching pattern)`,
			`(no tests) ran\b`,
			`(Tests are skipped)`,
			`^(Ran 0 tests)`,
			`^(Tests run: 0), Failures: 0, Errors: 0, Skipped: 0$`,
			`(Running 0 tests) from`,
			`^(Total number of tests run: 0)`,
			`(collected 0 items)$`,
		},
	},
	// Any other exception: a test's failure inside a test, and otherwise unknown. The last on a line is the root.
	{
		kind:   record.Unknown,
		rank:   rankUncaught,
		unless: `Mojo(?:Failure|Execution)Exception|LifecycleExecutionException|TaskExecutionException|^\[Help \d|^\S+:\d+: \w+$|^raise |^Py4JJavaError +Trace`,
		refine: withThrower,
		patterns: []string{
			`(?:^|.*[\s:])(?:[a-z]\w*\.)+([A-Z][\w$]*(?:Exception|Error)(?::.*|$| at \w+\.\w+:\d+))`,
			`(?:^|- )([A-Z]\w*(?:Exception|Error)(?::.*|$))`,
			`^(Exception: .*)`,
			`^(Failed: .+)`,
			`C\+\+ exception with description (.*) thrown in`,
			`^what\(\): +(.+)`,
		},
	},
	// These make condense keep a failing test's name from the middle of a long log.
	{
		kind:      record.TestFailure,
		rank:      rankToolFailed,
		matchOnly: true,
		patterns: []string{
			`\*\*\* FAILED \*\*\*`,
			`<<< (?:FAILURE|ERROR)!`,
			`\[  FAILED  \]`,
			` > .* FAILED$`,
		},
	},
}

// isOwnAssertion leaves out pytest's "file.py:12: AssertionError", and an "assertion failed"
// that lies outside the tests that failed.
func isOwnAssertion(d *document, i int) bool {
	if pytestPosition(d, i) {
		return false
	}
	return d.lines[i].test > 0 || !javaAssert(d, i) || len(d.failedTests) == 0
}

var (
	pytestPosition = around(0, 0, `^\S+\.py:\d+: \w+$`)
	javaAssert     = around(0, 0, `assertion failed`)
	someRan        = around(-1<<30, 1<<30, `^Tests run: [1-9]|^Total number of tests run: [1-9]|\b[1-9]\d* passed|^\[  PASSED  \] [1-9]|^Ran [1-9]`)
	otherFailure   = around(1, 200, `^Failed to execute goal (?:[^N]|N[^o])*$`)
)

// ranNothing tells a run without tests from one module without tests in a larger build.
func ranNothing(d *document, i int) bool {
	return nearEnd(d, i) && !otherFailure(d, i) && !someRan(d, i)
}
