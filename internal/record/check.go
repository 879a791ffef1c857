package record

// Health is what a check of the machine found.
type Health string

// The findings.
const (
	Healthy Health = "ok"
	Absent  Health = "absent"  // not here, and nothing is known to need it
	Missing Health = "missing" // some cell cannot reach a verdict without it
	Late    Health = "late"    // an engine that had neither answered nor refused when the time was up
)

// Check is one thing that `doctor` looked at.
type Check struct {
	Name   string `json:"name"`
	Status Health `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Checkup is what a machine can run.
type Checkup struct {
	Ready   bool    `json:"ready"` // nothing is Missing
	Engines []Check `json:"engines"`
	GPUs    []Check `json:"gpus"`
	Tools   []Check `json:"tools"`
	Sources []Check `json:"sources"`
	Matrix  []Check `json:"matrix"`
}
