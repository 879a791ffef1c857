// Package advice writes what a report tells its reader to do: the command lines that run a cell again or the two
// sides of a culprit, and the lines of matrix.yaml that avoid it.
package advice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	yamledit "faultline/internal/matrix/edit"
	"faultline/internal/record"
	"faultline/internal/shell"
)

// Fill returns the bisect with the text of its edit and of its reruns. Text that it already has stays.
func Fill(b record.Bisect) record.Bisect {
	b.LastGoodCommand = cmp.Or(b.LastGoodCommand, command(b.LastGoodRerun))
	b.FirstBadCommand = cmp.Or(b.FirstBadCommand, command(b.FirstBadRerun))
	b.Remedy = cmp.Or(b.Remedy, remedy(b.Edit))
	return b
}

// FillAll is Fill for each of a run's bisects.
func FillAll(bisects []record.Bisect) (filled []record.Bisect) {
	for _, b := range bisects {
		filled = append(filled, Fill(b))
	}
	return filled
}

func command(r *record.Rerun) string {
	if r == nil {
		return ""
	}
	words := []string{"run", "--profile", "all", "--example", r.Example}
	if len(r.Set) > 0 {
		words = append(words, "--set", strings.Join(r.Set, ","))
	}
	if r.AnyOS {
		words = append(words, "--any-os")
	}
	if r.Lock != "" {
		words = []string{"repro", r.Cell, "--lock", r.Lock}
	} else if r.From != "" {
		words = []string{"repro", r.Cell, "--from", r.From}
	}
	line := shell.Join(append(rerunProgram(r), words...)...)
	if r.Commit == "" {
		return line
	}
	if r.Submodules {
		line = "git submodule update --init --recursive && " + line
	}
	return shell.Join("git", "switch", "--detach", r.Commit) + " && " + line
}

func remedy(edit *record.Edit) string {
	if edit == nil {
		return ""
	}
	var terms []string
	for _, t := range edit.Terms {
		terms = append(terms, t.Axis+": "+values(t, edit.Action))
	}
	mapping := "{" + strings.Join(terms, ", ") + "}"
	switch edit.Action {
	case record.Revert:
		if edit.Mainline > 0 {
			return shell.Join("git", "revert", "-m", strconv.Itoa(edit.Mainline), edit.Target)
		}
		return shell.Join("git", "revert", edit.Target)
	case record.PinImage:
		return "image: " + yamledit.Scalar(edit.Target)
	case record.PinParent:
		return "FROM " + edit.Target
	case record.PinValues:
		return fmt.Sprintf("values: %s  # in examples.%s", mapping, edit.Example)
	case record.HoldPackages:
		return fmt.Sprintf("hold: [%s]  # in examples.%s", holds(edit.Terms), edit.Example)
	case record.Exclude:
		return fmt.Sprintf("exclude: [%s]  # in examples.%s", mapping, edit.Example)
	}
	return "" // an action of a later release
}

func holds(terms []record.Term) string {
	var entries []string
	for _, t := range terms {
		entries = append(entries, fmt.Sprintf("{name: %s, at: %s}", yamledit.Scalar(t.Axis), yamledit.Scalar(strings.Join(t.Values, ""))))
	}
	return strings.Join(entries, ", ")
}

// values writes a term's values. An exclusion of one needs no list.
func values(t record.Term, action record.Action) string {
	var list []string
	for _, fields := range t.Kept {
		list = append(list, listed(fields))
	}
	for _, value := range t.Values {
		if t.Commit {
			list = append(list, "{commit: "+yamledit.Scalar(value)+"}")
		} else {
			list = append(list, yamledit.Scalar(value))
		}
	}
	if action == record.Exclude && len(list) == 1 {
		return list[0]
	}
	return "[" + strings.Join(list, ", ") + "]"
}

// listed writes a value of an axis, by its name alone if it has no more.
func listed(fields map[string]string) string {
	if name, ok := fields["name"]; ok && len(fields) == 1 {
		return yamledit.Scalar(name)
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		pairs = append(pairs, yamledit.Scalar(key)+": "+yamledit.Scalar(fields[key]))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}
