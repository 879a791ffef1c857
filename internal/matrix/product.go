package matrix

import (
	"errors"
	"slices"

	"faultline/internal/cover"
)

const (
	maxCells = 1_000_000
	// maxSteps bounds a walk through a product that the rules leave nearly empty.
	maxSteps = 100_000_000
)

var (
	errTooMany = errors.New("the plan is over the limit of 1,000,000 cells; narrow it, or plan with `cover: 2`")
	errTooDeep = errors.New("listing the valid cells is over the limit of 100,000,000 steps; narrow the plan, or plan with `cover: 2`")
)

// product is every combination of an example's values, with rules turned into masks over the values' indices.
type product struct {
	example   *Example
	sizes     []int
	forbidden []cover.Clause
}

// box is a set of rows: on each axis the values that it keeps, or nil for all.
type box [][]bool

func (e *Example) exclusions() []Rule { return slices.Concat(e.file.rules.exclude, e.rules.exclude) }

func (e *Example) product() *product {
	p := &product{example: e}
	for _, a := range e.Axes {
		p.sizes = append(p.sizes, len(a.Values))
	}
	for _, rule := range e.exclusions() {
		if b, open := p.box(rule); b != nil && !open {
			p.forbidden = append(p.forbidden, b.clause())
		}
	}
	return p
}

// box returns the rows that the rule's terms on the axes match, or nil if there are none. It is open if
// the rule also names a key that is no axis of the example.
func (p *product) box(r Rule) (b box, open bool) {
	if !r.admits(p.example) {
		return nil, false
	}
	b = make(box, len(p.sizes))
	for _, t := range r.terms {
		i := slices.Index(p.example.Axes, p.example.Axis(t.key))
		if i < 0 {
			open = open || t.key != exampleKey
		} else if !p.narrow(b, i, t.matches) {
			return nil, false
		}
	}
	return b, open
}

// narrow keeps on one axis of b the values that pass test, and reports whether any is left.
func (p *product) narrow(b box, axis int, test func(*Value) bool) bool {
	mask := make([]bool, p.sizes[axis])
	for i, v := range p.example.Axes[axis].Values {
		mask[i] = (b[axis] == nil || b[axis][i]) && test(v)
	}
	b[axis] = mask
	return slices.Contains(mask, true)
}

func (b box) has(row []int) bool {
	for axis, mask := range b {
		if mask != nil && !mask[row[axis]] {
			return false
		}
	}
	return true
}

// clause forbids the rows inside the box.
func (b box) clause() cover.Clause {
	clause := cover.Clause{}
	for axis, mask := range b {
		if mask != nil {
			clause = append(clause, cover.Term{Axis: axis, Values: mask})
		}
	}
	return clause
}

// outside returns the terms of which one holds for each row outside the box.
func (b box) outside() []cover.Term {
	var terms []cover.Term
	for _, t := range b.clause() {
		inverse := make([]bool, len(t.Values))
		for i, in := range t.Values {
			inverse[i] = !in
		}
		if slices.Contains(inverse, true) {
			terms = append(terms, cover.Term{Axis: t.Axis, Values: inverse})
		}
	}
	return terms
}

// possible reports whether the box may hold a valid row.
func (p *product) possible(b box) bool {
	if len(p.forbidden) == 0 {
		return true
	}
	m := cover.Model{Sizes: p.sizes, Forbidden: slices.Clone(p.forbidden)}
	for _, t := range b.outside() {
		m.Forbidden = append(m.Forbidden, cover.Clause{t})
	}
	return !cover.Impossible(m)
}

// splitInclusions parts the entries that merge into original combinations from those that are new cells.
func (p *product) splitInclusions() (merging, standalone []inclusion) {
	for _, inc := range p.example.inclusions() {
		b := make(box, len(p.sizes))
		fits := len(p.sizes) > 0
		for _, given := range inc.values {
			if i := slices.Index(p.example.Axes, p.example.Axis(given.Axis.Name)); i >= 0 {
				fits = fits && p.narrow(b, i, func(v *Value) bool { return agrees(given.Value, v) })
			}
		}
		if fits && p.possible(b) {
			merging = append(merging, inc)
		} else {
			standalone = append(standalone, inc)
		}
	}
	return merging, standalone
}

// walk calls visit with each valid row of the box, in order. The row is reused.
func (p *product) walk(b box, visit func(row []int) error) error {
	if !p.possible(b) {
		return nil
	}
	// A clause takes values away from its last axis, once the others have theirs.
	due := make([][]cover.Clause, len(p.sizes))
	for _, clause := range p.forbidden {
		last := clause[len(clause)-1].Axis
		due[last] = append(due[last], clause)
	}
	row := make([]int, len(p.sizes))
	steps := 0
	masks := make(box, len(p.sizes))
	for axis, size := range p.sizes {
		masks[axis] = make([]bool, size)
	}
	var descend func(axis int) error
	descend = func(axis int) error {
		if axis == len(row) {
			return visit(row)
		}
		allowed := masks[axis]
		for i := range allowed {
			allowed[i] = b[axis] == nil || b[axis][i]
		}
		steps += len(allowed) + len(due[axis])
		for _, clause := range due[axis] {
			if last := len(clause) - 1; holds(clause[:last], row) {
				for i, forbidden := range clause[last].Values {
					allowed[i] = allowed[i] && !forbidden
				}
				steps += len(allowed)
			}
		}
		if steps > maxSteps {
			return errTooDeep
		}
		for i, ok := range allowed {
			row[axis] = i
			if ok {
				if err := descend(axis + 1); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return descend(0)
}

func holds(terms []cover.Term, row []int) bool {
	for _, t := range terms {
		if !t.Values[row[t.Axis]] {
			return false
		}
	}
	return true
}

func (p *product) cell(row []int) Cell {
	c := Cell{Example: p.example, Values: make([]Binding, len(row))}
	for i, axis := range p.example.Axes {
		c.Values[i] = Binding{axis, axis.Values[row[i]]}
	}
	return c
}

// row returns the cell's indices, with -1 where its value is not a listed one.
func (p *product) row(c Cell) []int {
	row := make([]int, len(p.sizes))
	for i, axis := range p.example.Axes {
		v := c.Value(axis.Name)
		row[i] = slices.IndexFunc(axis.Values, func(listed *Value) bool { return v != nil && listed.Requested == v.Requested })
	}
	return row
}
