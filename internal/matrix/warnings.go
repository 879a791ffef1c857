package matrix

import (
	"slices"
	"strings"
	"time"
)

// Warnings lists what is allowed but is probably not meant. Floating values that have not been resolved
// get the benefit of the doubt.
func (f *File) Warnings(now time.Time) []string {
	problems := &Problems{Path: f.Path, List: slices.Clone(f.notes)}
	used := map[Position]bool{}
	matched := map[Position]bool{}
	for _, e := range f.Examples {
		p := newPart(e, []Rule{{}})
		p.markUsed(used)
		for _, rule := range e.exclusions() {
			b, open := p.box(rule)
			matched[rule.pos] = matched[rule.pos] || (b != nil && !open) || e.mayMatch(rule)
		}
		for _, a := range e.allow {
			if a.expired(now) {
				problems.add(a.When.pos, "this allow-failure rule ended on %s", a.Until.Format(time.DateOnly))
			} else if !newPart(e, []Rule{a.When}).any() && !e.mayMatch(a.When) {
				problems.add(a.When.pos, "the allow-failure rule %s matches no cell", a.When)
			}
		}
	}
	for _, e := range f.Examples {
		for _, rule := range e.exclusions() {
			if !matched[rule.pos] && rule.reason == "" {
				problems.add(rule.pos, "the rule %s matches no cell", rule)
			}
		}
	}
	for _, axis := range f.Axes {
		for _, v := range axis.listed {
			if in, known := used[v.pos]; known && !in && !v.Pending() {
				problems.add(v.pos, "no cell uses %s=%s: %s", axis.Name, v.Requested, f.whyUnused(axis.Name, v))
			}
		}
		if !slices.ContainsFunc(f.Examples, func(e *Example) bool { return e.uses(axis.Name) }) {
			problems.add(axis.Values[0].pos, "no cell uses the axis %s: no example lists it", axis.Name)
		}
	}
	for _, profile := range f.Profiles {
		for _, row := range profile.Rows {
			if !slices.ContainsFunc(f.Examples, func(e *Example) bool { return e.mayMatch(row) || newPart(e, []Rule{row}).any() }) {
				problems.add(row.pos, "the row %s matches no cell", row)
			}
		}
	}
	if len(problems.List) == 0 {
		return nil
	}
	return strings.Split(problems.Error(), "\n")
}

// whyUnused gives the reasons of built-in rules, which the reader cannot see in the file.
func (f *File) whyUnused(key string, v *Value) string {
	const plainly = "the rules exclude every mix with it"
	for _, e := range f.Examples {
		if axis := e.Axis(key); axis != nil && slices.Contains(axis.Values, v) && slices.ContainsFunc(e.exclusions(), func(r Rule) bool { return r.reason != "" }) {
			return strings.TrimSuffix(plainly+": "+e.whyNone(exactlyRule(key, v.Requested)), ": ")
		}
	}
	return plainly
}

// uses reports whether the example has the key, as an axis or from an `include` entry of its own.
func (e *Example) uses(key string) bool {
	return e.Axis(key) != nil || slices.ContainsFunc(e.rules.include, func(inc inclusion) bool {
		return slices.ContainsFunc(inc.values, func(b Binding) bool { return b.Axis.Name == key })
	})
}

// markUsed notes, by where it is written, whether each value is in some cell.
func (p *part) markUsed(used map[Position]bool) {
	for i, axis := range p.example.Axes {
		for _, v := range axis.Values {
			if used[v.pos] {
				continue
			}
			b := make(box, len(p.sizes))
			used[v.pos] = len(p.forbidden) == 0 || len(axis.Values) > maxAxes ||
				(p.narrow(b, i, func(other *Value) bool { return other == v }) && p.possible(b)) ||
				slices.ContainsFunc(p.standalone, exactlyRule(axis.Name, v.Requested).Matches)
		}
	}
}

// mayMatch reports whether the rule could match once a floating value moves or a bisect tries other
// releases: it has the example's axes, and each term matches a value or a range of releases to come.
func (e *Example) mayMatch(r Rule) bool {
	ahead := false
	for _, t := range r.terms {
		switch axis := e.Axis(t.key); {
		case t.key == exampleKey:
		case axis == nil:
			return false
		case slices.ContainsFunc(axis.Values, t.matches):
		case slices.ContainsFunc(axis.Values, func(v *Value) bool { return v.Float != Fixed }):
			ahead = true
		case axis.Releases != nil && slices.ContainsFunc(axis.Releases.List, t.matchesText):
			ahead = true
		default:
			return false
		}
	}
	return ahead && r.admits(e)
}
