package triage

import (
	"regexp"
	"strings"
)

const maxLine = 4 << 10 // a longer line is read in overlapping pieces

// A document is the part of a log that is worth reading, without its blank lines.
type document struct {
	lines       []line
	endsInGap   bool      // lines of the log were skipped after the last one
	failedTests []string  // in order
	runningTest string    // the test that had started and not ended when the log did
	scheme1     *document // what scheme 1 keeps of a long log, which is less
}

// add appends the lines of text, the first of which has this line number in the log.
func (d *document) add(text []byte, number int) {
	for whole := range strings.Lines(string(text)) {
		// A progress bar redraws itself after a bare CR.
		for part := range strings.FieldsFuncSeq(whole, func(r rune) bool { return r == '\r' || r == '\n' }) {
			for len(part) > maxLine {
				d.addLine(part[:maxLine], number)
				part = part[maxLine*3/4:]
			}
			d.addLine(part, number)
		}
		number++
	}
}

func (d *document) addLine(s string, number int) {
	// Lines of a few bytes say little, and a log may hold millions.
	if len(s) < len("Killed") && len(d.lines) > 10_000 {
		return
	}
	l := parseLine(s, number)
	if l.text == "" {
		return
	}
	l.afterGap = d.endsInGap
	d.endsInGap = false
	d.lines = append(d.lines, l)
}

// mark works out each line's context, once all are added. If onlyTest is given, the whole document is its failure.
// Each pass needs the marks of those before it.
func (d *document) mark(onlyTest string) {
	d.markTraces()
	d.markTests(onlyTest)
	d.markAssertions()
}

// testAt names the failing test that line i belongs to, if any.
func (d *document) testAt(i int) string {
	test := d.lines[i].test
	if test == 0 {
		return ""
	}
	return d.failedTests[test-1]
}

// near reports whether re matches one of the lines from i+from to i+to.
func (d *document) near(i, from, to int, re *regexp.Regexp) bool {
	return d.find(i, from, to, re) >= 0
}

// find returns the index of the first of the lines from i+from to i+to that re matches, or -1.
func (d *document) find(i, from, to int, re *regexp.Regexp) int {
	for j := max(0, i+from); j <= i+to && j < len(d.lines); j++ {
		if re.MatchString(d.lines[j].text) {
			return j
		}
	}
	return -1
}
