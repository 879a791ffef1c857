package search

import (
	"math"
	"slices"
)

const (
	// newMixDiscount prefers a mix that has run before, and whose downloads are at hand, to one that has not.
	newMixDiscount = 0.95
	// overhead is added to each probe's cost, as a part of a build's. Without it, the probes that are allowed would
	// go on cheap repeats that say next to nothing.
	overhead = 0.1
	// minGain is the information below which a probe is not worth running, in bits per unit of allowed error.
	minGain = 1e-3
)

// mostInformative returns the point with the most information for its cost, or noPoint if none has any.
func (p *posterior) mostInformative(probs []float64) int {
	testable := p.chanceTestable()
	best := noPoint
	bestScore := 0.0
	var costs Costs
	if p.tester.Costs != nil {
		costs = p.tester.Costs()
	}
	gains, failures := p.predict(probs)
	for x, gain := range gains {
		if gain < minGain*p.allowedError || !p.runnable(x) || p.otherCause[x] {
			continue
		}
		score := gain * testable[x] / costs.of(p.stats[x], failures[x])
		if !p.contains(p.focus, x) && !p.contains(x, p.focus) {
			score /= 4 // it could fail for a second cause
		}
		if score > bestScore {
			best = x
			bestScore = score
		}
	}
	return best
}

// of returns the seconds that a probe of a mix is expected to take.
func (c Costs) of(stats *mixStats, failure float64) float64 {
	seconds := max(1, overhead*c.Build) + failure*c.Fail + (1-failure)*c.Pass
	if stats.own.count() > 0 {
		return seconds + c.Rebuild
	}
	return (seconds + c.Build) / newMixDiscount
}

// predict returns, for each point, the chance that it fails, and the mutual information between its result and the
// true group: the entropy of the result, less the entropy that would remain if the group were known.
func (p *posterior) predict(probs []float64) (gains, failures []float64) {
	// For each group: its probability, and the joint probability of it and a failure of a point that is at or
	// above its culprit, or that is not.
	type joint struct{ probability, failsAbove, failsElsewhere float64 }
	groups := make([]joint, len(probs))
	for c, f := range p.fits {
		group := p.group[c]
		above := f.bad
		elsewhere := f.good
		if p.fix && group != p.noneFail { // a fix has its bad side below it
			elsewhere = f.bad
			if group != allFail {
				above = f.good
			}
		}
		g := &groups[group]
		g.probability += probs[c]
		g.failsAbove += probs[c] * above
		g.failsElsewhere += probs[c] * elsewhere
	}

	// Start from a point that contains no culprit, and note what containing each one adds. The values for a
	// real point are then sums over the order, which is much faster than a sum over all groups for each.
	var baseFailure, baseEntropy float64
	addedFailure := make([]float64, len(probs))
	addedEntropy := make([]float64, len(probs))
	for c, g := range groups {
		if g.probability > 0 {
			entropyElsewhere := entropy(g.failsElsewhere / g.probability)
			baseFailure += g.failsElsewhere
			baseEntropy += g.probability * entropyElsewhere
			addedFailure[c] = g.failsAbove - g.failsElsewhere
			addedEntropy[c] = g.probability * (entropy(g.failsAbove/g.probability) - entropyElsewhere)
		}
	}
	entropies := p.sums(addedEntropy)
	for x, failure := range p.sums(addedFailure) {
		gains = append(gains, entropy(baseFailure+failure)-baseEntropy-entropies[x])
		failures = append(failures, baseFailure+failure)
	}
	return gains, failures
}

// chanceTestable guesses, for each point, the chance that a probe is Good or Bad. A broken build tends to
// last for a while, so the risk spreads from it in both directions, fading, up to a point that has run.
func (p *posterior) chanceTestable() []float64 {
	const (
		afterUnrelated = 0.2  // what each failure of another kind leaves of the point's own chance
		riskAtBroken   = 0.9  // the risk that spreads from an untestable point
		riskDecay      = 0.75 // what each step away leaves of it
	)
	var chance []float64
	for _, stats := range p.stats {
		chance = append(chance, math.Pow(afterUnrelated, float64(stats.unrelated)))
	}
	if p.prior != nil { // only sets of axes have a prior, and they have no neighbours
		return chance
	}
	points := p.points()
	for range 2 { // upward, then downward
		risk := 0.0
		for _, x := range points {
			stats := p.stats[x]
			switch {
			case stats.own.count() > 0:
				risk = 0
			case stats.untestable || stats.unrelated > 0:
				risk = riskAtBroken
			case !p.skipped[x]:
				risk *= riskDecay
				chance[x] *= 1 - risk
			}
		}
		slices.Reverse(points)
	}
	return chance
}

// entropy is that of a coin, in bits.
func entropy(p float64) float64 {
	if p <= 0 || p >= 1 {
		return 0
	}
	return -p*math.Log2(p) - (1-p)*math.Log2(1-p)
}
