package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"faultline/internal/history"
	"faultline/internal/matrix"
	"faultline/internal/matrix/edit"
	"faultline/internal/record"
	"faultline/pipelines/bisect"
)

// fixFinder lists the edits that the state folder calls for. Each has the cells that are to prove it.
type fixFinder struct {
	*Project
	examples []*matrix.Example
	history  *history.History
	latest   []Cell
	// runsNothing leaves out the check that the file still has a cell, for which floating values are looked up.
	runsNothing bool
}

func (f fixFinder) all(ctx context.Context) []*record.Fix {
	return slices.Concat(f.remedies(ctx), f.lifts(ctx))
}

// canMend reports whether a bisect has an edit for a failure that fails a cell.
func canMend(b Bisect, c Cell) bool {
	if b.Outcome != record.Found || b.Edit == nil || b.Failure == nil {
		return false
	}
	isAbout := c.HasCause(b.Failure.CauseID()) && b.AnswersFor(c.ID)
	return isAbout && c.Status == record.Failed && !isAllowed(c, b.Failure)
}

// isWritten reports whether Fix makes edits of a kind. The others are left to a person.
func isWritten(action record.Action) bool {
	return action == record.Exclude || action == record.HoldPackages || action == record.PinValues
}

// remedies returns an edit for each finished bisect and each example that it answers for.
func (f fixFinder) remedies(ctx context.Context) (fixes []*record.Fix) {
	failing := slices.DeleteFunc(bisect.Failing(f.file, f.latest), func(c Cell) bool { return c.Status != record.Failed })
	bisects, _ := bisect.Past{History: f.history}.Stored(f.dir, &Run{Cells: failing})
	for _, b := range bisects {
		for _, example := range f.examples {
			cells := f.cellsOf(ctx, example, func(c Cell) bool { return canMend(b, c) })
			if len(cells) == 0 {
				continue
			}
			fix := f.remedy(ctx, b, example, cells)
			isSame := func(other *record.Fix) bool {
				return fix.Edit.Action == record.Revert && other.Edit.Target == fix.Edit.Target
			}
			if fix != nil && !slices.ContainsFunc(fixes, isSame) {
				fixes = append(fixes, fix)
			}
		}
	}
	return fixes
}

func isAllowed(c Cell, sought *record.Failure) bool {
	return !slices.ContainsFunc(c.AllFailures(), func(f record.Failure) bool { return f.CauseID() == sought.CauseID() && !f.Allowed })
}

// cellsOf returns the last results of those of an example's cells that are wanted, and that the file still has.
func (f fixFinder) cellsOf(ctx context.Context, example *matrix.Example, wanted func(Cell) bool) []Cell {
	cells := slices.DeleteFunc(slices.Clone(f.latest), func(c Cell) bool { return c.Example != example.Name || !wanted(c) })
	if len(cells) == 0 || f.runsNothing {
		return cells
	}
	present, err := f.pipeline.CellsByID(ctx, example.Name)
	if err != nil {
		return cells // the proof meets the same error, and reports it
	}
	return slices.DeleteFunc(cells, func(c Cell) bool {
		_, isPresent := present[c.ID]
		return !isPresent
	})
}

// remedy returns nil if the file already has the edit.
func (f fixFinder) remedy(ctx context.Context, b Bisect, example *matrix.Example, failing []Cell) *record.Fix {
	fix := &record.Fix{Status: record.FixPlanned, Edit: *b.Edit, Signature: b.Failure.CauseID(), Bisect: &b, Cells: idsOf(failing)}
	fix.Edit.Example = example.Name
	switch {
	case !isWritten(b.Edit.Action):
		fix.Status = record.FixAdvised
		return fix
	case b.Edit.Action == record.Exclude:
		fix.Entries = []string{edit.ExcludeEntry(b.Edit.Terms)}
		return fix
	}
	holds := slices.DeleteFunc(holdsFor(b, failing[0]), func(h matrix.Hold) bool {
		return slices.ContainsFunc(example.Holds, func(have matrix.Hold) bool { return have.Name == h.Name && have.At == h.At })
	})
	if len(holds) == 0 {
		return nil
	}
	fix.Edit.Action = record.HoldPackages
	for _, h := range holds {
		fix.Entries = append(fix.Entries, edit.HoldEntry(h))
	}
	// A hold is for the whole example, so it must not break a cell that passes today.
	others := f.cellsOf(ctx, example, func(c Cell) bool {
		changes := func(h matrix.Hold) bool { return h.Reaches(c) && !h.Has(h.VersionIn(c)) }
		return c.Status.IsGreen() && slices.ContainsFunc(holds, changes)
	})
	fix.Cells = append(fix.Cells, idsOf(others)...)
	return fix
}

// holdsFor returns the holds that make a bisect's edit for a failing cell.
func holdsFor(b Bisect, failing Cell) (holds []matrix.Hold) {
	for _, term := range b.Edit.Terms {
		h := matrix.Hold{Name: term.Axis, At: term.Values[0], Signature: b.Failure.CauseID(), Since: time.Now().UTC()}
		h.Value = failing.Requested[term.Axis]
		i := slices.IndexFunc(b.Culprits, func(c record.Culprit) bool { return c.Axis == term.Axis })
		if i >= 0 {
			h.Reason = fmt.Sprintf("%s breaks %s", shortHash(b.Culprits[i].FirstBad), cmp.Or(b.Failure.Test, failing.Example))
		}
		holds = append(holds, h)
	}
	return holds
}

func shortHash(version string) string {
	const digits = 12
	if record.IsHash(version) && len(version) > digits {
		return version[:digits]
	}
	return version
}

// lifts returns an edit for each group of holds that is liftable.
func (f fixFinder) lifts(ctx context.Context) (fixes []*record.Fix) {
	for _, example := range f.examples {
		for _, group := range example.HoldGroups() {
			fix := &record.Fix{Status: record.FixPlanned, Signature: group[0].Signature}
			fix.Edit = record.Edit{Action: record.Lift, Example: example.Name}
			for _, h := range group {
				fix.Holds = append(fix.Holds, h.Record(example.Name))
				fix.Edit.Terms = append(fix.Edit.Terms, record.Term{Axis: h.Name, Values: []string{h.At}})
			}
			fix.Holds = f.dir.Watched(fix.Holds)
			if fix.Holds[0].Status != record.HoldLiftable {
				continue
			}
			fix.Cells = idsOf(f.cellsOf(ctx, example, func(c Cell) bool {
				return c.Status.IsGreen() && slices.ContainsFunc(group, func(h matrix.Hold) bool { return h.Reaches(c) })
			}))
			if len(fix.Cells) == 0 {
				fix.Status = record.FixUnproven
				fix.Reason = "no cell that it reaches passes now, so none can show that it is not needed"
			}
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

func idsOf(cells []Cell) (ids []string) {
	for _, c := range cells {
		ids = append(ids, c.ID)
	}
	return ids
}
