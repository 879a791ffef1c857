package bisect

import (
	"context"
	"errors"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

// solve probes until the case is solved or the budget is spent, and stores the result.
func (b *Bisector) solve(ctx context.Context, req request, c *suspect.Case) error {
	prober := &cell.Prober{Machine: b.runner.Machine(), Ends: c.Ends, Folder: state.NewProbeFolder(req.key)}
	prober.Recorded = []*record.Env{c.Stored.Bad.Env, c.Stored.Good.Env}
	defer prober.Close()
	log := &probeLog{dir: b.runner.State, key: req.key, Bisect: c.Stored}
	d := b.driverFor(req, c, prober, log)
	var failedAt []record.Place
	d.paid, failedAt = paidFor(c.Stored, req.past)
	d.checkFollowers(ctx, c)
	d.dropUnavailable(ctx, c)
	found, blamed, err := d.find(ctx, d.top, b.Confidence)
	if err != nil {
		return errors.Join(err, log.failure())
	}
	if found.Stopped == nil {
		d.checkDevices(ctx)
	}

	below := &descent{driver: d, c: c, target: b.Confidence, confidence: found.Confidence}
	for _, blame := range blamed {
		blame.Move = blame.WithRemedy(ctx)
		below.culprits = append(below.culprits, &level{Blame: blame})
	}
	draw := func(stoppedBelow error) error {
		found.Confidence = below.confidence
		return b.draw(ctx, c, log, blamed, conclude.Findings{
			Search:       d.discounted(found),
			Moves:        below.moves(),
			StoppedBelow: stoppedBelow,
			Unseparated:  c.Unseparated(found),
			Notes:        c.Notes,
			Tested:       tested(c, req.past),
			Green:        d.green,
			Baseline:     log.Baseline,
			FailedAt:     failedAt,
		})
	}
	if found.Stopped == nil && found.Outcome == record.Found {
		log.Settled = !slices.ContainsFunc(blamed, func(b suspect.Blame) bool { return !b.Pinpointed() })
		// If the process is killed further down, this is what a report has. The error only repeats the argument.
		below.store = func() { _ = draw(context.Canceled) }
		for _, l := range below.culprits {
			below.descend(ctx, l)
		}
	}
	return errors.Join(draw(below.stopped), log.failure())
}

// draw stores the result that follows from the findings so far.
func (b *Bisector) draw(ctx context.Context, c *suspect.Case, log *probeLog, blamed []suspect.Blame, findings conclude.Findings) (err error) {
	log.Result, err = conclude.Draw(log.Result, findings)
	log.Result.Skew = skewAcross(ctx, b.runner.Machine().Work.Client, log.Result, log.Bad)
	if len(log.Result.Culprits) > 0 && findings.Search.Stopped == nil {
		last := blamed[len(blamed)-1]
		log.Result.LastGoodRerun = b.rerun(ctx, c, last, last.Passing, last.LastGood)
		log.Result.FirstBadRerun = b.rerun(ctx, c, last, last.Failing, last.FirstBad)
	}
	log.save()
	return err
}

func (b *Bisector) driverFor(req request, c *suspect.Case, prober prober, log *probeLog) *driver {
	machine := b.runner.Machine()
	d := newDriver(&c.Set, prober, log, b.Options)
	d.emit = machine.Emit
	d.deadline = b.deadline
	d.test = req.test
	d.shared = req.shared
	d.green = greenEnd(c.Stored, req.past)
	if log.Scope == nil && log.Result.Failure != nil {
		log.Scope = newScope(log.Result.Failure, &log.Bad, req.shared.sought())
	}
	log.save()

	// A probe that would only wait for a slot is better chosen later, with more results. A test on a GPU holds none.
	room := b.runner.Jobs
	if log.Bad.GPU > 0 {
		room += machine.Pool.Size()
	}
	if d.lanes > room {
		machine.Note("--lanes is %d, but --jobs leaves room for %d", d.lanes, room)
		d.lanes = room
	}
	return d
}
