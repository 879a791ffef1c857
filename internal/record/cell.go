package record

// Status is how a cell ended. It is empty in a plan.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Flaky   Status = "flaky"   // failed, then passed on a retry; Failure is the first attempt's
	Allowed Status = "allowed" // failed as an allow-failure rule foresaw
	Built   Status = "built"   // built, but not tested
	Skipped Status = "skipped"
	Error   Status = "error" // the infrastructure kept the cell from a verdict
)

// Unreached is the reason of a cell that is skipped because its run was interrupted.
const Unreached = "the run was interrupted"

// Statuses lists the statuses in the order in which reports count them.
var Statuses = []Status{Passed, Failed, Flaky, Allowed, Built, Skipped, Error}

// Fails reports whether the example itself failed, foreseen or not.
func (s Status) Fails() bool { return s == Failed || s == Allowed }

// Cell is one example with one value for each of its axes.
type Cell struct {
	// ID comes from the example and the values as requested, so it holds while `latest` moves.
	ID      string            `json:"id"`
	Example string            `json:"example"`
	Values  map[string]string `json:"values"` // resolved
	// Requested holds how a floating value was asked for: "latest", a branch, a SNAPSHOT.
	Requested map[string]string `json:"requested,omitempty"`
	// Commits marks the axes whose value is a commit, each with the release that it counts as, or "".
	Commits map[string]string `json:"commits,omitempty"`
	RunsOn  string            `json:"runs_on,omitempty"`
	GPU     int               `json:"gpu,omitempty"`   // devices that the test needs
	Shard   int               `json:"shard,omitempty"` // from 1

	Status    Status    `json:"status,omitempty"`
	Reason    string    `json:"reason,omitempty"` // why it is skipped, built, allowed or an error
	Failure   *Failure  `json:"failure,omitempty"`
	Findings  []Finding `json:"findings,omitempty"`
	Tests     *Tests    `json:"tests,omitempty"`
	Attempts  int       `json:"attempts,omitempty"`
	Seconds   float64   `json:"seconds,omitempty"`
	GPUTime   float64   `json:"gpu_seconds,omitempty"` // seconds that devices were held, times their number
	Log       string    `json:"log,omitempty"`         // relative to the state folder, as are Artifacts
	Artifacts []string  `json:"artifacts,omitempty"`
	Env       *Env      `json:"environment,omitempty"`
	Resumed   bool      `json:"resumed,omitempty"` // taken from an interrupted run
	Run       string    `json:"run,omitempty"`     // the ID of the run that tested it, in a merged result and in the history
	Past      *Past     `json:"history,omitempty"`
}

// Tests sums up a cell's JUnit reports.
type Tests struct {
	Run     int `json:"run"` // skipped tests are not counted
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// Env is what a cell really ran on: everything that can move without a change to its values.
type Env struct {
	Engine string   `json:"engine"`
	OS     string   `json:"os,omitempty"` // such as debian12
	Image  string   `json:"image,omitempty"`
	Digest string   `json:"digest,omitempty"` // names exactly that image
	Commit string   `json:"commit,omitempty"` // of the project
	Source string   `json:"source,omitempty"` // a hash of the example's files and definition
	Driver string   `json:"driver,omitempty"`
	GPUs   []string `json:"gpus,omitempty"` // the leased devices' model names
	// Packages are the solved conda packages as name=version=build, by step: "cell", "setup 1", ….
	Packages map[string][]string `json:"packages,omitempty"`
	Specs    map[string][]string `json:"specs,omitempty"`   // the `conda:` entries that they were solved from
	Records  map[string]string   `json:"records,omitempty"` // the output of each `record` command
}

// Trend is how a cell's result stands to its earlier ones.
type Trend string

// The trends. A cell that passes as it did before has none.
const (
	TrendNew     Trend = "new"
	TrendOngoing Trend = "ongoing"
	TrendFixed   Trend = "fixed"
	TrendBack    Trend = "back"
	TrendFlaky   Trend = "flaky"
)

// Past is what the history knew of a cell when it ran.
type Past struct {
	Trend     Trend    `json:"trend,omitempty"`
	Since     string   `json:"since,omitempty"`      // the run in which the present failure began
	Recent    []Status `json:"recent,omitempty"`     // earlier runs, oldest first
	LastGreen string   `json:"last_green,omitempty"` // a run ID
	Changes   []Change `json:"changes,omitempty"`    // since the last green
}
