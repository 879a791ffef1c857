package cell

import "faultline/internal/record"

// Pins hold a cell to what an earlier run had.
type Pins struct {
	// Project is a commit whose files are used in place of the work tree's.
	Project string
	// Env gives the image's digest and the solved packages. Each holds where the cell still asks for the
	// same image or `conda:` entries, and they are still available. So do those of its Resolved that float.
	// Its Held are no matter of choice.
	Env *record.Env
	// LastGreen says that the cell is held at the versions of its last green run.
	LastGreen bool
}

// Unheld says which pin a run did not get, or "". If it is of packages, it names them.
func (p Pins) Unheld(ran *record.Env) (packages []string, why string) {
	if p.Env == nil || ran == nil {
		return nil, ""
	}
	if p.Env.Digest != "" && ran.Digest != p.Env.Digest {
		return nil, "the image " + p.Env.Digest + " is no longer available"
	}
	return missed(p.Env.Held, ran)
}
