package bisect

import (
	"testing"
	"time"

	"faultline/internal/history"
	"faultline/internal/record"
	"faultline/internal/state"
)

// Real cells cannot be made to fail at random and yet leave a known trail, so these results are written out.
func TestOnePassDoesNotContradictTheCulpritOfARareFailure(t *testing.T) {
	h := history.New()
	now := time.Now()
	night := func(lib string, status record.Status) record.Cell {
		now = now.Add(24 * time.Hour)
		c := record.Cell{ID: "app", Example: "app", Values: map[string]string{"lib": lib}, Status: status}
		if status == record.Failed {
			c.SetFailures([]record.Failure{{Kind: record.JVMCrash, Signature: "v2:crash", Stage: record.StageTest}})
		}
		h.Add(&record.Run{ID: state.NewID(now), Started: now, Cells: []record.Cell{c}})
		c, _ = h.Last("app")
		return c
	}
	steady := state.Bisect{Good: night("1.0", record.Passed), Bad: night("2.0", record.Failed), Begun: now}
	steady.Result.Culprits = []record.Culprit{{Axis: "lib", LastGood: "1.0", FirstBad: "2.0"}}
	rare := steady
	rare.Result.Trail = []record.Probe{
		{Values: steady.Bad.Values, Result: record.ProbeBad},
		{Values: steady.Bad.Values, Result: record.ProbeGood},
	}
	for passes := 1; passes <= passesInARow; passes++ {
		night("2.0", record.Passed)
		results := newEndFinder(Past{History: h})
		if !newExplanation(&steady, results).isRefuted() {
			t.Errorf("the culprit of a steady failure holds after %d passes", passes)
		}
		if refuted := newExplanation(&rare, results).isRefuted(); refuted != (passes == passesInARow) {
			t.Errorf("after %d passes, the culprit of a rare failure is refuted: %t", passes, refuted)
		}
	}
}
