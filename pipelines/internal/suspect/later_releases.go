package suspect

import (
	"context"
	"fmt"
	"slices"

	"faultline/pipelines/internal/git"
)

// The commits that are searched lie inside one release, but the one that is blamed may be undone in any release up to
// the newer end.

// laterReleases returns the axis whose release the commits lie in, and its releases after that one, oldest first.
func (c *commits) laterReleases() (*axis, []string) {
	a, isAxis := c.parent.(*axis)
	if !isAxis || a.grouped || c.outer.Commits {
		return nil, nil
	}
	names := a.byAge()
	return a, names[slices.Index(names, c.reaches)+1:]
}

// upTo returns the commits from the same older release up to a later one.
func (c *commits) upTo(ctx context.Context, a *axis, release string) (*commits, error) {
	if c.outer.Fix {
		return a.commitsIn(ctx, c.outer, release, c.outer.FirstBad)
	}
	return a.commitsIn(ctx, c.outer, c.outer.LastGood, release)
}

// undoingsInLaterReleases returns the undoings of a commit that the newer end has, and these commits do not.
func (c *commits) undoingsInLaterReleases(ctx context.Context, hash string) ([]git.Undoing, error) {
	a, later := c.laterReleases()
	if len(later) == 0 {
		return nil, nil
	}
	all, err := c.upTo(ctx, a, later[len(later)-1])
	if err != nil {
		return nil, err
	}
	if all.index(hash) < 0 { // it is on a release's own branch
		return nil, nil
	}
	found, err := all.undoingsOf(ctx, hash)
	return slices.DeleteFunc(found, func(u git.Undoing) bool { return c.index(u.Commit) >= 0 }), err
}

// extendedTo returns the commits up to the first of the later releases that has a commit.
func (c *commits) extendedTo(ctx context.Context, hash string) (*commits, error) {
	a, later := c.laterReleases()
	all, err := c.repo.Tags(ctx)
	if err != nil {
		return nil, err
	}
	var tags []string
	for _, release := range later {
		tag, _ := a.declared.Git.Tag.Find(all, release)
		tags = append(tags, tag)
	}
	first, err := c.repo.FirstContaining(ctx, hash, tags)
	if err != nil {
		return nil, err
	}
	if first == "" {
		return nil, fmt.Errorf("no release of %s has the commit %.12s", a.name, hash)
	}
	extended, err := c.upTo(ctx, a, later[slices.Index(tags, first)])
	if err == nil {
		a.prepare(ctx, extended)
	}
	return extended, err
}

// Releases returns the releases from the first that has the undoing on. It is nil if that is the release which was blamed,
// or the newer end.
func (u Undoing) Releases() *Stretch {
	a, later := u.in.laterReleases()
	if len(later) == 0 || !u.in.isExtended() {
		return nil
	}
	return &Stretch{a.only(u.in.reaches, later[len(later)-1]), u.in.reaches, u.note()}
}

// isExtended reports whether the commits go on past the change that they were first searched for.
func (c *commits) isExtended() bool {
	return c.reaches != "" && c.reaches != c.outer.FirstBad && c.reaches != c.outer.LastGood
}
