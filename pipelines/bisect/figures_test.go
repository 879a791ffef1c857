package bisect

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"faultline/internal/search"
	"faultline/internal/state"
	"faultline/internal/testenv"
)

var seeds = flag.Int("seeds", 100, "simulated bisects for each row of figures")

// figures are means over many bisects. The first three are percentages.
type figures struct {
	named, right, wrong    float64
	probes, tests, minutes float64
	mostProbes             int
}

func (f figures) String() string {
	return fmt.Sprintf("named %6.2f%%  right %6.2f%%  wrong %5.2f%%  probes %5.1f (most %d)  tests %6.1f  minutes %5.1f",
		f.named, f.right, f.wrong, f.probes, f.mostProbes, f.tests, f.minutes)
}

func measure(t *testing.T, w *world) (f figures) {
	t.Helper()
	dir := state.Dir(t.TempDir())
	share := 1 / float64(*seeds)
	for seed := range *seeds {
		o := w.bisect(t, dir, seed)
		switch {
		case o.right:
			f.right += 100 * share
		case o.named:
			f.wrong += 100 * share
		}
		f.probes += float64(o.Probes) * share
		f.tests += float64(o.tests) * share
		f.minutes += o.Seconds / 60 * share
		f.mostProbes = max(f.mostProbes, o.Probes)
	}
	f.named = f.right + f.wrong
	t.Log(f)
	return f
}

// mostWrong is the limit of 1% on wrong culprits. A short run may be over it by three standard errors.
func mostWrong() float64 {
	const enoughSeeds = 10000
	if *seeds >= enoughSeeds {
		return 1
	}
	return 1 + 3*math.Sqrt(1*99/float64(*seeds))
}

func inBadSpell(r *run) bool { return (r.number+r.phase)%15 < 5 }

// inRandomSpells returns spells that last five and ten runs on average.
func inRandomSpells() func(*run) bool {
	var bad bool
	return func(r *run) bool {
		switch {
		case r.number == 0:
			bad = r.chance(1.0 / 3)
		case bad:
			bad = !r.chance(1.0 / 5)
		default:
			bad = r.chance(1.0 / 10)
		}
		return bad
	}
}

func TestFiguresWithoutCulprit(t *testing.T) {
	threeInTen := func(r *run) bool { return r.chance(0.3) }
	for name, w := range map[string]*world{
		"bad builds":               {tests: 50, badBuild: threeInTen},
		"bad builds, no tests":     {badBuild: threeInTen},
		"bad builds, two releases": {releases: 2, badBuild: threeInTen},
		"bad builds, four lanes":   {tests: 50, badBuild: threeInTen, options: Options{Lanes: 4}},
		"spells":                   {tests: 50, fails: inBadSpell},
		"spells, no tests":         {fails: inBadSpell},
		"spells, two releases":     {releases: 2, fails: inBadSpell},
		"spells, four lanes":       {fails: inBadSpell, options: Options{Lanes: 4}},
		"random spells":            {fails: inRandomSpells()},
	} {
		t.Run(name, func(t *testing.T) {
			if f := measure(t, w); f.named > mostWrong() {
				t.Errorf("a culprit is named in %.1f%%", f.named)
			}
		})
	}
}

func TestFiguresWithCulprit(t *testing.T) {
	testenv.Slow(t)
	half := func(r *run) bool { return r.broken && r.chance(0.5) }
	for name, w := range map[string]*world{
		"the message varies":        {tests: 50, fails: steadily},
		"half the builds":           {tests: 50, badBuild: half},
		"half the builds, no tests": {badBuild: half},
		"half of eight tests":       {tests: 8, fails: half, others: half},
		"it needs its class":        {tests: 50, fails: func(r *run) bool { return r.broken && r.withTestsBefore(false) }},
		"it needs another class":    {tests: 50, fails: func(r *run) bool { return r.broken && r.withTestsBefore(true) }},
		"alone it never passes":     {tests: 50, fails: func(r *run) bool { return r.broken || !r.withTestsBefore(false) }},
	} {
		t.Run(name, func(t *testing.T) {
			if f := measure(t, w); f.right < 95 || f.wrong > mostWrong() {
				t.Errorf("the culprit is right in %.1f%%, and wrong in %.1f%%", f.right, f.wrong)
			}
		})
	}
}

func TestFiguresWithPaidEvidence(t *testing.T) {
	paid := search.Paid{GreenNights: 9, FailingCells: 2, NonePassed: true} // beside the two ends themselves
	f := measure(t, &world{releases: 2, tests: 50, fails: steadily, paid: paid})
	if f.right < 99.9 || f.mostProbes > 4 {
		t.Errorf("right in %.1f%%, with up to %d probes", f.right, f.mostProbes)
	}
}

func TestFiguresOfLanes(t *testing.T) {
	testenv.Slow(t)
	for _, tests := range []int{0, 50} {
		t.Run(fmt.Sprint(tests, " tests"), func(t *testing.T) {
			one := measure(t, &world{tests: tests, fails: steadily})
			four := measure(t, &world{tests: tests, fails: steadily, options: Options{Lanes: 4}})
			if four.right < 99.9 || four.minutes > one.minutes/2 {
				t.Errorf("four lanes are right in %.1f%%, and take %.1f minutes where one takes %.1f", four.right, four.minutes, one.minutes)
			}
		})
	}
}
