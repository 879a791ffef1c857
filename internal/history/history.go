// Package history remembers how each cell did in earlier runs. Package state stores it.
//
// For each cell it keeps a short timeline of results, the latest result in full, and the last green one in full.
// Only a cell that was tested is evidence: one that was skipped, only built, or lost to the infrastructure shows
// on the timeline and changes nothing else.
//
// An episode is the life of one failure, from the run in which its signature first shows in any cell to the run in
// which it is fixed. Past.Since names it, so a failure is bisected once an episode:
//
//	run      1       2       3        4       5
//	status   passed  failed  failed   passed  failed
//	trend            new     ongoing  fixed   back
//	since            2       2                5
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
	Example  string    `json:"example"`
	Timeline []entry   `json:"timeline"` // oldest first
	Latest   *snapshot `json:"latest,omitempty"`
	Green    *snapshot `json:"green,omitempty"` // nil while Latest is green
}

// entry is a cell's result in one run.
type entry struct {
	Run       string        `json:"run"`
	At        int64         `json:"at"` // the run's start, in nanoseconds since 1970
	Status    record.Status `json:"status"`
	Signature string        `json:"signature,omitempty"`
	Since     string        `json:"since,omitempty"`
	Inputs    string        `json:"inputs,omitempty"` // a hash of the values and the environment
	cost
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
}

func tested(s record.Status) bool { return s == record.Passed || s == record.Flaky || s.Fails() }

func (t *track) green() *snapshot {
	if t.Latest != nil && t.Latest.Cell.Status == record.Passed {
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
