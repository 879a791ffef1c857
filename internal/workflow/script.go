package workflow

import (
	"embed"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// scriptWriter writes a job's blocks as one bash script.
//
// Each step is followed by gh_end_step, which does what GitHub's runner does between steps. Most scripts end at the
// first failure. One that has a step for afterwards, as with `if: always()`, keeps the failure in gh_failed, and each
// other step asks whether that is still empty.
type scriptWriter struct {
	*translator
	outlivesFailure bool
	marksTests      bool // some cell might run no step, and must not pass then
}

// writeSteps returns the script's steps, and whether any of them is a test that can fail.
func (t *translator) writeSteps(blocks []*block) (script string, hasTest bool) {
	hasTest, everyCellTests := tests(blocks)
	w := &scriptWriter{translator: t, outlivesFailure: outlivesFailure(blocks), marksTests: hasTest && !everyCellTests}
	lines := w.blocks(blocks)
	if w.outlivesFailure {
		lines = append(lines, noFailureYet+` || exit "$gh_failed"`)
	}
	if w.marksTests {
		lines = append(lines, `[ -n "${gh_tested-}" ] || exit 125`)
	}
	return strings.Join(lines, "\n"), hasTest
}

// isEmpty reports whether the block has nothing to do.
func (b *block) isEmpty() bool {
	if b.command != "" || b.todo != "" || b.results.isRead() {
		return false
	}
	return !slices.ContainsFunc(b.children, func(child *block) bool { return !child.isEmpty() || child.checks != nil })
}

// canFail reports whether the step's failure can fail the job, if only through a step that reads its outcome.
func (b *block) canFail() bool { return b.lenient != "true" || b.results.isRead() }

// tests reports whether some cell, and whether every cell, runs a step of the user's that can fail.
func tests(blocks []*block) (some, every bool) {
	for _, b := range blocks {
		if !b.canFail() || b.onFailure {
			continue
		}
		someInside, everyInside := tests(b.children)
		some = some || b.isTest || someInside
		if b.certain && (b.isTest || everyInside) {
			every = true
		}
	}
	return some, every
}

func outlivesFailure(blocks []*block) bool {
	return slices.ContainsFunc(blocks, func(b *block) bool {
		isLenientAction := b.children != nil && b.lenient != "false"
		return !b.isEmpty() && (b.afterFailure || isLenientAction || outlivesFailure(b.children))
	})
}

func (w *scriptWriter) blocks(blocks []*block) []string {
	var lines []string
	for _, b := range blocks {
		lines = append(lines, w.block(b)...)
	}
	return lines
}

func (w *scriptWriter) block(b *block) []string {
	if b.isEmpty() {
		return b.checks
	}
	var lines []string
	if b.name != "" {
		lines = append(lines, "# "+oneLine(b.name))
	}
	lines = slices.Concat(lines, b.checks, b.lookups)
	body := slices.Concat(b.setup, w.body(b))
	condition := w.condition(b)
	if condition == "true" {
		return append(lines, body...)
	}
	lines = append(lines, "if "+condition+"; then")
	for _, command := range body {
		lines = append(lines, indent(command))
	}
	return append(lines, "fi")
}

func (w *scriptWriter) condition(b *block) string {
	switch {
	case !w.outlivesFailure || b.afterFailure:
		return b.condition
	case b.condition == "true":
		return noFailureYet
	}
	return noFailureYet + " && { " + b.condition + "; }"
}

func (w *scriptWriter) body(b *block) []string {
	if b.todo != "" {
		return []string{b.todo}
	}
	if b.command != "" {
		lines := []string{b.command, w.endStep(b, "$?")}
		if w.marksTests && b.isTest && b.canFail() {
			lines = append(lines, "gh_tested=yes")
		}
		return lines
	}
	lines := w.blocks(b.children)
	for _, name := range slices.Sorted(maps.Keys(b.outputs)) {
		if b.results.read[name] {
			lines = append(lines, b.outputs[name])
		}
	}
	if !w.outlivesFailure {
		if b.results.read["outcome"] {
			lines = append(lines, w.endStep(b, "0"))
		}
		return lines
	}
	// Inside an action, success() and failure() are about the action's own steps.
	outer := w.newVariable("outer")
	start := []string{outer + "=$gh_failed", "gh_failed="}
	end := []string{"gh_status=${gh_failed:-0}", "gh_failed=$" + outer, w.endStep(b, `"$gh_status"`)}
	return slices.Concat(start, lines, end)
}

func (w *scriptWriter) endStep(b *block, status string) string {
	line := "gh_end_step " + status
	if b.results.isRead() {
		line += " " + b.results.key
	}
	if b.lenient == "true" {
		return line + " || true"
	}
	if b.lenient != "false" {
		line += " || { " + b.lenient + "; }"
	}
	switch {
	case w.outlivesFailure:
		return line + " || gh_failed=${gh_failed:-$gh_status}"
	case b.lenient == "false":
		return line + " || exit"
	}
	return line + ` || exit "$gh_status"`
}

//go:embed scripts/*.sh
var scriptFiles embed.FS

var linterComment = regexp.MustCompile(`(?m)^ *# shellcheck .*\n`)

func scriptFile(name string) string {
	data, _ := scriptFiles.ReadFile("scripts/" + name + ".sh")
	return strings.TrimSpace(linterComment.ReplaceAllString(string(data), ""))
}

// optionalLines are what only some scripts need. Each is written if the script has its name.
var optionalLines = []struct{ name, text string }{
	{"RUNNER_WORKSPACE", `export RUNNER_WORKSPACE=${PWD%/*}`},
	{"RUNNER_TOOL_CACHE", `export RUNNER_TOOL_CACHE=$RUNNER_TEMP/tools`},
	{"RUNNER_ARCH", `case $(uname -m) in aarch64 | arm64) export RUNNER_ARCH=ARM64 ;; *) export RUNNER_ARCH=X64 ;; esac`},
	{"gh_equals", `gh_equals() { [[ ${1,,} == "${2,,}" ]]; }`},
	{"gh_precedes", `gh_precedes() { [ "${1^^}" \< "${2^^}" ]; }`},
	{"gh_starts_with", `gh_starts_with() { [[ ${1,,} == "${2,,}"* ]]; }`},
	{"gh_ends_with", `gh_ends_with() { [[ ${1,,} == *"${2,,}" ]]; }`},
	{"gh_contains", `gh_contains() { [[ ${1,,} == *"${2,,}"* ]]; }`},
	{"gh_numbers", scriptFile("numbers")},
	{"gh_install", scriptFile("install")},
}

// contextVariable matches the runner's variables that have the value of a context, as GITHUB_REF has github.ref's.
var contextVariable = regexp.MustCompile(`\$\{?GITHUB_(EVENT_NAME|REF|REF_NAME|REF_TYPE|HEAD_REF|BASE_REF|REPOSITORY|REPOSITORY_OWNER|` +
	`RUN_ID|RUN_NUMBER|RUN_ATTEMPT|WORKFLOW|JOB|SHA|ACTOR)\b`)

// runner returns the lines that give a script what it expects of GitHub's runner.
func (t *translator) runner(script string, s *scope) string {
	lines := []string{scriptFile("runner")}
	for _, optional := range optionalLines {
		if strings.Contains(script, optional.name) {
			lines = append(lines, optional.text)
		}
	}
	for _, match := range contextVariable.FindAllStringSubmatch(script, -1) {
		name := "GITHUB_" + match[1]
		context := s.reference([]string{"github", strings.ToLower(match[1])})
		v, known := context.eval(facts{})
		if !known {
			t.note(t.value, "the job %s reads %s, which is left unset; %s", t.id, name, context.advice)
		} else if line := "export " + name + "=" + quote(v.str()); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
