package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"faultline/internal/record"
)

// A search of axes makes passes over these steps:
//
//  1. The ends: the bad end must fail, and the good end must not (checkEnds).
//  2. The axes: a smallest set of them that makes the good end fail (findCause).
//  3. The check that reverting that set fixes the bad end (revertStillFailing). If it does not, step 2 is
//     repeated on what remains, and the bad end has several causes.
//  4. The releases: the first bad one of each axis in the set (findReleases).
//
// Step 2 lists the sets of a few axes (axis_sets.go), and halves many, or any that come with hints (halving.go).
// It may use a third of the allowed error. Step 4 gets what step 2 did not use.
//
// A provisional search first takes each result at face value, and runs no mix twice. If that does not end at one
// culprit, it weighs the results as any other search does, with a generous error and no confirmation.
//
// Invariant: a step runs no probe if the earlier ones already answer it. A later step's probes can unsettle
// an earlier step, so the result is that of a pass that ran no probe, in which all steps hold at once.

// MaxAxes is the most axes that are searched by listing their sets. More are halved.
const MaxAxes = 12

// firstPassError is the error that the first pass allows in choosing the axes. It can be generous, because
// the probes of an axis's releases will count for that choice too.
const firstPassError = 0.05

// provisionalError is the error that a provisional search allows, once it no longer takes results at face value.
const provisionalError = 0.15

// Space is what lies between a good mix, all zeros, and a bad one, with every axis at its last position.
type Space struct {
	Sizes   []int          // each axis's positions, both ends included: at least 2
	Allowed func(Mix) bool // whether a mix may be run; nil allows all
	// Scores rates each axis as the culprit, from 0. It orders the probes and has no say in the confidence. It may
	// be nil. Misleading scores cost a steady failure one probe at most.
	Scores []float64
	// Ties returns the groups of axes that were seen to be untestable apart. They may grow during the search, overlap,
	// be too wide or be missing. A group is split only when nothing else is left to split. It may be nil. With
	// several lanes, it is called while probes run.
	Ties func() [][]int
}

// Axes finds a smallest set of changes that causes a failure, and the release of each that does.
func Axes(ctx context.Context, space Space, probe Probe, opts Options) (Result, error) {
	if len(space.Scores) > len(space.Sizes) {
		return Result{}, fmt.Errorf("there are %d scores for %d axes", len(space.Scores), len(space.Sizes))
	}
	s := newAxesSearch(newTester(ctx, probe, opts), space)
	if s.Lanes > 1 {
		s.turnTo(s.firstProblem())
	}
	r := s.search()
	if s.Provisional && s.stopped != nil && r.Outcome == record.Range {
		// No search will follow inside this range, so it must hold without a generous error.
		s.Provisional = false
		r = s.search()
	}
	return s.finish(r), nil
}

// axesSearch is the state of one call of Axes.
type axesSearch struct {
	*tester
	Space
	good, bad Mix  // the ends
	trusting  bool // results are taken at face value

	halves  bool      // the axes are halved, and their sets are not listed
	weights []float64 // of each axis, in halving
	ranked  []int     // the axes, the likeliest first
}

func newAxesSearch(t *tester, space Space) *axesSearch {
	s := &axesSearch{tester: t, Space: space}
	for _, size := range space.Sizes {
		s.good = append(s.good, 0)
		s.bad = append(s.bad, size-1)
	}
	s.statsOf(s.good).greenNights = s.Paid.GreenNights

	n := len(space.Sizes)
	hasHints := space.Scores != nil || space.Ties != nil
	s.halves = n > MaxAxes || (n > 1 && hasHints)
	scores := make([]float64, n)
	copy(scores, space.Scores)
	s.weights = weightsFrom(scores)
	s.ranked = upTo(n)
	slices.SortStableFunc(s.ranked, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return s
}

// search makes passes until the result holds, or the search is stopped.
func (s *axesSearch) search() Result {
	if s.Provisional {
		if r, ok := s.atFaceValue(); ok {
			return r
		}
	}
	r := s.pass(firstPassError)
	if s.stopped != nil && r.Outcome == record.Range {
		return r
	}
	return s.settle()
}

// settle makes passes until one runs no probe.
func (s *axesSearch) settle() Result {
	for {
		before := s.probes
		r := s.pass(0)
		if s.probes == before {
			return r
		}
	}
}

// atFaceValue searches without repeating a probe, and reports whether that led to a culprit. It gives up at the first
// sign of a flake, and at a second axis or cause, since a flake looks like those too.
func (s *axesSearch) atFaceValue() (Result, bool) {
	if r, done := s.checkEnds(1 - s.Confidence); done {
		return r, true
	}
	if s.isFlaky() || s.statsOf(s.bad).own.passed > 0 || s.statsOf(s.good).own.failed > 0 {
		return Result{}, false
	}
	s.trusting = true
	r := s.settle()
	s.trusting = false
	return r, r.Outcome == record.Found
}

// canRun probes a mix unless it has been, and reports whether it was Good or Bad.
func (s *axesSearch) canRun(mix Mix) bool { return s.allowed(mix) && s.ensureTested(mix) }

// usable reports whether a mix may be run, and has not been given up.
func (s *axesSearch) usable(mix Mix) bool { return s.allowed(mix) && !s.givenUp(s.statsOf(mix)) }

// allowed reports whether a mix may be run. The ends always may, since the caller chose them.
func (s *axesSearch) allowed(mix Mix) bool {
	isEnd := slices.Equal(mix, s.good) || slices.Equal(mix, s.bad)
	return isEnd || s.Allowed == nil || s.Allowed(mix)
}

// newProblem returns the problem whose points are the mixes.
func (s *axesSearch) newProblem(o *order, mixes []Mix, allowedError float64) *problem {
	q := &problem{order: o, mixes: mixes, checkEnds: true, allowedError: allowedError}
	q.trusting = s.trusting
	q.halving = s.halves
	q.forbidden = map[int]bool{}
	for x, mix := range mixes {
		q.forbidden[x] = !s.allowed(mix)
	}
	return q
}

// firstProblem returns the problem that follows the check of the ends, on which idle lanes can begin meanwhile.
func (s *axesSearch) firstProblem() *problem {
	if s.halves {
		return s.whichRung(s.good, s.bad, firstPassError)
	}
	if len(s.Sizes) != 1 {
		return s.whichAxes(s.bad, firstPassError)
	}
	path := s.path(s.good, s.bad)
	q := s.newProblem(chain(len(path)), path, 1-s.Confidence)
	q.final = !s.Provisional
	q.trusting = s.Provisional
	return q
}

// compare asks whether the failure begins between two mixes, of which the second is known to fail.
func (s *axesSearch) compare(low, high Mix, allowedError float64) solution {
	return s.locate(s.newProblem(chain(2), []Mix{low, high}, allowedError))
}

// pass goes through the steps once. It allows at least minAxesError in choosing the axes.
func (s *axesSearch) pass(minAxesError float64) Result {
	for {
		if r, done := s.checkEnds(1 - s.Confidence); done {
			return r
		}
		if r, done := s.findCulprits(minAxesError); done {
			return r
		}
	}
}

// findCulprits makes the steps after the first. It is not done if a probe of a ladder has made it start again.
func (s *axesSearch) findCulprits(minAxesError float64) (r Result, done bool) {
	allowedError := 1 - s.Confidence
	if s.Provisional {
		allowedError = max(allowedError, provisionalError)
	}
	if len(s.Sizes) == 1 {
		return s.findReleases(cause{units: [][]int{{0}}, confidence: 1}, s.bad, allowedError), true
	}
	axesError := allowedError / 3
	var causes []cause
	failing := s.bad
	for {
		c, conclusion := s.findCause(failing, max(axesError, minAxesError))
		causes = append(causes, c)
		switch {
		case conclusion == probed:
			return Result{}, false
		case conclusion == failsEverywhere:
			return s.noCulprit(c.confidence), true
		case conclusion != located:
			return s.wholeRange(c.confidence, causes...), true
		case s.revertStillFailing(s.bad, c, allowedError) == nil:
			// A set of axes that makes the good end fail may only clash with the axes that stayed behind.
			// This one is the cause of the bad end's failure, because reverting it fixes that.
			return s.findReleases(c, s.bad, allowedError-min(1-c.confidence, axesError)), true
		case s.trusting:
			return s.wholeRange(c.confidence, causes...), true
		}
		failing = s.revertStillFailing(failing, c, allowedError)
		if failing == nil || slices.Equal(failing, s.good) {
			return s.severalCauses(causes, allowedError), true
		}
	}
}

// wholeRange is the result that names every release of the causes' axes, or of all axes if they have none.
func (s *axesSearch) wholeRange(confidence float64, causes ...cause) Result {
	failing := s.good
	for _, c := range causes {
		failing = moveTo(failing, c.axes(), s.bad)
	}
	if slices.Equal(failing, s.good) {
		failing = s.bad
	}
	culprits := between(s.good, failing)
	for i := range culprits {
		culprits[i].Failing = s.bad
	}
	return Result{Outcome: record.Range, Confidence: confidence, Culprits: culprits}
}

// between returns a culprit for each axis on which failing is ahead of passing.
func between(passing, failing Mix) []Culprit {
	var culprits []Culprit
	for _, axis := range movedAxes(passing, failing) {
		candidates := upTo(failing[axis] + 1)[passing[axis]+1:]
		c := Culprit{Axis: axis, Passing: passing, Failing: failing, Candidates: candidates}
		culprits = append(culprits, c)
	}
	return culprits
}
