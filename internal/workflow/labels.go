package workflow

import (
	"regexp"
	"slices"
	"strings"
)

var otherSystem = regexp.MustCompile(`(?i)windows|macos`)

// labels returns the job's runs-on.
func (t *translator) labels(s *scope) []*expr {
	var labels []*expr
	for _, l := range t.get("runs-on").leaves() {
		labels = append(labels, s.text(l.value.str()))
	}
	return labels
}

// labelsIn returns the labels of one cell as words, with nothing for what is not known.
func labelsIn(cell *value, labels []*expr) string {
	var texts []string
	for _, label := range labels {
		for _, operand := range concatenated(label) {
			v, _ := operand.eval(facts{cell: cell})
			for _, l := range v.leaves() {
				texts = append(texts, l.value.str())
			}
		}
	}
	return strings.Join(texts, "")
}

// writeRunsOn carries over the labels. GitHub's own Ubuntu is where shards run anyway.
func (t *translator) writeRunsOn(s *scope) {
	runsOn := t.get("runs-on")
	labels := t.labels(s)
	if runsOn == nil || !slices.ContainsFunc(t.cells, func(c *value) bool { return labelsIn(c, labels) != "ubuntu-latest" }) {
		return
	}
	elsewhere := slices.ContainsFunc(t.cells, func(c *value) bool { return otherSystem.MatchString(labelsIn(c, labels)) })
	areLinuxLabels := !elsewhere && !runsOn.is(object)
	var carried []string
	for _, label := range labels {
		template, ok := t.template(label)
		if !ok || template == "" || !areLinuxLabels {
			t.note(runsOn, "runs-on is left out, since it is not the labels of a Linux runner; give the example a `runs-on` if it needs a certain runner")
			return
		}
		carried = append(carried, template)
	}
	if len(carried) == 1 {
		put(t.settings, "runs-on", scalar(carried[0]))
	} else {
		put(t.settings, "runs-on", words(carried))
	}
}

// skipOtherSystems keeps a cell that is named for Windows or macOS from passing on Linux, and takes such
// cells out of those that the steps are translated for.
func (t *translator) skipOtherSystems(s *scope) []string {
	const skip = "echo 'this cell is for Windows or macOS' >&2; exit 125"
	labels := t.labels(s)
	paths := t.namedReferences(apply(opConcat, labels...))
	subject := t.subject(paths)
	var patterns []string
	t.linuxCells = nil
	for _, cell := range t.cells {
		if !otherSystem.MatchString(labelsIn(cell, labels)) {
			t.linuxCells = append(t.linuxCells, cell)
		} else if pattern := t.pattern(paths, cell); !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	if patterns == nil {
		return nil
	}
	t.note(t.get("runs-on"), "the cells for Windows and macOS are planned, and skipped when they run: the script is for Linux")
	if len(t.linuxCells) == 0 {
		return []string{skip}
	}
	return []string{"case " + subject + " in " + strings.Join(patterns, " | ") + ") " + skip + " ;; esac"}
}
