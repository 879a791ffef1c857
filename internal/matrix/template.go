package matrix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// template is text in which ${axis} and ${axis.attribute} expand. "$${" stands for "${".
type template struct {
	text string
	refs []reference
	pos  Position
}

type reference struct{ key, attr string }

var referenceSyntax = regexp.MustCompile(`\$\$\{|\$\{([^{}]*)\}|\$\{`)

// scope is what the templates of an example, or of one setup step, may name.
type scope struct {
	example *Example
	keys    []string
	setup   bool
}

func (p *parser) template(n *yaml.Node, in scope) template {
	t := template{text: p.text(n), pos: positionOf(n)}
	for _, m := range referenceSyntax.FindAllStringSubmatch(t.text, -1) {
		key, attr, _ := strings.Cut(m[1], ".")
		switch {
		case m[0] == "$${":
		case m[0] == "${":
			p.errorf(n, "${ is not closed; write ${axis}, or $${ for the plain characters")
		case slices.Contains(in.keys, key):
			t.refs = append(t.refs, reference{key, attr})
			in.example.templated = true
			p.checkAttr(n, in.example.Axis(key), attr)
		case in.setup && in.example.Axis(key) != nil:
			p.errorf(n, "a setup step sees only its own axes; add %s to the step's `axes`", key)
		case p.file.Axis(key) != nil:
			p.errorf(n, "the example %s does not use the axis %s; add it to the example's `axes`", in.example.Name, key)
		default:
			p.addUnknown(t.pos, "axis", key, in.keys)
		}
	}
	return t
}

// checkAttr finds a listed value that lacks an attribute. A floating one inherits its attributes.
func (p *parser) checkAttr(n *yaml.Node, axis *Axis, attr string) {
	if axis == nil || attr == "" {
		return
	}
	if known := attrNames(axis.listed); !slices.Contains(known, attr) {
		p.addUnknown(positionOf(n), "attribute of "+axis.Name, attr, known)
		return
	}
	for _, v := range axis.Values {
		if _, ok := v.attr(attr); !ok && v.Float == Fixed && v.Name != "" {
			p.add(v.pos, "the value %s has no attribute %q, which line %d uses", v.Name, attr, n.Line)
		}
	}
}

func (p *parser) templateTo(to *template, in scope) func(*yaml.Node) {
	return func(n *yaml.Node) { *to = p.template(n, in) }
}

func (p *parser) templatesTo(to *[]template, in scope) func(*yaml.Node) {
	return func(n *yaml.Node) {
		for _, item := range p.items(n) {
			*to = append(*to, p.template(item, in))
		}
	}
}

// names reports whether the template uses a key for which test holds.
func (t template) names(test func(key string) bool) bool {
	return slices.ContainsFunc(t.refs, func(r reference) bool { return test(r.key) })
}

// expander fills in templates for one cell, and keeps the first error.
type expander struct {
	cell Cell
	err  error
}

func (x *expander) fail(t template, format string, args ...any) {
	if x.err == nil {
		x.err = &Problems{x.cell.Example.file.Path, []Problem{{t.pos, fmt.Sprintf(format, args...)}}}
	}
}

func (x *expander) text(t template) string {
	if !strings.Contains(t.text, "${") {
		return t.text
	}
	return referenceSyntax.ReplaceAllStringFunc(t.text, func(m string) string {
		if m == "$${" {
			return "${"
		}
		key, attr, _ := strings.Cut(m[2:len(m)-1], ".")
		v := x.cell.Value(key)
		switch {
		case v == nil && x.cell.Example.Axis(key) != nil:
			x.fail(t, "%s is used here, but the included cell %s has no %s; add it to that `include` entry", m, x.cell, key)
			return ""
		case v == nil:
			return "" // a key that `include` adds to other cells only, as in GitHub Actions
		case attr == "":
			return v.Name
		}
		text, ok := v.attr(attr)
		if !ok && !v.Pending() {
			x.fail(t, "%s is used here, but the value %s has no attribute %q", m, v.Name, attr)
		}
		return text
	})
}

func (x *expander) texts(list []template) []string {
	var texts []string
	for _, t := range list {
		if text := x.text(t); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
