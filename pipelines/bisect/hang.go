package bisect

import (
	"slices"
	"time"

	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// A step that takes several times as long as it does where it ends is taken to hang, and is stopped before the
// example's time-out. It may only be slow, so a probe that was stopped gets longer when it is repeated.

// patience says how long a step may run.
type patience struct {
	least  time.Duration
	growth time.Duration // the factor for each time that the same probe was stopped
}

// hangFactor is how many times its usual duration a step may take.
const hangFactor = 5

// forOtherFailure allows for a version whose downloads are not cached yet. A probe that is stopped is untestable.
var forOtherFailure = patience{least: 30 * time.Second, growth: 4}

// forHang is the patience when the hang is what is sought. A probe that is stopped is then bad, so this goes by the
// time-out too, which says what the example's author takes for a long time.
func forHang(timeout time.Duration) patience {
	return patience{least: max(timeout/30, 5*time.Second), growth: 2}
}

// isHang reports whether a failure is a step that Faultline stopped. One that stopped itself has an exit code.
func isHang(f record.Failure) bool { return f.Kind == record.Timeout && !f.InTest && f.ExitCode == 0 }

// limits returns when to stop a probe that these earlier ones had the values of.
func (d *driver) limits(spec cell.ProbeSpec, earlier []record.Probe) cell.Limits {
	sought := d.log.Result.Failure
	example, err := d.top.Cell(spec).Spec()
	if sought == nil || err != nil {
		return nil
	}
	stage := record.StageTest
	wait := forOtherFailure
	if isHang(*sought) {
		stage = sought.Stage
		wait = forHang(example.Timeout)
	}
	usual := d.longest(stage, isGood, &d.green)
	if usual > 0 && !isHang(*sought) { // the failure may take longer to show than a pass
		usual = max(usual, d.longest(stage, isBad, &d.log.Bad))
	}
	if usual == 0 || stage.Before(record.StageBuild) { // a setup step's usual time is that of its cache
		return nil
	}
	limit := max(hangFactor*usual, wait.least).Round(time.Second)
	for _, p := range earlier {
		if p.StoppedAfter > 0 && limit < example.Timeout {
			limit *= wait.growth
		}
	}
	if limit >= example.Timeout {
		return nil
	}
	return cell.Limits{stage: limit}
}

// longest returns the most that a stage took in the probes on one side, or else all that the run of that side's end
// took. It is zero if neither is known.
func (d *driver) longest(stage record.Stage, onSide func(record.Probe) bool, end *record.Cell) time.Duration {
	var seconds float64
	for _, p := range d.log.own() {
		switch {
		case !onSide(p):
		case stage == record.StageTest:
			seconds = max(seconds, p.TestSeconds)
		default:
			seconds = max(seconds, p.BuildSeconds)
		}
	}
	if seconds == 0 && end.Status != record.Built {
		seconds = end.Seconds
	}
	return durationOf(seconds)
}

// stoppedAfter returns the limit that stopped a probe, in seconds, or zero.
func stoppedAfter(spec cell.ProbeSpec, ran *record.Cell) float64 {
	failures := ran.AllFailures()
	i := slices.IndexFunc(failures, isHang)
	if i < 0 {
		return 0
	}
	return spec.Limits[failures[i].Stage].Seconds()
}
