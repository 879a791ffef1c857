package github

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"faultline/internal/record"
	"faultline/reporters/github/githubtest"
	"faultline/reporters/internal/sample"
)

// repo publishes to a local server, and never really waits.
type repo struct {
	*githubtest.Server
	t      *testing.T
	env    map[string]string
	log    bytes.Buffer
	slept  []time.Duration
	dryRun bool
}

func newRepo(t *testing.T) *repo {
	s := githubtest.New(t)
	return &repo{Server: s, t: t, env: s.Env()}
}

func (r *repo) publish(run *record.Run) error {
	p := newPublisher(run, Options{Getenv: func(name string) string { return r.env[name] }, Log: &r.log, DryRun: r.dryRun})
	p.pace.sleep = func(_ context.Context, d time.Duration) error {
		r.slept = append(r.slept, d)
		return nil
	}
	return p.publish(r.t.Context())
}

func (r *repo) expect(run *record.Run, writes string) {
	r.t.Helper()
	if err := r.publish(run); err != nil {
		r.t.Fatal(err)
	}
	if got := r.TakeWrites(); got != writes {
		r.t.Fatalf("wrote %q, want %q", got, writes)
	}
}

func contains(t *testing.T, s string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(s, want) {
			t.Errorf("%q is missing from:\n%s", want, s)
		}
	}
}

// cells makes a run with a cell for each character: A and B fail in two ways, . passes, ! is an error, - is skipped,
// a is allowed and ~ flaky with A's failure, and a space is left out.
func cells(picture string) *record.Run {
	run := &record.Run{ID: "r"}
	for i, r := range picture {
		status := map[rune]record.Status{
			'A': record.Failed, 'B': record.Failed, '.': record.Passed, '!': record.Error, '-': record.Skipped, 'a': record.Allowed, '~': record.Flaky,
		}[r]
		c := sample.Cell("udf", status, fmt.Sprint("jdk=", i))
		if signature := map[rune]string{'A': "A", 'a': "A", '~': "A", 'B': "B", '!': "net"}[r]; signature != "" {
			c.Failure = &record.Failure{Kind: record.TestFailure, Signature: "v1:" + signature, Cause: "fault " + signature}
		}
		if r != ' ' {
			run.Cells = append(run.Cells, c)
		}
	}
	return run
}

func TestAnIssuesLife(t *testing.T) {
	const closes, reopens, comments = "close #1, comment #1", "reopen #1, comment #1", "edit #1, comment #1"
	for name, nights := range map[string][][2]string{
		"filed, quiet, closed, reopened": {{"...", ""}, {"AAA", "create #1"}, {"AAA", ""}, {"...", closes}, {"...", ""}, {"AAA", reopens}},
		"one for each cause":             {{"AAB", "create #1, create #2"}, {"..B", closes}},
		"spreading is news":              {{"A..", "create #1"}, {"AA.", comments}, {".A.", "edit #1"}},
		"only a pass closes":             {{"AA", "create #1"}, {"!-", ""}, {"  .", ""}, {"BB", "create #2"}, {"aa", ""}, {"~~", "close #2, comment #2"}},
		"passes add up over runs":        {{"AA", "create #1"}, {". ", "edit #1"}, {" .", closes}},
		"a part of the cells is no news": {{"AAA", "create #1"}, {"A  ", ""}},
		"only what gates is filed":       {{"a~!-", ""}, {"A", "create #1"}, {".", closes}, {"a~", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t)
			for _, night := range nights {
				r.expect(cells(night[0]), night[1])
			}
		})
	}
}

func TestAnIssueKeepsWhatALaterRunDoesNotKnow(t *testing.T) {
	r, run := newRepo(t), sample.Night()
	bisects := run.Bisects
	run.Bisects = nil
	r.expect(run, "create #1")
	issue := r.Issues[0]
	issue.Body = strings.ReplaceAll("Above.\n"+issue.Body+"\nBelow.", "\n", "\r\n")

	run.Bisects = bisects
	r.expect(run, "edit #1, comment #1")
	contains(t, issue.Title, "CCCL 2.7.0 breaks udf: SIGSEGV")
	contains(t, issue.Comments[0].Body, "CCCL 2.7.0 is the first bad release (commit 222222222)")

	// The history is lost, and the failure spreads.
	issue.Title, run.Bisects = "A person's title", nil
	for i := range run.Cells {
		run.Cells[i].Past = nil
	}
	r.expect(run, "")
	run.Cells[0].Status, run.Cells[0].Failure = record.Failed, run.Cells[1].Failure
	r.expect(run, "edit #1, comment #1")
	contains(t, issue.Body, "SIGSEGV", "first bad release", "| `cccl` | `2.5.0` | `2.8.5` |", "faultline repro udf-", "Above.", "Below.")

	run.Bisects = bisects
	bisects[0].Culprits[0].FirstBad = "2.8.0"
	r.expect(run, "edit #1, comment #1")
	contains(t, issue.Title, "A person's title")
}

func TestAnIssueThatAPersonClosed(t *testing.T) {
	r := newRepo(t)
	r.expect(cells("A"), "create #1")
	r.Issues[0].State, r.Issues[0].StateReason = "closed", "completed"
	r.expect(cells("A"), "reopen #1, comment #1")
	contains(t, r.Issues[0].Comments[0].Body, "still fails")
	r.Issues[0].State, r.Issues[0].StateReason = "closed", "not_planned"
	r.expect(cells("AA"), "")
}

func TestAnIssueOutlivesItsSignatureScheme(t *testing.T) {
	r, run := newRepo(t), cells("A")
	r.expect(run, "create #1")
	run.Cells[0].Failure = &record.Failure{Signature: "v2:A", Aliases: []string{"v1:A"}}
	r.expect(run, "edit #1")
	r.expect(run, "")
}

func TestRunsThatLeaveIssuesAlone(t *testing.T) {
	r, first := newRepo(t), cells("A")
	first.Started = time.Now()
	r.expect(first, "create #1")

	older, held, shard, trial := cells("."), cells("."), cells(".B"), cells(".B")
	older.Started = first.Started.Add(-time.Hour)
	held.LastGreen = true
	shard.Shard, trial.Repro = "1/2", true
	for _, run := range []*record.Run{older, held, shard, trial} {
		r.expect(run, "")
	}
	r.env["GITHUB_EVENT_NAME"] = "merge_group"
	r.expect(cells(".B"), "")
	r.event("push", `{"repository": {"default_branch": "main"}}`)
	r.env["GITHUB_REF"] = "refs/heads/experiment"
	r.expect(cells(".B"), "")
	r.env["GITHUB_REF"] = "refs/heads/main"
	r.expect(cells("."), "close #1, comment #1")
}

func (r *repo) event(name, payload string) {
	path := filepath.Join(r.t.TempDir(), "event.json")
	if err := os.WriteFile(path, []byte(payload), 0o666); err != nil {
		r.t.Fatal(err)
	}
	r.env["GITHUB_EVENT_NAME"], r.env["GITHUB_EVENT_PATH"] = name, path
}

func TestAPullRequestGetsOneCommentAndNoIssue(t *testing.T) {
	for _, login := range []string{"", "machine-user"} {
		r := newRepo(t)
		r.Login = login
		pull := r.Add(githubtest.Issue{Pull: true})
		for i := range 7 {
			pull.Comments = append(pull.Comments, &githubtest.Comment{ID: i, Author: "reviewer", Body: "<!-- faultline:report " + shortHash("") + " -->"})
		}
		r.event("pull_request", `{"pull_request": {"number": 1}}`)
		r.expect(cells("A."), "comment #1")
		r.expect(cells("A."), "")
		r.event("pull_request", "cut short")
		r.env["GITHUB_REF"] = "refs/pull/1/merge"
		r.expect(cells(".."), "edit comment #1")
		contains(t, pull.Comments[7].Body, "2 passed")
	}
}

func TestRateLimitsAndOutages(t *testing.T) {
	reset := fmt.Sprint(time.Now().Add(100 * time.Second).Unix())
	for name, tc := range map[string]struct {
		fault   githubtest.Fault
		wait    time.Duration // at least
		problem string
	}{
		"429":                 {fault: githubtest.Fault{Times: 2, Status: 429, Header: map[string]string{"Retry-After": "7"}}, wait: 7 * time.Second},
		"429 with no header":  {fault: githubtest.Fault{Method: "POST", Times: 1, Status: 429}, wait: time.Minute},
		"403, secondary":      {fault: githubtest.Fault{Times: 1, Status: 403, Message: "You have exceeded a secondary rate limit"}, wait: time.Minute},
		"403, primary":        {fault: githubtest.Fault{Times: 1, Status: 403, Header: map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}}, wait: time.Minute},
		"502":                 {fault: githubtest.Fault{Method: "POST", Times: 2, Status: 502}},
		"502 after it landed": {fault: githubtest.Fault{Method: "POST", Times: 1, Status: 502, Acts: true}},
		"too long to wait":    {fault: githubtest.Fault{Status: 429, Header: map[string]string{"Retry-After": "3000"}}, problem: "rate limited for another 50m"},
		"always limited":      {fault: githubtest.Fault{Status: 429, Header: map[string]string{"Retry-After": "0"}}, problem: "rate limited"},
		"read-only token":     {fault: githubtest.Fault{Method: "POST", Status: 403, Message: "Resource not accessible by integration"}, problem: "issues: write"},
		"the list is down":    {fault: githubtest.Fault{Method: "GET", Status: 503}, problem: "503"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t)
			r.Faults, r.env["GITHUB_STEP_SUMMARY"] = []*githubtest.Fault{&tc.fault}, filepath.Join(t.TempDir(), "summary")
			if tc.problem == "" {
				r.expect(cells("A"), "create #1")
				if slices.Min(r.slept) < tc.wait {
					t.Errorf("waited %v, want at least %v", r.slept, tc.wait)
				}
				return
			}
			contains(t, fmt.Sprint(r.publish(cells("A"))), tc.problem)
			summary, _ := os.ReadFile(r.env["GITHUB_STEP_SUMMARY"])
			contains(t, string(summary), "fault A")
			contains(t, r.log.String(), "::error title=")
			r.Faults = nil
			r.expect(cells("A"), "create #1")
		})
	}
}

func TestOneRejectedIssueDoesNotStopTheNext(t *testing.T) {
	r := newRepo(t)
	r.Faults = []*githubtest.Fault{{Method: "POST", Times: 1, Status: http.StatusUnprocessableEntity}}
	if err := r.publish(cells("AB")); err == nil || r.TakeWrites() != "create #1" {
		t.Errorf("error %v, issues %v", err, r.Issues)
	}
}

func TestLimitsHoldWhenEverythingBreaks(t *testing.T) {
	r, run := newRepo(t), sample.Large(3000)
	r.env["GITHUB_STEP_SUMMARY"] = filepath.Join(t.TempDir(), "summary")
	long := strings.Repeat("é%", 5000)
	for i := range run.Cells {
		run.Cells[i].Status = record.Failed
		run.Cells[i].Failure = &record.Failure{Signature: fmt.Sprint("v1:", max(0, i-2900)), Cause: long, Hint: long, Test: long, Excerpt: slices.Repeat([]string{long[:600]}, 20)}
	}
	if err := r.publish(run); err != nil || len(r.Issues) != maxNewIssues {
		t.Fatalf("filed %d issues: %v", len(r.Issues), err)
	}
	if summary, _ := os.ReadFile(r.env["GITHUB_STEP_SUMMARY"]); len(summary) > 1<<20 || !bytes.Contains(summary, []byte("Shortened")) {
		t.Errorf("the summary has %d bytes", len(summary))
	}
	annotations := slices.DeleteFunc(strings.Split(r.log.String(), "\n"), func(line string) bool { return !strings.HasPrefix(line, "::") })
	for _, a := range annotations {
		if message := strings.SplitN(a, "::", 3)[2]; len(message) > 4096 || len(annotations) != 10 {
			t.Fatalf("%d annotations, one of %d bytes", len(annotations), len(message))
		}
	}
	delete(r.env, "GITHUB_STEP_SUMMARY")
	r.env["GITHUB_REF"] = fmt.Sprintf("refs/pull/%d/merge", r.Add(githubtest.Issue{Pull: true}).Number)
	r.TakeWrites()
	r.expect(run, "comment #11")
}

func TestWritesArePaced(t *testing.T) {
	r := newRepo(t)
	for i := range 35 {
		b := body{marker: marker{Signature: fmt.Sprint("v1:", i), Cells: []string{shortHash("udf-0")}}}
		r.Add(githubtest.Issue{Body: b.String(), Labels: []string{label}})
	}
	if err := r.publish(cells(".")); err != nil || len(r.Writes) != 70 || len(r.slept) != 70-writesPerMinute {
		t.Errorf("%d writes with %d pauses: %v", len(r.Writes), len(r.slept), err)
	}
}

func TestADryRunPrintsAndSendsNothing(t *testing.T) {
	r := newRepo(t)
	r.expect(cells("A."), "create #1")
	r.log.Reset()
	r.dryRun, r.env["GITHUB_STEP_SUMMARY"] = true, filepath.Join(t.TempDir(), "summary")
	r.expect(cells(".B"), "")
	contains(t, r.log.String(), "would close issue #1", "would file an issue: udf fails: fault B", "would annotate", "would add to the step summary")
	if _, err := os.Stat(r.env["GITHUB_STEP_SUMMARY"]); err == nil || strings.Contains("\n"+r.log.String(), "\n::") {
		t.Errorf("a dry run had an effect:\n%s", &r.log)
	}
	delete(r.env, "GITHUB_TOKEN")
	r.expect(cells("A"), "")
	contains(t, r.log.String(), "GITHUB_TOKEN is not set", "would file an issue: udf fails: fault A")
}

func TestLogsStayText(t *testing.T) {
	r, run := newRepo(t), sample.Everywhere(githubtest.Token+sample.Unruly)
	r.expect(run, "create #1")
	r.expect(run, "")
	issue := r.Issues[0]
	if b, _ := parseBody(issue.Body); b.rest != "" || b.Issue.Cells == "" {
		t.Errorf("a log line was taken for a marker: %q", b.rest)
	}
	if strings.Contains(issue.Title, "@") || strings.Contains(issue.Title+issue.Body+r.log.String(), githubtest.Token) {
		t.Errorf("a mention or the token in %q", issue.Title)
	}
	for line := range strings.Lines(r.log.String()) {
		ours := strings.HasPrefix(line, "GitHub: ") || strings.HasPrefix(line, "::error title=unknown in ")
		if !ours || strings.Contains(line, "##[") || strings.ContainsAny(line, "\r\x1b") {
			t.Errorf("the log has %q", line)
		}
	}
}
