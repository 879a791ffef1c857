package bisect

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/resolved"
)

// judge compares a probe's result with the failure that is sought. If none is yet, one of the bad end's failures
// becomes the one.
func (d *driver) judge(a *attempt, ran *cell.Probed) state.LoggedProbe {
	result := &ran.Cell
	p := state.LoggedProbe{Probe: record.Probe{Values: a.values, Result: record.ProbeUntestable, Log: result.Log}}
	sought := d.log.Result.Failure
	passed := result.Status.Passes()
	missed, unheld := a.spec.Pins.Unheld(result.Env)
	switch {
	case isRefused(ran, a.spec, sought):
		p.Refused = ran.Refused
		p.Reason = "these versions cannot be had: " + ran.Refusal
	case unheld != "": // it is a run of something else than was asked for
		p.Refused = missed
		p.Reason = unheld
	case result.Status == record.Built && a.spec.InBuild:
		p.Result = record.ProbeGood
	case !passed && !result.Status.Fails():
		p.Reason = result.Reason
	case sought != nil && a.spec.Tests != nil:
		compareNarrow(&p.Probe, result, *sought, len(a.spec.Tests))
	case sought != nil:
		compare(&p.Probe, result, sought, &d.log.Good)
	case passed && a.badEnd && d.unusedPackage(result.Env) != "":
		p.Reason = "no step was seen to install " + d.unusedPackage(result.Env)
	case passed:
		p.Result = record.ProbeGood
	case !a.badEnd:
		setAside(&p.Probe, "it failed before the bad end had shown what to look for")
	default:
		p.Failure = d.choose(*result, a.spec)
		p.Picked = p.Failure != nil && len(result.AllFailures()) > 1
		p.Result = record.ProbeBad
		if p.Failure == nil {
			p.Result = record.ProbeUntestable
			p.Reason = "none of its failing tests matches --test; the first failure is " + cmp.Or(result.Failure.Test, result.Failure.Cause)
		}
	}
	return p
}

// unusedPackage returns a package that the user has moved between the ends and that a run lacks, or "". It is most
// likely misspelt, and twenty more passes would not say so.
func (d *driver) unusedPackage(ran *record.Env) string {
	for i, bad := range d.log.BadHolds {
		isThis := func(p record.Package) bool { return p.Name == bad.Name }
		if bad.Version != d.log.GoodHolds[i].Version && !slices.ContainsFunc(ran.Resolved, isThis) {
			return bad.Name
		}
	}
	return ""
}

// isRefused reports whether a probe ended because a resolver refused its holds. The failure that is sought may be a
// refusal too, but then it is of something else, such as a dependency that a release names and nobody has published.
func isRefused(ran *cell.Probed, spec cell.ProbeSpec, sought *record.Failure) bool {
	if len(ran.Refused) == 0 {
		return false
	}
	if sought == nil || ran.Results().Find(sought) < 0 {
		return true
	}
	return !sought.InTest && len(resolved.NamedIn(sought.Cause, spec.Pins.Env.Held)) > 0
}

func setAside(p *record.Probe, reason string) {
	p.Result = record.ProbeUntestable
	p.Stage = ""
	p.SetAside = true
	p.Reason = reason
}

// choose returns the failure of the bad end to seek: the first that the user asks for, or else that no rule allows.
func (d *driver) choose(result record.Cell, spec cell.ProbeSpec) *record.Failure {
	failures := result.AllFailures()
	if len(failures) > 1 {
		failures = d.top.Cell(spec).Allow(result, time.Now()).Failures
	}
	for _, f := range failures {
		if !f.Flaky && !f.Infra && (d.test == nil || d.test.Matches(f.Test)) {
			return &f
		}
	}
	return nil
}

// pickedFailures returns how many of the probes' failures make the failure look steadier than it may be. One test of
// several was picked because it failed, and a narrow probe of the bad end counts only if it fails.
func (d *driver) pickedFailures() (n int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.log.Picked {
		n++
	}
	if testsOf(d.log.Scope) != nil {
		n++
	}
	return n
}

// compare sets a probe's result by what a cell that was tested shows of the failure that is sought.
func compare(p *record.Probe, ran *record.Cell, sought *record.Failure, goodEnd *record.Cell) {
	results := ran.Results()
	other := results.Instead(sought)
	switch {
	case results.Find(sought) >= 0:
		p.Result = record.ProbeBad
	case results.Passed(sought), !sought.InTest && failsOnlyAs(ran, goodEnd):
		p.Result = record.ProbeGood
	case other != nil:
		p.Stage = other.Stage
		p.Reason = fmt.Sprintf("another failure, %s: %s", other.Kind, other.Cause)
	default:
		p.Reason = "the test " + sought.Test + " did not run"
	}
}

// compareNarrow is compare for a probe that was asked to run only a few tests. A filter that matches nothing lets a
// script succeed, so success alone is no pass.
func compareNarrow(p *record.Probe, ran *record.Cell, sought record.Failure, asked int) {
	sought.Among = asked
	compare(p, ran, &sought, nil)
	tests := cmp.Or(ran.Tests, &record.Tests{})
	namesPasses := tests.Passed != "" && tests.Unnamed == 0
	if p.Result == record.ProbeGood && !namesPasses && tests.Run < asked {
		p.Result = record.ProbeUntestable
		p.Reason = "nothing shows that the test " + sought.Test + " ran"
	}
}

// failsOnlyAs reports whether all that fails in a cell are tests which fail at the good end too.
func failsOnlyAs(ran, goodEnd *record.Cell) bool {
	known := goodEnd.Results()
	isNew := func(f record.Failure) bool { return !f.Flaky && (!f.InTest || known.Find(&f) < 0) }
	return ran.Status.Fails() && !slices.ContainsFunc(ran.AllFailures(), isNew)
}

func resultOf(p record.Probe) search.ProbeResult {
	sameBuild := !p.Fresh && !p.Reused
	switch {
	case isGood(p) && sameBuild:
		return search.GoodAgain
	case isGood(p):
		return search.Good
	case isBad(p) && sameBuild:
		return search.BadAgain
	case isBad(p):
		return search.Bad
	case p.SetAside:
		return search.Void
	case p.Stage == record.StageTest:
		return search.Unrelated
	}
	return search.Untestable
}
