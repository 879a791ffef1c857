package html

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// data is what page.js draws the grid from.
type data struct {
	Marks    map[string]string `json:"marks"` // by status
	Examples []example         `json:"examples"`
}

type example struct {
	Name  string `json:"name"`
	Axes  []axis `json:"axes"`
	Cells []cell `json:"cells"`
}

type axis struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

type cell struct {
	Values []int       `json:"values"` // an index into each axis's values
	Status string      `json:"status"`
	Trend  string      `json:"trend,omitempty"`
	Nights []string    `json:"nights"`
	Cause  int         `json:"cause"` // its index on the page, or -1
	Facts  [][2]string `json:"facts"`
	Repro  string      `json:"repro"`
}

func newData(run *record.Run, causes []view.Cause) data {
	d := data{Marks: map[string]string{}, Examples: []example{}}
	for _, s := range allStatuses() {
		d.Marks[view.Status(s)] = view.Mark(s)
	}
	causeOf := map[string]int{}
	for i, cause := range slices.Backward(causes) { // so that a cell leads to its first
		for _, c := range cause.Cells {
			causeOf[c.ID] = i + 1
		}
	}
	for _, e := range view.Examples(run) {
		out := example{Name: text.Line(e.Name), Axes: []axis{}}
		indexes := make([]map[string]int, len(e.Axes))
		for i, name := range e.Axes {
			a := axis{Name: text.Line(name)}
			indexes[i] = map[string]int{}
			for at, value := range e.Values(name) {
				indexes[i][value], a.Values = at, append(a.Values, text.Line(value))
			}
			out.Axes = append(out.Axes, a)
		}
		for _, c := range e.Cells {
			item := cell{Status: view.Status(c.Status), Cause: causeOf[c.ID] - 1, Facts: facts(c), Repro: text.Line(view.Repro(run, c))}
			item.Values = make([]int, len(e.Axes))
			for i, name := range e.Axes {
				item.Values[i] = indexes[i][view.Value(c, name)]
			}
			for _, s := range nights(c, 30) {
				item.Nights = append(item.Nights, view.Status(s))
			}
			if c.Past != nil {
				item.Trend = string(c.Past.Trend)
			}
			out.Cells = append(out.Cells, item)
		}
		d.Examples = append(d.Examples, out)
	}
	return d
}

func facts(c *record.Cell) [][2]string {
	facts := [][2]string{}
	add := func(name string, texts ...string) {
		if s := strings.TrimSpace(strings.Join(text.Lines(texts...), "\n")); s != "" {
			facts = append(facts, [2]string{name, s})
		}
	}
	add("reason", c.Reason)
	if len(c.Failures) > 1 || c.Failure != nil && c.Failure.InTest {
		add("failures", view.FailureLines(c.AllFailures(), view.Unlisted(c), 50)...)
	} else if c.Failure != nil {
		add(text.Line(string(c.Failure.Kind)), c.Failure.Cause)
	}
	add("warnings", c.Warnings...)
	if t := c.Tests; t != nil {
		add("tests", fmt.Sprintf("%d run, %d failed, %d skipped", t.Run, t.Failed, t.Skipped))
	}
	if c.Seconds > 0 {
		add("took", view.Seconds(c.Seconds)+", "+view.Count(max(1, c.Attempts), "attempt"))
	}
	if e := c.Env; e != nil {
		ran := append([]string{e.Engine, e.OS, e.Image, view.Short(e.Digest), e.Driver}, e.GPUs...)
		add("ran on", strings.Join(strings.Fields(strings.Join(ran, " ")), " "))
	}
	if c.Past != nil {
		add("last green", c.Past.LastGreen)
		var changes []string
		for _, change := range view.First(c.Past.Changes, 50) {
			changes = append(changes, view.Change(change))
		}
		add("changed since", changes...)
	}
	add("log", c.Log)
	add("artifacts", view.First(c.Artifacts, 50)...)
	return facts
}
