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
