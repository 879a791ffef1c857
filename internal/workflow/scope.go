package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// scope is what the names in an expression mean at some step: one of the job's, or one inside an action.
// Binding an expression leaves a tree of literals, references to the matrix, variables and unknowns.
type scope struct {
	job       *job
	jobEnv    *environment
	env       map[string]*expr        // of this step, and of the steps that called its action
	steps     map[string]*stepResults // of the earlier steps of the same list, by ID in lower case
	inputs    map[string]*expr        // of the action, by name in lower case; nil in the job itself
	actionDir string                  // of a local action, from the top of the repository
}

// environment is the job's `env`. Any step may change it through $GITHUB_ENV, even from a script that it calls.
type environment struct {
	declared map[string]*expr
	scripts  []string // of the steps so far
}

// variable is a text that the script has when it runs.
type variable struct {
	name     string // in the shell
	label    string // in messages
	unset    string // its text while it has none
	declared *expr  // its text unless a step has changed it
	certain  bool   // no step can have changed it
	changes  bool   // a later step may change it
	opaque   bool   // a secret or a folder, which is never code
	secret   bool
}

func (v *variable) eval(f facts) (*value, bool) {
	switch {
	case v.opaque:
		return textValue("x"), f.assume >= assumeSamples
	case v.declared == nil:
		return nil, false
	case v.certain, f.assume >= assumeUnchanged:
		return v.declared.eval(f)
	}
	return nil, false
}

var variableSyntax = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (j *job) newScope() *scope {
	return &scope{job: j, jobEnv: &environment{declared: map[string]*expr{}}, steps: map[string]*stepResults{}}
}

// withEnv returns the scope of a step that has these variables. They do not see each other.
func (s *scope) withEnv(env *value) *scope {
	inner := *s
	inner.env = map[string]*expr{}
	maps.Copy(inner.env, s.env)
	for _, f := range env.items() {
		inner.env[f.key] = s.text(f.value.str())
	}
	return &inner
}

// text binds text that may have ${{ }} in it.
func (s *scope) text(source string) *expr {
	concat := apply(opConcat)
	for _, p := range pieces(source) {
		if p.expression {
			concat.args = append(concat.args, s.expression(p.source))
		} else if p.source != "" {
			concat.args = append(concat.args, literal(textValue(p.source)))
		}
	}
	// Inputs that are handed down through several actions could grow without bounds.
	if concat.isTooLong() {
		return &expr{op: opUnknown, source: "…", advice: "it is too long"}
	}
	return concat
}

// field binds a YAML scalar. If it is one ${{ }} and nothing else, it has the type of that expression.
func (s *scope) field(v *value) *expr {
	if !v.is(text) {
		return literal(cmp.Or(v, &value{}))
	}
	if match := placeholder.FindStringSubmatch(v.text); match != nil && match[0] == v.text {
		return s.expression(match[1])
	}
	return s.text(v.text)
}

// condition binds an `if`, which needs no ${{ }}.
func (s *scope) condition(v *value) *expr {
	switch {
	case strings.TrimSpace(v.str()) == "":
		return literal(boolValue(true))
	case v.is(text) && !placeholder.MatchString(v.text):
		return s.expression(v.text)
	}
	return s.field(v)
}

func (s *scope) expression(source string) *expr {
	parsed := parse(source)
	source = strings.Join(strings.Fields(source), " ")
	if parsed == nil {
		return &expr{op: opUnknown, source: source}
	}
	return s.bind(parsed, source)
}

func (s *scope) bind(e *expr, source string) *expr {
	if path := s.fixedPath(e); path != nil {
		bound := *s.reference(path)
		bound.source = cmp.Or(bound.source, source)
		return &bound
	}
	bound := &expr{op: e.op, literal: e.literal, source: source}
	for _, arg := range e.args {
		bound.args = append(bound.args, s.bind(arg, source))
	}
	if bound.op == "format" {
		concat := formatAsConcat(bound)
		if concat.op == opConcat && !concat.isTooLong() {
			return concat
		}
	}
	return bound
}

// fixedPath returns the path of a reference whose keys are all known, such as matrix[inputs.key], or nil.
func (s *scope) fixedPath(e *expr) []string {
	if e.op != opIndex {
		return e.path
	}
	path := s.fixedPath(e.args[0])
	if path == nil {
		return nil
	}
	key, known := s.bind(e.args[1], "").eval(facts{})
	if !known {
		return nil
	}
	return append(slices.Clone(path), key.printed())
}

// folders are the contexts that the script's first lines provide.
var folders = map[string]string{
	"github.workspace": "GITHUB_WORKSPACE", "runner.workspace": "RUNNER_WORKSPACE", "runner.temp": "RUNNER_TEMP",
	"runner.tool_cache": "RUNNER_TOOL_CACHE", "github.env": "GITHUB_ENV", "github.path": "GITHUB_PATH",
}

func folder(name string) *expr { return &expr{variable: &variable{name: name, opaque: true}} }

// tokenAdvice marks the one unknown that an `env` entry can do without.
const tokenAdvice = "cells do not get GitHub's token"

func (s *scope) reference(path []string) *expr {
	name := strings.ToLower(strings.Join(path, "."))
	if folders[name] != "" {
		return folder(folders[name])
	}
	switch name {
	case "runner.os":
		return literal(textValue("Linux")) // the other systems' cells are skipped
	case "runner.arch":
		return &expr{variable: &variable{name: "RUNNER_ARCH"}}
	case "runner.debug":
		return literal(&value{})
	case "github.job":
		return literal(textValue(s.job.id))
	case "github.action_path":
		return s.actionPath()
	case "github.token", "secrets.github_token":
		return &expr{op: opUnknown, advice: tokenAdvice}
	case "job.status":
		return choice(&expr{variable: &variable{name: "gh_failed"}}, "failure", literal(textValue("success")))
	}
	isEntry := len(path) == 2
	switch {
	case path[0] == "matrix":
		return s.job.matrixReference(path)
	case path[0] == "env" && isEntry:
		return s.envReference(path[1])
	case path[0] == "secrets" && isEntry && variableSyntax.MatchString(path[1]):
		return &expr{variable: &variable{name: path[1], opaque: true, secret: true}}
	case path[0] == "steps" && len(path) > 2:
		return s.steps[strings.ToLower(path[1])].reference(strings.ToLower(strings.Join(path[2:], ".")))
	case path[0] == "inputs" && isEntry && s.inputs != nil:
		return cmp.Or(s.inputs[strings.ToLower(path[1])], literal(&value{}))
	case contextName.MatchString(name):
		return s.job.context(strings.Join(path, "."))
	}
	return apply(opUnknown)
}

func (s *scope) actionPath() *expr {
	if s.actionDir == "" {
		return literal(&value{})
	}
	return apply(opConcat, folder("GITHUB_WORKSPACE"), literal(textValue("/"+s.actionDir)))
}

func (j *job) matrixReference(path []string) *expr {
	if len(j.cells) == 0 {
		return apply(opUnknown) // the matrix itself is being read
	}
	if !slices.ContainsFunc(j.cells, func(cell *value) bool { return cell.get(path[1:]...) != nil }) {
		return literal(&value{})
	}
	return &expr{path: path}
}

var envName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// envReference minds the name's case, as a Linux runner does.
func (s *scope) envReference(name string) *expr {
	if own := s.env[name]; own != nil {
		return own
	}
	if !envName.MatchString(name) {
		return apply(opUnknown)
	}
	declared := s.jobEnv.declared[name]
	if declared != nil && declared.has(opUnknown) {
		return declared
	}
	v := &variable{name: name, label: "env." + name, declared: declared, certain: len(s.jobEnv.scripts) == 0, changes: true}
	// The context has what the workflow and its setup actions set, and not the machine's own variables.
	inShell := name == "JAVA_HOME" || (declared != nil && variableSyntax.MatchString(name))
	if !inShell {
		v.name = storedValue("env." + name)
	}
	if slices.ContainsFunc(s.jobEnv.scripts, func(script string) bool { return setsEnv(script, name) }) {
		v.declared = nil
	}
	return &expr{variable: v}
}

// storedValue names an entry of the array in which the script keeps what steps hand over.
func storedValue(key string) string { return `gh_values["` + key + `"]` }

func setsEnv(script, name string) bool {
	return strings.Contains(script, "GITHUB_ENV") && regexp.MustCompile(`\b`+name+`(=|<<)`).MatchString(script)
}

// context returns a value of the trigger, and tells the user of each that is assumed.
func (im *importer) context(name string) *expr {
	v, known, assumed := im.trigger.lookUp(strings.ToLower(name))
	if !known {
		return &expr{op: opUnknown, advice: "--context " + name + "=VALUE gives it a value"}
	}
	if assumed {
		flag := "--context " + name + "=VALUE"
		if name == "github.event_name" {
			flag = "--event"
		}
		at := cmp.Or(im.root.get("on"), im.root)
		report(&im.notes, at, fmt.Sprintf("%s is taken to be %q; %s changes that", name, v.printed(), flag))
	}
	return literal(v)
}
