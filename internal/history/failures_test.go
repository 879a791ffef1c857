package history

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"faultline/internal/record"
)

// testNight makes run n with a cell for each word, and a test for each of its characters: . passes, - does not run,
// ~ passes on a retry, and a letter fails with that signature. W fails with a message that all tests share. The word
// "build" fails before any test.
func testNight(n int, picture string) *record.Run {
	run := &record.Run{ID: fmt.Sprint(n), Started: time.Date(2030, 1, n, 3, 0, 0, 0, time.UTC)}
	for i, word := range strings.Fields(picture) {
		c := record.Cell{ID: fmt.Sprint("c", i), Example: "udf", Status: record.Passed, Values: map[string]string{"jdk": fmt.Sprint(i)}}
		if word == "build" {
			c.Status = record.Failed
			c.SetFailures([]record.Failure{{Kind: record.CompileError, Signature: "build", Stage: record.StageBuild}})
		} else {
			runTests(&c, word)
		}
		run.Cells = append(run.Cells, c)
	}
	return run
}

func runTests(c *record.Cell, word string) {
	var passed []string
	var failures []record.Failure
	for i, r := range word {
		f := record.Failure{Test: fmt.Sprint("t", i), InTest: true, Kind: record.TestFailure, Stage: record.StageTest, Signature: string(r), Cause: "KeyError: " + string(r)}
		switch r {
		case '-':
			continue
		case '.':
			passed = append(passed, f.Test)
			continue
		case 'W':
			f.Signature += f.Test
			f.Cause = "AssertionError: the catalog is empty"
		}
		f.Flaky = r == '~'
		failures = append(failures, f)
		c.Status = record.Flaky
	}
	if slices.ContainsFunc(failures, func(f record.Failure) bool { return !f.Flaky }) {
		c.Status = record.Failed
	}
	c.SetFailures(failures)
	c.Tests = &record.Tests{Run: len(passed) + len(failures), Failed: len(failures), Stage: record.StageTest, Passed: record.PackTests(passed)}
}

func lastOf(t *testing.T, nights string) (*History, *record.Run) {
	h := New()
	var run *record.Run
	for n, picture := range strings.Split(nights, "|") {
		run = testNight(n+1, picture)
		add(t, h, run)
	}
	return h, run
}

func TestEachFailuresTrendAndCause(t *testing.T) {
	// Each want is, for the last night's failures, the test, its trend, its cause and the run in which that began.
	for nights, want := range map[string]string{
		"..|A.|AB":                "t0 ongoing A2, t1 new B3",
		"AB|.B":                   "t1 ongoing B1, t0 fixed",
		"AB|.B|AB":                "t0 back A3, t1 ongoing B1",
		"A.|AA":                   "t0 ongoing A1, t1 new A1",
		"A.|-B|AB":                "t0 ongoing A1, t1 ongoing B2", // it did not run for a night
		"A.|build|A.":             "t0 ongoing A1,  fixed",
		"A|B|C":                   "t0 ongoing A1", // its message varies
		"A .|B C":                 "t0 ongoing A1, t0 new A1",
		"A B C":                   "t0 new A1, t0 new A1, t0 new A1",
		"A B":                     "t0 new A1, t0 new B1",
		"A A B":                   "t0 new A1, t0 new A1, t0 new B1",
		"A.|BB":                   "t0 ongoing B2, t1 new B2", // a new fault hides the old one,
		"A.|BB|A.":                "t0 ongoing A1, t1 fixed",  // which then shows again
		"..|WW|WW":                "t0 ongoing Wt02, t1 ongoing Wt02",
		"..|W.|WW":                "t0 ongoing Wt02, t1 new Wt13", // they did not break together
		"WW W.":                   "t0 new Wt01, t1 new Wt11, t0 new Wt01",
		"~. ..|.. ..|.. A.":       "t0 flaky A3", // known from another cell and night
		"~. ..|.. ..|.. .A":       "t1 new A3",
		"~ .|. A|. A":             "t0 ongoing A2",
		"AB|.B|AB|.B|AB":          "t0 flaky A5, t1 ongoing B1",
		"A .|. .|A .|. .|A .|. A": "t0 fixed, t0 flaky A5",
	} {
		_, run := lastOf(t, nights)
		var got []string
		for _, c := range run.Cells {
			for _, f := range c.Failures {
				got = append(got, fmt.Sprintf("%s %s %s%s", f.Test, f.Trend, f.CauseID(), f.Since))
			}
			for _, f := range c.Past.Fixed {
				got = append(got, f.Test+" fixed")
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %s, want %s", nights, strings.Join(got, ", "), want)
		}
	}
}

func TestEachFailureKeepsTheLastRunThatWasFreeOfIt(t *testing.T) {
	for nights, want := range map[string]string{
		"..|A.|A.|AB|AB|AB": "1 3",
		"A.|A.|build|AB":    "- 2",
		"A-|AB":             "- -", // the second test has never run before
		"..|A.|A.|A.|AB|.B": "4",
	} {
		h, run := lastOf(t, nights)
		var got []string
		for _, f := range run.Cells[0].Failures {
			good, found := h.LastPassed("c0", &f)
			if !found {
				good.Run = "-"
			}
			got = append(got, good.Run)
		}
		if strings.Join(got, " ") != want || len(h.cells["c0"].Passes) > 1 {
			t.Errorf("%s: got %v with %d kept, want %s", nights, got, len(h.cells["c0"].Passes), want)
		}
	}
}

func TestLostTests(t *testing.T) {
	for nights, want := range map[string]string{
		"......|.....-":                    "",
		"......|...---":                    "6 to 3: [t3 t4 t5]",
		"......|A.....|A..---":             "6 to 3: [t3 t4 t5]",
		"......|build":                     "",
		many(".") + "|" + many(".")[:45]:   "50 to 45: [t45 t46 t47 t48 t49]",
		many("..") + "|" + many("..")[:95]: "",
	} {
		_, run := lastOf(t, nights)
		got := ""
		if lost := run.Cells[0].Past.Lost; lost != nil {
			got = fmt.Sprintf("%d to %d: %v", lost.Before, lost.Now, lost.Tests)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", nights, got, want)
		}
	}
}
