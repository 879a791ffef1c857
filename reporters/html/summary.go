package html

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/advice"
	"faultline/reporters/internal/view"
)

// maxInSummary is how many causes the top of the page explains. It only names the others.
const maxInSummary = 4

// summary is the top of the page: what is new, why, and what to do.
type summary struct {
	Items     []item
	Rest      []cause
	NoVerdict []view.Untested
	Liftable  []string
}

type item struct {
	cause
	Alike  shortened[cause] // the other causes that have the same culprit and the same edit
	Why    []string
	Advice string
	ToCopy []string // what Advice speaks of
}

// saysTheSame reports whether one entry can stand for both.
func (a item) saysTheSame(b item) bool {
	if len(a.Bisects) == 0 || a.Title() != b.Title() || !slices.Equal(a.Tags(), b.Tags()) {
		return false
	}
	return slices.Equal(a.Why, b.Why) && a.Advice == b.Advice && slices.Equal(a.ToCopy, b.ToCopy)
}

// verdict is view.Verdict, but that a run which passes with failures says so.
func verdict(run *record.Run, causes []view.Cause) (string, record.Status) {
	word, look := view.Verdict(run)
	if run.Verdict() != record.Green {
		return word, look
	}
	var news, known, flaky []view.Cause
	for _, c := range causes {
		switch {
		case c.Status == record.Flaky:
			flaky = append(flaky, c)
		case c.Status == record.Allowed && c.IsNew():
			news = append(news, c)
		case c.Status == record.Allowed:
			known = append(known, c)
		}
	}
	switch {
	case len(news) == 1:
		return fmt.Sprintf("%s, with a new %s that is allowed", word, line(nameOfKind(news[0].Failure.Kind))), record.Allowed
	case len(news) > 1:
		return fmt.Sprintf("%s, with %d new failures that are allowed", word, len(news)), record.Allowed
	case len(flaky) > 0:
		return word + ", with " + view.Count(len(flaky), "flaky failure"), record.Flaky
	case len(known) > 0:
		return word + ", with " + view.Count(len(known), "allowed failure"), look
	}
	return word, look
}

func nameOfKind(kind record.Kind) string {
	if kind == record.Unknown {
		return "failure"
	}
	return string(kind)
}

func newSummary(m *model) summary {
	var s summary
	for _, c := range m.Causes {
		next := item{cause: c, Why: why(c)}
		next.Advice, next.ToCopy = nextStep(c)
		switch i := slices.IndexFunc(s.Items, next.saysTheSame); {
		case i >= 0 && len(s.Items[i].Alike.First) < maxInSummary:
			s.Items[i].Alike.First = append(s.Items[i].Alike.First, c)
		case i >= 0:
			s.Items[i].Alike.More++
		case len(s.Items) < maxInSummary:
			s.Items = append(s.Items, next)
		default:
			s.Rest = append(s.Rest, c)
		}
	}
	for _, u := range view.First(m.Untested.First, maxInSummary) {
		if u.Status == record.Error {
			s.NoVerdict = append(s.NoVerdict, u)
		}
	}
	for i, hold := range m.Holds.First {
		if m.Run.Holds[i].Status == record.HoldLiftable {
			s.Liftable = append(s.Liftable, hold)
		}
	}
	return s
}

// why gives the bisects' answers, or else the best that is known without one.
func why(c cause) (lines []string) {
	const shown = 3
	for _, b := range view.First(c.Bisects, shown) {
		lines = append(lines, b.Headline())
	}
	if len(lines) > 0 {
		return lines
	}
	var changes []string
	for _, change := range view.First(c.Changes, shown) {
		changes = append(changes, view.Change(change))
	}
	if more := len(c.Changes) - shown; more > 0 {
		changes = append(changes, fmt.Sprintf("and %d more", more))
	}
	switch {
	case c.Status == record.Flaky:
		return []string{"It went away on a retry."}
	case c.Status == record.Error:
		return []string{"The infrastructure failed, so this says nothing of the project."}
	case len(changes) > 0:
		return []string{"Not bisected. Changed since the last green: " + strings.Join(changes, "; ")}
	case len(c.Conditions) > 0:
		return []string{"Not bisected. It shows when " + strings.Join(view.First(c.Conditions, shown), ", or when ")}
	}
	return []string{"Not bisected."}
}

// nextStep says what to do about a cause.
func nextStep(c cause) (sentence string, toCopy []string) {
	isEdit := false
	for _, b := range c.Bisects {
		if remedy := advice.Fill(*b.Bisect).Remedy; remedy != "" && !slices.Contains(toCopy, remedy) {
			toCopy = append(toCopy, remedy)
			isEdit = isEdit || b.Edit != nil && slices.Contains(madeByFix, b.Edit.Action)
		}
	}
	repro := []string{c.Repro[0].Text}
	switch {
	case c.Status == record.Allowed && c.IsNew():
		return fmt.Sprintf("Check that the rule which allows it (%s) was meant for this failure. To reproduce it:", reasonOf(c)), repro
	case c.Status == record.Allowed:
		return fmt.Sprintf("Nothing, while a rule allows it (%s).", reasonOf(c)), nil
	case c.Status == record.Error:
		return strings.TrimSpace(c.Failure.Hint + " Then run the job again."), nil
	case isEdit:
		return "To go green, let “faultline fix” make an edit and prove it, or edit the matrix file yourself:", toCopy
	case len(toCopy) > 0:
		return "To go green:", toCopy
	}
	return strings.TrimSpace(c.Failure.Hint + " Reproduce it:"), repro
}

// madeByFix are the edits that `fix` writes into the matrix file.
var madeByFix = []record.Action{record.HoldPackages, record.PinValues, record.Exclude}

func reasonOf(c cause) string {
	if reason := c.Cells[0].Reason; reason != "" {
		return reason
	}
	return "it gives no reason"
}
