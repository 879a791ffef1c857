package bisect

import (
	"context"
	"errors"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

// solve probes until the case is solved or the budget is spent, and stores the result.
func (b *Bisector) solve(ctx context.Context, req request, c *suspect.Case) error {
	prober := &cell.Prober{Machine: b.runner.Machine(), Ends: c.Ends, Folder: state.BisectFolder(req.key)}
	defer prober.Close()
	log := &probeLog{dir: b.runner.State, key: req.key, Bisect: c.Stored}
	d := b.driverFor(req, c, prober, log)
	var failedAt []record.Place
	d.paid, failedAt = paidFor(c.Stored, req.past)
	d.checkAxes(ctx, c)
	d.dropUnavailable(ctx, c)
	found, blamed, err := d.find(ctx, d.top, b.Confidence)
	if err != nil {
		return errors.Join(err, log.failure())
	}
	if found.Stopped == nil {
		d.checkDevices(ctx)
	}

	findings := conclude.Findings{
		Search:      d.discounted(found),
		Unseparated: c.Unseparated(found),
		Notes:       c.Notes,
		Green:       d.green,
		Baseline:    log.Baseline,
		FailedAt:    failedAt,
	}
	for _, blame := range blamed {
		if found.Stopped == nil && found.Outcome == record.Found {
			blame = d.explain(ctx, c, blame, b.Confidence)
		}
		findings.Moves = append(findings.Moves, blame.WithRemedy(ctx))
	}
	findings.Tested = tested(c, req.past)
	log.Result, err = conclude.Draw(log.Result, findings)
	log.Result.Skew = skewAcross(ctx, b.runner.Machine().Work.Client, log.Result, req.bad)
	if len(log.Result.Culprits) > 0 && found.Stopped == nil {
		last := blamed[len(blamed)-1]
		log.Result.LastGoodRerun = b.rerun(c, last, last.Passing, last.LastGood)
		log.Result.FirstBadRerun = b.rerun(c, last, last.Failing, last.FirstBad)
	}
	log.save()
	return errors.Join(err, log.failure())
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
