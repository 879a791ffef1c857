package search

// The next probe is the first of these that applies:
//
//  1. An end, if the problem checks its ends and they have not yet shown what they should.
//  2. A side of the likeliest group, if that group is likelier than not and is not yet confirmed.
//     If it names no culprit and would end the search, that is the end which it contradicts.
//  3. The point whose result says most about which group is true.
//
// For a steady failure in a chain, 3 is binary search. For a flaky one a pass says less than a failure, so
// the choice moves toward the bad end and returns to points that have passed.
//
// Invariant: a point that is unusable is never chosen. Each probe therefore either adds a run or brings its
// point closer to being given up, and the loop in locate makes progress.

// noPoint says that there is nothing to probe.
const noPoint = -1

const (
	// confirmAbove is the probability from which the likeliest group is confirmed, not narrowed further.
	confirmAbove = 0.5
	// confirmFlakyAbove replaces it for a failure that is not steady, whose confirmation takes many more probes.
	confirmFlakyAbove = 0.8
	// voidCaution divides the allowed error once a probe was Void. What it showed may have been a flake, and the runs
	// that are left then look steadier than the failure is.
	voidCaution = 16
	// flakeCaution divides the error that is allowed for there being no culprit at all, in a range of up to shortRange
	// candidates. A flake gets a new chance to look like a culprit after each probe, and those chances add up. In a
	// longer range, the probes that it takes to narrow the range show the flake on both sides.
	flakeCaution = 3
	shortRange   = 3
	// maxUnusableAtStart is how many points may be unusable, with no run yet, before the ends are tried.
	maxUnusableAtStart = 3
)

// nextProbe returns the point to probe, or noPoint and the best estimate. That is zero if nothing can be said.
func (p *posterior) nextProbe() (int, estimate) {
	bottom := p.stats[0].own
	top := p.stats[p.top].own
	topFlakes := top.failed > 0 && top.passed > 0
	unusable := filter(p.points(), func(x int) bool { return p.unusable[x] })
	switch {
	case !p.fix && bottom.failed > 0 && topFlakes:
		// Both ends fail and the failure is not steady, so it is a flake.
		return noPoint, estimate{allFail, 1}
	case !p.checkEnds && p.total.count() == 0 && len(unusable) >= maxUnusableAtStart:
		// Perhaps nothing here can be tested. The ends would show that.
		return p.firstUsable(p.top, 0), estimate{}
	case p.checkEnds && top.failed == 0:
		// Only the bad end's own runs may show that the failure is gone.
		gone := estimate{p.noneFail, chanceNeverFails(top.passed)}
		if !p.unusable[p.top] && p.sureOf(gone) {
			return noPoint, gone
		}
		return p.firstUsable(p.top), estimate{}
	case p.checkEnds && bottom.count() == 0 && !p.unusable[0]:
		return 0, estimate{}
	}

	best := p.likeliest(p.probs)
	if p.sureOf(best) {
		x := p.unconfirmed(best.group)
		if x == noPoint {
			x = p.untestedEnd(best)
		}
		return x, best
	}
	probs := p.guided
	guess := p.likeliest(probs)
	threshold := confirmAbove
	if p.tester.isFlaky() {
		threshold = confirmFlakyAbove
	}
	if guess.probability >= threshold || p.bracketed(guess.group) {
		x := p.unconfirmed(guess.group)
		if x != noPoint {
			return x, best
		}
		// The guide has nothing more to offer, and only the unguided posterior can end the search.
		probs = p.probs
	}
	return p.mostInformative(probs), best
}

// sureOf reports whether an estimate is likely enough to end the search.
func (p *posterior) sureOf(e estimate) bool {
	if p.mayBeOnlyAFlake(e) {
		return false
	}
	if p.final && p.tester.voided {
		return e.probability >= 1-p.allowedError/voidCaution
	}
	return e.probability >= 1-p.allowedError
}

// mayBeOnlyAFlake reports whether an estimate blames a point of a short range for a failure that is not steady, while
// it is still too likely that every point fails alike.
func (p *posterior) mayBeOnlyAFlake(e estimate) bool {
	blames := p.final && !p.fix && e.group != p.group[allFail] && e.group != p.noneFail
	varies := p.tester.isFlaky() || p.runs[p.top].passed > 0
	return blames && varies && len(p.possible) <= shortRange && p.probs[allFail] > p.allowedError/flakeCaution
}

// firstUsable returns the first of the points that can be run, or noPoint.
func (p *posterior) firstUsable(points ...int) int {
	for _, x := range points {
		if !p.unusable[x] {
			return x
		}
	}
	return noPoint
}

// bracketed reports whether c has only failed, and its parents have only passed.
func (p *posterior) bracketed(c int) bool {
	if p.fix || c == allFail || c == p.noneFail {
		return false
	}
	for _, parent := range p.parents[c] {
		if !p.runs[parent].onlyPassed() {
			return false
		}
	}
	return p.runs[c].failed > 0 && p.runs[c].passed == 0
}
