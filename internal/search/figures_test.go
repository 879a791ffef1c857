package search

import (
	"context"
	"flag"
	"fmt"
	"testing"

	"faultline/internal/record"
)

var seeds = flag.Int("seeds", 30, "simulated searches for each row of TestFigures")

// figures sum up many searches.
type figures struct {
	runs, right, wrong int // wrong counts a found that names anything but the truth
	probes, maxProbes  int
	builds             int
	stated             float64 // the sum of the confidence of each found
}

func (f *figures) add(w *world, r Result, builds int) {
	f.runs, f.probes, f.maxProbes, f.builds = f.runs+1, f.probes+r.Probes, max(f.maxProbes, r.Probes), f.builds+builds
	if r.Outcome != record.Found {
		return
	}
	f.stated += r.Confidence
	if w.bad != w.good && w.right(r) {
		f.right++
	} else {
		f.wrong++
	}
}

func (f figures) share(n int) float64 { return float64(n) / float64(f.runs) }

func (f figures) String() string {
	return fmt.Sprintf("right %5.1f%%  wrong %4.1f%%  stated %.4f  probes %5.1f (most %d)  builds %4.1f",
		100*f.share(f.right), 100*f.share(f.wrong), f.stated/float64(max(f.right+f.wrong, 1)), f.share(f.probes), f.maxProbes, f.share(f.builds))
}

// counting wraps a probe to count the distinct mixes, each of which is a build.
func counting(probe Probe) (Probe, map[string]bool) {
	built := map[string]bool{}
	return func(ctx context.Context, mix Mix) (ProbeResult, error) {
		built[fmt.Sprint(mix)] = true
		return probe(ctx, mix)
	}, built
}

// TestFigures is the seeded benchmark behind docs/bisect.md. With -v it prints the figures.
func TestFigures(t *testing.T) {
	// A found may be wrong once in a hundred. The slack is for the luck of a small sample.
	honest := func(f figures) bool { return float64(f.wrong) <= 0.01*float64(f.right+f.wrong)+2 }
	for _, row := range []struct {
		name      string
		axes      int
		bad, good float64
		ok        func(figures) bool
	}{
		{"steady", 1, 1, 0, func(f figures) bool { return f.right == f.runs && f.maxProbes <= 15 }},
		{"six axes, steady", 6, 1, 0, func(f figures) bool { return f.right == f.runs && f.maxProbes <= 26 }},
		{"rate 0.9", 1, 0.9, 0, honest},
		{"rate 0.5", 1, 0.5, 0, func(f figures) bool { return honest(f) && f.share(f.right) >= 0.95 && f.share(f.probes) <= 48 }},
		{"rate 0.1", 1, 0.1, 0, honest},
		{"six axes, rate 0.5", 6, 0.5, 0, honest},
		{"steady over a flake of 0.05", 1, 1, 0.05, honest},
		{"0.9 at both ends", 1, 0.9, 0.9, func(f figures) bool { return f.share(f.wrong) <= 0.02 }},
		{"0.5 at both ends", 1, 0.5, 0.5, func(f figures) bool { return f.share(f.wrong) <= 0.02 }},
		{"0.1 at both ends", 1, 0.1, 0.1, func(f figures) bool { return f.share(f.wrong) <= 0.02 }},
		{"six axes, 0.5 at both ends", 6, 0.5, 0.5, func(f figures) bool { return f.share(f.wrong) <= 0.02 }},
	} {
		var f figures
		runs := *seeds
		if row.axes == 1 && row.bad != 0.1 { // the rows with targets are cheap, and need a fair sample
			runs = max(runs, 400)
		}
		for seed := range runs {
			w := oneGuilty(seed, row.axes, row.bad, row.good)
			probe, built := counting(w.probe)
			r := mustSearch(t, Space{Sizes: w.sizes}, probe, Options{MaxProbes: 2000})
			f.add(w, r, len(built))
		}
		t.Logf("%-28s %s", row.name, f)
		if !row.ok(f) {
			t.Errorf("%s misses its target", row.name)
		}
	}
}

// TestHunchFigures searches 256 commits with four suspects, among which the culprit is or is not.
func TestHunchFigures(t *testing.T) {
	const n = 257
	rows := map[string]figures{}
	for _, hunch := range []string{"off", "right", "misleading"} {
		var f figures
		for seed := range *seeds {
			rng := seeded(seed)
			picks := rng.Perm(n - 1)
			w := &world{truth: map[int]int{0: picks[0] + 1}, bad: 1, rng: rng}
			g := Graph{Parents: lineOf(n), Scores: make([]float64, n)}
			for _, x := range map[string][]int{"right": picks[:4], "misleading": picks[1:5]}[hunch] {
				g.Scores[x+1] = 1
			}
			probe, built := counting(w.probe)
			r := Commits(t.Context(), g, probe, Options{})
			f.add(w, r, len(built))
		}
		t.Logf("hunch %-11s %s", hunch, f)
		if rows[hunch] = f; f.right != f.runs {
			t.Errorf("with the hunch %s, %d of %d are right", hunch, f.right, f.runs)
		}
	}
	off, right, misleading := rows["off"], rows["right"], rows["misleading"]
	if right.share(right.builds) > 6 || misleading.share(misleading.builds) > off.share(off.builds)+4 {
		t.Error("a right hunch saves too little, or a misleading one costs too much")
	}
}
