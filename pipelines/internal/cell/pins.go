package cell

import (
	"slices"

	"faultline/internal/record"
)

// Pins hold a cell to what an earlier run had.
type Pins struct {
	// Project is a commit whose files are used in place of the work tree's.
	Project string
	// Env gives the image's digest and the solved packages. Each holds where the cell still asks for the
	// same image or `conda:` entries, and they are still available.
	Env *record.Env
	// LastGreen says that the cell is held at the versions of its last green run.
	LastGreen bool
}

// Unheld says which pin a run did not get, or "".
func (p Pins) Unheld(ran *record.Env) string {
	if p.Env == nil || ran == nil {
		return ""
	}
	if p.Env.Digest != "" && ran.Digest != p.Env.Digest {
		return "the image " + p.Env.Digest + " is no longer available"
	}
	for step, packages := range p.Env.Packages {
		if got, solved := ran.Packages[step]; solved && !slices.Equal(got, packages) {
			return "the packages of that run are no longer available"
		}
	}
	return ""
}
