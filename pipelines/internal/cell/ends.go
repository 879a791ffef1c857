package cell

import (
	"context"
	"os"
	"slices"

	"faultline/internal/matrix"
	"faultline/pipelines/internal/inputs"
)

// Ends are the two cells between which a bisect searches.
type Ends struct{ Good, Bad matrix.Cell }

// Cell returns the bad cell with a probe's axes.
func (e Ends) Cell(spec ProbeSpec) matrix.Cell {
	cell := e.Bad
	for _, want := range spec.Axes {
		if have := cell.Value(want.Axis); have != nil && have.Name != want.Name {
			cell = cell.With(want.Axis, e.value(want))
		}
	}
	return cell
}

// value prefers an end's own value, which has its attributes.
func (e Ends) value(want AxisValue) *matrix.Value {
	for _, end := range []matrix.Cell{e.Bad, e.Good} {
		if v := end.Value(want.Axis); v.Name == want.Name {
			return v
		}
	}
	i := slices.IndexFunc(e.Bad.Values, func(b matrix.Binding) bool { return b.Axis.Name == want.Axis })
	if want.Commit {
		return e.Bad.Values[i].Axis.Commit(want.Name, want.Release)
	}
	return e.Bad.Values[i].Axis.Release(want.Name)
}

// commitsOf returns those of an axis's values at the ends that are commits.
func (e Ends) commitsOf(axis string) (commits []string) {
	for _, end := range []matrix.Cell{e.Bad, e.Good} {
		if v := end.Value(axis); v != nil && v.IsCommit() {
			commits = append(commits, v.Name)
		}
	}
	return commits
}

// AsDefinedAt returns the cell as the matrix file of a project commit defines it, since a change to a
// script or a pin in that file is the project's too. The error is permanent if that file cannot give the cell.
func (m *Machine) AsDefinedAt(ctx context.Context, commit string, cell matrix.Cell) (matrix.Cell, error) {
	if commit == "" {
		return cell, nil
	}
	_, moved, err := m.pathsAt(ctx, commit)
	if err != nil {
		return cell, err
	}
	text, err := os.ReadFile(moved(m.File.Abs()))
	if err != nil {
		return cell, nil //nolint:nilerr // the file is not kept in git, so the present one stands
	}
	file, err := matrix.Parse(m.File.Path, text)
	if err != nil {
		return cell, permanentf("the matrix file of this commit has mistakes")
	}
	for _, secret := range file.Secrets() {
		if !slices.Contains(m.File.Secrets(), secret) { // it would not be masked in the logs
			return cell, permanentf("the matrix file of this commit asks for the secret %s", secret)
		}
	}
	cell, err = file.Redefine(cell)
	if err != nil {
		return cell, permanent{err}
	}
	return cell, nil
}

// DefinitionAt returns the Definition among a cell's inputs, as the matrix file of a project commit has it, or with no
// commit the present file.
func (m *Machine) DefinitionAt(ctx context.Context, commit string, cell matrix.Cell) (string, error) {
	cell, err := m.AsDefinedAt(ctx, commit, cell)
	if err != nil {
		return "", err
	}
	spec, err := cell.Spec()
	if err != nil {
		return "", err
	}
	return inputs.Defined(cell.File(), cell, spec).Definition, nil
}
