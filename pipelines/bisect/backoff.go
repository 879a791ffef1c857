package bisect

import (
	"slices"

	"faultline/internal/history"
	"faultline/internal/record"
	"faultline/internal/state"
)

// A bisect that named no culprit is tried again 1, 2, 4, 8 and then every 16 runs later. The wait is counted in runs
// that tested its cells and not in days, so that it bounds the bisects' share of the cost at any schedule.

// maxDoublings keeps the longest wait within the runs that the history remembers.
const maxDoublings = 4

// runsToWait returns how many more runs must test the cells before a bisect is tried again. With 0 it is due.
func runsToWait(h *history.History, stored *state.Bisect, cells []record.Cell) int {
	wait := 1 << min(len(stored.Tried), maxDoublings)
	return max(0, wait-runsSince(h, stored, cells))
}

// runsSince returns the most runs that have tested one of the cells since a bisect was last worked on.
func runsSince(h *history.History, stored *state.Bisect, cells []record.Cell) (runs int) {
	for _, c := range cells {
		runs = max(runs, len(testedSince(h, c.ID, stored)))
	}
	return runs
}

func testedSince(h *history.History, cellID string, stored *state.Bisect) []history.Outline {
	return slices.DeleteFunc(h.Tested(cellID), func(result history.Outline) bool {
		// The first release stored no time at which a bisect began.
		return !result.Started.After(stored.WorkedOn()) || result.Run == stored.Bad.Run
	})
}
