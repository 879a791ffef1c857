package matrix

import (
	"slices"

	"gopkg.in/yaml.v3"

	"faultline/internal/version"
)

// inclusion is one `include` entry. As in GitHub Actions, it merges into every original combination whose
// own values it does not contradict; if it fits none, it is a new cell, which later entries leave alone.
type inclusion struct {
	values   []Binding
	examples *entry // which examples it is for, if not all
	only     Rule
	own      bool // it stands inside an example
	pos      Position
}

func (p *parser) includes(n *yaml.Node, axes []*Axis, own bool) []inclusion {
	var list []inclusion
	for _, item := range p.items(n) {
		inc := inclusion{own: own, pos: positionOf(item)}
		for _, e := range p.entries(item) {
			if p.file.termKey(e.key) == exampleKey {
				inc.examples = &e
				continue
			}
			axis := findAxis(axes, e.key)
			if axis == nil {
				axis = p.file.Axis(e.key)
			}
			if axis == nil {
				axis = &Axis{Name: e.key}
				p.checkKey(e)
				if !slices.Contains(p.file.added, e.key) && len(p.file.added) < maxAxes {
					p.file.added = append(p.file.added, e.key)
				}
			}
			v := p.includedValue(e.value, axis)
			inc.values = append(inc.values, Binding{axis, v})
		}
		if item.Kind == yaml.MappingNode && inc.values == nil {
			p.errorf(item, "an `include` entry needs at least one value")
		}
		list = append(list, inc)
	}
	return list
}

func (p *parser) includedValue(n *yaml.Node, axis *Axis) *Value {
	if n.Kind == yaml.ScalarNode {
		if i := slices.IndexFunc(axis.listed, func(v *Value) bool { return v.Requested == n.Value }); i >= 0 {
			return &Value{Name: n.Value, Requested: n.Value, Float: axis.listed[i].Float, Within: axis.listed[i].Within, pos: positionOf(n)}
		}
		if pattern, err := version.ParsePattern(n.Value); err == nil && pattern.IsRange() && axis.Values != nil {
			p.errorf(n, "`include` takes exact values, not the range %q; write one entry for each", n.Value)
		}
	}
	v := p.value(n, axis)
	if len(v.Attrs) > 0 {
		axis.listed = append(axis.listed, v)
	}
	return v
}

// checkIncludes reads the entries' example names, once all the examples are known.
func (p *parser) checkIncludes() {
	lists := [][]inclusion{p.file.rules.include}
	for _, e := range p.file.Examples {
		lists = append(lists, e.rules.include)
	}
	for _, list := range lists {
		for i, inc := range list {
			if inc.examples != nil {
				list[i].only.terms = []term{p.term(exampleKey, "", *inc.examples)}
			}
		}
	}
}

// inclusions returns the entries that apply to the example. One of the file's that names an axis which
// the example does not use is meant for other examples.
func (e *Example) inclusions() []inclusion {
	var list []inclusion
	for _, inc := range slices.Concat(e.file.rules.include, e.rules.include) {
		foreign := slices.ContainsFunc(inc.values, func(b Binding) bool {
			return e.Axis(b.Axis.Name) == nil && e.file.Axis(b.Axis.Name) != nil
		})
		if inc.only.admits(e) && (inc.own || !foreign) {
			list = append(list, inc)
		}
	}
	return list
}

// agrees reports whether an entry's value leaves the original value as it is.
func agrees(included, original *Value) bool {
	if included.Requested != original.Requested {
		return false
	}
	for name, text := range included.Attrs {
		if have, ok := original.Attrs[name]; !ok || have != text {
			return false
		}
	}
	return true
}

// fits reports whether the entry merges into an original combination of the example's axes.
func (inc inclusion) fits(original Cell) bool {
	for _, b := range inc.values {
		if original.Example.Axis(b.Axis.Name) != nil {
			if v := original.Value(b.Axis.Name); v == nil || !agrees(b.Value, v) {
				return false
			}
		}
	}
	return true
}

// merge returns an original combination with the keys that the entries add to it.
func merge(c Cell, entries []inclusion) Cell {
	for _, inc := range entries {
		if !inc.fits(c) {
			continue
		}
		for _, b := range inc.values {
			if c.Example.Axis(b.Axis.Name) != nil {
				continue
			}
			if i := c.index(b.Axis.Name); i >= 0 {
				c.Values[i] = b.complete()
			} else {
				c.Values = append(c.Values, b.complete())
			}
		}
	}
	return c
}

// cell returns the entry as a cell of its own.
func (inc inclusion) cell(e *Example) Cell {
	c := Cell{Example: e, standalone: true}
	for _, b := range inc.values {
		if axis := e.Axis(b.Axis.Name); axis != nil {
			b.Axis = axis
		}
		c.Values = append(c.Values, b.complete())
	}
	c.sortValues()
	return c
}

// complete gives a value that an entry only names the attributes that it has where it is listed.
func (b Binding) complete() Binding {
	if len(b.Value.Attrs) > 0 {
		return b
	}
	for _, v := range slices.Concat(b.Axis.Values, b.Axis.listed) {
		if v.Requested == b.Value.Requested && v.Float == b.Value.Float && (v.resolved || !b.Value.resolved) {
			return Binding{b.Axis, v}
		}
	}
	if b.Value.Float == Fixed && version.Is(b.Value.Name) {
		return Binding{b.Axis, b.Axis.Release(b.Value.Name)}
	}
	return b
}
