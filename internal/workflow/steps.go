package workflow

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// step is one step of the job or of an action, with the place where it stands.
type step struct {
	*value
	scope *scope
	place
}

// place is what the steps of one list have in common.
type place struct {
	caller      *value   // the job's own step that led here, at which messages point; nil in the job itself
	files       []string // of the local actions that led here
	standIn     bool     // the steps stand in for a well-known action
	conditional bool     // some cell may not get here
	onFailure   bool     // only a cell that has failed gets here
	unexpected  bool     // no cell gets here, unless a step changes a declared variable
}

// block is a translated step. script.go writes it out.
type block struct {
	name         string
	checks       []string // that a variable is as declared
	lookups      []string // before the condition
	condition    string
	afterFailure bool // the condition says whether it runs after a failure
	certain      bool // it runs unless a step has failed, whatever the matrix holds
	onFailure    bool // it runs only after a failure

	setup    []string
	command  string            // of a `run` step
	todo     string            // lines that fail, in place of the step
	children []*block          // the steps of an action
	outputs  map[string]string // of an action: the commands that set each

	lenient string // the test for continue-on-error
	isTest  bool   // it is the user's own work, and no stand-in's
	results *stepResults
}

// maxSteps stops local actions that call each other so often that the script would fill the memory.
const maxSteps = 5000

func (t *translator) steps(list *value, s *scope, at place) []*block {
	var blocks []*block
	for _, f := range list.items() {
		st := &step{value: f.value, scope: s.withEnv(f.value.get("env")), place: at}
		t.stepCount++
		if t.stepCount > maxSteps {
			t.fail(t.value, "with its local actions, it has more than %d steps", maxSteps)
			return nil
		}
		results := t.newResults(st)
		if b := t.step(st, results); b != nil {
			blocks = append(blocks, b)
		}
		if id := st.get("id").str(); id != "" {
			s.steps[strings.ToLower(id)] = results
		}
	}
	return blocks
}

var unfitInStepKey = regexp.MustCompile(`[^\w-]`)

func (t *translator) newResults(st *step) *stepResults {
	results := &stepResults{lenient: st.scope.condition(st.get("continue-on-error")), read: map[string]bool{}}
	if st.get("continue-on-error").is(null) {
		results.lenient = literal(boolValue(false))
	}
	if id := st.get("id").str(); id != "" {
		results.key = distinct(unfitInStepKey.ReplaceAllString(id, "_"), func(key string) bool { return slices.Contains(t.stepKeys, key) })
		t.stepKeys = append(t.stepKeys, results.key)
	}
	return results
}

// step returns nil for a step that is left out.
func (t *translator) step(st *step, results *stepResults) *block {
	when := st.scope.condition(st.get("if"))
	standIn := findStandIn(st.get("uses").str())
	if t.never(when, assumeNothing) {
		// Its script may be PowerShell, which bash could not even pass over.
		if standIn == nil && !st.standIn {
			t.noteStep(st, "this step is left out, since its condition holds in no cell on Linux")
		}
		results.skipped = true
		return nil
	}
	if when.op == opConcat && placeholder.MatchString(st.get("if").str()) && t.always(when, assumeSamples) {
		t.noteStep(st, "as on GitHub, this condition always holds, since it has text outside ${{ }}")
	}
	b := &block{name: st.get("name").str(), afterFailure: when.has(statusFunctions...), results: results}
	if standIn != nil && standIn.installs() {
		when = t.trustDeclared(b, when)
	}
	b.condition = t.test(when)
	b.lenient = t.test(results.lenient)
	lookups, lostConditions := t.take()
	b.lookups = lookups
	holds, known := when.truth(facts{assume: assumePassing})
	b.certain = known && holds
	b.onFailure = t.never(when, assumePassing)
	st.conditional = st.conditional || !t.always(when, assumePassing)
	st.onFailure = st.onFailure || b.onFailure
	st.unexpected = st.unexpected || t.never(when, assumeUnchanged)

	t.fill(b, st, standIn)
	setup, lost := t.take()
	b.setup = append(b.setup, setup...)
	if lostConditions != nil {
		b.lookups = nil
		b.condition = "true"
		b.certain = true
		st.unexpected = false
		results.lost = true
		if b.isEmpty() && lost == nil {
			return nil // it does nothing, whenever it runs
		}
	}
	if lostConditions == nil && lost == nil {
		return b
	}
	results.lost = results.lost || !results.anyOutput
	return t.replaceByTodo(b, st, slices.Concat(lostConditions, lost))
}

// fill gives the block what its step does.
func (t *translator) fill(b *block, st *step, standIn *action) {
	uses := st.get("uses").str()
	switch {
	case uses == "":
		t.run(b, st)
	case st.standIn:
		t.instruction(b, st)
	case standIn != nil:
		t.useStandIn(b, st, standIn)
	case strings.HasPrefix(uses, "."), strings.HasPrefix(uses, "/"):
		t.useLocalAction(b, st)
	default:
		t.lose("the action " + uses)
	}
}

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
