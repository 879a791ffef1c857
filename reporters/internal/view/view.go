// Package view arranges a run for reading, so that every reporter says the same thing in the same words. Its
// strings hold users' text as it came: each reporter escapes them for its own format.
package view

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"faultline/internal/record"
)

var hash = regexp.MustCompile(`^(sha256:)?[0-9a-f]{40,64}$`)

// Short abbreviates a commit or a digest, and leaves any other name alone.
func Short(name string) string {
	const digits = 9
	if len(name) < 40 || !hash.MatchString(name) {
		return name
	}
	return name[:strings.IndexByte(name, ':')+1+digits]
}

// Value names a cell's value for an axis, with how it was asked for: "2.8.5 (latest)".
func Value(c *record.Cell, axis string) string {
	name, ok := c.Values[axis]
	if ok && name == "" {
		return `""`
	}
	if asked := c.Requested[axis]; asked != "" && asked != name {
		return Short(name) + " (" + asked + ")"
	}
	return Short(name)
}

// Axes lists the axes that any of cells has: those of order first, then the rest by name.
func Axes(order []string, cells ...*record.Cell) []string {
	has := map[string]bool{}
	for _, c := range cells {
		for axis := range c.Values {
			has[axis] = true
		}
	}
	var axes []string
	for _, axis := range order {
		if has[axis] {
			axes = append(axes, axis)
			delete(has, axis)
		}
	}
	return append(axes, slices.Sorted(maps.Keys(has))...)
}

// Values spells a cell's values: "jdk=17 cccl=2.7.0".
func Values(order []string, c *record.Cell) string {
	var pairs []string
	for _, axis := range Axes(order, c) {
		pairs = append(pairs, axis+"="+Value(c, axis))
	}
	return strings.Join(pairs, " ")
}

// Label names a cell for a person: "jni-udf jdk=17 cccl=2.7.0".
func Label(order []string, c *record.Cell) string {
	return strings.TrimSpace(c.Example + " " + Values(order, c))
}

// Mark is a status as one character, which tells it from the others without colour.
func Mark(s record.Status) string {
	return cmp.Or(marks[s], "·")
}

var marks = map[record.Status]string{
	record.Passed: "✓", record.Failed: "✗", record.Flaky: "~", record.Allowed: "△",
	record.Built: "○", record.Skipped: "–", record.Error: "!",
}

// Status is a status as a word.
func Status(s record.Status) string { return cmp.Or(string(s), "not run") }

// Totals counts the cells: "6 cells: 5 passed, 1 failed".
func Totals(run *record.Run) string {
	n := run.Count()
	var parts []string
	for _, s := range append(slices.Clone(record.Statuses), "") {
		if n[s] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n[s], Status(s)))
		}
	}
	if len(parts) == 0 {
		return "no cells"
	}
	return Count(len(run.Cells), "cell") + ": " + strings.Join(parts, ", ")
}

// Verdict says what the run showed as a whole, and gives the status whose look it takes.
func Verdict(run *record.Run) (string, record.Status) {
	switch v := run.Verdict(); {
	case v == record.Red:
		return "Failed", record.Failed
	case run.Interrupted:
		return "Interrupted", record.Error
	case v == record.Inconclusive:
		return "No verdict", record.Error
	case len(run.Cells) == 0:
		return "Nothing to run", record.Skipped
	case run.BuildOnly:
		return "Built", record.Built
	}
	return "Passed", record.Passed
}

// About lists the facts of a run in a few words each.
func About(run *record.Run) []string {
	var facts []string
	add := func(name, value string) {
		if value != "" {
			facts = append(facts, name+" "+value)
		}
	}
	add("profile", run.Profile)
	add("shard", run.Shard)
	add("engine", run.Engine)
	if run.Commit != "" && run.Dirty {
		add("commit", Short(run.Commit)+" with local changes")
	} else {
		add("commit", Short(run.Commit))
	}
	if run.LastGreen {
		facts = append(facts, "last green versions")
	}
	return append(facts, runCosts(run)...)
}

// Count puts a number before a noun: "1 cell", "2 cells".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Seconds spells a duration to the precision that a person wants: 0.4s, 12s, 3m05s, 1h20m.
func Seconds(s float64) string {
	d := time.Duration(s * float64(time.Second)).Round(time.Second)
	switch {
	case s < 9.95:
		return fmt.Sprintf("%.1fs", s)
	case d < time.Minute:
		return d.String()
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", int(d.Minutes()), int(d.Seconds())%60)
	}
	return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
}

// Example is the cells of one example, in the run's order.
type Example struct {
	Name  string
	Axes  []string
	Cells []*record.Cell
}

// Examples groups a run's cells.
func Examples(run *record.Run) []Example {
	var examples []Example
	index := map[string]int{}
	for i := range run.Cells {
		c := &run.Cells[i]
		if _, ok := index[c.Example]; !ok {
			index[c.Example] = len(examples)
			examples = append(examples, Example{Name: c.Example})
		}
		e := &examples[index[c.Example]]
		e.Cells = append(e.Cells, c)
	}
	for i := range examples {
		examples[i].Axes = Axes(run.Axes, examples[i].Cells...)
	}
	return examples
}
