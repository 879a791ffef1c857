package bisect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

// probeLog is a bisect with the place where it is stored. If it cannot be, it goes on in memory.
type probeLog struct {
	*state.Bisect
	dir state.Dir
	key string
	err error // the first
}

func (l *probeLog) save() { l.err = cmp.Or(l.err, l.dir.SaveBisect(l.key, l.Bisect)) }

func (l *probeLog) add(p state.LoggedProbe) {
	l.err = cmp.Or(l.err, l.dir.LogProbe(l.key, l.Bisect, p))
}

func (l *probeLog) failure() error {
	if l.err != nil {
		return fmt.Errorf("cannot store the bisect: %w", l.err)
	}
	return nil
}

// probe runs one probe, and logs what it showed.
func (d *driver) probe(ctx context.Context, spec cell.ProbeSpec) (search.ProbeResult, error) {
	sought := d.log.Result.Failure
	spec.InBuild = sought != nil && sought.Stage != "" && sought.Stage != record.StageTest
	result, isShared := d.shared.take(spec)
	if !isShared {
		var err error
		if result, err = d.run(ctx, spec); err != nil {
			return 0, err
		}
		d.shared.give(spec, result)
	}
	p := d.judge(&result, spec, sought)
	p.Shared = isShared
	result.Values = p.Values
	isGoodEnd := maps.Equal(spec.Values, d.top.GoodEnd().Values)
	if isGoodEnd && result.Status == record.Failed && p.Result != record.ProbeGood {
		p.Baseline = &result
	}
	d.log.add(p)
	d.probesLeft--
	if isShared {
		return resultOf(p.Probe), nil
	}

	text := string(p.Result)
	if p.Reason != "" {
		text += ": " + p.Reason
	}
	d.emit(record.Event{Kind: record.EventProbe, Cell: &result, Text: text})
	return resultOf(p.Probe), nil
}

// run skips a cell that the matrix file excludes, unless it is an end, which has run before or was asked for.
func (d *driver) run(ctx context.Context, spec cell.ProbeSpec) (record.Cell, error) {
	isEnd := maps.Equal(spec.Values, d.top.GoodEnd().Values) || maps.Equal(spec.Values, d.top.BadEnd().Values)
	c := d.top.Cell(spec)
	if why := c.Excluded(); why != "" && !isEnd {
		skipped := c.Record()
		skipped.Status = record.Skipped
		skipped.Reason = why
		return skipped, nil
	}
	before := d.prober.Builds()
	result, err := d.prober.Probe(ctx, spec)
	d.log.Result.Builds += d.prober.Builds() - before
	return result, err
}

// judge compares a probe's result with the failure that is sought. If none is yet, this is the bad end, and
// one of its failures becomes the one.
func (d *driver) judge(result *record.Cell, spec cell.ProbeSpec, sought *record.Failure) state.LoggedProbe {
	p := state.LoggedProbe{Probe: record.Probe{Values: d.top.Values(spec), Result: record.ProbeUntestable, Log: result.Log}}
	passed := result.Status == record.Passed || result.Status == record.Flaky
	switch unheld := spec.Pins.Unheld(result.Env); {
	case unheld != "": // it is a run of something else than was asked for
		p.Reason = unheld
	case result.Status == record.Built && spec.InBuild:
		p.Result = record.ProbeGood
	case !passed && !result.Status.Fails():
		p.Reason = result.Reason
	case sought != nil:
		compare(&p.Probe, result, sought, &d.log.Good)
	case passed:
		p.Result = record.ProbeGood
	default:
		p.Failure = d.choose(*result, spec)
		p.Result = record.ProbeBad
		if p.Failure == nil {
			p.Result = record.ProbeUntestable
			p.Reason = "none of its failing tests matches --test; the first failure is " + cmp.Or(result.Failure.Test, result.Failure.Cause)
		}
	}
	return p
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

// failsOnlyAs reports whether all that fails in a cell are tests which fail at the good end too.
func failsOnlyAs(ran, goodEnd *record.Cell) bool {
	known := goodEnd.Results()
	isNew := func(f record.Failure) bool { return !f.Flaky && (!f.InTest || known.Find(&f) < 0) }
	return ran.Status.Fails() && !slices.ContainsFunc(ran.AllFailures(), isNew)
}

func resultOf(p record.Probe) search.ProbeResult {
	switch {
	case p.Result == record.ProbeGood:
		return search.Good
	case p.Result == record.ProbeBad:
		return search.Bad
	case p.Stage == record.StageTest:
		return search.Unrelated
	}
	return search.Untestable
}

// reusable returns what matrix runs showed of the mixes between the ends, on the files that the probes have.
func reusable(c *suspect.Case, past Past) (probes []record.Probe) {
	stored := c.Stored
	badEnd := c.BadEnd()
	for _, ran := range past.cells() {
		if ran.Example != stored.Bad.Example || !c.HadPresentProject(ran) {
			continue
		}
		// If the image or the packages are suspects, only the bad end's run is known to have the bad end's.
		if badEnd.Pins.Env != nil && ran.Run != stored.Bad.Run {
			continue
		}
		p := record.Probe{Values: maps.Clone(badEnd.Values), Reused: true, Log: ran.Log}
		maps.Copy(p.Values, ran.Values)
		repeat := slices.ContainsFunc(probes, func(other record.Probe) bool { return maps.Equal(other.Values, p.Values) })
		if _, inside := c.Locate(p.Values); !inside || repeat {
			continue
		}
		switch sought := stored.Result.Failure; {
		case sought == nil && ran.Status == record.Passed:
			p.Result = record.ProbeGood
		case sought != nil && isEvidence(&ran, sought):
			compare(&p, &ran, sought, &stored.Good)
		}
		if p.Result != "" {
			probes = append(probes, p)
		}
	}
	return probes
}

// isEvidence reports whether a matrix run's cell was tested, and did not have the failure only to lose it on a retry.
func isEvidence(ran *record.Cell, sought *record.Failure) bool {
	flaked := slices.ContainsFunc(ran.AllFailures(), func(f record.Failure) bool {
		return ran.StatusOf(&f) == record.Flaky && (!f.InTest || f.Test == sought.Test || f.Same(sought))
	})
	tested := ran.Status == record.Passed || ran.Status == record.Flaky || ran.Status.Fails()
	return tested && !flaked
}
