package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"faultline/internal/history"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/state"
)

// Past is what matrix runs have shown.
type Past struct {
	History *history.History // may be nil
	Cells   []record.Cell    // of recent runs, the newest first, each with its Run
}

// cells copies and sorts the whole history, so it is not for use in a loop.
func (p Past) cells() []record.Cell {
	latest := p.History.Latest()
	all := slices.Concat(p.Cells, latest)
	for _, c := range latest {
		if green, ok := p.History.LastGreen(c.ID); ok {
			all = append(all, green)
		}
	}
	return all
}

// Failing returns those of the cells that show a failure worth a bisect, and that the file still has.
func Failing(file *matrix.File, cells []record.Cell) []record.Cell {
	return slices.DeleteFunc(slices.Concat(byFailure(cells)...), func(c record.Cell) bool {
		_, err := file.CellOf(c)
		return err != nil
	})
}

// byFailure groups the cells that fail in the same way.
func byFailure(cells []record.Cell) (groups [][]record.Cell) {
	for _, c := range cells {
		if !c.Status.Fails() || c.Failure == nil || c.Failure.Infra {
			continue
		}
		if i := groupOf(groups, c); i >= 0 {
			groups[i] = append(groups[i], c)
		} else {
			groups = append(groups, []record.Cell{c})
		}
	}
	return groups
}

// groupOf returns the index of the group that fails as c does, or -1.
func groupOf(groups [][]record.Cell, c record.Cell) int {
	return slices.IndexFunc(groups, func(g []record.Cell) bool { return g[0].Failure.Same(c.Failure) })
}

// Stored returns the state folder's bisects of a run's failures, and a cell for each failure whose bisect is
// missing or unfinished. It runs nothing. The run's cells have their Past.
func Stored(dir state.Dir, run *record.Run) (results []record.Bisect, pending []record.Cell) {
	for _, group := range byFailure(run.Cells) {
		stored, _ := dir.Bisect(keyOf(dir, group))
		if stored == nil {
			pending = append(pending, group[0])
			continue
		}
		stored.Result.Cached = stored.Probed.Before(run.Started)
		results = append(results, stored.Result)
		if stored.Result.Unfinished {
			i := slices.IndexFunc(group, func(c record.Cell) bool { return c.ID == stored.Bad.ID })
			pending = append(pending, group[max(0, i)])
		}
	}
	return results, pending
}

// Startable returns those of the cells that Stored left pending whose failure has a good end to start from.
func Startable(pending []record.Cell, run *record.Run, h *history.History) (cells []record.Cell) {
	past := Past{History: h, Cells: run.Cells}
	known := past.cells()
	groups := byFailure(run.Cells)
	for _, c := range pending {
		for range past.starts(groups[groupOf(groups, c)], known) {
			cells = append(cells, c)
			break
		}
	}
	return cells
}

// Failures bisects each distinct failure among the cells, which have their Past. One that was bisected
// since it last appeared is answered from the store, or goes on if it is unfinished. A failure with no
// passing cell to start from gets a note and no result. One bisect's error does not stop the others.
func (b *Bisector) Failures(ctx context.Context, cells []record.Cell, past Past) ([]record.Bisect, error) {
	var requests []request
	known := past.cells()
	for _, group := range byFailure(Failing(b.runner.File, cells)) {
		if req, ok := b.requestFor(group, past, known); ok {
			requests = append(requests, req)
		} else {
			c := group[0]
			text := fmt.Sprintf("%s: its %s is not bisected, since no cell is known to pass; name one with bisect --good", c.Example, c.Failure.Kind)
			b.runner.Machine().Emit(record.Event{Kind: record.EventNote, Text: text})
		}
	}
	results := make([]record.Bisect, len(requests))
	errs := make([]error, len(requests))
	var running errgroup.Group
	running.SetLimit(b.runner.Jobs)
	for i, req := range requests {
		running.Go(func() error {
			results[i], errs[i] = b.bisect(ctx, req)
			return nil
		})
	}
	_ = running.Wait()
	b.runner.State.PruneBisects()
	return results, errors.Join(errs...)
}

// keyOf names a failure's bisect by its signature and the run in which it appeared, so that a failure that
// comes back is bisected anew.
func keyOf(dir state.Dir, failing []record.Cell) string {
	var since string
	for _, c := range failing {
		if c.Past != nil && c.Past.Since != "" {
			since = min(cmp.Or(since, c.Past.Since), c.Past.Since)
		}
	}
	since = cmp.Or(since, failing[0].Run)
	f := failing[0].Failure
	for _, signature := range f.Aliases {
		if stored, _ := dir.Bisect(storeKey(signature, since)); stored != nil {
			return storeKey(signature, since)
		}
	}
	return storeKey(f.Signature, since)
}
