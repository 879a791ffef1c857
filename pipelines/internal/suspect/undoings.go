package suspect

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"faultline/internal/conclude"
	"faultline/pipelines/internal/git"
)

// Each undoing costs a build, and a large commit has many later ones that rework a line of it.
const (
	maxRestorings = 8 // that put back what was there
	maxRewrites   = 3 // that only change the lines, or name the commit
	// maxPatched bounds the commits that get an undoing applied. The rest are hidden.
	maxPatched = 2000
)

// Undoing is a later commit that takes back some of a blamed commit's change, and may have mended the failure.
type Undoing struct {
	git.Undoing
	in     *commits // that have both
	mends  []mend   // of earlier breaks
	broke  string
	before string // the commit beside broke that lacks its change
}

// history returns the commits among which a change was found, and the earlier breaks that were mended there.
func (b Blame) history() (*commits, []mend) {
	switch s := b.Suspect.(type) {
	case *commits:
		return s, nil
	case *remainder:
		return s.commits, s.mends
	}
	return nil, nil
}

// Undoings returns the commits up to the newer end that are worth a probe because they take back some of a blamed
// commit's change, the likeliest first. It counts those that it leaves out. With an error, it returns what it has found.
func (b Blame) Undoings(ctx context.Context) (undoings []Undoing, leftOut int, err error) {
	c, mends := b.history()
	if c == nil || b.Commit == "" || c.outside(c.index(b.Commit)) {
		return nil, 0, nil
	}
	found, err := c.undoingsOf(ctx, b.Commit)
	if err != nil {
		return nil, 0, err
	}
	later, err := c.undoingsInLaterReleases(ctx, b.Commit)
	found, leftOut = likeliest(append(found, later...))
	before := b.Passing.Values[b.Axis]
	if b.Fix {
		before = b.Failing.Values[b.Axis]
	}
	for _, u := range found {
		in := c
		if c.index(u.Commit) < 0 {
			var unreached error
			in, unreached = c.extendedTo(ctx, u.Commit)
			if unreached != nil {
				return undoings, leftOut, unreached
			}
		}
		undoings = append(undoings, Undoing{u, in, mends, b.Commit, before})
	}
	return undoings, leftOut, err
}

// undoingsOf returns the commits that take back some of one commit's change, or name it in their messages.
func (c *commits) undoingsOf(ctx context.Context, hash string) ([]git.Undoing, error) {
	node := c.index(hash)
	later := c.stepsAfter(node)
	if len(later) == 0 {
		return nil, nil
	}
	var found []git.Undoing
	// A merge is blamed when its two sides clash, so undoing either side may mend it.
	for _, parent := range c.nodes[node].Parents {
		undoings, err := c.span.Undoings(ctx, git.Step{Parent: parent, Commit: hash}, later, c.paths)
		if err != nil {
			return nil, err
		}
		found = append(found, undoings...)
	}
	found = c.withoutEchoes(found)

	mentioning, err := c.span.Mentioning(ctx, hash)
	for _, step := range later {
		if !slices.Contains(mentioning, step.Commit) {
			continue
		}
		i := slices.IndexFunc(found, func(u git.Undoing) bool { return u.Commit == step.Commit })
		if i < 0 {
			i = len(found)
			found = append(found, git.Undoing{Step: step})
		}
		found[i].Lines = math.MaxInt // its author says so, which outweighs any count of lines
	}
	return found, err
}

// stepsAfter returns each step from a commit that holds a node to a child of it.
func (c *commits) stepsAfter(node int) (steps []git.Step) {
	holds := c.descendants(node)
	for child, parents := range c.graph.Parents {
		for _, parent := range parents {
			if holds[parent] {
				steps = append(steps, git.Step{Parent: c.values[parent], Commit: c.values[child]})
			}
		}
	}
	return steps
}

// withoutEchoes keeps one undoing of each commit, and drops the merges that only bring another in.
func (c *commits) withoutEchoes(undoings []git.Undoing) (own []git.Undoing) {
	slices.SortStableFunc(undoings, func(a, b git.Undoing) int { return c.index(a.Commit) - c.index(b.Commit) })
	var holders [][]bool // of each that is kept
	for _, u := range undoings {
		node := c.index(u.Commit)
		parent := c.index(u.Parent)
		if !slices.ContainsFunc(holders, func(holds []bool) bool { return holds[node] && !holds[parent] }) {
			own = append(own, u)
			holders = append(holders, c.descendants(node))
		}
	}
	return own
}

// likeliest returns the undoings that restore, and then the rewrites, each with those that take back most first.
func likeliest(undoings []git.Undoing) (chosen []git.Undoing, leftOut int) {
	slices.SortStableFunc(undoings, func(a, b git.Undoing) int { return cmp.Compare(b.Lines, a.Lines) })
	var restorings, rewrites []git.Undoing
	for _, u := range undoings {
		if u.Restores {
			restorings = append(restorings, u)
		} else {
			rewrites = append(rewrites, u)
		}
	}
	chosen = slices.Concat(restorings[:min(len(restorings), maxRestorings)], rewrites[:min(len(rewrites), maxRewrites)])
	return chosen, len(undoings) - len(chosen)
}

// Stretch is a part of a suspect's steps that is worth a search if its oldest step lacks the change.
type Stretch struct {
	Suspect Suspect
	Oldest  string
	Note    string // for a culprit that is found in it
}

func (u Undoing) stretch(m mend) *Stretch {
	m.broke = u.broke
	m.undid = u.Commit
	m.before = u.before
	r := newRemainder(u.in, append(slices.Clip(u.mends), m))
	oldest := r.probed[r.shown[0]]
	if oldest == "" { // an earlier break hides it
		return nil
	}
	note := u.note()
	if u.in.isExtended() {
		note += fmt.Sprintf("; no release came between that and the commit that is named, which is in %s", u.in.reaches)
	}
	return &Stretch{r, oldest, note}
}

func (u Undoing) note() string {
	did := "caused the same failure"
	if u.in.outer.Fix {
		did = "fixed it too"
	}
	broke := u.in.nodes[u.in.index(u.broke)]
	return fmt.Sprintf("the earlier commit %.12s (%s) %s, but %.12s undid that", broke.Hash, broke.Subject, did, u.Commit)
}

// After returns the commits from the undoing on, or nil.
func (u Undoing) After() *Stretch { return u.stretch(mend{start: u.Commit}) }

// HasBranches reports whether After hides commits: those of branches that have the change and lack the undoing.
func (u Undoing) HasBranches() bool {
	undid := u.in.index(u.Commit)
	isBefore := u.in.ancestors(undid)
	return slices.ContainsFunc(u.in.between(u.in.index(u.broke), undid), func(node int) bool { return !isBefore[node] })
}

// Applied returns the commits from the blamed one on, with the undoing applied to each that lacks it. It is nil if the
// undoing conflicts with the blamed commit.
func (u Undoing) Applied(ctx context.Context) (*Stretch, error) {
	probed := newRemainder(u.in, u.mends).probed
	var onto []string // the blamed commit comes first
	for _, node := range u.in.between(u.in.index(u.broke), u.in.index(u.Commit)) {
		if probed[node] != "" && len(onto) < maxPatched {
			onto = append(onto, probed[node])
		}
	}
	picked, err := u.in.span.Pick(ctx, u.Undoing, onto)
	if err != nil || picked[0] == "" {
		return nil, err
	}
	m := mend{start: u.broke, patched: map[string]string{}}
	for i, hash := range picked {
		m.patched[onto[i]] = hash
		if a, ok := u.in.parent.(*axis); ok && hash != "" {
			a.addCommit(hash, a.commits[onto[i]])
		}
	}
	s := u.stretch(m)
	s.Note += ", so the commits that lack the undoing were probed with it applied"
	return s, nil
}

// Unconfirmed returns the change as a range, for when it is not known whether it was undone.
func (b Blame) Unconfirmed(ctx context.Context) conclude.Move {
	c, _ := b.history()
	in := Interval{Good: Step{c.name: c.outer.LastGood}, Bad: Step{c.name: c.outer.FirstBad}}
	blamed := c.index(b.Commit)
	for node, isBefore := range c.ancestors(blamed) {
		if node == blamed || !isBefore && !c.outside(node) {
			in.Candidates = append(in.Candidates, node)
		}
	}
	return c.Moves(ctx, in)[0]
}
