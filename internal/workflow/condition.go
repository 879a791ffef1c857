package workflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// textTests are the script's functions for GitHub's tests of two texts, which ignore case.
var textTests = map[string]string{
	"==":         "gh_equals %s %s",
	"!=":         "! gh_equals %s %s",
	"<":          "gh_precedes %s %s",
	">":          "gh_precedes %[2]s %[1]s",
	"<=":         "! gh_precedes %[2]s %[1]s",
	">=":         "! gh_precedes %s %s",
	"startswith": "gh_starts_with %s %s",
	"endswith":   "gh_ends_with %s %s",
	"contains":   "gh_contains %s %s",
}

var statusFunctions = []string{"success", "failure", "always", "cancelled"}

const noFailureYet = `[ -z "$gh_failed" ]`

func givesBoolean(op string) bool {
	return op == "!" || textTests[op] != "" || slices.Contains(statusFunctions, op)
}

func (t *translator) always(e *expr, assume assumption) bool {
	for _, cell := range t.linuxCells {
		if holds, known := e.truth(facts{cell, assume}); !known || !holds {
			return false
		}
	}
	return true
}

func (t *translator) never(e *expr, assume assumption) bool { return t.always(apply("!", e), assume) }

// test returns a command that succeeds if the expression holds: "true" or "false" if nothing can change that.
// Where it can, it writes a test that also holds for values that are added to the matrix later.
func (t *translator) test(e *expr) string {
	if holds, known := e.truth(facts{}); known {
		return strconv.FormatBool(holds)
	}
	settled := !slices.ContainsFunc(t.linuxCells, func(cell *value) bool {
		_, known := e.truth(facts{cell: cell})
		return !known
	})
	if settled && e.has(opUnknown) {
		return t.truthTable(e)
	}
	switch e.op {
	case "&&", "||", "!":
		return t.combination(e)
	case "success":
		return noFailureYet
	case "failure":
		return `[ -n "$gh_failed" ]`
	}
	if test := t.plainTest(e); test != "" {
		return test
	}
	switch {
	case textTests[e.op] != "" && len(e.args) == 2 && (!settled || t.allText(e.args)):
		return t.comparison(e)
	case e.variable != nil, e.op == opConcat:
		return "[ -n " + t.word(e) + " ]"
	case settled:
		return t.truthTable(e)
	}
	t.loseExpression(e)
	return "true"
}

func (t *translator) truthTable(e *expr) string {
	return t.table(e, func(cell *value) string {
		holds, _ := e.truth(facts{cell: cell})
		return strconv.FormatBool(holds)
	})
}

func (t *translator) combination(e *expr) string {
	var tests []string
	for _, arg := range e.args {
		test := t.test(arg)
		if test == "true" || test == "false" {
			continue // it changes nothing, or else the whole would be known
		}
		isOtherList := arg.op != e.op && (arg.op == "&&" || arg.op == "||")
		if isOtherList || (e.op == "!" && strings.HasPrefix(test, "!")) {
			test = "{ " + test + "; }"
		}
		tests = append(tests, test)
	}
	if e.op == "!" {
		return "! " + strings.Join(tests, "")
	}
	return strings.Join(tests, " "+e.op+" ")
}

// plainTest writes the truth or the equality of a matrix value as it would be written by hand, or returns "".
func (t *translator) plainTest(e *expr) string {
	path := e.path
	isEquality := e.op == "==" || e.op == "!="
	if isEquality {
		path = e.args[0].path
	}
	if t.name(path) == "" {
		return ""
	}
	// The test is `[ "$VARIABLE" = want ]`, or its opposite.
	want := ""
	wantEqual := false
	switch {
	case isEquality && e.args[1].literal == nil:
		return ""
	case isEquality:
		want = e.args[1].literal.str()
		wantEqual = e.op == "=="
	case t.kindOf(e) == boolean:
		want = "true"
		wantEqual = true
	}
	for _, cell := range t.linuxCells {
		holds, _ := e.truth(facts{cell: cell})
		if holds != ((t.seen(path, cell) == want) == wantEqual) {
			return "" // GitHub's loose comparison differs from the shell's
		}
	}
	if wantEqual {
		return fmt.Sprintf(`[ "%s" = %s ]`, t.matrixVariable(path), quote(want))
	}
	return fmt.Sprintf(`[ "%s" != %s ]`, t.matrixVariable(path), quote(want))
}

// allText reports whether each operand is text in every cell.
func (t *translator) allText(operands []*expr) bool {
	for _, operand := range operands {
		values, known := t.valuesOf(operand, assumeNothing)
		if !known || slices.ContainsFunc(values, func(v *value) bool { return !v.is(text) }) {
			return false
		}
	}
	return true
}

// comparison compares at run time. As on GitHub, operands that are not both text are compared as numbers.
func (t *translator) comparison(e *expr) string {
	left := e.args[0]
	right := e.args[1]
	if items, known := left.eval(facts{}); known && items.is(list) && e.op == "contains" {
		anyEqual := literal(boolValue(false))
		for _, item := range items.fields {
			anyEqual = apply("||", anyEqual, &expr{op: "==", args: []*expr{right, literal(item.value)}, source: e.source})
		}
		return "{ " + t.test(anyEqual) + "; }"
	}
	kinds := []kind{t.kindOf(left), t.kindOf(right)}
	isFunction := level[e.op] == 0
	switch {
	case slices.Contains(kinds, list), slices.Contains(kinds, object):
	case isFunction:
		return fmt.Sprintf(textTests[e.op], t.word(left), t.word(right))
	case slices.Contains(kinds, mixed):
	case kinds[0] == text && kinds[1] == text:
		return fmt.Sprintf(textTests[e.op], t.word(zeroIfUnset(left, right)), t.word(zeroIfUnset(right, left)))
	case e.op == "!=":
		return fmt.Sprintf("! gh_numbers %s == %s", t.numberWord(left), t.numberWord(right))
	default:
		return fmt.Sprintf("gh_numbers %s %s %s", t.numberWord(left), quote(e.op), t.numberWord(right))
	}
	t.loseExpression(e)
	return "true"
}

// zeroIfUnset allows for this: an output or a variable that was never set is null, and null equals '0'.
func zeroIfUnset(e, other *expr) *expr {
	if e.variable == nil || e.variable.unset != "" || other.literal.str() != "0" {
		return e
	}
	copied := *e.variable
	copied.unset = "0"
	return &expr{variable: &copied}
}

func (t *translator) numberWord(e *expr) string {
	if t.kindOf(e) == boolean {
		e = choice(e, "1", literal(textValue("0")))
	}
	return t.word(e)
}

// mixed is the kind of an expression whose values are not all of one kind.
const mixed kind = -1

// kindOf returns the kind of the expression's values, apart from null.
func (t *translator) kindOf(e *expr) kind {
	var kinds []kind
	values, known := t.valuesOf(e, assumeNothing)
	switch {
	case known:
		for _, v := range values {
			if !v.is(null) {
				kinds = append(kinds, v.kind)
			}
		}
	case e.variable != nil, e.op == opConcat:
		return text
	case givesBoolean(e.op):
		return boolean
	case e.op == "||" && e.args[0].op == "&&": // what is false on the left is never the result
		kinds = []kind{t.kindOf(e.args[0].args[1]), t.kindOf(e.args[1])}
	case e.op == "||", e.op == "&&":
		kinds = []kind{t.kindOf(e.args[0]), t.kindOf(e.args[1])}
	default:
		return mixed
	}
	kinds = slices.Compact(kinds)
	switch len(kinds) {
	case 0:
		return null
	case 1:
		return kinds[0]
	}
	return mixed
}
