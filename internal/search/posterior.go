package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Hypotheses are numbered like the points. For c from 1 to top, hypothesis c is that point c is the culprit.
// Hypothesis 0 (allFail) is that all points fail alike, and top+1 (noneFail) is that none fails.
//
// A hypothesis divides the runs into those on its bad side and those on its good side, and its likelihood
// depends on those two tallies alone (see rates.go).
//
// Hypotheses that no probe can tell apart form a group, and the search looks for the likeliest group. Take a
// chain of five points, of which point 2 is untestable:
//
//	point        0     1     2     3     4
//	result       pass  pass  ?     fail  fail
//	hypothesis   0     1     2     3     4     5
//	group        0     1     3     3     4     5
//
// Hypotheses 2 and 3 predict the same for every point that can be run. Neither ever gets above one half, but
// their group does, and the result is the range of both.
//
// Invariants:
//   - A posterior is computed afresh after each probe, and nothing is carried over from the last one.
//   - A group is named by one of its hypotheses: by a point that can be run, if it has one, unless it cannot
//     be told from allFail or noneFail.

// allFail is the hypothesis that all points fail alike.
const allFail = 0

// uncheckedEndOdds are the odds for allFail, and for noneFail, with which probes are chosen when the ends are
// not checked. Such ends are expected to hold, and are not worth a build until they seem not to.
const uncheckedEndOdds = 0.05

// maxPaid is the most green nights that count, and the most failing cells. They are less independent than probes:
// trouble may have begun tonight, and the cells may have shared it.
const maxPaid = 6

// posterior is the state of a problem after the runs so far.
type posterior struct {
	*problem
	tester   *tester
	noneFail int // the hypothesis that no point fails

	// By point:
	runs       []runs // those that count
	unusable   []bool // forbidden or given up
	skipped    []bool // dormant, while no dormant point has been seen to matter
	otherCause []bool // its failures must have another cause, so its runs do not count

	total    runs  // of runs
	possible []int // the points that may be the culprit: all but 0 and the skipped ones
	focus    int   // the lowest failing point, under which the search is working

	// By hypothesis:
	group  []int
	fits   []fit
	probs  []float64 // the probabilities from which conclusions are drawn
	guided []float64 // those with which probes are chosen: the same, but from the problem's guide
}

// newPosterior computes the posterior of a problem from all runs so far.
func (t *tester) newPosterior(q *problem) *posterior { return t.posteriorOf(q, false) }

// posteriorOf computes a posterior. With byBuild, a build counts once, however often it was tested.
func (t *tester) posteriorOf(q *problem, byBuild bool) *posterior {
	n := len(q.mixes)
	p := &posterior{
		problem:    q,
		tester:     t,
		noneFail:   n,
		skipped:    make([]bool, n),
		otherCause: make([]bool, n),
		focus:      q.top,
	}
	copy(p.skipped, q.dormant)
	outside := t.repeats // becomes the repeats of mixes that are not points of this problem
	for x, stats := range q.stats {
		runs := stats.own
		if byBuild {
			runs = runs.minus(stats.echoes)
		}
		// The ends were picked for their earlier results, which therefore say nothing.
		if x != 0 && x != q.top {
			runs = runs.plus(untimed(stats.reused))
		}
		// Earlier nights say how the good end does now only if nothing else has changed since.
		if stats.own.onlyPassed() {
			runs.passed += min(stats.greenNights, maxPaid)
		}
		p.runs = append(p.runs, runs)
		p.unusable = append(p.unusable, t.givenUp(stats) || q.forbidden[x])
		outside = outside.minus(stats.repeats)
		if p.skipped[x] && q.showsChange(stats.own) {
			clear(p.skipped) // one dormant point matters, so any may
		}
	}
	if q.halving {
		outside = outside.minus(t.lookAlikes(q))
	}
	if byBuild {
		outside = runs{}
	}
	p.possible = filter(q.points()[1:], func(c int) bool { return !p.skipped[c] })

	if !q.fix {
		p.dropOtherCauses()
	}
	p.groupHypotheses()
	p.fitHypotheses(outside)
	p.probs = p.probabilities(q.prior, 1)
	p.guided = p.probs
	switch {
	case !q.checkEnds:
		p.guided = p.probabilities(q.guide, uncheckedEndOdds)
	case q.guide != nil:
		p.guided = p.probabilities(q.guide, 1)
	}
	return p
}

// lookAlikes returns the repeats of mixes outside a problem that mostly pass, while its top has never passed. Their
// failures are likelier a flake that looks like the failure, so their passes do not show that it is unsteady.
func (t *tester) lookAlikes(q *problem) (repeats runs) {
	if q.stats[q.top].own.passed > 0 {
		return runs{}
	}
	for _, tried := range t.tried {
		own := tried.stats.own
		if own.passed >= own.failed && !slices.Contains(q.stats, tried.stats) {
			repeats = repeats.plus(tried.stats.repeats)
		}
	}
	return repeats
}

// dropOtherCauses drops failures that no single culprit explains along with the others, as when two axes each
// cause the failure. The search then follows one cause, where it would otherwise see noise.
func (p *posterior) dropOtherCauses() {
	var failing, culprits []int
	for x := 1; x <= p.top; x++ {
		runs := p.runs[x]
		if runs.failed > 0 {
			failing = append(failing, x)
		}
		if runs.failed > 0 || runs.passed < confirmPasses {
			culprits = append(culprits, x)
		}
	}
	lowest := p.minimal(failing)
	if len(lowest) == 0 {
		return
	}
	// Follow the failure that is steadiest, since it is the cheapest to locate.
	slices.SortStableFunc(lowest, func(x, y int) int {
		return cmp.Compare(p.runs[y].failureRate(), p.runs[x].failureRate())
	})
	p.focus = lowest[0]
	for _, x := range slices.Concat(lowest, failing) {
		remaining := p.atOrBelow(x, culprits)
		if len(remaining) > 0 {
			culprits = remaining
		} else {
			p.otherCause[x] = true
			p.runs[x] = runs{}
		}
	}
}

// runnable reports whether a point may be chosen for the information that it gives.
func (p *posterior) runnable(x int) bool {
	return !p.unusable[x] && (!p.skipped[x] || p.runs[x].count() > 0)
}

// groupHypotheses groups the hypotheses that agree on every point that can be run.
func (p *posterior) groupHypotheses() {
	runnable := filter(p.points(), p.runnable)
	p.group = append(p.points(), p.noneFail)
	groupByPointsAbove := map[string]int{}
	for c, unusable := range p.unusable {
		if !unusable || p.skipped[c] {
			continue
		}
		above := p.atOrAbove(c, runnable)
		switch {
		case len(above) == 0 && p.fix: // nothing that can be run has the fix
			p.group[c] = allFail
		case len(above) == 0: // nothing that can be run has the failure
			p.group[c] = p.noneFail
		case p.fix && c == allFail: // not a fix, so the next case does not apply
		case p.fix && len(above) == len(runnable): // everything that can be run has the fix
			p.group[c] = p.noneFail
		case p.hasLeast(above):
			p.group[c] = above[0]
		default:
			key := fmt.Sprint(above)
			if _, ok := groupByPointsAbove[key]; !ok {
				groupByPointsAbove[key] = c
			}
			p.group[c] = groupByPointsAbove[key]
		}
	}
	// A fix at the lowest point that can be run cannot be told from no failure either.
	if p.fix && p.unusable[0] && p.hasLeast(runnable) {
		p.group[runnable[0]] = p.noneFail
	}
}

// fitHypotheses computes the likelihood of every hypothesis. The outside runs are repeats of failing mixes
// that are not points of this problem. They show how steady the failure is, and count on every bad side.
func (p *posterior) fitHypotheses(outside runs) {
	var probed []int
	for x, runs := range p.runs {
		if runs.count() > 0 {
			probed = append(probed, x)
			p.total = p.total.plus(runs)
		}
	}
	// Probes that are timed to rule out a spell are worth it only in a long search, or for what will be reported.
	afterPass := (p.final || p.halving) && p.tester.lastPassed
	with := withCulprit
	without := withoutCulprit
	if p.trusting {
		with = steadyWithCulprit
		without = steadyWithoutCulprit
	}
	p.fits = []fit{fitWithoutCulprit(without, p.total.plus(outside), afterPass)}

	cache := map[tally]fit{} // most hypotheses divide the runs as their neighbours do
	for c := 1; c <= p.top; c++ {
		var bad tally
		for _, x := range probed {
			if p.onBadSide(x, c) {
				bad = bad.plus(p.runs[x].tally)
			}
		}
		if _, ok := cache[bad]; !ok {
			cache[bad] = fitRates(with, bad.plus(outside.tally), p.total.tally.minus(bad))
		}
		p.fits = append(p.fits, cache[bad])
	}

	// One failure refutes noneFail.
	logLikelihood := math.Inf(-1)
	if p.total.failed == 0 {
		logLikelihood = fitRates(with, outside.tally, p.total.tally).logLikelihood
	}
	p.fits = append(p.fits, fit{logLikelihood: logLikelihood})
}

// probabilities applies Bayes' rule. The prior gives all culprits together a weight of 1, divided by their
// weights or else evenly, and gives allFail and noneFail a weight of endOdds each.
func (p *posterior) probabilities(weights []float64, endOdds float64) []float64 {
	probs := make([]float64, len(p.fits))
	for _, c := range p.possible {
		probs[c] = 1
		if weights != nil {
			probs[c] = weights[c]
		}
	}
	normalize(probs)
	probs[allFail] = endOdds
	probs[p.noneFail] = endOdds
	for c, f := range p.fits {
		probs[c] = math.Log(probs[c]) + f.logLikelihood
	}
	expScaled(probs)
	normalize(probs)
	return probs
}

func normalize(probs []float64) {
	var sum float64
	for _, v := range probs {
		sum += v
	}
	for i := 0; i < len(probs) && sum > 0; i++ {
		probs[i] /= sum
	}
}

// estimate is a group of hypotheses, and the probability that one of them is true.
type estimate struct {
	group       int
	probability float64
}

// byGroup adds up the probabilities of each group's hypotheses.
func (p *posterior) byGroup(probs []float64) []float64 {
	sums := make([]float64, len(probs))
	for c, group := range p.group {
		sums[group] += probs[c]
	}
	return sums
}

// likeliest returns the group with the highest probability.
func (p *posterior) likeliest(probs []float64) estimate {
	byGroup := p.byGroup(probs)
	highest := slices.Max(byGroup)
	return estimate{slices.Index(byGroup, highest), min(highest, 1)}
}
