package search

import "slices"

// problem asks which point of an order is the culprit.
type problem struct {
	*order

	// By point:
	mixes     []Mix
	stats     []*mixStats  // set by turnTo
	forbidden map[int]bool // must not be run
	prior     []float64    // its weight as the culprit; nil weighs all alike
	guide     []float64    // replaces prior in choosing probes; may be nil
	dormant   []bool       // taken to change nothing, until one such point is seen to; may be nil

	fix          bool    // the culprit ends the failure: it and all above it pass
	checkEnds    bool    // run both ends before anything else
	final        bool    // the solution will be reported, so its two sides are run repeatedly
	halving      bool    // it is part of a search that halves the axes, which runs many more mixes than it has points
	trusting     bool    // results are taken at face value, unless they contradict each other
	allowedError float64 // the chance of a wrong solution at which to stop
}

// points returns a new slice of all points, in ascending order.
func (q *problem) points() []int { return upTo(len(q.mixes)) }

// pointOf returns the point that has a mix, or noPoint.
func (q *problem) pointOf(mix Mix) int {
	return slices.IndexFunc(q.mixes, func(other Mix) bool { return slices.Equal(other, mix) })
}

// onBadSide reports whether x has the failure if c is the culprit.
func (q *problem) onBadSide(x, c int) bool { return q.contains(x, c) != q.fix }

// showsChange reports whether runs look like those of a point that contains the culprit.
func (q *problem) showsChange(runs runs) bool {
	if q.fix {
		return runs.onlyPassed()
	}
	return runs.failed > 0
}

// turnTo makes q the problem from which idle lanes are filled.
func (t *tester) turnTo(q *problem) {
	for _, mix := range q.mixes[len(q.stats):] {
		q.stats = append(q.stats, t.statsOf(mix))
	}
	t.ahead = q
}

// locate probes until a problem is solved or the search is stopped.
func (t *tester) locate(q *problem) solution {
	for {
		if found, done := t.solveOrProbe(q); done {
			return found
		}
	}
}

// solveOrProbe returns the solution of a problem if it needs no more probes, or none may run. Otherwise it waits for
// one more probe to end.
func (t *tester) solveOrProbe(q *problem) (found solution, done bool) {
	t.turnTo(q)
	p := t.newPosterior(q)
	next, best := p.nextProbe()
	if next == noPoint && p.sureOf(best) {
		return p.conclude(best), true
	}
	if next == noPoint || t.stopped != nil {
		return p.credibleSet(), true
	}
	t.cancelUseless(p, next)
	if slices.ContainsFunc(t.wanted(), func(l *lane) bool { return q.pointOf(l.mix) != noPoint }) {
		t.fillAndWait() // the next probe may say little beside those
	} else {
		t.test(q.mixes[next])
	}
	return solution{}, false
}
