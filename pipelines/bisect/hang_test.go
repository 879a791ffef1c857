package bisect

import (
	"fmt"
	"testing"

	"faultline/internal/record"
	"faultline/internal/state"
)

func TestLimits(t *testing.T) {
	hang := &record.Failure{Kind: record.Timeout, Stage: record.StageTest}
	wrongSum := &record.Failure{Kind: record.TestFailure, Stage: record.StageTest}
	passedIn := func(seconds float64) record.Probe {
		return record.Probe{Result: record.ProbeGood, BuildSeconds: 100, TestSeconds: seconds}
	}
	stopped := record.Probe{Result: record.ProbeBad, StoppedAfter: 1}
	for name, c := range map[string]struct {
		sought         *record.Failure
		green          record.Cell
		trail, earlier []record.Probe
		want           string
	}{
		"nothing is sought yet":     {trail: []record.Probe{passedIn(60)}, want: "map[]"},
		"no pass is known":          {sought: hang, want: "map[]"},
		"the good end was not run":  {sought: hang, green: record.Cell{Status: record.Built, Seconds: 60}, want: "map[]"},
		"by the good end's run":     {sought: hang, green: record.Cell{Status: record.Passed, Seconds: 60}, want: "map[test:5m0s]"},
		"by the slowest pass":       {sought: hang, trail: []record.Probe{passedIn(90), passedIn(60)}, want: "map[test:7m30s]"},
		"a quick test":              {sought: hang, trail: []record.Probe{passedIn(1)}, want: "map[test:2m0s]"},
		"longer after each stop":    {sought: hang, trail: []record.Probe{passedIn(60)}, earlier: []record.Probe{stopped, stopped}, want: "map[test:20m0s]"},
		"never past the time-out":   {sought: hang, trail: []record.Probe{passedIn(1000)}, want: "map[]"},
		"a hang in the build":       {sought: &record.Failure{Kind: record.Timeout, Stage: record.StageBuild}, trail: []record.Probe{passedIn(1)}, want: "map[build:8m20s]"},
		"a hang in a setup step":    {sought: &record.Failure{Kind: record.Timeout, Stage: record.StageSetup}, trail: []record.Probe{passedIn(1)}, want: "map[]"},
		"beside another failure":    {sought: wrongSum, trail: []record.Probe{passedIn(1)}, want: "map[test:30s]"},
		"beside one that is slower": {sought: wrongSum, trail: []record.Probe{passedIn(1), {Result: record.ProbeBad, TestSeconds: 120}}, want: "map[test:10m0s]"},
	} {
		t.Run(name, func(t *testing.T) {
			set := setOf(t, &counter{name: "release"})
			log := &probeLog{Bisect: &state.Bisect{Result: record.Bisect{Failure: c.sought, Trail: c.trail}}}
			d := newDriver(set, nil, log, Options{})
			d.green = c.green
			if got := fmt.Sprint(d.limits(set.BadEnd(), c.earlier)); got != c.want {
				t.Errorf("the limits are %s, want %s", got, c.want)
			}
		})
	}
}
