// Package github publishes a run: a step summary, annotations, one comment on a pull request, and one issue for
// each cause. It also sends proven fixes as pull requests.
//
// All that it remembers is on GitHub itself, in a marker at the top of each issue and comment, so it finds them
// again when the history is lost. Its parts are independent: one that fails does not silence the others, and none
// changes a run's verdict.
package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
)

// Options says where to publish.
type Options struct {
	Getenv func(string) string // gives the GITHUB_ variables of a workflow's step
	Log    io.Writer           // the job's log: annotations, what was done, and what a dry run would send
	DryRun bool                // read from GitHub, but change nothing
}

// Publish sends a run to GitHub. Its error lists the parts that failed.
func Publish(ctx context.Context, run *record.Run, o Options) error {
	return newPublisher(run, o).publish(ctx)
}

type publisher struct {
	Options
	run    *record.Run
	runURL string
	pace   pacer
}

func newPublisher(run *record.Run, o Options) *publisher {
	p := &publisher{Options: o, run: run, pace: pacer{sleep: sleep, forbidden: errForbidden}}
	if repo, id := o.Getenv("GITHUB_REPOSITORY"), o.Getenv("GITHUB_RUN_ID"); repo != "" && id != "" {
		p.runURL = cmp.Or(o.Getenv("GITHUB_SERVER_URL"), "https://github.com") + "/" + repo + "/actions/runs/" + id
	}
	return p
}

func (p *publisher) publish(ctx context.Context) error {
	p.annotate()
	return errors.Join(part("the step summary", p.summary()), p.converse(ctx))
}

// converse does what needs the API.
func (p *publisher) converse(ctx context.Context) error {
	e := readEvent(p.Getenv)
	switch {
	case p.run.Shard != "":
		// Shards run side by side, and each would file the same issue.
		p.say("this is one shard, so comments and issues are left to `report --github`")
		return nil
	case e.proposed && e.pull == 0:
		p.say("this change is not merged and no pull request is named, so there is no comment and no issue")
		return nil
	case !e.proposed && p.run.Repro:
		p.say("these cells are not the matrix's own, so issues are left alone")
		return nil
	case !e.proposed && e.sideRef != "":
		p.say("%s is not the default branch, so issues are left alone", e.sideRef)
		return nil
	}
	api, err := p.newAPI()
	if e.proposed {
		if err == nil {
			err = p.comment(ctx, api, e.pull)
		}
		return part("the pull request's comment", err)
	}
	if err == nil {
		err = p.issues(ctx, api)
	}
	return part("the issues", err)
}

func part(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("GitHub: could not update %s: %w", name, err)
}

// event is what started the workflow.
type event struct {
	proposed bool   // the code is not merged, so its failures are no news of the project
	pull     int    // the pull request's number, if it is known
	sideRef  string // the ref, if it is known not to be the default branch
}

var pullRef = regexp.MustCompile(`^refs/pull/(\d+)/`)

func readEvent(getenv func(string) string) event {
	var payload struct {
		Number      int
		PullRequest struct{ Number int } `json:"pull_request"`
		Repository  struct {
			DefaultBranch string `json:"default_branch"`
		}
	}
	// Without a readable payload, the event's name and ref still keep a pull request from filing issues.
	if data, err := os.ReadFile(getenv("GITHUB_EVENT_PATH")); err == nil {
		_ = json.Unmarshal(data, &payload)
	}
	name := getenv("GITHUB_EVENT_NAME")
	ref := getenv("GITHUB_REF")
	e := event{pull: payload.PullRequest.Number}
	if m := pullRef.FindStringSubmatch(ref); m != nil && e.pull == 0 {
		e.pull, _ = strconv.Atoi(m[1])
	}
	if strings.HasPrefix(name, "pull_request") {
		e.proposed = true
		e.pull = cmp.Or(e.pull, payload.Number)
	}
	e.proposed = e.proposed || e.pull != 0 || name == "merge_group"
	if main := payload.Repository.DefaultBranch; main != "" && ref != "" && ref != "refs/heads/"+main {
		e.sideRef = ref
	}
	return e
}

func (p *publisher) say(format string, args ...any) {
	fmt.Fprintln(p.Log, text.Line(p.redact("GitHub: "+fmt.Sprintf(format, args...))))
}

// preview prints what a dry run would send.
func (p *publisher) preview(action, body string) {
	p.say("would %s", action)
	if body == "" {
		return
	}
	for _, line := range text.Lines(p.redact(body)) {
		fmt.Fprintln(p.Log, strings.TrimRight("  │ "+line, " "))
	}
}

func (p *publisher) redactAll(fields ...*string) {
	for _, field := range fields {
		if field != nil {
			*field = p.redact(*field)
		}
	}
}

// redact is a last guard: logs are cleaned of secrets as they are written, but a result file may come from anywhere.
func (p *publisher) redact(s string) string {
	if token := p.Getenv("GITHUB_TOKEN"); len(token) >= 8 {
		return strings.ReplaceAll(s, token, "***")
	}
	return s
}
