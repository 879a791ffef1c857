package bisect

import (
	"slices"
	"sync"

	"faultline/internal/history"
	"faultline/internal/record"
	"faultline/internal/state"
)

// One cause may need several bisects: the same error can come from one dependency in one cell, and from another in
// the next. Each night, each cell of a cause is given to one of its stored bisects, or to none:
//
//	the bisect                      answers for                      and what comes next
//	found its culprits              the cells that they explain      nothing
//	has suspects (range, skew)      the cells that they explain      it is tried again, with back-off
//	has none                        the cells of its example         it is tried again, with back-off
//	is unfinished                   as above                         it goes on; cells that it may explain wait
//	has culprits that have lapsed   no cell; they are withdrawn      its cells are tried again, with back-off
//
// The cells that are left get a bisect of their own. Stored and Failures both read this one arrangement, so the job
// that plans the bisects and the job that runs them agree.
//
// A bisect always keeps its own bad cell, as answered or as lapsed. So no cell is bisected again without back-off.

// answer is a stored bisect, with the cells of its cause that fall to it.
type answer struct {
	key      string
	stored   *state.Bisect
	history  *history.History
	culprits *explanation  // nil if it has none
	cells    []record.Cell // that it answers for
	lapsed   []record.Cell // that its culprits no longer explain
}

// answers is all that the store has on one cause.
type answers struct {
	cause      []record.Cell
	history    *history.History
	stored     []*answer
	unanswered []record.Cell
	freeKey    string // for the cause's next bisect
}

// An answerReader arranges the stored bisects of causes.
type answerReader struct {
	dir     state.Dir
	history *history.History
	// results are the history's alone. A CI job has no stored runs, and must come to the same arrangement.
	results func() *endFinder
}

func newAnswerReader(dir state.Dir, h *history.History) answerReader {
	return answerReader{dir, h, sync.OnceValue(func() *endFinder { return newEndFinder(Past{History: h}) })}
}

func (r answerReader) read(cause []record.Cell) *answers {
	all := &answers{cause: cause, history: r.history}
	first := keyOf(r.dir, cause)
	hasFirst := r.add(all, first)
	n := 1
	for r.add(all, laterKeyOf(cause, n)) {
		n++
	}
	all.freeKey = first
	if hasFirst {
		all.freeKey = laterKeyOf(cause, n)
	}
	newestFirst := slices.Clone(all.stored)
	slices.SortStableFunc(newestFirst, func(a, b *answer) int { return b.stored.Begun.Compare(a.stored.Begun) })
	for _, c := range cause {
		if !assign(newestFirst, c) {
			all.unanswered = append(all.unanswered, c)
		}
	}
	return all
}

// add adds the bisect that is stored under a key, and reports whether there is one.
func (r answerReader) add(all *answers, key string) bool {
	stored, _ := r.dir.Bisect(key) // the bisect that is then begun under this key reports the error
	if stored == nil {
		return false
	}
	a := &answer{key: key, stored: stored, history: r.history}
	if len(stored.Result.Culprits) > 0 {
		a.culprits = newExplanation(stored, r.results())
	}
	all.stored = append(all.stored, a)
	return true
}

// assign gives a cell to its own latest bisect, or else to one that found its culprit, or else to the newest that
// has a claim to it.
func assign(newestFirst []*answer, c record.Cell) bool {
	var preferred []*answer
	if i := slices.IndexFunc(newestFirst, func(a *answer) bool { return a.isOf(&c) }); i >= 0 {
		preferred = append(preferred, newestFirst[i])
	}
	for _, a := range newestFirst {
		if a.stored.Result.Outcome == record.Found {
			preferred = append(preferred, a)
		}
	}
	for _, a := range preferred {
		if a.answersFor(&c) {
			a.cells = append(a.cells, c)
			return true
		}
	}
	for _, a := range newestFirst {
		switch {
		case a.answersFor(&c):
			a.cells = append(a.cells, c)
			return true
		case a.hasLapsedFor(&c):
			a.lapsed = append(a.lapsed, c)
			return true
		}
	}
	return false
}

func (a *answer) isOf(c *record.Cell) bool { return c.ID == a.stored.Bad.ID }

// isOpen reports whether going on with the bisect may change its culprits.
func (a *answer) isOpen() bool { return a.stored.Result.Unfinished && !a.stored.Settled }

func (a *answer) answersFor(c *record.Cell) bool {
	switch {
	case a.culprits == nil:
		return c.Example == a.stored.Bad.Example && !a.isLaterBreak(c)
	case a.isOpen() && a.isOf(c):
		return true
	}
	return a.culprits.explains(c)
}

// isLaterBreak reports whether a cell has passed since the bisect began, and then failed on a change. That deserves a
// search now, whereas a flake that moves from cell to cell with no change does not.
func (a *answer) isLaterBreak(c *record.Cell) bool {
	if a.isOf(c) || slices.Contains(a.stored.Failing, c.ID) {
		return false
	}
	pass, hasPassed := a.history.LastPassed(c.ID, badEnd(*c).Failure)
	// A commit that touches the example also shows as a change of its source.
	touchesCell := func(change record.Change) bool { return change.Kind != record.ProjectChange }
	return hasPassed && pass.Run >= a.stored.Bad.Run && slices.ContainsFunc(record.Diff(pass, *c), touchesCell)
}

// hasLapsedFor reports whether the bisect would have answered for a cell, but for what came after it.
func (a *answer) hasLapsedFor(c *record.Cell) bool {
	if a.culprits == nil || a.isOpen() {
		return false
	}
	return a.isOf(c) || a.culprits.appliesTo(c)
}

// mayExplain reports whether an unfinished bisect could yet come to answer for a cell.
func (a *answer) mayExplain(c record.Cell) bool {
	result := &a.stored.Result
	if !a.isOpen() || len(a.cells) == 0 {
		return false
	}
	for axis := range c.Values {
		if result.Good[axis] != result.Bad[axis] {
			return true
		}
	}
	return c.Example == result.Example
}

// namesNoCulprit reports whether the bisect has ended, and is to be tried again.
func (a *answer) namesNoCulprit() bool {
	return !a.stored.Result.Unfinished && a.stored.Result.Outcome != record.Found
}

// results returns what is reported of the cause. The caller says how each stored bisect stands to its run.
func (all *answers) results(resultOf func(*answer) record.Bisect) (results []record.Bisect) {
	for _, a := range all.stored {
		result := asCause(resultOf(a), all.cause[0].Failure.CauseID())
		if result.Outcome == record.Found {
			result.Withdrawn = nil
		}
		if len(a.cells) > 0 {
			answered := result
			answered.Cells = cellIDs(a.cells)
			if a.namesNoCulprit() && !result.Unfinished {
				answered.RetryIn = max(1, runsToWait(all.history, a.stored, a.cells))
			}
			results = append(results, answered)
			result.Cached = true // its cost counts once
		}
		if len(a.lapsed) > 0 {
			results = append(results, all.withdraw(a, result))
		}
	}
	return results
}

// withdraw returns what stands for a result in the cells that it no longer explains.
func (all *answers) withdraw(a *answer, result record.Bisect) record.Bisect {
	return record.Bisect{
		Outcome:     record.Range,
		Probes:      result.Probes,
		Builds:      result.Builds,
		Cached:      result.Cached,
		Cost:        result.Cost,
		EarlierCost: result.EarlierCost,
		Example:     result.Example,
		Cell:        result.Cell,
		Cells:       cellIDs(a.lapsed),
		Failure:     result.Failure,
		Good:        result.Good,
		Bad:         result.Bad,
		Retries:     result.Retries,
		RetryIn:     max(1, runsToWait(all.history, a.stored, a.lapsed)),
		Withdrawn:   a.withdrawal(),
	}
}

func (a *answer) withdrawal() *record.Withdrawal {
	withdrawn := &record.Withdrawal{Culprits: a.stored.Result.Culprits}
	if pass := a.culprits.passAgainst(&a.lapsed[0]); pass != nil {
		withdrawn.Cell = pass.ID
		withdrawn.Run = pass.Run
	}
	return withdrawn
}

func cellIDs(cells []record.Cell) []string {
	ids := make([]string, len(cells))
	for i, c := range cells {
		ids[i] = c.ID
	}
	return ids
}
