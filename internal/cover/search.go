package cover

import (
	"math"
	"slices"
)

// The search's bounds, in steps. A step is about one look at a tuple or a clause.
const (
	stepsPerTuple = 20_000      // how long one size of plan is tried, for each tuple
	mostPatience  = 100_000_000 // and at most
	mostSteps     = 200_000_000 // for all sizes together
)

const (
	tabuMoves = 3    // a value that was changed stays for this many moves
	walkOdds  = 1000 // one move in this many goes to a random row
)

func (p *plan) steps() int64 { return p.work + p.solver.steps }

// patience grows with the model, so that a small one is done in milliseconds.
func (p *plan) patience() int64 { return min(int64(p.total)*stepsPerTuple, mostPatience) }

// shrink takes rows from a complete plan for as long as the others can make up for them.
func (p *plan) shrink(least int) {
	deadline := p.steps() + mostSteps
	for len(p.missing) == 0 && len(p.rows) > least && p.steps() < deadline {
		complete := p.snapshot()
		p.trim(len(p.rows) - 1)
		p.improve(min(p.patience(), deadline-p.steps()))
		if len(p.missing) > 0 {
			p.restore(complete)
			return
		}
	}
}

// snapshot copies the rows that the search may change.
func (p *plan) snapshot() []int {
	p.work += int64((len(p.rows) - p.fixed) * len(p.sizes))
	return slices.Concat(p.rows[p.fixed:]...)
}

func (p *plan) restore(snapshot []int) {
	for len(p.rows) > p.fixed {
		p.remove(len(p.rows) - 1)
	}
	for row := range slices.Chunk(snapshot, len(p.sizes)) {
		p.add(row)
	}
}

// improve moves values until no tuple is missing or the steps are spent, and leaves the best plan that it saw.
//
// Each move puts one missing tuple into the row where that costs least. A tuple gains weight each time it
// cannot be had at a gain, which drives the search out of a local optimum.
func (p *plan) improve(steps int64) {
	if len(p.missing) == 0 || len(p.rows) == p.fixed {
		return
	}
	n := len(p.sizes)
	m := mover{plan: p, want: make([]int, n), trial: make([]int, n), changed: make([]int32, len(p.rows)*n), now: tabuMoves}
	best := p.snapshot()
	fewest := len(p.missing)
	for deadline := p.steps() + steps; p.steps() < deadline; {
		m.move()
		if len(p.missing) == 0 {
			return
		}
		if len(p.missing) < fewest {
			best = p.snapshot()
			fewest = len(p.missing)
		}
	}
	p.restore(best)
}

// mover holds the state of one run of improve.
type mover struct {
	*plan
	now     int32   // the number of the move
	changed []int32 // by row and axis, the move that last changed the value
	want    []int   // the values of the tuple to put in
	trial   []int
	edits   []edit
	best    []edit
}

type edit struct{ axis, value int }

func (m *mover) move() {
	m.now++
	id := m.missing[m.random.below(len(m.missing))]
	axes := m.decode(id, m.want)
	target := -1
	most := math.MinInt
	free := len(m.rows) - m.fixed
	try := func(i int) {
		if !m.propose(i, axes) {
			return
		}
		if gain := m.gain(m.rows[i]); gain > most {
			target = i
			most = gain
			m.best = append(m.best[:0], m.edits...)
		}
	}
	// Rows that lack only one of the tuple's values come first. Ties go to the first from a random start.
	if m.random.below(walkOdds) > 0 {
		for i, left := m.fixed+m.random.below(free), free; left > 0; left-- {
			if m.distance(m.rows[i], axes) == 1 {
				try(i)
			}
			i++
			if i == len(m.rows) {
				i = m.fixed
			}
		}
	}
	if target < 0 {
		try(m.fixed + m.random.below(free))
	}
	m.work += int64(free*len(axes)) + 16
	if most <= 0 {
		m.tuples[id].weight++
	}
	if target >= 0 {
		for _, e := range m.best {
			m.set(m.rows[target], e)
			m.changed[target*len(m.sizes)+e.axis] = m.now
		}
	}
}

func (m *mover) distance(row []int, axes []int32) int {
	n := 0
	for _, axis := range axes {
		if row[axis] != m.want[axis] {
			n++
		}
	}
	return n
}

// propose fills edits with changes that put the wanted tuple into row i and leave it valid. Where a clause
// is in the way, another of its axes gets a random value that satisfies it.
func (m *mover) propose(i int, axes []int32) bool {
	row := m.rows[i]
	m.edits = m.edits[:0]
	constrained := false
	for _, axis := range axes {
		if row[axis] != m.want[axis] {
			if m.now-m.changed[i*len(row)+int(axis)] <= tabuMoves {
				return false
			}
			m.edits = append(m.edits, edit{int(axis), m.want[axis]})
			constrained = constrained || len(m.solver.clauses[axis]) > 0
		}
	}
	if !constrained {
		return true
	}
	copy(m.trial, row)
	for _, e := range m.edits {
		m.trial[e.axis] = e.value
	}
	for next := 0; next < len(m.edits); {
		clause := m.solver.broken(m.trial, m.edits[next].axis)
		if clause == nil {
			next++
			continue
		}
		e := edit{}
		ways := 0
		for _, t := range clause {
			if m.trial[t.axis] != row[t.axis] || slices.Contains(axes, int32(t.axis)) {
				continue
			}
			m.work += int64(m.sizes[t.axis])
			for value := range m.sizes[t.axis] {
				if !t.values.has(value) {
					ways++
					if m.random.below(ways) == 0 {
						e = edit{t.axis, value}
					}
				}
			}
		}
		if ways == 0 {
			return false
		}
		m.trial[e.axis] = e.value
		m.edits = append(m.edits, e)
	}
	return true
}

// gain is the weight that edits would cover in row, less the weight that they would uncover.
func (m *mover) gain(row []int) int {
	copy(m.trial, row)
	for _, e := range m.edits {
		m.trial[e.axis] = e.value
	}
	gain := 0
	width := 2 * m.strength
	for n, e := range m.edits {
		links := m.links[e.axis]
		m.work += int64(len(links) / 2)
	next:
		for ; len(links) > 0; links = links[width:] {
			was := int(links[0]) + row[e.axis]*int(links[1])
			will := int(links[0]) + e.value*int(links[1])
			for i := 2; i < width; i += 2 {
				other := int(links[i])
				stride := int(links[i+1])
				for _, earlier := range m.edits[:n] {
					if earlier.axis == other {
						continue next // counted with that edit
					}
				}
				was += row[other] * stride
				will += m.trial[other] * stride
			}
			if t := m.tuples[was]; t.rows == 1 {
				gain -= int(t.weight)
			}
			if t := m.tuples[will]; t.rows == 0 {
				gain += int(t.weight)
			}
		}
	}
	return gain
}

// set changes one value of row. Between the edits of a move the row may hold an impossible tuple.
func (m *mover) set(row []int, e edit) {
	width := 2 * m.strength
	m.work += int64(len(m.links[e.axis]))
	for link := m.links[e.axis]; len(link) > 0; link = link[width:] {
		id := link[0]
		for i := 2; i < width; i += 2 {
			id += int32(row[link[i]]) * link[i+1]
		}
		if was := id + int32(row[e.axis])*link[1]; m.tuples[was].rows != impossible {
			m.release(was)
		}
		if will := id + int32(e.value)*link[1]; m.tuples[will].rows != impossible {
			m.hold(will)
		}
	}
	row[e.axis] = e.value
}
