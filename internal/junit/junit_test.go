package junit

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"faultline/internal/record"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

const surefire = `<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="a.SumTest" tests="99" errors="1">
  <properties><property name="x" value="a>b"/></properties>
  <testcase name="adds" classname="a.SumTest"/>
  <testcase name="flakes" classname="a.SumTest"><flakyFailure message="once"><stackTrace>x</stackTrace></flakyFailure></testcase>
  <testcase name="waits" classname="a.SumTest"><skipped/></testcase>
  <!-- <testcase name="gone"/> -->
  <testcase name="divides" classname="a.SumTest">
    <error message="/ by zéro" type="java.lang.ArithmeticException"><![CDATA[trace <1> &#27;]]></error>
    <rerunError message="again"/><system-out>noise</system-out>
  </testcase>
</testsuite>`

var fromSurefire = Report{
	Run: 3, Failed: 1, Skipped: 1, Passed: []string{"a.SumTest.adds", "a.SumTest.flakes"},
	Failures: []Case{{Name: "a.SumTest.divides", Message: "/ by zéro", Detail: "trace <1> &#27;", Type: "java.lang.ArithmeticException", IsError: true}},
	Flaky:    []Case{{Name: "a.SumTest.flakes", Message: "once", Detail: "x"}},
}

func TestAdd(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(surefire, "UTF-8", "UTF-16", 1))
	const pass, fail = `<testcase classname="S" name="a"/>`, `<testcase classname="S" name="a"><failure message="no"/></testcase>`
	failed := []Case{{Name: "S.a", Message: "no"}}
	for name, c := range map[string]struct {
		xml  string
		want Report
	}{
		"Surefire": {surefire, fromSurefire},
		"BOM":      {"\ufeff" + surefire, fromSurefire},
		"UTF-16":   {wide, fromSurefire},
		"Latin-1":  {strings.NewReplacer("UTF-8", "ISO-8859-1", "é", "\xe9").Replace(surefire), fromSurefire},
		"XML 1.1":  {strings.Replace(surefire, "1.0", "1.1", 1), fromSurefire},
		"gtest": {`<testsuites><testsuite name="Sum"><testcase name="DISABLED_Big" status="notrun" result="suppressed" classname="Sum"/>
			<testcase name="Gpu" status="run" result="skipped" classname="Sum"/>
			<testcase name="Signed" status="run" classname="Sum"><failure message="a.cc:3&#x0A;no">first</failure><failure>second</failure></testcase></testsuite></testsuites>`,
			Report{Run: 1, Failed: 1, Skipped: 2, Failures: []Case{{Name: "Sum.Signed", Message: "a.cc:3\nno", Detail: "first"}}}},
		"pytest": {`<testsuites><testsuite name="pytest"><testcase classname="" name="tests.a"><error message="collection failure">#x1B[31mE   boom#x1B[0m</error></testcase>
			<testcase classname="tests.b" name="test_x"><skipped type="pytest.xfail"/></testcase></testsuite></testsuites>`,
			Report{Run: 1, Failed: 1, Skipped: 1, Failures: []Case{{Name: "tests.a", Message: "collection failure", Detail: "E   boom", IsError: true}}}},
		"pytest stops": {`<testsuite>` + pass + `<testcase time="0.001"/></testsuite>`, Report{Run: 1, Passed: []string{"S.a"}, StoppedEarly: true}},
		"CTest": {`<testsuite failures="1"><testcase name="a" classname="a" status="fail"><failure message=""/><system-out>3 != 4</system-out></testcase>
			<testcase name="b" classname="b" status="notrun"><skipped message="Unable to find executable"/></testcase>
			<testcase name="c" classname="c" status="notrun"><skipped message="SKIP_RETURN_CODE=77"/></testcase>
			<testcase name="d" classname="d" status="disabled"/></testsuite>`,
			Report{Run: 2, Failed: 2, Skipped: 2, Failures: []Case{{Name: "a", Output: "3 != 4"}, {Name: "b", Message: "Unable to find executable", Inferred: true}}}},
		"TestNG ignores": {`<testsuite><testcase name="a"><ignored/></testcase></testsuite>`, Report{Skipped: 1}},
		"ScalaTest aborts": {"<testsuite name='a.Suite' errors='1' tests='0'><system-err><![CDATA[a.Boom: no\n\tat a.Suite.beforeAll(Suite.scala:3)]]></system-err></testsuite>",
			Report{Run: 1, Failed: 1, Failures: []Case{{Name: "a.Suite", Message: "a.Boom: no", Detail: "a.Boom: no\n\tat a.Suite.beforeAll(Suite.scala:3)", IsError: true}}}},
		"a suite's own error": {`<testsuites><testsuite name="A">` + pass + `</testsuite><testsuite name="B"><error message="boom"/></testsuite></testsuites>`,
			Report{Run: 2, Failed: 1, Passed: []string{"S.a", "A"}, Failures: []Case{{Name: "B", Message: "boom", IsError: true, Inferred: true}}}},
		"counts alone": {`<testsuite name="A" tests="5" failures="2"/>`,
			Report{Run: 1, Failed: 1, Failures: []Case{{Name: "A", Message: "the suite counts a failure, and names no test for it", Inferred: true}}}},
		"an inner suite explains the count": {`<testsuite failures="1"><testsuite failures="1">` + fail + `</testsuite></testsuite>`, Report{Run: 1, Failed: 1, Failures: failed}},
		"Gradle retries":                    {`<testsuite failures="2">` + fail + fail + pass + `</testsuite>`, Report{Run: 1, Passed: []string{"S.a"}, Flaky: failed}},
		"a pass, then a failure":            {`<testsuite>` + pass + fail + `</testsuite>`, Report{Run: 2, Failed: 1, Passed: []string{"S.a"}, Failures: failed}},
		"three tests with a name":           {`<testsuite>` + pass + fail + pass + `</testsuite>`, Report{Run: 3, Failed: 1, Passed: []string{"S.a", "S.a"}, Failures: failed}},
		"a pass in another suite": {`<testsuites><testsuite>` + fail + `</testsuite><testsuite>` + pass + `</testsuite></testsuites>`,
			Report{Run: 2, Failed: 1, Passed: []string{"S.a"}, Failures: failed}},
		"forbidden characters": {"<testsuite><testcase name='t'><failure message='&#27;[31mred&#x1b;[0m a & b'>\x1b[1m\x00\xff</failure></testcase></testsuite>",
			Report{Run: 1, Failed: 1, Failures: []Case{{Name: "t", Message: "red a & b", Detail: "␀\ufffd"}}}},
	} {
		var got Report
		if err := got.Add(iotest.OneByteReader(strings.NewReader(c.xml))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if diff := cmp.Diff(c.want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: (-want +got)\n%s", name, diff)
		}
	}
}

func TestARunnersOwnFileIsToldApart(t *testing.T) {
	for xml, want := range map[string]bool{`<testng-results total="1"/>`: true, `<failsafe-summary/>`: true, `<assemblies failed="1"/>`: false} {
		if err := new(Report).Add(strings.NewReader(xml)); err == nil || errors.Is(err, ErrCompanion) != want {
			t.Errorf("%s: %v", xml, err)
		}
	}
}

func TestLaterFailuresKeepTheirRootCause(t *testing.T) {
	frames := strings.Repeat("\tat a.very.long.package.name.Layer.call(Layer.java:1)\n", 90)
	failure := "<testcase><error>a.Wrapper: no\n" + frames + "Caused by: a.Root: here\n" + frames + "</error></testcase>"
	var r Report
	if err := r.Add(strings.NewReader("<testsuite>" + strings.Repeat(failure, WholeCases+1) + "</testsuite>")); err != nil {
		t.Fatal(err)
	}
	if last := r.Failures[WholeCases].Detail; len(last) > briefDetail || !strings.Contains(last, "a.Root: here") {
		t.Errorf("got %s", last)
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for n := range len(surefire) {
		var r Report
		if err := r.Add(strings.NewReader(surefire[:n])); err == nil {
			t.Fatalf("no error for %q", surefire[:n])
		}
		if n > strings.Index(surefire, "trace <1>") && (r.Run != 3 || r.Failed != 1) {
			t.Fatalf("%d bytes gave %+v", n, r)
		}
	}
}

func TestBadInput(t *testing.T) {
	for xml, want := range map[string]string{
		"":                      "not a JUnit report",
		"BUILD FAILURE":         "not a JUnit report",
		"<project></project>":   "root is <project>",
		"<testsuite><testcase ": "truncated",
		`<?xml version="1.0" encoding="klingon"?><testsuite/>`: `unknown encoding "klingon"`,
	} {
		if err := new(Report).Add(strings.NewReader(xml)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", xml, err, want)
		}
	}
}

func TestLongTextsTakeBoundedMemory(t *testing.T) {
	block := strings.Repeat("x&amp;]", 1<<17)
	var parts []io.Reader
	for _, s := range []string{`<testsuite><testcase name="t"><failure message="`, `">`, `</failure><system-out><![CDATA[`} {
		parts = append(parts, strings.NewReader(s))
		for range 40 {
			parts = append(parts, strings.NewReader(block))
		}
	}
	parts = append(parts, strings.NewReader(`]]></system-out></testcase>`+strings.Repeat(`<testcase><error/></testcase>`, 999)+`</testsuite>`))
	var r Report
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := r.Add(io.MultiReader(parts...))
	runtime.ReadMemStats(&after)
	if err != nil || r.Failed != 1000 || len(r.Failures) != 1000 {
		t.Fatalf("%d failed, %d kept, %v", r.Failed, len(r.Failures), err)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 30<<20 {
		t.Errorf("allocated %d bytes", used)
	}
}

func FuzzAdd(f *testing.F) {
	f.Add(surefire)
	f.Fuzz(func(t *testing.T, xml string) {
		var r Report
		_ = r.Add(strings.NewReader(xml))
		if r.Failed > r.Run || len(r.Failures) > min(r.Failed, record.MaxFailures) || r.Failed > 0 && len(r.Failures) == 0 {
			t.Errorf("inconsistent: %+v", r)
		}
	})
}
