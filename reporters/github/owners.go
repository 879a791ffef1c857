package github

import (
	"slices"

	"faultline/reporters/internal/view"
)

const maxAssignees = 10 // GitHub's limit

// noteOwners returns the owners of a cause's examples to whom its issue has not been assigned yet. Each is assigned
// once, so that whoever hands an issue on is left in peace.
func (t tracker) noteOwners(b *body, c view.Cause) (logins []string) {
	for _, cell := range c.Cells {
		for _, login := range t.run.Owners[cell.Example] {
			if hash := shortHash(login); !slices.Contains(b.Assigned, hash) && len(b.Assigned) < maxAssignees {
				b.Assigned = append(slices.Clip(b.Assigned), hash)
				logins = append(logins, login)
			}
		}
	}
	return logins
}
