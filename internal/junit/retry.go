package junit

import "faultline/internal/record"

// Gradle's retry plugin writes each attempt as a test of its own, in order and in one suite. So a name that fails
// and then passes is a flaky test. But two tests may also share a name, and then the failure is real. A name
// therefore counts as retried only if it passed exactly once, as its last attempt.

// attempts is what a suite has shown of one name, from its first failure on.
type attempts struct {
	failures   int
	lastPassed bool
}

func (s *suite) noteAttempt(name string, passed bool) {
	seen, failedBefore := s.attempts[name]
	if !failedBefore && (passed || len(s.attempts) >= record.MaxFailures) {
		return
	}
	if s.attempts == nil {
		s.attempts = map[string]attempts{}
	}
	if !passed {
		seen.failures++
	}
	seen.lastPassed = passed
	s.attempts[name] = seen
}

// settleRetries moves the failures of a suite that a retry undid to the flaky tests.
func (r *Report) settleRetries(s *suite) {
	if len(s.attempts) == 0 {
		return
	}
	passes := map[string]int{}
	for _, name := range r.Passed[s.firstPassed:] {
		passes[name]++
	}
	moved := map[string]bool{}
	standing := r.Failures[:s.firstFailure]
	for _, c := range r.Failures[s.firstFailure:] {
		seen := s.attempts[c.Name]
		switch {
		case !seen.lastPassed || passes[c.Name] != 1:
			standing = append(standing, c)
		case !moved[c.Name]:
			moved[c.Name] = true
			r.Flaky = keep(r.Flaky, c)
			r.Run -= seen.failures
			r.Failed -= seen.failures
		}
	}
	r.Failures = standing
}
