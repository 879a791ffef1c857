package github

import (
	"context"
	"errors"
	"fmt"
	"slices"

	gh "github.com/google/go-github/v60/github"

	"faultline/internal/matrix/edit"
	"faultline/internal/record"
	"faultline/reporters/internal/view"
)

// Each cause has one pull request that mends it, and later one that lifts its hold. They are found by their branches:
//
//	faultline/fix-HASH      open       it is kept up to date, until a person adds a commit
//	                        declined   the cause gets no other
//	                        merged     another edit for the cause goes to faultline/fix-HASH-2
//	                        withdrawn  Faultline closed it, and may open faultline/fix-HASH-2
//	faultline/lift-HASH     the same, for the versions that were held
//
// Nothing here merges, reopens or forces.

const (
	branchPrefix = "faultline/"
	maxNewPulls  = 10
)

var errCannotPropose = errors.New("GITHUB_TOKEN needs `contents: write` and `pull-requests: write`, " +
	"and the repository's settings must let Actions create pull requests")

// Propose keeps a pull request for each of the proven fixes, which app.Project.Proven lists, and notes its number in them.
// It makes the edits in the default branch's matrix file, whatever the local one has.
func Propose(ctx context.Context, fixes *record.Fixes, o Options) error {
	return part("the pull requests", newPublisher(nil, o).propose(ctx, fixes))
}

// proposer brings the pull requests into line with the proven fixes.
type proposer struct {
	*api
	fixes  *record.Fixes
	base   baseFile
	issues []*filed
	opened int
}

func (p *publisher) propose(ctx context.Context, fixes *record.Fixes) error {
	if e := readEvent(p.Getenv); e.proposed || e.sideRef != "" {
		p.say("this is not the default branch, so pull requests are left alone")
		return nil
	}
	p.pace.forbidden = errCannotPropose
	a, err := p.newAPI()
	if err != nil {
		return err
	}
	pr := &proposer{api: a, fixes: fixes}
	if pr.base, err = a.readBase(ctx, fixes); err != nil {
		return err
	}
	issues, err := a.listIssues(ctx)
	if err != nil {
		p.say("the issues cannot be read, so no pull request links to one: %v", err)
	}
	pr.issues = ours(issues)

	proposals := pr.proposals()
	if len(proposals) == 0 {
		p.say("%s needs no edit that `fix` has proven", pr.base.branch)
	}
	var errs []error
	for _, proposal := range proposals {
		err := pr.sendProposal(ctx, proposal)
		if err != nil && !errors.Is(err, errRejected) {
			return errors.Join(append(errs, err)...)
		}
		errs = append(errs, err)
	}
	return errors.Join(append(errs, pr.withdrawOthers(ctx, proposals))...)
}

// proposals groups the proven fixes that the default branch lacks.
func (p *proposer) proposals() (all []*proposal) {
	for i := range p.fixes.Fixes {
		f := &p.fixes.Fixes[i]
		if f.Status != record.FixProven || edit.IsMade(p.fixes.File, p.base.text, *f) {
			continue
		}
		branch := branchOf(p.fixes.Path, *f)
		at := slices.IndexFunc(all, func(have *proposal) bool { return have.branch == branch })
		if at < 0 {
			at = len(all)
			all = append(all, &proposal{branch: branch})
		}
		all[at].fixes = append(all[at].fixes, f)
	}
	return all
}

// send finds a proposal's pull request, or the first of its branches that never had one.
func (p *proposer) sendProposal(ctx context.Context, proposal *proposal) error {
	for try := 1; ; try++ {
		branch := proposal.branch
		if try > 1 {
			branch += fmt.Sprintf("-%d", try)
		}
		pull, err := p.pullFrom(ctx, branch)
		if err != nil {
			return err
		}
		if pull == nil {
			return p.open(ctx, proposal, branch)
		}
		known, _ := parsePullBody(pull.GetBody())
		isMerged := pull.MergedAt != nil
		switch {
		case pull.GetState() == "open":
			proposal.noteNumber(pull.GetNumber())
			return p.refresh(ctx, proposal, pull)
		case isMerged && known.Edits == proposal.hashOfEdits():
			p.say("#%d made this edit and it was taken out again, so it is not sent: %s", pull.GetNumber(), proposal.title())
			return nil
		case !isMerged && !known.Withdrawn && proposal.isAbout(known.pullMarker):
			p.say("#%d was declined, so this is not sent: %s", pull.GetNumber(), proposal.title())
			return nil
		}
	}
}

func (p *proposer) open(ctx context.Context, proposal *proposal, branch string) error {
	if p.opened == maxNewPulls {
		p.say("this waits for a later run, after %s in this one: %s", view.Count(maxNewPulls, "new pull request"), proposal.title())
		return nil
	}
	if pushed, err := p.push(ctx, proposal, branch); !pushed {
		return err
	}
	p.opened++
	number, err := p.createPull(ctx, branch, p.base.branch, proposal.title(), p.describe(proposal, pullBody{}).String())
	proposal.noteNumber(number)
	return err
}

// refresh changes an open pull request only for another edit, or because the file has changed under it and may conflict.
func (p *proposer) refresh(ctx context.Context, proposal *proposal, pull *gh.PullRequest) error {
	old, isOurs := parsePullBody(pull.GetBody())
	body := p.describe(proposal, old)
	isCurrent := old.Edits == body.Edits && old.Base == body.Base
	if !isOurs || isCurrent {
		p.say("pull request #%d is unchanged", pull.GetNumber())
		return nil
	}
	if pushed, err := p.push(ctx, proposal, pull.GetHead().GetRef()); !pushed {
		return err
	}
	change := &gh.PullRequest{Body: new(body.String())}
	if shortHash(pull.GetTitle()) == old.Title { // a title that a person wrote stays
		change.Title = new(proposal.title())
	}
	return p.editPull(ctx, pull.GetNumber(), "update", change)
}

// push makes a branch have the default branch's files with a proposal's edits. It reports whether it does now.
func (p *proposer) push(ctx context.Context, proposal *proposal, branch string) (bool, error) {
	text := p.base.text
	for _, f := range proposal.fixes {
		edited, err := edit.Apply(p.fixes.File, text, *f)
		if err != nil {
			return false, fmt.Errorf("%w: %s cannot take %q: %w", errRejected, p.base.branch, view.FixTitle(*f), err)
		}
		text = edited
	}
	head, err := p.headOf(ctx, branch)
	if err != nil {
		return false, err
	}
	if head != nil && !isOurCommit(head) {
		p.say("the branch %s has a person's commit, so it is left alone", branch)
		return false, nil
	}
	err = p.commit(ctx, fileChange{base: p.base, branch: branch, head: head, text: text, message: proposal.message()})
	return err == nil, err
}
