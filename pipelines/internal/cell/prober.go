package cell

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"faultline/internal/matrix"
	"faultline/internal/record"
)

// maxBuilds is how many builds are kept on the disk for probes that may be repeated.
const maxBuilds = 12

// ProbeSpec asks for one probe of a bisect. It is plain data.
type ProbeSpec struct {
	// Values names the probe, with a value for each thing that differs between the ends.
	Values map[string]string
	// Axes are set in this order, since the keys that `include` adds follow the axes.
	Axes []AxisValue
	Pins Pins
	// InBuild says that the failure that is sought comes before the test.
	InBuild bool
	// Tests are the only tests to run, named as failures or record.TestID name them. Nil runs all.
	Tests []string
}

// AxisValue is a release or a commit of an axis.
type AxisValue struct {
	Axis, Name string
	Commit     bool
	Release    string // what a commit counts as
}

// Key is short, and the same for all probes with the same values.
func (s ProbeSpec) Key() string {
	sum := sha256.Sum256(fmt.Append(nil, s.Values))
	return fmt.Sprintf("%x", sum[:4])
}

// PinnedEnv returns the environment that the probe is held to, for a suspect to add to.
func (s *ProbeSpec) PinnedEnv() *record.Env {
	if s.Pins.Env == nil {
		s.Pins.Env = &record.Env{Specs: map[string][]string{}, Packages: map[string][]string{}}
	}
	return s.Pins.Env
}

// Prober runs the probes of one bisect, one at a time. Close must follow.
type Prober struct {
	Machine *Machine
	Ends    Ends
	Folder  string // for logs and artifacts, relative to the state folder

	trials []*Trial // the most recently used last
	builds int
}

// Probe tests one cell between the ends, on an earlier probe's build if it has one. A cell that cannot be
// tested is `skipped`. An error is the infrastructure's.
func (p *Prober) Probe(ctx context.Context, spec ProbeSpec) (record.Cell, error) {
	cell := p.Ends.Cell(spec)
	trial, err := p.trial(ctx, cell, spec)
	if err != nil {
		result := cell.Record()
		if errors.As(err, new(permanent)) {
			result.Status = record.Skipped
			result.Reason = err.Error()
			return result, nil
		}
		return result, err
	}
	trial.tests = spec.Tests
	before := trial.Builds()
	result := trial.Test(ctx)
	p.builds += trial.Builds() - before
	if spec.InBuild {
		// Only another build could show the failure, and one test is enough to know that the cell passes.
		trial.Close()
		if result.Status == record.Passed {
			trial.SkipTests()
		}
	}
	switch result.Status { //nolint:exhaustive // the rest are verdicts
	case "":
		return result, ctx.Err()
	case record.Error:
		return result, fmt.Errorf("the infrastructure kept %s from a verdict: %s", cell, result.Reason)
	}
	return result, nil
}

// trial returns the trial that an earlier probe with the same values left, or a new one.
func (p *Prober) trial(ctx context.Context, cell matrix.Cell, spec ProbeSpec) (*Trial, error) {
	// Probes that differ only in their pins are one cell, so each has a folder of its own for its log.
	folder := filepath.Join(p.Folder, spec.Key())
	if i := slices.IndexFunc(p.trials, func(t *Trial) bool { return t.folder == folder }); i >= 0 {
		trial := p.trials[i]
		p.trials = append(slices.Delete(p.trials, i, i+1), trial)
		return trial, nil
	}
	cell, err := p.Machine.asDefinedAt(ctx, spec.Pins.Project, cell)
	if err != nil {
		return nil, err
	}
	if len(p.trials) == maxBuilds {
		p.trials[0].Close()
		p.trials = p.trials[1:]
	}
	trial := p.Machine.Prepare(cell, spec.Pins, folder)
	p.trials = append(p.trials, trial)
	return trial, nil
}

// Builds returns how many builds the probes have made.
func (p *Prober) Builds() int { return p.builds }

// Close throws the builds away.
func (p *Prober) Close() {
	for _, trial := range p.trials {
		trial.Close()
	}
}
