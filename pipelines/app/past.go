package app

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/history"
	"faultline/internal/record"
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
	for _, warning := range lostTests(run.Cells) {
		if !slices.Contains(run.Warnings, warning) {
			run.Warnings = append(run.Warnings, warning)
			s.emit(Event{Kind: record.EventWarning, Text: warning})
		}
	}
	return h
}

// lostTests returns a warning for each example that runs far fewer tests than it did, in some of its cells.
func lostTests(cells []Cell) (warnings []string) {
	told := map[string]bool{}
	for _, c := range cells {
		if c.Past == nil || c.Past.Lost == nil || told[c.Example] {
			continue
		}
		told[c.Example] = true
		lost := c.Past.Lost
		warning := fmt.Sprintf("%s: fewer tests ran in the cell %s than in run %s: %d, down from %d", c.Example, c.ID, lost.Since, lost.Now, lost.Before)
		if len(lost.Tests) > 0 {
			warning += "; among the missing are " + strings.Join(lost.Tests, ", ")
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

// past returns what earlier runs have shown, and the last of them. The error is the history's; the rest holds
// without it.
func (s *Store) past() (past bisect.Past, last *Run, err error) {
	runs := 0
	for run, err := range s.dir.Runs() {
		if err != nil {
			continue
		}
		past.Cells = append(past.Cells, run.CellsWithRun()...)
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

// withBisects returns the run with those of the results that are of its own causes, in place of those that it had for
// the same cells.
func withBisects(run Run, results []Bisect) Run {
	results = slices.DeleteFunc(slices.Clone(results), func(b Bisect) bool {
		return !slices.ContainsFunc(run.Cells, func(c Cell) bool { return c.HasCause(b.Failure.CauseID()) })
	})
	kept := slices.DeleteFunc(slices.Clone(run.Bisects), func(old Bisect) bool {
		return old.Failure != nil && slices.ContainsFunc(results, func(b Bisect) bool {
			return b.Failure.Is(old.Failure.CauseID()) && slices.ContainsFunc(b.Cells, old.AnswersFor)
		})
	})
	run.Bisects = slices.Concat(kept, results)
	return run
}
