// Package history remembers how each cell did in earlier runs. Package state stores it.
//
// For each cell it keeps a short timeline of results, and a few of them in full: the latest, the last green one, and
// the last that was free of each open failure. Only a cell that was tested is evidence: one that was skipped, only
// built, or lost to the infrastructure shows on the timeline and changes nothing else.
//
// Each result on the timeline has a mark for every failure that was open after it. A failure stays open until a run
// proves it gone, so a test that could not run for a night is not fixed by that.
//
// An episode is the life of one cause, from the run in which it first shows in any cell to the run in which it is
// fixed. Failure.Since names it, so a cause is bisected once an episode:
//
//	run      1       2       3        4            5        6       7
//	test     passed  failed  failed   did not run  failed   passed  failed
//	trend            new     ongoing               ongoing  fixed   back
//	since            2       2                     2                7
package history

import (
	"cmp"
	"slices"
	"sync"

	"faultline/internal/record"
)

// History is a snapshot of a state folder's history. All its methods but Add are safe for concurrent
// use, and take a nil History for an empty one.
type History struct {
	Warnings []string // what went wrong without keeping it from loading

	cells    map[string]*track
	once     sync.Once
	examples map[string]cost
}

// track is all that is known of one cell.
type track struct {
	Example  string      `json:"example"`
	Timeline []entry     `json:"timeline"` // oldest first
	Latest   *snapshot   `json:"latest,omitempty"`
	Green    *snapshot   `json:"green,omitempty"`  // nil while Latest is green
	Passes   []*snapshot `json:"passes,omitempty"` // other results that are good ends for a failure
}

// entry is a cell's result in one run.
type entry struct {
	Run       string        `json:"run"`
	At        int64         `json:"at"` // the run's start, in nanoseconds since 1970
	Status    record.Status `json:"status"`
	Signature string        `json:"signature,omitempty"` // of the first failure, as is Since
	Since     string        `json:"since,omitempty"`
	Inputs    string        `json:"inputs,omitempty"` // a hash of the values and the environment
	cost

	Failures []mark `json:"-"`
	Marks    string `json:"marks,omitempty"` // stands for Failures in the file, where each list is written once
}

type cost struct {
	Seconds float64 `json:"seconds,omitempty"`
	GPU     float64 `json:"gpu_seconds,omitempty"`
}

// snapshot is a result in full.
type snapshot struct {
	At   int64       `json:"at"`
	Cell record.Cell `json:"cell"`
	// Packages stands for Cell.Env.Packages in the file, where each list is written once.
	Packages map[string]string `json:"packages,omitempty"`
	Passed   string            `json:"passed,omitempty"` // likewise for Cell.Tests.Passed
	// These are places in the file's tables: of Cell.Env.Resolved, and of the changes in Cell.Past by the run that they are since.
	Resolved []byte            `json:"resolved,omitempty"`
	Changes  map[string][]byte `json:"changes,omitempty"`
}

func tested(s record.Status) bool { return s.Passes() || s.Fails() }

// isGreen reports whether a cell passed at its first attempt. Its test runner may have tried a test again.
func isGreen(c *record.Cell) bool {
	runnerRetried := c.Status == record.Flaky && c.Attempts == 1 && c.Tests != nil && c.Tests.Flaky > 0
	return c.Status == record.Passed || runnerRetried
}

func (t *track) green() *snapshot {
	if t.Latest != nil && isGreen(&t.Latest.Cell) {
		return t.Latest
	}
	return t.Green
}

func (h *History) track(cellID string) *track {
	if h == nil || h.cells[cellID] == nil {
		return &track{}
	}
	return h.cells[cellID]
}

// LastGreen returns the cell as it last passed at the first attempt, with its exact values and environment.
func (h *History) LastGreen(cellID string) (record.Cell, bool) {
	return h.track(cellID).green().cell()
}

// Last returns the latest result in which the cell was tested.
func (h *History) Last(cellID string) (record.Cell, bool) {
	return h.track(cellID).Latest.cell()
}

func (s *snapshot) cell() (record.Cell, bool) {
	if s == nil {
		return record.Cell{}, false
	}
	return s.Cell, true
}

// Latest returns Last of every cell, the most recently tested first. Each has its Run and its Past.
func (h *History) Latest() []record.Cell {
	if h == nil {
		return nil
	}
	var latest []*snapshot
	for _, t := range h.cells {
		if t.Latest != nil {
			latest = append(latest, t.Latest)
		}
	}
	slices.SortFunc(latest, func(a, b *snapshot) int {
		return cmp.Or(cmp.Compare(b.At, a.At), cmp.Compare(a.Cell.ID, b.Cell.ID))
	})
	cells := make([]record.Cell, len(latest))
	for i, s := range latest {
		cells[i] = s.Cell
	}
	return cells
}

// Duration estimates what a cell will take: the median of its last runs, or else the median of its example's cells.
func (h *History) Duration(cellID, example string) (seconds, gpuSeconds float64, ok bool) {
	if h == nil {
		return 0, 0, false
	}
	c, ok := h.track(cellID).usualCost()
	if !ok {
		h.once.Do(h.indexExamples)
		c, ok = h.examples[example]
	}
	return c.Seconds, c.GPU, ok
}

func (h *History) indexExamples() {
	costs := map[string][]cost{}
	for _, t := range h.cells {
		if c, ok := t.usualCost(); ok {
			costs[t.Example] = append(costs[t.Example], c)
		}
	}
	h.examples = map[string]cost{}
	for example, list := range costs {
		h.examples[example] = median(list)
	}
}

func (t *track) usualCost() (cost, bool) {
	const runs = 5
	var costs []cost
	for _, e := range slices.Backward(t.Timeline) {
		if tested(e.Status) && len(costs) < runs {
			costs = append(costs, e.cost)
		}
	}
	if len(costs) == 0 {
		return cost{}, false
	}
	return median(costs), true
}

func median(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int {
		return cmp.Or(cmp.Compare(a.Seconds, b.Seconds), cmp.Compare(a.GPU, b.GPU))
	})
	return costs[len(costs)/2]
}
