package workflow

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// assumption is what an evaluation takes for granted about the run. Each includes those before it.
type assumption int

const (
	assumeNothing   assumption = iota
	assumePassing              // no step has failed
	assumeUnchanged            // no step has changed a declared variable
	assumeSamples              // a secret or a folder is some plain word
)

// facts are what an evaluation knows. With no cell, it knows only what is the same whatever the matrix holds.
type facts struct {
	cell   *value
	assume assumption
}

// maxText is above anything that GitHub evaluates. It stops nested calls that would fill the memory.
const maxText = 1 << 20

// eval returns a bound expression's value, if the facts settle it.
func (e *expr) eval(f facts) (v *value, known bool) {
	switch {
	case e.variable != nil:
		return e.variable.eval(f)
	case e.path != nil:
		return f.cell.get(e.path[1:]...), f.cell != nil
	case e.op == "":
		return e.literal, true
	}
	switch e.op {
	case "&&", "||":
		v, known = e.args[0].eval(f)
		if !known || v.truthy() == (e.op == "||") {
			return v, known
		}
		return e.args[1].eval(f)
	case "!":
		holds, known := e.args[0].truth(f)
		return boolValue(!holds), known
	case "always", "cancelled":
		return boolValue(e.op == "always"), true
	case "success", "failure":
		return boolValue(e.op == "success"), f.assume >= assumePassing
	}
	args := make([]*value, len(e.args))
	for i, arg := range e.args {
		args[i], known = arg.eval(f)
		if !known {
			return nil, false
		}
	}
	v, known = call(e.op, args)
	return v, known && len(v.str()) <= maxText
}

// truth knows more than eval does: `a && false` does not hold, whatever a is.
func (e *expr) truth(f facts) (holds, known bool) {
	if e.op != "&&" && e.op != "||" {
		v, known := e.eval(f)
		return v.truthy(), known
	}
	decisive := e.op == "||"
	allKnown := true
	for _, arg := range e.args {
		holds, known := arg.truth(f)
		if known && holds == decisive {
			return decisive, true
		}
		allKnown = allKnown && known
	}
	return !decisive, allKnown
}

func call(op string, args []*value) (v *value, known bool) {
	if len(args) == 0 {
		return textValue(""), op == opConcat
	}
	switch op {
	case opConcat:
		return join(listValue(args), "")
	case opFilter:
		return filter(args[0]), true
	case opIndex:
		return index(args[0], args[1]), true
	case "format":
		var operands []*expr
		for _, arg := range args {
			operands = append(operands, literal(arg))
		}
		return formatAsConcat(apply(op, operands...)).eval(facts{})
	case "join":
		if len(args) == 1 {
			return join(args[0], ",")
		}
		return join(args[0], args[1].str())
	case "fromjson":
		return fromJSON(args[0].printed())
	case "tojson":
		return textValue(toJSON(args[0], "")), true
	}
	if len(args) != 2 {
		return nil, false
	}
	holds, known := relate(op, args[0], args[1])
	return boolValue(holds), known
}

var formatToken = regexp.MustCompile(`\{\{|\}\}|\{\d+\}|[{}]|[^{}]+`)

// formatAsConcat rewrites a call of format as its pieces. It is unknown if GitHub would refuse the pattern.
func formatAsConcat(e *expr) *expr {
	unknown := &expr{op: opUnknown, source: e.source}
	if len(e.args) == 0 {
		return unknown
	}
	pattern, known := e.args[0].eval(facts{})
	if !known {
		return unknown
	}
	concat := apply(opConcat)
	for _, token := range formatToken.FindAllString(pattern.str(), -1) {
		switch {
		case token == "{{", token == "}}":
			concat.args = append(concat.args, literal(textValue(token[:1])))
		case strings.ContainsAny(token, "{}"):
			n, err := strconv.Atoi(strings.Trim(token, "{}"))
			if err != nil || n >= len(e.args)-1 {
				return unknown
			}
			concat.args = append(concat.args, e.args[n+1])
		default:
			concat.args = append(concat.args, literal(textValue(token)))
		}
	}
	return concat
}

// join is unknown for a list that holds a list or an object, which GitHub would print as a word such as "Array".
func join(v *value, separator string) (joined *value, known bool) {
	if !v.is(list) {
		return textValue(v.str()), !v.compound()
	}
	var texts []string
	length := 0
	for _, item := range v.fields {
		length += len(item.value.str()) + len(separator)
		if item.value.compound() || length > maxText {
			return nil, false
		}
		texts = append(texts, item.value.str())
	}
	return textValue(strings.Join(texts, separator)), true
}

func filter(v *value) *value {
	var items []*value
	for _, f := range v.items() {
		if !v.filtered {
			items = append(items, f.value)
			continue
		}
		for _, inner := range f.value.items() {
			items = append(items, inner.value)
		}
	}
	result := listValue(items)
	result.filtered = true
	return result
}

func index(v, key *value) *value {
	if v == nil || !v.filtered {
		return v.get(key.printed())
	}
	var items []*value
	for _, f := range v.fields {
		if item := f.value.get(key.printed()); item != nil {
			items = append(items, item)
		}
	}
	return filter(listValue(items))
}

func relate(op string, a, b *value) (holds, known bool) {
	left := strings.ToUpper(a.printed())
	right := strings.ToUpper(b.printed())
	scalars := !a.compound() && !b.compound()
	switch op {
	case "==", "!=":
		return equal(a, b) == (op == "=="), true
	case "<", "<=":
		less := a.number() < b.number()
		if a.is(text) && b.is(text) {
			less = left < right
		}
		return less || (op == "<=" && equal(a, b)), true
	case ">", ">=":
		return relate(strings.Replace(op, ">", "<", 1), b, a)
	case "startswith":
		return scalars && strings.HasPrefix(left, right), true
	case "endswith":
		return scalars && strings.HasSuffix(left, right), true
	case "contains":
		if a.is(list) {
			return slices.ContainsFunc(a.fields, func(f field) bool { return equal(f.value, b) }), true
		}
		return scalars && strings.Contains(left, right), true
	}
	return false, false
}
