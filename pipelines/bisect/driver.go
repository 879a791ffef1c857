package bisect

import (
	"context"
	"fmt"
	"sync"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

// prober runs probes, several at once. An error is the infrastructure's.
type prober interface {
	Probe(context.Context, cell.ProbeSpec) (cell.Probed, error)
}

// driver runs the searches of one bisect. It knows no kind of suspect.
type driver struct {
	top         *suspect.Set // all that differs between the ends
	prober      prober
	emit        func(record.Event)
	deadline    time.Time
	lanes       int
	rebuildTime time.Duration
	test        *matrix.TestGlob // chooses the failure to seek, or nil
	green       record.Cell      // the good end as it passed in a run, if one is known
	paid        search.Paid
	buildDoubt  float64 // of the searches so far

	// While a search runs, mu guards the rest.
	mu         sync.Mutex
	log        *probeLog
	shared     borrower
	probesLeft int
	running    []*attempt
	probeEnded *sync.Cond
	charged    time.Time // up to which the bisect's cost counts the clock
}

// newDriver returns a driver that has no evidence from matrix runs, and shares no probes.
func newDriver(top *suspect.Set, prober prober, log *probeLog, o Options) *driver {
	d := &driver{
		top:         top,
		prober:      prober,
		emit:        func(record.Event) {},
		lanes:       o.Lanes,
		rebuildTime: rebuildTime(o.MaxTime),
		log:         log,
		probesLeft:  o.MaxProbes,
		charged:     time.Now(),
	}
	d.probeEnded = sync.NewCond(&d.mu)
	return d
}

// search gives package search the set, what is left of the budget, and the probes so far.
func (d *driver) search(ctx context.Context, set *suspect.Set, o search.Options) (found search.Result, err error) {
	o.MaxProbes = d.probesLeft
	o.Deadline = d.deadline
	o.Lanes = d.lanes
	o.Paid = d.paid
	o.Costs = d.costs
	o.Picked = d.pickedFailures
	o.Known = d.observations(set)
	if d.probesLeft == 0 { // which would mean no limit
		o.Deadline = time.Unix(0, 0)
	}
	if set == d.top {
		o.Recheck = d.uncheckedEnds
	} else {
		o.Paid.GreenNights = 0 // they were not of this search's good end
	}
	probe := func(ctx context.Context, mix search.Mix) (search.ProbeResult, error) {
		return d.probe(ctx, set.At(mix))
	}
	if history, isHistory := set.History(); isHistory {
		found = search.Commits(ctx, history.Graph(), probe, o)
	} else {
		space := set.Space()
		if space.Scores != nil {
			space.Ties = d.ties(set)
		}
		found, err = search.Axes(ctx, space, probe, o)
	}
	d.buildDoubt += found.BuildDoubt
	return found, err
}

// observations returns the probes so far, as the search of a set takes them.
func (d *driver) observations(set *suspect.Set) (known []search.Observation) {
	history, isHistory := set.History()
	elsewhere := map[string]int{}
	for _, p := range d.log.Result.Trail {
		mix, inside := set.Locate(p.Values)
		if !inside && isHistory {
			// A probe of anything else still shows how steady the failure is. It gets a node past the graph's last.
			name := fmt.Sprint(p.Values)
			if _, seen := elsewhere[name]; !seen {
				elsewhere[name] = len(history.Graph().Parents) + len(elsewhere)
			}
			mix = search.Mix{elsewhere[name]}
		}
		if inside || isHistory {
			known = append(known, search.Observation{Mix: mix, Result: resultOf(p), Reused: p.Reused})
		}
	}
	return known
}
