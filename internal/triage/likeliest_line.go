package triage

import (
	"regexp"
	"strings"

	"faultline/internal/record"
)

var (
	errorWord = regexp.MustCompile(`(?i)\b(?:error|fatal|fail(?:ed|ure|s)?|panic|cannot|can't|could not|couldn't|unable to|denied|not found|no such|invalid|unexpected|aborted|mismatch|segmentation fault)\b`)
	// What build tools and CI systems print after any failure.
	epilogue = regexp.MustCompile(`^(?:g?make(?:\[\d+\])?: (?:\*\*\* (?:\[|Waiting|Deleting)|Entering|Leaving|Target)|ninja: build stopped|FAILED: (?:\[code=\d+\] )?\S*/|FAILURE: Build|BUILD FAIL|\* (?:What went|Try|Get more)|> Run with|> Get more|` +
		`(?:Error: |ERROR: )?(?:Process completed with|script returned exit|Job failed|exit (?:code|status))|Finished(?::| at)|Total time|Final Memory|` +
		`(?:-> )?\[Help \d|To see the full stack|Re-run Maven|For more information about|After correcting the|mvn <args>|Build step '|\[Pipeline\]|` +
		`Cleaning up |Post job cleanup|\d+ actionable task|Traceback \(most|Errors while running CTest|Error: building at STEP|\W*$)`)
)

// likeliestLine guesses the cause when no rule matches: the last of the final 15 messages that has a word
// such as "error", or else the last message.
func (d *document) likeliestLine(scheme int) diagnosis {
	if len(d.lines) == 0 {
		return diagnosis{kind: record.Unknown}
	}
	last := len(d.lines) - 1
	if scheme >= 2 {
		last = d.lastLineOfStep()
	}
	lastMessage := last
	messages := 0
	for i := last; i >= 0 && messages < 15; i-- {
		l := d.lines[i]
		if l.class == noise || l.isFrame || epilogue.MatchString(l.text) {
			continue
		}
		messages++
		if messages == 1 {
			lastMessage = i
		}
		// The run survived a download that failed some lines ago, or a rule would have blamed it.
		if errorWord.MatchString(l.text) && (messages <= 2 || !relatedWords[record.Network].MatchString(l.text)) {
			diag := d.diagnosisAt(i, record.Unknown)
			diag.rank = rankErrorLine
			diag.identity = []string{l.text, d.lines[lastMessage].text}
			return diag
		}
	}
	return d.diagnosisAt(lastMessage, record.Unknown)
}

// lastLineOfStep leaves out the cleanup that follows the failed step in a CI job's log.
func (d *document) lastLineOfStep() int {
	const longestCleanup = 500
	last := len(d.lines) - 1
	for i := last; i >= max(0, last-longestCleanup); i-- {
		if isEndOfStep(d.lines[i]) {
			return i
		}
	}
	return last
}

func isEndOfStep(l line) bool {
	return strings.HasPrefix(strings.TrimPrefix(l.text, "Error: "), "Process completed with exit code")
}
