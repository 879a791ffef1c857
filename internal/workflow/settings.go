package workflow

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// writeSettings gives the example all but its cells, and reports whether it needs conda.
func (j *job) writeSettings(example *yaml.Node) bool {
	t := &translator{job: j, cells: j.cells}
	var first []string // the script's lines before the steps
	add := func(at *value, lines ...string) {
		if block := t.unlessLost(at, strings.Join(slices.Concat(t.lookups, lines), "\n")); block != "" {
			first = append(first, block)
		}
	}
	t.runsOn(example)
	if add(j.value, t.skipOtherSystems()...); len(t.cells) == 0 {
		put(example, "test", &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.LiteralStyle, Value: first[0] + "\n"})
		return false
	}
	if container := j.get("container"); !container.is(null) {
		if image, ok := t.template(cmp.Or(container.get("image"), container).str()); !ok {
			t.lost = append(t.lost, "the container")
		} else if image != "" {
			put(example, "image", scalar(image))
		}
		if options := container.get("options"); strings.Contains(options.str(), "--gpus") {
			put(example, "gpu", scalar("1"))
		} else if options != nil {
			j.note(options, "the container's options are left out")
		}
		add(container)
	}
	for _, service := range j.get("services").items() {
		t.lost = append(t.lost, "the service "+service.key)
		add(service.value)
	}
	env, merged := mapping(), &value{}
	for _, block := range []*value{j.root.get("env"), j.get("container", "env"), j.get("env")} {
		if merged = merged.with(block.items()...); block.is(text) {
			t.lose(strings.Trim(block.text, "${} "))
			add(block)
		}
	}
	for _, f := range merged.fields {
		if template, ok := t.template(f.value.str()); ok && variableSyntax.MatchString(f.key) {
			put(env, f.key, scalar(template))
		} else {
			add(f.value, t.exports([]field{f})...)
		}
	}
	script, conda := t.steps()
	if strings.Contains(script, "sudo ") && j.get("container") == nil {
		j.note(j.value, "the job %s uses sudo, and its cells run on this very machine; give the example an `image` to contain them", j.id)
	}
	conda = append(conda, buildTools(conda, script)...)
	putAny(example, "conda", words(conda))
	putAny(example, "env", env)
	putAny(example, "secrets", words(t.secrets))
	if minutes := j.get("timeout-minutes"); minutes.is(number) && minutes.number() > 0 {
		put(example, "timeout", scalar(minutes.printed()+"m"))
	}
	putAny(example, "allow-failure", t.allowances())
	put(example, "shell", scalar("bash"))
	// YAML cannot write a line that ends in a space as a block.
	script = regexp.MustCompile(`(?m)([^\\ ]) +$|^ +$`).ReplaceAllString(prepare(strings.Join(append(first, script), "\n")), "$1")
	put(example, "test", &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.LiteralStyle, Value: script + "\n"})
	return len(conda) > 0
}

// runsOn carries over the labels. GitHub's own Ubuntu is where shards run anyway.
func (t *translator) runsOn(example *yaml.Node) {
	labels := t.get("runs-on")
	if !slices.ContainsFunc(t.cells, func(c *value) bool { return t.textIn(c, labels) != "ubuntu-latest" }) || labels == nil {
		return
	}
	elsewhere := slices.ContainsFunc(t.cells, func(c *value) bool { return otherSystem.MatchString(t.textIn(c, labels)) })
	areLinuxLabels := !elsewhere && !labels.is(object)
	var carried []string
	for _, l := range labels.leaves() {
		label, ok := t.template(l.value.str())
		if !ok || label == "" || !areLinuxLabels {
			t.note(labels, "runs-on is left out, since it is not the labels of a Linux runner; give the example a `runs-on` if it needs a certain runner")
			return
		}
		carried = append(carried, label)
	}
	if len(carried) == 1 {
		put(example, "runs-on", scalar(carried[0]))
	} else {
		put(example, "runs-on", words(carried))
	}
}

var otherSystem = regexp.MustCompile(`(?i)windows|macos`)

// skipOtherSystems keeps a cell that is named for Windows or macOS from passing on Linux, and takes such
// cells out of those that the steps are translated for.
func (t *translator) skipOtherSystems() []string {
	labels := t.get("runs-on")
	var paths [][]string
	var subject, patterns []string
	for _, l := range labels.leaves() {
		for _, p := range pieces(l.value.str()) {
			if e := parse(p.source); p.expression && e != nil {
				paths = append(paths, e.references()...)
			}
		}
	}
	paths = slices.DeleteFunc(paths, func(path []string) bool { return len(path) < 2 || t.name(path[:2]) == "" })
	for _, path := range paths {
		subject = append(subject, t.variable(path[:2]))
	}
	for _, c := range t.cells {
		var texts []string
		for _, path := range paths {
			texts = append(texts, t.seen(path[:2], c))
		}
		if pattern := quote(strings.Join(texts, ",")); otherSystem.MatchString(t.textIn(c, labels)) && !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	if patterns == nil {
		return nil
	}
	t.note(labels, "the cells for Windows and macOS are planned, and skipped when they run: the script is for Linux")
	t.cells = slices.DeleteFunc(slices.Clone(t.cells), func(c *value) bool { return otherSystem.MatchString(t.textIn(c, labels)) })
	const skip = "echo 'this cell is for Windows or macOS' >&2; exit 125"
	if subject == nil || len(t.cells) == 0 {
		return []string{skip}
	}
	return []string{`case "` + strings.Join(subject, ",") + `" in ` + strings.Join(patterns, " | ") + ") " + skip + " ;; esac"}
}

// allowances turns the job's continue-on-error into rules: one for each mix of the values that it reads.
func (t *translator) allowances() *yaml.Node {
	rules, lenient := sequence(), t.get("continue-on-error")
	e := parse(strings.TrimSuffix(strings.TrimPrefix(lenient.printed(), "${{"), "}}"))
	if e == nil {
		return rules
	}
	for _, c := range t.cells {
		if v, known := e.eval(t.in(c)); !known {
			t.note(lenient, "continue-on-error is left out, so every failure counts")
			return sequence()
		} else if !v.truthy() {
			continue
		}
		when, rule := flow(mapping()), flow(mapping())
		for _, f := range c.fields {
			// A rule cannot say that a key is absent, so such a cell is named by all its values.
			if slices.ContainsFunc(e.references(), func(path []string) bool {
				return len(path) > 1 && path[0] == "matrix" && (strings.EqualFold(path[1], f.key) || c.get(path[1]) == nil)
			}) {
				put(when, t.key(f.key).name, t.key(f.key).reference(f.value))
			}
		}
		putAny(rule, "when", when)
		put(rule, "reason", scalar("the workflow has continue-on-error"))
		if !slices.ContainsFunc(rules.Content, func(have *yaml.Node) bool { return same(have, rule) }) {
			rules.Content = append(rules.Content, rule)
		}
	}
	return rules
}

// setupActions are the actions for which a conda package can stand in.
var setupActions = map[string]struct{ input, conda string }{
	"actions/setup-java":   {"java-version", "openjdk"},
	"actions/setup-python": {"python-version", "python"},
	"actions/setup-node":   {"node-version", "nodejs"},
	"actions/setup-go":     {"go-version", "go"},
}

var condaVersion = regexp.MustCompile(`^\d+(\.\d+)*$`)

// toolchain returns the conda package that gives what a setup action does, or "".
func (t *translator) toolchain(step *value, have []string) string {
	action, _, _ := strings.Cut(step.get("uses").str(), "@")
	setup, known := setupActions[strings.ToLower(action)]
	asked := step.get("with", setup.input)
	version, ok := t.template(asked.str())
	if !known || !ok || version == "" || strings.Contains(version, "\n") || hasPackage(have, setup.conda) {
		return ""
	}
	if version = strings.TrimSuffix(version, ".x"); setup.conda == "openjdk" && version == "1.8" {
		version = "8"
	}
	for _, c := range t.cells {
		if name := t.textIn(c, asked); strings.Contains(version, "${") && (!condaVersion.MatchString(name) || setup.conda == "openjdk" && name == "1.8") {
			t.note(asked, "conda may have no %s=%s; that cell then fails", setup.conda, name)
		}
	}
	if step.get("with", "distribution") != nil && strings.Contains(step.get("with", "distribution").text, "${{") {
		return "" // conda has one build of each JDK, so the axis would test nothing
	}
	return setup.conda + "=" + version
}

func hasPackage(conda []string, name string) bool {
	return slices.ContainsFunc(conda, func(spec string) bool { return strings.HasPrefix(spec, name+"=") })
}

// buildTools returns the tools that GitHub's runners have, and that the script runs with the JDK from conda.
func buildTools(conda []string, script string) []string {
	var tools []string
	for _, tool := range []struct{ command, conda string }{{"mvn", "maven"}, {"sbt", "sbt"}} {
		if hasPackage(conda, "openjdk") && regexp.MustCompile(`(?m)(^|[\s;&('])`+tool.command+`\s`).MatchString(script) {
			tools = append(tools, tool.conda)
		}
	}
	return tools
}
