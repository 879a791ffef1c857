package search

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"faultline/internal/record"
)

// releasesBetween is how many releases each simulated package has between its old and its new one.
const releasesBetween = 12

// newest is the position of a package's new release.
const newest = releasesBetween + 1

// night simulates a bisect of packages as a caller makes it: a provisional search in which each package is old or new,
// and then a search of each culprit's releases. Its mixes give each package's release.
type night struct {
	world
	scores []float64
	needs  [][2]int // the first package, once it is not old, needs the second not to be
	logs   bool     // a refusal names the two packages
	lanes  int
	takes  time.Duration // how long a probe takes

	mu       sync.Mutex
	trail    []Observation
	ties     [][]int
	refusals int
}

// newNight makes a night with a steady failure, which needs each package in truth at or past its release.
func newNight(packages int, truth map[int]int) *night {
	return &night{world: world{sizes: slices.Repeat([]int{2}, packages), truth: truth, bad: 1, rng: seeded(0)}}
}

func (n *night) run(ctx context.Context, releases Mix) (ProbeResult, error) {
	time.Sleep(n.takes)
	n.mu.Lock()
	defer n.mu.Unlock()
	result, err := n.probe(ctx, releases)
	if unmet := n.unmetNeed(releases); unmet >= 0 {
		result = Untestable
		n.refusals++
		if n.logs {
			n.ties = append(n.ties, n.needs[unmet][:])
		}
	}
	n.trail = append(n.trail, Observation{Mix: releases, Result: result})
	return result, err
}

// unmetNeed returns the first need for which the resolver refuses a mix, or -1.
func (n *night) unmetNeed(mix Mix) int {
	return slices.IndexFunc(n.needs, func(need [2]int) bool { return mix[need[0]] > 0 && mix[need[1]] == 0 })
}

// seen reports whether a mix of old and new packages has had a result.
func (n *night) seen(oldOrNew Mix, result ProbeResult) bool {
	releases := releasesOf(oldOrNew)
	return slices.ContainsFunc(n.trail, func(o Observation) bool { return o.Result == result && slices.Equal(o.Mix, releases) })
}

func releasesOf(oldOrNew Mix) Mix {
	releases := make(Mix, len(oldOrNew))
	for axis, position := range oldOrNew {
		releases[axis] = position * newest
	}
	return releases
}

// searchPackages is the outer search.
func (n *night) searchPackages(tb testing.TB, opts Options) Result {
	space := Space{Sizes: n.sizes, Scores: n.scores, Ties: func() [][]int {
		n.mu.Lock()
		defer n.mu.Unlock()
		return slices.Clone(n.ties)
	}}
	opts.Lanes = n.lanes
	for _, o := range n.trail {
		mix := make(Mix, len(o.Mix))
		for axis, release := range o.Mix {
			mix[axis] = release / newest
		}
		if slices.Equal(releasesOf(mix), o.Mix) {
			opts.Known = append(opts.Known, Observation{Mix: mix, Result: o.Result})
		}
	}
	return mustSearch(tb, space, func(ctx context.Context, mix Mix) (ProbeResult, error) {
		return n.run(ctx, releasesOf(mix))
	}, opts)
}

// searchReleases is the inner search.
func (n *night) searchReleases(tb testing.TB, c Culprit, confidence float64) Result {
	at := func(release int) Mix {
		releases := releasesOf(c.Failing)
		releases[c.Axis] = release
		return releases
	}
	opts := Options{Confidence: confidence, Lanes: n.lanes}
	for _, o := range n.trail {
		if slices.Equal(o.Mix, at(o.Mix[c.Axis])) {
			opts.Known = append(opts.Known, Observation{Mix: Mix{o.Mix[c.Axis]}, Result: o.Result})
		}
	}
	return mustSearch(tb, Space{Sizes: []int{newest + 1}}, func(ctx context.Context, mix Mix) (ProbeResult, error) {
		return n.run(ctx, at(mix[0]))
	}, opts)
}

// bisect makes both searches, and once more without Provisional if they find nothing.
func (n *night) bisect(tb testing.TB) Result {
	r := n.refine(tb, n.searchPackages(tb, Options{Provisional: true}))
	if r.Outcome != record.Found {
		r = n.refine(tb, n.searchPackages(tb, Options{}))
	}
	r.Probes = len(n.trail)
	return r
}

// refine replaces the culprits' candidates with their releases.
func (n *night) refine(tb testing.TB, r Result) Result {
	if r.Outcome != record.Found {
		return r
	}
	for i, c := range r.Culprits {
		inner := n.searchReleases(tb, c, 1-(1-DefaultConfidence)/float64(len(r.Culprits)))
		if inner.Outcome != record.Found {
			return Result{Outcome: inner.Outcome}
		}
		r.Culprits[i].Candidates = inner.Culprits[0].Candidates
		r.Confidence = inner.Confidence
	}
	return r
}
