package matrix

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

//go:embed compat.yaml
var compatData []byte

// compatSet is one named set of built-in rules, over axes with their usual names.
type compatSet struct {
	name  string
	axes  []string
	rules []Rule
}

func compatSets() ([]compatSet, error) {
	root, err := Document("compat.yaml", compatData)
	if err != nil {
		return nil, err
	}
	p := &parser{Problems: Problems{Path: "compat.yaml"}, file: &File{}}
	var sets []compatSet
	for _, named := range p.entries(root) {
		set := compatSet{name: named.key}
		source := ""
		never := p.mapping(named.value, fields{"source": p.textTo(&source), "never": later})["never"]
		for _, item := range p.items(never) {
			var rule Rule
			for _, e := range p.entries(item) {
				if e.key == "reason" {
					rule.reason = p.text(e.value)
					rule.origin = fmt.Sprintf("the rule %s, from %s", set.name, source)
					continue
				}
				t := p.term(e.key, "", e)
				t.surely = true
				rule.terms = append(rule.terms, t)
				if !slices.Contains(set.axes, e.key) {
					set.axes = append(set.axes, e.key)
				}
			}
			set.rules = append(set.rules, rule)
		}
		sets = append(sets, set)
	}
	return sets, p.orNil()
}

// compat reads the names of the sets to switch on. An item may also rename axes, as in
// {name: spark-scala-jdk, axes: {jdk: java}}.
func (p *parser) compat(n *yaml.Node) []Rule {
	if n == nil {
		return nil
	}
	sets, err := compatSets()
	if err != nil {
		p.errorf(n, "%v", err)
	}
	var known []string
	for _, set := range sets {
		known = append(known, set.name)
	}
	var rules []Rule
	for _, item := range p.items(n) {
		name := item.Value
		renames := []entry(nil)
		if item.Kind != yaml.ScalarNode {
			p.mapping(item, fields{"name": p.textTo(&name), "axes": func(n *yaml.Node) { renames = p.entries(n) }})
		}
		if i := slices.Index(known, name); i >= 0 {
			rules = append(rules, p.applyCompat(sets[i], renames, positionOf(item))...)
		} else {
			p.addUnknown(positionOf(item), "compatibility rule", name, known)
		}
	}
	return rules
}

func (p *parser) applyCompat(set compatSet, renames []entry, at Position) []Rule {
	names := map[string]string{}
	for _, axis := range set.axes {
		names[axis] = axis
	}
	for _, e := range renames {
		if !slices.Contains(set.axes, e.key) {
			p.addUnknown(e.pos, "axis of "+set.name, e.key, set.axes)
			continue
		}
		names[e.key] = p.text(e.value)
		if p.file.Axis(e.value.Value) == nil {
			p.addUnknown(positionOf(e.value), "axis", e.value.Value, axisNames(p.file.Axes))
		}
	}
	var rules []Rule
	for _, rule := range set.rules {
		rule.pos = at
		rule.terms = slices.Clone(rule.terms)
		for i := range rule.terms {
			rule.terms[i].key = names[rule.terms[i].key]
		}
		if !slices.ContainsFunc(rule.terms, func(t term) bool { return p.file.Axis(t.key) == nil }) {
			rules = append(rules, rule)
		}
	}
	if rules == nil {
		p.add(at, "%s is about the axes %v, which the file lacks; name yours, as in {name: %s, axes: {%s: NAME}}", set.name, set.axes, set.name, set.axes[0])
	}
	for _, axis := range set.axes {
		// Without this, a file that says java for jdk would silently get only some of the rules.
		if like := lookalike(axis, axisNames(p.file.Axes)); like != "" && p.file.Axis(names[axis]) == nil {
			p.file.notes = append(p.file.notes, Problem{at, fmt.Sprintf("%s has rules about %s, which the file lacks; if that is %s, write {name: %s, axes: {%s: %s}}",
				set.name, axis, like, set.name, axis, like)})
		}
	}
	return rules
}

func lookalike(axis string, names []string) string {
	for _, name := range names {
		if lower := strings.ToLower(name); strings.Contains(lower, axis) || (axis == "jdk" && strings.Contains(lower, "java")) {
			return name
		}
	}
	return ""
}

// Compatible reports whether no built-in rule forbids a mix of versions, given by their axes' usual names.
func Compatible(versions map[string]string) bool {
	c := Cell{}
	for axis, name := range versions {
		c.Values = append(c.Values, Binding{&Axis{Name: axis}, &Value{Name: name, Requested: name}})
	}
	sets, _ := compatSets() // a test reads the embedded file
	return !slices.ContainsFunc(sets, func(set compatSet) bool {
		return slices.ContainsFunc(set.rules, func(r Rule) bool { return r.Matches(c) })
	})
}
