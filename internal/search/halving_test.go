package search

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"faultline/internal/record"
)

// TestProbesForOnePackage puts the culprit at each place in turn. With -v it prints the figures.
func TestProbesForOnePackage(t *testing.T) {
	for _, row := range []struct {
		scores string
		score  func(axis, culprit, packages int) float64
		most   map[int]float64 // probes, by the number of packages
	}{
		{"no", func(int, int, int) float64 { return 0 }, map[int]float64{60: 20, 500: 23}},
		{"useless", func(axis, culprit, _ int) float64 { return seeded(axis * culprit).ExpFloat64() }, map[int]float64{60: 21, 500: 24}},
		{"misleading", func(axis, culprit, packages int) float64 { // the three after it
			return float64(max(0, (culprit+packages-axis)%packages-(packages-4)))
		}, map[int]float64{60: 21, 500: 24}},
		{"good", func(axis, culprit, _ int) float64 { // it is one of four
			if axis/4 == culprit/4 {
				return 1
			}
			return 0
		}, map[int]float64{60: 17, 500: 17}},
	} {
		for _, packages := range []int{60, 500} {
			var probes sample
			for i := range max(packages, *seeds) {
				culprit := i % packages
				n := newNight(packages, map[int]int{culprit: 1 + i%newest})
				for axis := range packages {
					n.scores = append(n.scores, row.score(axis, culprit, packages))
				}
				r := n.bisect(t)
				if !n.right(r) || !r.Mended {
					t.Fatalf("%s scores: %s, mended %v, but the truth is %v", row.scores, summary(r), r.Mended, n.truth)
				}
				probes = append(probes, float64(r.Probes))
			}
			t.Logf("%d packages, %s scores: probes %.1f (most %v)", packages, row.scores, probes.mean(), slices.Max(probes))
			if slices.Max(probes) > row.most[packages] {
				t.Errorf("that is over %v", row.most[packages])
			}
		}
	}
}

func TestOneProvisionalAxisTakesTwoProbes(t *testing.T) {
	n := newNight(1, map[int]int{0: 1})
	if r := n.searchPackages(t, Options{Provisional: true}); !n.right(r) || r.Probes != 2 {
		t.Errorf("%s after %d probes", summary(r), r.Probes)
	}
}

func TestTwentyThousandPackages(t *testing.T) {
	n := newNight(20000, map[int]int{13333: 3})
	n.needs = [][2]int{{5, 19000}, {12000, 7}, {13333, 40}}
	n.logs = true
	if r := n.bisect(t); !n.right(r) || r.Probes > 40 {
		t.Errorf("%s after %d probes", summary(r), r.Probes)
	}
}

func BenchmarkPackages(b *testing.B) {
	for _, packages := range []int{500, 20000} {
		b.Run(fmt.Sprint(packages), func(b *testing.B) {
			for b.Loop() {
				newNight(packages, map[int]int{packages / 3: 3}).bisect(b)
			}
		})
	}
}

func TestOutcomesAmongMany(t *testing.T) {
	type rule = func(Mix) bool
	family := func(m Mix) bool { return m[7] != m[30] || m[30] != m[52] }
	for name, c := range map[string]struct {
		fails, refused rule
		ties           [][]int
		want           string
		mended         bool
	}{
		"a pair":               {fails: func(m Mix) bool { return m[13]+m[44] == 2 }, want: "found 13:[1] 44:[1]", mended: true},
		"three":                {fails: func(m Mix) bool { return m[0]+m[31]+m[58] == 3 }, want: "found 0:[1] 31:[1] 58:[1]", mended: true},
		"each is enough":       {fails: func(m Mix) bool { return m[13]+m[44] > 0 }, want: "range 13:[1] 44:[1] independent"},
		"an axis":              {fails: func(m Mix) bool { return m[59] >= 11 }, want: "found 59:[11]", mended: true},
		"an axis with another": {fails: func(m Mix) bool { return m[59] >= 11 && m[4] == 1 }, want: "found 4:[1] 59:[11]", mended: true},
		"it needs another":     {fails: func(m Mix) bool { return m[40] == 1 }, refused: func(m Mix) bool { return m[40] > m[9] }, want: "found 40:[1] tied[9]", mended: true},
		"another needs it":     {fails: func(m Mix) bool { return m[9] == 1 }, refused: func(m Mix) bool { return m[40] > m[9] }, want: "found 9:[1]"},
		"beside a family":      {fails: func(m Mix) bool { return m[31] == 1 }, refused: family, want: "found 31:[1]", mended: true},
		"in a family":          {fails: func(m Mix) bool { return m[30] == 1 }, refused: family, want: "range 30:[1] 52:[1] 7:[1] tied[7 30 52]"},
		"in a known family":    {fails: func(m Mix) bool { return m[30] == 1 }, refused: family, ties: [][]int{{7, 30}, {30, 52}}, want: "range 30:[1] 52:[1] 7:[1] tied[7 30 52]"},
		"in too wide a tie":    {fails: func(m Mix) bool { return m[30] == 1 }, ties: [][]int{upTo(40)}, want: "found 30:[1]", mended: true},
	} {
		for _, provisional := range []bool{false, true} {
			space := Space{Sizes: append(slices.Repeat([]int{2}, 59), 20), Ties: func() [][]int { return c.ties }}
			r := mustSearch(t, space, func(_ context.Context, m Mix) (ProbeResult, error) {
				if c.refused != nil && c.refused(m) {
					return Untestable, nil
				}
				return verdict(c.fails(m)), nil
			}, Options{Provisional: provisional, MaxProbes: 120})
			if summary(r) != c.want || r.Mended != c.mended || r.Stopped != nil {
				t.Errorf("%s, provisional %v: %q, mended %v, after %d probes (%v)", name, provisional, summary(r), r.Mended, r.Probes, r.Stopped)
			}
		}
	}
}

func TestSidesAreAsNearTheBadEndAsCanBeRun(t *testing.T) {
	for _, logs := range []bool{false, true} {
		n := newNight(60, map[int]int{9: 1})
		n.needs = [][2]int{{40, 9}, {23, 40}}
		n.logs = logs
		r := n.searchPackages(t, Options{Provisional: true})
		if !n.right(r) {
			t.Fatalf("logs %v: %s", logs, summary(r))
		}
		old := movedAxes(r.Culprits[0].Passing, slices.Repeat(Mix{1}, 60))
		if !slices.Equal(old, []int{9, 23, 40}) {
			t.Errorf("logs %v: the passing side has these at their old release: %v", logs, old)
		}
	}
}

func TestKnownTiesAreNotParted(t *testing.T) {
	for culprit := 40; culprit < 60; culprit++ {
		n := newNight(60, map[int]int{culprit: 1})
		for axis := range 20 {
			n.needs = append(n.needs, [2]int{axis, 39 - axis}, [2]int{39 - axis, axis})
			n.ties = append(n.ties, []int{axis, 39 - axis})
		}
		if r := n.bisect(t); !n.right(r) || n.refusals > 0 {
			t.Errorf("culprit %d: %s after %d refusals", culprit, summary(r), n.refusals)
		}
	}
}

func TestHalvingGivesUpWhenAllIsRefused(t *testing.T) {
	n := newNight(500, map[int]int{77: 1})
	for axis := range 500 {
		n.needs = append(n.needs, [2]int{axis, (axis + 1) % 500})
	}
	r := n.searchPackages(t, Options{Provisional: true})
	if !n.within(r) || len(r.Tied) != 500 || n.refusals > maxRefusedInGap || r.Stopped != nil {
		t.Errorf("%s with %d tied, after %d refusals (%v)", r.Outcome, len(r.Tied), n.refusals, r.Stopped)
	}
}

func TestLanesShortenHalving(t *testing.T) {
	rounds := map[int]float64{}
	for _, lanes := range []int{1, 4} {
		for culprit := 3; culprit < 500; culprit += 50 {
			synctest.Test(t, func(t *testing.T) {
				n := newNight(500, map[int]int{culprit: 1})
				n.lanes = lanes
				n.takes = time.Minute
				start := time.Now()
				if r := n.searchPackages(t, Options{Provisional: true}); !n.right(r) {
					t.Errorf("%d lanes, culprit %d: %s", lanes, culprit, summary(r))
				}
				rounds[lanes] += time.Since(start).Minutes() / 10
			})
		}
	}
	t.Logf("rounds of probes, by lanes: %.1f", []float64{rounds[1], rounds[4]})
	if rounds[4] > 0.7*rounds[1] {
		t.Error("four lanes save too little")
	}
}

// drawNight draws a steady failure that needs one or two packages, and a resolver that may refuse most mixes.
func drawNight(t *rapid.T) *night {
	packages := rapid.SampledFrom([]int{2, 5, 13, 40}).Draw(t, "packages")
	axis := rapid.IntRange(0, packages-1)
	n := newNight(packages, map[int]int{})
	for _, guilty := range rapid.SliceOfN(axis, 1, 2).Draw(t, "guilty") {
		n.truth[guilty] = 1
	}
	rng := seeded(rapid.Int().Draw(t, "resolver"))
	for range rapid.IntRange(0, packages).Draw(t, "needs") {
		need := [2]int{rng.IntN(packages), rng.IntN(packages)}
		n.needs = append(n.needs, need)
		if rng.IntN(4) == 0 {
			n.needs = append(n.needs, [2]int{need[1], need[0]})
		}
	}
	n.logs = rapid.Bool().Draw(t, "logs")
	n.ties = rapid.SliceOfN(rapid.SliceOfN(axis, 0, 9), 0, 2).Draw(t, "false ties")
	n.scores = rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0, 1, 50}), packages, packages).Draw(t, "scores")
	return n
}

// checkSound fails unless a result is a range that holds a culprit, or names only culprits, each seen from both sides.
func (n *night) checkSound(t *rapid.T, r Result) {
	if r.Outcome != record.Found {
		if !n.within(r) {
			t.Fatalf("%s misses %v", summary(r), n.truth)
		}
		return
	}
	named := slices.Clone(r.Tied)
	for _, c := range r.Culprits {
		named = append(named, c.Axis)
		alone := slices.Equal(c.Passing.advance(c.Axis), c.Failing)
		if n.truth[c.Axis] == 0 || !alone || !n.seen(c.Passing, Good) || !n.seen(c.Failing, Bad) {
			t.Fatalf("%s between %v and %v, but the truth is %v", summary(r), c.Passing, c.Failing, n.truth)
		}
	}
	for axis := range n.truth {
		if !slices.Contains(named, axis) {
			t.Fatalf("%s leaves out some of %v", summary(r), n.truth)
		}
	}
	reverted := slices.Repeat(Mix{1}, len(n.sizes))
	reverted[r.Culprits[0].Axis] = 0
	if r.Mended != (n.unmetNeed(reverted) < 0) || r.Mended != n.seen(reverted, Good) {
		t.Fatalf("%s, mended %v", summary(r), r.Mended)
	}
}

func TestRefusalsNeverYieldAWrongPackage(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		n := drawNight(rt)
		n.lanes = rapid.SampledFrom([]int{1, 1, 1, 3}).Draw(rt, "lanes")
		n.takes = time.Minute
		opts := Options{Provisional: rapid.Bool().Draw(rt, "provisional"), MaxProbes: 300}
		var r Result
		synctest.Test(t, func(t *testing.T) { r = n.searchPackages(t, opts) })
		if r.Stopped != nil || n.refusals > maxRefused+15 {
			rt.Fatalf("%v after %d probes, of which %d were refused", r.Stopped, r.Probes, n.refusals)
		}
		n.checkSound(rt, r)
	})
}

func TestHalvingResumesWhereItStopped(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		n := drawNight(rt)
		opts := Options{Provisional: rapid.Bool().Draw(rt, "provisional")}
		ties := slices.Clone(n.ties)
		whole := n.searchPackages(t, opts)
		n.ties = ties
		n.trail = nil

		opts.MaxProbes = rapid.IntRange(2, 9).Draw(rt, "budget")
		r := n.searchPackages(t, opts)
		for r.Stopped != nil {
			if !errors.Is(r.Stopped, ErrBudget) || r.Probes != opts.MaxProbes {
				rt.Fatalf("%v after %d probes", r.Stopped, r.Probes)
			}
			n.checkSound(rt, r)
			r = n.searchPackages(t, opts)
		}
		if summary(r) != summary(whole) || len(n.trail) > whole.Probes {
			rt.Fatalf("%s in %d probes; unbroken, %s in %d", summary(r), len(n.trail), summary(whole), whole.Probes)
		}
		if again := n.searchPackages(t, opts); again.Probes > 0 || summary(again) != summary(r) {
			rt.Fatalf("%s, and %d probes later %s", summary(r), again.Probes, summary(again))
		}
	})
}

// TestFlakyPackageFigures measures both searches together, among 60 packages. With -v it prints the figures.
func TestFlakyPackageFigures(t *testing.T) {
	for _, row := range []struct{ bad, good, leastRight float64 }{
		{0.9, 0, 95}, {0.7, 0, 95}, {0.5, 0, 95}, {0.3, 0, 90}, {1, 0.05, 95}, {0.5, 0.5, 0}, {0.3, 0.3, 0},
	} {
		var f figures
		for seed := range max(100, *seeds) {
			rng := seeded(seed)
			n := newNight(60, map[int]int{rng.IntN(60): 1 + rng.IntN(newest)})
			n.bad = row.bad
			n.good = row.good
			n.rng = rng
			f.add(&n.world, n.bisect(t), 0)
		}
		t.Logf("the bad side fails at %v and the good at %v: right %.2f%%, wrong %.2f%%, probes %.1f",
			row.bad, row.good, f.percent(f.right), f.percent(f.wrong), f.probes.mean())
		const allowed = 1 // percent
		luck := 3 * math.Sqrt(allowed*(100-allowed)/float64(f.runs))
		if f.percent(f.wrong) > allowed+luck || f.percent(f.right) < row.leastRight {
			t.Error("too few are right, or too many wrong")
		}
	}
}

// TestRefusedPackageFigures measures both searches together, among 60 packages of which some need another.
func TestRefusedPackageFigures(t *testing.T) {
	for _, row := range []struct {
		needs  int
		logs   bool
		probes float64
	}{{3, false, 25}, {3, true, 23}, {10, false, 38}, {10, true, 32}, {30, false, 80}, {30, true, 62}} {
		var f figures
		for seed := range max(20, *seeds) {
			rng := seeded(seed)
			n := newNight(60, map[int]int{rng.IntN(60): 1 + rng.IntN(newest)})
			n.logs = row.logs
			for range row.needs {
				n.needs = append(n.needs, [2]int{rng.IntN(60), rng.IntN(60)})
			}
			f.add(&n.world, n.bisect(t), 0)
		}
		t.Logf("%d needs, ties %v: right %.1f%%, probes %.1f (most %v)",
			row.needs, row.logs, f.percent(f.right), f.probes.mean(), slices.Max(f.probes))
		if f.wrong > 0 || f.percent(f.right) < 90 || f.probes.mean() > row.probes {
			t.Errorf("%d are wrong, or too few are right, or the probes are over %v", f.wrong, row.probes)
		}
	}
}
