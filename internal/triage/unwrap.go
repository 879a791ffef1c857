package triage

import (
	"regexp"
	"strings"
)

// Tools pass on their children's output in ways that hide its shape from the marks:
//
//	[rank1]: ValueError: bad shape        torchrun, mpirun, Ray and vLLM name the process on each line
//	      KeyError: 'id'                  pip and uv indent a traceback, so that its end looks like source code
//	    | KeyError: 'id'                  Python draws a margin beside an exception group
//	  Cause: java.io.IOException          ScalaTest's word for "Caused by"
//
// Scheme v1 reads those lines as they are, so later schemes read a copy of the document without the wrapping.

// Gradle gives these words a line of their own, above the exception.
const bareCause = "Caused by:"

var (
	processName = regexp.MustCompile(`^(?:\[(?:rank|default)\d+\]: ?|\[\d+,\d+\]<std(?:out|err)>:|\([\w.:-]+ pid=\d+(?:, ip=[\d.]+)?\) )+`)
	// What torch and NCCL log and carry on after.
	nativeNotice = regexp.MustCompile(`^\[[WI]\d* [^\]]*\.cpp:\d+\]|\] NCCL INFO `)
)

// unwrapped returns d with the wrapping removed and the marks made anew, or d itself if it has none.
// The lines keep their indexes, their raw text and their tests.
func (d *document) unwrapped() *document {
	if !d.hasWrapping() {
		return d
	}
	plain := *d
	plain.lines = make([]line, len(d.lines))
	var u unwrapper
	for i, old := range d.lines {
		plain.lines[i] = u.unwrap(old)
	}
	plain.markTraces()
	for i, old := range d.lines {
		l := &plain.lines[i]
		switch {
		case old.isFrame:
			// It may have been taken for source code, so its own class says nothing.
			l.class = max(l.class, d.lines[old.traceHead].class)
		case strings.HasPrefix(old.text, "| ") && old.text != l.text:
			// An exception group's margin made it look like echoed source.
		case old.test > 0 && old.text == l.text:
			l.class = old.class
		case old.class == noise, isNativeNotice(l.text):
			l.class = noise
		}
	}
	plain.markAssertions()
	return &plain
}

func (d *document) hasWrapping() bool {
	for _, l := range d.lines {
		switch {
		case l.indented && strings.Contains(l.text, "Traceback (most"):
			return true
		case strings.HasPrefix(l.text, "Cause: "), l.text == bareCause:
			return true
		case isNativeNotice(l.text), processNameEnd(l.text) > 0:
			return true
		}
	}
	return false
}

func isNativeNotice(text string) bool {
	mayBe := strings.HasPrefix(text, "[W") || strings.HasPrefix(text, "[I") || strings.Contains(text, "NCCL")
	return mayBe && nativeNotice.MatchString(text)
}

// processNameEnd returns the length of the process's name at the start of text, or 0.
func processNameEnd(text string) int {
	if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "(") {
		return 0
	}
	return len(processName.FindString(text))
}

// An unwrapper reads a document's lines in order.
type unwrapper struct {
	margin  int  // the column of the last "Traceback", while lines stay at it or to its right
	inGroup bool // inside an exception group's drawing

	afterBareCause bool
}

func (u *unwrapper) unwrap(old line) line {
	l := parseLine(old.raw, old.number)
	end := processNameEnd(l.text)
	switch {
	case strings.HasPrefix(l.text, "+ Exception Group Traceback"):
		u.inGroup = true
	case u.inGroup && strings.HasPrefix(l.text, "| "):
		end = len("| ")
	case !strings.HasPrefix(l.text, "+") && l.text != "|":
		u.inGroup = false
	}
	if end > 0 {
		inner := parseLine(l.text[end:], old.number)
		if inner.text != "" {
			l = inner
		}
	}
	l.raw = old.raw
	l.afterGap = old.afterGap
	l.test = old.test

	switch {
	case strings.HasPrefix(l.text, "Traceback (most"):
		u.margin = l.column()
		l.indented = false
	case l.column() < u.margin:
		u.margin = 0
	case l.column() == u.margin:
		l.indented = false
	}
	cause, ok := strings.CutPrefix(l.text, "Cause: ")
	if (ok || u.afterBareCause) && javaException.MatchString(cause) {
		l.text = "Caused by: " + cause
	}
	u.afterBareCause = l.text == bareCause
	return l
}

// column is where the text starts, after any tags and indentation.
func (l line) column() int {
	return max(0, strings.Index(l.raw, l.text))
}
