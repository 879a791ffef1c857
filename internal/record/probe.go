package record

// ProbeResult is what one probe showed.
type ProbeResult string

// The results of a probe.
const (
	ProbeGood       ProbeResult = "good"
	ProbeBad        ProbeResult = "bad"
	ProbeUntestable ProbeResult = "untestable"
)

// Probe is one test run of a bisect.
type Probe struct {
	Values map[string]string `json:"values"`
	Result ProbeResult       `json:"result"`
	Reason string            `json:"reason,omitempty"` // why it is untestable
	Stage  Stage             `json:"stage,omitempty"`  // in which it failed in another way
	Reused bool              `json:"reused,omitempty"` // known from a matrix run, and not run again
	Shared bool              `json:"shared,omitempty"` // run once for several bisects, and counted in each
	Log    string            `json:"log,omitempty"`
}
