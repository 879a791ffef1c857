package search

import (
	"math/bits"
	"slices"
)

// Many axes have too many sets to list, so they are halved. The points are then a ladder: mixes of which each has
// moved all the axes that the one before it has. With axes a to h, of which the failure needs b and f:
//
//	{a b c d} passes, {a b c d e f} fails, {a b c d e} passes    f is needed
//	{f} passes                                                   but not enough, so a second ladder begins there
//	{a b f} fails, {a f} passes                                  b is needed
//	{b f} fails                                                  and the two are enough
//
// A ladder is built afresh for each probe. Its rungs are the mixes that have been probed, and in each gap between
// two of them, a new one that splits it (split.go). The posterior chooses among those, so a flaky failure leads back
// to rungs that have passed.
//
// Invariants:
//   - A mix that cannot be run is no rung, unless it is an end. Another split takes its place.
//   - Of two probed mixes that do not fit on one ladder, the earlier is the rung. So a ladder only grows.
//   - A ladder is solved when the failure begins in a gap that has one axis, or that no probe could split.

// ladder is what the probes so far have made of the way from one mix to another.
type ladder struct {
	rungs   []Mix // from the lowest to the highest, the two ends included
	refused []Mix // between the ends, and cannot be run
}

// ladderBetween returns the ladder of the probes so far, and of those that are running.
func (s *axesSearch) ladderBetween(low, high Mix) ladder {
	tried := slices.Clone(s.tried)
	for _, running := range s.wanted() {
		tried = append(tried, triedMix{running.mix, s.statsOf(running.mix)})
	}
	l := ladder{rungs: []Mix{low, high}}
	heights := []int{low.height(), high.height()}
	for _, t := range tried {
		if !t.mix.isBetween(low, high) {
			continue
		}
		at, taken := slices.BinarySearch(heights, t.mix.height())
		switch {
		case taken && slices.Equal(t.mix, l.rungs[at]):
		case t.stats.own.count() == 0 && s.givenUp(t.stats):
			l.refused = append(l.refused, t.mix)
		case !taken && t.mix.isBetween(l.rungs[at-1], l.rungs[at]):
			l.rungs = slices.Insert(l.rungs, at, t.mix)
			heights = slices.Insert(heights, at, t.mix.height())
		}
	}
	return l
}

// whichRung returns the problem of where the failure begins between two mixes.
func (s *axesSearch) whichRung(low, high Mix, allowedError float64) *problem {
	l := s.ladderBetween(low, high)
	splitter := s.newSplitter(l)
	// Idle lanes need the splits that would follow the next one.
	depth := bits.Len(uint(s.Lanes))
	mixes := []Mix{low}
	for i, rung := range l.rungs[1:] {
		mixes = append(mixes, splitter.divide(l.rungs[i], rung, depth)...)
		mixes = append(mixes, rung)
	}
	q := s.newProblem(chain(len(mixes)), mixes, allowedError)
	q.prior = make([]float64, len(mixes))
	q.guide = make([]float64, len(mixes))
	for x := 1; x < len(mixes); x++ {
		for _, axis := range movedAxes(mixes[x-1], mixes[x]) {
			q.prior[x]++
			q.guide[x] += s.weights[axis]
		}
	}
	return q
}

// halveCause is findCause by halving. It solves a ladder for each unit, which begins at the units so far, until those
// fail by themselves. It runs one probe at most, since each may unsettle what the ladder was built on.
func (s *axesSearch) halveCause(failing Mix, allowedError float64) (cause, conclusion) {
	c := cause{confidence: 1}
	for needed := s.good; !slices.Equal(needed, failing); {
		first := len(c.units) == 0
		if !first && s.trusting && s.passesAlone(needed) {
			return c, undecided
		}
		allowedError /= 2 // the other half is for the ladders that follow
		found, done := s.solveOrProbe(s.whichRung(needed, failing, allowedError))
		if !done {
			return c, probed
		}
		if found.conclusion == undecided && !first {
			return c, undecided
		}
		c.confidence = max(c.confidence-(1-found.confidence), 0)
		if found.conclusion == failsEverywhere && !first {
			break
		}
		if len(found.culprits) == 0 {
			return c, found.conclusion
		}

		below, above := s.rungsAround(found)
		failing = found.mixes[above]
		unit := movedAxes(found.mixes[below], failing)
		nothingPassed := below == 0 && found.unusable[0]
		if found.conclusion != located || nothingPassed {
			c.tied = append(c.tied, unit...)
			if first {
				return c, undecided
			}
			break
		}
		if len(unit) > 1 {
			c.tied = append(c.tied, unit...)
		}
		c.units = append(c.units, unit)
		c.passing = append(c.passing, found.mixes[below])
		needed = moveTo(needed, unit, failing)
	}
	return c, located
}

// rungsAround returns the rungs between which the failure begins. If a ladder was left undecided, no later step will
// check them, so they allow no generous error, and the lower is one that has passed.
func (s *axesSearch) rungsAround(found solution) (below, above int) {
	if found.conclusion == undecided {
		found.allowedError = min(found.allowedError, 1-s.Confidence)
		found = found.credibleSet()
	}
	candidates := found.candidates()
	below = candidates[0] - 1
	for below > 0 && found.runs[below].passed == 0 {
		below--
	}
	return below, slices.Max(candidates)
}

// passesAlone probes a mix that was expected to fail, and reports whether it has passed.
func (s *axesSearch) passesAlone(mix Mix) bool {
	return s.canRun(mix) && s.statsOf(mix).own.passed > 0
}

// revert returns a failing mix with the i-th unit of a cause at its good end. Other axes may need that unit to be
// new. After halving, those go back too: as few as a ladder up from the unit's passing side can find.
func (s *axesSearch) revert(failing Mix, c cause, i int) Mix {
	target := moveTo(failing, c.units[i], s.good)
	if !s.halves || !s.isRefused(target) {
		return target
	}
	for {
		l := s.ladderBetween(c.passing[i].atMost(target), target)
		highest := l.rungs[len(l.rungs)-2]
		next := highest
		if s.statsOf(highest).own.count() > 0 || !s.usable(highest) {
			next = s.newSplitter(l).split(highest, target)
		}
		if next == nil {
			return highest
		}
		if !s.test(next) {
			return target // nothing can be concluded from it, so the result is a range
		}
	}
}

// isRefused probes a mix unless it has been, and reports whether it cannot be run.
func (s *axesSearch) isRefused(mix Mix) bool { return !s.canRun(mix) && !s.usable(mix) }

// halvedPath is bestPath after halving.
func (s *axesSearch) halvedPath(c cause, i int, failing Mix) []Mix {
	unit := c.units[i]
	bottom := s.revert(failing, c, i)
	if s.isRefused(moveTo(bottom, unit, failing)) {
		bottom = c.passing[i].atMost(bottom)
	}
	top := moveTo(bottom, unit, failing)
	// Halving has tried to split the unit, so a path is only of use if it leads through releases.
	hasReleases := slices.ContainsFunc(unit, func(axis int) bool { return top[axis] > 1 })
	if !hasReleases || len(unit) > MaxAxes {
		return []Mix{bottom, top}
	}
	return s.path(bottom, top)
}
