package bisect

import (
	"fmt"

	"faultline/internal/conclude"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/suspect"
)

// tested gathers what is known of the cells of a bisect's example, for its remedy. The bisect's own probes count before
// matrix runs, and a newer run before an older one.
func tested(c *suspect.Case, past Past) *conclude.Tested {
	t := &conclude.Tested{Bad: c.Ends.Bad}
	seen := map[string]bool{}
	add := func(list *[]matrix.Cell, cell matrix.Cell) {
		// Probes may differ in the project or the image, and be the same cell.
		if key := fmt.Sprint(cell.Record().Values); !seen[key] {
			seen[key] = true
			*list = append(*list, cell)
		}
	}
	add(&t.Failing, t.Bad)
	trail := c.Stored.Result.Trail
	for _, cell := range probedAs(c, trail, record.ProbeBad) {
		add(&t.Failing, cell)
	}
	for _, cell := range probedAs(c, trail, record.ProbeGood) {
		add(&t.Passing, cell)
	}
	sought := c.Stored.Result.Failure
	if sought == nil {
		return t
	}
	var failingOtherwise []matrix.Cell // which only keep their older passes from counting
	for _, ran := range past.cells() {
		if ran.Example != t.Bad.Example.Name {
			continue
		}
		cell, err := c.Runner.File.CellOf(ran)
		// No `exclude` reaches a cell that `include` makes.
		if err != nil || cell.Included() {
			continue
		}
		switch results := ran.Results(); {
		case results.Find(sought) >= 0:
			add(&t.Failing, cell)
		case results.Passed(sought):
			add(&t.Passing, cell)
		case ran.Status.Fails():
			add(&failingOtherwise, cell)
		}
	}
	return t
}

// probedAs returns the cells between the ends whose probes come to a result. A flaky failure may spare a few runs.
func probedAs(c *suspect.Case, trail []record.Probe, want record.ProbeResult) (cells []matrix.Cell) {
	passes := passesNeeded(trail)
	for _, p := range trail {
		mix, isBetween := c.Locate(p.Values)
		if isBetween && countRuns(trail, p.Values).result(passes) == want {
			cells = append(cells, c.Cell(c.At(mix)))
		}
	}
	return cells
}
