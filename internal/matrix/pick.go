package matrix

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"faultline/internal/cover"
	"faultline/internal/record"
)

// maxClauses bounds the clauses that keep a covering plan inside a profile's rows.
const maxClauses = 20_000

// pick chooses each part's rows so that together they cover the selection, within its budget.
func pick(parts []*part, sel Selection) (*record.Coverage, error) {
	budget := sel.MaxCells
	for _, p := range parts {
		budget -= len(p.standalone)
	}
	if sel.MaxCells > 0 && budget < 0 {
		return nil, fmt.Errorf("max-cells is %d, but `include` alone adds %d cells", sel.MaxCells, sel.MaxCells-budget)
	}
	results := make([]cover.Result, len(parts))
	wanted := make([]int, len(parts))
	least := make([]int, len(parts))
	for i, p := range parts {
		var err error
		if results[i], least[i], err = p.solve(sel, max(budget, min(sel.MaxCells, 1))); err != nil {
			return nil, fmt.Errorf("%s: %w", p.example.Name, err)
		}
		wanted[i] = len(results[i].Rows)
	}
	if sel.MaxCells > 0 {
		shares, err := apportion(budget, wanted, least)
		if err != nil {
			return nil, fmt.Errorf("max-cells is %d, but %w", sel.MaxCells, err)
		}
		for i, p := range parts {
			if shares[i] == 0 && wanted[i] > 0 {
				results[i].Rows = nil
				results[i].Covered = 0
			} else if shares[i] < wanted[i] {
				if results[i], _, err = p.solve(sel, shares[i]); err != nil {
					return nil, err
				}
			}
		}
	}
	coverage := &record.Coverage{Strength: sel.Cover}
	for i, p := range parts {
		p.rows = results[i].Rows
		p.picked = true
		coverage.Covered += results[i].Covered
		coverage.Total += min(results[i].Total, math.MaxInt-coverage.Total)
	}
	return coverage, nil
}

// apportion shares a budget in proportion to what each example wants, after giving each its least.
func apportion(budget int, wanted, least []int) ([]int, error) {
	shares := slices.Clone(least)
	for _, n := range least {
		budget -= n
	}
	if budget < 0 {
		return nil, fmt.Errorf("the all-oldest and all-newest cells need %d more", -budget)
	}
	for ; budget > 0; budget-- {
		neediest := -1
		for i := range shares {
			if shares[i] < wanted[i] && (neediest < 0 || shares[i]*wanted[neediest] < shares[neediest]*wanted[i]) {
				neediest = i
			}
		}
		if neediest < 0 {
			break
		}
		shares[neediest]++
	}
	return shares, nil
}

// solve covers the part. So that a moving `latest` does not reshuffle the plan, it first plans as if each
// floating value were ahead of every release, and then mends the rows that the real versions forbid.
func (p *part) solve(sel Selection, maxRows int) (result cover.Result, required int, err error) {
	if len(p.boxes) == 0 {
		return result, 0, nil
	}
	if len(p.sizes) == 0 {
		if p.possible(nil) {
			result = cover.Result{Rows: [][]int{{}}, Covered: 1, Total: 1}
		}
		return result, 0, nil
	}
	if p.open {
		return result, 0, errors.New("cover picks among axes, so its selection cannot name a key that only `include` adds; use cover: all")
	}
	model, err := p.model(sel.Extremes)
	if err != nil {
		return result, 0, err
	}
	var earlier [][]int
	if ahead := p.example.unresolved(); ahead != nil {
		if steady := newPart(ahead, p.rules); len(steady.boxes) > 0 {
			if first, _, err := steady.solve(sel, maxRows); err == nil {
				earlier = first.Rows
			}
		}
	}
	result, err = cover.Solve(model, sel.Cover, maxRows, earlier)
	return result, len(model.Required), err
}

// unresolved returns the example as it was before its floating values were resolved, or nil if it has
// no such value.
func (e *Example) unresolved() *Example {
	example := *e
	moved := false
	example.Axes = nil
	for _, a := range e.Axes {
		axis := *a
		axis.Values = slices.Clone(a.Values)
		for i, v := range a.Values {
			if v.resolved && (v.Float == Latest || v.Float == Branch) {
				axis.Values[i] = &Value{Name: v.Requested, Requested: v.Requested, Attrs: v.Attrs, Float: v.Float, Within: v.Within}
				moved = true
			}
		}
		example.Axes = append(example.Axes, &axis)
	}
	if !moved {
		return nil
	}
	return &example
}

func (p *part) model(extremes bool) (cover.Model, error) {
	outside, err := outsideAll(p.boxes)
	if err != nil {
		return cover.Model{}, err
	}
	m := cover.Model{Sizes: p.sizes, Forbidden: slices.Concat(p.forbidden, outside)}
	for _, c := range p.standalone {
		m.Seeds = append(m.Seeds, p.row(c))
	}
	if !extremes {
		return m, nil
	}
	for _, direction := range []int{1, -1} {
		order := make([][]int, len(p.sizes))
		for i, axis := range p.example.Axes {
			for j := range axis.Values {
				order[i] = append(order[i], j)
			}
			slices.SortStableFunc(order[i], func(x, y int) int { return direction * axis.compareValues(axis.Values[x], axis.Values[y]) })
		}
		if row, ok := cover.Extreme(m, order); ok && (len(m.Required) == 0 || !slices.Equal(row, m.Required[0])) {
			m.Required = append(m.Required, row)
		}
	}
	return m, nil
}

// compareValues orders values by age. `latest` is newer than the listed release that it equals today.
func (a *Axis) compareValues(x, y *Value) int {
	switch ahead, otherAhead := x.Rank() == newest, y.Rank() == newest; {
	case ahead && !otherAhead:
		return 1
	case otherAhead && !ahead:
		return -1
	}
	if c := a.Compare(x.Rank(), y.Rank()); c != 0 {
		return c
	}
	return int(x.Float - y.Float)
}

// outsideAll returns clauses that forbid exactly the rows that are in none of the boxes.
func outsideAll(boxes []box) ([]cover.Clause, error) {
	clauses := []cover.Clause{{}}
	for _, b := range boxes {
		var next []cover.Clause
		seen := map[string]bool{}
		for _, clause := range clauses {
			for _, t := range b.outside() {
				if joined, ok := and(clause, t); ok && !seen[fmt.Sprint(joined)] {
					seen[fmt.Sprint(joined)] = true
					next = append(next, joined)
				}
			}
		}
		clauses = next
		if len(clauses) > maxClauses {
			return nil, errors.New("the profile has too many rows to cover; use fewer rows, or cover: all")
		}
	}
	return clauses, nil
}

// and adds a term to a clause, and reports whether any row can still satisfy it.
func and(clause cover.Clause, t cover.Term) (cover.Clause, bool) {
	i, found := slices.BinarySearchFunc(clause, t, func(a, b cover.Term) int { return a.Axis - b.Axis })
	joined := slices.Clone(clause)
	if !found {
		return slices.Insert(joined, i, t), true
	}
	joined[i].Values = make([]bool, len(t.Values))
	for j := range t.Values {
		joined[i].Values[j] = t.Values[j] && clause[i].Values[j]
	}
	return joined, slices.Contains(joined[i].Values, true)
}
