package triage

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"faultline/internal/junit"
	"faultline/internal/record"
)

// CTest 3.25 writes <failure message=""/>: the report names the test and says nothing more.
func TestRealCTest(t *testing.T) {
	if _, err := exec.LookPath("ctest"); err != nil {
		t.Skip("ctest is not installed")
	}
	dir := t.TempDir()
	const tests = "add_test(max true)\nadd_test(sum false)\n"
	if err := os.WriteFile(filepath.Join(dir, "CTestTestfile.cmake"), []byte(tests), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "ctest", "--output-junit", "report.xml")
	cmd.Dir = dir
	log, err := cmd.CombinedOutput()
	var exit *exec.ExitError
	if !errors.As(err, &exit) {
		t.Fatalf("ctest should have failed: %v\n%s", err, log)
	}
	xml, err := os.ReadFile(filepath.Join(dir, "report.xml"))
	if err != nil {
		t.Skipf("this ctest writes no JUnit report, which needs 3.21: %v", err)
	}
	var report junit.Report
	if err := report.Add(strings.NewReader(string(xml))); err != nil {
		t.Fatal(err)
	}

	// Later releases give the message "Failed".
	want := sample{name: "ctest", kind: record.TestFailure, key: "ailed", test: "sum"}
	want.check(t, explain(t, string(log), Evidence{ExitCode: exit.ExitCode(), Tests: &report}))
	want.check(t, explain(t, string(log), Evidence{Tests: &report})) // as after `ctest || true`
	want.check(t, explain(t, string(xml), Evidence{}))
}

func TestAFailureWithoutText(t *testing.T) {
	// The last ones hold only what is stripped from every line of a log.
	blanks := []string{"", " ", "\n\t\r\n", "\u00a0", "[ERROR] ", "2025-01-02T03:04:05Z "}
	for _, name := range []string{"sum", "", " "} {
		for _, message := range blanks {
			for _, detail := range blanks {
				failure := junit.Case{Name: name, Message: message, Detail: detail}
				report := &junit.Report{Run: 1, Failed: 1, Failures: []junit.Case{failure}}
				f := explain(t, "", Evidence{ExitCode: 1, Tests: report})

				want := strings.TrimSpace(message)
				switch {
				case want != "":
				case name == "sum":
					want = "sum failed"
				default:
					want = "a test failed"
				}
				if f.Kind != record.TestFailure || f.Cause != want || f.Test != name {
					t.Errorf("%+v: got %s, %q in test %q; want the cause %q", failure, f.Kind, f.Cause, f.Test, want)
				}
			}
		}
	}
}

func FuzzReportAndLog(f *testing.F) {
	const ctestLog = "    Start 1: sum\n1/1 Test #1: sum ....***Failed    0.01 sec\nThe following tests FAILED:\n\t  1 - sum (Failed)\n"
	for _, body := range []string{
		``,
		`<testcase/>`,
		`<testcase><failure/></testcase>`,
		`<testcase name="sum" classname="sum" status="fail"><failure message=""/><system-out>3 != 4</system-out></testcase>`,
		`<testcase name=" "><error message=" " type=" "> </error></testcase>`,
		`<testcase name="a"><failure message="&#27;[0m">[ERROR] </failure></testcase><testcase name="b"><skipped/></testcase>`,
		`<testcase name="a"><failure message="assert 1 == 2">E   assert 1 == 2</failure></testcase>`,
		`<testcase name="a"><error><![CDATA[` + crashLog("0x0", "C  [a.so+0x1]  _ZN1a3sumEv+0x1", "j  a.B.c()V+0") + `]]></error></testcase>`,
		"<system-err>a.Boom:\n\tat a.Suite.run(Suite.scala:3)</system-err>",
	} {
		report := `<testsuite errors="1">` + body + `</testsuite>`
		f.Add(report, "", uint8(0))
		f.Add(report, ctestLog, uint8(8))
		f.Add(report, "curl: (6) Could not resolve host: a.example\n", uint8(139))
	}
	f.Add(read(f, "fixtures/jni-stale-jar.xml"), read(f, "fixtures/jni-stale-jar.log"), uint8(1))

	f.Fuzz(func(t *testing.T, xml, log string, exitCode uint8) {
		// A report or a log that cannot be read to its end must still be explained.
		var report junit.Report
		_ = report.Add(strings.NewReader(xml))
		failure, _ := Explain(strings.NewReader(log), Evidence{ExitCode: int(exitCode), Tests: &report})
		checkShowable(t, failure)

		failure, _ = Explain(strings.NewReader(xml), Evidence{})
		checkShowable(t, failure)
	})
}
