package bisect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/pipelines"
)

// maxBuilds is how many builds are kept on the disk for probes that may be repeated.
const maxBuilds = 12

// build is the trial of one mix.
type build struct {
	*pipelines.Trial
	mix mix
}

// probe runs one mix, and stores what it showed.
func (q *inquiry) probe(ctx context.Context, m mix) (search.ProbeResult, error) {
	p := record.Probe{Values: q.space.values(m), Result: record.ProbeUntestable}
	result, err := q.test(ctx, m)
	switch {
	case errors.As(err, new(unfit)):
		p.Reason = err.Error()
	case err != nil:
		return 0, err
	default:
		if p.Reason = unheld(q.pins(m).Env, result.Env); p.Reason == "" {
			q.judge(&p, result)
		}
	}
	p.Log = result.Log
	if result.Status == record.Failed && maps.Equal(m, q.space.goodEnd()) {
		q.Baseline = &result
	}
	q.Result.Trail, q.Result.Probes, q.probes = append(q.Result.Trail, p), q.Result.Probes+1, q.probes+1
	q.Probed = time.Now().UTC()
	q.save()

	result.Values = p.Values
	text := string(p.Result)
	if p.Reason != "" {
		text += ": " + p.Reason
	}
	q.emit(record.Event{Kind: record.EventProbe, Cell: &result, Text: text})
	return verdictOf(p), nil
}

// test runs the cell of a mix. An error is the infrastructure's, unless it is an unfit.
func (q *inquiry) test(ctx context.Context, m mix) (record.Cell, error) {
	cell, pins := q.space.cell(m), q.pins(m)
	blank := cell.Record()
	isEnd := maps.Equal(m, q.space.goodEnd()) || maps.Equal(m, q.space.badEnd())
	if why := cell.Excluded(); why != "" && !isEnd {
		return blank, unfit{errors.New(why)}
	}
	var b *build
	if i := slices.IndexFunc(q.trials, func(b *build) bool { return maps.Equal(b.mix, m) }); i >= 0 {
		b = q.trials[i]
		q.trials = slices.Delete(q.trials, i, i+1)
	} else {
		if pins.Project != "" {
			var err error
			if cell, err = q.asDefinedAt(ctx, pins.Project, cell); err != nil {
				return blank, err
			}
		}
		// Mixes that differ only in their pins are one cell, so each has a folder of its own for its log.
		folder := filepath.Join("bisects", q.key, storeKey(fmt.Sprint(m))[:8])
		b = &build{q.runner.Prepare(cell, pins, folder), m}
	}
	if q.trials = append(q.trials, b); len(q.trials) > maxBuilds {
		q.trials[0].Close()
		q.trials = q.trials[1:]
	}

	before := b.Builds()
	result := b.Test(ctx)
	q.Result.Builds += b.Builds() - before
	if q.inBuild() && result.Status == record.Passed {
		b.SkipTests()
	}
	if q.inBuild() {
		b.Close() // only another build could show the failure
	}
	switch result.Status { //nolint:exhaustive // the rest are verdicts
	case "":
		return result, ctx.Err()
	case record.Error:
		return result, fmt.Errorf("the infrastructure kept %s from a verdict: %s", cell, result.Reason)
	}
	return result, nil
}

// inBuild reports whether the failure that is sought comes before the test.
func (q *inquiry) inBuild() bool {
	f := q.Result.Failure
	return f != nil && f.Stage != "" && f.Stage != record.StageTest
}

// judge compares a result with the failure that is sought. If none is yet, this is the bad end, and its
// failure becomes the one.
func (q *inquiry) judge(p *record.Probe, result record.Cell) {
	if q.Result.Failure == nil && result.Status.Fails() {
		q.Result.Failure = result.Failure
	}
	switch {
	case result.Status == record.Passed, result.Status == record.Built && q.inBuild():
		p.Result = record.ProbeGood
	case result.Status.Fails() && same(q.Result.Failure, result.Failure):
		p.Result = record.ProbeBad
	case result.Status.Fails():
		p.Stage, p.Reason = result.Failure.Stage, fmt.Sprintf("another failure, %s: %s", result.Failure.Kind, result.Failure.Cause)
	default:
		p.Reason = result.Reason
	}
}

func same(a, b *record.Failure) bool {
	return a != nil && b != nil && (a.Is(b.Signature) || b.Is(a.Signature))
}

func verdictOf(p record.Probe) search.ProbeResult {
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

// reuse takes in what matrix runs showed of the mixes between the ends, on the files that the probes have.
func (q *inquiry) reuse(past Past) {
	s := q.space
	pinned := slices.ContainsFunc(s.keys, func(k *key) bool { return k.kind == ofImage || k.kind == ofPackages })
	for _, c := range past.cells() {
		if c.Example != q.Bad.Example || c.Env == nil || c.Env.Source != q.Source || pinned && c.Run != q.Bad.Run {
			continue
		}
		p := record.Probe{Values: s.badEnd(), Reused: true, Log: c.Log}
		maps.Copy(p.Values, c.Values)
		switch {
		case c.Status == record.Passed:
			p.Result = record.ProbeGood
		case c.Status.Fails() && same(q.Result.Failure, c.Failure):
			p.Result = record.ProbeBad
		default:
			continue
		}
		repeat := slices.ContainsFunc(q.Result.Trail, func(other record.Probe) bool { return maps.Equal(other.Values, p.Values) })
		if _, inside := s.mixOf(p.Values); inside && !repeat {
			q.Result.Trail = append(q.Result.Trail, p)
		}
	}
}

func (q *inquiry) closeTrials() {
	for _, b := range q.trials {
		b.Close()
	}
}
