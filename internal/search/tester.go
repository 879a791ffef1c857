package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"faultline/internal/record"
)

const (
	// attempts is how often a probe is tried while the infrastructure fails it.
	attempts = 2
	// maxOutages is how many mixes in a row the infrastructure may fail before the search stops.
	maxOutages = 3
)

// tester runs probes within the budget and counts their results. All problems of a search share one, so
// that a probe run for one problem counts for the others too.
type tester struct {
	Options
	evidence
	ctx   context.Context
	probe Probe

	tried   []triedMix // in the order in which each was first probed
	running []*lane    // in the order started
	ended   chan *lane
	ahead   *problem // from which idle lanes are filled

	probes        int
	outagesInARow int
	lastOutage    error
	stopped       error // once it is set, no probe starts
}

// triedMix is a mix that has been probed, with whatever result.
type triedMix struct {
	mix   Mix
	stats *mixStats
}

// lane is a probe that has been started.
type lane struct {
	mix          Mix
	probesBefore int // that had ended when it started
	cancel       context.CancelFunc
	cancelled    bool
	result       ProbeResult
	err          error
}

func newTester(ctx context.Context, probe Probe, opts Options) *tester {
	opts.Confidence = cmp.Or(opts.Confidence, DefaultConfidence)
	opts.Lanes = max(opts.Lanes, 1)
	t := &tester{Options: opts, ctx: ctx, probe: probe, ended: make(chan *lane, opts.Lanes)}
	t.stats = map[string]*mixStats{}
	if opts.Paid.NonePassed {
		t.repeats = untimed(tally{failed: min(opts.Paid.FailingCells, maxPaid)})
	}
	for _, o := range opts.Known {
		t.noteTried(o.Mix)
		t.observe(o)
	}
	return t
}

func (t *tester) noteTried(mix Mix) {
	stats := t.statsOf(mix)
	if !stats.tried {
		stats.tried = true
		t.tried = append(t.tried, triedMix{mix, stats})
	}
}

// countGivenUp returns how many mixes have been probed in vain.
func (t *tester) countGivenUp() (count int) {
	for _, tried := range t.tried {
		if t.givenUp(tried.stats) {
			count++
		}
	}
	return count
}

// test probes as many of the mixes as there are lanes for, and reports whether the search may go on. It returns when
// any probe has ended, so the caller must look at the evidence again.
func (t *tester) test(mixes ...Mix) bool {
	for _, mix := range mixes {
		isRunning := slices.ContainsFunc(t.wanted(), func(l *lane) bool { return slices.Equal(l.mix, mix) })
		if !isRunning && t.hasIdleLane() {
			t.start(mix)
		}
	}
	return t.fillAndWait()
}

// fillAndWait gives the idle lanes work, waits for one probe to end, and reports whether the search may go on.
func (t *tester) fillAndWait() bool {
	t.fillLanes()
	if len(t.running) == 0 {
		t.stopped = cmp.Or(t.stopped, t.ctx.Err(), ErrBudget)
		return false
	}
	t.collect(<-t.ended)
	for len(t.ended) > 0 {
		t.collect(<-t.ended)
	}
	return t.stopped == nil
}

// hasIdleLane reports whether another probe may start now.
func (t *tester) hasIdleLane() bool {
	outOfProbes := t.MaxProbes > 0 && t.probes+len(t.running) >= t.MaxProbes
	outOfTime := !t.Deadline.IsZero() && time.Now().After(t.Deadline)
	if outOfProbes || outOfTime || t.ctx.Err() != nil {
		return false
	}
	return t.stopped == nil && len(t.running) < t.Lanes
}

// wanted returns the probes that are running and have not been cancelled.
func (t *tester) wanted() []*lane {
	return slices.DeleteFunc(slices.Clone(t.running), func(l *lane) bool { return l.cancelled })
}

func (t *tester) start(mix Mix) {
	ctx, cancel := context.WithCancel(t.ctx)
	l := &lane{mix: mix, probesBefore: t.probes, cancel: cancel}
	t.running = append(t.running, l)
	run := func() {
		for range attempts {
			l.result, l.err = t.probe(ctx, mix)
			if l.err == nil || ctx.Err() != nil || errors.Is(l.err, ErrBudget) {
				break
			}
		}
		t.ended <- l
	}
	if t.Lanes == 1 {
		run()
	} else {
		go run()
	}
}

// collect counts what a probe that has ended showed.
func (t *tester) collect(l *lane) {
	l.cancel()
	t.running = slices.DeleteFunc(t.running, func(other *lane) bool { return other == l })
	switch {
	case l.err == nil:
		t.probes++
		t.outagesInARow = 0
		t.noteTried(l.mix)
		t.observe(Observation{Mix: l.mix, Result: l.result})
	case l.cancelled, t.ctx.Err() != nil:
	case errors.Is(l.err, ErrBudget):
		t.MaxProbes = max(t.probes, 1)
		if len(t.running) == 0 {
			t.stopped = cmp.Or(t.stopped, l.err)
		}
	default:
		// One release may be unreachable while the rest are not, so one outage does not stop the search.
		t.noteTried(l.mix)
		t.statsOf(l.mix).unreachable = true
		t.lastOutage = l.err
		t.outagesInARow++
		if t.outagesInARow == maxOutages {
			t.stopped = cmp.Or(t.stopped, l.err)
		}
	}
}

// ensureTested probes a mix until it has been Good or Bad once, and reports whether it has.
func (t *tester) ensureTested(mix Mix) bool {
	stats := t.statsOf(mix)
	for stats.own.count() == 0 {
		if t.givenUp(stats) || !t.test(mix) {
			return false
		}
	}
	return true
}

// finish cancels the probes that still run. It adds the search's cost to its result and, to a range, the reason
// why it is no narrower.
func (t *tester) finish(r Result) Result {
	for _, l := range t.running {
		l.cancel()
	}
	for range t.running {
		if l := <-t.ended; l.err == nil {
			t.probes++
		}
	}
	r.Probes = t.probes
	if r.Outcome == record.Range {
		r.Stopped = cmp.Or(t.stopped, t.lastOutage)
	}
	return r
}
