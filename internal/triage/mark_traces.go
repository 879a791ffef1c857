package triage

import (
	"regexp"
	"strings"
)

var (
	javaException   = regexp.MustCompile(`^(?:[a-z]\w*\.)+[\w$]*(?:Exception|Error|Throwable)\b`)
	pythonException = regexp.MustCompile(`^[\w.]+(?:Error|Exception)\b`)
)

// markTraces joins the lines of each stack trace or log record, and gives them the class of its first line.
// So an exception that was only logged as a warning is noise down to its last cause.
func (d *document) markTraces() {
	inPython := false // the line before is a frame of a Python traceback
	messageEnd := 0
	for i := range d.lines {
		l := &d.lines[i]
		l.traceHead = int32(i)
		l.class = classify(l)
		inMessage := i < messageEnd
		if !inMessage {
			messageEnd = d.messageEnd(i)
		}
		if i == 0 || l.afterGap {
			inPython = false
			continue
		}
		prev := &d.lines[i-1]
		head := &d.lines[prev.traceHead]
		afterRecord := head.class != ordinary && !head.isFrame
		switch {
		case inPython && l.indented && !l.isFrame: // the source line under a frame
			l.traceHead = prev.traceHead
			l.class = noise
			l.isFrame = true
		case inMessage, continuesTrace(l, prev), inPython && pythonException.MatchString(l.text):
			l.traceHead = prev.traceHead
			l.class = max(l.class, head.class)
			if strings.HasPrefix(l.text, "Caused by") && d.causesSuppressed(i) {
				l.class = noise
			}
		case afterRecord && l.class == ordinary && d.continuesRecord(i):
			l.traceHead = prev.traceHead
			l.class = head.class
		}
		inPython = l.isFrame && (inPython || strings.HasPrefix(l.text, "File "))
	}
}

func continuesTrace(l, prev *line) bool {
	switch {
	case l.isFrame, l.text == "Driver stacktrace:", strings.HasPrefix(l.text, "Caused by"):
		return true
	case l.number == prev.number && len(prev.raw) > maxLine/2:
		return true // the next piece of a long line
	}
	return strings.HasPrefix(l.text, ": ") && strings.Contains(prev.text, "Py4J") // the Java exception that Py4J wraps
}

// messageEnd returns the first frame of the exception at line i, whose message may run over several lines, or 0.
func (d *document) messageEnd(i int) int {
	first := &d.lines[i]
	hasMessage := strings.Contains(first.text, "Exception:") || strings.Contains(first.text, "Error:")
	if !hasMessage || !javaException.MatchString(strings.TrimPrefix(first.text, "Caused by: ")) {
		return 0
	}
	for j := i + 1; j < min(len(d.lines), i+10); j++ {
		l := &d.lines[j]
		switch {
		case l.isFrame:
			return j
		case l.tag != noTag && l.tag != first.tag, classify(l) != ordinary:
			return 0 // other output came first
		case strings.HasPrefix(l.text, "Exception in thread"), !l.indented && javaException.MatchString(l.text):
			return 0 // the next frame is another exception's
		}
	}
	return 0
}

// causesSuppressed reports whether the "Caused by" at line i belongs to a suppressed exception.
// Those are indented as far as their "Suppressed:", which is further than the trace's own.
func (d *document) causesSuppressed(i int) bool {
	cause := d.lines[i]
	if !cause.indented {
		return false
	}
	for j := i - 1; j >= max(0, i-200); j-- {
		l := d.lines[j]
		if !l.isFrame {
			return l.class == noise && strings.Index(l.raw, l.text) == strings.Index(cause.raw, cause.text)
		}
	}
	return false
}

// continuesRecord reports whether line i carries on the log record or warning above it.
func (d *document) continuesRecord(i int) bool {
	l := d.lines[i]
	prev := d.lines[i-1]
	switch {
	case l.tag != prev.tag && l.tag != noTag:
		return false
	case echoedSource.MatchString(d.lines[prev.traceHead].text), prev.isFrame:
		return false
	case int(prev.traceHead) < i-1: // the record has several lines already
		return l.indented && prev.indented
	case javaException.MatchString(l.text), strings.HasPrefix(l.text, "Traceback (most"):
		// A logger prints its exception on the next line, but so does an unrelated one after a routine message.
		return !routineWarning.MatchString(prev.text) && (!isInfo(prev) || troubleWord.MatchString(prev.text))
	case !l.indented:
		return false
	}
	return strings.HasPrefix(prev.text, "CMake ") ||
		strings.HasSuffix(prev.text, ":") ||
		strings.Contains(prev.text, "Warning: ")
}

var (
	// What Spark and the JVM print at nearly every start.
	routineWarning = regexp.MustCompile(`NativeCodeLoader|Your hostname|SPARK_LOCAL_IP|Service '.*' could not bind|llegal (?:reflective )?access|incubator modules|Using an existing Spark|Truncated the string|Setting default log`)
	troubleWord    = regexp.MustCompile(`(?i)fail|error|exception|could not|cannot|unable|ignor|retry|fall|not (?:found|available)|skip|expected|stack`)
)

func isInfo(l line) bool {
	return l.tag == tagInfo || strings.Contains(l.text, "INFO") || strings.Contains(l.text, "DEBUG")
}
