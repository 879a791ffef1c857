package html

import (
	"cmp"
	"slices"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// maxValue is how much of an axis's value the grid shows, in bytes.
const maxValue = 200

// data is what the script draws from. script/data.js has the same types.
type data struct {
	Marks    map[string]string `json:"marks"` // by status
	Causes   []causeData       `json:"causes"`
	Examples []example         `json:"examples"`
	// Details are packed objects, each with some cells' or one bisect's panels by their keys.
	Details []string            `json:"details"`
	Probes  map[string]int      `json:"probes"` // the index in Details, by a bisect's key
	Texts   map[string]embedded `json:"texts"`
}

type causeData struct {
	Key     string   `json:"key"`
	Aliases []string `json:"aliases"` // the keys that other runs may have given it
	Letter  string   `json:"letter"`
	Hue     int      `json:"hue"`
	Title   string   `json:"title"`
	Status  string   `json:"status"`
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
	Key     string `json:"key"`
	Values  []int  `json:"values"` // an index into each axis's values
	Status  string `json:"status"`
	Before  string `json:"before,omitempty"` // the marks of its last runs
	Causes  []int  `json:"causes,omitempty"` // indexes into data.Causes
	Details int    `json:"details"`          // an index into data.Details

	record *record.Cell
}

func newData(run *record.Run, causes []cause) data {
	d := data{Marks: map[string]string{}, Causes: []causeData{}, Examples: []example{}, Probes: map[string]int{}, Texts: map[string]embedded{}}
	for _, s := range allStatuses() {
		d.Marks[view.Status(s)] = view.Mark(s)
	}
	causesOf := map[string][]int{}
	for i, c := range causes {
		d.Causes = append(d.Causes, causeData{c.Key, aliasesOf(c), c.Letter, c.Hue, legendName(c, causes), view.Status(c.Status)})
		for _, cell := range c.Cells {
			causesOf[cell.ID] = append(causesOf[cell.ID], i)
		}
	}
	for _, e := range view.Examples(run) {
		d.Examples = append(d.Examples, newExample(e, causesOf))
	}
	return d
}

// legendName is a cause's title, or where that does not tell it from another, its test or its message.
func legendName(c cause, all []cause) string {
	const length = 48
	title := c.Title()
	if !slices.ContainsFunc(all, func(other cause) bool { return other.Key != c.Key && other.Title() == title }) {
		return line(title)
	}
	return text.Clip(text.Line(cmp.Or(c.Failure.Test, c.Failure.Cause)), length)
}

func aliasesOf(c cause) []string {
	keys := []string{}
	for _, signature := range slices.Concat([]string{c.Failure.Signature}, view.First(c.Failure.Aliases, maxListed)) {
		keys = append(keys, keyOf(signature))
	}
	return keys
}

func newExample(e view.Example, causesOf map[string][]int) example {
	const shownRuns = 7
	out := example{Name: line(e.Name), Axes: []axis{}}
	indexes := make([]map[string]int, len(e.Axes))
	for i, name := range e.Axes {
		a := axis{Name: line(name)}
		indexes[i] = map[string]int{}
		for at, value := range e.Values(name) {
			indexes[i][value] = at
			a.Values = append(a.Values, text.Clip(text.Line(value), maxValue))
		}
		out.Axes = append(out.Axes, a)
	}
	for _, c := range e.Cells {
		item := cell{Key: keyOf(c.ID), Values: []int{}, Status: view.Status(c.Status), Causes: causesOf[c.ID], record: c}
		for i, name := range e.Axes {
			item.Values = append(item.Values, indexes[i][view.Value(c, name)])
		}
		recent := nights(c, shownRuns+1)
		for _, s := range recent[:len(recent)-1] {
			item.Before += view.Mark(s)
		}
		out.Cells = append(out.Cells, item)
	}
	return out
}
