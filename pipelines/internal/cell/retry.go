package cell

import (
	"context"
	"slices"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
)

// Run tests a cell of a matrix run. If it fails, it is tried again from a clean build, up to Retries times,
// unless all that still fails was foreseen. It applies no allow-failure rule to the result.
func (m *Machine) Run(ctx context.Context, cell matrix.Cell, pins Pins, folder string) record.Cell {
	t := m.Prepare(cell, pins, folder)
	defer t.Close()
	t.once = true
	result := t.Test(ctx)
	for range m.Retries {
		if cell.Allow(result, time.Now()).Status != record.Failed {
			break
		}
		t.Close()
		next := t.Test(ctx)
		if next.Status == "" {
			return next
		}
		result = withRetry(result, next)
	}
	t.checkHolds(&result)
	t.nameSkew(ctx, &result)
	return result
}

// withRetry adds another attempt to a cell that failed. A failure that one attempt has and the other is free of
// is flaky, and a cell with no other failure is flaky too.
func withRetry(result, next record.Cell) record.Cell {
	result.Attempts = next.Attempts
	result.Artifacts = append(result.Artifacts, next.Artifacts...)
	result.Seconds += next.Seconds
	result.CPUTime += next.CPUTime
	result.GPUTime += next.GPUTime
	nextPassed := next.Status.Passes()
	if !nextPassed && next.Status != record.Failed {
		return result
	}

	first := result.Results()
	second := next.Results()
	failures := slices.Clone(result.Failures)
	for i := range failures {
		if !failures[i].Flaky && (nextPassed || second.Passed(&failures[i])) {
			failures[i].Flaky = true
			result.Tests = next.Tests
			result.Env = next.Env
		}
	}
	// If nothing stands, the retry may have got further, and met what the first attempt never reached.
	gotFurther := !slices.ContainsFunc(failures, stands)
	listed := map[[2]string]bool{}
	for _, f := range failures {
		listed[[2]string{f.Test, f.Signature}] = true
	}
	for _, f := range next.Failures {
		if listed[[2]string{f.Test, f.Signature}] || first.Find(&f) >= 0 {
			continue
		}
		f.Flaky = f.Flaky || first.Passed(&f)
		if f.InTest || gotFurther {
			failures = append(failures, f)
		}
	}
	standing := slices.DeleteFunc(slices.Clone(failures), func(f record.Failure) bool { return f.Flaky })
	flaky := slices.DeleteFunc(failures, stands)
	if len(standing) == 0 {
		result.Status = record.Flaky
	}
	all := slices.Concat(standing, flaky)
	result.SetFailures(all[:min(len(all), record.MaxFailures)])
	return result
}

func stands(f record.Failure) bool { return !f.Flaky }
