package search

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"faultline/internal/record"
)

// world simulates a project: the failure needs every axis in truth to be at or past its position.
type world struct {
	sizes     []int
	truth     map[int]int
	bad, good float64 // how often a run fails on each side
	rng       *rand.Rand
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

// oneGuilty makes a world of axes with 64 releases each.
func oneGuilty(seed, axes int, bad, good float64) *world {
	rng := seeded(seed)
	return &world{slices.Repeat([]int{64}, axes), map[int]int{rng.IntN(axes): 1 + rng.IntN(63)}, bad, good, rng}
}

func (w *world) broken(mix Mix) bool {
	for axis, position := range w.truth {
		if mix[axis] < position {
			return false
		}
	}
	return true
}

func (w *world) probe(_ context.Context, mix Mix) (ProbeResult, error) {
	rate := w.good
	if w.broken(mix) {
		rate = w.bad
	}
	return verdict(w.rng.Float64() < rate), nil
}

func verdict(fails bool) ProbeResult {
	if fails {
		return Bad
	}
	return Good
}

// right reports whether r names exactly the truth.
func (w *world) right(r Result) bool {
	return r.Outcome == record.Found && len(r.Culprits) == len(w.truth) &&
		!slices.ContainsFunc(r.Culprits, func(c Culprit) bool { return !slices.Equal(c.Candidates, []int{w.truth[c.Axis]}) })
}

func mustSearch(tb testing.TB, space Space, probe Probe, opts Options) Result {
	tb.Helper()
	r, err := Axes(tb.Context(), space, probe, opts)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func steady(fails func(Mix) bool) Probe {
	return func(_ context.Context, mix Mix) (ProbeResult, error) { return verdict(fails(mix)), nil }
}

func lineOf(n int) [][]int { return chain(n).parents }
