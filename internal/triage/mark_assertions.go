package triage

import (
	"regexp"
	"strings"
)

var (
	assertion = regexp.MustCompile(strings.Join(assertionPatterns, "|"))
	// Every assertion holds one of these, which spares other lines the regular expression.
	assertionLiterals = []string{"ssert", "xpect", "Fail", " not ", "RAISE", " was "}
	// How the later lines of an assertion's message start, where they are not indented.
	assertionWord = regexp.MustCompile(`^(?:Expect|Actual|but |to (?:contain|be|start|end|match))`)
	// These assertions report an exception that the test did not expect, which may be the cause like any other.
	unexpectedException = regexp.MustCompile(`(?i)Expected exception .* but .* was thrown|Unexpected exception|exception with description`)
)

// markAssertions marks each assertion's message, which runs to its stack trace.
func (d *document) markAssertions() {
	for i := 0; i < len(d.lines); i++ {
		first := &d.lines[i]
		if !startsAssertion(first) {
			continue
		}
		first.inAssertion = true
		end := min(len(d.lines), i+30)
		for i+1 < end && continuesAssertion(&d.lines[i+1], first) {
			i++
			// Outside a test, a tagged line is the build tool's own message.
			if first.test > 0 || d.lines[i].tag == noTag {
				d.lines[i].inAssertion = true
			}
		}
	}
}

func startsAssertion(l *line) bool {
	if l.isFrame || l.class == noise || !containsAny(l.text, assertionLiterals) {
		return false
	}
	return assertion.MatchString(l.text) && !unexpectedException.MatchString(l.text)
}

func continuesAssertion(l, first *line) bool {
	switch {
	case l.isFrame, l.test != first.test:
		return false
	case l.tag != first.tag && l.tag != noTag:
		return false
	case strings.HasPrefix(l.text, "Caused by"), unexpectedException.MatchString(l.text):
		return false
	case strings.HasSuffix(first.text, ": Failure") && !strings.HasPrefix(l.text, "["):
		return true // gtest's message runs to its next "[  FAILED  ]"
	}
	return l.indented || l.tag == tagPytest || assertionWord.MatchString(l.text)
}
