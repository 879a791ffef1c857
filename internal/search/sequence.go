package search

// sequence follows the order in time of the search's own passes and failures, whatever their mixes. Two kinds of
// trouble show only there:
//
//	. x x x x x . . .    a bad spell of the runner, in which no failure lies straight between two passes
//	x . . x . . x . .    a test that fails every nth run, whose failures are evenly spaced
type sequence struct {
	lastPassed bool      // false at the start, since a failure came before the bisect
	awaitsPass *mixStats // the mix of the last run, if that failed straight after a pass

	failures     int
	sinceFailure int // passes since the last failure
	gap          int // passes between the first two failures
	uneven       bool
}

func (s *sequence) add(stats *mixStats, failed bool) {
	if failed {
		s.addFailure(stats)
		return
	}
	if s.awaitsPass != nil {
		s.awaitsPass.framed = true
	}
	s.awaitsPass = nil
	s.lastPassed = true
	s.sinceFailure++
	if s.failures >= 2 && s.sinceFailure > s.gap {
		s.uneven = true
	}
}

func (s *sequence) addFailure(stats *mixStats) {
	s.awaitsPass = nil
	if s.lastPassed {
		s.awaitsPass = stats
	}
	s.lastPassed = false
	s.failures++
	if s.failures == 2 {
		s.gap = s.sinceFailure
	}
	if s.failures > 2 && s.sinceFailure != s.gap {
		s.uneven = true
	}
	s.sinceFailure = 0
}

// failureIsDue reports whether the failures are evenly spaced so far, and would stay so if the next run failed.
func (s *sequence) failureIsDue() bool {
	return !s.uneven && s.failures >= 2 && s.sinceFailure == s.gap
}
