package search

import (
	"slices"

	"faultline/internal/record"
)

// To find a release, the points are a path: a chain of mixes along which one unit of a cause goes from its
// good end to where it fails. The units are searched in turn, and each stays at its first bad release while
// the next is searched. If the failure needs a ≥ 3 and b ≥ 1, and the bad end is a=7 b=2 c=4:
//
//	a=0…7 b=2 c=4    finds a=3
//	a=3 b=0…2 c=4    finds b=1
//	a=7 b=0 c=4      passes, so reverting b alone fixes the bad end
//
// Invariants:
//   - Axes outside the cause stay as in the failing mix where the rules allow, so that the last good release
//     is seen to pass beside what the failing cell really has.
//   - The errors of the problems add up, so the result's confidence is 1 less their sum.

// findReleases finds the first bad release of each unit of a cause, working down from top, a mix that fails.
func (s *axesSearch) findReleases(c cause, top Mix, allowedError float64) Result {
	r := Result{Outcome: record.Found, Confidence: c.confidence}
	failing := top
	for i, unit := range c.units {
		path := s.bestPath(c, i, failing)
		if path == nil {
			if len(c.units) > 1 {
				return s.wholeRange(c.confidence, c)
			}
			// The unit cannot go back by itself, so all axes go back with it.
			path = s.path(s.good, failing)
			c.tied = slices.Concat(c.tied, unit)
		}
		unitError := allowedError / float64(len(c.units))
		if len(unit) > 1 || !slices.Equal(path[len(path)-1], top) {
			unitError /= 2 // the other half is for checkRevert
		}
		q := s.newProblem(chain(len(path)), path, unitError)
		q.final = !s.Provisional

		found := s.locate(q)
		switch {
		case found.conclusion == failsEverywhere && slices.Equal(path[0], s.good):
			return s.noCulprit(found.confidence)
		case found.conclusion == failsEverywhere, found.conclusion == failsNowhere:
			return s.wholeRange(c.confidence, c)
		case found.flakesOnBothSides():
			return Result{Outcome: record.BothFlaky, Confidence: found.confidence}
		}

		candidates := found.candidates()
		passing := path[candidates[0]-1]
		failing = path[slices.Max(candidates)]
		culprits := between(passing, failing)
		r.Culprits = append(r.Culprits, culprits...)
		r.Confidence -= 1 - found.confidence
		r.BuildDoubt += found.buildDoubt()

		// One step of a path may jump over several releases.
		jumps := slices.ContainsFunc(culprits, func(c Culprit) bool { return len(c.Candidates) > 1 })
		axes := movedAxes(passing, failing)
		unsplit := s.halves && len(path) == 2 && len(axes) > 1
		if found.exact() && !jumps && !unsplit {
			fixes := s.checkRevert(&r, top, moveTo(top, axes, passing), passing, unitError)
			if i == 0 {
				r.Mended = fixes
			}
		} else {
			r.Outcome = record.Range
		}

		// Axes that changed in the same step are tied. One that changed alone no longer is.
		if len(axes) > 1 {
			c.tied = slices.Concat(c.tied, axes)
		} else {
			c.tied = filter(c.tied, func(axis int) bool { return axis != axes[0] })
		}
	}
	slices.Sort(c.tied)
	r.Tied = slices.Compact(c.tied)
	r.Confidence = max(r.Confidence, 0)
	return r
}

// checkRevert reports whether reverted, which is top with one culprit at its last good release, is seen to
// pass. If it fails, or the check is cut short, r becomes a range. A mix that is forbidden or untestable shows
// nothing either way.
func (s *axesSearch) checkRevert(r *Result, top, reverted, knownGood Mix, allowedError float64) bool {
	if slices.Equal(reverted, knownGood) {
		return true
	}
	if !s.allowed(reverted) {
		return false
	}
	found := s.compare(reverted, top, allowedError)
	if found.exact() {
		r.Confidence -= 1 - found.confidence
		return true
	}
	if found.conclusion != located || s.statsOf(reverted).unreachable {
		r.Outcome = record.Range
	}
	return false
}
