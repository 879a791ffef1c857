package workflow

import (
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
	b := &block{name: st.get("name").str(), results: results}
	if standIn != nil && standIn.installs() {
		when = t.trustDeclared(b, when)
	}
	secretsBefore := len(t.secrets)
	lostConditions := t.setConditions(b, st, when)
	t.fill(b, st, standIn)
	setup, lost := t.take()
	b.setup = append(b.setup, setup...)
	if b.onFailure && len(t.secrets) > secretsBefore {
		// No cell should need a secret only to tell somebody that it has failed.
		lost = append(lost, "the secret "+t.secrets[secretsBefore])
		t.secrets = t.secrets[:secretsBefore]
	}
	if lostConditions != nil {
		results.lost = true
	}
	if lost == nil && (lostConditions == nil || b.isEmpty()) {
		return b
	}
	results.lost = results.lost || !results.anyOutput
	return t.replaceByTodo(b, st, slices.Concat(lostConditions, lost))
}

// setConditions translates `if` and continue-on-error, and tells the step's place which cells get there.
func (t *translator) setConditions(b *block, st *step, when *expr) (lost []string) {
	if when.op == opConcat && placeholder.MatchString(st.get("if").str()) && t.always(when, assumeSamples) {
		t.noteStep(st, "as on GitHub, this condition always holds, since it has text outside ${{ }}")
	}
	b.afterFailure = when.has(statusFunctions...)
	b.onFailure = t.never(when, assumePassing)
	st.onFailure = st.onFailure || b.onFailure
	st.conditional = st.conditional || !t.always(when, assumePassing)

	condition := t.test(when)
	b.lenient = t.test(b.results.lenient)
	lookups, lost := t.take()
	if lost != nil {
		b.condition = "true" // every cell must reach the TODO
		b.certain = true
		return lost
	}
	b.lookups = lookups
	b.condition = condition
	holds, known := when.truth(facts{assume: assumePassing})
	b.certain = known && holds
	st.unexpected = st.unexpected || t.never(when, assumeUnchanged)
	return nil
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
