package search

import (
	"cmp"
	"math"

	"faultline/internal/record"
)

// RareRate is the failure rate that the confidence of a NotReproduced speaks of.
const RareRate = 0.1

// checkEnds checks that the bad end fails and the good end does not. Otherwise the search is done.
func (s *axesSearch) checkEnds(allowedError float64) (r Result, done bool) {
	bad := s.statsOf(s.bad)
	for bad.own.failed == 0 {
		if chanceNeverFails(bad.own.passed) >= 1-allowedError {
			// The posterior leans on rare failures being rare, so what is stated is the chance that one
			// would have shown.
			confidence := 1 - math.Pow(1-RareRate, float64(bad.own.passed))
			return Result{Outcome: record.NotReproduced, Confidence: confidence}, true
		}
		if s.givenUp(bad) && !bad.unreachable {
			s.stopped = cmp.Or(s.stopped, ErrBadEnd)
		}
		if s.givenUp(bad) || !s.test(s.bad) {
			return s.wholeRange(0), true
		}
	}

	if !s.recheckEnds() {
		return s.wholeRange(0), true
	}

	// An untestable good end does not stop the search, since a later release may pass.
	good := s.statsOf(s.good)
	if !s.ensureTested(s.good) && (good.unreachable || s.stopped != nil) {
		return s.wholeRange(0), true
	}
	if good.own.failed == 0 {
		return Result{}, false
	}
	if len(s.Sizes) == 0 { // the two ends are the same mix
		return s.noCulprit(1), true
	}
	// The good end has failed too, but a steady failure can still be told from a rare flake that looks like it.
	found := s.compare(s.good, s.bad, allowedError)
	if found.conclusion == failsEverywhere {
		return s.noCulprit(found.confidence), true
	}
	if found.conclusion != located {
		return s.wholeRange(found.confidence), true
	}
	return Result{}, false
}

// recheckEnds probes the ends that the caller asks for, and reports whether the search may go on.
func (s *axesSearch) recheckEnds() bool {
	for s.Recheck != nil {
		good, bad := s.Recheck()
		var ends []Mix
		if bad && !s.givenUp(s.statsOf(s.bad)) {
			ends = append(ends, s.bad)
		}
		if good && !s.givenUp(s.statsOf(s.good)) {
			ends = append(ends, s.good)
		}
		if len(ends) == 0 {
			break
		}
		if !s.test(ends...) {
			return false
		}
	}
	return true
}

// noCulprit is the result when both ends fail. It tells a good end that keeps failing from a test that flakes.
func (s *axesSearch) noCulprit(confidence float64) Result {
	const (
		goodEndFailures = 5
		badEndFailures  = 3
	)
	good := s.statsOf(s.good)
	bad := s.statsOf(s.bad)
	for good.own.passed+bad.own.passed == 0 {
		next := s.good
		if good.own.failed >= goodEndFailures {
			next = s.bad
		}
		enough := good.own.failed >= goodEndFailures && bad.own.failed >= badEndFailures
		if enough || s.givenUp(s.statsOf(next)) {
			return Result{Outcome: record.BaselineFails, Confidence: confidence}
		}
		if !s.test(next) {
			return s.wholeRange(0)
		}
	}
	return Result{Outcome: record.BothFlaky, Confidence: confidence}
}
