package record

import (
	"slices"
	"testing"
)

func TestTestID(t *testing.T) {
	for name, want := range map[string]string{
		"tests/test_a.py::TestB::test_c[x/y.py::z]": "tests.test_a.TestB.test_c[x/y.py::z]",
		"tests/test_a.py":  "tests.test_a",
		"a.SumTest.adds()": "a.SumTest.adds",
		"t.test_mean[int64][DATAGEN_SEED=1700000000, INJECT_OOM]":   "t.test_mean[int64][DATAGEN_…]",
		"t.test_read[/tmp/pytest-of-ci/pytest-3/a.csv-100000-1.5]x": "t.test_read[…]x",
		"t.test_size[100000-1.5]":                                   "t.test_size[100000-1.5]",
		"Suite.a  name\nof lines":                                   "Suite.a name of lines",
	} {
		if got := TestID(name); got != want || TestID(got) != got {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestTestNames(t *testing.T) {
	packed := PackTests([]string{"b", "a()", "b"})
	if got := packed.IDs(); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
	if got := packed[:len(packed)-8].IDs(); got != nil {
		t.Errorf("a damaged set has %q", got)
	}
}

func TestWhatACellSaysOfAFailure(t *testing.T) {
	failure := func(test string, kind Kind) Failure {
		return Failure{Test: test, InTest: test != "", Kind: kind, Signature: "v2:" + string(kind), Stage: StageTest, Among: 3}
	}
	cell := func(tests *Tests, failures ...Failure) Cell {
		c := Cell{Status: Passed, Tests: tests, Values: map[string]string{"spark": "3.5.1"}}
		if len(failures) > 0 {
			c.Status = Failed
			c.SetFailures(failures)
		}
		return c
	}
	passed := func(names ...string) *Tests { return &Tests{Run: 9, Stage: StageTest, Passed: PackTests(names)} }
	logged := func(run int) *Tests {
		return &Tests{Run: run, Failed: 1, Unnamed: run - 1, FromLog: true, Stage: StageTest}
	}
	other := failure("S.avg", TestFailure)
	crash := failure("", JVMCrash)
	for name, c := range map[string]struct {
		cell   Cell
		sought Failure
		want   string
	}{
		"fails so":                     {cell(passed(), failure("S.sum", TestFailure)), failure("S.sum", TestFailure), "found"},
		"fails with another kind":      {cell(passed(), failure("S.sum", Timeout)), failure("S.sum", TestFailure), ""},
		"passes beside a failure":      {cell(passed("S.sum"), other), failure("S.sum", TestFailure), "passed"},
		"did not run":                  {cell(passed("S.avg", "S.sum2")), failure("S.sum", TestFailure), ""},
		"another has its signature":    {cell(passed("S.max"), other), failure("S.sum", TestFailure), ""},
		"a module that now loads":      {cell(passed("t.a.test_x")), failure("t/a.py", MissingClass), "passed"},
		"a module whose tests fail":    {cell(passed(), failure("t.a.test_x", TestFailure)), failure("t/a.py", MissingClass), "passed"},
		"TestNG's set-up":              {cell(passed("S.sum")), failure("S.@BeforeClass open", TestFailure), "passed"},
		"a set-up that now works":      {cell(passed("S.sum")), failure("S.initializationError", TestFailure), "passed"},
		"a test named like a set-up":   {cell(passed("S.sum")), failure("S.afterRestart", TestFailure), ""},
		"named after the version":      {cell(passed("t[spark-3.5.1]")), failure("t[spark-4.0.0]", TestFailure), "passed"},
		"named after another number":   {cell(passed("t[2.5]")), failure("t[1.5]", TestFailure), ""},
		"passes with no report":        {cell(nil), failure("S.sum", TestFailure), "passed"},
		"the first release's pass":     {cell(&Tests{Run: 4}), failure("S.sum", TestFailure), "passed"},
		"a log that got as far":        {cell(logged(3), other), failure("S.sum", TestFailure), "passed"},
		"a log that stopped early":     {cell(logged(2), other), failure("S.sum", TestFailure), ""},
		"a log with a crash":           {cell(logged(3), crash, other), failure("S.sum", TestFailure), ""},
		"exit 0 over a failing log":    {cell(logged(3)), failure("S.sum", TestFailure), ""},
		"a crash, by its signature":    {cell(passed(), other, crash), crash, "found"},
		"a crash, and a failing test":  {cell(passed(), other), crash, ""},
		"a build that was got through": {cell(passed(), other), Failure{Signature: "v2:x", Stage: StageBuild}, "passed"},
	} {
		got := ""
		if c.cell.Results().Find(&c.sought) >= 0 {
			got += "found"
		}
		if c.cell.Results().Passed(&c.sought) {
			got += "passed"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
