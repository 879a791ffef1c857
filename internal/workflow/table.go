package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// skipCell ends a cell that cannot be tested, but hides no earlier failure.
const skipCell = `exit "${gh_failed:-125}"`

// table writes a `case` with an action for each mix of the values that the expression reads. It does not guess for
// a value that the workflow lacks, such as one that a bisect tries: that cell is skipped.
func (t *translator) table(e *expr, actionIn func(cell *value) string) string {
	paths := t.namedReferences(e)
	var actions []string
	patterns := map[string][]string{} // by action
	taken := map[string]string{}      // actions, by pattern
	for _, cell := range t.linuxCells {
		pattern := t.pattern(paths, cell)
		action := actionIn(cell)
		if cmp.Or(taken[pattern], action) != action {
			t.lose("a condition or an expression that the cell's values do not settle")
			return "false"
		}
		if patterns[action] == nil {
			actions = append(actions, action)
		}
		if taken[pattern] == "" {
			taken[pattern] = action
			patterns[action] = append(patterns[action], pattern)
		}
	}
	out := "case " + t.subject(paths) + " in"
	for _, action := range actions {
		out += fmt.Sprintf(" %s) %s ;;", strings.Join(patterns[action], " | "), action)
	}
	return out + " *) " + skipCell + " ;; esac"
}

// namedReferences returns what the expression reads of the matrix, as paths that each have a variable.
func (t *translator) namedReferences(e *expr) [][]string {
	var paths [][]string
	add := func(path []string) {
		if !slices.ContainsFunc(paths, func(have []string) bool { return t.name(have) == t.name(path) }) {
			paths = append(paths, path)
		}
	}
	for _, path := range e.references() {
		switch {
		case t.name(path) != "":
			add(path)
		case len(path) > 1:
			add(path[:2])
		default:
			for _, cell := range t.cells {
				for _, key := range cell.keys() {
					add([]string{"matrix", key})
				}
			}
		}
	}
	return paths
}

// subject is the word on which a `case` tells cells apart, and pattern is that word in one cell.
func (t *translator) subject(paths [][]string) string {
	var variables []string
	for _, path := range paths {
		variables = append(variables, t.matrixVariable(path))
	}
	return `"` + strings.Join(variables, ",") + `"`
}

func (t *translator) pattern(paths [][]string, cell *value) string {
	var texts []string
	for _, path := range paths {
		texts = append(texts, t.seen(path, cell))
	}
	return quote(strings.Join(texts, ","))
}
