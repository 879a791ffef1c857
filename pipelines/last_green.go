package pipelines

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/pipelines/internal/inputs"
)

// KeepOwnVersions takes back what HoldAtLastGreen did to a `latest` that the checkout itself has moved, as by an edit to a
// file of pins. Today has the jobs' cells as they were before. It returns warnings.
func (p *Project) KeepOwnVersions(ctx context.Context, jobs []Job, today []matrix.Cell) (warnings []string) {
	var commit string // of the last green; a cell that never had one borrowed its versions from another
	var answers memo.Map[[3]string, bool]
	for _, job := range jobs {
		if job.Pins.Env != nil && commit == "" {
			commit = job.Pins.Env.Commit
		}
	}
	for i := range jobs {
		since := commit
		if env := jobs[i].Pins.Env; env != nil {
			since = env.Commit
		}
		for _, b := range today[i].Values {
			isHeld := b.Value.Float == matrix.Latest && jobs[i].Cell.Value(b.Axis.Name).Name != b.Value.Name
			if !isHeld || since == "" {
				continue
			}
			moved, _ := answers.Do([3]string{since, b.Axis.Name, b.Value.Requested}, func() (bool, error) {
				moved, err := p.checkoutMoves(ctx, since, b)
				if err != nil {
					warnings = append(warnings, fmt.Sprintf("%s is not held at its last green version, since the checkout may have moved it: %v", b.Axis.Name, err))
				}
				return moved, nil
			})
			if moved {
				jobs[i].Cell = jobs[i].Cell.With(b.Axis.Name, b.Value)
			}
		}
	}
	return warnings
}

// checkoutMoves reports whether a commit of the project would give a `latest` another version today than the work tree
// does. With an error, it cannot tell.
func (p *Project) checkoutMoves(ctx context.Context, commit string, b matrix.Binding) (bool, error) {
	if b.Axis.Releases == nil || b.Axis.Releases.Kind == matrix.SourceList {
		return true, nil // only an edit changes such a list
	}
	changes, err := p.inputReader().ChangesSince(ctx, commit)
	if err != nil && isCommand(b.Axis) {
		return true, fmt.Errorf("this clone lacks the commit %.12s", commit)
	}
	old, err := p.fileAt(ctx, commit, changes)
	if err != nil || len(changes) == 0 {
		return false, nil //nolint:nilerr // a file that is not in git has no pull requests
	}
	p.resolveAt(ctx, commit, changes, old, matrix.Selection{})
	for _, example := range old.Examples {
		if axis := example.Axis(b.Axis.Name); axis != nil {
			if then := axis.Lookup(b.Value.Requested); then.Err == nil && !then.Pending() {
				return then.Name != b.Value.Name, nil
			}
		}
	}
	return !p.hasSourceOf(old, b.Axis) || p.readsChange(ctx, b.Axis, changes), nil
}

// readsChange reports whether an axis's command names a file of the project that has changed.
func (p *Project) readsChange(ctx context.Context, axis *matrix.Axis, changes inputs.Changes) bool {
	return isCommand(axis) && slices.ContainsFunc(changes, func(path string) bool {
		return strings.Contains(axis.Releases.Name, filepath.Base(path)) && p.workTree().Tracks(ctx, path)
	})
}
