package search

import (
	"math/bits"
	"slices"
)

// A final solution is confirmed by turns, so that the failures lie in time between passes:
//
//	first bad    x   x     x
//	last good      .   . .   .
//
// The runner cannot then have had a bad spell, and the failures are not those of a test that fails every nth run.

const (
	confirmFailures = 3 // how often the failing side must fail
	confirmPasses   = 4 // how often the passing side must pass, with no failure of its own between
	confirmOwn      = 2 // how many of each must be the search's own probes; Paid counts for the rest
	// confirmFlakyFailures replaces confirmFailures for a failure that is not steady. The more often it is seen to
	// show, the more each pass counts, so this saves more passes than it costs.
	confirmFlakyFailures = 4

	// enoughFailures, of any mixes, show that a failure is steady, however long the range.
	enoughFailures = 7
	// enoughFailuresInside replaces it where the ends are not checked, since an outer search has seen them.
	enoughFailuresInside = 5
	// safeMargin is the part of the allowed error within which few failures are enough too.
	safeMargin = 0.4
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
	failing = filter(failing, func(x int) bool { return !p.otherCause[x] })
	passing = filter(passing, func(x int) bool { return !p.otherCause[x] })

	// Both sides are run once before either is repeated, so that a wrong guess is dropped early.
	untried := slices.Concat(p.lackFailures(failing, 1), p.lackPasses(passing, 1))
	switch {
	case len(untried) > 0:
		return untried[0]
	case !p.final:
		return noPoint
	}
	return p.nextTurn(failing, passing)
}

// nextTurn returns the side whose turn it is, or noPoint if both are confirmed.
func (p *posterior) nextTurn(failing, passing []int) int {
	t := p.tester
	want := p.confirmations(failing)
	toFail := p.lackFailures(failing, want.failed)
	toPass := p.lackPasses(passing, want.passed)
	if len(failing) == 0 || len(passing) == 0 { // there are no turns to take
		return p.firstUsable(append(toFail, toPass...)...)
	}

	if t.isFlaky() && len(toFail) > 0 && len(toPass) == 0 { // its own passes lie between its failures
		return toFail[0]
	}
	toFail = append(toFail, filter(failing, func(x int) bool { return !p.stats[x].framed })...)
	// A test that fails every nth run would have shown on the green nights.
	mayBeEveryNth := !t.uneven && t.Paid.GreenNights < confirmPasses-confirmOwn
	failuresTurn := t.lastPassed && (!mayBeEveryNth || !t.failureIsDue())
	switch {
	case len(toFail) > 0 && failuresTurn:
		return toFail[0]
	case len(toPass) > 0:
		return toPass[0]
	case len(toFail) > 0, mayBeEveryNth:
		return passing[0]
	}
	return noPoint
}

// confirmations returns how often the failing side must fail, and the passing side pass.
func (p *posterior) confirmations(failing []int) tally {
	t := p.tester
	// A repeat of another mix shows that the failure is steady, as well as another here would.
	elsewhere := t.Paid.FailingCells + t.repeats.failed
	for _, x := range failing {
		elsewhere -= p.stats[x].repeats.failed
	}
	picked := t.picked()
	want := tally{
		failed: max(confirmOwn, confirmFailures-max(0, elsewhere-picked)),
		passed: max(confirmOwn, confirmPasses+picked-t.Paid.GreenNights),
	}
	if p.mayOnlyLookSteady() {
		want.passed++
	}
	if t.isFlaky() {
		want.failed = confirmFlakyFailures
	}
	return want
}

func (t *tester) picked() int {
	if t.Picked == nil {
		return 0
	}
	return t.Picked()
}

// mayOnlyLookSteady reports whether a flake could have given the results so far, of which none varies. That happens
// mostly in a search that has met few failures, and the longer the range, the more wrong places it can point to.
func (p *posterior) mayOnlyLookSteady() bool {
	t := p.tester
	enough := min(bits.Len(uint(p.top))+1, enoughFailures)
	if !p.checkEnds {
		enough = min(enough, enoughFailuresInside)
	}
	if t.isFlaky() || t.failures+t.Paid.FailingCells >= enough {
		return false
	}
	return 1-p.likeliest(p.probs).probability > safeMargin*p.allowedError
}

func (p *posterior) lackFailures(points []int, want int) []int {
	return filter(points, func(x int) bool { return p.stats[x].own.failed < want })
}

func (p *posterior) lackPasses(points []int, want int) []int {
	return filter(points, func(x int) bool { return p.stats[x].streak < want })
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
