package suspect

import (
	"context"
	"errors"
	"fmt"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/pipelines/internal/git"
)

// WithRemedy returns the change with the edit that avoids it, if there is one that works.
func (b Blame) WithRemedy(ctx context.Context) conclude.Move {
	m := b.Move
	m.Edit = b.Suspect.Remedy(b.Culprit)
	if c, _ := b.history(); c != nil && m.Edit != nil && m.Edit.Action == record.Revert {
		c.tryRevert(ctx, &m)
	}
	return m
}

// tryRevert fits a revert to its commit, and takes it away if git would stop at it.
func (c *commits) tryRevert(ctx context.Context, m *conclude.Move) {
	commit := c.nodes[c.index(m.Commit)]
	if len(commit.Parents) > 1 {
		m.Edit.Mainline = 1
	}
	err := c.span.TryRevert(ctx, commit, c.values[len(c.values)-1])
	if errors.Is(err, git.ErrRevertConflicts) || errors.Is(err, git.ErrRevertIsEmpty) {
		m.Edit = nil
		m.Notes = append(m.Notes, fmt.Sprintf("git cannot revert %.12s, since %v; undo it by hand", m.Commit, err))
		return
	}
	if p, ok := c.parent.(*project); ok && !p.c.Runner.Machine().Work.HasParentOf(ctx, m.Commit) {
		m.Notes = append(m.Notes, "this clone is shallow, so the commands with git in them need `git fetch --unshallow` first")
	}
}
