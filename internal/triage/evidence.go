package triage

import (
	"fmt"

	"faultline/internal/record"
)

// parsedEvidence is the Evidence with its log and its hs_err files read.
type parsedEvidence struct {
	Evidence
	rules      *ruleSet
	log        *document
	crash      *crashReport // from the first hs_err file that holds one
	reportOnly bool         // only the report failed, so no error in the log is the cause
}

// diagnose chooses among the log, the hs_err file, the reports and the exit code.
func (e *parsedEvidence) diagnose(scheme int) diagnosis {
	if e.TimedOut {
		return diagnosis{
			kind:    record.Timeout,
			cause:   "the step ran past its time limit",
			test:    e.log.runningTest,
			excerpt: e.log.excerpt(len(e.log.lines) - 1),
		}
	}
	var best diagnosis
	if !e.reportOnly {
		best = e.log.diagnose(e.rules, scheme)
	}
	if best.byUserRule {
		return best
	}
	if e.crash != nil {
		return e.withCrashFile(best)
	}
	if e.Tests != nil && e.Tests.Failed > 0 {
		best = e.withReport(best, scheme)
	}
	// An exception that no rule knows did not end a program that had to be stopped.
	wasStopped := scheme >= 2 && e.ExitCode == timeoutExitCode && best.rank < rankTestFailed
	if best.rank > rankExitCode && !wasStopped {
		return best
	}
	return e.fallback(scheme)
}

// withCrashFile prefers the hs_err file, which says more than the console, and keeps the position in the log.
func (e *parsedEvidence) withCrashFile(fromLog diagnosis) diagnosis {
	fromFile := e.crash.diagnosis(fromLog.test)
	fromFile.line = 0
	if fromLog.crash == nil {
		return fromFile
	}
	if fromLog.kind != record.JVMCrash && fromFile.kind == record.JVMCrash {
		return fromLog // the console shows that the JVM ran out of memory
	}
	fromFile.cause = fromLog.cause
	fromFile.line = fromLog.line
	fromFile.excerpt = fromLog.excerpt
	return fromFile
}

// fallback is the diagnosis when no rule matched: the exit code, an empty report, or else the likeliest line.
func (e *parsedEvidence) fallback(scheme int) diagnosis {
	noTests := e.Tests != nil && e.Tests.Run == 0
	if e.reportOnly && !noTests {
		return diagnosis{
			kind:  record.Unknown,
			cause: "no test in the report failed",
			hint:  "Explain the step's log instead.",
		}
	}
	guess := e.log.likeliestLine(scheme)
	if exit, ok := e.log.byExitCode(scheme, e.ExitCode, guess); ok {
		return exit
	}
	switch {
	case noTests:
		guess.kind = record.NoTests
		guess.cause = "no test ran"
		guess.line = 0
		if e.Tests.Skipped > 0 {
			guess.cause += fmt.Sprintf(" (%d skipped)", e.Tests.Skipped)
		}
		if e.reportOnly {
			guess.identity = nil // the log of a step that passed says nothing about the fault
		}
	case guess.cause == "" && e.ExitCode == 0:
		guess.cause = "the log is empty"
	case guess.cause == "":
		guess.cause = fmt.Sprintf("exit code %d, with no output", e.ExitCode)
		guess.identity = []string{guess.cause}
	}
	return guess
}
