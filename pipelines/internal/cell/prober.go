package cell

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"faultline/internal/record"
	"faultline/pipelines/internal/tracing"
)

// maxBuilds is how many builds are kept on the disk for probes that may be repeated.
const maxBuilds = 12

// Prober runs the probes of one bisect. It is safe for concurrent use. Close must follow.
type Prober struct {
	Machine *Machine
	Ends    Ends
	Folder  string // for logs and artifacts, relative to the state folder
	// Recorded are what the ends ran on, the bad one first; either may be nil. A tag on this machine may be older or newer.
	Recorded []*record.Env

	mu       sync.Mutex
	kept     []keptBuild    // those that no probe is using, the most recently used last
	prepared map[string]int // how many trials each ProbeSpec.Key has had
}

type keptBuild struct {
	key   string
	trial *Trial
}

// Probed is a cell as a probe ran it. It has its times even if it has no status.
type Probed struct {
	record.Cell
	Builds       int     // none if it tested an earlier probe's
	BuildSeconds float64 // the part of Seconds that came before the test
	// Refused has the packages of the probe's holds that a resolver refused, and Refusal its words.
	Refused []string
	Refusal string
}

// noteLack says of a probe that could not be given its files which of its holds are to blame.
func (p *Probed) noteLack(lack lacking, holds []record.Hold) {
	p.Env = nil // half of one would look as if the image had been lost
	p.Refused = nil
	for _, name := range lack.names {
		if slices.ContainsFunc(holds, func(h record.Hold) bool { return h.Name == name }) {
			p.Refused = append(p.Refused, name)
			p.Refusal = lack.reason
		}
	}
}

// Probe tests one cell between the ends. A cell that cannot be tested is `skipped`. An error is the infrastructure's.
func (p *Prober) Probe(ctx context.Context, spec ProbeSpec) (Probed, error) {
	ctx, span := tracing.StartProbe(ctx, p.Machine.Secrets, p.Ends.Cell(spec).Example.Name, spec.Values)
	result, err := p.probe(ctx, spec)
	traced := result.Cell
	if err != nil && ctx.Err() == nil {
		traced.Status = record.Error
		traced.Reason = err.Error()
	}
	span.End(traced)
	return result, err
}

func (p *Prober) probe(ctx context.Context, spec ProbeSpec) (Probed, error) {
	cell := p.Ends.Cell(spec)
	trial, err := p.trial(ctx, spec)
	if err != nil {
		result := Probed{Cell: cell.Record()}
		if errors.As(err, new(permanent)) {
			result.Status = record.Skipped
			result.Reason = err.Error()
			return result, nil
		}
		return result, err
	}
	defer p.keep(spec, trial)
	trial.tests = spec.Tests
	trial.choice = spec.Devices
	trial.limits = spec.Limits
	if spec.BuildOnly {
		trial.SkipTests()
	}
	before := trial.Builds()
	result := Probed{Cell: trial.Test(ctx)}
	result.Builds = trial.Builds() - before
	result.BuildSeconds = trial.buildSeconds
	if trial.refusal != nil && result.Env != nil {
		result.Refused = trial.refusedHolds(result.Env)
		result.Refusal = trial.refusal.Line
	}
	if trial.lacks != nil {
		result.noteLack(*trial.lacks, trial.env.Held)
	}
	switch result.Status { //nolint:exhaustive // the rest are verdicts
	case "":
		result.CPUTime = trial.result.CPUTime
		result.GPUTime = trial.result.GPUTime
		return result, ctx.Err()
	case record.Error:
		return result, fmt.Errorf("the infrastructure kept %s from a verdict: %s", cell, result.Reason)
	}
	return result, nil
}

// trial returns a new trial, or if the probe allows it the one that an earlier probe left.
func (p *Prober) trial(ctx context.Context, spec ProbeSpec) (*Trial, error) {
	if earlier := p.take(spec.Key()); earlier != nil {
		if spec.Reuse {
			return earlier, nil
		}
		earlier.Close()
	}
	cell, err := p.Machine.AsDefinedAt(ctx, spec.Pins.Project, p.Ends.Cell(spec))
	if err != nil {
		return nil, err
	}
	trial := p.Machine.Prepare(cell, spec.Pins, p.newFolder(spec.Key()))
	trial.isProbe = true
	trial.ends = p.Ends
	trial.recorded = p.Recorded
	if spec.Repeat && !spec.Reuse {
		// A cached step would give this build whatever was wrong with the last.
		trial.repeats = spec.moves
	}
	return trial, nil
}

// newFolder gives each trial a folder of its own, since two of one cell may run at once.
func (p *Prober) newFolder(key string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.prepared == nil {
		p.prepared = map[string]int{}
	}
	p.prepared[key]++
	if n := p.prepared[key]; n > 1 {
		key = fmt.Sprintf("%s-%d", key, n)
	}
	return filepath.Join(p.Folder, key)
}

// take returns the kept build of a probe's values, or nil.
func (p *Prober) take(key string) *Trial {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.kept, func(k keptBuild) bool { return k.key == key })
	if i < 0 {
		return nil
	}
	trial := p.kept[i].trial
	p.kept = slices.Delete(p.kept, i, i+1)
	return trial
}

// keep leaves a trial's build to a later probe. If the failure is in the build, only another build could show it.
func (p *Prober) keep(spec ProbeSpec, trial *Trial) {
	if spec.InBuild || trial.ready == nil {
		trial.Close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kept = append(p.kept, keptBuild{spec.Key(), trial})
	if len(p.kept) > maxBuilds {
		p.kept[0].trial.Close()
		p.kept = p.kept[1:]
	}
}

// Close throws the builds away.
func (p *Prober) Close() {
	for _, k := range p.kept {
		k.trial.Close()
	}
}
