package terminal

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// Plan prints a table of each example's cells.
func Plan(w io.Writer, run *record.Run, o Options) error {
	p := newPrinter(w, o)
	examples := view.Examples(run)
	shards := map[int]bool{}
	for _, e := range examples {
		p.line(p.bold(e.Name), "  ", p.dim(view.Count(len(e.Cells), "cell")))
		p.cells(planColumns(e), e.Cells)
		p.line()
		for _, c := range e.Cells {
			shards[c.Shard] = true
		}
	}
	p.warnings(run)
	totals := view.Count(len(run.Cells), "cell") + " of " + view.Count(len(examples), "example")
	delete(shards, 0)
	if len(shards) > 0 {
		totals += " in " + view.Count(len(shards), "shard")
	}
	if facts := view.About(run); len(facts) > 0 {
		totals += p.dim(" (" + strings.Join(facts, ", ") + ")")
	}
	p.line(totals)
	if c := run.Coverage; c != nil && c.Total > 0 {
		share := math.Floor(1000*float64(c.Covered)/float64(c.Total)) / 10 // never rounded up to 100
		p.line(fmt.Sprintf("They cover %d of the %d valid combinations of %s (%g%%)", c.Covered, c.Total, view.Count(c.Strength, "value"), share))
	}
	if e := run.Estimate; e != nil {
		estimate := fmt.Sprintf("Going by the history, they take %.1f CPU minutes and %.1f GPU minutes", e.CPUMinutes, e.GPUMinutes)
		if e.Unknown > 0 {
			estimate += ", without " + view.Count(e.Unknown, "cell") + " of examples that have never run"
		}
		p.line(estimate)
	}
	return p.Flush()
}

type column struct {
	name string
	of   func(*record.Cell) string
}

func planColumns(e view.Example) []column {
	var columns []column
	for _, axis := range e.Axes {
		columns = append(columns, column{axis, func(c *record.Cell) string { return view.Value(c, axis) }})
	}
	number := func(n int) string { return strings.TrimPrefix(strconv.Itoa(n), "0") }
	return append(columns,
		column{"GPUs", func(c *record.Cell) string { return number(c.GPU) }},
		column{"runs on", func(c *record.Cell) string { return c.RunsOn }},
		column{"shard", func(c *record.Cell) string { return number(c.Shard) }},
		column{"id", func(c *record.Cell) string { return c.ID }})
}

// cells prints the columns that any cell fills. It goes over the cells twice, so as to hold no copy of a large plan.
func (p *printer) cells(columns []column, cells []*record.Cell) {
	widths := make([]int, len(columns))
	for _, c := range cells {
		for i, col := range columns {
			widths[i] = max(widths[i], width(text.Line(col.of(c))))
		}
	}
	pieces := make([]string, 0, len(columns)+1)
	row := func(of func(column) string) {
		pieces = append(pieces[:0], "  ")
		for i, col := range columns {
			if widths[i] > 0 {
				pieces = append(pieces, pad(of(col), max(widths[i], width(col.name))+2))
			}
		}
		p.line(pieces...)
	}
	row(func(col column) string { return p.dim(col.name) })
	for _, c := range cells {
		row(func(col column) string { return text.Line(col.of(c)) })
	}
}
