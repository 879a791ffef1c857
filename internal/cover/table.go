package cover

import (
	"fmt"
	"slices"
)

// tupleBytes is what a table needs for each combination.
const tupleBytes = 16

// table numbers the combinations (tuples) of one strength, and counts the rows that hold each. The tuples
// of one subset of the axes have consecutive numbers, with the last axis varying fastest.
type table struct {
	sizes    []int
	strength int
	subsets  []int32 // strength axes for each subset
	starts   []int32 // each subset's first tuple, then the number of tuples
	// links holds, for each axis, 2*strength numbers for each subset that it is in: the subset's first
	// tuple, the axis's stride, and then each other axis and its stride. The search's time goes here.
	links   [][]int32
	tuples  []tuple
	missing []int32 // the possible tuples that no row holds
	place   []int32 // by tuple, its index in missing
	total   int     // possible tuples
}

type tuple struct {
	rows   int32 // how many hold it, or impossible
	weight int32 // what the search gives for it
}

const impossible = -1

// tableBytes is the memory that newTable would take. It lists nothing, so that a refusal is immediate.
func tableBytes(sizes []int, strength int) int {
	subsets := make([]int, strength+1)
	tuples := make([]int, strength+1)
	subsets[0] = 1
	tuples[0] = 1
	for _, size := range sizes {
		for t := strength; t > 0; t-- {
			subsets[t] = plus(subsets[t], subsets[t-1])
			tuples[t] = plus(tuples[t], times(tuples[t-1], size))
		}
	}
	return plus(times(tuples[strength], tupleBytes), times(subsets[strength], 4*(2*strength*strength+strength+1)))
}

// newTable returns a table in which every possible tuple is missing.
func newTable(s *solver, strength int) *table {
	t := &table{sizes: s.sizes, strength: strength, starts: []int32{0}, links: make([][]int32, len(s.sizes))}
	perAxis := 1 // the subsets that one axis is in
	for i := 1; i < strength; i++ {
		perAxis = perAxis * (len(s.sizes) - strength + i) / i
	}
	for axis := range t.links {
		t.links[axis] = make([]int32, 0, perAxis*2*strength)
	}
	t.addSubsets(make([]int32, 0, strength), 0)

	n := t.starts[len(t.starts)-1]
	t.tuples = make([]tuple, n)
	t.place = make([]int32, n)
	t.missing = make([]int32, 0, n)
	known := map[string][]bool{}
	for i := range len(t.starts) - 1 {
		t.markImpossible(s, i, known)
	}
	for id := range n {
		if t.tuples[id].rows != impossible {
			t.tuples[id] = tuple{rows: 1, weight: 1}
			t.release(id)
		}
	}
	t.total = len(t.missing)
	return t
}

func (t *table) addSubsets(axes []int32, from int) {
	if left := t.strength - len(axes); left > 0 {
		for axis := from; axis+left <= len(t.sizes); axis++ {
			t.addSubsets(append(axes, int32(axis)), axis+1)
		}
		return
	}
	start := t.starts[len(t.starts)-1]
	size := int32(1)
	strides := make([]int32, len(axes))
	for i, axis := range slices.Backward(axes) {
		strides[i] = size
		size *= int32(t.sizes[axis])
	}
	for i, axis := range axes {
		t.links[axis] = append(t.links[axis], start, strides[i])
		for j, other := range axes {
			if j != i {
				t.links[axis] = append(t.links[axis], other, strides[j])
			}
		}
	}
	t.subsets = append(t.subsets, axes...)
	t.starts = append(t.starts, start+size)
}

func (t *table) axes(subset int) []int32 { return t.subsets[subset*t.strength:][:t.strength] }

// markImpossible finds the tuples of a subset that no valid row holds. A tuple is possible if its part in
// each group of axes is, and many subsets share a part, so known keeps the solver's answers.
func (t *table) markImpossible(s *solver, subset int, known map[string][]bool) {
	axes := t.axes(subset)
	var row []int
	for i, axis := range axes {
		g := s.groupOf[axis]
		inside := func(a int32) bool { return s.groupOf[a] == g }
		if len(g.clauses) == 0 || slices.IndexFunc(axes, inside) < i {
			continue
		}
		part := slices.DeleteFunc(slices.Clone(axes), func(a int32) bool { return !inside(a) })
		key := fmt.Sprint(part)
		possible := known[key]
		if possible == nil {
			possible = t.possible(s, part, true, nil)
			if len(part) < len(axes) {
				known[key] = possible
			}
		}
		if !slices.Contains(possible, false) {
			continue
		}
		if row == nil {
			row = make([]int, len(t.sizes))
		}
		for id := t.starts[subset]; id < t.starts[subset+1]; id++ {
			t.spell(subset, id, row)
			if !possible[t.offset(part, row)] {
				t.tuples[id].rows = impossible
			}
		}
	}
}

// possible appends, for each tuple of axes in order, whether a valid row holds it.
func (t *table) possible(s *solver, axes []int32, ok bool, out []bool) []bool {
	if len(axes) == 0 {
		return append(out, ok)
	}
	mark := s.mark()
	for value := range t.sizes[axes[0]] {
		out = t.possible(s, axes[1:], ok && s.choose(int(axes[0]), value), out)
		s.undo(mark)
	}
	return out
}

// offset is the place of row's values among the tuples of axes, or -1 if row lacks one of them.
func (t *table) offset(axes []int32, row []int) int32 {
	n := 0
	for _, axis := range axes {
		if row[axis] < 0 {
			return -1
		}
		n = n*t.sizes[axis] + row[axis]
	}
	return int32(n)
}

// decode writes a tuple's values into row, and returns its axes.
func (t *table) decode(id int32, row []int) []int32 {
	next, _ := slices.BinarySearch(t.starts, id+1)
	t.spell(next-1, id, row)
	return t.axes(next - 1)
}

func (t *table) spell(subset int, id int32, row []int) {
	n := int(id - t.starts[subset])
	for _, axis := range slices.Backward(t.axes(subset)) {
		row[axis] = n % t.sizes[axis]
		n /= t.sizes[axis]
	}
}

// each visits the possible tuples that row holds.
func (t *table) each(row []int, visit func(id int32)) {
	for i, start := range t.starts[:len(t.starts)-1] {
		if n := t.offset(t.axes(i), row); n >= 0 && t.tuples[start+n].rows != impossible {
			visit(start + n)
		}
	}
}

// heldBy counts the tuples of row that exactly n rows hold.
func (t *table) heldBy(n int32, row []int) int {
	count := 0
	t.each(row, func(id int32) {
		if t.tuples[id].rows == n {
			count++
		}
	})
	return count
}

func (t *table) hold(id int32) {
	t.tuples[id].rows++
	if t.tuples[id].rows == 1 {
		last := t.missing[len(t.missing)-1]
		t.missing[t.place[id]] = last
		t.place[last] = t.place[id]
		t.missing = t.missing[:len(t.missing)-1]
	}
}

func (t *table) release(id int32) {
	t.tuples[id].rows--
	if t.tuples[id].rows == 0 {
		t.place[id] = int32(len(t.missing))
		t.missing = append(t.missing, id)
	}
}

// rowsNeeded is a lower bound on the rows to add, since a row holds one tuple of each subset.
func (t *table) rowsNeeded() int {
	most := 0
	for i := range len(t.starts) - 1 {
		n := 0
		for _, tuple := range t.tuples[t.starts[i]:t.starts[i+1]] {
			if tuple.rows == 0 {
				n++
			}
		}
		most = max(most, n)
	}
	return most
}
