package triage

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/junit"
	"faultline/internal/record"
)

// An inquiry weighs the log against the rest of the evidence.
type inquiry struct {
	Evidence
	book        *book
	log         *document
	crash       *crash // from an hs_err file
	trustReport bool   // only the report failed, so the log holds nothing but noise
}

func (c *inquiry) verdict(scheme int) verdict {
	if c.TimedOut {
		return verdict{
			kind: record.Timeout, cause: "the step ran past its time limit",
			test: c.log.running, excerpt: c.log.excerpt(len(c.log.lines) - 1),
		}
	}
	var v verdict
	if !c.trustReport {
		v = diagnose(c.log, c.book, scheme)
	}
	if v.user {
		return v
	}
	if c.crash != nil {
		return c.withCrashFile(v)
	}
	if c.Tests != nil && c.Tests.Failed > 0 {
		v = c.withReport(v, scheme)
	}
	noTests := c.Tests != nil && c.Tests.Run == 0
	switch {
	case v.rank > rankExit:
		return v
	case c.trustReport && !noTests:
		return verdict{kind: record.Unknown, cause: "no test in the report failed", hint: "Explain the step's log instead."}
	}
	last := c.log.lastWords(v)
	if exit, ok := c.log.byExitCode(c.ExitCode, last); ok {
		return exit
	}
	if noTests && v.rank < rankErrorLine {
		last.kind, last.cause, last.line, last.hint = record.NoTests, "no test ran", 0, ""
		if c.Tests.Skipped > 0 {
			last.cause += fmt.Sprintf(" (%d skipped)", c.Tests.Skipped)
		}
		if c.trustReport {
			last.identity = nil
		}
		return last
	}
	if last.cause == "" {
		last.cause = "the log is empty"
		if c.ExitCode != 0 {
			last.cause = fmt.Sprintf("exit code %d, with no output", c.ExitCode)
			last.identity = []string{last.cause}
		}
	}
	return last
}

// withCrashFile prefers the hs_err file, which says more than the console, and keeps the log's position.
func (c *inquiry) withCrashFile(fromLog verdict) verdict {
	v := c.crash.verdict(fromLog.test)
	v.line = 0
	if fromLog.crash != nil {
		if fromLog.kind != record.JVMCrash && v.kind == record.JVMCrash {
			return fromLog
		}
		v.cause, v.line, v.excerpt = fromLog.cause, fromLog.line, fromLog.excerpt
	}
	return v
}

// withReport lets the reports' failures compete with the log's. They win a tie, and are taken by name,
// so that the signature does not depend on the order in which tests ran.
func (c *inquiry) withReport(fromLog verdict, scheme int) verdict {
	cases := slices.SortedStableFunc(slices.Values(c.Tests.Failures), func(a, b junit.Case) int { return cmp.Compare(a.Name, b.Name) })
	best := verdict{kind: record.TestFailure, cause: "a test failed", rank: rankTestFailed - 1}
	var asserted verdict
	for _, failure := range cases {
		v := diagnose(caseDocument(failure), c.book, scheme)
		if v.rank <= rankTestFailed {
			v = verdict{kind: record.TestFailure, cause: cmp.Or(firstLine(failure.Message), failure.Name+" failed"), rank: rankSymptom, excerpt: v.excerpt}
			v.identity = []string{v.cause}
			if strings.TrimSpace(failure.Name+failure.Message) == "" {
				v.cause = "a test failed"
			}
			if failure.Message != "" && !symptom.MatchString(failure.Message) {
				v.rank = rankThrown
			}
		}
		v.test, v.line, v.ofTest = failure.Name, 0, v.kind == record.TestFailure
		if v.rank > best.rank {
			best = v
		}
		if v.rank == rankAssertion && asserted.rank == 0 {
			asserted = v
		}
	}
	// A report does not say which came first, and a wrong result is no fault of the machine.
	if best.kind.Infra() && !best.user && best.rank < rankFatal && asserted.rank > 0 {
		best = asserted
	}
	switch {
	case fromLog.kind.Infra() && fromLog.rank < rankFatal && best.rank >= rankThrown:
	case fromLog.kind == record.TestFailure && len(cases) > 0:
	case fromLog.rank > best.rank, fromLog.rank == best.rank && fromLog.kind != best.kind: // the log knows which came first
		if fromLog.test == "" && fromLog.rank < rankFatal {
			fromLog.test = best.test
		}
		return fromLog
	}
	if i := slices.IndexFunc(c.log.lines, func(l line) bool { return l.standing != noise && strings.Contains(l.text, best.cause) }); i >= 0 {
		best.line, best.excerpt = c.log.lines[i].number, c.log.excerpt(i)
	}
	return best
}

// caseDocument presents a report's failure as the output of one failing test.
func caseDocument(c junit.Case) *document {
	text := c.Detail
	if !strings.Contains(text, firstLine(c.Message)) {
		text = c.Message + "\n" + text
	}
	d := new(document)
	d.add([]byte(text), 1)
	d.mark(cmp.Or(c.Name, "test"))
	return d
}

func firstLine(s string) string {
	s, _, _ = strings.Cut(strings.TrimSpace(s), "\n")
	return strings.TrimSpace(s)
}

var (
	loggedExit = regexp.MustCompile(`(?i)(?:exit (?:code|status|value):?|exited with(?: code| status)?:?|\] Error|exec returned:) '?(12[67]|13[479])\b`)
	// The shell, make and C++ itself name a program that died.
	nativeDeath = regexp.MustCompile(`(?:Segmentation fault|Aborted)(?: +\(core dumped\))? +\S|terminate called|Fatal Python error|\[ RUN +\]|Assertion .* failed`)
	mentionsJVM = regexp.MustCompile(`(?i)\b(?:java|jvm|mvn|sbt|gradlew?|surefire|spark-submit)\b`)
)

// byExitCode explains a step that died without a word, by its exit code or one that the log reports.
func (d *document) byExitCode(code int, last verdict) (verdict, bool) {
	v := last
	v.cause, v.line = "", 0
	native, jvm := false, false
	for _, l := range d.lines[max(0, len(d.lines)-30):] {
		if m := loggedExit.FindStringSubmatch(l.text); m != nil && code < 126 && l.standing != noise {
			_, _ = fmt.Sscan(m[1], &code)
			v.cause, v.line = l.text, l.number
		}
		native, jvm = native || nativeDeath.MatchString(l.text), jvm || mentionsJVM.MatchString(l.text)
	}
	var meaning string
	switch code {
	case 126, 127:
		v.kind, meaning = record.Toolchain, "a command was not found or could not be run"
		v.hint = "Check that the image or the conda packages provide every command in the script."
	case 137:
		v.kind, meaning = record.OutOfMemory, "killed by SIGKILL"
		v.hint = "The kernel's OOM killer is the usual sender: check the memory limit, and dmesg."
		v.identity = nil // the kill comes at any point
	case 134, 139:
		if native && !jvm {
			return v, false
		}
		v.kind, meaning = record.JVMCrash, map[int]string{134: "killed by SIGABRT", 139: "killed by SIGSEGV"}[code]
		v.hint = "Native code crashed: keep hs_err_pid*.log among the artifacts, or look for a core dump."
	default:
		return v, false
	}
	if last.rank < rankErrorLine {
		v.identity = nil // the last line of ordinary output depends on buffering
	}
	v.identity = append([]string{meaning, shortTest(d.running)}, v.identity...)
	v.test = d.running
	v.cause = cmp.Or(v.cause, fmt.Sprintf("exit code %d: %s", code, meaning))
	return v, true
}

var (
	errorWord = regexp.MustCompile(`(?i)\b(?:error|fatal|fail(?:ed|ure|s)?|panic|cannot|can't|could not|couldn't|unable to|denied|not found|no such|invalid|unexpected|aborted|mismatch|segmentation fault)\b`)
	// What build tools and CI systems print after any failure.
	epilogue = regexp.MustCompile(`^(?:g?make(?:\[\d+\])?: (?:\*\*\* (?:\[|Waiting|Deleting)|Entering|Leaving|Target)|ninja: build stopped|FAILED: (?:\[code=\d+\] )?\S*/|FAILURE: Build|BUILD FAIL|\* (?:What went|Try|Get more)|> Run with|> Get more|` +
		`(?:Error: |ERROR: )?(?:Process completed with|script returned exit|Job failed|exit (?:code|status))|Finished(?::| at)|Total time|Final Memory|` +
		`(?:-> )?\[Help \d|To see the full stack|Re-run Maven|For more information about|After correcting the|mvn <args>|Build step '|\[Pipeline\]|` +
		`Cleaning up |Post job cleanup|\d+ actionable task|Traceback \(most|Errors while running CTest|Error: building at STEP|\W*$)`)
)

// lastWords is the verdict when no rule names a kind: the likeliest line, which may be v's.
func (d *document) lastWords(v verdict) verdict {
	if v.rank > 0 {
		return v
	}
	pick, seen := -1, 0
	for i := len(d.lines) - 1; i >= 0 && seen < 15; i-- {
		l := d.lines[i]
		if l.standing == noise || l.frame || epilogue.MatchString(l.text) {
			continue
		}
		if seen++; pick < 0 {
			pick = i
		}
		// A download that failed some lines ago was got over, or a rule would have blamed it.
		if errorWord.MatchString(l.text) && (seen <= 2 || !sequel[record.Network].MatchString(l.text)) {
			v = d.verdictAt(i, record.Unknown)
			v.rank, v.identity = rankErrorLine, []string{l.text, d.lines[pick].text}
			return v
		}
	}
	if len(d.lines) == 0 {
		return verdict{kind: record.Unknown}
	}
	if pick < 0 {
		pick = len(d.lines) - 1
	}
	return d.verdictAt(pick, record.Unknown)
}
