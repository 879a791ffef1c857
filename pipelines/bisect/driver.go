package bisect

import (
	"context"
	"fmt"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

// prober runs one probe. An error is the infrastructure's.
type prober interface {
	Probe(context.Context, cell.ProbeSpec) (record.Cell, error)
	Builds() int
}

// driver runs the searches of one bisect. It knows no kind of suspect.
type driver struct {
	top        *suspect.Set // all that differs between the ends
	prober     prober
	log        *probeLog
	emit       func(record.Event)
	probesLeft int
	deadline   time.Time
	test       *matrix.TestGlob // chooses the failure to seek, or nil
	shared     borrower
}

// search gives package search the set, what is left of the budget, and the probes so far.
func (d *driver) search(ctx context.Context, set *suspect.Set, confidence float64) (search.Result, error) {
	o := search.Options{Confidence: confidence, MaxProbes: d.probesLeft, Deadline: d.deadline}
	if d.probesLeft == 0 { // which would mean no limit
		o.Deadline = time.Unix(0, 0)
	}
	history, isHistory := set.History()
	elsewhere := map[string]int{}
	for _, p := range d.log.Result.Trail {
		mix, known := set.Locate(p.Values)
		if !known && isHistory {
			// A probe of anything else still shows how steady the failure is. It gets a node past the graph's last.
			name := fmt.Sprint(p.Values)
			if _, seen := elsewhere[name]; !seen {
				elsewhere[name] = len(history.Graph().Parents) + len(elsewhere)
			}
			mix = search.Mix{elsewhere[name]}
		}
		if known || isHistory {
			o.Known = append(o.Known, search.Observation{Mix: mix, Result: resultOf(p), Reused: p.Reused})
		}
	}
	probe := func(ctx context.Context, mix search.Mix) (search.ProbeResult, error) {
		return d.probe(ctx, set.At(mix))
	}
	if isHistory {
		return search.Commits(ctx, history.Graph(), probe, o), nil
	}
	return search.Axes(ctx, set.Space(), probe, o)
}
