package app

import (
	"context"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/reprolock"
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

// only returns the one cell that was found. Its errors say where it was looked for.
func (m *matches) only(where string) (Cell, error) {
	switch len(m.cells) {
	case 0:
		return Cell{}, pipelines.InputErrorf("no cell %q is in %s", m.prefix, where)
	case 1:
		return m.cells[0], nil
	}
	return Cell{}, pipelines.InputErrorf("%d cells start with %q, such as %s and %s", len(m.cells), m.prefix, m.cells[0].ID, m.cells[1].ID)
}

// findRecord returns the record that the options name. The lock is not nil if the record was made from it.
func (p *Project) findRecord(ctx context.Context, o ReproOptions) (Cell, *reprolock.Lock, error) {
	var lock *reprolock.Lock
	if o.Lock != "" {
		var err error
		if lock, err = reprolock.Parse(o.Lock); err != nil {
			return Cell{}, nil, pipelines.InputErrorf("cannot read --lock: %w", err)
		}
		if !strings.HasPrefix(lock.ID, o.Cell) {
			return Cell{}, nil, pipelines.InputErrorf("--lock is of the cell %s, and not of %s", lock.ID, o.Cell)
		}
		o.Cell = lock.ID
	}
	if o.Run == "" && (lock == nil || o.From != "") {
		cell, err := p.findCell(ctx, o.Cell, o.From)
		return cell, nil, err
	}
	run, err := p.findRun(o.Run, o.From)
	switch {
	case err != nil:
		return Cell{}, nil, err
	case run != nil:
		found := &matches{prefix: o.Cell}
		found.add(run.CellsWithRun())
		cell, err := found.only("run " + o.Run)
		cell.Run = o.Run
		return cell, nil, err
	case lock == nil:
		return Cell{}, nil, pipelines.InputErrorf("run %s is not in %s; copy the whole command from its report, or name its result file with --from",
			o.Run, p.config.StateName())
	}
	if lock.Omitted > 0 {
		p.say("the command had no room for the versions of %d packages, so it takes today's; --from gives it those of the run's result file", lock.Omitted)
	}
	cell := lock.Cell()
	cell.Run = o.Run
	return cell, lock, nil
}

// findRun returns the run with an ID from a result file, or else from the state folder, where it may be missing.
func (s *Store) findRun(id, from string) (*Run, error) {
	if from != "" {
		run, err := record.Read(from)
		if err != nil {
			return nil, asInput(err)
		}
		if run.ID != id && !slices.Contains(run.Parts, id) {
			return nil, pipelines.InputErrorf("%s is the result of run %s, and not of run %s", from, run.ID, id)
		}
		return run, nil
	}
	if id == "" {
		return nil, nil
	}
	for run, err := range s.dir.Runs() {
		if err == nil && run.ID == id {
			return run, nil
		}
	}
	return nil, nil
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
		found.add(run.CellsWithRun())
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
	return found.only(where)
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
			others = append(others, run.CellsWithRun()...)
		default:
			found.add(run.CellsWithRun())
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
