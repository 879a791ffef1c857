package markdown

import (
	"cmp"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/view"
)

// upstreamReports returns a folded report for each dependency that is to blame for a cause, to be pasted into that
// dependency's own tracker. It is in a code block, which GitHub gives a copy button, and so mentions nobody here.
func upstreamReports(run *record.Run, c view.Cause) (reports []string) {
	const maxReports = 3
	for _, a := range c.Bisects {
		if a.Outcome != record.Found || len(a.About) == 0 {
			continue
		}
		for _, culprit := range a.Culprits {
			if chain := innermost(culprit); hasUpstream(chain[len(chain)-1]) {
				report := upstreamReport(run, a, chain)
				ticks := fence(report, 3)
				reports = append(reports, details("A report to paste upstream", ticks+"markdown\n"+report+ticks+"\n\n"))
			}
		}
	}
	return view.First(reports, maxReports)
}

// innermost follows a culprit down to the deepest change inside it that probes have confirmed.
func innermost(c record.Culprit) []record.Culprit {
	if len(c.Because) != 1 || c.Because[0].Unconfirmed {
		return []record.Culprit{c}
	}
	return append([]record.Culprit{c}, innermost(c.Because[0])...)
}

func hasUpstream(c record.Culprit) bool { return c.Kind != record.ProjectChange && !c.Fix }

func upstreamReport(run *record.Run, a view.Answer, chain []record.Culprit) string {
	const maxExcerpt = 15
	culprit := chain[len(chain)-1]
	cell := a.About[max(0, slices.IndexFunc(a.About, func(c *record.Cell) bool { return c.ID == a.Cell }))]
	failure := cmp.Or(cell.Failure, a.Failure, &record.Failure{})
	errorLines := view.First(failure.Excerpt, maxExcerpt)
	if !slices.ContainsFunc(errorLines, func(line string) bool { return strings.Contains(line, failure.Cause) }) {
		errorLines = append([]string{failure.Cause}, errorLines...)
	}
	report := []string{
		"## Regression in " + prose(view.CulpritName(culprit)) + "\n\n",
		"A bisect of our tests led here (" + view.Effort(&record.Bisect{Probes: a.Probes, Confidence: a.Confidence}) + ").\n\n",
		"### Versions\n\n" + facts(view.UpstreamFacts(run, a.Bisect, chain, cell)),
		"### Error\n\n" + facts(slices.DeleteFunc(view.FailureFacts(*failure), isHint)) + block(errorLines...),
		"### To reproduce\n\n" + reproduction(run, a.Bisect, cell),
	}
	return strings.TrimRight(strings.Join(report, ""), "\n") + "\n"
}

func isHint(f view.Fact) bool { return f.Name == "hint" } // it is advice for this project

func reproduction(run *record.Run, b *record.Bisect, cell *record.Cell) string {
	sides := slices.DeleteFunc(view.BisectFacts(b), func(f view.Fact) bool { return f.Name != "last good" && f.Name != "first bad" })
	if len(sides) == 0 {
		return "In a checkout of our project, with Faultline:\n\n" + block(view.Repro(run, cell))
	}
	return "In a checkout of our project, with Faultline:\n\n" + facts(sides)
}
