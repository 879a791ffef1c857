// Package markdown writes a run as GitHub-flavoured Markdown, for a file, a step summary, a comment or an issue.
// Text from logs and matrix files stays text: it mentions nobody, links nowhere and renders as nothing else.
package markdown

import (
	"fmt"
	"io"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/view"
)

const (
	maxGridColumns = 8
	maxGridRows    = 60
	maxListed      = 25
)

// Write prints the whole report.
func Write(w io.Writer, run *record.Run) error {
	_, err := io.WriteString(w, Report(run, "", 0))
	return err
}

// Report returns the report in at most limit bytes, or whole if limit is 0. What matters most comes first, and so
// is the last to be left out. runURL, if any, is the page of the CI run.
func Report(run *record.Run, runURL string, limit int) string {
	verdict, look := view.Verdict(run)
	parts := []string{fmt.Sprintf("## %s Faultline: %s\n\n%s\n\n", emoji[look], strings.ToLower(verdict), about(run, runURL))}
	causes, bisects := view.Causes(run)
	for _, c := range view.First(causes, view.MaxCauses) {
		// One part, so that no detail is left under another cause's heading.
		const maxCause = 20_000
		heading := fmt.Sprintf("### %s %s\n\n%s\n\n", emoji[c.Status], prose(c.Title()), prose(strings.Join(c.Tags(), ", ")))
		parts = append(parts, Fit(append(append([]string{heading}, what(c)...),
			culprit(c.Bisects), changes(c.Changes), repro(run, c), details("Cells", cells(run, c.Cells)), excerpt(c.Failure)), maxCause))
	}
	if n := len(causes) - view.MaxCauses; n > 0 {
		parts = append(parts, "And "+view.Count(n, "more cause")+", which the JSON result lists.\n\n")
	}
	for _, b := range bisects {
		parts = append(parts, "### Bisect of "+code(b.Example)+"\n\n"+culprit([]view.Answer{b}))
	}
	parts = append(parts, notes(run, causes))
	for _, e := range view.Examples(run) {
		parts = append(parts, grid(e))
	}
	return Fit(parts, limit)
}

// The shapes differ as well as the colours.
var emoji = map[record.Status]string{
	record.Passed: "✅", record.Failed: "❌", record.Flaky: "🔁", record.Allowed: "⚠️",
	record.Built: "🔨", record.Skipped: "⏭️", record.Error: "🚧", "": "❔",
}

func status(s record.Status) string { return emoji[s] + " " + view.Status(s) }

func about(run *record.Run, runURL string) string {
	parts := []string{"**" + view.Totals(run) + "**"}
	if counts := view.Movements(run).String(); counts != "" {
		parts = append(parts, "**"+counts+"**")
	}
	for _, fact := range view.About(run) {
		parts = append(parts, prose(fact))
	}
	if runURL != "" {
		parts = append(parts, link("logs and full report", runURL))
	}
	return strings.Join(parts, " · ")
}

func notes(run *record.Run, causes []view.Cause) string {
	var b strings.Builder
	for _, u := range view.First(view.Reasons(run, causes), maxListed) {
		fmt.Fprintf(&b, "- %s **%d %s:** %s\n", emoji[u.Status], len(u.Cells), view.Status(u.Status), prose(u.Reason))
	}
	if fixed := view.Fixed(run); len(fixed) > 0 {
		fmt.Fprintf(&b, "- %s **%d fixed,** such as %s\n", emoji[record.Passed], len(fixed), code(view.Label(run.Axes, fixed[0])))
	}
	if names := view.Movements(run).FixedTests(); names != "" {
		fmt.Fprintf(&b, "- %s **Passing again:** %s\n", emoji[record.Passed], code(names))
	}
	for _, hold := range view.First(view.Holds(run), maxListed) {
		fmt.Fprintf(&b, "- **Hold:** %s\n", prose(hold))
	}
	for _, warning := range view.First(run.Warnings, maxListed) {
		fmt.Fprintf(&b, "- **Warning:** %s\n", prose(warning))
	}
	if cached := view.Cached(run); cached != "" {
		fmt.Fprintf(&b, "- %s\n", prose(cached))
	}
	if b.Len() == 0 {
		return ""
	}
	return "### Notes\n\n" + b.String() + "\n"
}

func grid(e view.Example) string {
	g := e.Grid(maxGridColumns, maxGridRows)
	var head []string
	for _, axis := range g.Down {
		head = append(head, cell(axis))
	}
	for _, column := range g.Columns {
		if g.Across == "" {
			head = append(head, "status")
		} else {
			head = append(head, cell(g.Across+" "+column))
		}
	}
	rows := [][]string{head}
	for _, r := range g.Rows {
		var row []string
		for _, v := range r.Values {
			row = append(row, cell(v))
		}
		for _, c := range r.Cells {
			if c == nil {
				row = append(row, "")
			} else {
				row = append(row, status(c.Status))
			}
		}
		rows = append(rows, row)
	}
	out := strings.TrimSpace("### "+prose(e.Name)+" "+code(strings.Join(g.Fixed, " "))) + "\n\n" + table(rows)
	if g.Hidden > 0 {
		out += view.Count(g.Hidden, "more row") + ", none worse than these.\n\n"
	}
	return out
}
