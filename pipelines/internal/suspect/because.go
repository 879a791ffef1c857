package suspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// maxPatchFiles bounds the commits whose diffs are read for the pins that they move.
const maxPatchFiles = 200

// Brought is what a change did to the cell's packages and fetched repositories.
type Brought struct {
	// Suspects are those that a probe can take back on the change's bad side, to see whether that mends it.
	Suspects []Suspect
	Changes  []record.Change // all of them, with those that came or went
	// Unfollowed says why a pin that moved is not among the suspects.
	Unfollowed []string

	c     *Case
	patch string // of the commit, if the change is one
}

// Brought compares what the probes on the two sides of a change really got. The chain has the changes that lead to it,
// from the outermost on.
func (c *Case) Brought(ctx context.Context, b Blame, chain []Blame) Brought {
	brought := Brought{c: c}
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
	// A bisect that stops at releases does not go on to the commits that one pins.
	if b.Commit != "" || c.ToCommits {
		brought.patch = b.patch(ctx)
		brought.addPins(b, append(slices.Clip(chain), b), old, now)
	}
	moves := slices.DeleteFunc(c.holdable(old, now), func(m record.PackageMove) bool { return own[m.Name] })
	brought.Suspects = append(brought.Suspects, c.families(moves, old, now, record.Override)...)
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

// patch returns the diff of a blamed commit, or "". It only saves probes and words notes, so it never fails.
func (b Blame) patch(ctx context.Context) string {
	c, _ := b.history()
	if c == nil || b.Commit == "" {
		return ""
	}
	patch, _ := c.span.Patch(ctx, c.nodes[c.index(b.Commit)], maxPatchFiles)
	return patch
}

// names reports whether the commit's diff has a version, or the tag by which it was asked for.
func (brought Brought) names(p record.Package) bool {
	const abbreviated = 7
	if !record.IsRepository(p.Name) {
		_, own := record.SplitName(p.Name)
		version, _, _ := strings.Cut(p.Version, "=") // without a conda build
		return strings.Contains(brought.patch, version) && strings.Contains(strings.ToLower(brought.patch), own)
	}
	if record.IsHash(p.Version) && strings.Contains(brought.patch, p.Version[:abbreviated]) {
		return true
	}
	return p.Asked != "" && strings.Contains(brought.patch, p.Asked)
}

func (brought *Brought) addPins(b Blame, chain []Blame, old, now []record.Package) {
	taken := map[string]bool{}
	isTaken := func(name string) bool { return taken[name] || b.FailedWith[name] != "" }
	moved := 0
	for _, m := range checkoutMoves(old, now) {
		if m.now.Version == b.FailedWith[b.Axis] { // it is the change itself
			continue
		}
		moved++
		if why := whyNotFollowed(m, chain); why != "" {
			brought.Unfollowed = append(brought.Unfollowed, fmt.Sprintf("the move of %s in %s is not followed: %s", m.now.Name, b.Axis, why))
			continue
		}
		p := brought.c.newPin(m, now, isTaken)
		p.fix = b.Fix
		taken[p.name] = true
		brought.Suspects = append(brought.Suspects, p)
	}
	missing := brought.unfetched(old, now)
	for _, name := range missing {
		brought.Unfollowed = append(brought.Unfollowed, fmt.Sprintf("%.12s changes the pin of %s, which the failing probes did not fetch", b.Commit, name))
	}
	if moved+len(missing) == 0 && fullHashInText.MatchString(b.Pin) {
		brought.Unfollowed = append(brought.Unfollowed, fmt.Sprintf("no step was seen to fetch what %.12s pins, so that is not followed", b.Commit))
	}
}

// unfetched returns the repositories whose pin the commit takes away, and for which the failing side got nothing in
// its place. A clone that fails to reach its pin may be left at the default branch.
func (brought Brought) unfetched(old, now []record.Package) (names []string) {
	isPinned := func(p record.Package) bool { return p.Asked != "HEAD" }
	for _, m := range record.ComparePackages(old, now) {
		wasNamed := slices.ContainsFunc(m.Gone(), brought.names)
		if record.IsRepository(m.Name) && wasNamed && !slices.ContainsFunc(m.Come(), isPinned) {
			names = append(names, m.Name)
		}
	}
	return names
}

// whyNotFollowed returns why a chain of pins must end before a repository, or "".
func whyNotFollowed(m checkoutMove, chain []Blame) string {
	pins := 0
	for _, outer := range chain {
		c, _ := outer.history()
		if c != nil && record.TrimRepository(c.site) == record.TrimRepository(m.now.Repository()) {
			return "the pins form a cycle, since that repository is already in the chain"
		}
		if outer.Kind == record.PinChange {
			pins++
		}
	}
	if pins >= record.MaxChain {
		return fmt.Sprintf("a chain has at most %d repositories", record.MaxChain)
	}
	return ""
}

// IsPin reports whether a suspect is a fetched repository or a submodule.
func IsPin(s Suspect) bool {
	_, is := s.(*pin)
	return is
}

// IsDirect reports whether a suspect is known to be moved by the change itself, and not by a pin that it moves.
func (brought Brought) IsDirect(s Suspect) bool { return brought.names(newerOf(s)) }

// Follows reports whether a suspect had left its newer version in a probe that did not hold it.
func (brought Brought) Follows(s Suspect, probe cell.ProbeSpec) bool {
	got, known := brought.c.Runner.State.ProbePackages(brought.c.Key, probe.Key())
	newer := newerOf(s)
	isNewer := func(p record.Package) bool { return p.Name == newer.Name && p.Version == newer.Version }
	return known && newer.Version != "" && !slices.ContainsFunc(got, isNewer)
}

// newerOf returns one of Brought's suspects as the change's bad side has it.
func newerOf(s Suspect) record.Package {
	if p, isPin := s.(*pin); isPin {
		return p.now
	}
	return s.(*family).lead().To()
}

// OnGoodSide returns a blamed pin for a search that has all else as on the good side of the change that moved it. It
// reports false if that side's probes are no longer stored.
func (c *Case) OnGoodSide(ctx context.Context, outer, inner Blame) (Blame, bool) {
	old, _, known := c.packagesOnSides(outer.Move)
	p, isPin := inner.Suspect.(*pin)
	if in, _ := inner.history(); in != nil {
		p, isPin = in.parent.(*pin)
	}
	if !known || !isPin {
		return Blame{}, false
	}
	other := *p
	other.overruled = p.old
	other.around = old
	outer.Failing = outer.Passing
	set := outer.Set.Inside(outer, []Suspect{&other})
	b := Blame{Suspect: &other, Set: set, Passing: set.GoodEnd(), Failing: set.BadEnd()}
	b.Move = other.Moves(ctx, Interval{Good: b.Passing.Values, Bad: b.Failing.Values, Exact: true})[0]
	return b, true
}
