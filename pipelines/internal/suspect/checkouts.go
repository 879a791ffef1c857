package suspect

import (
	"context"
	"fmt"
	"slices"

	"faultline/internal/record"
	"faultline/pipelines/internal/git"
)

// A repository's commit differs between two runs for one of two reasons:
//
//	its branch moved    it is a suspect from the start, like an axis                 findBranches
//	its pin was moved   whatever holds that pin is the suspect, and it comes after   because.go

// checkoutMove is one use of a repository, which two runs have at different commits.
type checkoutMove struct{ old, now record.Package }

func isSameURL(a, b record.Package) bool {
	return record.TrimRepository(a.Repository()) == record.TrimRepository(b.Repository())
}

// isSameRef reports whether both runs asked for the same branch or tag.
func (m checkoutMove) isSameRef() bool {
	return m.now.Asked != "" && m.now.Asked == m.old.Asked && isSameURL(m.old, m.now)
}

// likeness is the higher, the surer it is that the two are the same use.
func (m checkoutMove) likeness() (score int) {
	for _, alike := range []bool{isSameURL(m.old, m.now), m.old.Asked == m.now.Asked, m.old.Step == m.now.Step} {
		score *= 2
		if alike {
			score++
		}
	}
	return score
}

// checkoutMoves pairs each commit that only the newer run has with the one that the older had in its place.
func checkoutMoves(old, now []record.Package) (moves []checkoutMove) {
	byLikeness := func(a, b checkoutMove) int { return a.likeness() - b.likeness() }
	for _, m := range record.ComparePackages(old, now) {
		if !record.IsRepository(m.Name) || len(m.Old) == 0 {
			continue
		}
		before := m.Gone()
		for _, come := range m.Come() {
			// If no commit is gone, two uses had the same one, and a run lists that once.
			candidates := before
			if len(candidates) == 0 {
				candidates = slices.DeleteFunc(slices.Clone(m.Old), func(p record.Package) bool { return !isSameURL(p, come) })
			}
			var pairs []checkoutMove
			for _, p := range candidates {
				pairs = append(pairs, checkoutMove{p, come})
			}
			if len(pairs) > 0 {
				moves = append(moves, slices.MaxFunc(pairs, byLikeness))
			}
		}
	}
	return moves
}

func findBranches(ctx context.Context, c *Case) {
	good, bad, ok := c.comparableRuns()
	if !ok {
		return
	}
	for _, m := range checkoutMoves(good.Resolved, bad.Resolved) {
		switch {
		case slices.Contains(c.Stored.Unavailable, m.now.Name):
			c.Notes = append(c.Notes, m.lost())
		case m.isSameRef(), slices.Contains(c.strayPins, m.now.Name), c.isOffItsPin(ctx, m.now):
			c.Add(c.newPin(m, bad.Resolved, c.has))
		default:
			c.followers = append(c.followers, record.PackageMove{Name: m.now.Name, Old: []record.Package{m.old}})
		}
	}
}

// isOffItsPin reports whether a package is a submodule that the work tree has at another commit than the project names,
// as after `git submodule update --remote`. No commit of the project is then to blame for its move.
func (c *Case) isOffItsPin(ctx context.Context, p record.Package) bool {
	work := c.Runner.Machine().Work
	isThis := func(m git.Submodule) bool { return m.Commit == p.Version }
	if !slices.ContainsFunc(work.Submodules(ctx), isThis) {
		return false
	}
	committed, err := work.TreeAt(ctx, work.Head(ctx).Commit)
	return err == nil && !slices.ContainsFunc(committed.Submodules, isThis)
}

// lost says that the older commit can no longer be fetched.
func (m checkoutMove) lost() string {
	note := fmt.Sprintf("%s no longer has %.12s, which the good end had, so no probe could take it back", m.old.Name, m.old.Version)
	if m.isSameRef() {
		note += "; " + m.now.Asked + " was most likely force-pushed"
	}
	return note
}
