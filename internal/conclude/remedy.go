package conclude

import (
	"maps"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/record"
)

// Tested is what probes, matrix runs and the history have shown of the cells of the bad end's example.
type Tested struct {
	Bad              matrix.Cell
	Passing, Failing []matrix.Cell // without and with the failure that is sought
}

// adviseRemedy gives the result an edit that avoids the culprits, and takes no cell out that is known to pass.
func (d *draft) adviseRemedy() {
	edit := remedy(d.found.Moves)
	tested := d.found.Tested
	if edit == nil || tested == nil {
		d.Edit = edit
		return
	}
	isForAxes := edit.Action == record.Exclude || edit.Action == record.PinValues
	isAdded := func(t record.Term) bool { return tested.Bad.Example.Axis(t.Axis) == nil }
	if isForAxes && (tested.Bad.Included() || slices.ContainsFunc(edit.Terms, isAdded)) {
		d.note("the failing value comes from `include`, which `exclude` and `values` do not reach; edit that entry")
		return
	}
	if edit.Action == record.PinValues {
		for i, term := range edit.Terms {
			edit.Terms[i].Kept = tested.keptBeside(term)
		}
	}
	if edit.Action == record.Exclude {
		terms, ok := tested.narrow(edit.Terms)
		if !ok {
			d.note("no one `exclude` entry takes out the failing cell and leaves those that pass")
			return
		}
		edit.Terms = terms
	}
	d.Edit = edit
}

// remedy makes one edit of those of the moves, or nil if there is no such edit.
func remedy(moves []Move) *record.Edit {
	var pin, exclude *record.Edit
	for _, m := range moves {
		switch {
		case m.Edit == nil:
			return nil
		case m.Edit.Action == record.PinValues:
			pin = join(pin, *m.Edit)
		case m.Edit.Action == record.Exclude:
			exclude = join(exclude, *m.Edit)
		default:
			return m.Edit
		}
	}
	switch {
	case pin == nil:
		return exclude
	case exclude != nil && moves[0].Tied: // one pin mends a combination, but axes that go together need one each
		return nil
	}
	return pin
}

func join(edit *record.Edit, more record.Edit) *record.Edit {
	if edit != nil {
		more.Terms = append(edit.Terms, more.Terms...)
	}
	return &more
}

// keptBeside returns the example's other values of a pinned axis, since `values` replaces them all. It leaves out those
// that have only been seen to fail.
func (t *Tested) keptBeside(pin record.Term) (kept []map[string]string) {
	for _, v := range t.Bad.Example.Axis(pin.Axis).Values {
		hasIt := func(c matrix.Cell) bool {
			other := c.Value(pin.Axis)
			return other != nil && other.Requested == v.Requested
		}
		onlyFails := slices.ContainsFunc(t.Failing, hasIt) && !slices.ContainsFunc(t.Passing, hasIt)
		if !onlyFails && !hasIt(t.Bad) && !slices.Contains(pin.Values, v.Requested) {
			kept = append(kept, written(t.Bad.File().Axis(pin.Axis), v))
		}
	}
	return kept
}

// written returns a value as an example lists it. It needs no attributes if it has those of the file's axis.
func written(shared *matrix.Axis, v *matrix.Value) map[string]string {
	fields := map[string]string{}
	if !maps.Equal(v.Attrs, shared.Lookup(v.Requested).Attrs) {
		maps.Copy(fields, v.Attrs)
	}
	switch {
	case v.Float == matrix.Branch:
		fields["branch"] = v.Requested
	case v.Float == matrix.Revision:
		fields["commit"] = v.Requested
	case v.Within != nil:
		fields["latest"] = strings.TrimPrefix(v.Requested, "latest:")
	default:
		fields["name"] = v.Requested
	}
	return fields
}
