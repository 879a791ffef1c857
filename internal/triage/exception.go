package triage

import (
	"regexp"
	"strings"

	"faultline/internal/record"
)

// This file ranks and completes the exceptions that no rule knows by name.

const (
	directCause    = "The above exception was the direct cause"
	duringHandling = "During handling of the above exception"
)

var (
	// A Python exception's name need not end in Error, as in pyarrow.lib.ArrowInvalid, so it has no literal text
	// for the prefilter. Its place at the end of a traceback gives it away.
	raisedName = regexp.MustCompile(`^(?:[A-Za-z_]\w*\.)*([A-Z]\w*[a-z]\w*(?:: .*|:?$))|^([a-z_]\w*\.(?:\w+\.)*[a-z]\w*: .+)`)
	raisedRule = &rule{schemeRange: sinceV2, kind: record.Unknown, rank: rankUncaught}

	// These say only that another process failed. Its own error is elsewhere in the log.
	wrapperException = regexp.MustCompile(`(?:ChildFailedError|ProcessRaisedException|CalledProcessError|BrokenProcessPool|BackendUnavailable)\b|` +
		`PythonException:(?: Traceback.*| An exception was thrown.*)?$|Engine (?:core initialization|process) failed|Error compiling objects for extension|` +
		`Connection (?:closed|reset) by peer \[|\bExceptionGroup: `)
	wrapperLiterals = []string{"ChildFailed", "Process", "Backend", "PythonException", "Engine ", "compiling objects", "by peer", "ExceptionGroup"}
	timeoutName     = regexp.MustCompile(`^\w*Time(?:d?[oO]ut)\w*`)
)

// raisedAt returns a candidate if line i ends a Python traceback, or begins pytest's account of an exception.
func (d *document) raisedAt(i int) (candidate, bool) {
	l := d.lines[i]
	if i == 0 || l.isFrame || l.class == noise || l.inAssertion {
		return candidate{}, false
	}
	prev := d.lines[i-1]
	head := d.lines[prev.traceHead]
	endsTraceback := prev.isFrame && head.class != noise && strings.HasPrefix(head.text, "Traceback (most")
	beginsReport := l.tag == tagPytest && prev.tag != tagPytest
	if !endsTraceback && !beginsReport {
		return candidate{}, false
	}
	offsets := raisedName.FindStringSubmatchIndex(l.text)
	if offsets == nil {
		return candidate{}, false
	}
	return candidate{at: i, rule: raisedRule, text: l.text, offsets: offsets, kind: raisedRule.kind, rank: raisedRule.rank}, true
}

func isWrapperException(text string) bool {
	return containsAny(text, wrapperLiterals) && wrapperException.MatchString(text)
}

// adjustException ranks what adjust would rank wrongly, and reports whether c is such a case.
func (d *document) adjustException(c candidate) (candidate, bool) {
	l := d.lines[c.at]
	failedImport := c.rank == rankImport && c.kind != record.Toolchain
	died := c.kind == record.Unknown && (c.rank == rankSignal || c.rank == rankLastWords)
	diedAfterRaising := died && l.test == 0 && d.followsTraceback(c.at)
	switch {
	case failedImport && l.test > 0:
		c.rank = rankTestException + 1 // the test did not survive it
	case failedImport && d.near(c.at, 1, 300, recovered):
		c.rank = rankUncaught
	case diedAfterRaising:
		c.rank = rankWrapper + 1
	case c.rank == rankLastWords && l.test > 0:
		c.kind = record.TestFailure
		c.rank = rankTestException
	case c.rank != rankUncaught:
		return c, false
	case isWrapperException(l.text) && l.test > 0:
		c.kind = record.TestFailure
		c.rank = rankSymptom
	case isWrapperException(l.text):
		c.rank = rankWrapper
	case l.test > 0 && d.chainedAfter(c.at, duringHandling) >= 0:
		// The test caught this one, and failed of the next.
		c.kind = record.TestFailure
		c.rank = rankSymptom + 1
	case l.test == 0 && d.chainedBefore(c.at, directCause) >= 0:
		c.rank-- // Python prints the cause first
	default:
		return c, false
	}
	return c, true
}

// followsTraceback reports whether a Python program had failed just before line i. Its native threads often abort
// as it exits.
func (d *document) followsTraceback(i int) bool {
	for j := i - 1; j >= max(1, i-15); j-- {
		_, raised := d.raisedAt(j)
		if raised && !isWrapperException(d.lines[j].text) {
			return true
		}
	}
	return false
}

// chainedAfter returns the line of the sentence by which Python links the exception at line i to the next, or -1.
func (d *document) chainedAfter(i int, link string) int {
	// The rest of the message and pytest's "a.py:3: KeyError" may come first.
	for j := i + 1; j < min(len(d.lines), i+5) && !d.lines[j].isFrame; j++ {
		if strings.HasPrefix(d.lines[j].text, link) {
			return j
		}
	}
	return -1
}

// chainedBefore returns the line of the sentence that links the exception at line i to the one before, or -1.
func (d *document) chainedBefore(i int, link string) int {
	for j := i - 1; j >= max(0, i-400); j-- {
		l := d.lines[j]
		switch {
		case strings.HasPrefix(l.text, link):
			return j
		case l.tag == tagPytest, l.test != d.lines[i].test:
			return -1
		case l.test == 0 && !l.isFrame && !strings.HasPrefix(l.text, "Traceback"):
			return -1
		}
	}
	return -1
}

// completeException adds the rest of an exception's message, and the exception that Python chains to it.
func completeException(d *document, c candidate, diag *diagnosis) bool {
	if c.rule.rank != rankUncaught || c.rule.kind != record.Unknown || len(c.offsets) < 4 {
		return false
	}
	// Spark's wrappers may be longer than a cause, and the exception that counts is the last on the line.
	start := c.offsets[2]
	if start > maxCause/2 && len(c.text) > maxCause {
		diag.cause = "…" + c.text[start:]
	}
	switch {
	case isWrapperException(c.text):
		d.addChildsMessage(c, diag)
	case strings.HasSuffix(c.text, ":"):
		d.addMessageBelow(c, diag)
	}
	d.addChainedException(c, diag)
	if diag.kind == record.Unknown && timeoutName.MatchString(diag.identity[0]) {
		diag.kind = record.Timeout
	}
	return true
}

// addChildsMessage adds the error that a child process printed just before its parent's traceback.
func (d *document) addChildsMessage(c candidate, diag *diagnosis) {
	head := int(d.lines[c.at].traceHead)
	for j := head - 1; j >= max(0, head-3) && head < c.at; j-- {
		l := d.lines[j]
		if l.class == ordinary && !l.isFrame && errorWord.MatchString(l.text) && !epilogue.MatchString(l.text) {
			diag.cause = oneLine(shorten(l.text, maxCause/2), "—", diag.cause)
			diag.identity = append(diag.identity, l.text)
			return
		}
	}
}

func (d *document) addMessageBelow(c candidate, diag *diagnosis) {
	first := d.lines[c.at]
	below := d.following(c.at, 3, func(l line) bool {
		return !l.isFrame && l.class <= first.class && l.tag == first.tag && !epilogue.MatchString(l.text)
	})
	if below != nil {
		diag.cause = oneLine(shorten(c.text, maxCause/2), oneLine(below...))
		diag.identity = append(diag.identity, below[0])
	}
}

var pythonExceptionLine = regexp.MustCompile(`^(?:\w+\.)*[A-Z]\w*[a-z]\w*(?:: |$)`)

// addChainedException shows both ends of a chain: the root says what broke, and the other what was being done.
func (d *document) addChainedException(c candidate, diag *diagnosis) {
	link := d.chainedBefore(c.at, duringHandling)
	if link >= 0 {
		j := d.findBefore(link, 4, pythonExceptionLine)
		if j >= 0 {
			diag.cause = shorten(diag.cause, maxCause*2/3) + " (while handling " + shorten(d.lines[j].text, maxCause/4) + ")"
			diag.identity = append(diag.identity, d.lines[j].text)
		}
		return
	}
	link = d.chainedAfter(c.at, directCause)
	if link < 0 {
		return
	}
	for _, l := range d.lines[link+1 : min(len(d.lines), link+400)] {
		if !l.isFrame && l.class != noise && pythonExceptionLine.MatchString(l.text) {
			diag.cause = shorten(diag.cause, maxCause/2) + " (raised as " + shorten(l.text, maxCause*2/5) + ")"
			return
		}
	}
}
