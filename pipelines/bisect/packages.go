package bisect

import (
	"context"
	"fmt"
	"slices"

	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

// maxUnavailableRounds bounds the probes of the good end that only show what can no longer be had.
const maxUnavailableRounds = 6

// dropUnavailable takes out of the case each package whose version at the good end can no longer be had. Half of all
// mixes would be untestable for it, and it could never be shown guilty. If it is, the good end fails.
func (d *driver) dropUnavailable(ctx context.Context, c *suspect.Case) {
	if !c.HasDriftedPackages() {
		return
	}
	for range maxUnavailableRounds {
		// An error is the search's to meet again, and to explain. So is a registry that refuses even today's versions.
		if bad, err := d.firstProbe(ctx, c.BadEnd()); err != nil || len(bad.Refused) > 0 {
			return
		}
		good, err := d.firstProbe(ctx, c.GoodEnd())
		if err != nil || len(good.Refused) == 0 {
			return
		}
		lost := innermost(good.Refused, record.NewGraph(c.Stored.Good.Env.Resolved))
		c.Stored.Unavailable = append(c.Stored.Unavailable, lost...)
		d.findAgain(ctx, c)
	}
}

// checkAxes tests the guess that an axis sets the packages that moved just as it did.
func (d *driver) checkAxes(ctx context.Context, c *suspect.Case) {
	if !c.HasPackagesWithAxes() {
		return
	}
	if good, err := d.firstProbe(ctx, c.GoodEnd()); err == nil && !isGood(good) && c.ClearAxes() {
		d.findAgain(ctx, c)
	}
}

// findAgain renews the suspects after a probe has changed what is known of them.
func (d *driver) findAgain(ctx context.Context, c *suspect.Case) {
	c.Find(ctx)
	d.log.Result.Good = c.Values(c.GoodEnd())
	d.log.Result.Bad = c.Values(c.BadEnd())
	d.log.save()
}

// firstProbe returns the bisect's first probe of some values, and runs it if there is none.
func (d *driver) firstProbe(ctx context.Context, spec cell.ProbeSpec) (record.Probe, error) {
	values := d.top.Values(spec)
	if len(d.log.ownWith(values)) == 0 {
		if _, err := d.probe(ctx, spec); err != nil {
			return record.Probe{}, err
		}
	}
	return d.log.ownWith(values)[0], nil
}

// innermost leaves out the names that pull in another of them. A resolver names those only to say how it got there.
func innermost(names []string, graph record.Graph) []string {
	var outer []string
	for _, name := range names {
		outer = append(outer, graph.Chain(name)...)
	}
	inner := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(outer, name) })
	if len(inner) == 0 { // they pull in each other
		return names
	}
	return inner
}

// ties returns the suspects that resolvers have refused to part, as a search takes them.
func (d *driver) ties(set *suspect.Set) func() [][]int {
	return func() (groups [][]int) {
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, p := range d.log.Result.Trail {
			if group := set.Owners(p.Refused); len(group) > 1 {
				groups = append(groups, group)
			}
		}
		return groups
	}
}

// explain asks which of the packages that a change brought along is to blame. Whatever comes of that, the change stands.
func (d *driver) explain(ctx context.Context, c *suspect.Case, b suspect.Blame, confidence float64) suspect.Blame {
	b = b.WithSource(ctx)
	if !b.Pinpointed() || b.Tied || b.Skew {
		return b
	}
	brought := c.Brought(b)
	b.Changes = append(b.Changes, brought.Changes...)
	if len(brought.Suspects) == 0 {
		return b
	}
	set := b.Set.Inside(b, brought.Suspects)
	// Mostly the change is to blame by itself, which one probe shows. A refusal may be of an innocent package.
	good, err := d.firstProbe(ctx, set.GoodEnd())
	if !isGood(good) && (len(good.Refused) == 0 || len(brought.Suspects) == 1) {
		return withStop(b, err)
	}
	found, blamed, err := d.find(ctx, set, confidence)
	isUnsure := func(inner suspect.Blame) bool { return !inner.Pinpointed() }
	if err != nil || found.Outcome != record.Found || slices.ContainsFunc(blamed, isUnsure) {
		return withStop(b, found.Stopped)
	}
	for _, inner := range blamed {
		inner = d.explain(ctx, c, inner, confidence)
		b.Because = append(b.Because, inner.Culprit)
		b.Notes = append(b.Notes, inner.Notes...)
		b.Changes = slices.DeleteFunc(b.Changes, func(change record.Change) bool { return change.Name == inner.Axis })
	}
	return b
}

func withStop(b suspect.Blame, stopped error) suspect.Blame {
	if stopped != nil {
		b.Notes = append(b.Notes, fmt.Sprintf("the packages that moved with %s were not searched to the end: %v", b.Axis, stopped))
	}
	return b
}
