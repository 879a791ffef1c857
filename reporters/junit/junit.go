// Package junit writes a run as JUnit XML, which most CI systems display: a suite for each example, and a test
// case for each cell.
//
//	failed                    <failure>
//	error, or never run       <error>
//	flaky                     <flakyFailure>, as Surefire writes it; <failure> in a strict run
//	allowed, built, skipped   <skipped>, with the reason
package junit

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/advice"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// maxListed is how many of a cell's failures its test case names.
const maxListed = 1000

type counts struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     seconds `xml:"time,attr"`
}

type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

type suites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	counts
	Suites []suite `xml:"testsuite"`
}

type suite struct {
	Name string `xml:"name,attr"`
	counts
	Timestamp string     `xml:"timestamp,attr,omitempty"`
	Cases     []testCase `xml:"testcase"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Time    seconds  `xml:"time,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Skipped *problem `xml:"skipped"`
	Flaky   *problem `xml:"flakyFailure"`
	Output  string   `xml:"system-out,omitempty"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// Write prints the document.
func Write(w io.Writer, run *record.Run) error {
	details := map[string]description{} // by cause
	causes, _ := view.Causes(run)
	for _, c := range causes {
		details[c.Failure.CauseID()] = describe(c)
	}
	doc := suites{Name: "faultline"}
	for _, e := range view.Examples(run) {
		s := suite{Name: text.Line(e.Name)}
		if !run.Started.IsZero() {
			s.Timestamp = run.Started.UTC().Format("2006-01-02T15:04:05")
		}
		for _, c := range e.Cells {
			tc := newCase(run, c, details)
			s.Cases = append(s.Cases, tc)
			s.add(tc)
			doc.add(tc)
		}
		doc.Suites = append(doc.Suites, s)
	}
	data, err := xml.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func (n *counts) add(tc testCase) {
	n.Tests++
	n.Time += tc.Time
	switch {
	case tc.Failure != nil:
		n.Failures++
	case tc.Error != nil:
		n.Errors++
	case tc.Skipped != nil:
		n.Skipped++
	}
}

func newCase(run *record.Run, c *record.Cell, details map[string]description) testCase {
	// A viewer follows a case by its name, which must hold while `latest` moves.
	var asked []string
	for _, axis := range view.Axes(run.Axes, c) {
		asked = append(asked, axis+"="+cmp.Or(c.Requested[axis], c.Values[axis]))
	}
	tc := testCase{
		Name:  text.Line(cmp.Or(strings.Join(asked, " "), c.Example)),
		Class: text.Line(c.Example), Time: seconds(c.Seconds),
	}
	maxLock := advice.MaxLock
	if c.Status == record.Passed { // of which there may be thousands
		maxLock = view.BriefLock
	}
	output := []string{view.Label(run.Axes, c), spell(view.ReproFacts(run, c, maxLock))}
	if c.Log != "" {
		output = append(output, "log: "+c.Log)
	}
	tc.Output = strings.Join(text.Lines(output...), "\n")

	p := &problem{Message: text.Line(cmp.Or(c.Reason, view.Status(c.Status)))}
	if f := c.Failure; f != nil {
		p.Type = text.Line(string(f.Kind))
		p.Message = text.Line(cmp.Or(f.Cause, p.Message))
		lines := append([]string{details[f.CauseID()].of(c)}, f.Excerpt...)
		if len(c.Failures) > 1 {
			lines = slices.Concat(view.FailureLines(c.Failures, view.Unlisted(c), maxListed), []string{""}, lines)
		}
		p.Text = strings.Join(text.Lines(lines...), "\n")
	}
	switch {
	case c.Status == record.Passed:
	case c.Status == record.Failed, run.Strict && c.Flaked():
		tc.Failure = p
	case c.Status == record.Flaky:
		tc.Flaky = p
	case c.Status == record.Error, c.Status == "":
		tc.Error = p
	default:
		tc.Skipped = &problem{Message: text.Line(strings.TrimSuffix(string(c.Status)+": "+c.Reason, ": "))}
		if c.Failure != nil {
			tc.Skipped.Text = p.Message + "\n" + p.Text
		}
	}
	return tc
}

// description is the text about a cause. A test case gets only the bisects that answer for its cell.
type description struct {
	facts   string
	bisects map[string][]string // by cell
}

func describe(c view.Cause) description {
	d := description{facts: spell(c.Facts()), bisects: map[string][]string{}}
	for _, a := range c.Bisects {
		bisect := spell(append([]view.Fact{{Name: "bisect", Text: view.Headline(a.Bisect)}}, view.BisectFacts(a.Bisect)...))
		for _, cell := range a.About {
			d.bisects[cell.ID] = append(d.bisects[cell.ID], bisect)
		}
	}
	return d
}

func (d description) of(c *record.Cell) string {
	return strings.TrimPrefix(strings.Join(append([]string{d.facts}, d.bisects[c.ID]...), "\n"), "\n")
}

func spell(facts []view.Fact) string {
	var lines []string
	for _, f := range facts {
		lines = append(lines, f.Name+": "+f.Text)
		if f.URL != "" && f.URL != f.Text {
			lines = append(lines, "  "+f.URL)
		}
	}
	return strings.Join(lines, "\n")
}
