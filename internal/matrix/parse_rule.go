package matrix

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"faultline/internal/version"
)

func (p *parser) excludes(n *yaml.Node, axes []*Axis) []Rule {
	var list []Rule
	for _, item := range p.items(n) {
		rule := p.rule(item, axisNames(axes))
		if item.Kind == yaml.MappingNode && len(item.Content) == 0 || item.Tag == "!!null" {
			p.errorf(item, "an empty rule would exclude every cell")
		}
		list = append(list, rule)
	}
	return list
}

func (p *parser) rule(n *yaml.Node, keys []string) Rule {
	r := Rule{pos: positionOf(n)}
	for _, e := range p.entries(n) {
		key, attr, _ := strings.Cut(e.key, ".")
		switch key = p.file.termKey(key); {
		case key != exampleKey && !slices.Contains(keys, key):
			p.addUnknown(e.pos, "axis", key, append(slices.Clone(keys), exampleWord))
		case e.value.Kind == yaml.MappingNode:
			for _, inner := range p.entries(e.value) {
				r.terms = append(r.terms, p.term(key, inner.key, inner))
			}
		default:
			r.terms = append(r.terms, p.term(key, attr, e))
		}
	}
	return r
}

func (p *parser) term(key, attr string, e entry) term {
	t := term{key: key, attr: attr}
	for _, item := range p.items(e.value) {
		pattern, err := p.file.PatternFor(key, attr, p.text(item))
		if err != nil {
			p.errorf(item, "%v", err)
		}
		if key == exampleKey && pattern.IsExact() && !slices.Contains(p.file.exampleNames(), item.Value) {
			p.addUnknown(positionOf(item), "example", item.Value, p.file.exampleNames())
		}
		t.patterns = append(t.patterns, pattern)
	}
	if t.patterns == nil {
		p.add(e.pos, "%s has nothing to match; give it a value, a glob, a range or a list of these", e.key)
	}
	if axis := p.file.Axis(key); axis != nil && attr != "" {
		if known := attrNames(axis.listed); !slices.Contains(known, attr) {
			if attr == "branch" || attr == "commit" {
				t.attr = "" // the value, written as it is in the list
			} else {
				p.addUnknown(e.pos, "attribute of "+key, attr, known)
			}
		}
	}
	return t
}

func attrNames(values []*Value) []string {
	names := map[string]bool{"name": true, "major": true, "major_minor": true}
	for _, v := range values {
		for name := range v.Attrs {
			names[name] = true
		}
	}
	return sortedKeys(names)
}

func (p *parser) pattern(n *yaml.Node) version.Pattern {
	pattern, err := version.ParsePattern(p.text(n))
	if err != nil {
		p.errorf(n, "%v", err)
	}
	return pattern
}
