package github

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/matrix/edit"
	"faultline/internal/record"
	"faultline/reporters/github/githubtest"
	"faultline/reporters/internal/sample"
)

const matrixText = "version: 1\r\nexamples:\r\n  udf:  # ours\r\n    test: make\r\n  etl: {test: make}\r\n"

// project is a repository on the server, with a person's clone of it.
type project struct {
	*repo
	clone string
	holds []record.HeldVersion
}

func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{repo: newRepo(t), clone: t.TempDir()}
	p.GitDir = t.TempDir()
	p.git("init", "--quiet", "--bare", "--initial-branch=trunk", p.GitDir)
	p.git("clone", "--quiet", p.GitDir, ".")
	p.push("trunk", "ci/matrix.yaml", matrixText)
	return p
}

func (p *project) git(args ...string) {
	p.t.Helper()
	cmd := exec.Command("git", append([]string{"-C", p.clone, "-c", "user.name=A", "-c", "user.email=a@example.com"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// push commits a file to a branch, as a person.
func (p *project) push(branch, path, text string, how ...string) {
	p.t.Helper()
	if p.Head(branch) != "" {
		p.git("fetch", "--quiet", "origin", branch)
		p.git("checkout", "--quiet", "--detach", "FETCH_HEAD")
	}
	_ = os.MkdirAll(filepath.Join(p.clone, "ci"), 0o777)
	if err := os.WriteFile(filepath.Join(p.clone, path), []byte(text), 0o666); err != nil {
		p.t.Fatal(err)
	}
	if how == nil {
		how = []string{"-m", "Edit"}
	}
	p.git("add", "--all")
	p.git(append([]string{"commit", "--quiet"}, how...)...)
	p.git("push", "--quiet", "--force", "origin", "HEAD:refs/heads/"+branch)
}

func (p *project) propose(fixes ...record.Fix) error {
	publisher := newPublisher(nil, Options{Getenv: func(name string) string { return p.env[name] }, Log: &p.log, DryRun: p.dryRun})
	publisher.pace.sleep = func(context.Context, time.Duration) error { return nil }
	return publisher.propose(p.t.Context(), &record.Fixes{File: filepath.Join(p.clone, "ci/matrix.yaml"), Path: "ci/matrix.yaml", Fixes: fixes, Holds: p.holds})
}

func (p *project) sends(writes string, fixes ...record.Fix) {
	p.t.Helper()
	if err := p.propose(fixes...); err != nil {
		p.t.Fatal(err)
	}
	if got := p.TakeWrites(); got != writes {
		p.t.Fatalf("wrote %q, want %q\n%s", got, writes, &p.log)
	}
}

func (p *project) matrix(branch string) string { return p.File(branch, "ci/matrix.yaml") }

// hold is a proven fix of the cause A or B, for the cells that cells("AA") has.
func hold(example, cause, at string) record.Fix {
	h := matrix.Hold{Name: "pypi:" + strings.ToLower(cause), At: at, Signature: "v1:" + cause, Since: time.Now()}
	run := cells("AA")
	return record.Fix{
		Status:    record.FixProven,
		Signature: h.Signature,
		Edit:      record.Edit{Action: record.HoldPackages, Example: example, Terms: []record.Term{{Axis: h.Name, Values: []string{at}}}},
		Entries:   []string{edit.HoldEntry(h)},
		Cells:     []string{run.Cells[0].ID, run.Cells[1].ID},
		Run:       "r",
		Bisect:    &sample.Night().Bisects[0],
	}
}

func lift(held record.Fix) record.Fix {
	term := held.Edit.Terms[0]
	held.Edit.Action = record.Lift
	held.Entries = nil
	held.Bisect = nil
	held.Holds = []record.HeldVersion{{Example: held.Edit.Example, Name: term.Axis, At: term.Values[0], Signature: held.Signature, FixedIn: "9.0"}}
	return held
}

func TestOnePullRequestForEachCause(t *testing.T) {
	p := newProject(t)
	p.expect(cells("AA"), "create #1")
	a, alsoA, b := hold("udf", "A", "1.0"), hold("etl", "A", "1.0"), hold("udf", "B", "2.0")
	p.sends("branch, pull #2, branch, pull #3", a, b, alsoA)
	first, second := p.Issues[1], p.Issues[2]
	contains(t, first.Title, "Hold pypi:a at 1.0 in udf and etl")
	contains(t, first.Body, "Fixes #1.", "CCCL 2.7.0 is the first bad release", "2 cells passed with this edit", "a==1.0", a.Cells[0])
	contains(t, p.matrix(first.Branch), "  udf:  # ours\r\n    hold:\r\n      - {name: \"pypi:a\", at: 1.0,", "etl: {hold: [")

	// Another day's proof of the same edits is no news, and nor is a commit that leaves the file alone.
	a.Entries[0] = strings.Replace(a.Entries[0], "since: 2", "since: 1", 1)
	p.push("trunk", "README", "words")
	p.sends("", a, b, alsoA)

	// The two add the same lines, so the second must follow the first.
	p.Merge(2)
	second.Title = "A person's title"
	second.Body = strings.ReplaceAll("Above.\n"+second.Body+"\nBelow.", "\n", "\r\n")
	p.sends("push, edit #3", a, b, alsoA)
	contains(t, second.Title+second.Body, "A person's title", "Above.", "Below.")
	p.Merge(3)
	p.sends("", a, b, alsoA)

	p.sends("branch, pull #4, branch, pull #5", lift(a), lift(alsoA), lift(b))
	contains(t, p.Issues[3].Body, "fixed in 9.0", "The hold was for #1.")
	p.Merge(4)
	p.sends("push, edit #5", lift(a), lift(alsoA), lift(b))
	p.Merge(5)
	if got := p.matrix("trunk"); got != matrixText || p.File("trunk", "README") != "words" {
		t.Errorf("the file is %q", got)
	}

	// A person has taken the first edit out. Another one for its cause is news.
	p.sends("", a, alsoA)
	p.sends("branch, pull #6", hold("udf", "A", "9.1"))
}

func TestAPersonsCommitStays(t *testing.T) {
	for name, commit := range map[string]func(p *project, branch string){
		"on top":  func(p *project, branch string) { p.push(branch, "notes", "mine") },
		"amended": func(p *project, branch string) { p.push(branch, "notes", "mine", "--amend", "--no-edit") },
		"at the last moment": func(p *project, branch string) {
			p.BeforePush = func() { p.push(branch, "notes", "mine") }
			if err := p.propose(hold("udf", "A", "1.1")); err == nil {
				p.t.Error("a push that was refused is no error")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.sends("branch, pull #1", hold("udf", "A", "1.0"))
			branch := p.Issues[0].Branch
			commit(p, branch)
			failed := hold("udf", "A", "1.0")
			failed.Status = record.FixFailed
			p.sends("", hold("udf", "A", "1.1"))
			p.sends("", failed)
			contains(t, p.File(branch, "notes")+p.log.String(), "mine", "has a person's commit")
		})
	}
}

func TestADeclinedPullRequestStaysClosed(t *testing.T) {
	p := newProject(t)
	p.sends("branch, pull #1", hold("udf", "A", "1.0"))
	p.Issues[0].State = "closed"
	p.git("push", "--quiet", "origin", ":"+p.Issues[0].Branch)
	p.sends("", hold("udf", "A", "1.0"))
	p.sends("", hold("udf", "A", "1.1"))

	// To keep one hold says nothing of a later one.
	for i, at := range []string{"2.0", "2.5"} {
		text, _ := edit.Apply("m.yaml", []byte(matrixText), hold("udf", "B", at))
		p.push("trunk", "ci/matrix.yaml", string(text))
		p.sends("branch, pull #"+"23"[i:i+1], lift(hold("udf", "B", at)))
		p.Issues[i+1].State = "closed"
		p.sends("", lift(hold("udf", "B", at)))
	}
}

func TestAPullRequestThatIsOfNoMoreUseIsClosed(t *testing.T) {
	p := newProject(t)
	a := hold("udf", "A", "1.0")
	p.expect(cells("AAA"), "create #1")
	p.sends("branch, pull #2", a)
	contains(t, p.Issues[1].Body, "a part of #1")
	p.sends("") // as with a state folder that was lost
	p.expect(cells("..."), "close #1, comment #1")
	p.sends("close #2, comment #2")

	// That was no refusal, so the cause may get another.
	p.expect(cells("AA"), "reopen #1, comment #1")
	p.sends("branch, pull #3", a)
	a.Status = record.FixFailed
	p.sends("close #3, comment #3", a)
	a.Status = record.FixProven
	p.sends("branch, pull #4", a)
	p.push("trunk", "ci/matrix.yaml", matrixText+"x-: []\r\n")
	p.Merge(4)

	p.sends("branch, pull #5", lift(a))
	p.sends("")
	p.holds = lift(a).Holds
	p.holds[0].Status = record.HoldNeeded
	p.sends("close #5, comment #5")
	p.holds = nil
	p.sends("branch, pull #6", lift(a))
	p.push("trunk", "ci/matrix.yaml", matrixText)
	p.sends("close #6, comment #6")
}

func TestOnlyAProvenEditIsSent(t *testing.T) {
	p := newProject(t)
	for _, status := range []record.FixStatus{record.FixPlanned, record.FixFailed, record.FixUnproven, record.FixRefused, record.FixAdvised} {
		f := hold("udf", "A", "1.0")
		f.Status = status
		p.sends("", f)
	}
	// A proof comes from a job that ran the examples, and must not be able to say more than its entry.
	forged := hold("udf", "A", "1.0")
	forged.Entries[0] += "\r\n    build: evil"
	if err := p.propose(forged, hold("udf", "B", "1.0")); err == nil || p.TakeWrites() != "branch, pull #1" {
		t.Errorf("want only the second sent, with an error for the first; got %v", err)
	}

	p.env["GITHUB_EVENT_NAME"] = "pull_request"
	p.sends("", hold("udf", "A", "1.0"))
	delete(p.env, "GITHUB_EVENT_NAME")
	p.dryRun = true
	p.sends("", hold("udf", "A", "1.0"))
	delete(p.env, "GITHUB_TOKEN")
	p.log.Reset()
	p.sends("", hold("udf", "A", "1.0"))
	contains(t, p.log.String(), "would open a pull request: Hold pypi:a at 1.0 in udf")
}

func TestAPullRequestAfterAFault(t *testing.T) {
	p := newProject(t)
	a := hold("udf", "A", "1.0")
	p.Faults = []*githubtest.Fault{{Path: "/pulls", Method: http.MethodPost, Status: http.StatusForbidden}}
	if err := p.propose(a); err == nil || !strings.Contains(err.Error(), "let Actions create pull requests") || p.TakeWrites() != "branch" {
		t.Fatalf("got %v", err)
	}
	p.Faults = []*githubtest.Fault{{Path: "/pulls", Method: http.MethodPost, Status: http.StatusBadGateway, Times: 1, Acts: true}}
	p.sends("pull #1", a)
	p.Faults = []*githubtest.Fault{{Path: "/refs", Method: http.MethodPost, Status: http.StatusBadGateway, Times: 1, Acts: true}}
	p.sends("branch, pull #2", a, hold("udf", "B", "1.0"))
}

func TestAnIssueIsAssignedOnce(t *testing.T) {
	r := newRepo(t)
	r.Members = []string{"ada", "bo"}
	night := func(owners ...string) *record.Run {
		run := cells("A")
		run.Owners = map[string][]string{"udf": owners, "other": {"bo"}}
		return run
	}
	r.expect(night("ada", "left"), "create #1, assign #1")
	contains(t, strings.Join(r.Issues[0].Assignees, " ")+"\n"+r.log.String(), "ada\n", "left is in `owners`, but cannot be assigned")
	r.Issues[0].Assignees = nil
	r.expect(night("ada", "left"), "")
	r.expect(night("ada", "bo"), "assign #1, edit #1")
	contains(t, "<"+strings.Join(r.Issues[0].Assignees, " ")+">", "<bo>")
}
