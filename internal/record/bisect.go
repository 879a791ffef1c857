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
	Cost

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
