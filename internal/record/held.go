package record

import (
	"strings"
	"time"
)

// HoldStatus says whether a hold still has a reason.
type HoldStatus string

// The statuses of a hold.
const (
	HoldNeeded    HoldStatus = "needed"    // the newest version that was tried fails
	HoldLiftable  HoldStatus = "liftable"  // it passes
	HoldUnchecked HoldStatus = "unchecked" // none has been tried, or the last try had no verdict
)

// HeldVersion is a `hold` of the matrix file, with what is known of it.
type HeldVersion struct {
	Name      string     `json:"name"`
	Status    HoldStatus `json:"status"`
	FixedIn   string     `json:"fixed_in,omitempty"` // the first release or commit that passes again, if it was found
	Example   string     `json:"example"`
	Value     string     `json:"value,omitempty"` // the floating value, if Name is an axis
	At        string     `json:"at"`
	Signature string     `json:"signature,omitempty"`
	Reason    string     `json:"reason,omitempty"`
	Since     time.Time  `json:"since,omitzero"`  // as the file says, or else when it was first watched
	Tried     string     `json:"tried,omitempty"` // the version that the last try without the hold got
	Note      string     `json:"note,omitempty"`  // why it is unchecked
}

// Key tells a hold from every other of its file, and from an earlier one at another version.
func (h HeldVersion) Key() string {
	return strings.Join([]string{h.Example, h.Name, h.Value, h.At, h.Signature}, "\x00")
}
