package git

import (
	"context"
	"errors"
	"os/exec"
	"strings"
)

// The reasons why `git revert` would stop.
var (
	ErrRevertConflicts = errors.New("it conflicts with later commits")
	ErrRevertIsEmpty   = errors.New("it would change nothing")
)

// TryRevert reverts a commit's change to its first parent at a descendant, without a work tree. Any other error than the
// two above says that it could not try, as with a git before 2.38.
func (s *Span) TryRevert(ctx context.Context, c Commit, head string) error {
	// A child of the commit that has its parent's files is the revert, and merging that child applies it.
	var identity []string
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		identity = append(identity, role+"_NAME=Faultline", role+"_EMAIL=faultline@localhost")
	}
	revert, err := s.store.command(identity...).run(ctx, "commit-tree", "--no-gpg-sign", "-p", c.Hash, "-m", "Revert", c.Hash+"^1^{tree}")
	if err != nil {
		return err
	}
	reverted, err := s.store.command().run(ctx, "merge-tree", "--write-tree", head, strings.TrimSpace(revert))
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return ErrRevertConflicts
	}
	if err != nil {
		return err
	}
	present, err := s.store.command().run(ctx, "rev-parse", head+"^{tree}")
	if err == nil && present == reverted {
		return ErrRevertIsEmpty
	}
	return err
}

// HasParentOf reports whether the work tree's repository has a commit with its parent, which a shallow clone may lack.
func (w *WorkTree) HasParentOf(ctx context.Context, commit string) bool {
	_, err := w.run(ctx, "rev-parse", "--verify", "--quiet", commit+"^1^{commit}")
	return err == nil
}
