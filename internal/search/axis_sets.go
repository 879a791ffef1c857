package search

import (
	"math"
	"math/bits"
	"slices"

	"faultline/internal/record"
)

// To find which axes matter, the points are the sets of axes that moved, ordered by inclusion. A set is a bit
// mask, and its mix is the good end with those axes as they are in the failing mix. With axes a, b and c:
//
//	{a} passes, {b} passes, {a,b} fails    a and b are both needed: the units are [a] and [b]
//	{a} is forbidden, {b} passes,          a is needed and b may be: the unit is [a], and b is tied
//	  {a,b} fails
//	{a} and {b} are both forbidden,        either may be enough: the one unit is [a b], and both are tied
//	  {a,b} fails

// extraAxisOdds is the prior odds that one more axis is needed: one is to blame five times as often as two.
const extraAxisOdds = 0.2

// secondCauseError is the most that halving allows in taking a failure for a second cause. The search for one is long,
// and finds nothing if it was a flake.
const secondCauseError = 0.001

// cause is a set of axes that makes the good end fail.
type cause struct {
	// units are all needed. A unit of several axes is one that no probe could split.
	units      [][]int
	tied       []int // axes that no probe could show to be needed or not
	passing    []Mix // after halving, for each unit: a mix that passes, and fails once the unit moves
	confidence float64
}

func (c cause) axes() []int { return append(slices.Concat(c.units...), c.tied...) }

// whichAxes returns the problem whose points are the sets of the axes that have moved in a failing mix.
func (s *axesSearch) whichAxes(failing Mix, allowedError float64) *problem {
	moved := movedAxes(s.good, failing)
	sets := subsets(len(moved))
	var mixes []Mix
	setsOfSize := map[int]float64{}
	for set := range sets.parents {
		mixes = append(mixes, moveTo(s.good, membersOf(set, moved), failing))
		setsOfSize[sizeOf(set)]++
	}
	q := s.newProblem(sets, mixes, allowedError)
	for set := range mixes {
		size := sizeOf(set)
		q.prior = append(q.prior, math.Pow(extraAxisOdds, float64(size))/setsOfSize[size])
	}
	return q
}

// findCause finds a smallest set of the axes that have moved in a failing mix, which fails too.
func (s *axesSearch) findCause(failing Mix, allowedError float64) (cause, conclusion) {
	if s.halves {
		return s.halveCause(failing, allowedError)
	}
	moved := movedAxes(s.good, failing)
	found := s.locate(s.whichAxes(failing, allowedError))
	inAll := found.top
	var inAny, inMinimal int
	for _, set := range found.culprits {
		inAll &= set
		inAny |= set
	}
	for _, set := range found.minimal(found.culprits) {
		inMinimal |= set
	}
	c := cause{tied: membersOf(inAny&^inAll, moved), confidence: found.confidence}
	for _, axis := range membersOf(inAll, moved) {
		c.units = append(c.units, []int{axis})
	}
	if inMinimal != inAll {
		c.units = append(c.units, membersOf(inMinimal&^inAll, moved))
	}
	return c, found.conclusion
}

// membersOf returns those of the axes whose bits are in a set.
func membersOf(set int, axes []int) []int {
	var members []int
	for i, axis := range axes {
		if set&(1<<i) != 0 {
			members = append(members, axis)
		}
	}
	return members
}

func sizeOf(set int) int { return bits.OnesCount(uint(set)) }

// revertStillFailing reverts each unit of c in turn, and returns the first such mix that still fails, or nil.
func (s *axesSearch) revertStillFailing(failing Mix, c cause, allowedError float64) Mix {
	if s.halves {
		allowedError = min(allowedError, secondCauseError)
	}
	for i := range c.units {
		reverted := s.revert(failing, c, i)
		if !s.canRun(reverted) {
			continue
		}
		// One failure may be a flake, so the two mixes are compared.
		hasFailed := s.statsOf(reverted).own.failed > 0
		if hasFailed && s.compare(reverted, failing, allowedError).conclusion == failsEverywhere {
			return reverted
		}
	}
	return nil
}

// severalCauses handles a bad end that no single cause explains. Either the causes are versions that must
// match, and then the mix with each at its first bad release passes; or each is a fault of its own.
func (s *axesSearch) severalCauses(causes []cause, allowedError float64) Result {
	r := Result{Outcome: record.Range, Confidence: 1}
	allFirstBad := slices.Clone(s.good)
	for _, c := range causes {
		alone := moveTo(s.good, c.axes(), s.bad)
		part := s.findReleases(c, alone, allowedError/float64(len(causes)+1))
		if len(part.Culprits) == 0 {
			return part
		}
		r.Confidence = max(r.Confidence-(1-part.Confidence), 0)
		r.BuildDoubt += part.BuildDoubt
		for _, culprit := range part.Culprits {
			if allFirstBad[culprit.Axis] == 0 {
				r.Culprits = append(r.Culprits, culprit)
				allFirstBad[culprit.Axis] = culprit.Failing[culprit.Axis]
			}
		}
	}
	if s.stopped != nil || len(causes) == 1 || !s.allowed(allFirstBad) {
		return r
	}
	if slices.Equal(allFirstBad, s.bad) {
		r.Independent = true
		return r
	}
	found := s.compare(allFirstBad, s.bad, allowedError)
	r.Independent = found.conclusion == failsEverywhere
	if found.exact() {
		r.Outcome = record.Skew
		r.Confidence = min(r.Confidence, found.confidence)
	}
	return r
}
