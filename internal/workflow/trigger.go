package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// trigger is the run of the workflow that the import stands for. It has the contexts that GitHub knows before a
// job starts: github, inputs, vars and needs. Their names are kept in lower case, as in "github.ref".
type trigger struct {
	on       *value // the workflow's events
	event    string
	given    map[string]string // by the user
	defaults map[string]string
}

var contextName = regexp.MustCompile(`^(github|inputs|vars|needs)(\.[\w-]+)+$`)

func newTrigger(workflow *value, repo repository, options Options) (*trigger, error) {
	tr := &trigger{on: events(workflow.get("on")), given: map[string]string{}}
	for _, setting := range options.Context {
		name, given, found := strings.Cut(setting, "=")
		name = strings.Replace(strings.ToLower(name), "github.event.inputs.", "inputs.", 1)
		if !found || !contextName.MatchString(name) {
			return nil, fmt.Errorf("--context %q is not NAME=VALUE, with a name in github, inputs, vars or needs, such as github.ref=refs/heads/main", setting)
		}
		input, isInput := strings.CutPrefix(name, "inputs.")
		if isInput && tr.declaration(input) == nil {
			return nil, fmt.Errorf("--context %q: the workflow has no input %s", setting, input)
		}
		tr.given[name] = given
	}
	if options.Event != "" {
		tr.given["github.event_name"] = options.Event
	}
	tr.event = cmp.Or(tr.given["github.event_name"], tr.usualEvent())
	anyEvent := len(tr.on.fields) == 0 || tr.on.get("workflow_call") != nil
	if !anyEvent && tr.on.get(tr.event) == nil {
		return nil, fmt.Errorf("the workflow does not run on %q; choose --event from %s", tr.event, strings.Join(tr.on.keys(), ", "))
	}
	tr.setDefaults(workflow, repo)
	return tr, nil
}

// events turns each form of `on` into a mapping.
func events(on *value) *value {
	if on.is(object) {
		return on
	}
	all := &value{kind: object}
	for _, l := range on.leaves() {
		if l.value.is(text) {
			all.fields = append(all.fields, field{l.value.text, &value{}})
		}
	}
	return all
}

// usualEvent prefers the events for which workflows run their whole matrix.
func (tr *trigger) usualEvent() string {
	for _, event := range slices.Concat([]string{"push", "schedule", "pull_request", "workflow_dispatch"}, tr.on.keys()) {
		switch {
		case event == "workflow_call": // a called workflow sees its caller's event
		case event == "push" && tr.pushesOnlyTags():
		case tr.on.get(event) != nil:
			return event
		}
	}
	return "push"
}

func (tr *trigger) pushesOnlyTags() bool {
	push := tr.on.get("push")
	return push.get("tags") != nil && push.get("branches") == nil && push.get("branches-ignore") == nil
}

// branch returns the default branch, or else the first that the workflow names.
func (tr *trigger) branch(repo repository) string {
	if branch := repo.defaultBranch(); branch != "" {
		return branch
	}
	for _, l := range tr.on.get(tr.event, "branches").leaves() {
		if name := l.value.str(); name != "" && !strings.ContainsAny(name, "*?+[!") {
			return name
		}
	}
	return "main"
}

func (tr *trigger) setDefaults(workflow *value, repo repository) {
	branch := tr.branch(repo)
	tr.defaults = map[string]string{
		"github.event_name":                      tr.event,
		"github.head_ref":                        "",
		"github.base_ref":                        "",
		"github.run_id":                          "1",
		"github.run_number":                      "1",
		"github.run_attempt":                     "1",
		"github.event.head_commit.message":       "",
		"github.event.commits":                   "",
		"github.event.pull_request.labels":       "",
		"github.event.pull_request.draft":        "",
		"github.event.repository.default_branch": branch,
	}
	if name := workflow.get("name").str(); name != "" {
		tr.defaults["github.workflow"] = name
	}
	if name := cmp.Or(tr.given["github.repository"], repo.name()); name != "" {
		owner, _, _ := strings.Cut(name, "/")
		tr.defaults["github.repository"] = name
		tr.defaults["github.repository_owner"] = owner
	}
	if strings.HasPrefix(tr.event, "pull_request") {
		tr.defaults["github.head_ref"] = "topic"
		tr.defaults["github.base_ref"] = branch
	}
	ref := "refs/heads/" + cmp.Or(tr.given["github.ref_name"], branch)
	switch {
	case tr.given["github.ref"] != "":
		ref = tr.given["github.ref"]
	case tr.event == "pull_request":
		ref = "refs/pull/1/merge"
	case tr.event == "release", tr.event == "push" && tr.pushesOnlyTags():
		return // no tag would be a fair guess
	}
	maps.Copy(tr.defaults, refContexts(ref))
}

var refPrefix = regexp.MustCompile(`^refs/\w+/`)

func refContexts(ref string) map[string]string {
	refType := "branch"
	if strings.HasPrefix(ref, "refs/tags/") {
		refType = "tag"
	}
	return map[string]string{"github.ref": ref, "github.ref_name": refPrefix.ReplaceAllString(ref, ""), "github.ref_type": refType}
}

// payloads are the parts of github.event that only some events have, with how those events' names start.
var payloads = map[string]string{
	"pull_request": "pull_request", "number": "pull_request", "head_commit": "push", "commits": "push",
	"schedule": "schedule", "release": "release", "merge_group": "merge_group", "workflow_run": "workflow_run",
	"issue": "issue", "client_payload": "repository_dispatch",
}

// lookUp returns a context's value. It is assumed if the user has not given it, and a run could have another.
func (tr *trigger) lookUp(name string) (v *value, known, assumed bool) {
	if input, found := strings.CutPrefix(name, "github.event.inputs."); found {
		v, known, assumed = tr.input(input)
		if !v.is(null) {
			v = textValue(v.printed()) // the event has every input as text
		}
		return v, known, assumed
	}
	if input, found := strings.CutPrefix(name, "inputs."); found {
		return tr.input(input)
	}
	inEvent, isPayload := strings.CutPrefix(name, "github.event.")
	if given, found := tr.given[name]; found {
		if typed, isJSON := fromJSON(given); isJSON && isPayload {
			return typed, true, false
		}
		return textValue(given), true, false
	}
	part, _, _ := strings.Cut(inEvent, ".")
	if isPayload && !strings.HasPrefix(tr.event, payloads[part]) {
		return &value{}, true, true
	}
	if strings.HasPrefix(name, "needs.") && strings.Count(name, ".") == 2 && strings.HasSuffix(name, ".result") {
		return textValue("success"), true, true
	}
	byDefault, found := tr.defaults[name]
	return textValue(byDefault), found, found
}

func (tr *trigger) declaration(input string) *value {
	return cmp.Or(tr.on.get("workflow_dispatch", "inputs", input), tr.on.get("workflow_call", "inputs", input))
}

func (tr *trigger) input(name string) (v *value, known, assumed bool) {
	if given, found := tr.given["inputs."+name]; found {
		return typedInput(tr.declaration(name), given), true, false
	}
	declaration := tr.on.get(tr.event, "inputs", name)
	if tr.on.get(tr.event) == nil {
		declaration = tr.on.get("workflow_call", "inputs", name)
	}
	if declaration == nil {
		return &value{}, true, true
	}
	byDefault := cmp.Or(declaration.get("default"), declaration.get("options", "0"))
	if byDefault == nil && declaration.get("required").truthy() {
		return nil, false, false
	}
	if strings.Contains(byDefault.str(), "${{") {
		return nil, false, false
	}
	return typedInput(declaration, byDefault.str()), true, true
}

func typedInput(declaration *value, given string) *value {
	switch declaration.get("type").str() {
	case "boolean":
		return boolValue(strings.EqualFold(given, "true"))
	case "number":
		return &value{kind: number, text: cmp.Or(given, "0")}
	}
	return textValue(given)
}
