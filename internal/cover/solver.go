package cover

import "slices"

// solverSteps bounds the solver's backtracking, since a few clauses can pose a very hard problem.
const solverSteps = 200_000_000

type term struct {
	axis   int
	values set
}

// group is axes that clauses tie together. Groups do not affect each other, so each is solved alone.
type group struct {
	axes    []int
	clauses [][]term
}

// solver says which partial rows can be completed. It holds the values that each axis may still take;
// callers narrow them with choose and take that back with undo.
type solver struct {
	sizes    []int
	possible bool       // some row is valid
	clauses  [][][]term // by axis
	groups   []*group
	groupOf  []*group // by axis
	domains  []set
	trail    []saved
	queue    []int
	wasted   int64 // steps in branches that failed
	steps    int64
}

type saved struct {
	word *uint64
	was  uint64
}

func newSolver(m Model) *solver {
	n := len(m.Sizes)
	s := &solver{sizes: m.Sizes, clauses: make([][][]term, n), groupOf: make([]*group, n), domains: make([]set, n)}
	for axis, size := range m.Sizes {
		s.domains[axis] = newSet(size, func(int) bool { return true })
	}
	s.possible = !slices.Contains(m.Sizes, 0)
	for _, clause := range m.Forbidden {
		terms := compile(clause)
		s.possible = s.possible && len(terms) > 0
		for _, t := range terms {
			s.clauses[t.axis] = append(s.clauses[t.axis], terms)
		}
	}
	for axis := range n {
		if s.groupOf[axis] == nil {
			s.groups = append(s.groups, s.gather(axis))
		}
		s.possible = s.possible && s.propagate(axis)
	}
	for _, g := range s.groups {
		s.possible = s.possible && s.satisfiable(g.clauses)
	}
	s.trail = s.trail[:0]
	return s
}

// compile leaves one term for each axis of the clause.
func compile(clause Clause) []term {
	var terms []term
	for _, t := range clause {
		i := slices.IndexFunc(terms, func(u term) bool { return u.axis == t.Axis })
		values := newSet(len(t.Values), func(v int) bool { return t.Values[v] && (i < 0 || terms[i].values.has(v)) })
		if i < 0 {
			terms = append(terms, term{t.Axis, values})
		} else {
			terms[i].values = values
		}
	}
	return terms
}

func (s *solver) gather(start int) *group {
	g := &group{axes: []int{start}}
	s.groupOf[start] = g
	for i := 0; i < len(g.axes); i++ {
		for _, clause := range s.clauses[g.axes[i]] {
			if clause[0].axis == g.axes[i] {
				g.clauses = append(g.clauses, clause)
			}
			for _, t := range clause {
				if s.groupOf[t.axis] == nil {
					s.groupOf[t.axis] = g
					g.axes = append(g.axes, t.axis)
				}
			}
		}
	}
	return g
}

func (s *solver) err() error {
	if s.wasted > solverSteps {
		return errHard
	}
	return nil
}

// broken returns a clause on axis that forbids row, or nil.
func (s *solver) broken(row []int, axis int) []term {
	s.steps += int64(len(s.clauses[axis]))
next:
	for _, clause := range s.clauses[axis] {
		for _, t := range clause {
			if !t.values.has(row[t.axis]) {
				continue next
			}
		}
		return clause
	}
	return nil
}

func (s *solver) valid(row []int) bool {
	for axis := range row {
		if s.broken(row, axis) != nil {
			return false
		}
	}
	return s.possible
}

func (s *solver) mark() int { return len(s.trail) }

func (s *solver) undo(mark int) {
	for i := len(s.trail) - 1; i >= mark; i-- {
		*s.trail[i].word = s.trail[i].was
	}
	s.trail = s.trail[:mark]
}

func (s *solver) write(word *uint64, value uint64) {
	if *word != value {
		s.trail = append(s.trail, saved{word, *word})
		*word = value
	}
}

// restrict makes an undecided term hold or fail.
func (s *solver) restrict(t term, hold bool) {
	domain := s.domains[t.axis]
	for i, word := range t.values {
		if !hold {
			word = ^word
		}
		s.write(&domain[i], domain[i]&word)
	}
}

// choose gives axis a value if some valid row has it along with the earlier choices, and else changes nothing.
func (s *solver) choose(axis, value int) bool {
	domain := s.domains[axis]
	if !domain.has(value) {
		return false
	}
	mark := s.mark()
	for i := range domain {
		var word uint64
		if i == value/64 {
			word = 1 << (value % 64)
		}
		s.write(&domain[i], word)
	}
	if s.mark() == mark || s.propagate(axis) && s.satisfiable(s.groupOf[axis].clauses) {
		return true
	}
	s.undo(mark)
	return false
}

// undecided counts the terms of a clause that may yet hold or fail, and returns one of them. The count is
// -1 if a term already fails, so that the clause forbids nothing.
func (s *solver) undecided(clause []term) (last term, n int) {
	s.steps += int64(len(clause))
	for _, t := range clause {
		inside, outside := s.domains[t.axis].split(t.values)
		if !inside {
			return term{}, -1
		}
		if outside {
			last = t
			n++
		}
	}
	return last, n
}

// propagate removes the values that a change to axis rules out directly. It reports false on a contradiction.
func (s *solver) propagate(axis int) bool {
	s.queue = append(s.queue[:0], axis)
	for i := 0; i < len(s.queue); i++ {
		for _, clause := range s.clauses[s.queue[i]] {
			switch t, n := s.undecided(clause); n {
			case 0:
				return false
			case 1:
				s.restrict(t, false)
				if !slices.Contains(s.queue[i+1:], t.axis) {
					s.queue = append(s.queue, t.axis)
				}
			}
		}
	}
	return true
}

// open skips the clauses that can forbid nothing any more, and returns a term of the next to branch on.
func (s *solver) open(clauses [][]term) (term, [][]term) {
	for i, clause := range clauses {
		if t, n := s.undecided(clause); n > 0 {
			return t, clauses[i:]
		}
	}
	return term{}, nil
}

func (s *solver) satisfiable(clauses [][]term) bool {
	t, clauses := s.open(clauses)
	if len(clauses) == 0 {
		return true
	}
	for _, hold := range [...]bool{false, true} {
		if s.err() != nil {
			break
		}
		mark := s.mark()
		steps := s.steps
		wasted := s.wasted
		s.restrict(t, hold)
		ok := s.propagate(t.axis) && s.satisfiable(clauses)
		s.undo(mark)
		if ok {
			return true
		}
		s.wasted = wasted + s.steps - steps
	}
	return false
}

// first completes the choices made so far, preferring each axis's values in the given order.
func (s *solver) first(order [][]int) []int {
	defer s.undo(s.mark())
	row := make([]int, len(s.sizes))
	for axis, size := range s.sizes {
		take := func(value int) bool {
			row[axis] = value
			return 0 <= value && value < size && s.choose(axis, value)
		}
		if axis < len(order) && slices.ContainsFunc(order[axis], take) {
			continue
		}
		for value := range size {
			if take(value) {
				break
			}
		}
	}
	return row
}
