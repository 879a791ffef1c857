package search

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"faultline/internal/record"
)

const (
	// attempts is how often a probe is tried while the infrastructure fails it.
	attempts = 2
	// maxOutages is how many mixes in a row the infrastructure may fail before the search stops.
	maxOutages = 3
	// maxUnrelated is how often in a row a mix may fail in another way before it counts as untestable.
	maxUnrelated = 2
	// maxUnrelatedFlaky replaces maxUnrelated once such failures have been seen to come and go.
	maxUnrelatedFlaky = 6
)

// tally counts test runs.
type tally struct{ failed, passed int }

func (t tally) plus(u tally) tally  { return tally{t.failed + u.failed, t.passed + u.passed} }
func (t tally) minus(u tally) tally { return tally{t.failed - u.failed, t.passed - u.passed} }
func (t tally) count() int          { return t.failed + t.passed }
func (t tally) onlyPassed() bool    { return t.passed > 0 && t.failed == 0 }

// failureRate is Laplace's estimate, by which many failures rank above one.
func (t tally) failureRate() float64 { return float64(t.failed+1) / float64(t.count()+2) }

// mixStats is what is known of one mix.
type mixStats struct {
	own    tally // the bisect's own probes
	reused tally // results from outside the bisect
	// repeats are the own runs after the first failure. The mix was known to fail before they ran, so they
	// are a fair sample of the failure rate.
	repeats     tally
	streak      int // the most passes with no other probe between them
	unrelated   int // failures of another kind since the last Good or Bad
	untestable  bool
	unreachable bool // the infrastructure failed every attempt at it
}

// tester runs probes within the budget and counts their results. All problems of a search share one, so
// that a probe run for one problem counts for the others too.
type tester struct {
	Options
	ctx   context.Context
	probe Probe

	stats           map[string]*mixStats
	repeats         tally     // of all mixes
	lastRun         *mixStats // the mix that last passed or failed
	passesInARow    int       // of lastRun
	unrelatedFlakes bool      // some mix has failed in another way, and has also been Good or Bad

	probes        int
	outagesInARow int
	lastOutage    error
	stopped       error // once it is set, no probe runs
}

func newTester(ctx context.Context, probe Probe, opts Options) *tester {
	opts.Confidence = cmp.Or(opts.Confidence, DefaultConfidence)
	t := &tester{Options: opts, ctx: ctx, probe: probe, stats: map[string]*mixStats{}}
	for _, o := range opts.Known {
		t.observe(o)
	}
	return t
}

// statsOf returns the counts of a mix, which later probes update in place.
func (t *tester) statsOf(mix Mix) *mixStats {
	key := fmt.Sprint(mix)
	if t.stats[key] == nil {
		t.stats[key] = &mixStats{}
	}
	return t.stats[key]
}

// observe counts the result of one probe.
func (t *tester) observe(o Observation) {
	stats := t.statsOf(o.Mix)
	var run tally
	switch o.Result {
	case Good:
		run.passed = 1
	case Bad:
		run.failed = 1
	case Untestable:
		if !o.Reused {
			stats.untestable = true
		}
		return
	case Unrelated:
		stats.unrelated++
		if stats.own.count() > 0 {
			t.unrelatedFlakes = true
		}
		return
	}
	if o.Reused {
		stats.reused = stats.reused.plus(run)
		return
	}

	if stats.own.failed > 0 {
		stats.repeats = stats.repeats.plus(run)
		t.repeats = t.repeats.plus(run)
	}
	stats.own = stats.own.plus(run)

	if t.lastRun != stats || o.Result == Bad {
		t.lastRun = stats
		t.passesInARow = 0
	}
	t.passesInARow += run.passed
	stats.streak = max(stats.streak, t.passesInARow)

	if stats.unrelated > 0 {
		t.unrelatedFlakes = true
		stats.unrelated = 0
	}
}

// givenUp reports whether probing a mix again is of no use.
func (t *tester) givenUp(stats *mixStats) bool {
	limit := maxUnrelated
	if t.unrelatedFlakes {
		limit = maxUnrelatedFlaky
	}
	return stats.untestable || stats.unreachable || stats.unrelated >= limit
}

// test probes a mix, and reports whether the search may go on.
func (t *tester) test(mix Mix) bool {
	outOfProbes := t.MaxProbes > 0 && t.probes >= t.MaxProbes
	outOfTime := !t.Deadline.IsZero() && time.Now().After(t.Deadline)
	if outOfProbes || outOfTime {
		t.stopped = cmp.Or(t.stopped, ErrBudget)
	}
	var outage error
	for range attempts {
		t.stopped = cmp.Or(t.stopped, t.ctx.Err())
		if t.stopped != nil {
			return false
		}
		result, err := t.probe(t.ctx, mix)
		if err == nil {
			t.probes++
			t.outagesInARow = 0
			t.observe(Observation{Mix: mix, Result: result})
			return true
		}
		outage = err
	}
	// One release may be unreachable while the rest are not, so one outage does not stop the search.
	t.statsOf(mix).unreachable = true
	t.lastOutage = outage
	t.outagesInARow++
	if t.outagesInARow == maxOutages {
		t.stopped = outage
	}
	return t.stopped == nil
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

// finish adds the search's cost to its result and, to a range, the reason why it is no narrower.
func (t *tester) finish(r Result) Result {
	r.Probes = t.probes
	if r.Outcome == record.Range {
		r.Stopped = cmp.Or(t.stopped, t.lastOutage)
	}
	return r
}
