package triage

import (
	"slices"
	"strings"
	"testing"
)

func TestSurefiresPlainFormatNamesPasses(t *testing.T) {
	for version, log := range map[string]string{
		"3.5": `[INFO] Running p.SumTest
[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 0.144 s -- in p.SumTest
[INFO] p.SumTest.adds -- Time elapsed: 0.010 s
[INFO] p.SumTest.row[a, b] -- Time elapsed: 0 s
[INFO] p.SumTest.later skipped
[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1
`,
		"2.22": `[INFO] Running p.SumTest
[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.05 s - in p.SumTest
[INFO] adds(p.SumTest)  Time elapsed: 0.01 s
[INFO] row[a, b]  Time elapsed: 0 s
[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0
`,
	} {
		tests, err := Count(strings.NewReader(log), nil)
		if err != nil || tests.Unnamed != 0 || !slices.Equal(tests.Passed.IDs(), []string{"p.SumTest.adds", "p.SumTest.row[a, b]"}) {
			t.Errorf("%s: %q passed of %+v, %v", version, tests.Passed.IDs(), tests, err)
		}
	}
}

func TestARunnerBeforeCTestKeepsItsPasses(t *testing.T) {
	const log = `PASSED tests/test_a.py::test_one
1 passed, 10 deselected in 0.02s
Test project /work/build
    Start 1: unit
1: [       OK ] Sum.One (0 ms)
1: [  PASSED  ] 1 test.
1/2 Test #1: unit .............................   Passed    0.00 sec
    Start 2: two words
2/2 Test #2: two words ........................   Passed    0.01 sec

100% tests passed out of 2
`
	tests, err := Count(strings.NewReader(log), nil)
	if err != nil || tests.Run != 3 || !slices.Equal(tests.Passed.IDs(), []string{"tests.test_a.test_one", "unit"}) {
		t.Errorf("%q passed of %+v, %v", tests.Passed.IDs(), tests, err)
	}
}
