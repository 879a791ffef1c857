package search

import (
	"cmp"
	"slices"
)

// conclusion is the kind of a solution.
type conclusion int

const (
	undecided       conclusion = iota // the search was stopped, or no probe would say more
	located                           // the culprit is among points that no probe can tell apart
	failsEverywhere                   // both ends fail
	failsNowhere
	probed // a probe was run, and the problem must be posed again
)

// solution is what was found out about a problem.
type solution struct {
	*posterior
	conclusion conclusion
	culprits   []int // the points that may be the culprit, if there is one, in ascending order
	confidence float64
}

// conclude turns a confirmed estimate into a solution.
func (p *posterior) conclude(best estimate) solution {
	s := solution{posterior: p, conclusion: located, confidence: best.probability}
	s.culprits = filter(p.possible, func(c int) bool { return p.group[c] == best.group })
	noCulprit := len(s.culprits) == 0
	bottomFails := best.group == allFail && p.stats[0].own.failed > 0
	switch {
	case bottomFails && (noCulprit || !p.fix): // a fix may still lie among untestable points at the top
		s.conclusion = failsEverywhere
	case noCulprit && best.group == p.noneFail:
		s.conclusion = failsNowhere
	case noCulprit:
		return p.credibleSet()
	}
	return s
}

// credibleSet returns an undecided solution: the fewest points that include the culprit, if there is one,
// within the allowed error.
func (p *posterior) credibleSet() solution {
	var total float64
	for _, c := range p.possible {
		total += p.probs[c]
	}
	ranked := slices.Clone(p.possible)
	slices.SortStableFunc(ranked, func(x, y int) int { return cmp.Compare(p.probs[y], p.probs[x]) })
	s := solution{posterior: p, conclusion: undecided}
	for _, c := range ranked {
		s.culprits = append(s.culprits, c)
		s.confidence += p.probs[c]
		if s.confidence >= total*(1-p.allowedError) {
			break
		}
	}
	slices.Sort(s.culprits)
	return s
}

// exact reports whether the solution is one point, seen from both sides.
func (s solution) exact() bool {
	if s.conclusion != located || len(s.culprits) != 1 {
		return false
	}
	c := s.culprits[0]
	return !s.unusable[c] && c != s.group[allFail] && len(s.usableBelow(c)) > 0
}

// buildDoubt returns what the confidence loses if each build counts once. A bad build fails however often it is
// tested, so its repeats say nothing unless some build has been seen both to pass and to fail.
func (s solution) buildDoubt() float64 {
	echoed := slices.ContainsFunc(s.stats, func(stats *mixStats) bool { return stats.echoes.count() > 0 })
	if !echoed || s.tester.buildFlakes {
		return 0
	}
	doubt := s.confidence
	probs := s.tester.posteriorOf(s.problem, true).probs
	for _, c := range s.culprits {
		doubt -= probs[c]
	}
	return max(doubt, 0)
}

// candidates returns the range to report: every point from the lowest that may be the culprit to the lowest
// that is known to contain it.
func (s solution) candidates() []int {
	if s.total.count() == 0 { // the prior alone rules nothing out
		return s.possible
	}
	end := s.top
	for x := 1; x < s.top; x++ {
		confirmed := s.conclusion == located && !s.unusable[x] && slices.Contains(s.culprits, x)
		changed := confirmed || s.showsChange(s.runs[x])
		if changed && len(s.atOrBelow(x, s.culprits)) == len(s.culprits) {
			end = x
			break
		}
	}
	return filter(s.atOrBelow(end, s.possible), func(x int) bool {
		return slices.ContainsFunc(s.culprits, func(c int) bool { return s.contains(x, c) })
	})
}

// flakesOnBothSides reports whether a culprit was located, but runs contradict it from below and from above.
func (s solution) flakesOnBothSides() bool {
	if s.conclusion != located {
		return false
	}
	var bad, good tally
	for x, stats := range s.stats {
		switch {
		case s.otherCause[x], s.unusable[x]: // says nothing about this culprit
		case s.onBadSide(x, s.culprits[0]):
			bad = bad.plus(stats.own.tally)
		default:
			good = good.plus(stats.own.tally)
		}
	}
	return good.failed > 0 && bad.passed > 0
}
