package triage

import (
	"cmp"
	"fmt"
	"regexp"

	"faultline/internal/record"
)

// timeoutExitCode is what timeout(1) exits with after it has stopped its command.
const timeoutExitCode = 124

var (
	// A tool reports the exit code of a program that it ran.
	loggedExit = regexp.MustCompile(`(?i)(?:exit (?:code|status|value):?|exited with(?: code| status)?:?|\] Error|exec returned:) '?(12[67]|13[479])\b`)
	// The shell, make and C++ itself name a program that died.
	nativeDeath = regexp.MustCompile(`(?:Segmentation fault|Aborted)(?: +\(core dumped\))? +\S|terminate called|Fatal Python error|\[ RUN +\]|Assertion .* failed`)
	mentionsJVM = regexp.MustCompile(`(?i)\b(?:java|jvm|mvn|sbt|gradlew?|surefire|spark-submit)\b`)
)

// byExitCode explains a step that died without a message, by its exit code or one that the log reports.
// It builds on guess, the log's likeliest line, and returns false if the code has no known meaning.
func (d *document) byExitCode(scheme, code int, guess diagnosis) (diagnosis, bool) {
	if scheme >= 2 && code == timeoutExitCode {
		return diagnosis{
			kind:    record.Timeout,
			cause:   "exit code 124: stopped by the script's own time limit",
			test:    d.runningTest,
			excerpt: d.excerpt(len(d.lines) - 1),
		}, true
	}
	diag := guess
	diag.cause = ""
	diag.line = 0
	var nativeDied, ranJVM bool
	for _, l := range d.lines[max(0, len(d.lines)-30):] {
		// make and the like exit with a small code of their own, which hides their child's.
		m := loggedExit.FindStringSubmatch(l.text)
		if m != nil && code < 126 && l.class != noise {
			_, _ = fmt.Sscan(m[1], &code)
			diag.cause = l.text
			diag.line = l.number
		}
		nativeDied = nativeDied || nativeDeath.MatchString(l.text)
		ranJVM = ranJVM || mentionsJVM.MatchString(l.text)
	}

	var meaning string
	switch code {
	case 126, 127:
		meaning = "a command was not found or could not be run"
		diag.kind = record.Toolchain
		diag.hint = "Check that the image or the conda packages provide every command in the script."
	case 137:
		meaning = "killed by SIGKILL"
		diag.kind = record.OutOfMemory
		diag.hint = "The kernel's OOM killer is the usual sender: check the memory limit, and dmesg."
		diag.identity = nil // the kill comes at any point
	case 134, 139:
		testDied := scheme >= 2 && !ranJVM && d.runsNativeTests()
		if nativeDied && !ranJVM && !testDied {
			return diag, false
		}
		meaning = map[int]string{134: "killed by SIGABRT", 139: "killed by SIGSEGV"}[code]
		diag.kind = record.JVMCrash
		diag.hint = nativeCrashHint
		if ranJVM {
			diag.hint = jvmCrashHint
		}
		if testDied {
			diag.kind = record.TestFailure
		}
	default:
		return diag, false
	}
	if guess.rank < rankErrorLine {
		diag.identity = nil // the last line of ordinary output depends on buffering
	}
	diag.identity = append([]string{meaning, shortTestName(d.runningTest)}, diag.identity...)
	diag.test = d.runningTest
	diag.cause = cmp.Or(diag.cause, fmt.Sprintf("exit code %d: %s", code, meaning))
	return diag, true
}

var nativeTestRunner = regexp.MustCompile(`^\[ RUN +\] |= test session starts =`)

// runsNativeTests reports whether the log is that of gtest or pytest, whose own process is no JVM.
func (d *document) runsNativeTests() bool {
	return d.near(0, 0, len(d.lines), nativeTestRunner)
}
