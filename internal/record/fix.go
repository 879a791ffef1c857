package record

import "time"

// FixStatus is what became of an edit.
type FixStatus string

// The statuses of a fix.
const (
	FixProven   FixStatus = "proven"   // its cells pass with it, and it is in the file
	FixPlanned  FixStatus = "planned"  // a dry run would try it
	FixFailed   FixStatus = "failed"   // a cell fails with it
	FixUnproven FixStatus = "unproven" // a cell had no verdict
	FixRefused  FixStatus = "refused"  // the file cannot take it without another change
	FixAdvised  FixStatus = "advised"  // it is for a person to make, as a revert is
)

// Fixes is what `fix` did.
type Fixes struct {
	Format int    `json:"format"`
	File   string `json:"file"`
	Fixes  []Fix  `json:"fixes"`
}

// Fix is one edit of one example, with its evidence.
type Fix struct {
	Status FixStatus `json:"status"`
	Edit   Edit      `json:"edit"`
	// Entries are those that it adds to the example's `hold` or `exclude`, each as one line of YAML.
	Entries   []string `json:"entries,omitempty"`
	Signature string   `json:"signature,omitempty"` // of the cause
	Reason    string   `json:"reason,omitempty"`    // why it is not proven

	// Cells are the IDs of those that must pass with it, or that it must take out. Run is the run that tried them.
	Cells  []string  `json:"cells,omitempty"`
	Run    string    `json:"run,omitempty"`
	Commit string    `json:"commit,omitempty"` // of the project, in that run
	Proven time.Time `json:"proven,omitzero"`

	Bisect *Bisect       `json:"bisect,omitempty"` // that it follows from
	Holds  []HeldVersion `json:"holds,omitempty"`  // that it lifts
}
