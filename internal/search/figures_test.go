package search

import (
	"context"
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"faultline/internal/record"
)

// documentedSeeds is how many searches each figure in docs/accuracy.md comes from.
const documentedSeeds = 2000

var seeds = flag.Int("seeds", 30, "the fewest simulated searches for each row of figures")

// sample has one value for each search.
type sample []float64

func (s sample) mean() float64 {
	var sum float64
	for _, v := range s {
		sum += v
	}
	return sum / float64(max(len(s), 1))
}

func (s sample) deviation() float64 {
	mean := s.mean()
	var squares sample
	for _, v := range s {
		squares = append(squares, (v-mean)*(v-mean))
	}
	return math.Sqrt(squares.mean())
}

// figures sum up many searches.
type figures struct {
	runs, right    int
	wrong          int // a found that names anything but the truth
	bothFail       int // flaky or baseline-fails
	probes, builds sample
	stated         sample // the confidence of each found
}

func (f *figures) add(w *world, r Result, builds int) {
	f.runs++
	f.probes = append(f.probes, float64(r.Probes))
	f.builds = append(f.builds, float64(builds))
	if r.Outcome == record.BothFlaky || r.Outcome == record.BaselineFails {
		f.bothFail++
	}
	if r.Outcome != record.Found {
		return
	}
	f.stated = append(f.stated, r.Confidence)
	if w.bad != w.good && w.right(r) {
		f.right++
	} else {
		f.wrong++
	}
}

func (f figures) percent(n int) float64 { return 100 * float64(n) / float64(f.runs) }

func (f figures) String() string {
	return fmt.Sprintf("right %6.2f%%  wrong %5.2f%%  both fail %6.2f%%  stated %.4f  probes %6.2f (most %v)  builds %5.2f",
		f.percent(f.right), f.percent(f.wrong), f.percent(f.bothFail),
		f.stated.mean(), f.probes.mean(), slices.Max(f.probes), f.builds.mean())
}

// documented is a row of figures in docs/accuracy.md. Change the two together.
type documented struct {
	right, wrong, bothFail float64 // percentages; bothFail is given only where both ends fail
	probes                 float64
	stated, most, builds   float64 // zero where the table has no such column
}

// check compares figures with the documented ones, in both directions, so that the page cannot go stale.
// The searches are the first few of the documented ones. A figure may therefore be off by its rounding and by
// three standard errors of such a sample, which shrink to nothing as the sample grows to all of them.
func (f figures) check(t *testing.T, want documented) {
	t.Helper()
	t.Log(f)
	luck := 3 * math.Sqrt(math.Abs(1/float64(f.runs)-1.0/documentedSeeds))
	near := func(name string, got, want, deviation, rounding float64) {
		t.Helper()
		if math.Abs(got-want) > luck*deviation+rounding+1e-9 {
			t.Errorf("%s is %.4g, but docs/accuracy.md says %v", name, got, want)
		}
	}
	share := func(name string, count int, want float64) {
		t.Helper()
		near(name, f.percent(count), want, math.Sqrt(want*(100-want)), 0.05)
	}
	share("right", f.right, want.right)
	share("wrong", f.wrong, want.wrong)
	near("probes", f.probes.mean(), want.probes, f.probes.deviation(), 0.05)
	if want.bothFail > 0 {
		share("both fail", f.bothFail, want.bothFail)
	}
	if want.builds > 0 {
		near("builds", f.builds.mean(), want.builds, f.builds.deviation(), 0.05)
	}
	if want.stated > 0 {
		near("stated confidence", f.stated.mean(), want.stated, f.stated.deviation(), 0.0005)
	}
	most := slices.Max(f.probes)
	if want.most > 0 && most > want.most && f.runs <= documentedSeeds {
		t.Errorf("a search took %v probes, but docs/accuracy.md says at most %v", most, want.most)
	}
}

// counting wraps a probe to count the distinct mixes, each of which is a build.
func counting(probe Probe) (Probe, map[string]bool) {
	built := map[string]bool{}
	return func(ctx context.Context, mix Mix) (ProbeResult, error) {
		built[fmt.Sprint(mix)] = true
		return probe(ctx, mix)
	}, built
}

// TestFigures is the seeded benchmark behind docs/accuracy.md. With -v it prints the figures.
func TestFigures(t *testing.T) {
	for _, row := range []struct {
		name      string
		axes      int
		bad, good float64
		runs      int // fewer where a search is slow
		want      documented
	}{
		{"steady", 1, 1, 0, 400,
			documented{right: 100, stated: 0.996, probes: 13.6, most: 15, builds: 8.0}},
		{"rate 0.9", 1, 0.9, 0, 400,
			documented{right: 99.95, wrong: 0.05, stated: 0.994, probes: 18.0, most: 46, builds: 8.9}},
		{"rate 0.5", 1, 0.5, 0, 400,
			documented{right: 99.2, wrong: 0.8, stated: 0.992, probes: 45.0, most: 134, builds: 11.8}},
		{"rate 0.1", 1, 0.1, 0, 100,
			documented{right: 83.2, wrong: 0.6, stated: 0.990, probes: 192.9, most: 535, builds: 13.5}},
		{"steady over a flake of 0.05", 1, 1, 0.05, 400,
			documented{right: 99.7, wrong: 0.2, stated: 0.995, probes: 18.7, most: 79, builds: 8.8}},
		{"six axes, steady", 6, 1, 0, 100,
			documented{right: 100, stated: 0.993, probes: 19.3, most: 22, builds: 12.2}},
		{"six axes, rate 0.5", 6, 0.5, 0, 100,
			documented{right: 99.6, wrong: 0.4, stated: 0.992, probes: 75.8, most: 193, builds: 19.6}},
		{"0.9 at both ends", 1, 0.9, 0.9, 400, documented{wrong: 0.1, bothFail: 99.9, probes: 7.2}},
		{"0.5 at both ends", 1, 0.5, 0.5, 400, documented{wrong: 0.8, bothFail: 99.2, probes: 9.0}},
		{"0.1 at both ends", 1, 0.1, 0.1, 200, documented{wrong: 0.5, bothFail: 83.3, probes: 35.7}},
		{"six axes, 0.5 at both ends", 6, 0.5, 0.5, 200, documented{wrong: 0.2, bothFail: 99.9, probes: 8.7}},
	} {
		t.Run(row.name, func(t *testing.T) {
			var f figures
			for seed := range max(row.runs, *seeds) {
				w := oneGuilty(seed, row.axes, row.bad, row.good)
				probe, built := counting(w.probe)
				r := mustSearch(t, Space{Sizes: w.sizes}, probe, Options{MaxProbes: 2000})
				f.add(w, r, len(built))
			}
			f.check(t, row.want)
		})
	}
}

// TestScoredCommitFigures searches 256 commits, of which four have a score.
func TestScoredCommitFigures(t *testing.T) {
	const n = 257
	for _, row := range []struct {
		name   string
		scored []int // places in a shuffle of the commits, in which the culprit is first
		want   documented
	}{
		{"no scores", nil, documented{right: 100, builds: 8.2, probes: 14.3}},
		{"with the culprit", []int{0, 1, 2, 3}, documented{right: 100, builds: 3.5, probes: 14.1}},
		{"without the culprit", []int{1, 2, 3, 4}, documented{right: 100, builds: 9.5, probes: 14.9}},
	} {
		t.Run(row.name, func(t *testing.T) {
			var f figures
			for seed := range max(100, *seeds) {
				rng := seeded(seed)
				shuffled := rng.Perm(n - 1)
				w := &world{truth: map[int]int{0: shuffled[0] + 1}, bad: 1, rng: rng}
				g := Graph{Parents: lineOf(n), Scores: make([]float64, n)}
				for _, place := range row.scored {
					g.Scores[shuffled[place]+1] = 1
				}
				probe, built := counting(w.probe)
				r := Commits(t.Context(), g, probe, Options{})
				f.add(w, r, len(built))
			}
			f.check(t, row.want)
		})
	}
}
