package bisect

import (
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

// maxNewBisects bounds what one call spends on a night when everything breaks. The other causes wait their turn.
const maxNewBisects = 50

// Failing returns those of the cells that show a failure worth a bisect, and that the file still has.
func Failing(file *matrix.File, cells []record.Cell) []record.Cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c record.Cell) bool {
		if !c.Status.Fails() || c.Failure == nil || c.Failure.Infra {
			return true
		}
		_, err := file.CellOf(c)
		return err != nil
	})
}

// causesOf returns the causes that are worth a bisect, each as its cells narrowed to it. Those that gate come first.
func causesOf(dir state.Dir, cells []record.Cell) (causes [][]record.Cell) {
	for _, cause := range record.ByCause(cells) {
		cause = slices.DeleteFunc(cause, func(c record.Cell) bool { return !c.Status.Fails() || c.Failure.Infra })
		if len(cause) > 0 && !isBehind(dir, cause) {
			causes = append(causes, cause)
		}
	}
	rank := func(cause []record.Cell) int {
		if slices.ContainsFunc(cause, func(c record.Cell) bool { return c.Status == record.Failed }) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(causes, func(a, b []record.Cell) int { return rank(a) - rank(b) })
	return causes
}

// Stored returns the state folder's bisects of a run's causes, and for each cause whose bisect is missing or
// unfinished a cell that is narrowed to it. It runs nothing. The run's cells have their Past.
func Stored(dir state.Dir, run *record.Run) (results []record.Bisect, pending []record.Cell) {
	for _, cause := range causesOf(dir, run.Cells) {
		stored, _ := dir.Bisect(keyOf(dir, cause))
		if stored == nil {
			pending = append(pending, cause[0])
			continue
		}
		stored.Result.Cached = stored.Probed.Before(run.Started)
		results = append(results, asCause(stored.Result, cause[0].Failure.CauseID()))
		if stored.Result.Unfinished {
			i := slices.IndexFunc(cause, func(c record.Cell) bool { return c.ID == stored.Bad.ID })
			pending = append(pending, cause[max(0, i)])
		}
	}
	return results, pending
}

// Startable returns those of the cells that Stored left pending whose cause has a good end to start from.
func Startable(pending []record.Cell, run *record.Run, h *history.History) (cells []record.Cell) {
	ends := newEndFinder(Past{History: h, Cells: run.Cells})
	causes := map[string][]record.Cell{}
	for _, cause := range record.ByCause(run.Cells) {
		causes[cause[0].Failure.CauseID()] = slices.DeleteFunc(cause, func(c record.Cell) bool { return !c.Status.Fails() })
	}
	for _, c := range pending {
		for s := range ends.starts(causes[c.Failure.CauseID()]) {
			if s.holds() {
				cells = append(cells, c)
				break
			}
		}
	}
	return cells
}

// Failures bisects each cause among the cells, which have their Past. One that was bisected since it last
// appeared is answered from the store, or goes on if it is unfinished. A cause with no passing cell to start from
// gets a note and no result. One bisect's error does not stop the others.
func (b *Bisector) Failures(ctx context.Context, cells []record.Cell, past Past) ([]record.Bisect, error) {
	requests := b.requestsFor(causesOf(b.runner.State, Failing(b.runner.File, cells)), past)
	results := make([]record.Bisect, len(requests))
	errs := make([]error, len(requests))
	var running errgroup.Group
	running.SetLimit(b.runner.Jobs)
	for _, group := range byEnds(requests) {
		running.Go(func() error {
			shared := newSharedProbes(requests, group)
			for _, i := range group {
				req := requests[i]
				if len(group) > 1 {
					req.shared = shared.borrower()
				}
				results[i], errs[i] = b.bisect(ctx, req)
				results[i] = asCause(results[i], req.cause)
			}
			return nil
		})
	}
	_ = running.Wait()
	b.runner.State.PruneBisects()
	return results, errors.Join(errs...)
}

// requestsFor returns a request for each cause that has an answer, or can be bisected now.
func (b *Bisector) requestsFor(causes [][]record.Cell, past Past) (requests []request) {
	const maxNotes = 10
	note := func(format string, args ...any) {
		b.runner.Machine().Emit(record.Event{Kind: record.EventNote, Text: fmt.Sprintf(format, args...)})
	}
	ends := newEndFinder(past)
	var begun, waiting, endless int
	for _, cause := range causes {
		req := request{key: keyOf(b.runner.State, cause), cause: cause[0].Failure.CauseID(), past: past, once: true}
		stored, _ := b.runner.State.Bisect(req.key)
		isNew := !b.isAnsweredBy(stored)
		if isNew && begun == maxNewBisects {
			waiting++
			continue
		}
		var best start
		var found bool
		if isNew {
			best, found = b.bestStart(ends, cause)
		}
		switch {
		case found:
			req.good = *best.good
			req.bad = best.bad
		case stored != nil:
			req.good = stored.Good
			req.bad = stored.Bad
		default:
			endless++
			if endless <= maxNotes {
				note("%s: its %s is not bisected, since no cell is known to pass; name one with bisect --good", cause[0].Example, describe(cause[0].Failure))
			}
			continue
		}
		if isNew {
			begun++
		}
		requests = append(requests, req)
	}
	if endless > maxNotes {
		note("%d more causes are not bisected for the same reason", endless-maxNotes)
	}
	if waiting > 0 {
		note("%d more causes are left to later runs", waiting)
	}
	return requests
}

func describe(f *record.Failure) string {
	if f.InTest {
		return fmt.Sprintf("%s in %s", f.Kind, f.Test)
	}
	return string(f.Kind)
}

// byEnds groups the indexes of the requests that search between the same two results.
func byEnds(requests []request) (groups [][]int) {
	index := map[[4]string]int{}
	for i, req := range requests {
		ends := [4]string{req.good.ID, req.good.Run, req.bad.ID, req.bad.Run}
		g, seen := index[ends]
		if !seen {
			g = len(groups)
			index[ends] = g
			groups = append(groups, nil)
		}
		groups[g] = append(groups[g], i)
	}
	return groups
}
