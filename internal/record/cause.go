package record

import (
	"cmp"
	"slices"
)

// ByCause groups the cells' failures by what one fix would mend, in the order in which the causes first show.
// Each group has a copy of every cell with that cause, narrowed to it: its failures, its status, its reason and its
// past are those that it would have with no other.
func ByCause(cells []Cell) [][]Cell {
	var groups [][]Cell
	index := map[string]int{}
	for i := range cells {
		for _, narrowed := range cells[i].split() {
			id := narrowed.Failure.CauseID()
			g, seen := index[id]
			if !seen {
				g = len(groups)
				index[id] = g
				groups = append(groups, nil)
			}
			groups[g] = append(groups[g], narrowed)
		}
	}
	return groups
}

// split returns the cell once for each of its causes.
func (c *Cell) split() []Cell {
	var causes [][]Failure
	index := map[string]int{}
	for _, f := range c.AllFailures() {
		i, seen := index[f.CauseID()]
		if !seen {
			i = len(causes)
			index[f.CauseID()] = i
			causes = append(causes, nil)
		}
		causes[i] = append(causes[i], f)
	}
	cells := make([]Cell, len(causes))
	for i, failures := range causes {
		cells[i] = c.narrowedTo(failures)
	}
	return cells
}

// narrowedTo takes some of the cell's failures, the gravest first.
func (c *Cell) narrowedTo(failures []Failure) Cell {
	narrowed := *c
	narrowed.SetFailures(failures)
	first := narrowed.Failure
	narrowed.Status = c.StatusOf(first)
	narrowed.Reason = cmp.Or(first.Reason, c.Reason)
	if c.Past == nil || first.Trend == "" {
		return narrowed
	}
	narrowed.Past = new(*c.Past)
	narrowed.Past.Since = first.Since
	narrowed.Past.Trend = first.Trend
	if slices.ContainsFunc(failures, func(f Failure) bool { return f.Trend == TrendOngoing }) {
		narrowed.Past.Trend = TrendOngoing
	}
	if changes, found := c.Past.ChangesSince[first.LastPassed]; found {
		narrowed.Past.Changes = changes
	}
	return narrowed
}

// HasCause reports whether one of the cell's failures has this signature, or a cause with it.
func (c *Cell) HasCause(signature string) bool {
	return slices.ContainsFunc(c.AllFailures(), func(f Failure) bool { return f.Is(signature) })
}
