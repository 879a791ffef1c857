package record

import "time"

// CachedStep is a setup step or a Dockerfile whose result a cell took from an earlier run.
type CachedStep struct {
	Step string    `json:"step"` // "image", "setup 1", …
	Ran  time.Time `json:"ran"`
}

// OldestCached returns how old the oldest cached step was when the run started, or 0 if it had none.
func (r *Run) OldestCached() time.Duration {
	var oldest time.Duration
	for i := range r.Cells {
		for _, step := range r.Cells[i].CachedSteps {
			oldest = max(oldest, r.Started.Sub(step.Ran))
		}
	}
	return oldest
}
