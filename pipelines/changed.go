package pipelines

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/tree"
)

// Changed keeps the cells of the examples whose files or definition differ from where the work tree's
// branch left ref.
func (p *Project) Changed(ctx context.Context, cells []matrix.Cell, ref string) ([]matrix.Cell, error) {
	base, err := p.Commit(ctx, ref)
	if err != nil {
		return nil, err
	}
	work := p.workTree()
	base = work.ForkPoint(ctx, base)
	names, err := work.ChangedSince(ctx, base)
	if err != nil {
		return nil, InputError{err}
	}
	var paths []string
	for _, name := range names {
		path := filepath.Join(work.Head(ctx).Root, name)
		if path != p.File.Abs() && !tree.Inside(string(p.State), path) {
			paths = append(paths, path)
		}
	}
	before := map[string]string{}
	text := work.Show(ctx, base, filepath.Base(p.File.Path))
	if old, err := matrix.Parse(p.File.Path, []byte(text)); err == nil { // or else every example is new
		for _, e := range old.Examples {
			before[e.Name] = e.Fingerprint()
		}
	}
	var seen memo.Map[string, bool]
	return slices.DeleteFunc(cells, func(c matrix.Cell) bool {
		spec, err := c.Spec()
		if err != nil {
			return false
		}
		inputs := append([]string{spec.Dir, cell.Dockerfile(p.File, spec)}, spec.Files...)
		changed, _ := seen.Do(fmt.Sprint(c.Example.Name, inputs), func() (bool, error) {
			now, _ := p.File.Example(c.Example.Name)
			return before[now.Name] != now.Fingerprint() || touches(paths, inputs), nil
		})
		return !changed
	}), nil
}

// touches reports whether a changed path is among the inputs, or is a submodule that holds one.
func touches(paths, inputs []string) bool {
	for _, input := range inputs {
		if input == "" {
			continue
		}
		for _, path := range paths {
			if tree.Inside(input, path) || tree.Inside(path, input) || tree.Matches([]string{input}, path) {
				return true
			}
		}
	}
	return false
}
