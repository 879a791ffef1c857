package bisect

import (
	"slices"

	"faultline/internal/record"
	"faultline/internal/state"
)

// task is a bisect that some of a cause's cells are waiting for.
type task struct {
	key       string
	cells     []record.Cell // any of them may be its bad end; the best choice comes first
	earlier   *answer       // that it goes on with or tries again, or nil
	isRetry   bool
	withdrawn *record.Withdrawal
}

// tasks lists the bisects that are due, of which any may settle the others. An unfinished one comes last, since it
// may stay unfinished for many nights. isComplete says whether a stored bisect goes as far as is asked.
func (all *answers) tasks(isComplete func(*state.Bisect) bool) []task {
	var begun, retried, resumed []task
	cells := slices.DeleteFunc(slices.Clone(all.unanswered), func(c record.Cell) bool {
		return slices.ContainsFunc(all.stored, func(a *answer) bool { return a.mayExplain(c) })
	})
	if len(cells) > 0 {
		begun = append(begun, task{key: all.freeKey, cells: cells})
	}
	for _, a := range all.stored {
		if all.isDue(a, a.lapsed) {
			t := a.retry(a.lapsed)
			t.withdrawn = a.withdrawal()
			if !a.culprits.isRefuted() { // it may still explain other cells, also some that this job does not see
				t.key = all.freeKey
			}
			retried = append(retried, t)
		}
		switch {
		case a.namesNoCulprit() && all.isDue(a, a.cells):
			retried = append(retried, a.retry(a.cells))
		case len(a.cells) > 0 && !isComplete(a.stored):
			resumed = append(resumed, a.resume())
		}
	}
	return slices.Concat(begun, retried, resumed)
}

func (all *answers) isDue(a *answer, cells []record.Cell) bool {
	return len(cells) > 0 && runsToWait(all.history, a.stored, cells) == 0
}

// retry puts the cells that were tried least often first, so that one flaky cell cannot hide a steady failure in another.
func (a *answer) retry(cells []record.Cell) task {
	tries := map[string]int{}
	for _, id := range a.tried() {
		tries[id]++
	}
	cells = slices.Clone(cells)
	slices.SortStableFunc(cells, func(x, y record.Cell) int { return tries[x.ID] - tries[y.ID] })
	return task{key: a.key, cells: cells, earlier: a, isRetry: true, withdrawn: a.stored.Result.Withdrawn}
}

// resume puts the bisect's own bad cell first, since only that cell's runner is sure to be able to go on.
func (a *answer) resume() task {
	cells := slices.Clone(a.cells)
	if i := slices.IndexFunc(cells, func(c record.Cell) bool { return a.isOf(&c) }); i > 0 {
		cells[0], cells[i] = cells[i], cells[0]
	}
	return task{key: a.key, cells: cells, earlier: a, withdrawn: a.stored.Result.Withdrawn}
}

// tried returns the bad cell of each try so far.
func (a *answer) tried() []string { return append(slices.Clone(a.stored.Tried), a.stored.Bad.ID) }

// requestFor chooses a task's ends among today's results, and reports whether it has any.
func (b *Bisector) requestFor(t task, all *answers, ends *endFinder) (request, bool) {
	req := request{
		key:       t.key,
		cause:     all.cause[0].Failure.CauseID(),
		past:      ends.past,
		once:      true,
		failing:   cellIDs(all.cause),
		withdrawn: t.withdrawn,
	}
	switch {
	case t.isRetry:
		req.tried = t.earlier.tried()
		req.replaces = t.earlier.stored
	case t.earlier != nil:
		req.tried = t.earlier.stored.Tried
		req.sameRun = runsSince(all.history, t.earlier.stored, t.cells) == 0
	}
	var found bool
	req.good, req.bad, found = b.endsFor(t, ends)
	return req, found
}

func (b *Bisector) endsFor(t task, ends *endFinder) (good, bad record.Cell, found bool) {
	choices := [][]record.Cell{t.cells}
	if t.isRetry {
		choices = [][]record.Cell{t.cells[:1], t.cells}
	}
	for _, cells := range choices {
		if best, ok := b.bestStart(ends, cells); ok {
			return *best.good, best.bad, true
		}
	}
	if t.earlier == nil {
		return good, bad, false
	}
	// No cell passes any more, but the earlier bisect knows one that did.
	stored := t.earlier.stored
	if !t.isRetry {
		return stored.Good, stored.Bad, true
	}
	i := slices.IndexFunc(t.cells, func(c record.Cell) bool { return c.Example == stored.Good.Example })
	if _, err := b.runner.File.CellOf(stored.Good); err != nil || i < 0 {
		return good, bad, false
	}
	return stored.Good, badEnd(t.cells[i]), true
}
