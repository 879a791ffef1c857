package bisect

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"faultline/internal/panics"
	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
)

// An attempt is a probe that has begun.
type attempt struct {
	spec            cell.ProbeSpec
	values          map[string]string // as they are recorded
	goodEnd, badEnd bool              // both, if nothing that can be searched differs between the ends
	shared          *cell.Probed      // its result, if another bisect has run it
}

// probe runs one probe, and logs what it showed. It is safe for concurrent use.
func (d *driver) probe(ctx context.Context, spec cell.ProbeSpec) (search.ProbeResult, error) {
	a, err := d.begin(spec)
	if err != nil {
		return 0, err
	}
	var ran cell.Probed
	// A lane is a goroutine of its own, in which a panic would end the process.
	err = panics.Catch(func() (err error) {
		ran, err = d.run(ctx, a)
		return err
	})
	return d.end(a, ran, err)
}

// begin takes a probe from the budget, and decides how it is run.
func (d *driver) begin(spec cell.ProbeSpec) (*attempt, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	outOfTime := hasPassed(d.deadline)
	if d.probesLeft == 0 || outOfTime {
		return nil, search.ErrBudget
	}
	d.probesLeft--

	a := &attempt{values: d.top.Values(spec)}
	a.goodEnd = maps.Equal(spec.Values, d.top.GoodEnd().Values)
	a.badEnd = maps.Equal(spec.Values, d.top.BadEnd().Values)
	earlier := d.log.ownWith(a.values)
	isRunning := slices.ContainsFunc(d.running, func(other *attempt) bool { return maps.Equal(other.values, a.values) })
	sought := d.log.Result.Failure
	spec.InBuild = sought != nil && sought.Stage != "" && sought.Stage != record.StageTest
	// One test is enough to know that the cell passes.
	spec.BuildOnly = spec.InBuild && slices.ContainsFunc(earlier, isGood)
	spec.Repeat = len(earlier) > 0 || isRunning
	spec.Reuse = spec.Repeat && d.buildsAreDear()
	spec.Tests = testsOf(d.log.Scope)
	spec.Limits = d.limits(spec, earlier)
	if !spec.Devices.Insist {
		spec.Devices = d.chooseDevices(earlier)
	}
	a.spec = spec
	a.shared = d.shared.take(spec)
	d.running = append(d.running, a)
	return a, nil
}

// run skips a cell that the matrix file excludes, unless it is an end, which has run before or was asked for.
func (d *driver) run(ctx context.Context, a *attempt) (cell.Probed, error) {
	if a.shared != nil {
		return *a.shared, nil
	}
	c := d.top.Cell(a.spec)
	if why := c.Excluded(); why != "" && !a.goodEnd && !a.badEnd {
		skipped := c.Record()
		skipped.Status = record.Skipped
		skipped.Reason = why
		return cell.Probed{Cell: skipped}, nil
	}
	return d.prober.Probe(ctx, a.spec)
}

// end logs what a probe showed. One that was cancelled, or that the infrastructure failed, counts only in the cost.
func (d *driver) end(a *attempt, ran cell.Probed, err error) (search.ProbeResult, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.leave(a)
	for err == nil && d.awaitsEnds(a) {
		d.probeEnded.Wait()
	}
	d.charge(a, ran)
	if err != nil {
		d.probesLeft++
		return 0, err
	}
	if a.shared == nil {
		d.shared.give(a.spec, ran)
	}
	p := d.describe(a, ran)
	result := ran.Cell
	result.Values = p.Values
	if a.goodEnd && result.Status == record.Failed && !isGood(p.Probe) && !p.SetAside {
		p.Baseline = &result
	}
	if p.Result != record.ProbeUntestable {
		d.log.notePackages(a.spec, ran.Env)
	}
	d.log.add(p)
	if a.shared == nil {
		d.announce(p.Probe, &result)
	}
	return resultOf(p.Probe), nil
}

func (d *driver) leave(a *attempt) {
	d.running = slices.DeleteFunc(d.running, func(other *attempt) bool { return other == a })
	d.probeEnded.Broadcast()
}

// awaitsEnds reports whether a probe cannot be judged until that of an end has been, in another lane. The bad end
// shows what to look for, and both ends show which tests must be run.
func (d *driver) awaitsEnds(a *attempt) bool {
	scope := d.log.Scope
	isUnchecked := a.spec.Tests != nil && !isChecked(scope)
	switch {
	case d.log.Result.Failure == nil, isUnchecked && !scope.BadChecked:
		return !a.badEnd && slices.ContainsFunc(d.running, func(other *attempt) bool { return other.badEnd })
	case isUnchecked:
		return !a.goodEnd && slices.ContainsFunc(d.running, func(other *attempt) bool { return other.goodEnd })
	}
	return false
}

// describe returns the log's line for a probe.
func (d *driver) describe(a *attempt, ran cell.Probed) state.LoggedProbe {
	p := d.judge(a, &ran)
	p.Shared = a.shared != nil
	p.Fresh = ran.Builds > 0
	p.Tests = len(a.spec.Tests)
	p.BuildSeconds = roundSeconds(ran.BuildSeconds)
	p.TestSeconds = roundSeconds(ran.Seconds - ran.BuildSeconds)
	p.StoppedAfter = stoppedAfter(a.spec, &ran.Cell)
	p.Place = ran.Place()
	switch {
	case p.Failure != nil:
		p.Scope = newScope(p.Failure, &ran.Cell, nil)
	case a.spec.Tests != nil:
		p.Scope = checkScope(*d.log.Scope, a, &p.Probe, &ran.Cell)
	}
	return p
}

func (d *driver) announce(p record.Probe, result *record.Cell) {
	text := string(p.Result)
	if p.Reason != "" {
		text += ": " + p.Reason
	}
	shown := *result
	shown.Values = brief(result.Values, d.log.Result.Bad)
	d.emit(record.Event{Kind: record.EventProbe, Cell: &shown, Text: text})
}

// brief returns a probe's values for a line of progress. Of many packages, it keeps those that are not as at the bad end,
// or their number.
func brief(values, badEnd map[string]string) map[string]string {
	const shown = 3
	packages := slices.DeleteFunc(slices.Collect(maps.Keys(values)), func(name string) bool { return !record.IsPackage(name) })
	if len(packages) <= shown {
		return values
	}
	heldBack := slices.DeleteFunc(slices.Clone(packages), func(name string) bool { return values[name] == badEnd[name] })
	short := maps.Clone(values)
	maps.DeleteFunc(short, func(name, _ string) bool { return record.IsPackage(name) })
	if len(heldBack) == 0 || len(heldBack) > shown {
		short["held back"] = fmt.Sprintf("%d of %d", len(heldBack), len(packages))
		return short
	}
	for _, name := range heldBack {
		short[name] = values[name]
	}
	return short
}

// hasPassed reports whether a deadline is over. The zero time is no deadline.
func hasPassed(deadline time.Time) bool { return !deadline.IsZero() && time.Now().After(deadline) }
