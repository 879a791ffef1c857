package triage

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"faultline/internal/junit"
	"faultline/internal/record"
)

func explainAll(t *testing.T, log string, e Evidence) Result {
	t.Helper()
	result, err := ExplainAll(strings.NewReader(log), e)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// outline spells each failure as its test, or "step", with its kind and a letter for its cause.
func outline(failures []record.Failure) string {
	var causes, parts []string
	for _, f := range failures {
		if !slices.Contains(causes, f.Signature) {
			causes = append(causes, f.Signature)
		}
		name := "step"
		if f.InTest {
			name = f.Test
		}
		if f.Flaky {
			name += " flaky"
		}
		parts = append(parts, fmt.Sprintf("%s %s %c", name, f.Kind, 'A'+slices.Index(causes, f.Signature)))
	}
	return strings.Join(parts, "; ")
}

const pytestLog = `=================================== FAILURES ===================================
__________________________________ test_read ___________________________________
>       assert rows == 2
E       assert 1 == 2
tests/test_json.py:4: AssertionError
__________________________________ test_read ___________________________________
>       assert code == 0
E       assert 1 == 0
tests/test_orc.py:9: AssertionError
----------------------------- Captured stderr call -----------------------------
java.lang.NoClassDefFoundError: org/wren/Orc
=========================== short test summary info ============================
FAILED tests/test_json.py::test_read - assert 1 == 2
FAILED tests/test_orc.py::test_read - assert 1 == 0
==================== 2 failed, 5 passed, 1 skipped in 0.12s ====================
`

func TestEachFailingTestOfALog(t *testing.T) {
	for name, c := range map[string]struct{ log, want, counts string }{
		"pytest": {pytestLog, "tests/test_orc.py::test_read missing-class A; tests/test_json.py::test_read test-failure B", "7 run, 2 failed, 0 unlisted"},
		"pytest, cut short": {"FAILED t.py::test_a - assert 0\n=== 3 failed, 1 passed in 1.0s ===\n",
			"t.py::test_a test-failure A", "4 run, 3 failed, 2 unlisted"},
		"Surefire": {junitLog("a.SumTest.adds", "java.lang.IllegalStateException: the pool is closed") +
			junitLog("a.SumTest.halves", "java.lang.IllegalStateException: the pool is closed") +
			junitLog("a.SumTest.waits", "java.lang.AssertionError") + `[INFO] Results:
[ERROR] Errors:
[ERROR]   SumTest.adds:3 » IllegalState the pool is closed
[ERROR]   SumTest.halves:7->check:20 » IllegalState the pool is closed
[WARNING] Flakes:
[WARNING] a.SumTest.waits
[ERROR]   Run 1: SumTest.waits:9
[INFO]   Run 2: PASS
[ERROR] Tests run: 6, Failures: 0, Errors: 2, Skipped: 1, Flakes: 1
`, "a.SumTest.adds test-failure A; a.SumTest.halves test-failure A; a.SumTest.waits flaky test-failure B", "5 run, 2 failed, 0 unlisted"},
		"gtest": {`[ RUN      ] Sum.Signed
a.cc:3: Failure
[  FAILED  ] Sum.Signed (0 ms)
[ RUN      ] Sum.Empty
[       OK ] Sum.Empty (0 ms)
[  PASSED  ] 1 test.
[  FAILED  ] 1 test, listed below:
[  FAILED  ] Sum.Signed
`, "Sum.Signed test-failure A", "2 run, 1 failed, 0 unlisted"},
		"gtest under CTest": {`1/3 Test #1: unit ....***Failed    0.01 sec
[ RUN      ] Sum.Signed
a.cc:3: Failure
[  FAILED  ] Sum.Signed (0 ms)
    Start 2: gpu
2/3 Test #2: gpu .....***Skipped   0.00 sec
3/3 Test #3: io ......   Passed    0.00 sec
67% tests passed, 1 tests failed out of 3
`, "unit test-failure A", "2 run, 1 failed, 0 unlisted"},
		"a compiler fails after them": {pytestLog + "a.c:1:1: error: no\n",
			"tests/test_orc.py::test_read missing-class A; step compile-error B; tests/test_json.py::test_read test-failure C", "7 run, 2 failed, 0 unlisted"},
		"a script dies after them": {"FAILED t.py::test_a - assert 0\n=== 1 failed in 1.0s ===\nTraceback (most recent call last):\n  File \"x.py\", line 1, in <module>\n    f()\nValueError: no schema\n",
			"t.py::test_a test-failure A; step unknown B", "1 run, 1 failed, 0 unlisted"},
		"a later test dies": {"[ RUN      ] A.b\na.cc:3: Failure\n[  FAILED  ] A.b (0 ms)\n[ RUN      ] C.d\nSegmentation fault (core dumped)\n",
			"A.b test-failure A; step test-failure B", "1 run, 1 failed, 0 unlisted"},
		"CTest's summary repeats them": {`1/2 Test #1: dies ....***Exception: SegFault  0.01 sec
2/2 Test #2: hangs ...***Timeout   1.00 sec
0% tests passed, 2 tests failed out of 2
The following tests FAILED:
	  1 - dies (SEGFAULT)
	  2 - hangs (Timeout)
`, "hangs timeout A; dies test-failure B", "2 run, 2 failed, 0 unlisted"},
		"an import that was survived": {"ModuleNotFoundError: No module named 'ujson'\nFAILED t.py::test_a - KeyError: 'id'\n=== 1 failed in 1.0s ===\n",
			"t.py::test_a test-failure A", "1 run, 1 failed, 0 unlisted"},
		"a driver passes their exit code on": {"FAILED t.py::test_a - assert 0\n=== 1 failed in 1.0s ===\nTraceback (most recent call last):\n  File \"x.py\", line 1, in <module>\n    f()\n" +
			"subprocess.CalledProcessError: Command 'pytest' returned non-zero exit status 1.\n", "t.py::test_a test-failure A", "1 run, 1 failed, 0 unlisted"},
	} {
		result := explainAll(t, c.log, Evidence{ExitCode: 1})
		counts := fmt.Sprintf("%d run, %d failed, %d unlisted", result.Tests.Run, result.Tests.Failed, result.Tests.Unlisted)
		if got := outline(result.Failures); got != c.want || counts != c.counts {
			t.Errorf("%s: got %s, with %s\nwant %s, with %s", name, got, counts, c.want, c.counts)
		}
	}
}

func reportOf(cases ...junit.Case) *junit.Report {
	return &junit.Report{Run: len(cases), Failed: len(cases), Failures: cases}
}

func TestAStepThatBreaksBesideItsTests(t *testing.T) {
	wrong := junit.Case{Name: "a", Message: "assert 1 == 2"}
	lost := junit.Case{Name: "b", Message: "ConnectionRefusedError: [Errno 111] Connection refused"}
	goal := func(name, why string) string {
		return "[ERROR] Failed to execute goal " + name + " (default-cli) on project tests: " + why + " -> [Help 1]\n"
	}
	for want, c := range map[string]struct {
		log string
		Evidence
	}{
		"a test-failure A":                                  {"make: *** [Makefile:3: test] Error 1\n", Evidence{ExitCode: 2, Tests: reportOf(wrong)}},
		"step timeout A; a test-failure B":                  {"", Evidence{ExitCode: 143, TimedOut: true, Tests: reportOf(wrong)}},
		"a test-failure A; step out-of-memory B":            {"", Evidence{ExitCode: 137, Tests: reportOf(wrong)}},
		"step jvm-crash A; a test-failure B; b jvm-crash A": {crashLog("0x1", "C  [a.so+0x1]  f+0x1", ""), Evidence{ExitCode: 1, Tests: reportOf(wrong, lost)}},
		"a test-failure A; step unknown B": {
			goal("org.apache.maven.plugins:maven-dependency-plugin:2.8:get", "You must specify an artifact"), Evidence{ExitCode: 1, Tests: reportOf(wrong)}},
		"b test-failure A": {
			goal("org.codehaus.mojo:exec-maven-plugin:3.1.0:exec", "Command execution failed."), Evidence{ExitCode: 1, Tests: reportOf(lost)}},
		"step test-failure A": {"", Evidence{ExitCode: 1, Tests: reportOf(junit.Case{Name: "s.ATest.open", Message: "closed",
			Detail: "java.lang.IllegalStateException: closed\n\tat s.ATest.open(ATest.java:5)\n" +
				"\tat org.testng.internal.invokers.ConfigInvoker.invokeConfigurationMethod(ConfigInvoker.java:390)\n"})}},
		// The log spells the report's test another way, and has one that wrote no report.
		"tests.test_orc.test_read missing-class A; tests/test_json.py::test_read test-failure B": {
			pytestLog, Evidence{ExitCode: 1, Tests: reportOf(junit.Case{Name: "tests.test_orc.test_read", Message: "assert 1 == 0"})}},
	} {
		if got := outline(explainAll(t, c.log, c.Evidence).Failures); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCTestsLogSaysHowATestDied(t *testing.T) {
	log := "1/1 Test #1: dies .....***Exception: SegFault  0.01 sec\n\n0% tests passed, 1 tests failed out of 1\n"
	got := explainAll(t, log, Evidence{ExitCode: 8, Tests: reportOf(junit.Case{Name: "dies"})}).Failures
	if len(got) != 1 || !strings.Contains(got[0].Cause, "SegFault") {
		t.Errorf("got %+v", got)
	}
}

func TestHowFarASignatureReaches(t *testing.T) {
	const everywhere, inExample, inTest = "everywhere", "in its example", "in its test"
	for detail, want := range map[string]string{
		"java.lang.NoSuchMethodError: 'void a.B.c()'":                          everywhere,
		"java.lang.IllegalStateException: the pool is closed":                  everywhere,
		"E   KeyError: 'price'":                                                everywhere,
		"wren.Broken: the catalog is locked":                                   everywhere,
		"java.lang.NullPointerException\n\tat a.Sum.add(Sum.java:3)":           inExample,
		"E   ZeroDivisionError: division by zero\nsum.py:3: ZeroDivisionError": inExample,
		"a.CudaException: an illegal memory access was encountered":            inExample,
		"java.lang.NullPointerException":                                       inTest,
		"java.lang.AssertionError: expected:<3> but was:<4>":                   inTest,
		"java.lang.OutOfMemoryError: Java heap space":                          inTest,
		"org.junit.runners.model.TestTimedOutException: test timed out":        inTest,
		"": inTest,
	} {
		signature := func(example, test string) string {
			failure := junit.Case{Name: test, Message: firstLine(detail), Detail: detail}
			return explain(t, "", Evidence{Example: example, Stage: record.StageTest, Tests: reportOf(failure)}).Signature
		}
		got := inTest
		if signature("etl", "a") == signature("etl", "b") {
			got = inExample
		}
		if signature("etl", "a") == signature("kernel", "a") {
			got = everywhere
		}
		if got != want {
			t.Errorf("%q is one cause %s, want %s", detail, got, want)
		}
	}
}

func TestNamelessStepFailuresAreToldApartByTheirPlace(t *testing.T) {
	for name, e := range map[string]Evidence{"time-out": {TimedOut: true}, "silent exit": {ExitCode: 1}, "kill": {ExitCode: 137}, "crash": {ExitCode: 139}} {
		unplaced := explain(t, "working\n", e)
		seen := map[string]bool{}
		for _, place := range [][2]string{{"etl", "test"}, {"etl", "build"}, {"kernel", "test"}} {
			e.Example = place[0]
			e.Stage = record.Stage(place[1])
			f := explain(t, "working\n", e)
			if seen[f.Signature] || !f.Is(unplaced.Signature) {
				t.Errorf("%s in %v: %s is another place's, or lacks the alias that explain prints", name, place, f.Signature)
			}
			seen[f.Signature] = true
		}
	}
}

func TestTwoStockErrorsAreToldApartByWhereTheyAreThrown(t *testing.T) {
	thrownIn := func(test, function string) junit.Case {
		return junit.Case{Name: test, Detail: "    def " + function + "(n):\n>       return 1 / n\nE       ZeroDivisionError: division by zero\n\nsum.py:3: ZeroDivisionError"}
	}
	report := reportOf(thrownIn("a", "mean"), thrownIn("b", "mean"), thrownIn("c", "ratio"))
	if got := outline(explainAll(t, "", Evidence{Tests: report}).Failures); got != "a test-failure A; b test-failure A; c test-failure B" {
		t.Error(got)
	}
}
