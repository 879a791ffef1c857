package bisect

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
)

// A world is a simulated project on a simulated runner. Its probes take time on the clock of package synctest.
type world struct {
	releases  int           // 64 if zero
	tests     int           // in the suite, ten to a class; 0 is a script that names none
	buildTime time.Duration // a minute if zero
	failTime  time.Duration // that a run takes longer after the culprit
	options   Options
	paid      search.Paid // if it is set, the bad end comes from a run

	// badBuild reports whether a new build fails the sought test, and fails whether a run of any build does. Either
	// may be nil.
	badBuild func(r *run) bool
	fails    func(r *run) bool
	// others reports whether another test fails, and may be nil.
	others func(r *run) bool

	mu        sync.Mutex
	seed      uint64
	begun     map[int]uint64 // how many probes each release has had
	culprit   int
	phase     int          // a number from the seed, for worlds that have cycles
	built     map[int]bool // whether each release's last build is bad
	runs      int
	cancelled int
	ran       int // tests, in all runs
}

// A run is one run of the tests.
type run struct {
	*world
	broken bool // its release is the culprit or later
	number int  // from 0
	tests  []string
	rng    *rand.Rand // its own, so that the order in which lanes start does not matter
}

func (r *run) chance(p float64) bool { return r.rng.Float64() < p }

func steadily(r *run) bool { return r.broken }

const (
	soughtTest = "Class0.test3"
	testTime   = 2 * time.Second
)

func (w *world) suite() (names []string) {
	for i := range w.tests {
		names = append(names, fmt.Sprintf("Class%d.test%d", i/10, i%10))
	}
	return names
}

func (w *world) Probe(ctx context.Context, spec cell.ProbeSpec) (cell.Probed, error) {
	release, _ := strconv.Atoi(spec.Values["release"])
	w.mu.Lock()
	r := &run{world: w, broken: release >= w.culprit, tests: spec.Tests}
	w.begun[release]++
	r.rng = rand.New(rand.NewPCG(w.seed, w.scrambled(release)))
	if r.tests == nil {
		r.tests = w.suite()
	}
	var probed cell.Probed
	if _, isBuilt := w.built[release]; !isBuilt || !spec.Reuse {
		w.built[release] = w.badBuild != nil && w.badBuild(r)
		probed.Builds = 1
		probed.BuildSeconds = cmp.Or(w.buildTime, time.Minute).Seconds()
	}
	isBadBuild := w.built[release]
	// No two probes take quite the same time.
	seconds := (probed.BuildSeconds + testTime.Seconds()*float64(max(1, len(r.tests)))) * (1 + r.rng.Float64()/10)
	w.mu.Unlock()
	if r.broken {
		seconds += w.failTime.Seconds()
	}
	select {
	case <-time.After(durationOf(seconds)):
	case <-ctx.Done():
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if ctx.Err() != nil {
		w.cancelled++
		return probed, ctx.Err()
	}
	r.number = w.runs
	w.runs++
	w.ran += len(r.tests)
	probed.Cell = r.result(isBadBuild || w.fails != nil && w.fails(r))
	probed.Seconds = seconds
	return probed, nil
}

// scrambled returns a number for a release's latest probe. Close seeds would start with related draws.
func (w *world) scrambled(release int) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return (uint64(release)<<32 | w.begun[release]) * goldenRatio
}

func (r *run) result(fails bool) record.Cell {
	c := record.Cell{Status: record.Passed}
	var failures []record.Failure
	if r.world.tests == 0 && fails {
		failures = append(failures, record.Failure{Signature: "v2:a", Stage: record.StageTest})
	}
	var passed []string
	for _, name := range r.tests {
		if name == soughtTest && !fails || name != soughtTest && (r.others == nil || !r.others(r)) {
			passed = append(passed, name)
			continue
		}
		// The message, and with it the signature, is new each time.
		f := record.Failure{Signature: fmt.Sprint("v2:", r.rng.Int()), Kind: record.TestFailure, Stage: record.StageTest, Test: name, InTest: true}
		failures = append(failures, f)
	}
	if len(failures) > 0 {
		c.Status = record.Failed
		c.SetFailures(failures)
	}
	if r.world.tests > 0 {
		c.Tests = &record.Tests{Run: len(r.tests), Failed: len(failures), Passed: record.PackTests(passed)}
	}
	return c
}

// outcome is how a bisect of a world went.
type outcome struct {
	record.Bisect
	named, right bool
	tests        int // that were run
}

// bisect runs the driver on the world that a seed makes of w.
func (w *world) bisect(t *testing.T, dir state.Dir, seed int) (o outcome) {
	t.Helper()
	releases := cmp.Or(w.releases, 64)
	rng := rand.New(rand.NewPCG(uint64(seed), 7))
	w.seed = rng.Uint64()
	w.culprit = 1 + rng.IntN(releases-1)
	w.phase = rng.IntN(1000)
	w.begun = map[int]uint64{}
	w.built = map[int]bool{}
	w.runs = 0
	w.cancelled = 0
	w.ran = 0
	set := setOf(t, &counter{name: "release", size: releases})
	log := &probeLog{dir: dir, key: "key", Bisect: &state.Bisect{}}
	log.Result.Good = set.GoodEnd().Values
	log.Result.Bad = set.BadEnd().Values
	if w.paid != (search.Paid{}) {
		log.Bad = (&run{world: w, tests: w.suite(), rng: rng}).result(true)
		log.Result.Failure = log.Bad.Failure
		log.Scope = newScope(log.Bad.Failure, &log.Bad, nil)
	}
	log.save()
	synctest.Test(t, func(t *testing.T) {
		options := w.options
		options.MaxProbes = cmp.Or(options.MaxProbes, DefaultMaxProbes)
		d := newDriver(set, w, log, options)
		d.paid = w.paid
		found, blamed, err := d.find(t.Context(), set, DefaultConfidence)
		if err != nil {
			t.Fatal(err)
		}
		findings := conclude.Findings{Search: d.discounted(found)}
		for _, b := range blamed {
			findings.Moves = append(findings.Moves, b.Move)
		}
		o.Bisect, _ = conclude.Draw(log.Result, findings)
	})
	o.named = o.Outcome == record.Found
	o.right = o.named && o.Culprits[0].FirstBad == strconv.Itoa(w.culprit)
	o.tests = w.ran
	return o
}

// withTestsBefore reports whether a run has another test of the sought one's class, or with otherClass of another.
func (r *run) withTestsBefore(otherClass bool) bool {
	if otherClass {
		return slices.Contains(r.tests, "Class1.test0")
	}
	return slices.Contains(r.tests, "Class0.test0")
}
