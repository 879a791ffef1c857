package app

import (
	"slices"

	"faultline/internal/record"
)

// ToWatch returns a cell of each example that has holds, whose runner suits a try without them.
func (r *Report) ToWatch() (cells []Cell) {
	for _, h := range r.Run.Holds {
		shown := ""
		if known := r.dir.Watch(h); known != nil {
			shown = known.Cell
		}
		candidates := slices.DeleteFunc(slices.Clone(r.Run.Cells), func(c Cell) bool { return c.Example != h.Example || !c.Status.IsGreen() })
		if len(candidates) > 0 {
			i := slices.IndexFunc(candidates, func(c Cell) bool { return c.ID == shown })
			cells = addForExample(cells, candidates[max(0, i)])
		}
	}
	return cells
}

// ToFix returns a cell of each example for which Fix may have something new to try, once the pending bisects and the tries
// without holds have run.
func (r *Report) ToFix() (cells []Cell) {
	proofs := r.dir.Proofs()
	toBisect := r.ToBisect()
	for _, c := range r.Run.Cells {
		hasUntriedEdit := func(b Bisect) bool {
			return canMend(b, c) && isWritten(b.Edit.Action) && standingProof(proofs, b.Failure.CauseID(), c.Example, *b.Edit) == nil
		}
		awaitsBisect := func(pending Cell) bool {
			return slices.ContainsFunc(pending.Failures, func(f record.Failure) bool { return c.HasCause(f.CauseID()) })
		}
		if c.Status != record.Failed {
			continue
		}
		if slices.ContainsFunc(r.Run.Bisects, hasUntriedEdit) || slices.ContainsFunc(toBisect, awaitsBisect) {
			cells = addForExample(cells, c)
		}
	}
	for _, c := range r.ToWatch() {
		cells = addForExample(cells, c)
	}
	return cells
}

// addForExample keeps one cell of each example: the first of those that need the most GPUs.
func addForExample(cells []Cell, c Cell) []Cell {
	i := slices.IndexFunc(cells, func(have Cell) bool { return have.Example == c.Example })
	if i < 0 {
		return append(cells, c)
	}
	if c.GPU > cells[i].GPU {
		cells[i] = c
	}
	return cells
}
