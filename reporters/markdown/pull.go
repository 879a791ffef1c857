package markdown

import (
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/view"
)

// PullRequest describes the fixes of one cause with their evidence, in at most 40,000 bytes. The issue's line is Markdown.
func PullRequest(fixes []record.Fix, issueLine, runURL string) string {
	const maxText = 40_000
	parts := []string{prose(view.FixReason(fixes[0])+".") + " " + issueLine + "\n\n"}
	var bisects []view.Answer
	for _, f := range fixes {
		ownFacts := slices.DeleteFunc(view.FixFacts(f), func(fact view.Fact) bool { return fact.Name == "because" })
		parts = append(parts, "### "+prose(view.FixTitle(f))+"\n\n"+facts(ownFacts), provenCells(f))
		isSame := func(a view.Answer) bool { return view.Headline(a.Bisect) == view.Headline(f.Bisect) }
		if f.Bisect != nil && !slices.ContainsFunc(bisects, isSame) {
			bisects = append(bisects, view.NewAnswer(f.Bisect))
		}
	}
	if len(bisects) > 0 {
		parts = append(parts, "### Evidence\n\n")
		if failure := bisects[0].Failure; failure != nil {
			parts = append(parts, block(failure.Cause), excerpt(*failure))
		}
		parts = append(parts, describeBisects(bisects, factsBesideTheEdit))
	}
	if runURL != "" {
		parts = append(parts, "The logs are with "+link("the workflow's run", runURL)+".\n\n")
	}
	return Fit(parts, maxText)
}

func factsBesideTheEdit(a view.Answer) []view.Fact {
	return slices.DeleteFunc(view.BisectFacts(a.Bisect), func(f view.Fact) bool { return f.Name == "to go green" })
}

func provenCells(f record.Fix) string {
	summary := "The cells that passed"
	if f.Edit.Action == record.Exclude {
		summary = "The cells that it takes out"
	}
	return details(summary, block(strings.Join(view.First(f.Cells, maxListed), "\n"))+more(len(f.Cells), "cell"))
}
