package workflow

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

type kind int

const (
	null kind = iota
	boolean
	number
	text
	object
	list
)

// value is YAML as GitHub types it, with its spelling kept. The nil value is null.
type value struct {
	kind         kind
	text         string // as typed; "" for null
	quoted       bool
	filtered     bool    // a list that .* has made: an index applies to each of its items
	fields       []field // a list's are keyed by index
	line, column int
}

type field struct {
	key   string
	value *value
}

var numberSyntax = regexp.MustCompile(`^([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|0x[0-9a-fA-F]+|0o[0-7]+)$`)

// read follows YAML 1.2's core schema, in which `on` and 2024-01-01 are text.
func read(n *yaml.Node) *value {
	v := &value{line: n.Line, column: n.Column}
	switch n.Kind {
	case yaml.AliasNode:
		return read(n.Alias)
	case yaml.SequenceNode:
		v.kind = list
		for i, item := range n.Content {
			v.fields = append(v.fields, field{strconv.Itoa(i), read(item)})
		}
	case yaml.MappingNode:
		v.kind = object
		for i := 0; i < len(n.Content); i += 2 {
			v.fields = append(v.fields, field{read(n.Content[i]).str(), read(n.Content[i+1])})
		}
	default:
		v.kind = text
		v.text = n.Value
		v.quoted = n.Style != 0
		switch {
		case v.quoted:
		case slices.Contains([]string{"", "~", "null", "Null", "NULL"}, n.Value):
			v.kind = null
			v.text = ""
		case slices.Contains([]string{"true", "True", "TRUE", "false", "False", "FALSE"}, n.Value):
			v.kind = boolean
		case numberSyntax.MatchString(n.Value):
			v.kind = number
		}
	}
	return v
}

func textValue(s string) *value { return &value{kind: text, text: s} }
func boolValue(b bool) *value   { return &value{kind: boolean, text: strconv.FormatBool(b)} }

func listValue(items []*value) *value {
	v := &value{kind: list}
	for i, item := range items {
		v.fields = append(v.fields, field{strconv.Itoa(i), item})
	}
	return v
}

func (v *value) is(k kind) bool { return (v == nil && k == null) || (v != nil && v.kind == k) }
func (v *value) compound() bool { return v.is(object) || v.is(list) }

func (v *value) str() string {
	if v == nil {
		return ""
	}
	return v.text
}

func (v *value) items() []field {
	if v == nil {
		return nil
	}
	return v.fields
}

func (v *value) keys() []string {
	var keys []string
	for _, f := range v.items() {
		keys = append(keys, f.key)
	}
	return keys
}

// get follows keys, whatever their case, as GitHub's contexts do.
func (v *value) get(path ...string) *value {
	for _, key := range path {
		i := slices.IndexFunc(v.items(), func(f field) bool { return strings.EqualFold(f.key, key) })
		if i < 0 {
			return nil
		}
		v = v.fields[i].value
	}
	return v
}

// leaf is a scalar with the keys that lead to it.
type leaf struct {
	path  []string
	value *value
}

func (v *value) leaves(path ...string) []leaf {
	if !v.compound() {
		return []leaf{{slices.Clone(path), v}}
	}
	var all []leaf
	for _, f := range v.fields {
		all = append(all, f.value.leaves(append(path, f.key)...)...)
	}
	return all
}

// fits reports whether v equals the filter at each of the filter's leaves.
func (v *value) fits(filter *value) bool {
	return !slices.ContainsFunc(filter.leaves(), func(l leaf) bool { return !equal(v.get(l.path...), l.value) })
}

// equal is GitHub's ==: text ignores case, and anything else is compared as a number.
func equal(a, b *value) bool {
	if a.is(text) && b.is(text) {
		return strings.EqualFold(a.text, b.text)
	}
	return a.number() == b.number()
}

func (v *value) number() float64 {
	s := strings.TrimSpace(v.str())
	switch {
	case v.compound():
	case v.is(boolean) && strings.EqualFold(s, "true"):
		return 1
	case v.is(boolean), s == "":
		return 0
	case numberSyntax.MatchString(s):
		if f, err := strconv.ParseFloat(s, 64); err == nil {
			return f
		}
		if n, err := strconv.ParseInt(s, 0, 64); err == nil {
			return float64(n)
		}
	}
	return math.NaN()
}

func (v *value) truthy() bool {
	if v.is(text) {
		return v.text != ""
	}
	return v.compound() || v.number() != 0
}

// printed is the text that GitHub pastes into a script, such as 3.1 for 3.10.
func (v *value) printed() string {
	switch {
	case v.is(number):
		return strconv.FormatFloat(v.number(), 'f', -1, 64)
	case v.is(boolean):
		return strings.ToLower(v.text)
	}
	return v.str()
}
