package cell

import (
	"cmp"
	"context"
	"maps"
	"reflect"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/inputs"
)

// Earlier is a result that a run may take over in place of running its cell.
type Earlier struct {
	Run    *record.Run
	Result record.Cell // it has an Env
}

// HoldsGreenPackages reports whether a cell is held to the packages that its steps got in its last green run.
func (p Pins) HoldsGreenPackages() bool {
	return p.LastGreen && p.Env != nil && len(p.Env.Resolved) > 0
}

// InputsOf returns the inputs that a cell has on this machine. From then on, its files are fixed.
func (m *Machine) InputsOf(ctx context.Context, c matrix.Cell, pins Pins) (record.Inputs, error) {
	if err := c.Unresolved(); err != nil {
		return record.Inputs{}, permanent{err}
	}
	spec, err := c.Spec()
	if err != nil {
		return record.Inputs{}, permanent{err}
	}
	source, err := m.source(ctx, spec, pins.Project)
	if err != nil {
		return record.Inputs{}, err
	}
	box := m.sandboxFor(spec)
	onHost := box != nil && !box.Engine.Traits().Images
	in, err := m.Inputs.Cell(ctx, c, spec, source.all, inputs.Mode{LastGreen: pins.LastGreen, OnHost: onHost})
	in.LastGreen = in.LastGreen || pins.HoldsGreenPackages()
	in.AnyOS = onHost && m.AnyOS && !isForThisOS(c, spec)
	if pins.Project != "" {
		in.Commit = "" // git has spoken of the work tree, and these are another commit's files
	}
	return in, err
}

// Mismatch says why a result from any machine does not hold for a cell here, as words that follow "is of". It is ""
// if the result holds.
func (m *Machine) Mismatch(ctx context.Context, c matrix.Cell, pins Pins, earlier Earlier) (string, error) {
	want, err := m.InputsOf(ctx, c, pins)
	if err != nil {
		return "", err
	}
	had, recorded := earlier.Run.Inputs[earlier.Result.ID]
	switch {
	case !maps.Equal(earlier.Result.Values, c.Record().Values):
		return "other versions", nil
	case !reflect.DeepEqual(earlier.Result.Env.Held, cmp.Or(pins.Env, &record.Env{}).Held):
		return "other versions of packages", nil
	case !recorded:
		return m.sourceMismatch(ctx, c, pins, earlier)
	case had.AnyOS && !m.AnyOS:
		return "another operating system", nil
	}
	return had.Mismatch(want, earlier.Result.Status), nil
}

// sourceMismatch is Mismatch for what the first release stored, which has only Env.Source to go by.
func (m *Machine) sourceMismatch(ctx context.Context, c matrix.Cell, pins Pins, earlier Earlier) (string, error) {
	spec, err := c.Spec()
	if err != nil {
		return "", err
	}
	source, err := m.SourceHash(ctx, c, spec, pins.Project)
	switch {
	case err != nil:
		return "", err
	case source != earlier.Result.Env.Source:
		return "other files or another definition", nil
	case earlier.Run.LastGreen && !pins.LastGreen:
		return "another --versions", nil
	}
	return "", nil
}

// LocalMismatch is Mismatch for a result from this machine, which must also have run the cell as it would now.
func (m *Machine) LocalMismatch(ctx context.Context, c matrix.Cell, pins Pins, earlier Earlier) (string, error) {
	if mismatch, err := m.Mismatch(ctx, c, pins, earlier); mismatch != "" || err != nil {
		return mismatch, err
	}
	spec, err := c.Spec()
	if err != nil {
		return "", err
	}
	if box := m.sandboxFor(spec); box == nil || box.Engine.Traits().Name != earlier.Result.Env.Engine {
		return "another engine", nil
	}
	want, err := m.InputsOf(ctx, c, pins)
	had, recorded := earlier.Run.Inputs[earlier.Result.ID]
	switch {
	case err != nil || !recorded:
		return "", err
	case had.Files != want.Files: // though git may see no difference, as when a submodule has been checked out since
		return "other files", nil
	case had.Variables != want.Variables:
		return "other environment variables", nil
	}
	return "", nil
}

// StopsAtBuild reports whether a cell whose build succeeds would end as `built` here.
func (m *Machine) StopsAtBuild(c matrix.Cell) bool {
	if m.BuildOnly {
		return true
	}
	trial := m.Prepare(c, Pins{}, "")
	return !m.Strict && trial.admit() == nil && trial.lacksGPU() != ""
}
