package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"faultline/internal/record"
)

// summary writes a result as, for example, "found 0:[3] tied[1]".
func summary(r Result) string {
	var parts []string
	for _, c := range r.Culprits {
		parts = append(parts, fmt.Sprintf("%d:%v", c.Axis, c.Candidates))
	}
	slices.Sort(parts)
	if len(r.Tied) > 0 {
		parts = append(parts, fmt.Sprintf("tied%v", r.Tied))
	}
	if r.Independent {
		parts = append(parts, "independent")
	}
	return strings.Join(append([]string{string(r.Outcome)}, parts...), " ")
}

func TestOutcomes(t *testing.T) {
	type rule = func(Mix) bool
	for name, c := range map[string]struct {
		sizes                  []int
		fails, skip, forbidden rule
		want                   string
	}{
		"two together":       {sizes: []int{8, 2, 8}, fails: func(m Mix) bool { return m[0] >= 3 && m[1] == 1 }, want: "found 0:[3] 1:[1]"},
		"three together":     {sizes: []int{4, 4, 4, 4}, fails: func(m Mix) bool { return m[0] >= 1 && m[2] >= 2 && m[3] >= 3 }, want: "found 0:[1] 2:[2] 3:[3]"},
		"twelve axes":        {sizes: slices.Repeat([]int{3}, 12), fails: func(m Mix) bool { return m[7] == 2 }, want: "found 7:[2]"},
		"each is enough":     {sizes: []int{8, 8, 8}, fails: func(m Mix) bool { return m[0] >= 3 || m[2] >= 5 }, want: "range 0:[3] 2:[5] independent"},
		"must match":         {sizes: []int{6, 4}, fails: func(m Mix) bool { return m[0] != m[1] }, want: "skew 0:[1] 1:[1]"},
		"clash is a decoy":   {sizes: []int{6, 6, 6}, fails: func(m Mix) bool { return m[0] != m[1] || m[2] >= 4 }, want: "found 2:[4]"},
		"one-sided clash":    {sizes: []int{9, 9}, fails: func(m Mix) bool { return m[0] > m[1] || m[0] >= 6 }, want: "found 0:[6]"},
		"never fails":        {sizes: []int{8}, fails: func(Mix) bool { return false }, want: "not-reproduced"},
		"always fails":       {sizes: []int{8, 8}, fails: func(Mix) bool { return true }, want: "baseline-fails"},
		"nothing moved":      {fails: func(Mix) bool { return true }, want: "baseline-fails"},
		"skip elsewhere":     {sizes: []int{16}, fails: func(m Mix) bool { return m[0] >= 12 }, skip: func(m Mix) bool { return m[0] > 3 && m[0] < 10 }, want: "found 0:[12]"},
		"skips hide it":      {sizes: []int{16}, fails: func(m Mix) bool { return m[0] >= 6 }, skip: func(m Mix) bool { return m[0] >= 5 && m[0] <= 7 }, want: "range 0:[5 6 7 8]"},
		"good end skipped":   {sizes: []int{8}, fails: func(m Mix) bool { return m[0] >= 4 }, skip: func(m Mix) bool { return m[0] == 0 }, want: "found 0:[4]"},
		"nothing passes":     {sizes: []int{8}, fails: func(Mix) bool { return true }, skip: func(m Mix) bool { return m[0] == 0 }, want: "range 0:[1]"},
		"excluded neighbour": {sizes: []int{8}, fails: func(m Mix) bool { return m[0] >= 4 }, forbidden: func(m Mix) bool { return m[0] == 3 }, want: "range 0:[3 4]"},
		// Axis 0 from its fifth release on needs axis 1 at its third.
		"needs a companion": {sizes: []int{6, 4}, fails: func(m Mix) bool { return m[0] >= 5 }, forbidden: func(m Mix) bool { return m[0] >= 4 && m[1] < 2 }, want: "found 0:[5] tied[1]"},
		"the companion":     {sizes: []int{6, 4}, fails: func(m Mix) bool { return m[1] >= 1 }, forbidden: func(m Mix) bool { return m[0] >= 4 && m[1] < 2 }, want: "found 1:[1]"},
		"locked in step":    {sizes: []int{4, 4, 4}, fails: func(m Mix) bool { return m[0] >= 2 }, forbidden: func(m Mix) bool { return m[0] != m[1] }, want: "found 0:[2] 1:[2] tied[0 1]"},
		"skipped off step":  {sizes: []int{2, 2}, fails: func(m Mix) bool { return m[0] == 1 }, skip: func(m Mix) bool { return m[0] != m[1] }, want: "range 0:[1] 1:[1] tied[0 1]"},
	} {
		check := func(t *testing.T, scores []float64) {
			space := Space{Sizes: c.sizes, Allowed: func(m Mix) bool { return c.forbidden == nil || !c.forbidden(m) }}
			space.Scores = scores
			r := mustSearch(t, space, func(_ context.Context, m Mix) (ProbeResult, error) {
				if !space.Allowed(m) {
					t.Errorf("ran the forbidden mix %v", m)
				}
				if c.skip != nil && c.skip(m) {
					return Untestable, nil
				}
				return verdict(c.fails(m)), nil
			}, Options{MaxProbes: 90})
			if got := summary(r); got != c.want || r.Stopped != nil {
				t.Errorf("got %q after %d probes (%v), want %q", got, r.Probes, r.Stopped, c.want)
			}
			if r.Outcome == record.Found && r.Confidence < DefaultConfidence {
				t.Errorf("found with confidence %v", r.Confidence)
			}
		}
		t.Run(name, func(t *testing.T) { check(t, nil) })
		t.Run(name+", halved", func(t *testing.T) { check(t, make([]float64, len(c.sizes))) })
	}
}

// A counter is the usual way to script a flake, and a search that alternates could fall in step with it.
func TestPeriodicFlakeBlamesNobody(t *testing.T) {
	for _, sizes := range [][]int{{2}, {3}, {8}, {64}, {2, 2}, {8, 8, 8}} {
		for period := 2; period <= 4; period++ {
			for phase := range period {
				for _, perMix := range []bool{false, true} {
					runs := map[string]int{}
					r := mustSearch(t, Space{Sizes: sizes}, steady(func(m Mix) bool {
						key := ""
						if perMix {
							key = fmt.Sprint(m)
						}
						runs[key]++
						return runs[key]%period == phase
					}), Options{MaxProbes: 300})
					if r.Outcome != record.BothFlaky {
						t.Errorf("sizes %v, every %d runs from %d, per mix %v: %s", sizes, period, phase, perMix, summary(r))
					}
				}
			}
		}
	}
}

func TestResumeRepeatsNothing(t *testing.T) {
	whole := mustSearch(t, Space{Sizes: []int{64, 64, 64}}, oneGuilty(3, 3, 0.6, 0).probe, Options{})
	w := oneGuilty(3, 3, 0.6, 0)
	var known []Observation
	for {
		r := mustSearch(t, Space{Sizes: w.sizes}, func(ctx context.Context, m Mix) (ProbeResult, error) {
			v, err := w.probe(ctx, m)
			known = append(known, Observation{Mix: m, Result: v})
			return v, err
		}, Options{MaxProbes: 5, Known: known})
		if r.Stopped == nil {
			if !w.right(r) || len(known) > whole.Probes+5 {
				t.Errorf("%s in %d probes; unbroken, %s in %d", summary(r), len(known), summary(whole), whole.Probes)
			}
			return
		}
		if !errors.Is(r.Stopped, ErrBudget) || r.Probes != 5 || !w.within(r) {
			t.Fatalf("after %d probes: %s, %v", len(known), summary(r), r.Stopped)
		}
	}
}

// within reports whether a range holds one of the changes that the failure needs.
func (w *world) within(r Result) bool {
	return r.Outcome == record.Range && slices.ContainsFunc(r.Culprits, func(c Culprit) bool { return slices.Contains(c.Candidates, w.truth[c.Axis]) })
}

func TestReusedResultsNarrowButNeverDecide(t *testing.T) {
	fails := steady(func(m Mix) bool { return m[0] >= 40 })
	for good, maxBuilds := range map[int]int{39: 6, 20: 12, 50: 16} {
		probe, built := counting(fails)
		known := []Observation{{Mix{good}, Good, true}, {Mix{good + 1}, Bad, true}}
		r := mustSearch(t, Space{Sizes: []int{64}}, probe, Options{Known: known})
		if got := summary(r); got != "found 0:[40]" || len(built) > maxBuilds {
			t.Errorf("told that %d was the last good: %s in %d builds", good, got, len(built))
		}
	}
}

func TestStops(t *testing.T) {
	space, down := Space{Sizes: []int{64}}, errors.New("down")
	fails := steady(func(m Mix) bool { return m[0] >= 40 })
	calls := 0
	r := mustSearch(t, space, func(ctx context.Context, m Mix) (ProbeResult, error) {
		if calls++; calls > 4 {
			return Bad, down
		}
		return fails(ctx, m)
	}, Options{})
	if !errors.Is(r.Stopped, down) || r.Probes != 4 || calls != 4+attempts*maxOutages {
		t.Errorf("outage: %v after %d probes and %d calls", r.Stopped, r.Probes, calls)
	}
	if r := mustSearch(t, space, fails, Options{Deadline: time.Now().Add(-time.Second)}); !errors.Is(r.Stopped, ErrBudget) || r.Probes != 0 {
		t.Errorf("deadline: %v after %d probes", r.Stopped, r.Probes)
	}
	if r := mustSearch(t, space, func(context.Context, Mix) (ProbeResult, error) { return Untestable, nil }, Options{}); !errors.Is(r.Stopped, ErrBadEnd) {
		t.Errorf("untestable bad end: %v", r.Stopped)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, _ := Axes(ctx, space, fails, Options{}); !errors.Is(r.Stopped, context.Canceled) {
		t.Errorf("cancelled: %v", r.Stopped)
	}
	if _, err := Axes(t.Context(), Space{Sizes: []int{2}, Scores: []float64{1, 1}}, fails, Options{}); err == nil {
		t.Error("too many scores were accepted")
	}
}

func TestPeriodicFailureIsFound(t *testing.T) {
	for culprit := 1; culprit < 16; culprit++ {
		for _, beat := range [][2]int{{2, 0}, {2, 1}, {3, 0}, {3, 1}} {
			runs := map[int]int{}
			r := mustSearch(t, Space{Sizes: []int{16}}, steady(func(m Mix) bool {
				runs[m[0]]++
				return m[0] >= culprit && runs[m[0]]%beat[0] == beat[1]
			}), Options{})
			if w := (world{truth: map[int]int{0: culprit}}); !w.right(r) {
				t.Errorf("culprit %d, beat %v: %s", culprit, beat, summary(r))
			}
		}
	}
}
