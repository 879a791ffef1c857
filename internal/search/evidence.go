package search

const (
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

// runs counts test runs, and those among them that came straight after a failure of any mix. In a bad spell of the
// runner, those fail more often than the rest.
type runs struct {
	tally
	afterFailure tally
}

func (r runs) plus(s runs) runs {
	return runs{r.tally.plus(s.tally), r.afterFailure.plus(s.afterFailure)}
}

func (r runs) minus(s runs) runs {
	return runs{r.tally.minus(s.tally), r.afterFailure.minus(s.afterFailure)}
}

// untimed returns runs whose order is not known, in the order that a bad spell explains best.
func untimed(t tally) runs { return runs{t, tally{failed: t.failed}} }

// mixStats is what is known of one mix.
type mixStats struct {
	own    runs  // the bisect's own probes
	echoes runs  // those of them that only tested an earlier probe's build again
	reused tally // results from outside the bisect
	// repeats are the own runs after the first failure. The mix was known to fail before they ran, so they
	// are a fair sample of the failure rate.
	repeats     runs
	greenNights int  // runs of the matrix that passed before the failure came; only the good end has any
	framed      bool // one of its failures came straight between two passes
	streak      int  // passes since its last failure
	unrelated   int  // failures of another kind since the last Good or Bad
	untestable  bool
	tried       bool // it is in the tester's list
	unreachable bool // the infrastructure failed every attempt at it
}

// evidence is all that the observations so far have shown.
type evidence struct {
	stats map[string]*mixStats
	overall
}

// overall is the evidence that is not about one mix.
type overall struct {
	sequence
	repeats         runs // of all mixes
	unrelatedFlakes bool // some mix has failed in another way, and has also been Good or Bad
	voided          bool // some probe was Void
	buildFlakes     bool // some build has both passed and failed, so a repeat of one says something new
}

// isFlaky reports whether some mix has passed after it had failed.
func (o *overall) isFlaky() bool { return o.repeats.passed > 0 }

// statsOf returns the counts of a mix, which later probes update in place.
func (e *evidence) statsOf(mix Mix) *mixStats {
	key := mix.key()
	if e.stats[key] == nil {
		e.stats[key] = &mixStats{}
	}
	return e.stats[key]
}

// observe counts the result of one probe.
func (e *evidence) observe(o Observation) {
	stats := e.statsOf(o.Mix)
	var run tally
	switch o.Result {
	case Good, GoodAgain:
		run.passed = 1
	case Bad, BadAgain:
		run.failed = 1
	case Untestable, Unrelated:
		if !o.Reused {
			e.countOther(stats, o.Result)
		}
		return
	case Void:
		e.voided = true
		return
	}
	if o.Reused {
		stats.reused = stats.reused.plus(run)
		return
	}
	e.count(stats, run, o.Result == GoodAgain || o.Result == BadAgain)
}

// countOther adds a probe that was neither Good nor Bad.
func (e *evidence) countOther(stats *mixStats, result ProbeResult) {
	switch {
	case stats.own.count() > 0: // it has been tested, so even a broken build is a flake
		stats.unrelated++
		e.unrelatedFlakes = true
	case result == Unrelated:
		stats.unrelated++
	default:
		stats.untestable = true
	}
}

// count adds one of the search's own runs.
func (e *evidence) count(stats *mixStats, result tally, sameBuild bool) {
	failed := result.failed > 0
	run := runs{tally: result}
	if !e.lastPassed {
		run.afterFailure = result
	}
	if stats.own.failed > 0 {
		stats.repeats = stats.repeats.plus(run)
		e.repeats = e.repeats.plus(run)
	}
	if sameBuild && stats.own.count() > 0 {
		stats.echoes = stats.echoes.plus(run)
		e.buildFlakes = e.buildFlakes || failed == (stats.streak > 0)
	}
	stats.own = stats.own.plus(run)
	stats.streak++
	if failed {
		stats.streak = 0
	}
	e.add(stats, failed)

	if stats.unrelated > 0 {
		e.unrelatedFlakes = true
		stats.unrelated = 0
	}
}

// suppose counts a result that has not come yet, until undo is called.
func (e *evidence) suppose(o Observation) (undo func()) {
	before := e.overall
	touched := map[*mixStats]mixStats{}
	for _, stats := range []*mixStats{e.statsOf(o.Mix), e.awaitsPass} {
		if stats != nil {
			touched[stats] = *stats
		}
	}
	e.observe(o)
	return func() {
		e.overall = before
		for stats, was := range touched {
			*stats = was
		}
	}
}

// givenUp reports whether probing a mix again is of no use.
func (e *evidence) givenUp(stats *mixStats) bool {
	limit := maxUnrelated
	if e.unrelatedFlakes {
		limit = maxUnrelatedFlaky
	}
	return stats.untestable || stats.unreachable || stats.unrelated >= limit
}
