package suspect

import (
	"slices"

	"faultline/internal/record"
)

// Brought is what a change did to the cell's packages.
type Brought struct {
	// Suspects are those that a probe can take back on the change's bad side, to see whether that mends it.
	Suspects []Suspect
	Changes  []record.Change // all of them, with those that came or went
}

// Brought compares what the probes on the two sides of a change really got.
func (c *Case) Brought(b Blame) (brought Brought) {
	old, now, known := c.packagesOnSides(b.Move)
	if !known {
		return brought
	}
	passing := record.Cell{Status: record.Passed, Env: &record.Env{Resolved: old}}
	failing := record.Cell{Status: record.Failed, Failure: c.Stored.Result.Failure, Env: &record.Env{Resolved: now}}
	own := ownPackages(b, record.ComparePackages(old, now))
	brought.Changes = slices.DeleteFunc(record.DiffPackages(&passing, &failing), func(change record.Change) bool {
		isListed := func(other record.Change) bool { return other.Name == change.Name }
		return own[change.Name] || slices.ContainsFunc(b.With, isListed) || slices.ContainsFunc(b.Changes, isListed)
	})
	moves := slices.DeleteFunc(c.holdable(old, now), func(m record.PackageMove) bool { return own[m.Name] })
	brought.Suspects = c.families(moves, old, now, record.Override)
	return brought
}

// ownPackages returns the names of the packages that are the change itself: the one whose version it names, and those
// that are tied to that and have the same versions.
func ownPackages(b Blame, moves []record.PackageMove) map[string]bool {
	own := map[string]bool{b.Axis: true}
	for _, with := range b.With {
		own[with.Name] = with.From == b.LastGood && with.To == b.FirstBad
	}
	for grew := true; grew; {
		grew = false
		for _, m := range moves {
			isNamed := b.Kind == record.AxisChange && m.To().Via == ""
			isTied := slices.ContainsFunc(m.To().TiedTo, func(name string) bool { return own[name] })
			if !own[m.Name] && (isNamed || isTied) && movesAs(m, b.LastGood, b.FirstBad) {
				own[m.Name] = true
				grew = true
			}
		}
	}
	return own
}
