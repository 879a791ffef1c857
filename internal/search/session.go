package search

import (
	"context"
	"encoding/binary"
	"time"
)

const (
	attempts   = 2 // of a probe that the infrastructure fails
	maxOutages = 3 // mixes in a row that it fails, before the search gives up
	// A mix that fails in another way this often in a row is untestable. More is allowed once such
	// failures are known to come and go.
	unrelatedSteady, unrelatedFlaky = 2, 6
)

// evidence is what is known of one mix.
type evidence struct {
	fresh, reused tally
	repeats       tally // fresh runs after the first failure, which no choice of ours has biased
	streak        int   // the most passes with no other probe between them
	unrelated     int   // other failures since the last verdict
	untestable    bool
	outage        bool
}

// session runs probes within the budget and keeps what they show.
type session struct {
	Options
	ctx   context.Context
	probe Probe

	seen        map[string]*evidence
	repeats     tally
	last        *evidence
	run         int // passes of last in a row
	othersFlake bool
	probes      int
	outages     int
	outage      error // the latest
	stopped     error
}

func newSession(ctx context.Context, probe Probe, opts Options) *session {
	if opts.Confidence == 0 {
		opts.Confidence = DefaultConfidence
	}
	s := &session{Options: opts, ctx: ctx, probe: probe, seen: map[string]*evidence{}}
	for _, o := range opts.Known {
		s.observe(o)
	}
	return s
}

func (s *session) at(mix Mix) *evidence {
	var key []byte
	for _, position := range mix {
		key = binary.AppendUvarint(key, uint64(position))
	}
	e := s.seen[string(key)]
	if e == nil {
		e = &evidence{}
		s.seen[string(key)] = e
	}
	return e
}

func (s *session) observe(o Observation) {
	e := s.at(o.Mix)
	var run tally
	switch o.Result {
	case Good:
		run.passed = 1
	case Bad:
		run.failed = 1
	case Untestable:
		e.untestable = e.untestable || !o.Reused
		return
	case Unrelated:
		e.unrelated++
		s.othersFlake = s.othersFlake || e.fresh.runs() > 0
		return
	}
	if o.Reused {
		e.reused = e.reused.plus(run)
		return
	}
	if e.fresh.failed > 0 {
		e.repeats, s.repeats = e.repeats.plus(run), s.repeats.plus(run)
	}
	if s.last != e || o.Result == Bad {
		s.last, s.run = e, 0
	}
	s.run += run.passed
	s.othersFlake = s.othersFlake || e.unrelated > 0
	e.fresh, e.streak, e.unrelated = e.fresh.plus(run), max(e.streak, s.run), 0
}

// dead reports whether probing a mix again is of no use.
func (s *session) dead(e *evidence) bool {
	limit := unrelatedSteady
	if s.othersFlake {
		limit = unrelatedFlaky
	}
	return e.untestable || e.outage || e.unrelated >= limit
}

// test probes a mix, and reports whether the search may go on.
func (s *session) test(mix Mix) bool {
	switch {
	case s.stopped != nil:
		return false
	case s.MaxProbes > 0 && s.probes >= s.MaxProbes, !s.Deadline.IsZero() && time.Now().After(s.Deadline):
		s.stopped = ErrBudget
		return false
	}
	var err error
	for range attempts {
		if s.stopped = s.ctx.Err(); s.stopped != nil {
			return false
		}
		var verdict ProbeResult
		if verdict, err = s.probe(s.ctx, mix); err == nil {
			s.probes, s.outages = s.probes+1, 0
			s.observe(Observation{Mix: mix, Result: verdict})
			return true
		}
	}
	// One release may be out of reach while the rest are not.
	s.at(mix).outage, s.outage = true, err
	if s.outages++; s.outages == maxOutages {
		s.stopped = err
	}
	return s.stopped == nil
}

// testOnce probes a mix until it has a verdict, and reports whether it has.
func (s *session) testOnce(mix Mix) bool {
	e := s.at(mix)
	for e.fresh.runs() == 0 {
		if s.dead(e) || !s.test(mix) {
			return false
		}
	}
	return true
}
