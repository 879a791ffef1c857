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
	// Refused has the packages that it could not get as it asked for them, or not together.
	Refused []string `json:"refused,omitempty"`

	Fresh bool `json:"fresh,omitempty"` // it had a build of its own, and did not test an earlier probe's again
	Tests int  `json:"tests,omitempty"` // how many tests it was asked to run, if not all
	// SetAside says that it is untestable only for how it was run, so that its values may be probed again.
	SetAside     bool    `json:"set_aside,omitempty"`
	BuildSeconds float64 `json:"build_seconds,omitempty"`
	TestSeconds  float64 `json:"test_seconds,omitempty"`
	StoppedAfter float64 `json:"stopped_after,omitempty"` // seconds, if it hung and was stopped before its time-out
	Place
}

// Place is where a test ran.
type Place struct {
	Devices []string `json:"devices,omitempty"` // UUIDs
	Driver  string   `json:"driver,omitempty"`
	Runner  string   `json:"runner,omitempty"`
}

// Place returns where the cell's test ran, as far as that is known.
func (c *Cell) Place() Place {
	if c.Env == nil {
		return Place{}
	}
	return Place{c.Env.Devices, c.Env.Driver, c.Env.Runner}
}

// PlaceKind is a part of a Place.
type PlaceKind string

// The parts of a place.
const (
	DevicePlace PlaceKind = "device"
	DriverPlace PlaceKind = "driver"
	RunnerPlace PlaceKind = "runner"
)

// Follows says that the same versions fail in some places and pass in others.
type Follows struct {
	Kind    PlaceKind `json:"kind"`
	Failing []string  `json:"failing"`
	Passing []string  `json:"passing"`
}
