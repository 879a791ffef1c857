package github

import (
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// An issue is found by its cause's signature. The first release filed one issue for each signature of scheme 1,
// which may stand for several of today's causes: it kept one failure of a cell, and gave all time-outs one
// signature. Such an issue goes to one of them and covers the others, so that an upgrade files nothing. They get
// issues of their own once it is closed as completed.

// matchIssues returns each cause's issue, or nil.
func matchIssues(causes []view.Cause, issues []*filed) []*filed {
	bySignature := map[string]*filed{}
	for _, f := range slices.Backward(issues) { // so that the first of several wins
		bySignature[f.body.Signature] = f
	}
	matched := make([]*filed, len(causes))
	taken := map[*filed]bool{}
	for i, c := range causes {
		matched[i] = bySignature[c.Failure.CauseID()]
		taken[matched[i]] = true
	}
	for _, f := range issues {
		if taken[f] || bySignature[f.body.Signature] != f {
			continue
		}
		var heirs []int
		for i, c := range causes {
			if matched[i] == nil && f.wasAbout(c) {
				heirs = append(heirs, i)
			}
		}
		if len(heirs) == 0 {
			continue
		}
		// The issue's culprit, if it has one, is that of the cause which has the stored bisect.
		first := max(0, slices.IndexFunc(heirs, func(i int) bool { return hasEarlierBisect(causes[i]) }))
		matched[heirs[first]] = f
		for _, i := range slices.Delete(heirs, first, first+1) {
			f.body.Covers = append(f.body.Covers, causes[i].Failure.CauseID())
		}
	}
	return matched
}

func hasEarlierBisect(c view.Cause) bool {
	return slices.ContainsFunc(c.Bisects, func(a view.Answer) bool { return a.Cached })
}

// wasAbout reports whether the issue was filed for this cause under another of its signatures, in its example.
func (f *filed) wasAbout(c view.Cause) bool {
	return slices.ContainsFunc(c.Cells, func(cell *record.Cell) bool {
		if !cell.HasCause(f.body.Signature) {
			return false
		}
		return slices.Contains(f.body.marker.Cells, shortHash(cell.ID)) || strings.Contains(f.body.Issue.Cells, "`"+cell.Example)
	})
}

// covers reports whether the issue stands for a cause besides its own.
func (f *filed) covers(c view.Cause) bool {
	if !f.open() && !f.declined() {
		return false
	}
	if slices.Contains(f.body.Covers, c.Failure.CauseID()) {
		return true
	}
	isOwn := func(failure record.Failure) bool {
		return failure.Behind == "" || failure.Behind != f.body.Signature && failure.Behind != f.body.Earlier
	}
	return !slices.ContainsFunc(c.Cells, func(cell *record.Cell) bool { return slices.ContainsFunc(cell.AllFailures(), isOwn) })
}

// isClearedIn reports whether a cell that was tested shows that the issue's cause is gone from it.
func (b body) isClearedIn(c *record.Cell) bool {
	if !c.Status.Fails() {
		return true
	}
	if c.HasCause(b.Signature) {
		return false
	}
	isOurs := func(f record.Fixed) bool { return f.Signature == b.Signature || f.Signature == b.Earlier }
	if c.Past != nil && slices.ContainsFunc(c.Past.Fixed, isOurs) {
		return true
	}
	// The history tells of a fix once, perhaps on a night when GitHub could not be reached.
	results := c.Results()
	return len(b.Tests) > 0 && !slices.ContainsFunc(b.Tests, func(t trackedTest) bool {
		return !results.Passed(&record.Failure{Test: t.Name, InTest: true, Stage: t.Stage, Among: t.Among})
	})
}

// trackedTests returns a few of the cause's tests, for its issue to remember.
func trackedTests(c view.Cause) []trackedTest {
	const maxTests, maxName = 5, 300
	var tests []trackedTest
	for _, f := range c.Tests() {
		if id := record.TestID(f.Test); len(id) <= maxName && text.Line(id) == id {
			tests = append(tests, trackedTest{Name: id, Stage: f.Stage, Among: f.Among})
		}
	}
	slices.SortFunc(tests, func(a, b trackedTest) int { return strings.Compare(a.Name, b.Name) })
	return view.First(tests, maxTests)
}
