package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v60/github"
)

func (a *api) listPulls(ctx context.Context, which gh.PullRequestListOptions) ([]*gh.PullRequest, error) {
	return pages(ctx, a, func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		which.ListOptions = page
		return a.client().PullRequests.List(ctx, a.owner, a.repo, &which)
	})
}

// pullFrom returns the open pull request of a branch, or else its newest, or nil.
func (a *api) pullFrom(ctx context.Context, branch string) (newest *gh.PullRequest, err error) {
	pulls, err := a.listPulls(ctx, gh.PullRequestListOptions{State: "all", Head: a.owner + ":" + branch})
	for _, pull := range pulls {
		if pull.GetState() == "open" {
			return pull, nil
		}
		if pull.GetNumber() > newest.GetNumber() {
			newest = pull
		}
	}
	return newest, err
}

func (a *api) createPull(ctx context.Context, branch, base, title, body string) (number int, err error) {
	request := &gh.NewPullRequest{Head: &branch, Base: &base, Title: new(a.redact(title)), Body: new(a.redact(body))}
	if a.DryRun {
		a.preview("open a pull request: "+title, body)
		return 0, nil
	}
	var pull *gh.PullRequest
	err = a.pace.write(ctx, func() (err error) {
		pull, _, err = a.client().PullRequests.Create(ctx, a.owner, a.repo, request)
		return err
	}, func() (landed bool, err error) {
		pull, err = a.pullFrom(ctx, branch)
		return pull != nil, err
	})
	if err == nil {
		a.say("opened pull request #%d: %s", pull.GetNumber(), title)
	}
	return pull.GetNumber(), err
}

// editPull applies a change, of which verb is the name.
func (a *api) editPull(ctx context.Context, number int, verb string, change *gh.PullRequest) error {
	a.redactAll(change.Title, change.Body)
	return a.send(ctx, fmt.Sprintf("%s pull request #%d", verb, number), change.GetBody(), func() error {
		_, _, err := a.client().PullRequests.Edit(ctx, a.owner, a.repo, number, change)
		return err
	}, nil)
}
