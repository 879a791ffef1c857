package bisect

import (
	"maps"
	"slices"

	"faultline/internal/history"
	"faultline/internal/record"
	"faultline/internal/state"
)

// A bisect's culprits explain a failing cell if all of this holds:
//
//  1. The cell has each of them, on its bad side.
//  2. The cell did not have them yet when it last passed.
//  3. No comparable cell has passed with them since the bisect.
//
// A cell is comparable if it had the failure when the bisect began, or differs from the bad end only in the culprits.
// A failure may need JDK 17 as well as the release that is blamed, and then the passes on JDK 11 contradict nothing.
// Nor does a pass on a later release, which may have the fix, contradict the culprit of a cell that is held back.

// passesInARow is how many passes contradict the culprit of a failure that shows only some of the time.
const passesInARow = 5

// explanation is the culprits of a stored bisect, with the results that speak against them.
type explanation struct {
	bisect       *state.Bisect
	culprits     []blamed
	results      *endFinder
	intermittent bool
	later        []*record.Cell // comparable results with the culprits, since the bisect
}

func newExplanation(stored *state.Bisect, results *endFinder) *explanation {
	e := &explanation{bisect: stored, results: results, intermittent: isIntermittent(stored.Result.Trail)}
	for _, culprit := range stored.Result.Culprits {
		e.culprits = append(e.culprits, blamed{culprit, stored})
	}
	failing := map[string]bool{stored.Bad.ID: true}
	for _, id := range stored.Failing {
		failing[id] = true
	}
	for i := range results.known {
		c := &results.known[i]
		isComparable := failing[c.ID] || e.differsOnlyInCulprits(c)
		if isComparable && e.isIn(c) && e.isNews(c) {
			e.later = append(e.later, c)
		}
	}
	return e
}

// explains reports whether the culprits explain a cell, which is narrowed to their cause.
func (e *explanation) explains(c *record.Cell) bool {
	return e.appliesTo(c) && e.passAgainst(c) == nil
}

// appliesTo reports whether the culprits came between the cell's last pass and its failure.
func (e *explanation) appliesTo(c *record.Cell) bool {
	bad := &e.bisect.Bad
	isBadEnd := c.ID == bad.ID
	// What was probed needs no placing.
	isAsProbed := isBadEnd && len(record.Diff(*bad, *c)) == 0
	if !isAsProbed && !e.isIn(c) {
		return false
	}
	pass, hasPassed := e.results.past.History.LastPassed(c.ID, badEnd(*c).Failure)
	if c.Example != bad.Example && e.blamesProject() {
		// Every example has the project's commit, but it can only break those whose files it changed.
		if !hasPassed || pass.Env == nil || pass.Env.Source == c.Env.Source {
			return false
		}
	}
	if !hasPassed || isBadEnd && pass.Run <= bad.Run {
		return true
	}
	return !e.isIn(&pass) || !e.speaksFor(&pass, c)
}

// passAgainst returns a later result that contradicts the culprits, for this cell or for all, or else nil.
func (e *explanation) passAgainst(c *record.Cell) *record.Cell {
	for _, failed := range []*record.Cell{&e.bisect.Bad, c} {
		for _, pass := range e.later {
			if pass.Example == failed.Example && e.speaksFor(pass, failed) && e.isFree(pass, failed) {
				return pass
			}
		}
	}
	return nil
}

// isRefuted reports whether the culprits no longer hold even for the bisect's own bad end.
func (e *explanation) isRefuted() bool { return e.passAgainst(&e.bisect.Bad) != nil }

// isFree reports whether a result has none of the failures of a cell that is narrowed to a cause.
func (e *explanation) isFree(pass, failed *record.Cell) bool {
	failures := failed.AllFailures()
	isShown := func(f record.Failure) bool { return !e.results.isFree(pass, &f) }
	return len(failures) > 0 && !slices.ContainsFunc(failures, isShown)
}

// speaksFor reports whether a pass with the culprits shows that they cannot be why another result failed.
func (e *explanation) speaksFor(pass, failed *record.Cell) bool {
	for _, culprit := range e.culprits {
		if !culprit.isNoFurther(pass, failed) {
			return false
		}
	}
	return !e.intermittent || e.streak(pass) >= passesInARow
}

// streak counts the cell's passes in a row up to this one, since the good end ran.
func (e *explanation) streak(pass *record.Cell) (passes int) {
	for _, result := range e.results.past.History.Tested(pass.ID) {
		switch {
		case result.Run <= e.bisect.Good.Run || result.Run > pass.Run:
		case result.Status == record.Passed:
			passes++
		default:
			passes = 0
		}
	}
	return passes
}

func (e *explanation) isIn(c *record.Cell) bool {
	return !slices.ContainsFunc(e.culprits, func(b blamed) bool { return !b.isIn(c) })
}

func (e *explanation) blamesProject() bool {
	return slices.ContainsFunc(e.culprits, func(b blamed) bool { return b.Kind == record.ProjectChange })
}

func (e *explanation) differsOnlyInCulprits(c *record.Cell) bool {
	if c.Example != e.bisect.Bad.Example {
		return false
	}
	for axis, value := range e.bisect.Bad.Values {
		isBlamed := slices.ContainsFunc(e.culprits, func(b blamed) bool { return b.Axis == axis })
		if !isBlamed && c.Values[axis] != value {
			return false
		}
	}
	return true
}

// isNews reports whether a result came after the bisect, and could tell what its probes did not.
func (e *explanation) isNews(c *record.Cell) bool {
	isThis := func(result history.Outline) bool { return result.Run == c.Run }
	if !slices.ContainsFunc(testedSince(e.results.past.History, c.ID, e.bisect), isThis) {
		return false
	}
	values := map[string]string{}
	maps.Copy(values, e.bisect.Result.Bad)
	maps.Copy(values, c.Values)
	passedThen := func(p record.Probe) bool { return p.Result == record.ProbeGood && maps.Equal(p.Values, values) }
	return e.intermittent || !slices.ContainsFunc(e.bisect.Result.Trail, passedThen)
}

// isIntermittent reports whether some mix both passed and failed.
func isIntermittent(trail []record.Probe) bool {
	for _, failed := range trail {
		passedToo := func(p record.Probe) bool { return p.Result == record.ProbeGood && maps.Equal(p.Values, failed.Values) }
		if failed.Result == record.ProbeBad && slices.ContainsFunc(trail, passedToo) {
			return true
		}
	}
	return false
}
