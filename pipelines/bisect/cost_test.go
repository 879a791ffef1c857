package bisect

import (
	"slices"
	"strings"
	"testing"
	"time"

	"faultline/internal/record"
	"faultline/internal/state"
)

func TestDearBuildsAreReusedAndLowerTheConfidence(t *testing.T) {
	dir := state.Dir(t.TempDir())
	saysWhy := func(o outcome) bool {
		return slices.ContainsFunc(o.Notes, func(note string) bool { return strings.Contains(note, "the same builds") })
	}
	cheap := (&world{releases: 2, fails: steadily}).bisect(t, dir, 0)
	if !cheap.right || cheap.Builds != cheap.Probes || cheap.Confidence < DefaultConfidence || saysWhy(cheap) {
		t.Errorf("with cheap builds: %+v", cheap)
	}
	for name, w := range map[string]*world{
		"long builds": {releases: 2, fails: steadily, buildTime: time.Hour},
		"little time": {releases: 2, fails: steadily, buildTime: 5 * time.Minute, options: Options{MaxTime: 15 * time.Minute}},
	} {
		dear := w.bisect(t, dir, 0)
		if !dear.right || dear.Builds != 2 || dear.Confidence > 0.95 || !saysWhy(dear) {
			t.Errorf("with %s: %+v", name, dear)
		}
	}
}

// Once two builds of one release have disagreed, no repeat of a build could settle anything.
func TestBuildsThatDisagreeAreNeverReused(t *testing.T) {
	builds := 0
	onlyFirst := func(*run) bool {
		builds++
		return builds == 1
	}
	w := &world{releases: 2, badBuild: onlyFirst, buildTime: 20 * time.Minute, options: Options{MaxProbes: 15}}
	if o := w.bisect(t, state.Dir(t.TempDir()), 0); o.named || o.Builds != o.Probes {
		t.Errorf("it ended as %s, with %d probes on %d builds", o.Outcome, o.Probes, o.Builds)
	}
}

func TestSlowFailuresDrawTheProbesToTheGoodSide(t *testing.T) {
	dir := state.Dir(t.TempDir())
	failures := func(w *world) (n int) {
		for seed := range 20 {
			o := w.bisect(t, dir, seed)
			if !o.right {
				t.Fatalf("seed %d: %+v", seed, o)
			}
			// The probes that confirm are the same either way.
			seen := map[string]bool{}
			for _, p := range o.Trail {
				if p.Result == record.ProbeBad {
					seen[p.Values["release"]] = true
				}
			}
			n += len(seen)
		}
		return n
	}
	even := failures(&world{fails: steadily})
	slow := failures(&world{fails: steadily, failTime: time.Hour})
	if slow > even*3/4 {
		t.Errorf("%d releases failed where a failure is slow, and %d where it is not", slow, even)
	}
}

func TestLanesCancelProbesThatNoLongerMatter(t *testing.T) {
	w := &world{fails: steadily, failTime: time.Hour, options: Options{Lanes: 4}}
	var cancelled int
	for seed := range 10 {
		if o := w.bisect(t, state.Dir(t.TempDir()), seed); !o.right {
			t.Fatalf("seed %d: %+v", seed, o)
		}
		cancelled += w.cancelled
	}
	if cancelled == 0 {
		t.Error("every probe ran to its end")
	}
}
