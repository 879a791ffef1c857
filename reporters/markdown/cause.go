package markdown

import (
	"cmp"
	"fmt"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/advice"
	"faultline/reporters/internal/view"
)

// Issue is the body of an issue about one cause, in sections that can be replaced one by one. A section of which
// the run knows nothing is "". Without Upstream, they take at most 40,000 bytes.
type Issue struct{ Cause, Culprit, Upstream, Changes, Cells string }

// NewIssue describes a cause. It says that `waiting` more cells had the failure and have not passed since.
func NewIssue(run *record.Run, c view.Cause, waiting int, runURL string) Issue {
	const maxSection = 10_000
	titled := func(title, body string) string {
		if body == "" {
			return ""
		}
		return Fit([]string{title, body}, maxSection)
	}
	intro := fmt.Sprintf("**%s,** in %s.\n\n", prose(c.Title()), runLink(run, runURL))
	affected := []string{"### Affected cells\n\n", repro(run, c), cells(run, c.Cells)}
	if waiting > 0 {
		affected = append(affected, fmt.Sprintf("Besides these, %s had this failure and cannot yet be said to pass.\n\n", view.Count(waiting, "cell")))
	}
	return Issue{
		Cause:    Fit(append(append([]string{intro}, what(c)...), excerpt(c.Failure)), maxSection),
		Culprit:  titled("### Culprit\n\n", lastingCulprit(c.Bisects)),
		Upstream: Fit(upstreamReports(run, c), 2*maxSection),
		Changes:  titled("", changes(c.Changes)),
		Cells:    Fit(affected, maxSection),
	}
}

// Comment says a sentence about a run, and lists the cells that it concerns.
func Comment(run *record.Run, sentence string, concerned []*record.Cell, runURL string) string {
	parts := []string{prose(sentence) + " See " + runLink(run, runURL) + ".\n\n"}
	if len(concerned) > 0 {
		parts = append(parts, cells(run, concerned))
	}
	return Fit(parts, 20_000)
}

func runLink(run *record.Run, runURL string) string {
	name := strings.TrimSpace("run " + code(run.ID))
	if runURL == "" {
		return name
	}
	return link(name, runURL)
}

func what(c view.Cause) []string { return []string{block(c.Failure.Cause), facts(c.Facts())} }

func excerpt(f record.Failure) string {
	if len(f.Excerpt) == 0 {
		return ""
	}
	return details("From the log", block(f.Excerpt...))
}

func repro(run *record.Run, c view.Cause) string {
	command, omitted := advice.Repro(run, c.Cells[0], advice.MaxLock)
	text := "To reproduce, in a checkout of the project:\n\n" + commandBlock(command, advice.MaxLock+maxText)
	if omitted > 0 {
		text += "Note that " + prose(view.OmittedNote(omitted)) + ".\n\n"
	}
	return text
}

// maxCommand leaves room for both of a bisect's commands in one section of an issue.
const maxCommand = 3000

func facts(facts []view.Fact) string {
	var list, blocks strings.Builder
	for _, f := range view.First(facts, maxListed) {
		name := "**" + strings.ToUpper(f.Name[:1]) + f.Name[1:] + ":**"
		switch {
		case f.Command:
			blocks.WriteString(name + "\n\n" + commandBlock(f.Text, maxCommand))
		case f.Block:
			blocks.WriteString(name + "\n\n" + block(f.Text))
		case f.URL != "":
			list.WriteString("- " + name + " " + link(code(f.Text), f.URL) + "\n")
		case f.Code:
			list.WriteString("- " + name + " " + code(f.Text) + "\n")
		default:
			list.WriteString("- " + name + " " + prose(f.Text) + "\n")
		}
	}
	if list.Len() > 0 {
		list.WriteString("\n")
	}
	return list.String() + blocks.String()
}

// lastingCulprit describes the bisects for an issue. It always names the cells that they explain, since the text
// stays when other cells join the issue.
func lastingCulprit(answers []view.Answer) string {
	return describeBisects(answers, func(a view.Answer) []view.Fact {
		return append([]view.Fact{a.Extent()}, view.BisectFacts(a.Bisect)...)
	})
}

func culprit(answers []view.Answer) string { return describeBisects(answers, view.Answer.Facts) }

func describeBisects(answers []view.Answer, factsOf func(view.Answer) []view.Fact) string {
	const maxBisects = 5
	var out strings.Builder
	for _, a := range view.First(answers, maxBisects) {
		fmt.Fprintf(&out, "**%s** (%s)\n\n", prose(a.Headline()), view.Effort(a.Bisect))
		var lines []string
		for _, l := range view.Lines(a.Bisect) {
			line := l.Name + ":"
			for i, s := range l.Stops {
				if i > 0 {
					line += " ─"
				}
				if len(line) > 110 {
					lines = append(lines, line)
					line = "   "
				}
				line += " " + s.String()
			}
			lines = append(lines, line)
		}
		if len(lines) > 0 {
			out.WriteString(block(lines...))
		}
		out.WriteString(facts(factsOf(a)))
	}
	if n := len(answers) - maxBisects; n > 0 {
		out.WriteString("And " + view.Count(n, "more bisect") + ", which the JSON result lists.\n\n")
	}
	return out.String()
}

func changes(changes []record.Change) string {
	if len(changes) == 0 {
		return ""
	}
	rows := [][]string{{"changed since the last green", "from", "to"}}
	for _, c := range view.First(changes, maxListed) {
		from, to := view.Sides(c)
		rows = append(rows, []string{cell(view.ChangeName(c)), cmp.Or(cell(from), "none"), cmp.Or(cell(to), "none")})
	}
	return table(rows) + more(len(changes), "change")
}

func cells(run *record.Run, cells []*record.Cell) string {
	rows := [][]string{{"cell", "status", "id"}}
	for _, c := range view.First(cells, maxListed) {
		rows = append(rows, []string{cell(view.Label(run.Axes, c)), status(c.Status), cell(c.ID)})
	}
	return table(rows) + more(len(cells), "cell")
}

func more(total int, noun string) string {
	if total <= maxListed {
		return ""
	}
	return "And " + view.Count(total-maxListed, "more "+noun) + ".\n\n"
}
