package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// replaceByTodo makes the block fail and say what is lost. It returns nil if that cannot change any verdict.
func (t *translator) replaceByTodo(b *block, st *step, lost []string) *block {
	what := describeLost(lost)
	st.scope.jobEnv.scripts = append(st.scope.jobEnv.scripts, "") // what replaces the TODO may set variables
	switch {
	case st.onFailure:
		t.noteStep(st, "this step is left out, since it runs only after a failure, and "+what)
		b.results.lost = true
		return nil
	case st.unexpected:
		t.noteStep(st, "with the declared variables no cell runs this step, and one that does will fail: "+what)
		b.todo = failWith(fmt.Sprintf("%s from %s", what, st.line()))
	default:
		report(&t.todo, st.position(), st.prefix()+"the job "+t.id+": "+what)
		b.todo = failWith(fmt.Sprintf("TODO: %s from %s", what, st.line()))
		b.isTest = true
	}
	if !st.standIn {
		for line := range strings.Lines(st.get("run").str()) {
			b.todo += "\n# " + strings.TrimRight(line, " \t\r\n")
		}
	}
	b.setup = nil
	b.command = ""
	b.children = nil
	b.lenient = "false"
	return b
}

func describeLost(lost []string) string {
	return oneLine(strings.Join(lost, " and ")) + " could not be carried over"
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func failWith(message string) string { return "echo " + quote(message) + " >&2\nexit 1" }

// position is the place in the workflow for a message about the step.
func (st *step) position() *value { return cmp.Or(st.caller, st.value) }

// isInFile reports whether the step stands in the file of a local action.
func (st *step) isInFile() bool { return len(st.files) > 0 && !st.standIn }

// prefix starts a message about the step, where its position does not say enough.
func (st *step) prefix() string {
	if !st.isInFile() {
		return ""
	}
	return fmt.Sprintf("in %s:%d: ", st.files[len(st.files)-1], st.value.line)
}

func (st *step) line() string {
	if !st.isInFile() {
		return fmt.Sprintf("line %d of the workflow", st.position().line)
	}
	return fmt.Sprintf("line %d of %s", st.value.line, st.files[len(st.files)-1])
}

func (t *translator) noteStep(st *step, message string) {
	t.note(st.position(), "%s", oneLine(st.prefix()+message))
}

// unlessLost returns the lines of a setting after their lookups, or else lines that fail and say what is missing.
func (t *translator) unlessLost(at *value, lines ...string) []string {
	lookups, lost := t.take()
	if lost == nil {
		return append(lookups, lines...)
	}
	what := describeLost(lost)
	report(&t.todo, at, "the job "+t.id+": "+what)
	return []string{failWith(fmt.Sprintf("TODO: %s from line %d of the workflow", what, at.line))}
}

func (t *translator) lose(what string) {
	if !slices.Contains(t.lost, what) {
		t.lost = append(t.lost, what)
	}
}

func (t *translator) loseExpression(e *expr) {
	for _, description := range describeUnknown(e) {
		t.lose(description)
	}
}

// describeUnknown names the parts of an expression that are unknown, or else the whole.
func describeUnknown(e *expr) []string {
	parts := e.find(func(part *expr) bool { return part.op == opUnknown })
	if parts == nil {
		parts = e.find(func(part *expr) bool { return part.source != "" })
	}
	var descriptions []string
	for _, part := range parts {
		description := "the expression ${{ " + part.source + " }}"
		if part.advice != "" {
			description += " (" + part.advice + ")"
		}
		descriptions = append(descriptions, description)
	}
	if descriptions == nil {
		return []string{"an expression"}
	}
	return descriptions
}
