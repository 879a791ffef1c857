package workflow

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"faultline/internal/matrix"
)

// action is the file of a composite action: one of the repository's own, or a stand-in for a well-known one.
type action struct {
	*value
	dir string // of a local action
}

// maxDepth is how deep GitHub lets actions call each other.
const maxDepth = 10

// useLocalAction follows a step such as `uses: ./.github/actions/build`.
func (t *translator) useLocalAction(b *block, st *step) {
	uses := st.get("uses").str()
	refuse := func(problem string) {
		t.fail(st.position(), "%sthe action %s %s", st.prefix(), uses, problem)
	}
	dir := path.Clean(uses)
	if !fs.ValidPath(dir) {
		refuse("is outside the repository")
		return
	}
	file, definition, err := t.readAction(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// An earlier step may fetch or write it.
		t.lose("the action " + uses + ", which has no action.yml in this checkout,")
	case err != nil:
		refuse("cannot be read: " + oneLine(err.Error()))
	case slices.Contains(st.files, file):
		refuse("calls itself: " + strings.Join(append(st.files, file), " → "))
	case len(st.files) == maxDepth:
		refuse("is nested in more actions than GitHub allows")
	case !strings.EqualFold(definition.get("runs", "using").str(), "composite"):
		t.lose("the action " + uses + ", which is not a composite action,")
	default:
		inside := st.place
		inside.files = append(slices.Clone(st.files), file)
		t.use(b, st, &action{definition, dir}, inside)
	}
}

func (t *translator) readAction(dir string) (file string, definition *value, err error) {
	file = path.Join(dir, "action.yml")
	data, err := t.repository.read(file)
	if errors.Is(err, fs.ErrNotExist) {
		file = path.Join(dir, "action.yaml")
		data, err = t.repository.read(file)
	}
	if err != nil {
		return "", nil, err
	}
	root, err := matrix.Document(file, data)
	if err != nil {
		return "", nil, err
	}
	return file, read(root), nil
}

// use puts an action's steps in the block of the step that calls it.
func (t *translator) use(b *block, st *step, a *action, inside place) {
	t.refuseComputedEnv(st.get("env"), st.scope)
	t.refuseComputedEnv(st.get("with"), st.scope)
	s := t.scopeOf(b, st, a)
	setup, lost := t.take()
	b.setup = setup
	inside.caller = st.position()
	b.children = t.steps(a.get("runs", "steps"), s, inside)
	b.outputs = map[string]string{}
	b.results.outputs = map[string]bool{}
	for _, f := range a.get("outputs").items() {
		if b.results.key == "" {
			break // nothing can read them
		}
		name := "outputs." + strings.ToLower(f.key)
		text := t.word(s.text(f.value.get("value").str()))
		lookups, lostOutput := t.take()
		b.results.outputs[name] = lostOutput == nil
		b.outputs[name] = strings.Join(append(lookups, storedValue(b.results.key+"."+name)+"="+text), "\n")
	}
	t.lost = lost
}

// scopeOf returns the scope inside an action. Inputs and variables keep the values that they have at the call.
func (t *translator) scopeOf(b *block, st *step, a *action) *scope {
	s := &scope{
		job:       t.job,
		jobEnv:    st.scope.jobEnv,
		env:       map[string]*expr{},
		steps:     map[string]*stepResults{},
		inputs:    map[string]*expr{},
		actionDir: a.dir,
	}
	isStandIn := a.dir == ""
	atCall := func(e *expr) *expr {
		if isStandIn && a.installs() {
			e = t.trustDeclared(b, e)
		}
		return t.saved(e, func(string) bool { return !isStandIn })
	}
	for _, name := range slices.Sorted(maps.Keys(st.scope.env)) {
		s.env[name] = t.saved(st.scope.env[name], func(string) bool { return !isStandIn })
	}
	for _, f := range a.get("inputs").items() {
		if st.get("with", f.key) == nil {
			s.inputs[strings.ToLower(f.key)] = atCall(s.text(f.value.get("default").str()))
		}
	}
	for _, f := range st.get("with").items() {
		if !isStandIn || a.get("inputs", f.key) != nil {
			s.inputs[strings.ToLower(f.key)] = atCall(st.scope.text(f.value.str()))
		}
	}
	return s
}
