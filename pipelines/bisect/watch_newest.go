package bisect

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"faultline/internal/record"
	"faultline/pipelines/internal/releases"
	"faultline/pipelines/internal/suspect"
)

// newest returns the last version that is published of what is held, without running anything.
func (w *watcher) newest(ctx context.Context, held record.Cell) (string, error) {
	c, err := w.unheld(ctx, held)
	lead := w.lead()
	switch {
	case err != nil:
		return "", err
	case lead.Value != "":
		return c.Value(lead.Name).Name, nil
	}
	isLead := func(p record.Package) bool { return p.Name == lead.Name && p.Step != record.ImageStep }
	seen := held.Env.Resolved[slices.IndexFunc(held.Env.Resolved, isLead)]
	if record.IsRepository(lead.Name) {
		return w.head(ctx, held, seen)
	}
	ecosystem, _ := record.SplitName(lead.Name)
	if !releases.IsListed(ecosystem) {
		return "", errors.New("the releases of " + string(ecosystem) + " packages are not listed")
	}
	query, err := w.runner.Machine().Query(ctx, c, seen)
	if err != nil {
		return "", err
	}
	last := cmp.Or(w.known.Newest, lead.At)
	newer, err := releases.Between(ctx, ecosystem, query, last, "")
	newer = slices.DeleteFunc(newer, lead.Has)
	if len(newer) == 0 {
		return last, err
	}
	return newer[len(newer)-1], nil
}

// head returns the commit of the branch that a cell asks a repository for.
func (w *watcher) head(ctx context.Context, held record.Cell, seen record.Package) (commit string, err error) {
	if seen.Asked == "" {
		return "", errors.New("no step asks it for a branch, so nothing newer is looked for")
	}
	c, err := w.runner.File.CellOf(held)
	if err != nil {
		return "", err
	}
	for _, repo := range suspect.ReposOf(ctx, w.runner.Machine(), c, seen) {
		if commit, err = repo.Resolve(ctx, seen.Asked); err == nil {
			break
		}
	}
	return commit, err
}
