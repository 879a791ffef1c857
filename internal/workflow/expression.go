package workflow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"
)

// expr is what stands inside ${{ }}. Once a scope has bound it, its only references are to the matrix.
type expr struct {
	op      string // an operator, a function in lower case, or "" for a literal, a reference or a variable
	args    []*expr
	literal *value
	path    []string // of a reference, such as matrix.os
	grouped bool     // it stands in parentheses

	variable *variable
	source   string // the ${{ }} that it is part of, for messages
	advice   string // how to make an unknown known
}

// Operators that GitHub's syntax has no word for.
const (
	opIndex   = "[]"
	opFilter  = "*"  // as in labels.*.name
	opConcat  = "+"  // text with ${{ }} in it. It is text even if it has one operand
	opUnknown = "??" // what neither the import nor the script can know
)

func literal(v *value) *expr { return &expr{literal: v} }

func apply(op string, args ...*expr) *expr { return &expr{op: op, args: args} }

// choice is `condition && yes || no`, for texts that are not empty.
func choice(condition *expr, yes string, no *expr) *expr {
	return apply("||", apply("&&", condition, literal(textValue(yes))), no)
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

// convert returns nil for a tree that GitHub would refuse.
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
		e := operation(opIndex, n.Operand, n.Index)
		if e != nil && e.args[0].path != nil && e.args[1].literal != nil {
			return &expr{path: append(e.args[0].path, e.args[1].literal.str())}
		}
		return e
	case *actionlint.ArrayDerefNode:
		return operation(opFilter, n.Receiver)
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

// find returns the parts of the expression that match.
func (e *expr) find(matches func(*expr) bool) []*expr {
	if matches(e) {
		return []*expr{e}
	}
	var found []*expr
	for _, arg := range e.args {
		found = append(found, arg.find(matches)...)
	}
	return found
}

// has reports whether the expression uses one of the operators or functions.
func (e *expr) has(ops ...string) bool {
	return e.find(func(part *expr) bool { return slices.Contains(ops, part.op) }) != nil
}

// references returns the paths that the expression reads, also through the declared values of variables.
func (e *expr) references() [][]string {
	if e.path != nil {
		return [][]string{e.path}
	}
	if e.variable != nil && e.variable.declared != nil {
		return e.variable.declared.references()
	}
	var paths [][]string
	for _, arg := range e.args {
		paths = append(paths, arg.references()...)
	}
	return paths
}

// replaceVariables returns a copy in which each variable has given way to what replace returns for it.
func (e *expr) replaceVariables(replace func(*expr) *expr) *expr {
	if e.variable != nil {
		return replace(e)
	}
	copied := *e
	copied.args = nil
	for _, arg := range e.args {
		copied.args = append(copied.args, arg.replaceVariables(replace))
	}
	return &copied
}

func (e *expr) isTooLong() bool {
	limit := maxText
	return e.exceeds(&limit)
}

// exceeds reports whether the expression has more parts and characters than the limit, which it counts down.
func (e *expr) exceeds(limit *int) bool {
	*limit -= 1 + len(e.literal.str())
	if *limit < 0 {
		return true
	}
	return slices.ContainsFunc(e.args, func(arg *expr) bool { return arg.exceeds(limit) })
}
