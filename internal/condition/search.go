package condition

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxCost         = 8 // values named in one condition; a longer one explains nothing
	maxListed       = 4 // values in one "in {…}"
	maxAlternatives = 8
	maxSteps        = 20_000 // of one search
	maxBranches     = 3      // of an "or"
	maxPaired       = 200    // terms among which an "or" tries every pair
)

// conjunctions returns the cheapest conjunctions that hold for all of failing and none of passing.
func (t *table) conjunctions(failing, passing set) []string {
	s := search{terms: t.termsFor(failing, passing), steps: maxSteps}
	left := passing
	for _, term := range s.terms {
		left = left.and(term.cells)
	}
	if left.first() >= 0 {
		return nil
	}
	s.tried = make([]bool, len(s.terms))
	for cost := 1; cost <= maxCost && s.found == nil; cost++ {
		s.extend(nil, passing, cost)
	}
	slices.Sort(s.found)
	return s.found[:min(len(s.found), maxAlternatives)]
}

// termsFor returns the tightest terms that hold for all of failing and rule out some of passing.
func (t *table) termsFor(failing, passing set) []term {
	var terms []term
	for _, a := range t.axes {
		values := a.valuesOf(failing)
		if values[0] < 0 {
			continue
		}
		var own []term
		if a.ordered && len(values) > 1 {
			own = append(own, a.atLeast(values[0]), a.atMost(values[len(values)-1]))
		}
		if len(values) > 2 {
			rest := slices.DeleteFunc(a.valuesOf(passing), func(v int) bool { return v < 0 || slices.Contains(values, v) })
			if len(rest) == 1 && (!a.ordered || values[0] < rest[0] && rest[0] < values[len(values)-1]) {
				own = append(own, a.not(rest[0]))
			}
		}
		if len(values) <= maxListed {
			// A list that says no more than the bounds would only repeat them.
			list := a.oneOf(values)
			within := passing
			for _, o := range own {
				within = within.and(o.cells)
			}
			if within.without(list.cells).first() >= 0 {
				own = append(own, list)
			}
		}
		for _, o := range own {
			if passing.without(o.cells).first() >= 0 {
				terms = append(terms, o)
			}
		}
	}
	return terms
}

// A search finds smallest hitting sets: some term must rule out each passing cell.
type search struct {
	terms []term
	tried []bool // by an earlier branch, which found every answer that has the term
	steps int
	found []string
}

func (s *search) extend(chosen []term, left set, budget int) {
	cell := left.first()
	if cell < 0 {
		s.found = append(s.found, phrase(chosen))
		return
	}
	var mine []int
	for i, t := range s.terms {
		if s.tried[i] || t.cost > budget || t.cells.has(cell) || s.steps == 0 {
			continue
		}
		s.steps--
		s.tried[i] = true
		mine = append(mine, i)
		s.extend(append(chosen, t), left.and(t.cells), budget-t.cost)
	}
	for _, i := range mine {
		s.tried[i] = false
	}
}

// disjunction covers failing greedily with a few branches of one or two terms, for a fault with several triggers.
func (t *table) disjunction(failing, passing set) []string {
	var singles, clean []set
	for _, a := range t.axes {
		for _, v := range a.valuesOf(failing) {
			if v >= 0 {
				singles = append(singles, a.cells[v])
			}
			if v >= 0 && a.ordered {
				singles = append(singles, a.atMost(v).cells, a.atLeast(v).cells)
			}
		}
	}
	for i, s := range singles {
		passes := s.and(passing)
		if passes.first() < 0 {
			clean = append(clean, s.and(failing))
			continue
		}
		for j := 0; j < i && len(singles) <= maxPaired; j++ {
			if passes.and(singles[j]).first() < 0 {
				clean = append(clean, s.and(singles[j]).and(failing))
			}
		}
	}
	var branches []string
	for left := failing; left.first() >= 0; {
		var best set
		most := 1 // a branch for one cell would only list it
		for _, s := range clean {
			if n := s.and(left).count(); n > most || n == 1 && best == nil && s.count() > 1 {
				best = s
				most = n
			}
		}
		if best == nil || len(branches) == maxBranches {
			return nil
		}
		found := t.conjunctions(best, passing)
		if found == nil {
			return nil
		}
		if strings.Contains(found[0], " and ") {
			found[0] = "(" + found[0] + ")"
		}
		branches = append(branches, found[0])
		left = left.without(best)
	}
	return []string{strings.Join(branches, " or ")}
}

// phrase words a conjunction: versions first, since they are what a bisect can move.
func phrase(terms []term) string {
	rank := func(t term) int {
		if t.axis.ordered {
			return 0
		}
		return 1
	}
	terms = slices.SortedFunc(slices.Values(terms), func(a, b term) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a.axis.name, b.axis.name), strings.Compare(b.op, a.op))
	})
	var parts []string
	for i, t := range terms {
		if i > 0 && t.op == "≤" && terms[i-1].op == "≥" && terms[i-1].axis == t.axis {
			parts[len(parts)-1] = terms[i-1].value + " ≤ " + t.String()
			continue
		}
		parts = append(parts, t.String())
	}
	return strings.Join(parts, " and ")
}
