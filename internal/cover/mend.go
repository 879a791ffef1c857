package cover

import "slices"

// mendSteps bounds the look for the fewest changes to one row.
const mendSteps = 2_000_000

// inherit takes over the rows of an earlier solution, as Solve describes.
func (p *plan) inherit(earlier, required [][]int, maxRows int) {
	var invalid [][]int
	for _, row := range earlier {
		switch {
		case !p.solver.valid(row):
			invalid = append(invalid, row)
		case !has(required, row):
			p.add(slices.Clone(row))
		}
	}
	p.trim(maxRows)
	for _, row := range invalid {
		if len(p.rows) >= maxRows {
			break
		}
		row = p.mend(row)
		if p.heldBy(0, row) > 0 {
			p.add(row)
		}
	}
}

// mend returns a valid row that differs from row on the fewest axes, and of those the one that covers most.
func (p *plan) mend(row []int) []int {
	s := p.solver
	row = slices.Clone(row)
	for _, g := range s.groups {
		var best []int
		most := -1
		deadline := s.steps + mendSteps
		for changes := 0; best == nil && changes <= len(g.axes) && s.steps < deadline; changes++ {
			s.mendings(row, g.axes, nil, changes, deadline, func() {
				gain := 0
				if changes > 0 {
					gain = p.heldBy(0, row)
					s.steps += int64(len(p.subsets))
				}
				if gain > most {
					best = slices.Clone(row)
					most = gain
				}
			})
		}
		if best == nil { // out of steps: keep each value that can be kept
			order := make([][]int, len(row))
			for axis := range row {
				order[axis] = row[axis : axis+1]
			}
			best = s.first(order)
		}
		for _, axis := range g.axes {
			row[axis] = best[axis]
		}
	}
	return row
}

// mendings calls found with row changed in each way that leaves no clause on axes broken, touching at most
// changes axes and none that is locked. A broken clause can only be mended on one of its own axes.
func (s *solver) mendings(row, axes, locked []int, changes int, deadline int64, found func()) {
	var clause []term
	for i := 0; i < len(axes) && clause == nil; i++ {
		clause = s.broken(row, axes[i])
	}
	if clause == nil {
		found()
		return
	}
	for _, t := range clause {
		if changes == 0 || slices.Contains(locked, t.axis) {
			continue
		}
		// The axis stays locked for the later terms too, since every way that changes it is tried here.
		locked = append(locked, t.axis)
		was := row[t.axis]
		for value := 0; value < s.sizes[t.axis] && s.steps < deadline; value++ {
			if !t.values.has(value) {
				row[t.axis] = value
				s.mendings(row, axes, locked, changes-1, deadline, found)
			}
		}
		row[t.axis] = was
	}
}
