package bisect

import (
	"cmp"
	"context"

	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/pipelines/internal/suspect"
)

// A search takes it that a failure begins once between the ends. If it began twice, the search finds either place:
//
//	commits    ✓ broke ✗ ✗ revert ✓ broke ✗           only the second break matters       undone.go
//	releases   3.4.1 ✓  3.4.2 ✗  3.5.0 ✓  3.5.1 ✗     a backport, so both lines matter    release_lines.go
//
// So each change that is blamed is checked for signs of another. A sign gets a probe (sample.go). If that shows no
// change, the steps from there on get a search of their own, and only a search names a culprit.
//
// The search for a fix is the same with passes and failures swapped. So these files speak of older and newer steps,
// and of those that have the change.

// revision is what is blamed in place of a change, once that has been checked.
type revision struct {
	blamed     []suspect.Blame
	confidence float64 // of the search that found them, if it is another
	stopped    error
	// outcome replaces that of the first search, if it has turned out that its newer end lacks the change.
	outcome record.Outcome
}

// stands is the revision that keeps a change.
func stands(b suspect.Blame) revision { return revision{blamed: []suspect.Blame{b}, confidence: 1} }

// recheckAll returns a search's result and the changes that it blames, once they have been checked.
func (d *driver) recheckAll(ctx context.Context, set *suspect.Set, found search.Result, confidence float64) (search.Result, []suspect.Blame) {
	var blamed []suspect.Blame
	for _, b := range set.Blame(ctx, found) {
		r := stands(b)
		if isSettled(found, b) {
			r = d.recheck(ctx, set, b, confidence)
		}
		blamed = append(blamed, r.blamed...)
		// The errors do not add up, since the search that names a change has confirmed both of its sides by itself.
		found.Confidence = min(found.Confidence, r.confidence)
		found.Stopped = cmp.Or(found.Stopped, r.stopped)
		found.Outcome = cmp.Or(r.outcome, found.Outcome)
	}
	return found, blamed
}

func (d *driver) recheck(ctx context.Context, set *suspect.Set, b suspect.Blame, confidence float64) revision {
	check := changeCheck{d, set, b, confidence}
	if releases, ok := b.Releases(); ok {
		return check.releaseLines(ctx, releases)
	}
	return check.undoings(ctx)
}

// changeCheck is the check of one change. All else stays as on that change's bad side.
type changeCheck struct {
	driver     *driver
	set        *suspect.Set
	blame      suspect.Blame
	confidence float64
}

// side is where a step lies with respect to a change.
type side int

const (
	unknownSide side = iota
	lacksChange
	hasChange
)

// sideOf probes a value of the name that changed, unless enough is known of it. It must pass at least so often to
// count as passing.
func (c changeCheck) sideOf(ctx context.Context, value string, passes int) (side, error) {
	result, err := c.driver.sample(ctx, c.set, c.set.Beside(c.blame, value), passes)
	return c.asSide(result), err
}

// knownSide is sideOf without a probe.
func (c changeCheck) knownSide(value string, passes int) side {
	runs := countRuns(c.driver.log.Result.Trail, c.set.Values(c.set.Beside(c.blame, value)))
	return c.asSide(runs.result(passes))
}

func (c changeCheck) asSide(result record.ProbeResult) side {
	if result != record.ProbeGood && result != record.ProbeBad {
		return unknownSide
	}
	if (result == record.ProbeBad) != c.blame.Fix {
		return hasChange
	}
	return lacksChange
}
