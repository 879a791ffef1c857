// Package condition says what the cells that fail in one way have in common.
//
// Cells are grouped by cause. A group's condition holds for all of its cells and for no passing cell of
// the same examples, in as few terms as that takes:
//
//	scala ≤ 2.12.12 and inline = on: 6 of 6 fail, 0 of 18 others
//
// A cell that was not tested, or that failed in another way, is no evidence unless the group's test passed in it:
// it might have failed in this way too. It is left out of both counts.
package condition

import (
	"cmp"
	"fmt"
	"slices"

	"faultline/internal/record"
)

// maxConditions is how many groups get conditions. Every failing test may be a cause of its own.
const maxConditions = 100

// Group is the cells that share a cause, each narrowed to it.
type Group struct {
	Failure record.Failure // that of the first cell
	Cells   []record.Cell
	// Conditions are equally small alternatives, between which the cells that ran cannot decide. There is
	// none if no cell passed, or if no short condition separates the group.
	Conditions []string
}

// Groups returns one group for each cause: first those that gate a run, then the new ones, then the larger.
func Groups(cells []record.Cell) []Group {
	var groups []Group
	for _, cause := range record.ByCause(cells) {
		cause = slices.DeleteFunc(cause, func(c record.Cell) bool {
			_, fails := urgency[c.Status]
			return !fails
		})
		if len(cause) > 0 {
			groups = append(groups, Group{Failure: *cause[0].Failure, Cells: cause})
		}
	}
	if len(groups) == 0 {
		return nil
	}
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(a.urgency()-b.urgency(), len(b.Cells)-len(a.Cells),
			cmp.Compare(a.Failure.Test, b.Failure.Test), cmp.Compare(a.Failure.Signature, b.Failure.Signature))
	})
	t := newTable(cells)
	for g := range groups[:min(len(groups), maxConditions)] {
		groups[g].Conditions = t.conditions(groups[g])
	}
	return groups
}

var urgency = map[record.Status]int{record.Failed: 0, record.Error: 1, record.Flaky: 2, record.Allowed: 3}

// urgency is lower for a worse status, and among equals for a cause that is news.
func (g Group) urgency() int {
	least := len(urgency)
	ongoing := 0
	for _, c := range g.Cells {
		least = min(least, urgency[c.Status])
		if c.Failure.Trend == record.TrendOngoing {
			ongoing = 1
		}
	}
	return 2*least + ongoing
}

// free returns the cells that pass, and those that fail only in other ways than the group.
func (t *table) free(g Group, failing set) set {
	free := slices.Clone(t.passed)
	for i, results := range t.failing {
		if !failing.has(i) && g.Failure.InTest && results.Passed(&g.Failure) {
			free.add(i)
		}
	}
	return free
}

func (t *table) conditions(g Group) []string {
	failing := t.set()
	scope := t.set()
	for _, c := range g.Cells {
		failing.add(t.byName[nameOf(&c)])
	}
	examples := t.axes[0].valuesOf(failing)
	for _, v := range examples {
		scope = scope.or(t.axes[0].cells[v])
	}
	// Other examples run other code, so their passes say nothing of the axes.
	passing := t.free(g, failing).and(scope)
	var found []string
	switch {
	case passing.count() > 0:
		found = t.conjunctions(failing, passing)
		if found == nil {
			found = t.disjunction(failing, passing)
		}
	case t.passed.count() > 0:
		passing = t.passed
		found = []string{t.axes[0].oneOf(examples).String()}
	}
	others := "others"
	if passing.count() == 1 {
		others = "other"
	}
	for i := range found {
		found[i] += fmt.Sprintf(": %d of %[1]d fail, 0 of %d %s", len(g.Cells), passing.count(), others)
	}
	return found
}
