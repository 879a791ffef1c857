package search

import (
	"cmp"
	"slices"
)

// An idle lane gets the probe that the search is likeliest to want once the running ones have ended. To find it,
// the search supposes each way in which they may end, and asks what it would run next. With 64 releases:
//
//	running       supposed results          next
//	32            32 fails (½)              16
//	32 16         32 passes (½)             48
//	32 16 48      32 and 16 fail (¼)        8
//
// So the lanes divide the range about evenly, and near the end they confirm both sides at once.

const (
	// maxScenarios is how many of the likeliest combinations of results are supposed.
	maxScenarios = 16
	// minWanted is the chance of being wanted below which a probe is not worth its cost.
	minWanted = 0.05
	// minUse is the part of the best probe's information below which a running one is cancelled.
	minUse = 0.2
)

// A scenario is a result for each probe that is running.
type scenario struct {
	results []Observation
	chance  float64
}

// fillLanes starts probes for the problem ahead, while lanes are idle and any probe is worth it.
func (t *tester) fillLanes() {
	for t.ahead != nil && len(t.running) > 0 && t.hasIdleLane() {
		x := t.likeliestWanted(t.ahead)
		if x == noPoint {
			return
		}
		t.start(t.ahead.mixes[x])
	}
}

// likeliestWanted returns the point that is likeliest to be the next probe after those that are running.
func (t *tester) likeliestWanted(q *problem) int {
	chances := make([]float64, len(q.mixes))
	for _, s := range t.scenarios(q) {
		t.supposing(s, func() {
			if x, _ := t.newPosterior(q).nextProbe(); x != noPoint {
				chances[x] += s.chance
			}
		})
	}
	highest := slices.Max(chances)
	if highest < minWanted {
		return noPoint
	}
	return slices.Index(chances, highest)
}

// scenarios returns the likeliest ways in which the running probes of a problem may end.
func (t *tester) scenarios(q *problem) []scenario {
	all := []scenario{{chance: 1}}
	for _, l := range t.wanted() {
		x := q.pointOf(l.mix)
		if x == noPoint {
			continue
		}
		var longer []scenario
		for _, s := range all {
			var fails float64
			t.supposing(s, func() { fails = t.newPosterior(q).expectFailure(x) })
			longer = append(longer, s.then(l.mix, Bad, fails), s.then(l.mix, Good, 1-fails))
		}
		longer = slices.DeleteFunc(longer, func(s scenario) bool { return s.chance < minWanted/maxScenarios })
		slices.SortStableFunc(longer, func(a, b scenario) int { return cmp.Compare(b.chance, a.chance) })
		all = longer[:min(len(longer), maxScenarios)]
	}
	return all
}

func (s scenario) then(mix Mix, result ProbeResult, chance float64) scenario {
	return scenario{append(slices.Clip(s.results), Observation{Mix: mix, Result: result}), s.chance * chance}
}

// supposing calls look while the evidence holds a scenario's results.
func (t *tester) supposing(s scenario, look func()) {
	for _, o := range s.results {
		defer t.suppose(o)()
	}
	look()
}

// expectFailure returns the chance that a probe of x fails. An end that is yet to be checked is expected to do what
// it was picked for.
func (p *posterior) expectFailure(x int) float64 {
	if p.checkEnds && p.stats[x].own.count() == 0 {
		switch x {
		case 0:
			return 0
		case p.top:
			return 1
		}
	}
	_, failures := p.predict(p.guided)
	return failures[x]
}

// cancelUseless cancels the running probes of a problem that other results have overtaken.
func (t *tester) cancelUseless(p *posterior, next int) {
	wanted := t.wanted()
	if len(wanted) == 0 {
		return
	}
	gains, _ := p.predict(p.guided)
	enough := minUse * slices.Max(gains)
	for _, l := range wanted {
		x := p.pointOf(l.mix)
		// Without a new result, a lane that was cancelled would be given the same probe again.
		if x == noPoint || l.probesBefore == t.probes {
			continue
		}
		if x == next || gains[x] >= enough || p.mayConfirm(x) {
			continue
		}
		l.cancelled = true
		l.cancel()
	}
}

// mayConfirm reports whether a probe of x is needed for a conclusion, however little it says now: x is an end that
// must be checked, or a side of a likely group.
func (p *posterior) mayConfirm(x int) bool {
	if p.checkEnds && (x == 0 || x == p.top) && p.stats[x].own.count() == 0 {
		return true
	}
	for group, probability := range p.byGroup(p.guided)[:p.noneFail] {
		if probability >= minWanted && (x == group || slices.Contains(p.usableBelow(group), x)) {
			return true
		}
	}
	return false
}
