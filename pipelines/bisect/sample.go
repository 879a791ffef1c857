package bisect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"

	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

const (
	// luckyPass is the accepted chance that a mix with a flaky failure is taken to pass.
	luckyPass = 0.01
	// maxPasses bounds what that costs when the failure is rare.
	maxPasses = 20
	// maxFruitless is how often a sample may end in neither a pass nor the failure.
	maxFruitless = 2
)

// runCounts are the results of one mix.
type runCounts struct {
	passed, failed  int
	failedOtherwise int // in its tests, which may be a flake
	untestable      bool
}

func (r *runCounts) add(p record.Probe) {
	switch {
	case p.Result == record.ProbeGood:
		r.passed++
	case p.Result == record.ProbeBad:
		r.failed++
	case p.Reused, p.SetAside:
	case p.Stage == record.StageTest:
		r.failedOtherwise++
	default:
		r.untestable = true
	}
}

func countRuns(trail []record.Probe, values map[string]string) (runs runCounts) {
	for _, p := range trail {
		if maps.Equal(p.Values, values) {
			runs.add(p)
		}
	}
	return runs
}

// result is what the runs show, or "" if that takes another. A mix is good once it has passed so often.
func (r runCounts) result(passes int) record.ProbeResult {
	switch {
	case r.failed > 0:
		return record.ProbeBad
	case r.passed >= passes:
		return record.ProbeGood
	case r.untestable || r.failedOtherwise >= maxFruitless:
		return record.ProbeUntestable
	}
	return ""
}

// passesNeeded returns how often a mix must pass to be taken as free of the failure: once, if the failure is steady.
func passesNeeded(trail []record.Probe) int {
	byMix := map[string]runCounts{}
	for _, p := range trail {
		key := fmt.Sprint(p.Values)
		runs := byMix[key]
		runs.add(p)
		byMix[key] = runs
	}
	var passed, failed float64
	for _, runs := range byMix {
		if runs.failed > 0 {
			passed += float64(runs.passed)
			failed += float64(runs.failed)
		}
	}
	if passed == 0 {
		return 1
	}
	passRate := passed / (passed + failed)
	return min(maxPasses, int(math.Ceil(math.Log(luckyPass)/math.Log(passRate))))
}

// sample probes a mix until it has failed, or has passed often enough and at least so many times. What the trail has
// counts. This costs less than a search, and is enough to choose where to search.
func (d *driver) sample(ctx context.Context, set *suspect.Set, spec cell.ProbeSpec, passes int) (record.ProbeResult, error) {
	if set.Cell(spec).Excluded() != "" {
		return record.ProbeUntestable, nil
	}
	values := set.Values(spec)
	var outage error
	for fruitless := 0; ; {
		before := countRuns(d.log.Result.Trail, values)
		if result := before.result(max(passes, passesNeeded(d.log.Result.Trail))); result != "" {
			return result, nil
		}
		if fruitless == maxFruitless {
			return record.ProbeUntestable, outage
		}
		if d.probesLeft <= 0 || hasPassed(d.deadline) {
			return "", search.ErrBudget
		}
		_, outage = d.probe(ctx, spec)
		if errors.Is(outage, search.ErrBudget) || ctx.Err() != nil {
			return "", errors.Join(outage, ctx.Err())
		}
		if countRuns(d.log.Result.Trail, values) == before {
			fruitless++
		}
	}
}
