package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"faultline/internal/record"
	"faultline/reporters/advice"
)

// Holds says of each of a run's holds how old it is, and whether it is still needed.
func Holds(run *record.Run) (lines []string) {
	for _, h := range run.Holds {
		line := fmt.Sprintf("%s holds %s at %s", h.Example, heldName(h), Short(h.At))
		if days := int(run.Started.Sub(h.Since) / (24 * time.Hour)); !h.Since.IsZero() && days > 0 {
			line += ", for " + Count(days, "day")
		} else if !h.Since.IsZero() {
			line += ", since today"
		}
		lines = append(lines, line+": "+holdStatus(h))
	}
	return lines
}

func heldName(h record.HeldVersion) string {
	if h.Value != "" {
		return h.Name + "=" + h.Value
	}
	return h.Name
}

func holdStatus(h record.HeldVersion) string {
	switch {
	case h.Status == record.HoldLiftable:
		return "liftable, " + mended(h) + "; `fix` takes it out"
	case h.Status == record.HoldNeeded && h.Tried != "":
		return "needed, " + Short(h.Tried) + " fails"
	case h.Note != "":
		return string(h.Status) + ", " + h.Note
	}
	return string(h.Status)
}

func mended(h record.HeldVersion) string {
	switch {
	case h.FixedIn != "":
		return "fixed in " + Short(h.FixedIn)
	case h.Tried != "":
		return Short(h.Tried) + " passes"
	}
	return "the cells pass without it"
}

// FixTitle says what an edit does, as a person would title it.
func FixTitle(f record.Fix) string {
	var terms []string
	for _, t := range f.Edit.Terms {
		switch values := list(t.Values); f.Edit.Action { //nolint:exhaustive // the rest have no terms
		case record.Lift:
			terms = append(terms, t.Axis)
		case record.Exclude:
			terms = append(terms, t.Axis+" "+values)
		default:
			terms = append(terms, t.Axis+" at "+values)
		}
	}
	what := strings.Join(terms, " and ") + " in " + f.Edit.Example
	switch f.Edit.Action {
	case record.HoldPackages, record.PinValues:
		return "Hold " + what
	case record.Exclude:
		return "Exclude " + strings.Join(terms, " with ") + " from " + f.Edit.Example
	case record.Lift:
		return "Lift the hold of " + what
	case record.Revert:
		return "Revert " + Short(f.Edit.Target)
	case record.PinImage:
		return "Pin the image of " + f.Edit.Example
	}
	return "Edit " + f.Edit.Example
}

// FixesTitle is FixTitle for the edits of one cause in several examples.
func FixesTitle(fixes []record.Fix) string {
	var examples []string
	for _, f := range fixes {
		examples = append(examples, f.Edit.Example)
	}
	all := fixes[0]
	all.Edit.Example = andOthers(examples)
	if slices.ContainsFunc(fixes, func(f record.Fix) bool { return !f.Makes(f.Edit.Example, all.Edit) }) {
		return FixTitle(fixes[0]) + ", with " + Count(len(fixes)-1, "more edit")
	}
	return FixTitle(all)
}

// FixReason says why an edit is made.
func FixReason(f record.Fix) string {
	if f.Bisect != nil {
		return Headline(f.Bisect)
	}
	if len(f.Holds) > 0 {
		return "The hold is no longer needed: " + mended(f.Holds[0])
	}
	return ""
}

// FixFacts gives an edit's reason, its lines and its proof.
func FixFacts(f record.Fix) []Fact {
	all := []Fact{{Name: "because", Text: FixReason(f)}, editFact(f), {Name: "proof", Text: proof(f)}, {Name: "not made", Text: f.Reason}}
	for _, other := range f.With {
		all = append(all, Fact{Name: "tried together with", Text: FixTitle(record.Fix{Edit: other})})
	}
	if f.Status != record.FixFailed {
		all = append(all, Fact{Name: "for users", Text: strings.Join(advice.OwnFiles(f.Edit), "\n"), Block: true})
	}
	return facts(all...)
}

func editFact(f record.Fix) Fact {
	if f.Status == record.FixAdvised {
		return Fact{Name: "to go green", Text: advice.Fill(record.Bisect{Edit: &f.Edit}).Remedy, Block: true}
	}
	if len(f.Entries) == 0 {
		return Fact{}
	}
	lines := fmt.Sprintf("%s:  # in examples.%s\n  - %s", f.Edit.Action, f.Edit.Example, strings.Join(f.Entries, "\n  - "))
	return Fact{Name: "edit", Text: lines, Block: true}
}

func proof(f record.Fix) string {
	switch {
	case f.Status != record.FixProven:
		return ""
	case f.Edit.Action == record.Exclude:
		return "it takes out " + Count(len(f.Cells), "failing cell") + ", and none that passes"
	}
	sentence := fmt.Sprintf("%s passed with this edit, in run %s", Count(len(f.Cells), "cell"), f.Run)
	if f.Commit != "" {
		sentence += ", on commit " + Short(f.Commit)
	}
	return sentence
}
