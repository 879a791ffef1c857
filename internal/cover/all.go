package cover

import (
	"errors"
	"math"
	"slices"
)

// everyRow solves a model in which each valid row is a combination of its own.
func everyRow(m Model, s *solver, _, maxRows int, earlier [][]int) (Result, error) {
	seeds := distinct(slices.DeleteFunc(slices.Clone(m.Seeds), func(row []int) bool {
		return slices.Contains(row, -1) || !s.valid(row) || has(m.Required, row)
	}))
	budget := maxRows > 0 && maxRows <= rowLimit
	enough := math.MaxInt
	if !budget {
		enough = rowLimit + len(seeds) + 1
	}
	total := s.countRows(enough)
	wanted := total - len(seeds)
	if budget {
		wanted = min(wanted, maxRows)
	}
	switch {
	case s.err() != nil:
		return Result{}, s.err()
	case wanted > rowLimit:
		return Result{}, errRows
	case times(wanted, rowBytes(len(m.Sizes))) > byteLimit:
		return Result{}, errMemory
	}

	var chosen [][]int
	if wanted < total-len(seeds) {
		var err error
		if chosen, err = spread(m, s, wanted, earlier); err != nil {
			return Result{}, err
		}
		chosen = slices.DeleteFunc(chosen, func(row []int) bool { return has(seeds, row) })
	}
	rows := append(make([][]int, 0, wanted), chosen...)
	s.eachRow(make([]int, 0, len(m.Sizes)), func(row []int) bool {
		if len(rows) < wanted && !has(seeds, row) && !has(chosen, row) {
			rows = append(rows, slices.Clone(row))
		}
		return len(rows) < wanted
	})
	slices.SortFunc(rows, slices.Compare)
	return Result{Rows: rows, Covered: len(rows) + len(seeds), Total: total}, nil
}

// spread picks at most n sorted rows when not all fit. Any n hold the same share of the whole rows, but not
// of the faults: these cover every pair, then every triple, and so on for as long as there is room.
func spread(m Model, s *solver, n int, earlier [][]int) ([][]int, error) {
	rows := m.Required
	if len(m.Sizes) == 1 { // no lower strength to carry the earlier rows over
		for _, row := range earlier {
			if len(rows) < n && s.valid(row) && !has(m.Required, row) {
				rows = append(slices.Clip(rows), row)
			}
		}
		return distinct(rows), nil
	}
	for strength := min(2, len(m.Sizes)-1); strength < len(m.Sizes) && len(rows) < n; strength++ {
		result, err := combinations(m, s, strength, n, earlier)
		if errors.Is(err, errMemory) {
			break
		} else if err != nil {
			return nil, err
		}
		rows = result.Rows
		earlier = result.Rows
	}
	return rows, nil
}

// eachRow visits the valid rows that start with prefix, in order, until visit returns false.
func (s *solver) eachRow(prefix []int, visit func(row []int) bool) bool {
	axis := len(prefix)
	if axis == len(s.sizes) {
		return visit(prefix)
	}
	mark := s.mark()
	for value := range s.sizes[axis] {
		more := !s.choose(axis, value) || s.eachRow(append(prefix, value), visit)
		s.undo(mark)
		if !more {
			return false
		}
	}
	return true
}

// countRows counts the valid rows. It may stop early with any number from enough up.
func (s *solver) countRows(enough int) int {
	total := 1
	for _, g := range s.groups {
		if total < enough {
			total = times(total, s.count(g.axes, g.clauses, enough))
		}
	}
	return total
}

// count branches until no clause is open; what is left of the axes is then a plain product.
func (s *solver) count(axes []int, clauses [][]term, enough int) int {
	steps := s.steps
	t, clauses := s.open(clauses)
	s.wasted += s.steps - steps + int64(len(axes))
	if len(clauses) == 0 {
		n := 1
		for _, axis := range axes {
			n = times(n, s.domains[axis].len())
		}
		return n
	}
	n := 0
	for _, hold := range [...]bool{false, true} {
		if n < enough && s.err() == nil {
			mark := s.mark()
			s.restrict(t, hold)
			if s.propagate(t.axis) {
				n = plus(n, s.count(axes, clauses, enough-n))
			}
			s.undo(mark)
		}
	}
	return n
}
