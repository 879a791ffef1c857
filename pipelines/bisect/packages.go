package bisect

import (
	"context"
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

// checkFollowers tests the guess that some packages and pins only follow a suspect, and go back with it.
func (d *driver) checkFollowers(ctx context.Context, c *suspect.Case) {
	if !c.HasFollowers() {
		return
	}
	if good, err := d.firstProbe(ctx, c.GoodEnd()); err == nil && !isGood(good) && c.SuspectFollowers() {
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
