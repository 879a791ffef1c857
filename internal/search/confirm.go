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
		swapped := failing
		failing = passing
		passing = swapped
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
