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
	if digest := p.lostImage(ran); digest != "" {
		return nil, "the image " + digest + " is no longer available"
	}
	return missed(p.Env.Held, ran)
}

// lostImage returns a pinned digest that a run did not get, or "".
func (p Pins) lostImage(ran *record.Env) string {
	build := p.Env.Build()
	if build.ID != "" {
		if ran.Digest == "" || !record.SameImage(p.Env, ran) {
			return build.ID
		}
		return ""
	}
	if p.Env.Digest != "" && !record.SameDigest(p.Env.Digest, ran.Digest) {
		return p.Env.Digest
	}
	if moved := record.MovedParents(p.Env, ran); len(moved) > 0 {
		return build.From[moved[0]]
	}
	return ""
}

// isPlanned reports whether the trial's pins are what a plan looked up, and not what some run had.
func (t *Trial) isPlanned() bool { return !t.isProbe && t.pins.Env != nil && t.pins.Env.Engine == "" }
