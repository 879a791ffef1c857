package search

import "slices"

const (
	// confirmFailures is how often the failing side of a final solution must fail.
	confirmFailures = 3
	// confirmPasses is how often its passing side must pass with no other probe between.
	// A test that fails every second or third run could otherwise fall in step with the search.
	confirmPasses = 4
)

// unconfirmed returns a point that must still be run before a group is given as the solution, or noPoint.
// However sure the posterior is, the search must itself have seen the failure come and go there.
func (p *posterior) unconfirmed(group int) int {
	if group == p.noneFail {
		return noPoint
	}
	if group == p.group[allFail] { // there is no passing side
		if p.stats[group].own.failed == 0 {
			return p.firstUsable(group)
		}
		return noPoint
	}

	var failing []int
	if !p.unusable[group] {
		failing = []int{group}
	}
	passing := p.usableBelow(group)
	if p.fix {
		failing, passing = passing, failing
	}
	// Both sides are run once before either is repeated, so that a wrong guess is dropped early.
	rounds := []tally{{failed: 1, passed: 1}}
	if p.final {
		rounds = append(rounds, tally{failed: 1, passed: confirmPasses})
		rounds = append(rounds, tally{failed: confirmFailures, passed: confirmPasses})
	}
	for _, want := range rounds {
		for _, x := range failing {
			if p.stats[x].own.failed < want.failed && !p.otherCause[x] {
				return x
			}
		}
		for _, x := range passing {
			if p.stats[x].streak < want.passed && !p.otherCause[x] {
				return x
			}
		}
	}
	return noPoint
}

// untestedEnd returns an end that must still be run before the search concludes that no commit fails, or that
// none has the fix, or else noPoint. Either says that an end does not do what it was picked for, and a low
// confidence would grant that on little more than the prior: one pass of the middle commit makes noneFail
// likelier than not. The nearest points that can be run stand in for an end that cannot.
func (p *posterior) untestedEnd(best estimate) int {
	if p.checkEnds { // they have been run
		return noPoint
	}
	if best.probability >= DefaultConfidence { // only runs can bring it this high
		return noPoint
	}
	allPass := best.group == p.noneFail
	neverFixed := p.fix && best.group == allFail
	runnable := filter(p.points(), p.runnable)
	var ends []int
	switch {
	case allPass && p.fix:
		ends = p.minimal(runnable)
	case allPass, neverFixed:
		ends = p.maximal(runnable)
	}
	for _, x := range ends {
		if p.stats[x].own.count() == 0 {
			return x
		}
	}
	return noPoint
}

// usableBelow returns the highest points under c that can be run: its parents, or what stands in for them.
func (p *posterior) usableBelow(c int) []int {
	var highest []int
	for x := c - 1; x >= 0; x-- {
		if !p.contains(c, x) || p.unusable[x] || len(p.atOrAbove(x, highest)) > 0 {
			continue
		}
		// A skipped point is worth a build only if it is a true parent.
		if !p.skipped[x] || slices.Contains(p.parents[c], x) {
			highest = append(highest, x)
		}
	}
	return highest
}
