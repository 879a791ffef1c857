package bisect

import (
	"slices"

	"faultline/internal/history"
	"faultline/internal/record"
	"faultline/internal/state"
)

// Stored is Past.Stored, with the state folder's own history.
func Stored(dir state.Dir, run *record.Run) (results []record.Bisect, pending []record.Cell) {
	h, _ := dir.History() // without one, each answer stands as it was stored
	return Past{History: h}.Stored(dir, run)
}

// Stored returns the state folder's bisects of a run's causes, each with the cells that it answers for. The pending
// cells are those whose bisect is missing, unfinished or due to be tried again, each narrowed to that cause. It runs
// nothing. The run's cells have their Past.
func (p Past) Stored(dir state.Dir, run *record.Run) (results []record.Bisect, pending []record.Cell) {
	reader := newAnswerReader(dir, p.History)
	isFinished := func(stored *state.Bisect) bool { return !stored.Result.Unfinished }
	for _, cause := range causesOf(dir, run.CellsWithRun()) {
		all := reader.read(cause)
		results = append(results, all.results(func(a *answer) record.Bisect {
			result := a.stored.Result
			result.Cached = a.stored.WorkedOn().Before(run.Started)
			return result
		})...)
		for _, t := range all.tasks(isFinished) {
			pending = append(pending, t.cells...)
		}
	}
	return results, pending
}

// Startable returns, for each cause, one of the cells that Stored left pending from which a bisect can start. It is one
// cell, since two jobs that worked on one cause would overwrite each other's bisects. The run has Stored's results.
func Startable(pending []record.Cell, run *record.Run, h *history.History) (cells []record.Cell) {
	ends := newEndFinder(Past{History: h, Cells: run.CellsWithRun()})
	bisects := map[string][]record.Bisect{}
	for _, b := range run.Bisects {
		if b.Failure != nil {
			bisects[b.Failure.CauseID()] = append(bisects[b.Failure.CauseID()], b)
		}
	}
	for _, cause := range record.ByCause(pending) {
		if c, found := firstStartable(cause, bisects[cause[0].Failure.CauseID()], ends); found {
			cells = append(cells, c)
		}
	}
	return cells
}

func firstStartable(cause []record.Cell, bisects []record.Bisect, ends *endFinder) (record.Cell, bool) {
	// The cells that have no bisect yet come first.
	hasBisect := func(c record.Cell) bool {
		return slices.ContainsFunc(bisects, func(b record.Bisect) bool { return slices.Contains(b.Cells, c.ID) })
	}
	first := slices.IndexFunc(cause, hasBisect)
	if first < 0 {
		first = len(cause)
	}
	if c, found := ends.anyStart(cause[:first]); found {
		return c, true
	}
	for _, c := range cause[first:] {
		hasEnds := func(b record.Bisect) bool {
			return slices.Contains(b.Cells, c.ID) && (b.Unfinished || b.Example == c.Example)
		}
		if slices.ContainsFunc(bisects, hasEnds) {
			return c, true
		}
	}
	return ends.anyStart(cause[first:])
}
