package github

import (
	"context"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"faultline/internal/matrix"
	"faultline/internal/matrix/edit"
	"faultline/internal/record"
)

// withdrawOthers closes the open pull requests that are known to be of no more use. That the state folder has no proof of
// one shows nothing, since that folder may have been lost, or may be a colleague's.
func (p *proposer) withdrawOthers(ctx context.Context, wanted []*proposal) error {
	pulls, err := p.listPulls(ctx, gh.PullRequestListOptions{State: "open"})
	if err != nil {
		return err
	}
	for _, pull := range pulls {
		branch := pull.GetHead().GetRef()
		isWanted := slices.ContainsFunc(wanted, func(w *proposal) bool { return strings.HasPrefix(branch, w.branch) })
		body, isOurs := p.bodyOf(pull)
		if isWanted || !isOurs {
			continue
		}
		if reason := p.whyWithdraw(branch, body.pullMarker); reason != "" {
			if err := p.withdraw(ctx, pull, body, reason); err != nil {
				return err
			}
		}
	}
	return nil
}

// bodyOf reports whether a pull request is Faultline's, for this matrix file. One that a person has reopened is theirs.
func (p *proposer) bodyOf(pull *gh.PullRequest) (pullBody, bool) {
	head := pull.GetHead()
	isFork := !strings.EqualFold(head.GetRepo().GetFullName(), p.owner+"/"+p.repo)
	if isFork || !strings.HasPrefix(head.GetRef(), branchPrefix) {
		return pullBody{}, false
	}
	body, _ := parsePullBody(pull.GetBody())
	return body, body.File == shortHash(p.fixes.Path) && !body.Withdrawn
}

func (p *proposer) whyWithdraw(branch string, m pullMarker) string {
	for _, f := range p.fixes.Fixes {
		switch {
		case !strings.HasPrefix(branch, branchOf(p.fixes.Path, f)):
		case f.Status == record.FixFailed:
			return "A cell now fails with this edit."
		case edit.IsMade(p.fixes.File, p.base.text, f):
			return "The default branch has this edit already."
		}
	}
	if len(m.Holds) > 0 {
		return p.whyKeepHolds(m.Holds)
	}
	if issue := p.issueOf(m.Signature); issue != nil && !issue.open() && len(issue.body.marker.Cells) == 0 {
		return "The failure is gone without this edit."
	}
	return ""
}

func (p *proposer) whyKeepHolds(lifted []string) string {
	isLifted := func(h record.HeldVersion) bool { return slices.Contains(lifted, shortHash(h.Key())) }
	if slices.ContainsFunc(p.fixes.Holds, func(h record.HeldVersion) bool { return isLifted(h) && h.Status == record.HoldNeeded }) {
		return "The newest release fails again, so the hold is still needed."
	}
	file, err := matrix.Parse(p.fixes.File, p.base.text)
	if err != nil {
		return ""
	}
	for _, example := range file.Examples {
		if slices.ContainsFunc(example.Holds, func(h matrix.Hold) bool { return isLifted(h.Record(example.Name)) }) {
			return ""
		}
	}
	return "The default branch no longer has this hold."
}

func (p *proposer) withdraw(ctx context.Context, pull *gh.PullRequest, body pullBody, reason string) error {
	head, err := p.headOf(ctx, pull.GetHead().GetRef())
	if err != nil || head == nil || !isOurCommit(head) {
		return err
	}
	body.Withdrawn = true
	if err := p.editPull(ctx, pull.GetNumber(), "close", &gh.PullRequest{State: new("closed"), Body: new(body.String())}); err != nil {
		return err
	}
	return p.createComment(ctx, pull.GetNumber(), reason)
}
