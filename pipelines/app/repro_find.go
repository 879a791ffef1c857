package app

import (
	"context"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines"
)

// matches collects the newest record of each cell whose ID starts with prefix.
type matches struct {
	prefix string
	cells  []Cell
}

// add takes cells that are older than those before them.
func (m *matches) add(cells []Cell) {
	for _, c := range cells {
		if !strings.HasPrefix(c.ID, m.prefix) {
			continue
		}
		i := slices.IndexFunc(m.cells, func(have Cell) bool { return have.ID == c.ID })
		if i < 0 {
			m.cells = append(m.cells, c)
		} else if m.cells[i].Env == nil && c.Env != nil { // the newer run never got to it
			m.cells[i] = c
		}
	}
}

// findCell returns the newest record of the one cell whose ID starts with id.
func (p *Project) findCell(ctx context.Context, id, from string) (Cell, error) {
	found := &matches{prefix: id}
	where := from
	if from != "" {
		run, err := record.Read(from)
		if err != nil {
			return Cell{}, asInput(err)
		}
		found.add(run.Cells)
	} else {
		where = p.config.StateName() + " or the matrix; for a CI job's cell, name its result file with --from"
		if err := p.addStored(found); err != nil {
			return Cell{}, err
		}
	}
	if len(found.cells) == 0 && from == "" {
		found.add(p.plannedCells(ctx, id))
		if len(found.cells) == 1 {
			p.say("%s has no record here, so it takes today's versions; --from gives it those of a result file", found.cells[0].ID)
		}
	}
	cells := found.cells
	switch len(cells) {
	case 0:
		return Cell{}, pipelines.InputErrorf("no cell %q is in %s", id, where)
	case 1:
		return cells[0], nil
	}
	return Cell{}, pipelines.InputErrorf("%d cells start with %q, such as %s and %s", len(cells), id, cells[0].ID, cells[1].ID)
}

// addStored adds the runs of the matrix first, then the history, which outlives them, and then the runs
// that only repeated or varied a cell.
func (s *Store) addStored(found *matches) error {
	var others []Cell
	for run, err := range s.dir.Runs() {
		switch {
		case err != nil:
			s.sayUnreadable(err)
		case run.Repro:
			others = append(others, run.Cells...)
		default:
			found.add(run.Cells)
		}
	}
	h, err := s.history()
	found.add(append(h.Latest(), others...))
	return err
}

func (p *Project) plannedCells(ctx context.Context, id string) []Cell {
	var sel matrix.Selection
	for _, e := range p.file.Examples {
		if strings.HasPrefix(id, e.Name+"-") {
			sel.Examples = append(sel.Examples, e)
		}
	}
	if sel.Examples == nil {
		return nil
	}
	p.pipeline.Resolve(ctx, sel) // a cell reports its own unresolved value
	plan, err := p.file.Plan(sel)
	if err != nil {
		return nil
	}
	var cells []Cell
	for _, c := range plan.Cells {
		if strings.HasPrefix(c.ID(), id) {
			cells = append(cells, c.Record())
		}
	}
	return cells
}
