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

// respell rewrites what actionlint's parser would lose or refuse:
//
//	a.Name  a['Name']    It folds a property's case, which matters to the shell.
//	(a)     _group(a)    It drops parentheses, which regroup needs to see.
//	1       _number('1') It refuses an integer of more than 32 bits.
func respell(tokens []*actionlint.Token) string {
	words := make([]string, len(tokens))
	previous := actionlint.TokenKindUnknown
	for i, token := range tokens {
		switch {
		case token.Kind == actionlint.TokenKindIdent && previous == actionlint.TokenKindDot:
			words[i-1] = "["
			words[i] = "'" + token.Value + "']"
		case token.Kind == actionlint.TokenKindLeftParen && previous != actionlint.TokenKindIdent:
			words[i] = "_group("
		case token.Kind == actionlint.TokenKindInt, token.Kind == actionlint.TokenKindFloat:
			words[i] = "_number('" + token.Value + "')"
		default:
			words[i] = token.Value
		}
		previous = token.Kind
	}
	return strings.Join(words, " ")
}

// convert returns nil for a tree with a reference that is not a fixed path, such as a.*, a[b] or f(a).b.
func convert(node actionlint.ExprNode) *expr {
	switch n := node.(type) {
	case *actionlint.NullNode:
		return &expr{literal: &value{}}
	case *actionlint.BoolNode:
		return &expr{literal: boolValue(n.Value)}
	case *actionlint.StringNode:
		return &expr{literal: textValue(n.Value)}
	case *actionlint.VariableNode:
		return &expr{path: []string{n.Name}}
	case *actionlint.IndexAccessNode:
		e := operation("[]", n.Operand, n.Index)
		if e != nil && e.args[0].path != nil && e.args[1].literal != nil {
			return &expr{path: append(e.args[0].path, e.args[1].literal.str())}
		}
	case *actionlint.NotOpNode:
		return operation("!", n.Operand)
	case *actionlint.CompareOpNode:
		return regroup(operation(n.Kind.String(), n.Left, n.Right))
	case *actionlint.LogicalOpNode:
		return regroup(operation(n.Kind.String(), n.Left, n.Right))
	case *actionlint.FuncCallNode:
		return unwrap(operation(strings.ToLower(n.Callee), n.Args...))
	}
	return nil
}

func operation(op string, operands ...actionlint.ExprNode) *expr {
	e := &expr{op: op}
	for _, operand := range operands {
		arg := convert(operand)
		if arg == nil {
			return nil
		}
		e.args = append(e.args, arg)
	}
	return e
}

// unwrap undoes the calls that respell made.
func unwrap(call *expr) *expr {
	switch {
	case call == nil || !strings.HasPrefix(call.op, "_"):
		return call
	case len(call.args) != 1: // such as (a, b)
	case call.op == "_group":
		call.args[0].grouped = true
		return call.args[0]
	case call.op == "_number":
		return &expr{literal: &value{kind: number, text: call.args[0].literal.str()}}
	}
	return nil
}

// An operator of a higher level binds less tightly. Anything else, such as a call, has level 0.
var level = map[string]int{"<": 1, "<=": 1, ">": 1, ">=": 1, "==": 2, "!=": 2, "&&": 3, "||": 4}

// regroup makes a binary operator group from the left, as GitHub's do. actionlint reads a < b == c as a < (b == c).
func regroup(e *expr) *expr {
	if e == nil || e.args[1].grouped || level[e.args[1].op] < level[e.op] {
		return e
	}
	right := e.args[1]
	e.args[1] = right.args[0]
	right.args[0] = regroup(e)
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
