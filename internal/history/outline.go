package history

import (
	"time"

	"faultline/internal/record"
)

// Outline is the little that is kept of each of a cell's recent results.
type Outline struct {
	Run     string
	Started time.Time // the run
	Status  record.Status
}

// Tested returns the recent runs in which a cell was tested, oldest first.
func (h *History) Tested(cellID string) []Outline {
	var results []Outline
	for _, e := range h.track(cellID).Timeline {
		if tested(e.Status) {
			results = append(results, Outline{Run: e.Run, Started: time.Unix(0, e.At), Status: e.Status})
		}
	}
	return results
}
