package bisect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/pipelines/internal/cell"
)

const (
	// maxRebuildTime is what a bisect may spend on building again what it has built before.
	maxRebuildTime = 30 * time.Minute
	// costStep is the unit of the durations by which probes are chosen, so that noise does not change their order.
	costStep = 5 * time.Second
)

// rebuildTime returns what may be spent on building again within a time limit, which is zero for none.
func rebuildTime(maxTime time.Duration) time.Duration {
	if maxTime == 0 {
		return maxRebuildTime
	}
	return min(maxRebuildTime, maxTime/4)
}

// charge adds a probe to the bisect's cost. A shared one is charged to the bisect that ran it.
func (d *driver) charge(a *attempt, ran cell.Probed) {
	now := time.Now()
	cost := record.Cost{Seconds: now.Sub(d.charged).Seconds()}
	d.charged = now
	if a.shared == nil {
		cost.CPUTime = ran.CPUTime
		cost.GPUTime = ran.GPUTime
		d.log.Result.Builds += ran.Builds
	}
	d.log.Result.Cost = d.log.Result.Plus(cost)
}

// usual are the median durations of a bisect's probes, in seconds. The tests' count once for each GPU.
type usual struct{ build, pass, fail float64 }

func (d *driver) usualTimes() usual {
	var builds, passes, failures []float64
	for _, p := range d.log.own() {
		test := p.TestSeconds * float64(max(1, len(p.Devices)))
		sameTests := p.Tests == len(testsOf(d.log.Scope))
		if isGood(p) && sameTests {
			passes = append(passes, test)
		}
		if isBad(p) && sameTests {
			failures = append(failures, test)
		}
		if p.Fresh {
			builds = append(builds, p.BuildSeconds)
		}
	}
	pass := median(passes)
	fail := median(failures)
	return usual{build: median(builds), pass: cmp.Or(pass, fail), fail: cmp.Or(fail, pass)}
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// costs tells the search what its next probe would take.
func (d *driver) costs() search.Costs {
	d.mu.Lock()
	defer d.mu.Unlock()
	inSteps := func(seconds float64) float64 { return durationOf(seconds).Truncate(costStep).Seconds() }
	times := d.usualTimes()
	costs := search.Costs{Build: inSteps(times.build), Pass: inSteps(times.pass), Fail: inSteps(times.fail)}
	if !d.buildsAreDear() {
		costs.Rebuild = costs.Build
	}
	return costs
}

// buildsAreDear reports whether a repeated probe must do with the build that is there.
func (d *driver) buildsAreDear() bool {
	var spent float64
	first := map[string]record.ProbeResult{}
	for _, p := range d.log.own() {
		name := fmt.Sprint(p.Values)
		earlier, isRepeat := first[name]
		switch {
		case !isGood(p) && !isBad(p):
		case !isRepeat:
			first[name] = p.Result
		case p.Fresh && p.Result != earlier:
			return false // the builds may be what differs, and only more of them can tell
		case p.Fresh:
			spent += p.BuildSeconds
		}
	}
	times := d.usualTimes()
	return times.build > max(times.pass, times.fail) && durationOf(spent+times.build) > d.rebuildTime
}

// discounted takes from the confidence of all searches what they owe to builds that were tested more than once.
func (d *driver) discounted(found search.Result) search.Result {
	found.BuildDoubt = min(d.buildDoubt, found.Confidence)
	found.Confidence -= found.BuildDoubt
	return found
}

func durationOf(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func roundSeconds(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }
