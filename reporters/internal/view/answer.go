package view

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
)

// maxNamedCells is how many cells a fact names.
const maxNamedCells = 6

// Answer is a bisect as a run's report shows it. It may be about only some of the cells of its cause.
type Answer struct {
	*record.Bisect
	About []*record.Cell // the cause's cells that it answers for
	Of    int            // how many cells the cause has
	axes  []string
}

// NewAnswer returns a bisect that stands alone, with no cause.
func NewAnswer(b *record.Bisect) Answer { return Answer{Bisect: b} }

func (c Cause) answer(b *record.Bisect) Answer {
	ids := map[string]bool{}
	for _, id := range b.Cells {
		ids[id] = true
	}
	a := Answer{Bisect: b, Of: len(c.Cells), axes: c.axes}
	for _, cell := range c.Cells {
		if len(ids) == 0 || ids[cell.ID] {
			a.About = append(a.About, cell)
		}
	}
	return a
}

// IsPartial reports whether the cause has cells that the bisect is not about.
func (a Answer) IsPartial() bool { return len(a.About) < a.Of }

// Headline says how the bisect ended, and for how many of the cause's cells if not for all.
func (a Answer) Headline() string {
	if !a.IsPartial() {
		return Headline(a.Bisect)
	}
	return fmt.Sprintf("%s, for %d of %d cells", Headline(a.Bisect), len(a.About), a.Of)
}

// Facts lists what the bisect found beyond its headline.
func (a Answer) Facts() []Fact {
	if !a.IsPartial() {
		return BisectFacts(a.Bisect)
	}
	return append([]Fact{a.Extent()}, BisectFacts(a.Bisect)...)
}

// Extent names the cells that the bisect answers for.
func (a Answer) Extent() Fact {
	if len(a.Culprits) == 0 {
		return Fact{Name: "is about", Text: nameCells(a.axes, a.About)}
	}
	return Fact{Name: "explains", Text: nameCells(a.axes, a.About)}
}

// unanswered names the cells that none of the cause's bisects is about, if it has any.
func (c Cause) unanswered() Fact {
	if len(c.Bisects) == 0 {
		return Fact{}
	}
	answered := map[*record.Cell]bool{}
	for _, a := range c.Bisects {
		for _, cell := range a.About {
			answered[cell] = true
		}
	}
	left := slices.DeleteFunc(slices.Clone(c.Cells), func(cell *record.Cell) bool { return answered[cell] })
	return Fact{Name: "not bisected", Text: nameCells(c.axes, left)}
}

func nameCells(axes []string, cells []*record.Cell) string {
	var names []string
	for _, c := range First(cells, maxNamedCells) {
		names = append(names, Label(axes, c))
	}
	if more := len(cells) - maxNamedCells; more > 0 {
		names = append(names, "and "+Count(more, "more cell"))
	}
	return strings.Join(names, "; ")
}

// retryFacts say what no longer holds, and when a bisect with no culprit is tried again.
func retryFacts(b *record.Bisect) []Fact {
	var all []Fact
	if w := b.Withdrawn; w != nil {
		why := "the failure no longer goes with it"
		if w.Cell != "" {
			why = fmt.Sprintf("the cell %s passed with it in run %s", w.Cell, w.Run)
		}
		all = append(all, Fact{Name: "withdrawn", Text: moves(w.Culprits) + ": " + why})
	}
	switch {
	case b.RetryIn == 1:
		all = append(all, Fact{Name: "next try", Text: "in the next run, if it still fails"})
	case b.RetryIn > 1:
		all = append(all, Fact{Name: "next try", Text: fmt.Sprintf("%d runs after this one, if it still fails", b.RetryIn)})
	}
	return all
}
