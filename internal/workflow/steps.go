package workflow

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/shell"
)

var (
	// harmless are the actions without which a job's verdict is the same. Faultline has caches of its own.
	// Those that publish test reports are not among them, since they may be what fails the job.
	harmless = regexp.MustCompile(`(?i)^(actions/(checkout|cache(/restore|/save)?|upload-artifact)|codecov/codecov-action|coverallsapp/github-action|` +
		`step-security/harden-runner|coursier/cache-action|Swatinem/rust-cache|sbt/setup-sbt)@`)
	// plainCommand needs no subshell: it changes nothing for later steps, and `-e` sees it fail.
	plainCommand = regexp.MustCompile(`^[\w./-]+( [^\n;&!]*)?$`)
	builtin      = regexp.MustCompile(`^(cd|exit|exec|eval|export|set|unset|source|\.|trap|pushd|umask|ulimit|shopt|alias|declare|return)( |$)`)
	command      = regexp.MustCompile(`(?m)^\s*[^#\s]`)
	posixShell   = regexp.MustCompile(`^(\S*/)?(ba)?sh( |$)`)
)

// runnerVariables are what steps expect of GitHub's runner. Each is set if the script names it.
var runnerVariables = []struct{ name, value string }{
	{"GITHUB_WORKSPACE", `"$PWD"`}, {"RUNNER_TEMP", `"$(mktemp -d)"`}, {"RUNNER_OS", "Linux"},
	{"GITHUB_ENV", `"$(mktemp)"`}, {"GITHUB_PATH", `"$(mktemp)"`}, {"GITHUB_OUTPUT", "/dev/null"}, {"GITHUB_STEP_SUMMARY", "/dev/null"},
}

// steps returns the job's steps as one script, and the conda packages that stand in for its setup actions.
func (t *translator) steps() (script string, conda []string) {
	var blocks []string
	always, sometimes := false, false
	for _, f := range t.get("steps").items() {
		step := f.value
		uses, when := step.get("uses").str(), "true"
		if harmless.MatchString(uses) && !movesCheckout(step) {
			continue
		}
		if source := step.get("if"); source != nil {
			when = t.condition(source.str())
		}
		if when == "false" {
			t.note(step, "this step is left out, since no cell on Linux runs it after steps that pass")
			continue
		}
		body := ""
		if uses == "" {
			body = t.run(step)
		} else if spec := t.toolchain(step, conda); spec != "" && when == "true" && t.lost == nil {
			conda = append(conda, spec)
			continue
		} else {
			t.lost = append(t.lost, "the action "+uses)
		}
		counts := t.lost != nil
		if lenient := step.get("continue-on-error"); lenient != nil && !counts {
			body, counts = t.leniently(body, lenient)
		} else {
			counts = true
		}
		body = t.unlessLost(step, body)
		if when != "true" {
			if counts {
				body += "\n" + ranMark
			}
			body = "if " + when + "; then\n" + indent(body) + "\nfi"
		}
		if name := step.get("name").str(); name != "" {
			body = "# " + strings.Join(strings.Fields(name), " ") + "\n" + body
		}
		always, sometimes = always || (counts && when == "true"), sometimes || counts
		blocks = append(blocks, body)
	}
	script = strings.Join(blocks, "\n")
	switch {
	case always:
		script = regexp.MustCompile(`\n *`+ranMark).ReplaceAllString(script, "")
	case sometimes:
		script += "\n" + `[ -n "${a_step_ran-}" ] || exit 125`
	default:
		t.lost = []string{"the test itself (no `run` step can fail)"}
		if uses := t.get("uses").str(); uses != "" {
			t.lost = []string{"the reusable workflow " + uses}
		}
		script = strings.TrimSpace(script + "\n" + t.unlessLost(t.value, ""))
	}
	return script, conda
}

// ranMark keeps a cell that runs none of the steps from passing.
const ranMark = "a_step_ran=yes"

func movesCheckout(step *value) bool {
	return strings.HasPrefix(step.get("uses").str(), "actions/checkout@") && (step.get("with", "repository") != nil || step.get("with", "path") != nil)
}

// unlessLost returns body, or else lines that fail and say what is missing from it.
func (t *translator) unlessLost(at *value, body string) string {
	lost := slices.Compact(t.lost)
	if t.lost, t.lookups = nil, nil; lost == nil {
		return body
	}
	what := strings.Join(strings.Fields(strings.Join(lost, " and ")), " ") + " could not be carried over"
	report(&t.todo, at, "the job "+t.id+": "+what)
	out := fmt.Sprintf("echo %s >&2\nexit 1", quote(fmt.Sprintf("TODO: %s from line %d of the workflow", what, at.line)))
	for line := range strings.Lines(at.get("run").str()) {
		out += "\n# " + strings.TrimRight(line, " \t\r\n")
	}
	return out
}

// setting returns a step's own setting, or the default of its job or its workflow.
func (t *translator) setting(step *value, key string) string {
	return cmp.Or(step.get(key), t.get("defaults", "run", key), t.root.get("defaults", "run", key)).str()
}

// run returns a `run` step in a shell of its own, as GitHub gives it.
func (t *translator) run(step *value) string {
	source := strings.TrimSpace(step.get("run").str())
	if source == "" {
		t.lost = append(t.lost, "a step with nothing to run")
	}
	lines := t.exports(step.get("env").items())
	if step.get("env").is(text) {
		t.lose(strings.Trim(step.get("env").text, "${} "))
	}
	if dir := t.setting(step, "working-directory"); dir != "" {
		lines = append(lines, "cd "+word(t.parts(dir)))
	}
	program := t.setting(step, "shell")
	if program == "bash" || shell.Pipefail(strings.Fields(program)) {
		lines = append(lines, "set -o pipefail")
	}
	body := ""
	switch {
	case program == "" || posixShell.MatchString(program):
		body = script(t.parts(source))
	case program == "python":
		body = "python3 -c " + word(t.parts(source))
	default:
		t.lost = append(t.lost, "a script for the shell "+program)
	}
	lines = append(lines, body)
	if !command.MatchString(body) {
		lines = append(lines, ":") // a subshell cannot hold comments alone
	}
	if len(lines) > 1 || !plainCommand.MatchString(body) || builtin.MatchString(body) {
		body = "(\n" + indent(strings.Join(lines, "\n")) + "\n)"
	}
	return strings.Join(slices.Concat(t.lookups, []string{body}, handOver(source)), "\n")
}

// handOver returns the commands that give later steps what this one leaves for them.
func handOver(source string) []string {
	var lines []string
	if strings.Contains(source, "GITHUB_ENV") {
		lines = append(lines, `while IFS= read -r line; do [ -z "$line" ] || export "$line"; done <"$GITHUB_ENV"`, `: >"$GITHUB_ENV"`)
	}
	if strings.Contains(source, "GITHUB_PATH") {
		lines = append(lines, `while IFS= read -r line; do PATH=$line:$PATH; done <"$GITHUB_PATH"`, `: >"$GITHUB_PATH"`)
	}
	return lines
}

// leniently applies continue-on-error, and reports whether the step can still fail.
func (t *translator) leniently(body string, when *value) (string, bool) {
	switch test := t.condition(when.str()); test {
	case "false":
		return body, true
	case "true":
		return "{\n" + indent(body) + "\n} || true", false
	default:
		// Beside ||, the shell would not stop at the step's first failure.
		return "if " + test + "; then\n" + indent("{\n"+indent(body)+"\n} || true") + "\nelse\n" + indent(body) + "\nfi", true
	}
}

func (t *translator) exports(env []field) []string {
	var lines []string
	for _, f := range env {
		if !variableSyntax.MatchString(f.key) {
			t.lost = append(t.lost, "the variable "+f.key)
		}
		lines = append(lines, "export "+f.key+"="+word(t.parts(f.value.str())))
	}
	return lines
}

// prepare puts in front of a script the runner's variables that it names.
func prepare(script string) string {
	for _, v := range slices.Backward(runnerVariables) {
		if strings.Contains(script, v.name) {
			script = "export " + v.name + "=" + v.value + "\n" + script
		}
	}
	return script
}
