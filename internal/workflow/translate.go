package workflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"faultline/internal/matrix"
)

// translator turns one job into shell. This file has the text of bound expressions, and condition.go their truth.
type translator struct {
	*job
	linuxCells []*value // those that run the script: the job's, less those for Windows and macOS
	secrets    []string
	tools      toolchain
	count      int // of the script's own variables
	stepCount  int
	stepKeys   []string

	// These two gather while something is translated, until take is called.
	lookups []string // commands that must run before it
	lost    []string // what could not be carried over
}

func (t *translator) take() (lookups, lost []string) {
	lookups = t.lookups
	lost = t.lost
	t.lookups = nil
	t.lost = nil
	return lookups, lost
}

// newVariable returns a name for a variable of the script's own.
func (t *translator) newVariable(purpose string) string {
	t.count++
	return "gh_" + purpose + strconv.Itoa(t.count)
}

// valuesOf returns the expression's value in each cell, if all are known.
func (t *translator) valuesOf(e *expr, assume assumption) (values []*value, known bool) {
	for _, cell := range t.linuxCells {
		v, known := e.eval(facts{cell, assume})
		if !known {
			return nil, false
		}
		values = append(values, v)
	}
	return values, true
}

// name returns what matrix.yaml calls a reference to the matrix, as in os.image, or "".
func (t *translator) name(path []string) string {
	if len(path) < 2 || t.key(path[1]) == nil {
		return ""
	}
	k := t.key(path[1])
	switch a := k.attribute(path[2:]); {
	case len(path) == 2, a != nil && a.name == "name":
		return k.name
	case a != nil:
		return k.name + "." + a.name
	}
	return ""
}

// matrixVariable expands to a reference's text, under `set -u` too.
func (t *translator) matrixVariable(path []string) string {
	if slices.ContainsFunc(t.linuxCells, func(c *value) bool { return c.get(path[1]) == nil }) {
		return "${" + matrix.Variable(t.name(path)) + "-}"
	}
	return "${" + matrix.Variable(t.name(path)) + "}"
}

// seen is what a cell's script finds in a reference's variable.
func (t *translator) seen(path []string, cell *value) string {
	if k := t.key(path[1]); t.name(path) == k.name {
		return k.nameOf(cell.get(path[1]))
	}
	return cell.get(path[1:]...).str()
}

// word returns the expression's text as one word of the shell.
func (t *translator) word(e *expr) string { return word(t.parts(e)) }

func (t *translator) parts(e *expr) []part {
	if e.op == opConcat {
		var all []part
		for _, arg := range e.args {
			all = append(all, t.parts(arg)...)
		}
		return all
	}
	if v, known := e.eval(facts{}); known && e.variable == nil && !v.compound() {
		return []part{{text: v.str()}}
	}
	values, known := t.valuesOf(e, assumeSamples)
	p := part{expansion: true, anyText: !known}
	for _, v := range values {
		if v.compound() {
			t.loseExpression(e)
			return nil
		}
		p.gives = append(p.gives, v.str())
	}
	p.text = t.expansion(e)
	return []part{p}
}

func (t *translator) expansion(e *expr) string {
	if e.variable != nil {
		return t.expand(e.variable)
	}
	if t.name(e.path) != "" {
		return t.matrixVariable(e.path)
	}
	name := t.newVariable("value")
	assignment := t.assignment(name, e)
	t.lookups = append(t.lookups, assignment)
	return "${" + name + "}"
}

func (t *translator) expand(v *variable) string {
	if v.secret && !slices.Contains(t.secrets, v.name) {
		t.secrets = append(t.secrets, v.name)
	}
	if v.opaque {
		return "${" + v.name + "}"
	}
	return "${" + v.name + "-" + v.unset + "}"
}

// assignment returns the command that gives a variable the text of an operator or a function.
func (t *translator) assignment(name string, e *expr) string {
	const branches = "if %s; then %[2]s=%[3]s; else %[2]s=%[4]s; fi"
	if _, known := t.valuesOf(e, assumeNothing); known {
		return t.table(e, func(cell *value) string {
			v, _ := e.eval(facts{cell: cell})
			return name + "=" + quote(v.str())
		})
	}
	switch {
	case e.op == "||" && e.args[0].op == "&&" && t.always(e.args[0].args[1], assumeNothing):
		return fmt.Sprintf(branches, t.test(e.args[0].args[0]), name, t.word(e.args[0].args[1]), t.word(e.args[1]))
	case e.op == "||":
		return fmt.Sprintf(branches, t.test(e.args[0]), name, t.word(e.args[0]), t.word(e.args[1]))
	case e.op == "&&":
		return fmt.Sprintf(branches, t.test(e.args[0]), name, t.word(e.args[1]), t.word(e.args[0]))
	case e.op == opIndex:
		return t.indexAssignment(name, e)
	case givesBoolean(e.op):
		return fmt.Sprintf(branches, t.test(e), name, "true", "false")
	}
	t.loseExpression(e)
	return ""
}

// indexAssignment looks up a key that is known only at run time, in an object that is known now.
func (t *translator) indexAssignment(name string, e *expr) string {
	table, known := e.args[0].eval(facts{})
	if !known || !table.is(object) {
		t.loseExpression(e)
		return ""
	}
	key := t.word(e.args[1])
	lines := []string{name + "="}
	for _, f := range table.fields {
		lines = append(lines, fmt.Sprintf("if gh_equals %s %s; then %s=%s; fi", key, quote(f.key), name, t.word(literal(f.value))))
	}
	return strings.Join(lines, "\n")
}

// saved returns the expression with copies of the variables that may change before it is used.
func (t *translator) saved(e *expr, mayChange func(name string) bool) *expr {
	return e.replaceVariables(func(original *expr) *expr {
		if !original.variable.changes || !mayChange(original.variable.name) {
			return original
		}
		copied := *original.variable
		copied.name = t.newVariable("saved")
		copied.changes = false
		t.lookups = append(t.lookups, copied.name+`="`+t.expand(original.variable)+`"`)
		return &expr{variable: &copied, source: original.source}
	})
}

// template writes text for a field in which ${axis} expands, if it needs nothing else.
func (t *translator) template(e *expr) (template string, ok bool) {
	for _, operand := range concatenated(e) {
		if v, known := operand.eval(facts{}); known && !v.compound() {
			template += strings.ReplaceAll(v.str(), "${", "$${")
			continue
		}
		if t.name(operand.path) == "" || strings.HasSuffix(template, "$") {
			return "", false
		}
		for _, cell := range t.cells {
			if cell.get(operand.path[1]) == nil || cell.get(operand.path[1:]...).compound() {
				return "", false
			}
		}
		template += "${" + t.name(operand.path) + "}"
	}
	return template, true
}

// concatenated returns the pieces of a text, in order.
func concatenated(e *expr) []*expr {
	if e.variable != nil && e.variable.certain && e.variable.declared != nil {
		return concatenated(e.variable.declared)
	}
	if e.op != opConcat {
		return []*expr{e}
	}
	var all []*expr
	for _, arg := range e.args {
		all = append(all, concatenated(arg)...)
	}
	return all
}
