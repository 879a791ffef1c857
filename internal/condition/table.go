package condition

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/version"
)

// A table holds, for each value of each axis, the cells that have it.
type table struct {
	size    int
	axes    []*axis // the example, then the axes by name
	passed  set
	failing map[int]*record.Results // of the cells that fail, by index
	byName  map[string]int
}

type axis struct {
	name    string
	ordered bool     // all its values are versions
	values  []string // ascending
	index   []int    // by cell, into values; -1 if the cell lacks the axis
	cells   []set    // by value
	upTo    []set    // by value: the cells that have it or a lower one
}

func newTable(cells []record.Cell) *table {
	t := &table{size: len(cells), failing: map[int]*record.Results{}, byName: map[string]int{}}
	t.passed = t.set()
	hasCommit := map[string]bool{}
	for i, c := range cells {
		if c.Status == record.Passed {
			t.passed.add(i)
		}
		if c.Status.Fails() {
			t.failing[i] = cells[i].Results()
		}
		if c.Failure != nil {
			t.byName[nameOf(&c)] = i
		}
		for name := range c.Values {
			_, commit := c.Commits[name]
			hasCommit[name] = hasCommit[name] || commit
		}
	}
	t.addAxis("example", false, func(i int) (string, bool) { return cells[i].Example, true })
	for _, name := range slices.Sorted(maps.Keys(hasCommit)) {
		t.addAxis(name, !hasCommit[name], func(i int) (string, bool) {
			v, ok := cells[i].Values[name]
			return v, ok
		})
	}
	return t
}

// nameOf finds a narrowed cell's place in the table. A library's caller may have given its cells no IDs.
func nameOf(c *record.Cell) string { return fmt.Sprint(c.ID, c.Example, c.Values) }

func (t *table) addAxis(name string, ordered bool, value func(cell int) (string, bool)) {
	a := &axis{name: name, ordered: ordered, index: slices.Repeat([]int{-1}, t.size)}
	byValue := map[string][]int{}
	for i := range t.size {
		if v, ok := value(i); ok {
			byValue[v] = append(byValue[v], i)
		}
	}
	a.values = slices.SortedFunc(maps.Keys(byValue), func(x, y string) int {
		return cmp.Or(version.Compare(x, y), strings.Compare(x, y))
	})
	below := t.set()
	for n, v := range a.values {
		s := t.set()
		for _, i := range byValue[v] {
			s.add(i)
			a.index[i] = n
		}
		below = below.or(s)
		a.cells = append(a.cells, s)
		a.upTo = append(a.upTo, below)
		a.ordered = a.ordered && version.Is(v)
	}
	t.axes = append(t.axes, a)
}

// valuesOf returns the values that the cells have, ascending, with -1 first if one lacks the axis.
func (a *axis) valuesOf(cells set) []int {
	var values []int
	for w, word := range cells {
		for ; word != 0; word &= word - 1 {
			values = append(values, a.index[w*64+bits.TrailingZeros64(word)])
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// A term is a statement about one axis.
type term struct {
	axis      *axis
	op, value string
	cost      int // how many values it names
	cells     set // for which it holds
}

func (t term) String() string { return t.axis.name + " " + t.op + " " + t.value }

func (a *axis) atMost(v int) term { return term{a, "≤", a.values[v], 1, a.upTo[v]} }

func (a *axis) atLeast(v int) term {
	return term{a, "≥", a.values[v], 1, a.upTo[len(a.upTo)-1].without(a.upTo[v]).or(a.cells[v])}
}

func (a *axis) not(v int) term {
	return term{a, "≠", a.values[v], 1, a.upTo[len(a.upTo)-1].without(a.cells[v])}
}

func (a *axis) oneOf(values []int) term {
	if len(values) == 1 {
		return term{a, "=", a.values[values[0]], 1, a.cells[values[0]]}
	}
	var names []string
	cells := a.cells[values[0]]
	for _, v := range values {
		names = append(names, a.values[v])
		cells = cells.or(a.cells[v])
	}
	return term{a, "in", "{" + strings.Join(names, ", ") + "}", len(values), cells}
}

// A set has a bit for each cell.
type set []uint64

func (t *table) set() set { return make(set, (t.size+63)/64) }

func (s set) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s set) has(i int) bool { return s[i/64]&(1<<(i%64)) != 0 }

func (s set) and(o set) set     { return s.with(o, func(a, b uint64) uint64 { return a & b }) }
func (s set) or(o set) set      { return s.with(o, func(a, b uint64) uint64 { return a | b }) }
func (s set) without(o set) set { return s.with(o, func(a, b uint64) uint64 { return a &^ b }) }

func (s set) with(o set, op func(a, b uint64) uint64) set {
	out := make(set, len(s))
	for i := range s {
		out[i] = op(s[i], o[i])
	}
	return out
}

func (s set) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// first returns the lowest member, or -1.
func (s set) first() int {
	for w, word := range s {
		if word != 0 {
			return w*64 + bits.TrailingZeros64(word)
		}
	}
	return -1
}
