// Package junit reads JUnit XML reports as Surefire, Gradle, ScalaTest, pytest, gtest and CTest write them.
//
// The tools disagree on what a suite's counts include, so tests are counted from the testcase elements.
// A report of any size streams through bounded memory: every test is counted, and the first are kept.
package junit

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"faultline/internal/record"
)

const (
	// WholeCases is how many failures keep a long text. Those after them keep only its ends.
	WholeCases = 200

	maxPassed   = 500_000
	maxDetail   = 32 << 10
	maxMessage  = 4 << 10
	briefDetail = 3 << 10
	briefText   = 1 << 10
)

// ErrCompanion marks a file that a runner writes beside its JUnit reports, and that adds nothing to them.
var ErrCompanion = errors.New("a runner's own file")

// Report sums up any number of files. The zero value is an empty report.
type Report struct {
	Run, Failed, Skipped int // Run includes Failed, and leaves out skipped and disabled tests

	Failures []Case   // the first record.MaxFailures
	Flaky    []Case   // the first attempts of tests that passed on a retry
	Passed   []string // the names of the tests that passed, and of their suites where those do not start them
	Unnamed  int      // the tests that passed and are not in Passed
	// StoppedEarly says that the runner left in the middle of a test, so later ones never ran.
	StoppedEarly bool
}

// Case is a test that failed or ended in an error.
type Case struct {
	Name, Message, Detail string

	Type    string // the exception's class, if the report gives it apart
	Output  string // what the test printed, if the report has no Detail
	IsError bool   // it is reported as an <error>, and so is no failed assertion
	// Inferred says that no test has a <failure> or an <error> for it.
	Inferred bool
}

// Add reads one file into the report. After an error, the report holds what came before it.
func (r *Report) Add(in io.Reader) error {
	text, err := decode(in, func() bool { return len(r.Failures) < record.MaxFailures })
	if err != nil {
		return fmt.Errorf("reading a JUnit report: %w", err)
	}
	d := xml.NewDecoder(text)
	d.Strict = false // a bare & in a message, or an entity that clipping cut
	p := parser{report: r}
	for {
		token, err := d.RawToken()
		switch t := token.(type) {
		case xml.StartElement:
			err = p.start(t)
		case xml.EndElement:
			p.end(t.Name.Local)
		case xml.CharData:
			if p.capture != nil {
				p.capture.Write(t[:min(len(t), max(0, maxText-p.capture.Len()))])
			}
		}
		if err != nil {
			return p.finish(err)
		}
	}
}

// Mask rewrites every text that came from the reports.
func (r *Report) Mask(mask func(string) string) {
	for _, cases := range [][]Case{r.Failures, r.Flaky} {
		for i := range cases {
			c := &cases[i]
			for _, text := range []*string{&c.Name, &c.Message, &c.Detail, &c.Type, &c.Output} {
				*text = mask(*text)
			}
		}
	}
	for i, name := range r.Passed {
		r.Passed[i] = mask(name)
	}
}

func (r *Report) pass(name string) {
	r.Run++
	if len(r.Passed) >= maxPassed {
		r.Unnamed++
		return
	}
	r.Passed = append(r.Passed, shorten(name, maxMessage))
}

func (r *Report) fail(c Case) {
	r.Run++
	r.Failed++
	r.Failures = keep(r.Failures, c)
}

// keep adds a case to a list that has room for it.
func keep(list []Case, c Case) []Case {
	if len(list) >= record.MaxFailures {
		return list
	}
	detailLimit := maxDetail
	textLimit := maxMessage
	if len(list) >= WholeCases {
		detailLimit = briefDetail
		textLimit = briefText
		c.Detail = dropDeepFrames(c.Detail)
	}
	c.Detail = shorten(c.Detail, detailLimit)
	c.Output = shorten(c.Output, detailLimit)
	if c.Message == "" {
		c.Message, _, _ = strings.Cut(c.Detail, "\n")
	}
	c.Name = shorten(c.Name, maxMessage)
	c.Message = shorten(c.Message, textLimit)
	c.Type = shorten(c.Type, textLimit)
	return append(list, c)
}

// dropDeepFrames keeps the first frames under each exception of a Java stack trace, so that its causes fit.
func dropDeepFrames(trace string) string {
	const keptFrames = 6
	var kept strings.Builder
	frames := 0
	for line := range strings.Lines(trace) {
		if strings.HasPrefix(strings.TrimSpace(line), "at ") {
			frames++
		} else {
			frames = 0
		}
		if frames <= keptFrames {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

var colour = regexp.MustCompile(`(?:` + escape + `|#x1B|&#27;)\[[0-9;]*[mK]`)

// shorten keeps both ends of a long text, since a stack trace ends with its root cause.
func shorten(s string, limit int) string {
	if strings.Contains(s, escape) || strings.Contains(s, "#x1B") || strings.Contains(s, "&#27;") {
		s = colour.ReplaceAllString(s, "")
	}
	s = strings.TrimSpace(s)
	if len(s) > limit {
		s = s[:limit/2] + "\n…\n" + s[len(s)-limit/2:]
	}
	return strings.Clone(strings.ToValidUTF8(s, ""))
}
