package terminal

import (
	"io"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

var healthColours = map[record.Health]record.Status{
	record.Healthy: record.Passed, record.Absent: record.Skipped, record.Missing: record.Failed, record.Late: record.Flaky,
}

// Checkup prints each check, with the fix under each gap.
func Checkup(w io.Writer, c *record.Checkup) error {
	p := newPrinter(w, Options{})
	missing := 0
	for _, section := range []struct {
		title  string
		checks []record.Check
	}{{"Engines", c.Engines}, {"GPUs", c.GPUs}, {"Tools", c.Tools}, {"Release sources", c.Sources}, {"Matrix", c.Matrix}} {
		p.line(p.bold(section.title))
		var rows [][]string
		for _, check := range section.checks {
			status := p.as(healthColours[check.Status], string(check.Status))
			name := text.Line(check.Name)
			for _, line := range text.Lines(check.Detail) {
				rows = append(rows, []string{status, name, line})
				status = ""
				name = ""
			}
			if check.Fix != "" {
				rows = append(rows, []string{"", "", p.dim("fix:") + " " + text.Line(check.Fix)})
			}
			if check.Status == record.Missing {
				missing++
			}
		}
		p.table(rows)
		if rows == nil {
			p.line("  ", p.dim("none is declared"))
		}
		p.line()
	}
	if missing == 0 {
		p.line("Nothing that is needed is missing.")
	} else {
		p.line(view.Count(missing, "gap") + " to mend before every cell can run and be bisected here.")
	}
	return p.Flush()
}
