package record

import "slices"

// Status is how a cell ended. It is empty in a plan.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Flaky   Status = "flaky"   // failed, then passed on a retry; the failures are the first attempt's
	Allowed Status = "allowed" // failed, and allow-failure rules foresaw each of its failures
	Built   Status = "built"   // built, but not tested
	Skipped Status = "skipped"
	Error   Status = "error" // the infrastructure kept the cell from a verdict
)

// Unreached is the reason of a cell that is skipped because its run was interrupted.
const Unreached = "the run was interrupted"

// Statuses lists the statuses in the order in which reports count them.
var Statuses = []Status{Passed, Failed, Flaky, Allowed, Built, Skipped, Error}

// Passes reports whether the example passed, be it only on a retry.
func (s Status) Passes() bool { return s == Passed || s == Flaky }

// Fails reports whether the example itself failed, foreseen or not.
func (s Status) Fails() bool { return s == Failed || s == Allowed }

// IsGreen reports whether a cell was tested, and does not fail its run.
func (s Status) IsGreen() bool { return s.Passes() || s == Allowed }

// Cell is one example with one value for each of its axes.
type Cell struct {
	// ID comes from the example and the values as requested, so it holds while `latest` moves.
	ID      string            `json:"id"`
	Example string            `json:"example"`
	Values  map[string]string `json:"values"` // resolved
	// Requested holds how a floating value was asked for: "latest", a branch, a SNAPSHOT.
	Requested map[string]string `json:"requested,omitempty"`
	// Commits marks the axes whose value is a commit, each with the release that it counts as, or "".
	Commits  map[string]string `json:"commits,omitempty"`
	HeldAxes []string          `json:"held_axes,omitempty"` // those whose floating value a `hold` decided
	RunsOn   string            `json:"runs_on,omitempty"`   // labels, joined by commas
	GPU      int               `json:"gpu,omitempty"`       // devices that the test needs
	Shard    int               `json:"shard,omitempty"`     // from 1

	Status    Status    `json:"status,omitempty"`
	Reason    string    `json:"reason,omitempty"`   // why it is skipped, built, allowed or an error
	Failure   *Failure  `json:"failure,omitempty"`  // the first of Failures
	Failures  []Failure `json:"failures,omitempty"` // one for each failing test, and one if the step broke outside them
	Warnings  []string  `json:"warnings,omitempty"` // why its result may say less than it seems to
	Findings  []Finding `json:"findings,omitempty"`
	Tests     *Tests    `json:"tests,omitempty"`
	Attempts  int       `json:"attempts,omitempty"`
	Seconds   float64   `json:"seconds,omitempty"`
	CPUTime   float64   `json:"cpu_seconds,omitempty"` // user and system time of its steps
	GPUTime   float64   `json:"gpu_seconds,omitempty"` // seconds that devices were held, times their number
	Log       string    `json:"log,omitempty"`         // relative to the state folder, as are Artifacts
	Artifacts []string  `json:"artifacts,omitempty"`
	Env       *Env      `json:"environment,omitempty"`
	Resumed   bool      `json:"resumed,omitempty"` // taken from an interrupted run
	Run       string    `json:"run,omitempty"`     // the ID of the run that tested it, in a merged result and in the history
	Past      *Past     `json:"history,omitempty"`

	CachedSteps []CachedStep `json:"cached_steps,omitempty"`
}

// AllFailures returns the cell's failures, also if it has only Failure, as the first release stored it.
func (c *Cell) AllFailures() []Failure {
	if len(c.Failures) == 0 && c.Failure != nil {
		return []Failure{*c.Failure}
	}
	return c.Failures
}

// SetFailures replaces the cell's failures, and makes the first its Failure.
func (c *Cell) SetFailures(failures []Failure) {
	c.Failures = failures
	c.Failure = nil
	if len(failures) > 0 {
		c.Failure = new(failures[0])
	}
}

// StatusOf returns the status that one of the cell's failures would give it alone.
func (c *Cell) StatusOf(f *Failure) Status {
	switch {
	case !c.Status.Fails():
		return c.Status
	case f.Flaky:
		return Flaky
	case f.Infra:
		return Error
	case f.Allowed:
		return Allowed
	}
	return c.Status
}

// Flaked reports whether a failure that no rule allows went away on a retry.
func (c *Cell) Flaked() bool {
	if c.Status == Flaky && len(c.Failures) == 0 {
		return true
	}
	return slices.ContainsFunc(c.Failures, func(f Failure) bool { return !f.Allowed && c.StatusOf(&f) == Flaky })
}

// Env is what a cell really ran on: everything that can move without a change to its values.
type Env struct {
	Engine string   `json:"engine"`
	OS     string   `json:"os,omitempty"` // such as debian12
	Image  string   `json:"image,omitempty"`
	Digest string   `json:"digest,omitempty"` // names exactly that image; a Dockerfile's, by its inputs
	Commit string   `json:"commit,omitempty"` // of the project
	Source string   `json:"source,omitempty"` // a hash of the example's files and definition
	Driver string   `json:"driver,omitempty"`
	GPUs   []string `json:"gpus,omitempty"` // the leased devices' model names
	// Built says more of a Dockerfile's image. Read it with Build.
	Built *BuiltImage `json:"built,omitempty"`
	// Devices, by UUID, and Runner say where the cell ran. Another of either is no change.
	Devices     []string `json:"devices,omitempty"`
	Runner      string   `json:"runner,omitempty"`
	RunnerImage string   `json:"runner_image,omitempty"` // as GitHub's hosted runners name it
	// Packages are the solved conda packages as name=version=build, by step: "cell", "setup 1", ….
	Packages map[string][]string `json:"packages,omitempty"`
	Specs    map[string][]string `json:"specs,omitempty"`   // the `conda:` entries that they were solved from
	Records  map[string]string   `json:"records,omitempty"` // the output of each `record` command

	// Resolved has all that package managers gave the image and the steps, by name. The first release stored none.
	Resolved []Package `json:"resolved,omitempty"`
	Unlisted int       `json:"unlisted,omitempty"` // how many more there are, past MaxPackages
	Held     []Hold    `json:"held,omitempty"`     // what --set or a bisect asked for
	// Indexes is a hash of the options by which the project tells pip, uv and conda where to look.
	Indexes string `json:"indexes,omitempty"`
}

// Trend is how a failure stands to the cell's earlier results. A cell has the trend of its newest failure.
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
	// ChangesSince has the changes since each other run that is a failure's LastPassed.
	ChangesSince map[string][]Change `json:"changes_since,omitempty"`
	Fixed        []Fixed             `json:"fixed,omitempty"` // the failures that this run shows to be gone
	Lost         *Lost               `json:"lost,omitempty"`  // set if many tests no longer run
}

// Fixed is an earlier failure of a cell that is gone.
type Fixed struct {
	Test      string `json:"test,omitempty"`
	Kind      Kind   `json:"kind,omitempty"`
	Signature string `json:"signature"` // of its cause
}

// Lost compares the tests that ran with those of an earlier run.
type Lost struct {
	Since  string   `json:"since"`  // the earlier run
	Before int      `json:"before"` // how many ran then
	Now    int      `json:"now"`
	Tests  []string `json:"tests,omitempty"` // a few of those that no longer run
}
