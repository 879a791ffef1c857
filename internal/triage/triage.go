// Package triage says why a step failed, from its log, its hs_err files and its JUnit reports.
//
// A failed step prints many errors, and few of them are its cause. So every line that a rule matches is only a
// candidate, with a rank that depends on the rule and on the lines around it. The highest rank wins.
//
//  1. Condense (condense.go). Read the log into a document of bounded size: its two ends, and the lines around
//     each match in between.
//  2. Mark (mark_*.go). Note of each line which stack trace and which failing test it belongs to, and whether it
//     is noise, such as a warning or the output of a passing test.
//  3. Match (match.go, rules_*.go). Find the candidates, keep the root cause of each stack trace, and drop the
//     infrastructure errors that the run survived (infra_filter.go). The best one left becomes a diagnosis.
//  4. Combine (evidence.go). Compare that diagnosis with the hs_err file and the exit code.
//  5. Sign (signature.go, mask.go, nameless.go). A diagnosis has an identity: the strings that tell its fault from
//     others of the same kind. Mask what varies between runs in them, and hash the rest into the signature.
//
// Where tests failed, steps 3 to 5 run on each test's own text, and once on the rest of the log (failures.go).
//
// For example:
//
//	[WARNING] Could not resolve host: mirror.example                 noise
//	java.lang.RuntimeException: cannot start                         a candidate, but it only wraps the next
//	Caused by: java.lang.NoClassDefFoundError: org/wren/Plan         wins: missing-class, identity org/wren/Plan
//
// Three things must hold after any change:
//
//   - A log keeps its signature, because users store it. See the constant scheme.
//   - The infrastructure is blamed only when nothing else explains the log, because that blame hides a regression.
//   - Any input gets an answer, in bounded memory, however long, empty or damaged it is.
package triage

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"faultline/internal/junit"
	"faultline/internal/record"
)

// Rule is a user's rule. The first that matches any line wins over all built-in ones.
type Rule struct {
	Match *regexp.Regexp // its groups, if it has any, are what the signature is made of
	Kind  record.Kind
	Hint  string
}

// Evidence is what is known of a failure besides its log.
type Evidence struct {
	Example  string // with Stage, it tells apart the errors that name nothing
	Stage    record.Stage
	Rules    []Rule
	ExitCode int
	TimedOut bool
	Crashes  []io.Reader   // hs_err files
	Tests    *junit.Report // nil if the example declares no report
	Values   []string      // the cell's axis values and private paths, which the signature masks
}

// Result is what a step's evidence shows.
type Result struct {
	// Failures has one for each failing test, and one if the step broke outside them. The first says most.
	Failures []record.Failure
	Tests    *record.Tests // nil if there is no report, and the log shows no test
	// Proven says that a test failed or a process died. Without that, the evidence may only be of a script
	// that found that it cannot run here.
	Proven bool
}

// ExplainAll says what failed. The log is one step's output, any other log, an hs_err file or a JUnit report.
// There is always a failure. If reading fails midway, the result that goes with the error explains what was read.
func ExplainAll(log io.Reader, e Evidence) (Result, error) {
	return explainWith(builtinRules(), log, e)
}

// Explain returns the first failure of ExplainAll.
func Explain(log io.Reader, e Evidence) (record.Failure, error) {
	result, err := ExplainAll(log, e)
	return result.Failures[0], err
}

// Count sums up the tests of a step that succeeded, by its reports, or else by its log. The log's failures are
// counted too, though they may have been meant.
func Count(log io.Reader, report *junit.Report) (*record.Tests, error) {
	if report != nil {
		return countReported(report), nil
	}
	doc, _, err := readLog(log, builtinRules())
	return doc.countLogged(), err
}

// New returns the failure for a cause that has no log.
func New(kind record.Kind, cause string) record.Failure { return NewIn("", "", kind, cause) }

// NewIn is New for a cause in one step of an example.
func NewIn(example string, stage record.Stage, kind record.Kind, cause string) record.Failure {
	diag := diagnosis{kind: kind, cause: cause, identity: []string{cause}}
	diag.earlier = []diagnosis{diag}
	f := diag.failure(newSigner(Evidence{Example: example, Stage: stage}), scheme)
	f.Stage = stage
	return f
}

// FatalGPU reports whether the device itself is broken, and should be given no more work.
func FatalGPU(f record.Failure) bool {
	return f.Kind == record.GPUDriver && brokenGPU().MatchString(f.Cause)
}

func explainWith(rules *ruleSet, log io.Reader, e Evidence) (Result, error) {
	parsed, err := parseEvidence(rules.withUserRules(e.Rules), log, e)
	result := Result{Failures: parsed.failures()}
	if parsed.Tests != nil {
		result.Tests = countReported(parsed.Tests)
	} else {
		result.Tests = parsed.log.countLogged()
	}
	result.limit()
	result.Proven = parsed.crash != nil || parsed.log.showsDeath() || slices.ContainsFunc(result.Failures, isFailedTest)
	if err != nil {
		err = fmt.Errorf("reading the log: %w", err)
	}
	return result, err
}

func parseEvidence(rules *ruleSet, log io.Reader, e Evidence) (*parsedEvidence, error) {
	doc, report, err := readLog(log, rules)
	parsed := &parsedEvidence{Evidence: e, rules: rules, log: doc, reportOnly: e.Tests != nil && e.ExitCode == 0}
	if report != nil {
		parsed.Tests = report
		parsed.reportOnly = true
	}
	for _, file := range e.Crashes {
		crash, readErr := readCrash(file)
		err = errors.Join(err, readErr)
		if parsed.crash == nil {
			parsed.crash = crash
		}
	}
	return parsed, err
}
