package terminal

import (
	"fmt"
	"io"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

const (
	maxGridRows = 40
	maxCauses   = 20
	maxListed   = 6
)

// Summary prints the end of a run: each example's grid, each cause once, why cells were not tested,
// and the totals.
func Summary(w io.Writer, run *record.Run, o Options) error {
	p := newPrinter(w, o)
	for _, e := range view.Examples(run) {
		p.line()
		p.grid(e)
	}
	causes, bisects := view.Causes(run)
	for _, c := range view.First(causes, maxCauses) {
		p.line()
		p.cause(run, c)
	}
	if n := len(causes) - maxCauses; n > 0 {
		p.line("\n", view.Count(n, "more cause"), ": see --json or --html")
	}
	for _, b := range bisects {
		p.line()
		p.bisect(b, "")
	}
	p.line()
	for _, u := range view.First(view.Reasons(run, causes), maxCauses) {
		p.line(p.as(u.Status, fmt.Sprintf("%s %d %s:", view.Mark(u.Status), len(u.Cells), view.Status(u.Status))),
			" ", text.Line(u.Reason))
		if view.Severity(u.Status) >= view.Severity(record.Allowed) {
			p.fact("cells", labels(run, u.Cells)...)
			p.fact("log", p.path(u.Cells[0].Log))
		}
	}
	if fixed := view.Fixed(run); len(fixed) > 0 {
		p.line(p.as(record.Passed, fmt.Sprintf("✓ %d fixed:", len(fixed))), " ", text.Line(strings.Join(labels(run, fixed), "; ")))
	}
	moved := view.Movements(run)
	if names := moved.FixedTests(); names != "" {
		p.line(p.as(record.Passed, "✓ passing again:"), " ", text.Line(names))
	}
	p.holds(run)
	p.warnings(run)
	if cached := view.Cached(run); cached != "" {
		p.line(p.dim(cached))
	}
	if counts := moved.String(); counts != "" {
		p.line(p.bold("Failures:"), " ", counts)
	}
	verdict, look := view.Verdict(run)
	about := ""
	if facts := view.About(run); len(facts) > 0 {
		about = p.dim(" (" + strings.Join(facts, ", ") + ")")
	}
	p.line(p.as(look, verdict+"."), " ", view.Totals(run), about)
	return p.Flush()
}

func (p *printer) warnings(run *record.Run) {
	for _, warning := range run.Warnings {
		p.line(p.as(record.Flaky, "warning:"), " ", Safe(warning))
	}
}

func (p *printer) grid(e view.Example) {
	const columnWidth = 16
	g := e.Grid(max(2, (p.width-40)/columnWidth), maxGridRows)
	p.line(p.bold(e.Name), "  ", p.dim(strings.Join(g.Fixed, " ")))
	var rows [][]string
	if len(g.Down) > 0 || g.Across != "" {
		var head []string
		for _, axis := range g.Down {
			head = append(head, p.dim(axis))
		}
		for _, column := range g.Columns {
			if g.Across != "" {
				head = append(head, p.dim(g.Across+" "+column))
			}
		}
		rows = append(rows, head)
	}
	for _, r := range g.Rows {
		var row []string
		for _, v := range r.Values {
			row = append(row, text.Line(v))
		}
		for _, c := range r.Cells {
			if c == nil {
				row = append(row, "")
			} else {
				row = append(row, p.status(c.Status))
			}
		}
		rows = append(rows, row)
	}
	p.table(rows)
	if g.Hidden > 0 {
		p.line("  ", p.dim(view.Count(g.Hidden, "more row")+", none worse than these"))
	}
}

func (p *printer) cause(run *record.Run, c view.Cause) {
	p.line(p.as(c.Status, view.Mark(c.Status)), " ", p.bold(c.Title()), "  ", p.dim(strings.Join(c.Tags(), ", ")))
	p.quote(c.Failure)
	p.facts(c.Facts())
	var changes []string
	for _, change := range c.Changes {
		changes = append(changes, view.Change(change))
	}
	p.fact("since green", some(changes)...)
	p.fact("cells", labels(run, c.Cells)...)
	first := c.Cells[0]
	p.fact("log", p.path(first.Log))
	var artifacts []string
	for _, a := range first.Artifacts {
		artifacts = append(artifacts, p.path(a))
	}
	p.fact("artifacts", some(artifacts)...)
	p.facts(view.ReproFacts(run, first, p.maxLock))
	for _, b := range c.Bisects {
		p.line()
		p.bisect(b, "  ")
	}
}

// quote prints the line that says why, or the likeliest lines when no rule knew the failure.
func (p *printer) quote(f record.Failure) {
	lines := []string{f.Cause}
	if f.Kind == record.Unknown && len(f.Excerpt) > 0 {
		lines = f.Excerpt
		if !strings.Contains(strings.Join(lines, "\n"), f.Cause) {
			lines = append([]string{f.Cause}, lines...)
		}
	}
	for _, line := range text.Lines(lines...) {
		p.line("  ", p.dim("│"), " ", line)
	}
}

func labels(run *record.Run, cells []*record.Cell) []string {
	names := make([]string, len(cells))
	for i, c := range view.First(cells, maxListed+1) {
		names[i] = view.Label(run.Axes, c)
	}
	return some(names)
}
