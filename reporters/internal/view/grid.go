package view

import (
	"slices"
	"strings"

	"faultline/internal/record"
)

// Grid lays an example's cells out with one axis across and the others down.
type Grid struct {
	Fixed   []string // "jdk=17" for each axis that has one value
	Down    []string // axes
	Across  string   // an axis, or "" when each row is one cell
	Columns []string // the values of Across, or one ""
	Rows    []Row
	Hidden  int // rows left out
}

// Row is the cells that agree on the Down axes.
type Row struct {
	Values []string
	Cells  []*record.Cell // one a column, nil where the plan has none
}

// Grid returns the example's grid. The axis across is the one that saves the most rows, of those that have at most
// maxColumns values and leave the grid half full. Of more than maxRows rows, the worst are kept.
func (e Example) Grid(maxColumns, maxRows int) Grid {
	var fixed, varying []string
	values := map[string][]string{}
	for _, axis := range e.Axes {
		values[axis] = e.Values(axis)
		if len(values[axis]) == 1 {
			fixed = append(fixed, axis+"="+values[axis][0])
		} else {
			varying = append(varying, axis)
		}
	}
	best := e.layout(varying, "", []string{""})
	for _, axis := range slices.Backward(varying) {
		if columns := values[axis]; len(columns) <= maxColumns && !slices.Contains(columns, "") {
			g := e.layout(varying, axis, columns)
			if len(g.Rows) < len(best.Rows) && len(g.Rows)*len(columns) <= 2*len(e.Cells) {
				best = g
			}
		}
	}
	best.Fixed = fixed
	best.keepWorst(maxRows)
	return best
}

// Values lists an axis's values in the order in which the cells have them.
func (e Example) Values(axis string) []string {
	var values []string
	seen := map[string]bool{}
	for _, c := range e.Cells {
		if v := Value(c, axis); !seen[v] {
			seen[v] = true
			values = append(values, v)
		}
	}
	return values
}

func (e Example) layout(varying []string, across string, columns []string) Grid {
	g := Grid{Across: across, Columns: columns}
	g.Down = slices.DeleteFunc(slices.Clone(varying), func(axis string) bool { return axis == across })
	rows := map[string]int{}
	for _, c := range e.Cells {
		values := make([]string, len(g.Down))
		for i, axis := range g.Down {
			values[i] = Value(c, axis)
		}
		key := strings.Join(values, "\x00")
		column := slices.Index(columns, Value(c, across))
		r, ok := rows[key]
		if !ok || g.Rows[r].Cells[column] != nil { // cells that read alike must not hide each other
			r = len(g.Rows)
			rows[key] = len(g.Rows)
			g.Rows = append(g.Rows, Row{values, make([]*record.Cell, len(columns))})
		}
		g.Rows[r].Cells[column] = c
	}
	return g
}

func (g *Grid) keepWorst(limit int) {
	if len(g.Rows) <= limit {
		return
	}
	ranks := make([]int, len(g.Rows))
	order := make([]int, len(g.Rows))
	for i, row := range g.Rows {
		order[i] = i
		for _, c := range row.Cells {
			if c != nil {
				ranks[i] = max(ranks[i], Severity(c.Status))
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return ranks[b] - ranks[a] })
	var kept []Row
	for _, i := range slices.Sorted(slices.Values(order[:limit])) {
		kept = append(kept, g.Rows[i])
	}
	g.Hidden = len(g.Rows) - limit
	g.Rows = kept
}

// Severity ranks statuses by how much they need a reader's attention.
func Severity(s record.Status) int {
	return slices.Index([]record.Status{
		record.Passed, record.Built, record.Skipped, "", record.Allowed, record.Flaky, record.Error, record.Failed,
	}, s)
}
