package matrix

import (
	"fmt"
	"slices"
)

// Selection says which cells a plan holds.
type Selection struct {
	Examples []*Example // none is all
	Rows     []Rule     // a cell matches one of these, if there are any
	Only     Rule       // and this
	Cover    int        // 0 is all
	MaxCells int
	Extremes bool // under Cover, keep the all-oldest and all-newest cells
}

func (f *File) selected(sel Selection) []*Example {
	examples := sel.Examples
	if len(examples) == 0 {
		examples = f.Examples
	}
	return slices.DeleteFunc(slices.Clone(examples), func(e *Example) bool {
		return !slices.ContainsFunc(sel.rules(), func(r Rule) bool { return r.admits(e) })
	})
}

// rules returns the selection as rules of which a cell must match one.
func (sel Selection) rules() []Rule {
	if len(sel.Rows) == 0 {
		return []Rule{sel.Only}
	}
	list := make([]Rule, len(sel.Rows))
	for i, row := range sel.Rows {
		list[i].terms = slices.Concat(row.terms, sel.Only.terms)
	}
	return list
}

// Set narrows the selection to cells with the given values, which the file need not list, and no profile
// need have.
func (f *File) Set(sel Selection, values []Assignment) (Selection, error) {
	sel.Rows = nil
	examples := f.selected(sel)
	sel.Only.terms = slices.Clone(sel.Only.terms)
	for i, a := range values {
		if !slices.Contains(f.Keys(), a.Key) {
			return sel, unknown("axis", a.Key, f.Keys())
		}
		if slices.ContainsFunc(values[:i], func(earlier Assignment) bool { return earlier.Key == a.Key }) {
			return sel, fmt.Errorf("%s is set twice", a.Key)
		}
		requested := a.Text
		for j, e := range examples {
			if k := slices.Index(e.Axes, e.Axis(a.Key)); k >= 0 {
				example := *e
				axis := *e.Axes[k]
				axis.Values = []*Value{axis.Lookup(a.Text)}
				example.Axes = slices.Clone(e.Axes)
				example.Axes[k] = &axis
				examples[j] = &example
				requested = axis.Values[0].Requested
			}
		}
		sel.Only.terms = append(sel.Only.terms, exactly(a.Key, requested))
	}
	if len(examples) > 0 {
		sel.Examples = examples
	}
	return sel, nil
}
