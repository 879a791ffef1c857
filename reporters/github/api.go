package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

const (
	label          = "faultline"
	maxBody        = 65_000 // bytes; GitHub takes 65,536 characters
	requestTimeout = 20 * time.Second
)

// api is the few calls that publishing makes. In a dry run, those that change something are only printed.
type api struct {
	*publisher
	base        *url.URL
	owner, repo string
	offline     bool // a dry run with nothing to read from
}

func (p *publisher) newAPI() (*api, error) {
	a := &api{publisher: p}
	a.owner, a.repo, _ = strings.Cut(p.Getenv("GITHUB_REPOSITORY"), "/")
	// The variable is the whole base URL, so go-github's WithEnterpriseURLs would add too much to it.
	base, err := url.Parse(strings.TrimRight(cmp.Or(p.Getenv("GITHUB_API_URL"), "https://api.github.com"), "/") + "/")
	switch {
	case err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http":
		err = errors.New("GITHUB_API_URL is not an http or https address")
	case a.owner == "" || a.repo == "" || strings.ContainsAny(a.owner+a.repo, "/?# "):
		err = errors.New("set GITHUB_REPOSITORY to owner/name")
	case p.Getenv("GITHUB_TOKEN") == "":
		err = errors.New("GITHUB_TOKEN is not set")
	}
	a.base = base
	return a, a.goOffline(err)
}

// goOffline lets a dry run go on after err as if the repository were empty.
func (a *api) goOffline(err error) error {
	if err == nil || !a.DryRun {
		return err
	}
	a.offline = true
	a.say("%v; taking it that nothing has been published before", err)
	return nil
}

// client is new for each request, because go-github's own memory of a rate limit would refuse a retry.
func (a *api) client() *gh.Client {
	c := gh.NewClient(&http.Client{Timeout: requestTimeout, CheckRedirect: a.sameHost}).WithAuthToken(a.Getenv("GITHUB_TOKEN"))
	c.BaseURL = a.base
	c.UserAgent = "faultline"
	return c
}

// sameHost follows a renamed repository. go-github would send the token wherever a redirect led.
func (a *api) sameHost(req *http.Request, via []*http.Request) error {
	if req.URL.Host != a.base.Host || req.URL.Scheme != a.base.Scheme || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}

func pages[T any](ctx context.Context, a *api, list func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var all []T
	for page := 1; page != 0 && !a.offline; {
		err := a.pace.do(ctx, func() error {
			items, response, err := list(gh.ListOptions{Page: page, PerPage: 100})
			if err == nil {
				all = append(all, items...)
				page = response.NextPage
			}
			return err
		}, nil)
		if err != nil {
			return nil, a.goOffline(err)
		}
	}
	return all, nil
}

// listIssues does not use search, which lags and would miss an issue just filed.
func (a *api) listIssues(ctx context.Context) ([]*gh.Issue, error) {
	issues, err := pages(ctx, a, func(page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		return a.client().Issues.ListByRepo(ctx, a.owner, a.repo, &gh.IssueListByRepoOptions{
			State: "all", Labels: []string{label}, Sort: "created", Direction: "asc", ListOptions: page,
		})
	})
	return slices.DeleteFunc(issues, func(i *gh.Issue) bool { return i == nil || i.IsPullRequest() }), err
}

func (a *api) listComments(ctx context.Context, number int) ([]*gh.IssueComment, error) {
	return pages(ctx, a, func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return a.client().Issues.ListComments(ctx, a.owner, a.repo, number, &gh.IssueListCommentsOptions{ListOptions: page})
	})
}

func (a *api) createIssue(ctx context.Context, title, body string, assignees []string) error {
	a.redactAll(&title, &body)
	if a.DryRun {
		a.preview("file an issue: "+title, body)
		return a.assign(ctx, 0, assignees)
	}
	var issue *gh.Issue
	err := a.pace.write(ctx, func() (err error) {
		issue, _, err = a.client().Issues.Create(ctx, a.owner, a.repo, &gh.IssueRequest{Title: &title, Body: &body, Labels: &[]string{label}})
		return err
	}, func() (bool, error) {
		issues, err := a.listIssues(ctx)
		i := slices.IndexFunc(issues, func(i *gh.Issue) bool { return firstLine(i.GetBody()) == firstLine(body) })
		if i >= 0 {
			issue = issues[i]
		}
		return i >= 0, err
	})
	if err != nil {
		return err
	}
	a.say("filed issue #%d: %s", issue.GetNumber(), title)
	return a.assign(ctx, issue.GetNumber(), assignees)
}

// assign is a request of its own, which passes over a user who has left. As part of another, that user would fail it.
func (a *api) assign(ctx context.Context, number int, logins []string) error {
	if len(logins) == 0 {
		return nil
	}
	return a.send(ctx, "assign the issue to "+strings.Join(logins, ", "), "", func() error {
		issue, _, err := a.client().Issues.AddAssignees(ctx, a.owner, a.repo, number, logins)
		for _, login := range logins {
			isUser := func(u *gh.User) bool { return strings.EqualFold(u.GetLogin(), login) }
			if err == nil && !slices.ContainsFunc(issue.Assignees, isUser) {
				a.say("warning: %s is in `owners`, but cannot be assigned in this repository", login)
			}
		}
		return err
	}, nil)
}

// editIssue applies a change, of which verb is the name.
func (a *api) editIssue(ctx context.Context, number int, verb string, change gh.IssueRequest) error {
	a.redactAll(change.Title, change.Body)
	return a.send(ctx, fmt.Sprintf("%s issue #%d", verb, number), change.GetBody(), func() error {
		_, _, err := a.client().Issues.Edit(ctx, a.owner, a.repo, number, &change)
		return err
	}, nil)
}

func (a *api) createComment(ctx context.Context, number int, body string) error {
	body = a.redact(body)
	return a.send(ctx, fmt.Sprintf("comment on #%d", number), body, func() error {
		_, _, err := a.client().Issues.CreateComment(ctx, a.owner, a.repo, number, &gh.IssueComment{Body: &body})
		return err
	}, func() (bool, error) {
		comments, err := a.listComments(ctx, number)
		return slices.ContainsFunc(comments, func(c *gh.IssueComment) bool { return sameText(c.GetBody(), body) }), err
	})
}

func (a *api) editComment(ctx context.Context, number int, id int64, body string) error {
	body = a.redact(body)
	return a.send(ctx, fmt.Sprintf("update the comment on #%d", number), body, func() error {
		_, _, err := a.client().Issues.EditComment(ctx, a.owner, a.repo, id, &gh.IssueComment{Body: &body})
		return err
	}, nil)
}

func (a *api) send(ctx context.Context, action, body string, request func() error, landed func() (bool, error)) error {
	if a.DryRun {
		a.preview(action, body)
		return nil
	}
	if err := a.pace.write(ctx, request, landed); err != nil {
		return fmt.Errorf("%s: %w", action, err)
	}
	a.say("%s: done", action)
	return nil
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return strings.TrimSpace(line)
}

func sameText(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
