package bisect

import (
	"context"
	"errors"
	"slices"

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

// Failures bisects each cause among the cells, which have their Past, until each cell has an answer. One that the
// store has, and that still holds, is not sought again. An unfinished bisect goes on, and one that named no culprit is
// tried again when it is due. A cell with no passing cell to start from gets a note and no result. One bisect's error
// does not stop the others.
func (b *Bisector) Failures(ctx context.Context, cells []record.Cell, past Past) ([]record.Bisect, error) {
	dir := b.runner.State
	work := &batch{Bisector: b, reader: newAnswerReader(dir, past.History), ends: newEndFinder(past)}
	var causes []*progress
	for _, cause := range causesOf(dir, Failing(b.runner.File, cells)) {
		causes = append(causes, &progress{answers: work.reader.read(cause), made: map[string]record.Bisect{}})
	}
	work.run(ctx, causes)
	work.noteSkipped(causes)
	var results []record.Bisect
	for _, p := range causes {
		results = append(results, p.report()...)
	}
	dir.PruneBisects()
	return results, errors.Join(work.errs...)
}
