package junit

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A parser follows the elements of one file.
type parser struct {
	report  *Report
	depth   int
	isJUnit bool
	suites  []*suite // that are open, the innermost last
	test    *test
	capture *strings.Builder // where text goes, if it is wanted
}

type suite struct {
	name      string
	hasErrors bool // by its attributes, as is the next
	hasFaults bool // errors or failures
	explained bool // a test accounts for them
	own       *test
	stderr    strings.Builder
	attempts  map[string]attempts // of each test that has failed

	// Where its part of the report's lists begins.
	firstFailure, firstPassed int
}

type test struct {
	Case
	failed, flaky, skipped bool
	unfinished             bool
	notRunByCTest          bool
	detail, output         strings.Builder
}

func (t *test) asCase() Case {
	c := t.Case
	c.Detail = t.detail.String()
	c.Output = t.output.String()
	return c
}

// suite returns the innermost open suite, or an empty one.
func (p *parser) suite() *suite {
	if len(p.suites) == 0 {
		return &suite{}
	}
	return p.suites[len(p.suites)-1]
}

func (p *parser) start(e xml.StartElement) error {
	p.depth++
	if p.depth == 1 {
		if err := p.checkRoot(e.Name.Local); err != nil {
			return err
		}
	}
	switch {
	case e.Name.Local == "testsuite":
		p.startSuite(e)
	case e.Name.Local == "testcase":
		p.startTest(e)
	case p.test != nil:
		p.startInTest(e)
	default:
		p.startInSuite(e)
	}
	return nil
}

func (p *parser) checkRoot(name string) error {
	p.isJUnit = strings.HasPrefix(name, "testsuite") || name == "testcase" || name == "testrun"
	switch {
	case p.isJUnit:
		return nil
	case name == "testng-results", name == "suite", name == "failsafe-summary": // "suite" is testng-failed.xml
		return fmt.Errorf("its root is <%s>: %w", name, ErrCompanion)
	}
	return fmt.Errorf("its root is <%.40s>, not <testsuite> or <testsuites>", name)
}

func (p *parser) startSuite(e xml.StartElement) {
	const maxNesting = 100
	if len(p.suites) == maxNesting {
		p.endSuite()
	}
	counts := func(name string) bool { return strings.Trim(attr(e, name), "0") != "" }
	p.suites = append(p.suites, &suite{
		name:         attr(e, "name"),
		hasErrors:    counts("errors"),
		hasFaults:    counts("errors") || counts("failures"),
		firstFailure: len(p.report.Failures),
		firstPassed:  len(p.report.Passed),
	})
}

func (p *parser) startTest(e xml.StartElement) {
	class := attr(e, "classname")
	name := attr(e, "name")
	p.test = &test{
		Case:    Case{Name: qualify(class, cmp.Or(name, p.suite().name))},
		skipped: didNotRun(e),
		// pytest gives a test its name when it ends, so pytest.exit and Ctrl-C leave one with only a time.
		unfinished:    len(e.Attr) == 1 && attr(e, "time") != "",
		notRunByCTest: attr(e, "status") == "notrun" && class == name,
	}
	if status := attr(e, "status"); status == "fail" || status == "failed" {
		p.test.Inferred = true // unless a <failure> follows
	}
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

func (p *parser) startInTest(e xml.StartElement) {
	t := p.test
	switch e.Name.Local {
	case "skipped", "ignored":
		t.skipped = true
		// CTest also calls a test skipped that it could not start, and counts that one as failed.
		why := attr(e, "message")
		onPurpose := why == "" || why == "Disabled" || strings.HasPrefix(why, "SKIP_")
		if t.notRunByCTest && !onPurpose {
			t.Inferred = true
			t.Message = why
		}
	case "flakyFailure", "flakyError":
		if !t.flaky && !t.failed {
			t.flaky = true
			p.describe(t, e)
		}
	case "stackTrace":
		if t.flaky && strings.TrimSpace(t.detail.String()) == "" {
			p.capture = &t.detail
		}
	case "failure", "error":
		if !t.failed {
			t.failed = true
			t.Inferred = false
			p.describe(t, e)
		}
	case "system-out", "system-err":
		if (t.failed || t.Inferred) && strings.TrimSpace(t.detail.String()) == "" {
			p.capture = &t.output
		}
	}
}

// describe starts a test's failure from its element.
func (p *parser) describe(t *test, e xml.StartElement) {
	t.Message = cmp.Or(attr(e, "message"), attr(e, "type"))
	t.Type = attr(e, "type")
	t.IsError = strings.HasSuffix(e.Name.Local, "rror")
	t.detail.Reset()
	p.capture = &t.detail
}

func (p *parser) startInSuite(e xml.StartElement) {
	switch s := p.suite(); e.Name.Local {
	case "failure", "error":
		if len(p.suites) == 0 { // directly in <testsuites>
			p.startSuite(xml.StartElement{})
			s = p.suite()
		}
		if s.own == nil {
			s.own = &test{Case: Case{Name: s.name, Inferred: true}}
			p.describe(s.own, e)
		}
	case "system-err":
		if s.hasErrors && !s.explained {
			p.capture = &s.stderr
		}
	}
}

func (p *parser) end(name string) {
	p.depth--
	p.capture = nil
	switch {
	case name == "testcase":
		p.endTest()
	case name == "testsuite" && len(p.suites) > 0:
		p.endSuite()
	case p.depth == 0:
		for len(p.suites) > 0 {
			p.endSuite()
		}
	}
}

func (p *parser) endTest() {
	t := p.test
	r := p.report
	p.test = nil
	switch {
	case t == nil:
	case t.failed, t.Inferred:
		p.suite().explained = true
		p.suite().noteAttempt(t.Name, false)
		r.fail(t.asCase())
	case t.skipped:
		r.Skipped++
	case t.unfinished:
		r.StoppedEarly = true
	case t.flaky:
		p.suite().explained = true
		r.Flaky = keep(r.Flaky, t.asCase())
		r.pass(t.Name)
	default:
		p.suite().noteAttempt(t.Name, true)
		r.pass(t.Name)
	}
}

var stackFrame = regexp.MustCompile(`(?m)^\s*(?:at )?[\w$.]+\(\w+\.(?:scala|java):\d+\)`)

func (p *parser) endSuite() {
	s := p.suite()
	r := p.report
	p.suites = p.suites[:len(p.suites)-1]
	r.settleRetries(s)
	trace := s.stderr.String()
	switch {
	case !s.explained && stackFrame.MatchString(trace):
		// ScalaTest reports a suite that aborted by a stack trace alone, with no testcase.
		r.fail(Case{Name: s.name, Detail: trace, IsError: true})
	case s.own != nil:
		r.fail(s.own.asCase())
	case s.hasFaults && !s.explained:
		r.fail(Case{Name: s.name, Message: "the suite counts a failure, and names no test for it", Output: trace, Inferred: true})
	default:
		r.passSuite(s)
		p.suite().explained = p.suite().explained || s.explained
		return
	}
	p.suite().explained = true
}

// passSuite notes that a suite ran without an error of its own, unless the names of its tests say so.
func (r *Report) passSuite(s *suite) {
	tests := r.Passed[s.firstPassed:]
	if s.name != "" && len(tests) > 0 && !strings.HasPrefix(tests[0], s.name) {
		r.Passed = append(r.Passed, shorten(s.name, maxMessage))
	}
}

func (p *parser) finish(err error) error {
	if p.test != nil && p.test.failed { // a cut-off test is no pass, but a failure stays one
		p.endTest()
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

func qualify(class, name string) string {
	if class == "" || class == name || strings.HasPrefix(name, class+".") {
		return name
	}
	return class + "." + name
}

func attr(e xml.StartElement, name string) string {
	i := slices.IndexFunc(e.Attr, func(a xml.Attr) bool { return a.Name.Local == name })
	if i < 0 {
		return ""
	}
	return e.Attr[i].Value
}
