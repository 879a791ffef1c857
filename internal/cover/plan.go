package cover

import (
	"math"
	"slices"
)

// plan is a set of valid rows under construction, with the count of what they cover.
type plan struct {
	*table
	solver *solver
	random random
	rows   [][]int
	fixed  int   // the search leaves rows[:fixed] alone
	work   int64 // steps so far, the solver's aside
}

// combinations solves a model for a strength below its number of axes.
func combinations(m Model, s *solver, strength, maxRows int, earlier [][]int) (Result, error) {
	room := byteLimit - tableBytes(m.Sizes, strength)
	if room < 0 {
		return Result{}, errMemory
	}
	if maxRows == 0 {
		maxRows = math.MaxInt
	}
	p := &plan{table: newTable(s, strength), solver: s}
	for _, seed := range m.Seeds {
		p.each(seed, p.hold)
	}
	for _, row := range m.Required {
		p.add(slices.Clone(row))
	}
	p.fixed = len(p.rows)
	p.inherit(earlier, m.Required, maxRows)
	p.fixed = len(p.rows)

	// The search keeps a copy of the rows, and the time at which each value last changed.
	fit := room / (3 * rowBytes(len(m.Sizes)))
	least := len(p.rows) + p.rowsNeeded()
	tooMany := func(rows int) error {
		switch {
		case rows > rowLimit:
			return errRows
		case rows > fit:
			return errMemory
		}
		return nil
	}
	if err := tooMany(min(least, maxRows)); err != nil {
		return Result{}, err
	}
	// Where the budget may be enough, it is set aside at first, so that one that is changes nothing.
	stop := min(rowLimit, fit) + 1
	if maxRows < least {
		stop = maxRows
	}
	for len(p.missing) > 0 && len(p.rows) < stop && s.err() == nil {
		p.add(p.greedyRow())
	}
	if s.err() != nil {
		return Result{}, s.err()
	}
	if err := tooMany(min(len(p.rows), maxRows)); err != nil {
		return Result{}, err
	}
	p.shrink(least)
	if len(p.rows) > maxRows || len(p.missing) > 0 {
		p.trim(maxRows)
		p.improve(p.patience())
	}
	slices.SortFunc(p.rows, slices.Compare)
	return Result{Rows: slices.CompactFunc(p.rows, slices.Equal), Covered: p.total - len(p.missing), Total: p.total}, nil
}

func rowBytes(axes int) int { return 24 + 8*axes }

func (p *plan) add(row []int) {
	p.rows = append(p.rows, row)
	p.each(row, p.hold)
}

func (p *plan) remove(i int) {
	p.each(p.rows[i], p.release)
	last := len(p.rows) - 1
	p.rows[i] = p.rows[last]
	p.rows = p.rows[:last]
}

// trim takes away the rows that cover least until n are left.
func (p *plan) trim(n int) {
	for len(p.rows) > n {
		// Comparing all rows for each that goes would be quadratic, so a large plan compares a stretch.
		free := len(p.rows) - p.fixed
		stretch := min(free, 32+(1<<24)/len(p.starts)/(len(p.rows)-n)/8)
		from := p.fixed + p.random.below(free-stretch+1)
		worst := 0
		least := math.MaxInt
		for i := from; i < from+stretch && least > 0; i++ {
			if loss := p.heldBy(1, p.rows[i]); loss < least {
				worst = i
				least = loss
			}
			p.work += int64(len(p.subsets))
		}
		p.remove(worst)
	}
}

// greedyRow starts from a missing tuple, and gives each other axis the value that covers most with those before it.
func (p *plan) greedyRow() []int {
	s := p.solver
	defer s.undo(s.mark())
	row := slices.Repeat([]int{-1}, len(p.sizes))
	for _, axis := range p.decode(p.missing[p.random.below(len(p.missing))], row) {
		s.choose(int(axis), row[axis])
	}
	var rest, gains []int
	for axis, value := range row {
		if value < 0 {
			rest = append(rest, axis)
		}
	}
	p.random.shuffle(rest)
	for _, axis := range rest {
		gains = p.gains(row, axis, gains)
		for range gains {
			row[axis] = p.largest(gains)
			if s.choose(axis, row[axis]) {
				break
			}
			gains[row[axis]] = -1
		}
	}
	return row
}

// gains counts, for each value of axis, the missing tuples that it would complete in a partial row.
// It reuses the slice that it is given.
func (p *plan) gains(row []int, axis int, gains []int) []int {
	gains = append(gains[:0], make([]int, p.sizes[axis])...)
	width := 2 * p.strength
next:
	for link := p.links[axis]; len(link) > 0; link = link[width:] {
		id := int(link[0])
		for i := 2; i < width; i += 2 {
			if row[link[i]] < 0 {
				continue next
			}
			id += row[link[i]] * int(link[i+1])
		}
		for value := range gains {
			if p.tuples[id+value*int(link[1])].rows == 0 {
				gains[value]++
			}
		}
	}
	return gains
}

// largest returns the index of a largest number. Ties go to the first from a random start.
func (p *plan) largest(numbers []int) int {
	most := slices.Max(numbers)
	start := p.random.below(len(numbers))
	if i := slices.Index(numbers[start:], most); i >= 0 {
		return start + i
	}
	return slices.Index(numbers, most)
}
