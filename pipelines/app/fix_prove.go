package app

import (
	"context"
	"fmt"
	"slices"

	"faultline/internal/matrix"
	"faultline/internal/matrix/edit"
	"faultline/internal/record"
	"faultline/pipelines"
)

// applyAll returns the matrix file with the fixes that are planned or proven. It refuses those that cannot be made.
func (p *Project) applyAll(data []byte, fixes []*record.Fix) []byte {
	for _, f := range fixes {
		if f.Status != record.FixPlanned && f.Status != record.FixProven {
			continue
		}
		edited, err := edit.Apply(p.config.File, data, *f)
		if err != nil {
			f.Status = record.FixRefused
			f.Reason = err.Error()
			continue
		}
		data = edited
	}
	return data
}

// prove tries fixes together in the edited file. If all hold they are proven. Otherwise those that do not get their
// status, and the rest stay planned.
func (p *Project) prove(ctx context.Context, o FixOptions, edited []byte, fixes []*record.Fix, latest []Cell) error {
	file, err := matrix.Parse(p.config.File, edited)
	if err != nil {
		return err
	}
	trial := &Project{Store: p.Store, file: file, pipeline: &pipelines.Project{File: file, State: p.dir, Environ: p.config.Environ}}
	var cells []matrix.Cell
	for _, f := range fixes {
		after, err := trial.pipeline.CellsByID(ctx, f.Edit.Example)
		switch {
		case err != nil:
			drop(f, record.FixFailed, err.Error())
		case f.Edit.Action == record.Exclude:
			p.checkExclusion(ctx, f, after, latest)
		default:
			cells = addCells(cells, after, f.Cells)
		}
	}
	if len(planned(fixes)) < len(fixes) {
		return nil
	}
	run, err := trial.runProof(ctx, o, cells, latest, slices.ContainsFunc(fixes, isLift))
	if err != nil {
		return err
	}
	for _, f := range fixes {
		f.Run = run.ID
		f.Commit = p.pipeline.Checkout(ctx).Commit
		f.With = editsBeside(f, fixes)
		if f.Edit.Action != record.Exclude {
			p.judge(f, run)
		}
	}
	if len(planned(fixes)) == len(fixes) {
		for _, f := range fixes {
			f.Status = record.FixProven
		}
	}
	return nil
}

func editsBeside(f *record.Fix, fixes []*record.Fix) (edits []record.Edit) {
	for _, other := range fixes {
		if other != f && other.Edit.Example == f.Edit.Example {
			edits = append(edits, other.Edit)
		}
	}
	return edits
}

func isLift(f *record.Fix) bool { return f.Edit.Action == record.Lift }

func drop(f *record.Fix, status record.FixStatus, reason string) {
	f.Status = status
	f.Reason = reason
}

func addCells(cells []matrix.Cell, all map[string]matrix.Cell, ids []string) []matrix.Cell {
	for _, id := range ids {
		c, isPresent := all[id]
		if isPresent && !slices.ContainsFunc(cells, func(have matrix.Cell) bool { return have.ID() == id }) {
			cells = append(cells, c.Expand())
		}
	}
	return cells
}

// checkExclusion needs no run: an exclusion must take out the cells that fail, and none that passes.
func (p *Project) checkExclusion(ctx context.Context, f *record.Fix, after map[string]matrix.Cell, latest []Cell) {
	before, _ := p.pipeline.CellsByID(ctx, f.Edit.Example) // without them, no cell is found to be lost
	for _, c := range latest {
		_, was := before[c.ID]
		_, stays := after[c.ID]
		switch {
		case stays && slices.Contains(f.Cells, c.ID):
			drop(f, record.FixFailed, "it leaves the failing cell "+c.ID)
		case was && !stays && c.Status.IsGreen():
			drop(f, record.FixFailed, "it takes out the cell "+c.ID+", which passes")
		}
	}
	if len(after) == 0 {
		drop(f, record.FixFailed, "it leaves the example no cell to test")
	}
}

// runProof runs cells outside the history. For a lift it refreshes, or a step from before the hold would be in the cache.
func (p *Project) runProof(ctx context.Context, o FixOptions, cells []matrix.Cell, latest []Cell, refresh bool) (*Run, error) {
	run := p.newRun("")
	run.Repro = true
	if len(cells) == 0 {
		return run, nil
	}
	options := o.options(o.Engine, &matrix.Profile{Refresh: refresh})
	earlier := slices.DeleteFunc(slices.Clone(latest), func(c Cell) bool {
		return !slices.ContainsFunc(cells, func(cell matrix.Cell) bool { return cell.ID() == c.ID })
	})
	runner, err := p.openRunner(ctx, cells, likeEarlier(options, earlier))
	if err != nil {
		return nil, err
	}
	defer p.closeRunner(runner)
	if err := runner.Run(ctx, run, pipelines.Jobs(cells)); err != nil {
		return nil, err
	}
	return run, ctx.Err()
}

// judge drops a fix unless each of its cells has passed in a run.
func (p *Project) judge(f *record.Fix, run *Run) {
	tested := 0
	for _, c := range run.Cells {
		if !slices.Contains(f.Cells, c.ID) {
			continue
		}
		tested++
		switch {
		case c.Status == record.Failed:
			drop(f, record.FixFailed, fmt.Sprintf("%s fails with it: %s", c.ID, c.Failure.Cause))
			p.keepHolding(f, c)
			return
		case !c.Status.IsGreen():
			drop(f, record.FixUnproven, fmt.Sprintf("%s has no verdict: %s", c.ID, c.Reason))
		}
	}
	if tested == 0 {
		drop(f, record.FixUnproven, "none of its cells is left to test")
	}
}

// keepHolding notes that holds which seemed liftable are needed by a cell.
func (p *Project) keepHolding(f *record.Fix, failed Cell) {
	for _, h := range f.Holds {
		known := p.dir.Watch(h)
		if known == nil {
			continue
		}
		known.NoteFailure(failed, known.Tried)
		if err := p.dir.SaveWatch(h, *known); err != nil {
			p.say("%v", err)
		}
	}
}
