// Package cover picks few rows of a matrix so that every valid combination of N values is in one of them.
//
// It knows only indices. A model has axes with sizes, a row gives each axis a value, and clauses forbid
// rows. For three axes of two values each and N = 2, four of the eight rows are enough:
//
//	0 0 0    0 1 1    1 0 1    1 1 0
//
// The product of the axes is never listed. A constraint solver says which combinations some valid row can
// hold, a greedy pass covers them, and a local search then takes away one row at a time and moves values
// in the others until nothing is missing.
//
// The same input gives the same rows everywhere: the search has its own random numbers, uses only integer
// arithmetic, and is bounded by steps.
package cover

import (
	"errors"
	"fmt"
	"slices"
)

// Model is a matrix.
type Model struct {
	Sizes     []int // the number of values on each axis
	Forbidden []Clause
	// Seeds are rows that the caller runs anyway. They count toward coverage and are not returned. They
	// may be invalid, and hold -1 on an axis where they have no listed value.
	Seeds [][]int
	// Required are valid rows that must be returned.
	Required [][]int
}

// Clause forbids the rows in which all its terms hold. An empty clause forbids every row.
type Clause []Term

// Term holds when Values is true at the row's value on Axis. Values has one entry for each value.
type Term struct {
	Axis   int
	Values []bool
}

// Result is a plan.
type Result struct {
	Rows [][]int // valid, distinct and sorted; none if the model has no valid row
	// Total counts the combinations that some valid row can hold, up to math.MaxInt, and Covered those
	// that Rows or the seeds do hold. They differ only under a budget.
	Covered, Total int
}

const (
	rowLimit  = 1_000_000
	byteLimit = 500_000_000
)

var (
	errRows   = errors.New("the plan would pass the limit of 1,000,000 cells: lower cover, or set max-cells")
	errMemory = errors.New("planning would pass the limit of 500 MB of memory: lower cover, or use fewer axes or values")
	errHard   = errors.New("the exclude rules are too intricate to solve within the limit of 200,000,000 steps")
)

// Solve returns few rows that hold every valid combination of strength values. A strength at or above the
// number of axes means every valid row. If maxRows is not 0, at most that many rows are returned, Required
// among them, and they cover as much as the search can.
//
// If rows are given, they were the solution before the model's constraints changed. Solve keeps each
// row that is still valid, mends each of the others with the fewest changes (or drops it, if it would then
// add nothing), and adds rows only for what is still uncovered. A valid row goes only if the budget has no
// room for it beside Required.
func Solve(m Model, strength, maxRows int, rows [][]int) (Result, error) {
	switch {
	case strength < 1:
		return Result{}, fmt.Errorf("cover must be at least 1, not %d", strength)
	case maxRows < 0:
		return Result{}, fmt.Errorf("max-cells must not be negative, but is %d", maxRows)
	}
	if err := errors.Join(m.check(), m.checkRows("earlier", rows, 0)); err != nil {
		return Result{}, err
	}
	s := newSolver(m)
	for _, row := range m.Required {
		if !s.valid(row) {
			return Result{}, fmt.Errorf("required row %v is forbidden", row)
		}
	}
	m.Required = distinct(m.Required)
	if maxRows > 0 && len(m.Required) > maxRows {
		return Result{}, fmt.Errorf("max-cells is %d, but %d cells are required", maxRows, len(m.Required))
	}
	if !s.possible {
		return Result{}, s.err()
	}
	build := combinations
	if strength >= len(m.Sizes) {
		build = everyRow
	}
	seeds := distinct(m.Seeds)
	rows = slices.DeleteFunc(distinct(rows), func(row []int) bool { return has(seeds, row) })
	result, err := build(m, s, strength, maxRows, rows)
	if s.err() != nil { // its answers since then were guesses
		return Result{}, s.err()
	}
	return result, err
}

// Extreme returns the valid row that comes first when each axis prefers its values in the given order, and
// an earlier axis has its way before a later one. Values that order leaves out come last. It reports false
// if there is no valid row, or if Solve would refuse the model's constraints.
func Extreme(m Model, order [][]int) ([]int, bool) {
	if m.check() != nil {
		return nil, false
	}
	s := newSolver(m)
	if !s.possible {
		return nil, false
	}
	row := s.first(order)
	if s.err() != nil {
		return nil, false
	}
	return row, true
}

func (m Model) check() error {
	for axis, size := range m.Sizes {
		if size < 0 {
			return fmt.Errorf("axis %d has %d values", axis, size)
		}
	}
	if values := sum(m.Sizes); values > byteLimit/tupleBytes {
		return errMemory
	}
	for i, clause := range m.Forbidden {
		for _, term := range clause {
			if term.Axis < 0 || term.Axis >= len(m.Sizes) {
				return fmt.Errorf("clause %d names axis %d of %d", i, term.Axis, len(m.Sizes))
			}
			if len(term.Values) != m.Sizes[term.Axis] {
				return fmt.Errorf("clause %d lists %d values for axis %d, which has %d",
					i, len(term.Values), term.Axis, m.Sizes[term.Axis])
			}
		}
	}
	return errors.Join(m.checkRows("seed", m.Seeds, -1), m.checkRows("required", m.Required, 0))
}

func (m Model) checkRows(what string, rows [][]int, lowest int) error {
	for _, row := range rows {
		if len(row) != len(m.Sizes) {
			return fmt.Errorf("%s row %v does not have %d values", what, row, len(m.Sizes))
		}
		for axis, value := range row {
			if value < lowest || value >= m.Sizes[axis] {
				return fmt.Errorf("%s row %v: axis %d has no value %d", what, row, axis, value)
			}
		}
	}
	return nil
}

// distinct returns sorted copies of rows, each once.
func distinct(rows [][]int) [][]int {
	var out [][]int
	for _, row := range rows {
		out = append(out, slices.Clone(row))
	}
	slices.SortFunc(out, slices.Compare)
	return slices.CompactFunc(out, slices.Equal)
}

// has reports whether row is among the sorted rows.
func has(rows [][]int, row []int) bool {
	_, found := slices.BinarySearchFunc(rows, row, slices.Compare)
	return found
}

// Impossible reports whether the model is known to have no valid row. Constraints that are too intricate
// to solve are not known to.
func Impossible(m Model) bool {
	if m.check() != nil {
		return false
	}
	s := newSolver(m)
	return !s.possible && s.err() == nil
}
