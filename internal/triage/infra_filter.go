package triage

import (
	"regexp"
	"slices"

	"faultline/internal/record"
)

var (
	retried = regexp.MustCompile(`(?i)\bretrying\b|will (?:be )?retr(?:y|ied)|trying again|retry in |retry \d+ ?(?:/|of) ?\d|trying (?:an)?other mirror|falling back|\bignor(?:ed|ing)\b`)
	// Signs that downloading, or the whole build, got past an earlier error.
	recovered = regexp.MustCompile(`^(?:BUILD SUCCESS|Successfully (?:installed|built|tagged)|Transaction finished|Executing transaction|Complete!|Setting up \S+ \(|` +
		`Resolving deltas: 100%|Status: Downloaded|Writing manifest|-- Configuring done|Compiling \d+ |=+ test session starts|Run starting|T E S T S|\[=+\] Running)`)
	// A tool's final error, as opposed to that of a command which a script may go on from.
	gaveUp = regexp.MustCompile(`(?i)giving up|after \d+ (?:attempts|retries|tries)|max retries|^(?:Error|E: |critical |SERVER ERROR|Exception in|Caused by|> |\S+(?:Error|Exception):)`)
	// The same from clients that word it otherwise.
	clientGaveUp = regexp.MustCompile(`^(?:[\w.]+(?:Timeout|timeout|Exceeded):|npm (?:ERR!|error) |error: |× |The requested URL|All attempts to)`)
	stepEnd      = regexp.MustCompile(`(?i)exit (?:code|status)|\*\*\* .*Error|BUILD FAIL`)

	// What a later error speaks of if an infrastructure error of this kind led to it.
	relatedWords = map[record.Kind]*regexp.Regexp{
		record.Network:   regexp.MustCompile(`(?i)download|fetch|resol|connect|http|url|transfer|socket|pull|clone|CalledProcess|Execution|Build|dependenc|timed? ?out|ssl`),
		record.GPUDriver: regexp.MustCompile(`(?i)cuda|gpu|device|nvidia|nvml|rmm|driver|executor|init|plugin|Spark|Execution|cupy|cudf`),
	}
)

// filterInfra drops the infrastructure and download errors that the run survived. It lowers the rank of the
// infrastructure errors that came after the code itself had failed.
func (d *document) filterInfra(candidates []candidate, scheme int) []candidate {
	if !slices.ContainsFunc(candidates, candidate.isExternal) {
		return candidates
	}
	lastRecovery := -1
	for i, l := range d.lines {
		if recovered.MatchString(l.text) {
			lastRecovery = i
		}
	}
	firstCodeError := len(d.lines)
	for _, c := range candidates {
		if c.rank == rankAssertion || c.rank == rankCompile {
			firstCodeError = min(firstCodeError, c.at)
		}
	}
	lastUnrelated := d.lastUnrelatedErrors(candidates)

	survived := func(c candidate) bool {
		isDownload := c.kind == record.Network || c.kind == record.DependencyResolution
		switch {
		case d.lines[c.at].test > 0:
			return false // it is in a failing test's own output
		case c.at < lastRecovery && (isDownload || c.rank == rankIndirect):
			return true
		case c.at < lastUnrelated[c.kind]:
			return true
		case c.kind == record.Network:
			return len(d.failedTests) > 0 || d.wasRetried(c.at, scheme) || d.outputGoesOn(c.at, scheme)
		}
		return false
	}
	var kept []candidate
	for _, c := range candidates {
		if c.isExternal() && c.rank < rankFatal {
			if survived(c) {
				continue
			}
			cameLate := c.kind.Infra() && firstCodeError < c.at
			if cameLate && (d.lines[c.at].test == 0 || d.testAt(firstCodeError) != d.testAt(c.at)) {
				c.rank = min(c.rank, rankIndirect)
			}
		}
		kept = append(kept, c)
	}
	return kept
}

// isExternal reports whether c blames the machine or a repository, and not the code.
func (c candidate) isExternal() bool {
	return c.kind.Infra() || c.kind == record.DependencyResolution
}

// lastUnrelatedErrors returns, for each kind in relatedWords, the last line at which the run failed of something else.
func (d *document) lastUnrelatedErrors(candidates []candidate) map[record.Kind]int {
	last := map[record.Kind]int{}
	for _, c := range candidates {
		toolFailed := c.rank == rankToolFailed && c.kind != record.DependencyResolution && c.kind != record.TestFailure
		endsRun := c.rank == rankUncaught || toolFailed
		if !endsRun || d.lines[c.at].class != ordinary || symptom.MatchString(c.text) {
			continue
		}
		for kind, related := range relatedWords {
			if !related.MatchString(c.text) && !d.near(c.at, 1, 1, related) {
				last[kind] = c.at
			}
		}
	}
	return last
}

// isFinalError reports whether a tool gave up with this line.
func isFinalError(l line, scheme int) bool {
	if l.tag == tagError || gaveUp.MatchString(l.text) {
		return true
	}
	return scheme >= 2 && clientGaveUp.MatchString(l.text)
}

// wasRetried reports whether the network error at line i, or the line after it, announces another attempt.
func (d *document) wasRetried(i, scheme int) bool {
	l := d.lines[i]
	if isFinalError(l, scheme) {
		return retried.MatchString(l.text) // after a final error, the next line is about something else
	}
	return d.near(i, 0, 1, retried)
}

// outputGoesOn reports whether ordinary output follows the network error at line i.
func (d *document) outputGoesOn(i, scheme int) bool {
	failed := d.lines[i]
	allowed := 1
	if failed.indented || isFinalError(failed, scheme) {
		allowed = 40 // a tool that gives up prints advice and a summary
	}
	for _, l := range d.lines[i+1 : min(len(d.lines), i+200)] {
		continuesError := l.isFrame || l.indented || l.tag == tagError
		switch {
		case scheme >= 2 && isEndOfStep(l):
			return false // GitHub tags it as an error, and the job's cleanup follows
		case continuesError, echoedSource.MatchString(l.text):
		case stepEnd.MatchString(l.text):
			return false
		case epilogue.MatchString(l.text), errorWord.MatchString(l.text):
		case relatedWords[record.Network].MatchString(l.text):
		case allowed == 0:
			return true
		default:
			allowed--
		}
	}
	return false
}
