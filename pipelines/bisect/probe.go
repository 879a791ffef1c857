package bisect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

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
	result, err := d.run(ctx, spec)
	if err != nil {
		return 0, err
	}
	result.Values = d.top.Values(spec)
	p := judge(result, spec, sought)
	if result.Status == record.Failed && maps.Equal(spec.Values, d.top.GoodEnd().Values) {
		p.Baseline = &result
	}
	d.log.add(p)
	d.probesLeft--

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
// its failure becomes the one.
func judge(result record.Cell, spec cell.ProbeSpec, sought *record.Failure) state.LoggedProbe {
	p := state.LoggedProbe{Probe: record.Probe{Values: result.Values, Result: record.ProbeUntestable, Log: result.Log}}
	switch unheld := spec.Pins.Unheld(result.Env); {
	case unheld != "": // it is a run of something else than was asked for
		p.Reason = unheld
	case result.Status == record.Passed, result.Status == record.Built && spec.InBuild:
		p.Result = record.ProbeGood
	case !result.Status.Fails():
		p.Reason = result.Reason
	case sought == nil:
		p.Result = record.ProbeBad
		p.Failure = result.Failure
	case sought.Same(result.Failure):
		p.Result = record.ProbeBad
	default:
		p.Stage = result.Failure.Stage
		p.Reason = fmt.Sprintf("another failure, %s: %s", result.Failure.Kind, result.Failure.Cause)
	}
	return p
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
		if ran.Example != stored.Bad.Example || ran.Env == nil || ran.Env.Source != stored.Source {
			continue
		}
		// If the image or the packages are suspects, only the bad end's run is known to have the bad end's.
		if badEnd.Pins.Env != nil && ran.Run != stored.Bad.Run {
			continue
		}
		p := record.Probe{Values: maps.Clone(badEnd.Values), Reused: true, Log: ran.Log}
		maps.Copy(p.Values, ran.Values)
		switch {
		case ran.Status == record.Passed:
			p.Result = record.ProbeGood
		case ran.Status.Fails() && stored.Result.Failure.Same(ran.Failure):
			p.Result = record.ProbeBad
		default:
			continue
		}
		repeat := slices.ContainsFunc(probes, func(other record.Probe) bool { return maps.Equal(other.Values, p.Values) })
		if _, inside := c.Locate(p.Values); inside && !repeat {
			probes = append(probes, p)
		}
	}
	return probes
}
