package app

import (
	"cmp"
	"slices"

	"faultline/internal/history"
	"faultline/pipelines/bisect"
)

// recentRuns is how many stored runs a bisect looks through for results that it can reuse.
const recentRuns = 10

// addToHistory records a run, and gives its cells their Past. If that fails, the run gets a warning and the
// result is nil.
func (s *Store) addToHistory(run *Run) *history.History {
	h, cells, err := s.dir.AddToHistory(run)
	run.Cells = cells
	if err != nil {
		run.Warnings = append(run.Warnings, "the history was not updated: "+err.Error())
	}
	return h
}

// past returns what earlier runs have shown, and the last of them. The error is the history's; the rest holds
// without it.
func (s *Store) past() (past bisect.Past, last *Run, err error) {
	runs := 0
	for run, err := range s.dir.Runs() {
		if err != nil {
			continue
		}
		past.Cells = append(past.Cells, cellsOf(run)...)
		if last == nil && !run.Repro {
			last = run
		}
		runs++
		if runs >= recentRuns && last != nil {
			break
		}
	}
	past.History, err = s.history()
	return past, last, err
}

// cellsOf returns a run's cells, each with the run that tested it.
func cellsOf(run *Run) []Cell {
	cells := slices.Clone(run.Cells)
	for i := range cells {
		cells[i].Run = cmp.Or(cells[i].Run, run.ID)
	}
	return cells
}

// withBisects returns the run with those of the results that are of its own failures.
func withBisects(run Run, results []Bisect) Run {
	run.Bisects = slices.Clone(run.Bisects)
	for _, b := range results {
		signature := b.Failure.Signature
		if slices.ContainsFunc(run.Cells, func(c Cell) bool { return c.Failure.Is(signature) }) {
			run.Bisects = slices.DeleteFunc(run.Bisects, func(old Bisect) bool { return old.Failure.Is(signature) })
			run.Bisects = append(run.Bisects, b)
		}
	}
	return run
}
