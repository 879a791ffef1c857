package record

// Outcome is how a bisect ended.
type Outcome string

// The outcomes.
const (
	Found         Outcome = "found"          // Culprits is a smallest set of changes that causes the failure
	Range         Outcome = "range"          // untestable neighbours or the budget leave candidates
	NotReproduced Outcome = "not-reproduced" // the bad end passes
	Skew          Outcome = "skew"           // only a mix of ages fails
	BaselineFails Outcome = "baseline-fails" // the good end fails too
	BothFlaky     Outcome = "flaky"          // both ends fail some of the time
)

// Bisect is the result of one search.
type Bisect struct {
	Outcome    Outcome   `json:"outcome"`
	Probes     int       `json:"probes"` // test runs, ends and confirmations included
	Builds     int       `json:"builds"`
	Confidence float64   `json:"confidence"`
	Culprits   []Culprit `json:"culprits"`
	Cached     bool      `json:"cached,omitempty"`     // an earlier run made it
	Unfinished bool      `json:"unfinished,omitempty"` // running it again goes on from its probes

	Example string            `json:"example"`
	Cell    string            `json:"cell,omitempty"` // the failing cell's ID
	Failure *Failure          `json:"failure,omitempty"`
	Good    map[string]string `json:"good"`
	Bad     map[string]string `json:"bad"`
	Trail   []Probe           `json:"trail,omitempty"` // in the order run
	Notes   []string          `json:"notes,omitempty"`
	Changes []Change          `json:"changes,omitempty"` // what moved without being an axis
	// LastGoodRerun and FirstBadRerun reproduce the two sides of the culprit, and Edit makes the matrix green.
	LastGoodRerun *Rerun `json:"last_good_rerun,omitempty"`
	FirstBadRerun *Rerun `json:"first_bad_rerun,omitempty"`
	Edit          *Edit  `json:"edit,omitempty"`
	// The same three as text, which reporters/advice makes. The first release stored only the text.
	LastGoodCommand string `json:"last_good_command,omitempty"`
	FirstBadCommand string `json:"first_bad_command,omitempty"`
	Remedy          string `json:"remedy,omitempty"`
}

// Culprit is one change that a failure needs.
type Culprit struct {
	Axis     string     `json:"axis"`
	Kind     ChangeKind `json:"kind"`
	LastGood string     `json:"last_good"` // on the good end's side, even when it is the newer
	FirstBad string     `json:"first_bad"`
	Commit   string     `json:"commit,omitempty"`
	// Candidates hold the culprit when it is not known which it is, from the good end to the bad.
	Candidates  []string `json:"candidates"`
	Fix         bool     `json:"fix,omitempty"` // the good end is the newer, so LastGood and Commit are the fix
	Subject     string   `json:"subject,omitempty"`
	URL         string   `json:"url,omitempty"`
	PullRequest string   `json:"pull_request,omitempty"` // a link, or "#N" where the host is unknown
	Pin         string   `json:"pin,omitempty"`          // the diff, when the commit only moves a version pin
	Line        []string `json:"line,omitempty"`         // the releases searched, from the good end to the bad
}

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
