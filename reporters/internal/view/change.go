package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"faultline/internal/record"
)

// maxChangedLines is how many lines of a `record` command's output are shown on each side.
const maxChangedLines = 5

// Change spells one change: "cccl: 2.5.0 → 2.7.0".
func Change(c record.Change) string {
	from, to := Sides(c)
	return ChangeName(c) + ": " + cmp.Or(from, "none") + " → " + cmp.Or(to, "none")
}

// ChangeName names what changed, with what pulls it in.
func ChangeName(c record.Change) string {
	if c.Via == "" {
		return c.Name
	}
	return fmt.Sprintf("%s (via %s)", c.Name, c.Via)
}

// Sides returns a change's two values, short. Of a command's output, those are only the lines that went and that came.
func Sides(c record.Change) (from, to string) {
	if !strings.Contains(c.From+c.To, "\n") {
		return Short(c.From), Short(c.To)
	}
	const headerLines = 3
	lines := strings.Split(string(diff.Diff("", []byte(c.From+"\n"), "", []byte(c.To+"\n"))), "\n")
	lines = lines[min(headerLines, len(lines)):]
	return marked(lines, "-"), marked(lines, "+")
}

// marked returns the lines of a diff that have a mark, as one.
func marked(diff []string, mark string) string {
	var lines []string
	for _, line := range diff {
		if text, isMarked := strings.CutPrefix(line, mark); isMarked && strings.TrimSpace(text) != "" {
			lines = append(lines, text)
		}
	}
	if more := len(lines) - maxChangedLines; more > 0 {
		lines = append(lines[:maxChangedLines], Count(more, "more line"))
	}
	return strings.Join(lines, "; ")
}

// changeFacts lists the first of some changes, which are the likeliest, and counts the rest.
func changeFacts(name string, changes []record.Change) (all []Fact) {
	const shown = 8
	for _, c := range First(changes, shown) {
		all = append(all, Fact{Name: name, Text: Change(c)})
	}
	if len(changes) > shown {
		all = append(all, Fact{Name: name, Text: fmt.Sprintf("%d more, which the JSON result lists", len(changes)-shown)})
	}
	return all
}
