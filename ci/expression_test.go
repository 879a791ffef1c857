package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rhysd/actionlint"
)

// scope holds the contexts of a workflow's expressions. Its keys are in lower case, as actionlint's names are.
type scope map[string]any

var embedded = regexp.MustCompile(`(?s)\$\{\{(.*?)\}\}`)

func (s scope) expand(t *testing.T, text string) string {
	return embedded.ReplaceAllStringFunc(text, func(match string) string {
		v := s.evaluate(t, match[3:len(match)-2])
		if v == nil {
			return ""
		}
		return fmt.Sprint(v)
	})
}

// allows decides an `if:`, which after a failure is false unless it says otherwise.
func (s scope) allows(t *testing.T, condition string, failed bool) bool {
	if failed && !strings.Contains(condition, "always()") && !strings.Contains(condition, "cancelled()") {
		return false
	}
	return condition == "" || truthy(s.evaluate(t, embedded.ReplaceAllString(condition, "$1")))
}

func (s scope) evaluate(t *testing.T, source string) any {
	tree, err := actionlint.NewExprParser().Parse(actionlint.NewExprLexer(source + "}}"))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return s.value(t, tree)
}

func (s scope) value(t *testing.T, tree actionlint.ExprNode) any {
	switch e := tree.(type) {
	case *actionlint.StringNode:
		return e.Value
	case *actionlint.VariableNode:
		return s[e.Name]
	case *actionlint.ObjectDerefNode:
		object, _ := s.value(t, e.Receiver).(scope)
		return object[e.Property]
	case *actionlint.NotOpNode:
		return !truthy(s.value(t, e.Operand))
	case *actionlint.FuncCallNode:
		switch e.Callee {
		case "always", "cancelled":
			return e.Callee == "always"
		case "fromJSON": // its one user decodes the text
			return s.value(t, e.Args[0])
		}
	case *actionlint.CompareOpNode:
		if e.Kind.IsEqualityOp() {
			same := s.value(t, e.Left) == s.value(t, e.Right)
			return same == (e.Kind == actionlint.CompareOpNodeKindEq)
		}
	case *actionlint.LogicalOpNode:
		left := s.value(t, e.Left)
		if truthy(left) == (e.Kind == actionlint.LogicalOpNodeKindOr) {
			return left
		}
		return s.value(t, e.Right)
	}
	t.Fatalf("the test does not know the expression %#v", tree)
	return nil
}

func truthy(v any) bool {
	if object, ok := v.(scope); ok {
		return object != nil
	}
	return v != nil && v != "" && v != false
}
