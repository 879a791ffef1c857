package bisect

import (
	"context"
	"errors"

	"faultline/internal/conclude"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

// solve probes until the case is solved or the budget is spent, and stores the result.
func (b *Bisector) solve(ctx context.Context, req request, c *suspect.Case) error {
	prober := &cell.Prober{Machine: b.runner.Machine(), Ends: c.Ends, Folder: state.BisectFolder(req.key)}
	defer prober.Close()
	log := &probeLog{dir: b.runner.State, key: req.key, Bisect: c.Stored}
	log.save()
	d := &driver{top: &c.Set, prober: prober, log: log, emit: b.runner.Machine().Emit, probesLeft: b.MaxProbes, deadline: b.deadline}
	d.test = req.test
	d.shared = req.shared
	found, blamed, err := d.find(ctx, d.top, b.Confidence)
	if err != nil {
		return errors.Join(err, log.failure())
	}

	findings := conclude.Findings{Search: found, Unseparated: c.Unseparated(found), Notes: c.Notes, Green: log.Good, Baseline: log.Baseline}
	if findings.Green.Status == "" { // the user named it
		findings.Green, _ = req.past.History.LastGreen(log.Good.ID)
	}
	for _, blame := range blamed {
		findings.Moves = append(findings.Moves, blame.WithRemedy(ctx))
	}
	findings.Tested = tested(c, req.past)
	log.Result, err = conclude.Draw(log.Result, findings)
	if len(log.Result.Culprits) > 0 && found.Stopped == nil {
		last := blamed[len(blamed)-1]
		log.Result.LastGoodRerun = b.rerun(req.key, d.top, last.Passing)
		log.Result.FirstBadRerun = b.rerun(req.key, d.top, last.Failing)
	}
	log.save()
	return errors.Join(err, log.failure())
}
