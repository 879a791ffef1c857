package matrix

import (
	"slices"

	"faultline/internal/version"
)

// NeedsRelease reports whether anything depends on the release that a commit of the axis counts as.
// Finding it takes the repository's history.
func (f *File) NeedsRelease(axis *Axis, sel Selection) bool {
	rules := sel.rules()
	for _, e := range f.Examples {
		rules = append(rules, e.exclusions()...)
		for _, a := range e.allow {
			rules = append(rules, a.When)
		}
	}
	return slices.ContainsFunc(axis.listed, func(v *Value) bool { return v.Float == Fixed && len(v.Attrs) > 0 }) ||
		slices.ContainsFunc(rules, func(r Rule) bool {
			return slices.ContainsFunc(r.terms, func(t term) bool {
				return t.key == axis.Name && slices.ContainsFunc(t.patterns, func(p version.Pattern) bool { return !p.IsExact() || version.Is(p.String()) })
			})
		})
}

// Floating returns the values that must be resolved before the selection is planned.
func (f *File) Floating(sel Selection) []Binding {
	var list []Binding
	note := func(b Binding) {
		if b.Value.Pending() && !slices.ContainsFunc(list, func(have Binding) bool { return have.Value == b.Value }) {
			list = append(list, b)
		}
	}
	for _, e := range f.selected(sel) {
		for _, axis := range e.Axes {
			for _, v := range axis.Values {
				if v.Pending() && slices.ContainsFunc(sel.rules(), func(r Rule) bool { return r.admits(e) && r.mayTake(axis, v) }) {
					note(Binding{axis, v})
				}
			}
		}
		for _, inc := range e.inclusions() {
			for _, b := range inc.cell(e).Values {
				note(b)
			}
		}
	}
	return list
}

// mayTake reports whether the rule could match a floating value once that is resolved. It spares a
// selection of other, fixed versions the look-up.
func (r Rule) mayTake(axis *Axis, v *Value) bool {
	return !slices.ContainsFunc(r.terms, func(t term) bool {
		return t.key == axis.Name && t.attr == "" && !slices.ContainsFunc(t.patterns, func(p version.Pattern) bool {
			return v.Within == nil || !p.IsExact() || v.Matches(p) || v.Within.Match(p.String())
		})
	})
}
