package record

import (
	"slices"
	"time"
)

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

	// The rest is for pull requests. Path is the file's in its repository, and Holds are all that the file has.
	Path       string        `json:"path,omitempty"`
	Executable bool          `json:"executable,omitempty"`
	Holds      []HeldVersion `json:"holds,omitempty"`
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
	Tried  time.Time `json:"tried,omitzero"`
	With   []Edit    `json:"with,omitempty"` // the example's other edits that were in the file then

	Bisect *Bisect       `json:"bisect,omitempty"` // that it follows from
	Holds  []HeldVersion `json:"holds,omitempty"`  // that it lifts

	PullRequest int `json:"pull_request,omitempty"` // the open one that has it
}

// Subject returns the signature of the fix's cause. For a hold that a person wrote, it is the name of what is held.
func (f Fix) Subject() string {
	if f.Signature == "" && len(f.Edit.Terms) > 0 {
		return f.Edit.Terms[0].Axis
	}
	return f.Signature
}

// Makes reports whether the fix makes a bisect's edit, or another fix's, in an example.
func (f Fix) Makes(example string, e Edit) bool {
	if f.Edit.Example != example || (f.Edit.Action == Lift) != (e.Action == Lift) {
		return false
	}
	return slices.EqualFunc(f.Edit.Terms, e.Terms, func(a, b Term) bool { return a.Axis == b.Axis && slices.Equal(a.Values, b.Values) })
}
