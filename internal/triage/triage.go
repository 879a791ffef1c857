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
//  4. Combine (evidence.go). Compare that diagnosis with the hs_err file, the reports and the exit code.
//  5. Sign (signature.go, mask.go). A diagnosis has an identity: the strings that tell its fault from others of
//     the same kind. Mask what varies between runs in them, and hash the rest into the signature.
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
	Rules    []Rule
	ExitCode int
	TimedOut bool
	Crashes  []io.Reader   // hs_err files
	Tests    *junit.Report // nil if the example declares no report
	Values   []string      // the cell's axis values and private paths, which the signature masks
}

// Explain says what failed. The log is one step's output, any other log, an hs_err file or a JUnit report.
// If reading fails midway, the failure that goes with the error explains what was read.
func Explain(log io.Reader, e Evidence) (record.Failure, error) {
	return explainWith(builtinRules(), log, e)
}

// New returns the failure for a cause that has no log.
func New(kind record.Kind, cause string) record.Failure {
	return diagnosis{kind: kind, cause: cause, identity: []string{cause}}.failure(scheme, nil)
}

// FatalGPU reports whether the device itself is broken, and should be given no more work.
func FatalGPU(f record.Failure) bool {
	return f.Kind == record.GPUDriver && brokenGPU().MatchString(f.Cause)
}

func explainWith(rules *ruleSet, log io.Reader, e Evidence) (record.Failure, error) {
	rules = rules.withUserRules(e.Rules)
	doc, report, err := readLog(log, rules)
	parsed := parsedEvidence{Evidence: e, rules: rules, log: doc, reportOnly: e.Tests != nil && e.ExitCode == 0}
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

	f := parsed.diagnose(rules.scheme).failure(rules.scheme, e.Values)
	// Signatures that were stored under an earlier scheme must still match.
	for earlier := rules.scheme - 1; earlier >= 1; earlier-- {
		old := parsed.diagnose(earlier).failure(earlier, e.Values)
		f.Aliases = append(f.Aliases, old.Signature)
		f.Aliases = append(f.Aliases, old.Aliases...)
	}
	f.ExitCode = e.ExitCode
	if err != nil {
		err = fmt.Errorf("reading the log: %w", err)
	}
	return f, err
}
