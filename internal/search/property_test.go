package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"faultline/internal/record"
)

// trouble wraps a probe in everything that may get in its way. Whether a mix is skipped, fails in another
// way or is out of reach is drawn once; passing outages and unrelated flakes are drawn for each run.
func trouble(t *rapid.T, probe Probe, forbidden func(Mix) bool) Probe {
	rng := seeded(rapid.Int().Draw(t, "trouble"))
	level := func(name string) float64 { return rapid.SampledFrom([]float64{0, 0, 0.1, 0.4}).Draw(t, name) }
	skipped, broken, unreachable, outage, flake := level("skipped"), level("broken"), level("unreachable")/2, level("outage"), level("flake")
	lots := map[string][3]float64{}
	return func(ctx context.Context, m Mix) (ProbeResult, error) {
		if forbidden(m) {
			t.Fatalf("ran the forbidden mix %v", m)
		}
		lot, ok := lots[fmt.Sprint(m)]
		if !ok {
			lot = [3]float64{rng.Float64(), rng.Float64(), rng.Float64()}
			lots[fmt.Sprint(m)] = lot
		}
		switch {
		case lot[0] < unreachable, rng.Float64() < outage:
			return ProbeResult(rng.IntN(2)), errors.New("outage")
		case lot[1] < skipped:
			return Untestable, nil
		case lot[2] < broken, rng.Float64() < flake:
			return Unrelated, nil
		}
		return probe(ctx, m)
	}
}

func TestTroubleNeverYieldsAWrongAxisOrRelease(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &world{sizes: rapid.SliceOfN(rapid.IntRange(2, 10), 1, 4).Draw(t, "sizes"), truth: map[int]int{}, bad: 1, rng: seeded(0)}
		for _, axis := range rapid.SliceOfN(rapid.IntRange(0, len(w.sizes)-1), 1, 2).Draw(t, "guilty") {
			w.truth[axis] = rapid.IntRange(1, w.sizes[axis]-1).Draw(t, "position")
		}
		// A rule says that one axis, from some release on, needs another from some release on.
		var rules [][4]int
		for range rapid.IntRange(0, 2).Draw(t, "rules") {
			a, b := rapid.IntRange(0, len(w.sizes)-1).Draw(t, "a"), rapid.IntRange(0, len(w.sizes)-1).Draw(t, "b")
			rules = append(rules, [4]int{a, rapid.IntRange(1, w.sizes[a]-1).Draw(t, "from"), b, rapid.IntRange(1, w.sizes[b]-1).Draw(t, "needs")})
		}
		forbidden := func(m Mix) bool {
			return slices.ContainsFunc(rules, func(r [4]int) bool { return m[r[0]] >= r[1] && m[r[2]] < r[3] })
		}
		space := Space{Sizes: w.sizes, Allowed: func(m Mix) bool { return !forbidden(m) }}
		if rapid.Bool().Draw(t, "halved") {
			space.Scores = rapid.SliceOfN(rapid.Float64Range(0, 9), len(w.sizes), len(w.sizes)).Draw(t, "scores")
		}
		opts := Options{MaxProbes: rapid.SampledFrom([]int{1000, 1000, 7, 15}).Draw(t, "budget")}
		opts.Provisional = rapid.Bool().Draw(t, "provisional")
		r, err := Axes(t.Context(), space, trouble(t, w.probe, forbidden), opts)
		if err != nil || r.Probes == 1000 {
			t.Fatalf("%v after %d probes", err, r.Probes)
		}
		if r.Outcome != record.Found {
			if !w.within(r) {
				t.Fatalf("%s misses %v", summary(r), w.truth)
			}
			return
		}
		var named []int
		for _, c := range r.Culprits {
			named = append(named, c.Axis)
		}
		for axis := range w.truth {
			if !slices.Contains(named, axis) && !slices.Contains(r.Tied, axis) {
				t.Fatalf("%s leaves out some of %v", summary(r), w.truth)
			}
		}
		for _, c := range r.Culprits {
			excused := slices.Contains(r.Tied, c.Axis) && len(rules) > 0
			if w.broken(c.Passing) || !w.broken(c.Failing) || !excused && !slices.Equal(c.Candidates, []int{w.truth[c.Axis]}) {
				t.Fatalf("%s, but the truth is %v", summary(r), w.truth)
			}
		}
	})
}

func TestTroubleNeverYieldsAWrongCommit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 40).Draw(t, "commits")
		g := Graph{Parents: make([][]int, n), Fix: rapid.Bool().Draw(t, "fix")}
		isParent := make([]bool, n)
		for x := 1; x < n; x++ {
			g.Parents[x] = rapid.SliceOfNDistinct(rapid.IntRange(max(0, x-4), x-1), 1, 2, rapid.ID).Draw(t, "parents")
			for _, p := range g.Parents[x] {
				isParent[p] = true
			}
		}
		for x := range n - 1 {
			if !isParent[x] {
				g.Parents[n-1] = append(g.Parents[n-1], x)
			}
		}
		culprit := rapid.IntRange(1, n-1).Draw(t, "culprit")
		if rapid.Bool().Draw(t, "hunch") {
			g.Scores = rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0, 0, 1, 50}), n, n).Draw(t, "scores")
		}
		if rapid.Bool().Draw(t, "paths") {
			g.Dormant = rapid.SliceOfN(rapid.Bool(), n, n).Draw(t, "dormant")
			g.Dormant[culprit] = false
		}
		o := newOrder(g.Parents)
		probe := steady(func(m Mix) bool { return o.contains(m[0], culprit) != g.Fix })
		r := Commits(t.Context(), g, trouble(t, probe, func(Mix) bool { return false }), Options{MaxProbes: 1000})
		w := &world{truth: map[int]int{0: culprit}}
		if !w.right(r) && !w.within(r) || r.Probes == 1000 {
			t.Fatalf("%s after %d probes, but the culprit is %d", summary(r), r.Probes, culprit)
		}
	})
}
