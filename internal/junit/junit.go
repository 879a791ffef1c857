// Package junit reads JUnit XML reports as Surefire, Gradle, ScalaTest, pytest, gtest and CTest write them.
//
// The tools disagree on what a suite's counts include, so tests are counted from the testcase elements.
// A report of any size streams through bounded memory: every failure is counted, and the first are kept.
package junit

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

const (
	maxFailures = 200
	maxDetail   = 32 << 10
	maxMessage  = 4 << 10
)

// Report sums up any number of files. The zero value is an empty report.
type Report struct {
	Run, Failed, Skipped int    // Run includes Failed, and leaves out skipped and disabled tests
	Failures             []Case // the first 200
}

// Case is a test that failed or ended in an error.
type Case struct{ Name, Message, Detail string }

// Add reads one file into the report. After an error, the report holds what came before it.
func (r *Report) Add(in io.Reader) error {
	text, err := decode(in)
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

type parser struct {
	report  *Report
	depth   int
	isJUnit bool
	suite   suite
	test    *test
	capture *strings.Builder // where text goes, if it is wanted
}

type suite struct {
	name      string
	hasErrors bool // by its attributes
	explained bool // a testcase accounts for them
	stderr    strings.Builder
}

type test struct {
	name, message   string
	failed, skipped bool
	detail          strings.Builder
}

func (p *parser) start(e xml.StartElement) error {
	p.depth++
	if p.depth == 1 {
		p.isJUnit = strings.HasPrefix(e.Name.Local, "testsuite") || e.Name.Local == "testcase" || e.Name.Local == "testrun"
		if !p.isJUnit {
			return fmt.Errorf("its root is <%.40s>, not <testsuite> or <testsuites>", e.Name.Local)
		}
	}
	switch e.Name.Local {
	case "testsuite":
		p.suite = suite{name: attr(e, "name"), hasErrors: strings.Trim(attr(e, "errors"), "0") != ""}
	case "testcase":
		p.test = &test{
			name:    qualify(attr(e, "classname"), cmp.Or(attr(e, "name"), p.suite.name)),
			skipped: didNotRun(e),
		}
	case "skipped":
		if p.test != nil {
			p.test.skipped = true
		}
	case "flakyFailure", "flakyError":
		p.suite.explained = true
	case "failure", "error":
		if p.test != nil && !p.test.failed {
			p.test.failed = true
			p.suite.explained = true
			p.test.message = cmp.Or(attr(e, "message"), attr(e, "type"))
			p.capture = &p.test.detail
		}
	case "system-err":
		if p.test == nil && p.suite.hasErrors && !p.suite.explained {
			p.capture = &p.suite.stderr
		}
	}
	return nil
}

// didNotRun reads the attributes that gtest and CTest may write in place of a <skipped> element.
func didNotRun(testcase xml.StartElement) bool {
	switch attr(testcase, "status") {
	case "notrun", "disabled", "skipped":
		return true
	}
	result := attr(testcase, "result")
	return result == "skipped" || result == "suppressed"
}

func (p *parser) end(name string) {
	p.depth--
	p.capture = nil
	switch name {
	case "testcase":
		p.count()
	case "testsuite":
		// ScalaTest reports a suite that aborted by a stack trace alone, with no testcase.
		trace := p.suite.stderr.String()
		if !p.suite.explained && stackFrame.MatchString(trace) {
			p.report.fail(p.suite.name, "", trace)
		}
		p.suite = suite{}
	}
}

func (p *parser) count() {
	t := p.test
	switch {
	case t == nil:
	case t.failed:
		p.report.fail(t.name, t.message, t.detail.String())
	case t.skipped:
		p.report.Skipped++
	default:
		p.report.Run++
	}
	p.test = nil
}

func (p *parser) finish(err error) error {
	if p.test != nil && p.test.failed { // a cut-off test is no pass, but a failure stays one
		p.count()
	}
	var syntax *xml.SyntaxError
	eof := errors.Is(err, io.EOF)
	switch {
	case eof && !p.isJUnit:
		return errors.New("not a JUnit report: it has no <testsuite> element")
	case eof && p.depth == 0:
		return nil
	case eof, errors.As(err, &syntax) && strings.Contains(syntax.Msg, "unexpected EOF"):
		return errors.New("the JUnit report is truncated")
	case !p.isJUnit:
		return fmt.Errorf("not a JUnit report: %w", err)
	}
	return fmt.Errorf("reading a JUnit report: %w", err)
}

var (
	stackFrame = regexp.MustCompile(`(?m)^\s*(?:at )?[\w$.]+\(\w+\.(?:scala|java):\d+\)`)
	colour     = regexp.MustCompile(`(?:` + escape + `|#x1B|&#27;)\[[0-9;]*[mK]`)
)

func (r *Report) fail(name, message, detail string) {
	r.Run++
	r.Failed++
	if len(r.Failures) >= maxFailures {
		return
	}
	detail = shorten(detail, maxDetail)
	if message == "" {
		message, _, _ = strings.Cut(detail, "\n")
	}
	r.Failures = append(r.Failures, Case{shorten(name, maxMessage), shorten(message, maxMessage), detail})
}

// shorten keeps both ends of a long text, since a stack trace ends with its root cause.
func shorten(s string, limit int) string {
	s = strings.TrimSpace(colour.ReplaceAllString(s, ""))
	if len(s) > limit {
		s = s[:limit/2] + "\n…\n" + s[len(s)-limit/2:]
	}
	return strings.Clone(strings.ToValidUTF8(s, ""))
}

func qualify(class, name string) string {
	if class == "" || class == name || strings.HasPrefix(name, class+".") {
		return name
	}
	return class + "." + name
}

func attr(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
