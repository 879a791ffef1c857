package pipelines

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/internal/record"
	"faultline/pipelines/internal/inputs"
)

// Changed is ChangedFrom for cells that were chosen from the whole matrix.
func (p *Project) Changed(ctx context.Context, cells []matrix.Cell, ref string) ([]matrix.Cell, error) {
	everyCell := func(*matrix.File) (matrix.Selection, error) { return matrix.Selection{}, nil }
	cells, _, err := p.ChangedFrom(ctx, cells, ref, everyCell)
	return cells, err
}

// ChangedFrom keeps the examples of which a cell is new, or has other inputs, since the work tree's branch left ref.
// reselect makes the selection that gave the cells for the matrix file of that time. If it fails, every cell is new.
func (p *Project) ChangedFrom(
	ctx context.Context, cells []matrix.Cell, ref string, reselect func(*matrix.File) (matrix.Selection, error),
) (kept []matrix.Cell, warnings []string, err error) {
	base, err := p.Commit(ctx, ref)
	if err != nil {
		return nil, nil, err
	}
	base = p.workTree().ForkPoint(ctx, base)
	reader := p.inputReader()
	changes, err := reader.ChangesSince(ctx, base)
	if err != nil {
		return nil, nil, InputError{err}
	}
	before, failed := p.definedAt(ctx, base, changes, reselect)
	for _, err := range failed {
		warnings = append(warnings, fmt.Sprintf("--changed takes some cells as changed: at %s, %v", ref, err))
	}

	redefined := map[string]bool{}
	for _, c := range cells {
		name := c.Example.Name
		redefined[name] = redefined[name] || !p.isDefinedAs(c, before)
	}
	var edited memo.Map[string, bool]
	kept = slices.DeleteFunc(cells, func(c matrix.Cell) bool {
		spec, err := c.Spec()
		if err != nil || redefined[c.Example.Name] {
			return false
		}
		isEdited, _ := edited.Do(inputs.FilesKey(spec), func() (bool, error) {
			files, err := reader.List(ctx, spec, inputs.InPlace)
			return err != nil || files.ChangedBy(changes), nil //nolint:nilerr // the cell reports it
		})
		return !isEdited
	})
	return kept, warnings, nil
}

// isDefinedAs reports whether a cell is among the earlier ones, with the same definition and rules.
func (p *Project) isDefinedAs(c matrix.Cell, earlier map[string]record.Inputs) bool {
	spec, err := c.Spec()
	return err == nil && inputs.Defined(p.File, c, spec) == earlier[c.ID()]
}

// definedAt plans the matrix file of a commit, and returns what that defines of its cells' inputs, by ID. It also returns
// why floating values that have a version today have none there.
func (p *Project) definedAt(
	ctx context.Context, commit string, changes inputs.Changes, reselect func(*matrix.File) (matrix.Selection, error),
) (defined map[string]record.Inputs, failed []error) {
	old, err := p.fileAt(ctx, commit, changes)
	if err != nil {
		return nil, nil
	}
	selection, err := reselect(old)
	if err != nil {
		return nil, nil
	}
	failed = p.resolveAt(ctx, commit, changes, old, selection)
	plan, err := old.Plan(selection)
	if err != nil {
		return nil, failed
	}
	defined = make(map[string]record.Inputs, len(plan.Cells))
	for _, c := range plan.Cells {
		if spec, err := c.Spec(); err == nil {
			defined[c.ID()] = inputs.Defined(old, c, spec)
		}
	}
	return defined, failed
}

// fileAt returns the matrix file as a commit has it, as if it stood in today's place.
func (p *Project) fileAt(ctx context.Context, commit string, changes inputs.Changes) (*matrix.File, error) {
	path, err := filepath.EvalSymlinks(p.File.Abs())
	if err != nil {
		return nil, err
	}
	if changes.Redirects(p.File.Abs()) {
		return nil, fmt.Errorf("%s led to another file", p.File.Path)
	}
	return matrix.Parse(p.File.Path, []byte(p.workTree().Show(ctx, commit, path)))
}
