package matrix

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/version"
)

// Excluded returns why `exclude` or a compatibility rule forbids the cell's mix, or "" if it is allowed.
// A mix that an `include` entry spells out is allowed.
func (c Cell) Excluded() string {
	rules := c.Example.exclusions()
	i := slices.IndexFunc(rules, func(r Rule) bool { return r.Matches(c) })
	if i < 0 || c.Included() {
		return ""
	}
	return c.Example.file.describe(rules[i])
}

// Included reports whether an `include` entry makes the cell, so that no `exclude` removes it.
func (c Cell) Included() bool {
	_, standalone := c.Example.product().splitInclusions()
	differs := func(b Binding) bool {
		v := c.Value(b.Axis.Name)
		return v == nil || v.Name != b.Value.Name
	}
	return slices.ContainsFunc(standalone, func(inc inclusion) bool {
		included := inc.cell(c.Example)
		return len(included.Values) == len(c.Values) && !slices.ContainsFunc(included.Values, differs)
	})
}

// describe gives the rules' reasons. Built-in ones name their source once, after the last that shares it.
func (f *File) describe(rules ...Rule) string {
	reasons := make([]string, len(rules))
	for i, r := range rules {
		switch reasons[i] = r.reason; {
		case r.reason == "":
			reasons[i] = fmt.Sprintf("%s:%d excludes %s", f.Path, r.pos.Line, r)
		case i+1 == len(rules) || rules[i+1].origin != r.origin:
			reasons[i] += " (" + r.origin + ")"
		}
	}
	return strings.Join(reasons, "; and ")
}

// Why says, for each selected example, whether the plan has a cell that matches the rule, and if not, why.
func (f *File) Why(sel Selection, plan *Plan, r Rule) []string {
	var lines []string
	for _, e := range f.selected(Selection{Examples: sel.Examples, Only: r}) {
		n := 0
		for _, c := range plan.Cells {
			if c.Example.Name == e.Name && r.Matches(c) {
				n++
			}
		}
		reason := e.whyNone(r)
		narrowed := Selection{Rows: sel.Rows, Only: Rule{terms: slices.Concat(sel.Only.terms, r.terms)}}
		switch {
		case n > 0:
			reason = fmt.Sprintf("the plan has it, in %d of its cells", n)
		case reason != "":
		case !newPart(e, narrowed.rules()).any():
			reason = "it is valid, but the profile's rows or --only leave it out"
		default:
			reason = "it is valid, but cover and max-cells chose other cells"
		}
		lines = append(lines, e.Name+": "+reason)
	}
	return lines
}

func (p *part) any() bool {
	return len(p.standalone) > 0 || slices.ContainsFunc(p.boxes, p.possible)
}

// whyNone says why no cell of the example matches the rule, or "" if one does.
func (e *Example) whyNone(r Rule) string {
	p := newPart(e, []Rule{r})
	if p.any() {
		return ""
	}
	for _, t := range r.terms {
		switch axis := e.Axis(t.key); {
		case t.key == exampleKey:
		case axis == nil:
			return "it has no axis " + t.key
		case !slices.ContainsFunc(axis.Values, t.matches):
			var names []string
			for _, v := range axis.Values {
				names = append(names, v.Name)
			}
			return fmt.Sprintf("%v (--set runs a value that is not listed)", unknown("value of "+t.key, t.patterns[0].String(), names))
		}
	}
	if len(p.boxes) == 0 {
		return "no cell has all of " + r.String()
	}
	// Dropping each rule that the absence does not need leaves those that explain it.
	var needed []Rule
	for _, rule := range e.exclusions() {
		if b, open := p.box(rule); b != nil && !open {
			needed = append(needed, rule)
		}
	}
	for i := len(needed) - 1; i >= 0; i-- {
		all := p.forbidden
		p.forbidden = slices.Delete(slices.Clone(all), i, i+1)
		if p.possible(p.boxes[0]) {
			p.forbidden = all
		} else {
			needed = slices.Delete(needed, i, i+1)
		}
	}
	return e.file.describe(needed...)
}

func exactly(key, text string) term {
	return term{key: key, patterns: []version.Pattern{version.Exact(text)}}
}

func exactlyRule(key, text string) Rule { return Rule{terms: []term{exactly(key, text)}} }
