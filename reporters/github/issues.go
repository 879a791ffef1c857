package github

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"faultline/internal/record"
	"faultline/reporters/internal/view"
	"faultline/reporters/markdown"
)

// A night on which everything breaks must not bury the tracker.
const maxNewIssues = 10

// filed is one of Faultline's issues.
type filed struct {
	*gh.Issue
	body body
}

func (f *filed) open() bool { return f.GetState() != "closed" }

// declined reports whether someone closed the issue for good.
func (f *filed) declined() bool {
	reason := f.GetStateReason()
	return !f.open() && (reason == "not_planned" || reason == "duplicate")
}

// tracker brings the issues into line with one run.
type tracker struct {
	*api
	tested map[string]*record.Cell // by the hash of the ID
}

func (p *publisher) issues(ctx context.Context, a *api) error {
	list, err := a.listIssues(ctx)
	if err != nil {
		return err
	}
	t := newTracker(a)
	issues := ours(list)
	causes := projectCauses(p.run)
	var steps []func() error
	var unfiled int
	shown := map[string]bool{} // the signatures of the issues whose causes this run has
	for i, f := range matchIssues(causes, issues) {
		c := causes[i]
		gates := c.Status == record.Failed || c.Status == record.Flaky && p.run.Strict && !c.Failure.Allowed
		switch {
		case f != nil:
			shown[f.body.Signature] = true
			if f.open() || gates {
				steps = append(steps, func() error { return t.update(ctx, f, c) })
			}
		case gates && !slices.ContainsFunc(issues, func(other *filed) bool { return other.covers(c) }):
			unfiled++
			if unfiled <= maxNewIssues {
				steps = append(steps, func() error { return t.file(ctx, c) })
			}
		}
	}
	for _, f := range issues {
		if !shown[f.body.Signature] {
			steps = append(steps, func() error { return t.settle(ctx, f) })
		}
	}
	var errs []error
	for _, step := range steps {
		if err := step(); err != nil {
			errs = append(errs, err)
			if !errors.Is(err, errRejected) {
				break
			}
		}
	}
	if unfiled > maxNewIssues {
		p.say("%d more causes are in the summary, and get their issues from later runs", unfiled-maxNewIssues)
	}
	return errors.Join(errs...)
}

// projectCauses leaves out the infrastructure's errors. They are no fault of the project, and no sign that a fault
// is still there.
func projectCauses(run *record.Run) []view.Cause {
	all, _ := view.Causes(run)
	var causes []view.Cause
	for _, c := range all {
		c.Cells = slices.DeleteFunc(c.Cells, func(c *record.Cell) bool { return c.Status == record.Error })
		if len(c.Cells) > 0 {
			c.Status = c.Cells[0].Status
			c.Failure = *c.Cells[0].Failure
			causes = append(causes, c)
		}
	}
	return causes
}

func newTracker(a *api) tracker {
	t := tracker{a, map[string]*record.Cell{}}
	for i := range a.run.Cells {
		c := &a.run.Cells[i]
		// A pass on the last green versions fixes nothing.
		if tested := c.Status.Passes() || c.Status.Fails(); tested && !a.run.LastGreen {
			t.tested[shortHash(c.ID)] = c
		}
	}
	return t
}

// ours picks the issues that have a marker: the open ones first, then the oldest.
func ours(list []*gh.Issue) []*filed {
	var open, closed []*filed
	slices.SortFunc(list, func(a, b *gh.Issue) int { return a.GetNumber() - b.GetNumber() })
	for _, issue := range list {
		b, ok := parseBody(issue.GetBody())
		if f := (&filed{issue, b}); ok && f.open() {
			open = append(open, f)
		} else if ok {
			closed = append(closed, f)
		}
	}
	return append(open, closed...)
}

func (t tracker) file(ctx context.Context, c view.Cause) error {
	b := t.describe(body{}, c)
	b.Title = shortHash(title(c))
	owners := t.noteOwners(&b, c)
	return t.createIssue(ctx, title(c), b.String(), owners)
}

// describe revises a body with what this run shows of its cause.
func (t tracker) describe(b body, c view.Cause) body {
	var failing []string
	for _, cell := range c.Cells {
		failing = append(failing, shortHash(cell.ID))
	}
	waiting := slices.DeleteFunc(t.unpassed(b), func(h string) bool { return slices.Contains(failing, h) })
	if b.Signature != c.Failure.CauseID() {
		b.Earlier = b.Signature
	}
	b.Signature = c.Failure.CauseID()
	b.marker.Cells = tracked(append(failing, waiting...))
	b.At = t.run.Started
	b.Tests = trackedTests(c)
	b.Failing = len(c.Tests())
	c.Bisects = b.noteCulprit(c)
	b.revise(markdown.NewIssue(t.run, c, len(waiting), t.runURL))
	return b
}

func (t tracker) unpassed(b body) []string {
	return slices.DeleteFunc(slices.Clone(b.marker.Cells), func(h string) bool { return t.tested[h] != nil && b.isClearedIn(t.tested[h]) })
}

// stale reports whether a later run has already spoken, as when an old workflow is run again.
func (t tracker) stale(f *filed) bool {
	return !t.run.Started.IsZero() && t.run.Started.Before(f.body.At)
}

// update deals with an issue whose failure this run shows.
func (t tracker) update(ctx context.Context, f *filed, c view.Cause) error {
	if t.stale(f) || f.declined() {
		return nil
	}
	old := f.body
	verb := "update"
	change := gh.IssueRequest{}
	var news []string
	if !f.open() {
		verb = "reopen"
		change.State = gh.String("open")
		news = []string{"This still fails."}
		old.marker.Cells = nil
		if len(f.body.marker.Cells) == 0 {
			// It was fixed, so the old culprit says nothing of this time.
			old = body{marker: marker{Title: old.Title}, rest: old.rest}
			news = []string{"The failure is back."}
		}
	}
	b := t.describe(old, c)
	joined := slices.DeleteFunc(slices.Clone(c.Cells), func(cell *record.Cell) bool {
		h := shortHash(cell.ID)
		return slices.Contains(old.marker.Cells, h) || !slices.Contains(b.marker.Cells, h)
	})
	if f.open() && len(joined) > 0 {
		news = append(news, "The failure has spread to "+view.Count(len(joined), "more cell")+".")
	}
	if f.open() && old.Failing > 0 && b.Failing > old.Failing {
		news = append(news, "It now fails "+view.Count(b.Failing, "test")+".")
	}
	named := b.marker.Culprit != old.marker.Culprit
	if named {
		news = append(news, cmp.Or(culprit(c), "The culprit that was named no longer holds")+".")
	}
	sameExtent := slices.Equal(b.marker.Cells, old.marker.Cells) && slices.Equal(b.Tests, old.Tests) && b.Failing == old.Failing
	sameAnswer := b.Signature == old.Signature && b.hasSameAnswer(old)
	owners := t.noteOwners(&b, c)
	if err := t.assign(ctx, f.GetNumber(), owners); err != nil {
		return err
	}
	if len(news)+len(owners) == 0 && sameExtent && sameAnswer {
		t.say("issue #%d is unchanged", f.GetNumber())
		return nil
	}
	// A title that a person wrote stays.
	if (named || b.marker.Culprit == "") && shortHash(f.GetTitle()) == old.Title {
		change.Title = gh.String(title(c))
		b.Title = shortHash(title(c))
	}
	change.Body = gh.String(b.String())
	// The edit goes first: were it to fail after the comment, the next run would comment again.
	if err := t.editIssue(ctx, f.GetNumber(), verb, change); err != nil || len(news) == 0 {
		return err
	}
	return t.createComment(ctx, f.GetNumber(), markdown.Comment(t.run, strings.Join(news, " "), joined, t.runURL))
}

// settle deals with an issue whose failure this run does not show. A cell that was left out, has no verdict or
// did not get as far may still have it.
func (t tracker) settle(ctx context.Context, f *filed) error {
	b := f.body
	b.marker.Cells = t.unpassed(b)
	b.At = t.run.Started
	if t.stale(f) || len(b.marker.Cells) == len(f.body.marker.Cells) {
		return nil
	}
	change := gh.IssueRequest{Body: gh.String(b.String())}
	if len(b.marker.Cells) > 0 || !f.open() {
		return t.editIssue(ctx, f.GetNumber(), "note the cells that pass in", change)
	}
	change.State = gh.String("closed")
	change.StateReason = gh.String("completed")
	if err := t.editIssue(ctx, f.GetNumber(), "close", change); err != nil {
		return err
	}
	var fixed []*record.Cell
	for _, h := range f.body.marker.Cells {
		fixed = append(fixed, t.tested[h])
	}
	slices.SortFunc(fixed, func(a, b *record.Cell) int { return strings.Compare(a.ID, b.ID) })
	sentence := "Fixed: every affected cell has run and passed."
	if slices.ContainsFunc(fixed, func(c *record.Cell) bool { return c.Status.Fails() }) {
		sentence = "Fixed: every affected cell has run without this failure, though some have others."
	}
	return t.createComment(ctx, f.GetNumber(), markdown.Comment(t.run, sentence, fixed, t.runURL))
}
