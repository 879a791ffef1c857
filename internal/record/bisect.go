package record

import "slices"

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
	EarlierCost Cost `json:"earlier_cost,omitzero"` // the part of Cost that earlier runs spent, if this one went on

	// Cells are the IDs of the run's cells that it answers for. Without any, it answers for all that have its cause.
	Cells     []string    `json:"answers_for,omitempty"`
	Retries   int         `json:"retries,omitempty"`  // how many tries came before this one
	RetryIn   int         `json:"retry_in,omitempty"` // with no culprit: in how many runs it is tried again; 1 is the next
	Withdrawn *Withdrawal `json:"withdrawn,omitempty"`

	Example string            `json:"example"`
	Cell    string            `json:"cell,omitempty"` // the failing cell's ID
	Failure *Failure          `json:"failure,omitempty"`
	Good    map[string]string `json:"good"`
	Bad     map[string]string `json:"bad"`
	Trail   []Probe           `json:"trail,omitempty"` // in the order run
	Notes   []string          `json:"notes,omitempty"`
	Changes []Change          `json:"changes,omitempty"` // what moved without being an axis
	Skew    []Finding         `json:"skew,omitempty"`    // the failing cell's findings that have a culprit between their commits
	Follows *Follows          `json:"follows,omitempty"`
	// LastGoodRerun and FirstBadRerun reproduce the two sides of the culprit, and Edit makes the matrix green.
	LastGoodRerun *Rerun `json:"last_good_rerun,omitempty"`
	FirstBadRerun *Rerun `json:"first_bad_rerun,omitempty"`
	Edit          *Edit  `json:"edit,omitempty"`
	// The same three as text, which reporters/advice makes. The first release stored only the text.
	LastGoodCommand string `json:"last_good_command,omitempty"`
	FirstBadCommand string `json:"first_bad_command,omitempty"`
	Remedy          string `json:"remedy,omitempty"`
}

// AnswersFor reports whether the result is about a cell that has its cause.
func (b *Bisect) AnswersFor(cellID string) bool {
	return len(b.Cells) == 0 || slices.Contains(b.Cells, cellID)
}

// Withdrawal is what an earlier bisect named, and later results contradict.
type Withdrawal struct {
	Culprits []Culprit `json:"culprits"`
	// Cell passed with them in Run. Both are empty if it is the failing cell that no longer fits them.
	Cell string `json:"cell,omitempty"`
	Run  string `json:"run,omitempty"`
}
