package search

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"faultline/internal/record"
)

// confidences span what --confidence allows. The prior alone can reach the lowest ones.
var confidences = []float64{0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 0.99999}

func TestSteadyReleaseIsFoundAtAnyConfidence(t *testing.T) {
	for _, confidence := range confidences {
		for _, sizes := range [][]int{{2}, {3}, {9}, {2, 2}, {5, 3, 4}} {
			for axis, size := range sizes {
				for culprit := 1; culprit < size; culprit++ {
					w := &world{truth: map[int]int{axis: culprit}}
					r := mustSearch(t, Space{Sizes: sizes}, steady(w.broken), Options{Confidence: confidence})
					if !w.right(r) {
						t.Errorf("confidence %v, sizes %v, truth %v: %s", confidence, sizes, w.truth, summary(r))
					}
				}
			}
		}
	}
}

func TestEndsAreRunAtAnyConfidence(t *testing.T) {
	for _, confidence := range confidences {
		for _, sizes := range [][]int{{2}, {9}, {3, 3}} {
			for fails, want := range map[bool]record.Outcome{false: record.NotReproduced, true: record.BaselineFails} {
				end := make(Mix, len(sizes)) // the one that does not do as expected
				for axis, size := range sizes {
					if !fails {
						end[axis] = size - 1
					}
				}
				probe, built := counting(steady(func(Mix) bool { return fails }))
				known := slices.Repeat([]Observation{{Mix: end, Result: verdict(fails), Reused: true}}, 30)
				r := mustSearch(t, Space{Sizes: sizes}, probe, Options{Confidence: confidence, Known: known})
				if r.Outcome != want || !built[fmt.Sprint(end)] {
					t.Errorf("confidence %v, sizes %v: %s after running %v", confidence, sizes, summary(r), built)
				}
			}
		}
	}
}

// searchLine searches n commits, of which those from culprit on have the change.
func searchLine(t *testing.T, n, culprit, untestable int, fix bool, opts Options) Result {
	probe := func(_ context.Context, m Mix) (ProbeResult, error) {
		if m[0] == untestable {
			return Untestable, nil
		}
		return verdict((m[0] >= culprit) != fix), nil
	}
	return Commits(t.Context(), Graph{Parents: lineOf(n), Fix: fix}, probe, opts)
}

func TestSteadyCommitIsFoundAtAnyConfidence(t *testing.T) {
	for _, confidence := range confidences {
		for _, fix := range []bool{false, true} {
			for _, n := range []int{2, 3, 4, 12} {
				for culprit := 1; culprit < n; culprit++ {
					w := &world{truth: map[int]int{0: culprit}}
					where := fmt.Sprintf("confidence %v, fix %v, commit %d of %d", confidence, fix, culprit, n)
					r := searchLine(t, n, culprit, -1, fix, Options{Confidence: confidence})
					if !w.right(r) {
						t.Errorf("%s: %s", where, summary(r))
					}
					for _, end := range []int{0, n - 1} {
						known := []Observation{{Mix: Mix{end}, Result: Untestable}}
						r = searchLine(t, n, culprit, end, fix, Options{Confidence: confidence, Known: known})
						if !w.right(r) && !w.within(r) {
							t.Errorf("%s, with %d untestable: %s", where, end, summary(r))
						}
					}
				}
			}
		}
	}
}

func TestReusedResultsNeverClearTheCommits(t *testing.T) {
	for _, confidence := range confidences {
		for _, fix := range []bool{false, true} {
			for _, culprit := range []int{1, 8} {
				// Every commit between the ends is known, and they all did the same.
				var known []Observation
				for x := 1; x < 8; x++ {
					known = append(known, Observation{Mix: Mix{x}, Result: verdict((x >= culprit) != fix), Reused: true})
				}
				r := searchLine(t, 9, culprit, -1, fix, Options{Confidence: confidence, Known: known})
				if summary(r) != fmt.Sprintf("found 0:[%d]", culprit) {
					t.Errorf("confidence %v, fix %v, commit %d: %s", confidence, fix, culprit, summary(r))
				}
			}
		}
	}
}

func TestNoProbeRulesOutNothing(t *testing.T) {
	// Commits 4 and 5 are a side branch, which the last commit merges.
	g := Graph{Parents: [][]int{nil, {0}, {1}, {2}, {0}, {4}, {3, 5}}}
	probe := steady(func(Mix) bool { return true })
	for _, confidence := range confidences {
		opts := Options{Confidence: confidence, Deadline: time.Unix(1, 0)}
		commits := summary(Commits(t.Context(), g, probe, opts))
		if commits != "range 0:[1 2 3 4 5 6]" {
			t.Errorf("confidence %v, commits: %s", confidence, commits)
		}
		axes := summary(mustSearch(t, Space{Sizes: []int{3, 2}}, probe, opts))
		if axes != "range 0:[1 2] 1:[1]" {
			t.Errorf("confidence %v, axes: %s", confidence, axes)
		}
	}
}

func TestAFlakeIsRarelyBlamedInAShortRange(t *testing.T) {
	const searches = 20000 // enough to tell 0.75% from 1%
	for _, releases := range []int{2, 3} {
		named := 0
		for seed := range searches {
			w := &world{bad: 0.3, good: 0.3, rng: seeded(seed)}
			if mustSearch(t, Space{Sizes: []int{releases}}, w.probe, Options{}).Outcome == record.Found {
				named++
			}
		}
		if named > searches*9/1000 {
			t.Errorf("among %d releases, a culprit is named in %d of %d searches", releases, named, searches)
		}
	}
}
