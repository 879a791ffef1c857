package triage

import (
	"regexp"
	"strings"
)

// A line is one line of a log, or one piece of a very long one.
type line struct {
	raw      string // without time stamps
	text     string // also without tags such as [ERROR], and without indentation
	number   int    // in the log, from 1
	tag      tag
	indented bool
	isFrame  bool // of a stack trace
	afterGap bool // lines of the log were skipped before it

	// Its context, which document.mark sets.
	class       lineClass
	inAssertion bool  // part of an assertion's message, which may hold any error's text
	test        int32 // the failing test that it belongs to, counted from 1 in document.failedTests, or 0
	traceHead   int32 // the index of the first line of its stack trace, or its own
}

// A tag is the level that a build tool puts before a line.
type tag uint8

const (
	noTag tag = iota
	tagError
	tagWarning // or debug
	tagInfo
	tagPytest // the "E" before the lines of an exception
)

var (
	// What CI systems, container builds and terminals put before every line.
	timeStamp = regexp.MustCompile(`^(?:` +
		`(?:[^\t]+\t[^\t]+\t\x{feff}?)?` + // the job and the step, from gh
		`\d{4}-\d\d-\d\dT[\d:.,]+(?:Z|[+-]\d\d:?\d\d)(?: stdout F| stderr F)? ?|` + // GitHub, Kubernetes
		`\[(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*(?:Z|[+-]\d\d:?\d\d)?\] ?|\d\d:\d\d:\d\d {1,2}|` + // Jenkins
		`#\d+ \d+\.\d+ |` + // BuildKit
		`\[ *\d+\.\d{6}\] |` + // dmesg
		`\[Stage \d+:[=> ]*\(\d+ \+ -?\d+\) / \d+\]|` + // Spark's progress bar
		`[\w.-]+[-_]\d+ +\| )`) // Compose

	tagPrefix = regexp.MustCompile(`^(?:(?:##)?\[(?i:(error|fatal)|(warn|warning)|(info)|(debug)|exec|java|javac|scalac)\] ?|(E)(?:   |$)|\d{1,3}: |(Error):  )`)
	// What each group of tagPrefix stands for.
	tagOfGroup = []tag{tagError, tagWarning, tagInfo, tagWarning, tagPytest, tagError}

	stackFrame = regexp.MustCompile(`^(?:at [\w$/<][^\s(]* ?\(.*\)|\.\.\.(?: \d+ .*)?$|[\w$.]+\.[\w$<>]+\(\w+\.(?:scala|java):\d+\)$|File ".*", line \d+)`)
)

// parseLine strips the prefixes that depend on how the log was collected, so that rules need not know them.
func parseLine(s string, number int) line {
	s = strings.ReplaceAll(s, "\u00a0", " ") // from a log copied out of a web page
	l := line{number: number, raw: stripTimeStamps(s)}
	s, l.tag = stripTags(l.raw)
	l.text = strings.TrimSpace(s)
	l.indented = l.text != "" && (s[0] == ' ' || s[0] == '\t')
	mayBeFrame := strings.Contains(l.text, "(") || strings.HasPrefix(l.text, "...") || strings.HasPrefix(l.text, "File ")
	l.isFrame = mayBeFrame && stackFrame.MatchString(l.text)
	return l
}

// stripTimeStamps removes up to four, since a CI job may run a container build that runs Spark.
func stripTimeStamps(s string) string {
	for range 4 {
		head := s[:min(len(s), 160)]
		if !mayHaveTimeStamp(head) {
			break
		}
		m := timeStamp.FindStringIndex(head)
		if m == nil {
			break
		}
		s = s[m[1]:]
	}
	return s
}

// mayHaveTimeStamp spares most lines the regular expression.
func mayHaveTimeStamp(s string) bool {
	switch {
	case len(s) > 8 && (s[2] == ':' || s[0] == '#'):
		return true
	case len(s) <= 10:
		return false
	case s[0] == '[' || s[10] == 'T':
		return true
	}
	return strings.Contains(s, " | ") || strings.Count(s[1:], "\t") > 1
}

// stripTags returns s without its tags, and the innermost of them.
func stripTags(s string) (string, tag) {
	innermost := noTag
	for {
		rest := strings.TrimLeft(s, " \t")
		if rest == "" || !strings.ContainsAny(rest[:1], "[#E0123456789") {
			return s, innermost
		}
		m := tagPrefix.FindStringSubmatch(rest[:min(len(rest), 16)])
		if m == nil {
			return s, innermost
		}
		innermost = noTag // [exec] has no level, and still overrides the outer tag
		for i, group := range m[1:] {
			if group != "" {
				innermost = tagOfGroup[i]
			}
		}
		s = rest[len(m[0]):]
	}
}
