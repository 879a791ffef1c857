package workflow

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"
)

// expr is what stands inside ${{ }}.
type expr struct {
	op      string // an operator, a function in lower case, or "" for a literal or a reference
	args    []*expr
	literal *value
	path    []string // of a reference, such as matrix.os
	grouped bool     // it stands in parentheses
}

var placeholder = regexp.MustCompile(`\$\{\{((?:'[^']*'|[^'])*?)\}\}`)

// parse returns nil for what it cannot read.
func parse(source string) *expr {
	const maxTokens = 1000
	source += "}}" // actionlint needs the closing braces, and ignores what follows the first pair
	tokens, length, err := actionlint.LexExpression(source)
	if err != nil || length < len(source) || len(tokens) > maxTokens {
		return nil
	}
	tree, err := actionlint.NewExprParser().Parse(actionlint.NewExprLexer(respell(tokens)))
	if err != nil {
		return nil
	}
	return convert(tree)
}

// respell keeps what actionlint's tree would lose: a.Name becomes a['Name'], since a variable's case matters to the
// shell, and (a) becomes the call _(a), since binary needs to see parentheses.
func respell(tokens []*actionlint.Token) string {
	words := make([]string, len(tokens))
	previous := actionlint.TokenKindUnknown
	for i, token := range tokens {
		words[i] = token.Value
		if token.Kind == actionlint.TokenKindIdent && previous == actionlint.TokenKindDot {
			words[i-1] = "["
			words[i] = "'" + token.Value + "']"
		} else if token.Kind == actionlint.TokenKindLeftParen && previous != actionlint.TokenKindIdent {
			words[i] = "_("
		}
		previous = token.Kind
	}
	return strings.Join(words, " ")
}

func convert(node actionlint.ExprNode) *expr {
	switch n := node.(type) {
	case *actionlint.NullNode:
		return &expr{literal: &value{}}
	case *actionlint.BoolNode:
		return &expr{literal: boolValue(n.Value)}
	case *actionlint.IntNode, *actionlint.FloatNode:
		return &expr{literal: &value{kind: number, text: n.Token().Value}}
	case *actionlint.StringNode:
		return &expr{literal: textValue(n.Value)}
	case *actionlint.VariableNode:
		return &expr{path: []string{n.Name}}
	case *actionlint.IndexAccessNode:
		path := convert(n.Operand).path
		index := convert(n.Index).literal
		if path != nil && index != nil {
			return &expr{path: append(path, index.str())}
		}
	case *actionlint.NotOpNode:
		return &expr{op: "!", args: []*expr{convert(n.Operand)}}
	case *actionlint.CompareOpNode:
		return binary(n.Kind.String(), convert(n.Left), convert(n.Right))
	case *actionlint.LogicalOpNode:
		return binary(n.Kind.String(), convert(n.Left), convert(n.Right))
	case *actionlint.FuncCallNode:
		call := &expr{op: strings.ToLower(n.Callee)}
		for _, arg := range n.Args {
			call.args = append(call.args, convert(arg))
		}
		if call.op == "_" && len(call.args) == 1 {
			call.args[0].grouped = true
			return call.args[0]
		}
		return call
	}
	return &expr{op: "unknown"} // such as a.* or a[b]; eval knows no such function
}

var looseness = map[string]int{"<": 1, "<=": 1, ">": 1, ">=": 1, "==": 2, "!=": 2, "&&": 3, "||": 4}

// binary groups from the left, as GitHub does. actionlint reads a < b == c as a < (b == c).
func binary(op string, left, right *expr) *expr {
	if right.grouped || looseness[right.op] < looseness[op] {
		return &expr{op: op, args: []*expr{left, right}}
	}
	right.args[0] = binary(op, left, right.args[0])
	return right
}

// references returns the paths that the expression reads.
func (e *expr) references() [][]string {
	if e.path != nil {
		return [][]string{e.path}
	}
	var paths [][]string
	for _, arg := range e.args {
		paths = append(paths, arg.references()...)
	}
	return paths
}

// eval returns the expression's value, if lookUp knows all that it depends on. A script reaches a step only
// when those before it have passed, which settles success() and its kin.
func (e *expr) eval(lookUp func(path []string) (*value, bool)) (v *value, known bool) {
	switch e.op {
	case "":
		if e.path == nil {
			return e.literal, true
		}
		return lookUp(e.path)
	case "&&", "||":
		v, known = e.args[0].eval(lookUp)
		if !known || v.truthy() == (e.op == "||") {
			return v, known
		}
		return e.args[1].eval(lookUp)
	case "success", "always":
		return boolValue(true), true
	case "failure", "cancelled":
		return boolValue(false), true
	}
	args := make([]*value, len(e.args))
	for i, arg := range e.args {
		args[i], known = arg.eval(lookUp)
		if !known {
			return nil, false
		}
	}
	switch {
	case e.op == "!":
		return boolValue(!args[0].truthy()), true
	case e.op == "format" && len(args) > 0:
		pairs := []string{"{{", "{", "}}", "}"}
		for i, arg := range args[1:] {
			pairs = append(pairs, "{"+strconv.Itoa(i)+"}", arg.str())
		}
		return textValue(strings.NewReplacer(pairs...).Replace(args[0].str())), true
	case len(args) == 2:
		holds, known := relate(e.op, args[0], args[1])
		return boolValue(holds), known
	}
	return nil, false
}

func relate(op string, a, b *value) (holds, known bool) {
	left := strings.ToLower(a.printed())
	right := strings.ToLower(b.printed())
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
		return strings.HasPrefix(left, right), true
	case "endswith":
		return strings.HasSuffix(left, right), true
	case "contains":
		if a.is(list) {
			return slices.ContainsFunc(a.fields, func(f field) bool { return equal(f.value, b) }), true
		}
		return strings.Contains(left, right), true
	}
	return false, false
}
