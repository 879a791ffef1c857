package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
)

// Plan is the cells to run.
type Plan struct {
	Cells    []Cell
	Coverage *record.Coverage // nil unless the cells were picked to cover
}

// ErrNoCell is the error of a selection that leaves nothing.
var ErrNoCell = errors.New("the selection has no cell")

// part is one example's share of a plan.
type part struct {
	*product
	rules      []Rule
	boxes      []box
	open       bool // some rule names a key that `include` adds, so the boxes hold too much
	merging    []inclusion
	standalone []Cell
	rows       [][]int // picked to cover; nil means every row of the boxes
	picked     bool
}

// Plan returns the selected cells, example by example: the product in order, then the included cells.
func (f *File) Plan(sel Selection) (*Plan, error) {
	var parts []*part
	for _, e := range f.selected(sel) {
		parts = append(parts, newPart(e, sel.rules()))
	}
	plan := &Plan{}
	if sel.Cover == 0 {
		// Counting first refuses a vast plan before it takes any memory.
		err := checkCount(parts, min(cmp.Or(sel.MaxCells, maxCells), maxCells))
		if err != nil && sel.MaxCells == 0 {
			return nil, err
		} else if err != nil {
			sel.Cover = 2
		}
	}
	if sel.Cover > 0 {
		var err error
		if plan.Coverage, err = pick(parts, sel); err != nil {
			return nil, err
		}
	}
	for _, p := range parts {
		cells, err := p.cells()
		if err != nil {
			return nil, err
		}
		plan.Cells = append(plan.Cells, cells...)
		if len(plan.Cells) > maxCells {
			return nil, errTooMany
		}
	}
	if len(plan.Cells) == 0 {
		return nil, f.noCell(sel)
	}
	return plan, nil
}

func newPart(e *Example, rules []Rule) *part {
	p := &part{product: e.product(), rules: rules}
	var standalone []inclusion
	p.merging, standalone = p.splitInclusions()
	seen := map[string]bool{}
	for _, inc := range standalone {
		if c := inc.cell(e); p.selects(c) && !seen[c.ID()] {
			seen[c.ID()] = true
			p.standalone = append(p.standalone, c)
		}
	}
	if len(e.Axes) == 0 && len(standalone) > 0 {
		return p // a matrix of `include` alone has no other cell
	}
	for _, rule := range rules {
		if b, open := p.box(rule); b != nil && (!open || p.adds(rule)) {
			p.boxes = append(p.boxes, b)
			p.open = p.open || open
		}
	}
	return p
}

// adds reports whether `include` can give an original combination every key that the rule names.
func (p *part) adds(r Rule) bool {
	return !slices.ContainsFunc(r.terms, func(t term) bool {
		return t.key != exampleKey && p.example.Axis(t.key) == nil && !slices.ContainsFunc(p.merging, func(inc inclusion) bool {
			return slices.ContainsFunc(inc.values, func(b Binding) bool { return b.Axis.Name == t.key })
		})
	})
}

func (p *part) selects(c Cell) bool {
	return slices.ContainsFunc(p.rules, func(r Rule) bool { return r.Matches(c) })
}

// each visits every selected row once.
func (p *part) each(visit func(row []int) error) error {
	for i, b := range p.boxes {
		err := p.walk(b, func(row []int) error {
			if slices.ContainsFunc(p.boxes[:i], func(earlier box) bool { return earlier.has(row) }) {
				return nil
			}
			return visit(row)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func checkCount(parts []*part, limit int) error {
	n := 0
	for _, p := range parts {
		n += len(p.standalone)
		err := p.each(func([]int) error {
			n++
			if n > limit {
				return errTooMany
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if n > limit {
		return errTooMany
	}
	return nil
}

func (p *part) cells() ([]Cell, error) {
	var cells []Cell
	add := func(row []int) error {
		if c := merge(p.cell(row), p.merging); !p.open || p.selects(c) {
			cells = append(cells, c)
		}
		return nil
	}
	if !p.picked && len(p.boxes) == 1 {
		if err := p.each(add); err != nil {
			return nil, err
		}
	} else if !p.picked {
		if err := p.each(func(row []int) error { p.rows = append(p.rows, slices.Clone(row)); return nil }); err != nil {
			return nil, err
		}
		slices.SortFunc(p.rows, slices.Compare)
	}
	for _, row := range p.rows {
		_ = add(row)
	}
	cells = append(cells, p.standalone...)
	if !p.example.templated {
		return cells, nil
	}
	return cells, checkSpecs(cells)
}

// checkSpecs expands each cell that brings a value not seen before, which finds what the parser cannot:
// an included cell without an axis that a field names, or a time-out that expands to no time.
func checkSpecs(cells []Cell) error {
	seen := map[*Value]bool{}
	for _, c := range cells {
		fresh := c.standalone
		for _, b := range c.Values {
			if !seen[b.Value] {
				seen[b.Value] = true
				fresh = true
			}
		}
		if fresh {
			if _, err := c.Spec(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *File) noCell(sel Selection) error {
	var reasons []string
	for _, e := range f.selected(Selection{Examples: sel.Examples, Only: sel.Only}) {
		if reason := e.whyNone(sel.Only); reason != "" {
			reasons = append(reasons, e.Name+": "+reason)
		} else if len(sel.Rows) > 0 {
			return fmt.Errorf("%w: none of the profile's rows has one that matches; try --profile all", ErrNoCell)
		}
	}
	if len(reasons) == 0 {
		return fmt.Errorf("%w; the examples are %s", ErrNoCell, strings.Join(f.exampleNames(), ", "))
	}
	return fmt.Errorf("%w\n  %s", ErrNoCell, strings.Join(reasons, "\n  "))
}
