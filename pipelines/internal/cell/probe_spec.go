package cell

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/gpu"
)

// ProbeSpec asks for one probe of a bisect. It is plain data.
type ProbeSpec struct {
	// Values names the probe, with a value for each thing that differs between the ends.
	Values map[string]string
	// Axes are set in this order, since the keys that `include` adds follow the axes.
	Axes []AxisValue
	Pins Pins
	held map[string]bool // the names in Pins.Env.Held

	// The rest says how it is run.

	// InBuild says that the failure that is sought comes before the test.
	InBuild bool
	// Tests are the only tests to run, named as failures or record.TestID name them. Nil runs all.
	Tests []string
	// BuildOnly ends it with the build, as `built`.
	BuildOnly bool
	// Repeat says that an earlier probe had the same values.
	Repeat bool
	// Reuse allows it to test the build of that probe.
	Reuse   bool
	Devices gpu.Choice
	Limits  Limits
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
		s.Pins.Env = &record.Env{}
	}
	return s.Pins.Env
}

// Hold gives the probe its holds of one package, in place of any that it has.
func (s *ProbeSpec) Hold(name string, holds ...record.Hold) {
	env := s.PinnedEnv()
	if s.held[name] {
		env.Held = slices.DeleteFunc(env.Held, func(h record.Hold) bool { return h.Name == name })
	}
	if s.held == nil {
		s.held = map[string]bool{}
	}
	s.held[name] = true
	env.Held = append(env.Held, holds...)
}

// moves reports whether a step may differ between the probes of a bisect.
func (s ProbeSpec) moves(step matrix.Step) bool {
	for _, b := range step.Values {
		if _, moved := s.Values[b.Axis.Name]; moved {
			return true
		}
	}
	return s.Pins.Project != "" || s.Pins.Env != nil
}
