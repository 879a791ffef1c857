package workflow

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// translate works out all of the example but its cells.
func (j *job) translate() {
	t := &translator{job: j, linuxCells: j.cells}
	script := t.writeSettings()
	if needsOwnTools.MatchString(script + "\n" + declarations(j.root.get("env"), j.get("env"))) {
		t = &translator{job: j, linuxCells: j.cells, tools: toolchain{private: true}}
		script = t.writeSettings()
	}
	if strings.Contains(script, "sudo ") && j.get("container") == nil {
		j.note(j.value, "the job %s uses sudo, and its cells run on this very machine; give the example an `image` to contain them", j.id)
	}
	if holds, known := j.newScope().condition(j.get("if")).truth(facts{assume: assumePassing}); known && !holds {
		j.note(j.get("if"), "the job %s is imported, though this condition does not hold for %s", j.id, j.trigger.event)
	}
	j.needsConda = len(t.tools.conda) > 0
	// YAML cannot write a line that ends in a space as a block.
	script = withLayout(script, trailingSpace.ReplaceAllString(script, "$1"))
	put(j.settings, "test", &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.LiteralStyle, Value: script + "\n"})
}

// declarations returns the entries of `env` blocks as NAME=VALUE, one a line.
func declarations(blocks ...*value) string {
	var lines []string
	for _, block := range blocks {
		for _, f := range block.items() {
			lines = append(lines, f.key+"="+f.value.str())
		}
	}
	return strings.Join(lines, "\n")
}

var trailingSpace = regexp.MustCompile(`(?m)([^\\ ]) +$|^ +$`)

// writeSettings sets all keys but `test`, and returns the script for that.
func (t *translator) writeSettings() string {
	t.settings = mapping()
	s := t.newScope()
	var first []string // what must end the cell before anything runs
	for _, f := range t.unknown {
		t.lose(f.key)
		first = append(first, t.unlessLost(f.value)...)
	}
	t.writeRunsOn(s)
	first = append(first, t.skipOtherSystems(s)...)
	if len(t.linuxCells) == 0 {
		return strings.Join(first, "\n")
	}
	first = append(first, t.writeContainer(s)...)
	env, lines := t.jobEnv(s)
	steps, hasTest := t.writeSteps(t.steps(t.get("steps"), s, place{}))
	if steps != "" {
		lines = append(lines, steps)
	}
	if !hasTest {
		if uses := t.get("uses").str(); uses != "" {
			t.lose("the reusable workflow " + uses)
		} else {
			t.lose("the test itself (no `run` step can fail)")
		}
		lines = append(lines, t.unlessLost(t.value)...)
	}
	script := strings.Join(lines, "\n")
	t.tools.addBuildTools(script)
	putAny(t.settings, "conda", words(t.tools.conda))
	putAny(t.settings, "env", env)
	putAny(t.settings, "secrets", words(t.secrets))
	if minutes, _ := s.field(t.get("timeout-minutes")).eval(facts{}); minutes.is(number) && minutes.number() > 0 {
		put(t.settings, "timeout", scalar(minutes.printed()+"m"))
	}
	putAny(t.settings, "allow-failure", t.allowances(s))
	put(t.settings, "shell", scalar("bash"))
	return strings.Join(append(first, t.runner(script, s), "", script), "\n")
}

// writeContainer returns a TODO for the container or the services, if they need one.
func (t *translator) writeContainer(s *scope) []string {
	var lines []string
	if container := t.get("container"); !container.is(null) {
		image, ok := t.template(s.text(cmp.Or(container.get("image"), container).str()))
		if !ok {
			t.lose("the container")
		} else if image != "" {
			put(t.settings, "image", scalar(image))
		}
		if options := container.get("options"); strings.Contains(options.str(), "--gpus") {
			put(t.settings, "gpu", scalar("1"))
		} else if options != nil {
			t.note(options, "the container's options are left out")
		}
		lines = t.unlessLost(container)
	}
	for _, service := range t.get("services").items() {
		t.lose("the service " + service.key)
		lines = append(lines, t.unlessLost(service.value)...)
	}
	return lines
}

// jobEnv declares the job's variables in the scope. It returns the example's `env`, and lines that set the others.
func (t *translator) jobEnv(s *scope) (env *yaml.Node, lines []string) {
	var entries []field
	for _, block := range []*value{t.root.get("env"), t.get("container", "env"), t.get("env")} {
		t.refuseComputedEnv(block, s)
		lines = append(lines, t.unlessLost(block)...)
		for _, f := range block.items() {
			entries = slices.DeleteFunc(entries, func(earlier field) bool { return earlier.key == f.key })
			entries = append(entries, f)
		}
	}
	env = mapping()
	for _, f := range entries {
		e := s.text(f.value.str())
		if template, ok := t.template(e); ok && variableSyntax.MatchString(f.key) {
			put(env, f.key, scalar(template))
		} else {
			lines = append(lines, t.unlessLost(f.value, t.export(f.value, f.key, e)...)...)
		}
		s.jobEnv.declared[f.key] = e
	}
	return env, lines
}

// allowances turns the job's continue-on-error into rules: one for each mix of the values that it reads.
func (t *translator) allowances(s *scope) *yaml.Node {
	rules := sequence()
	lenient := t.get("continue-on-error")
	if lenient.is(null) {
		return rules
	}
	e := s.condition(lenient)
	for _, cell := range t.linuxCells {
		holds, known := e.truth(facts{cell: cell})
		if !known {
			t.note(lenient, "continue-on-error is left out, so every failure counts")
			return sequence()
		}
		if !holds {
			continue
		}
		rule := flow(mapping())
		putAny(rule, "when", t.ruleFor(cell, e.references()))
		put(rule, "reason", scalar("the workflow has continue-on-error"))
		if !slices.ContainsFunc(rules.Content, func(have *yaml.Node) bool { return same(have, rule) }) {
			rules.Content = append(rules.Content, rule)
		}
	}
	return rules
}

// ruleFor names the cell's values at the paths. A rule cannot say that a key is absent, so a cell that lacks one is
// named by all its values.
func (t *translator) ruleFor(cell *value, paths [][]string) *yaml.Node {
	when := flow(mapping())
	for _, f := range cell.fields {
		needsKey := func(path []string) bool {
			return len(path) == 1 || strings.EqualFold(path[1], f.key) || cell.get(path[1]) == nil
		}
		if slices.ContainsFunc(paths, needsKey) {
			put(when, t.key(f.key).name, t.key(f.key).reference(f.value))
		}
	}
	return when
}
