// Package nights_test runs whole nights of real package managers, from a green one to a culprit.
package nights_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/app"
	"faultline/pipelines/internal/gittest"
	"faultline/pipelines/internal/resolved/resolvedtest"
	"faultline/reporters/terminal"
)

// nights is a project in git that is run night after night.
type nights struct {
	*gittest.Repo
	t       *testing.T
	state   string
	engine  string
	environ []string // added to the test's own
	search  app.Search
	onEvent func(app.Event)
}

func newNights(t *testing.T, files map[string]string, environ ...string) *nights {
	t.Helper()
	n := &nights{Repo: gittest.New(t), t: t, state: t.TempDir(), engine: "host", environ: environ}
	n.search.Depth = "releases"
	t.Cleanup(func() { _ = state.Remove(n.state) })
	n.edit("Begin", files)
	return n
}

// edit commits files, and returns the commit.
func (n *nights) edit(subject string, files map[string]string) string {
	resolvedtest.Write(n.t, n.Dir, files)
	n.Git("add", "--all")
	return n.Commit(subject)
}

func (n *nights) open() *app.Project {
	n.t.Helper()
	project, err := app.Open(app.Config{
		File:    filepath.Join(n.Dir, "matrix.yaml"),
		State:   n.state,
		Events:  n.onEvent,
		Environ: slices.Concat(os.Environ(), []string{"GIT_ALLOW_PROTOCOL=file"}, n.environ),
	})
	if err != nil {
		n.t.Fatal(err)
	}
	return project
}

// run runs the project's one cell, which must end as wanted.
func (n *nights) run(want record.Status, o app.RunOptions) *app.Run {
	n.t.Helper()
	o.Engine = n.engine
	o.AnyOS = new(true)
	run, err := n.open().Run(n.t.Context(), o)
	if err != nil {
		n.t.Fatal(err)
	}
	if c := run.Cells[0]; c.Status != want {
		log, _ := os.ReadFile(filepath.Join(n.state, c.Log))
		n.t.Fatalf("the cell is %s, want %s\n%s\n%s\n%+v", c.Status, want, summary(run), log, c.Env)
	}
	return run
}

var refresh = app.Machine{Refresh: new(true)}

func (n *nights) green() *app.Run {
	n.t.Helper()
	return n.run(record.Passed, app.RunOptions{Machine: refresh})
}

// red runs a night that fails, and returns it with its bisect.
func (n *nights) red() (*app.Run, record.Bisect) {
	n.t.Helper()
	run := n.run(record.Failed, app.RunOptions{Machine: refresh, Bisect: n.search})
	if len(run.Bisects) != 1 {
		n.t.Fatalf("there are %d bisects, want one\n%s", len(run.Bisects), summary(run))
	}
	n.t.Log(summary(run))
	return run, run.Bisects[0]
}

func (n *nights) pullRequest(want record.Status) *app.Run {
	n.t.Helper()
	return n.run(want, app.RunOptions{Selection: app.Selection{LastGreen: true}})
}

// fix runs it, and checks what became of each edit, written as "hold proven".
func (n *nights) fix(wanted ...string) []record.Fix {
	n.t.Helper()
	result, err := n.open().Fix(n.t.Context(), app.FixOptions{Engine: n.engine})
	if err != nil {
		n.t.Fatal(err)
	}
	var got []string
	for _, f := range result.Fixes {
		got = append(got, fmt.Sprint(f.Edit.Action, " ", f.Status))
	}
	if !slices.Equal(got, wanted) {
		var text strings.Builder
		_ = terminal.Fixes(&text, result, terminal.Options{}) // a Builder takes all
		n.t.Fatalf("the edits are %q, want %q\n%s", got, wanted, &text)
	}
	return result.Fixes
}

func summary(run *app.Run) string {
	var text strings.Builder
	_ = terminal.Summary(&text, run, terminal.Options{}) // a Builder takes all
	return text.String()
}

// expectBlame checks a bisect's outcome and its culprits, written as "found: name good→bad (the culprits inside it)".
func expectBlame(t *testing.T, b record.Bisect, want string) {
	t.Helper()
	if got := strings.TrimSpace(fmt.Sprintf("%s: %s", b.Outcome, spell(b.Culprits))); got != want {
		for _, p := range b.Trail {
			t.Log(p.Result, p.Values, p.Reason)
		}
		t.Fatalf("the bisect ended as %q, want %q; its notes are %q", got, want, b.Notes)
	}
}

func spell(culprits []record.Culprit) string {
	var parts []string
	for _, c := range culprits {
		part := fmt.Sprintf("%s %s→%s", c.Axis, c.LastGood, c.FirstBad)
		if c.Because != nil {
			part += " (" + spell(c.Because) + ")"
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

func expectText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

// expectVersions checks what a run's cell got, written as "name version".
func expectVersions(t *testing.T, run *app.Run, wanted ...string) {
	t.Helper()
	var got []string
	for _, p := range run.Cells[0].Env.Resolved {
		got = append(got, p.Name+" "+p.Version)
	}
	for _, want := range wanted {
		if !slices.Contains(got, want) {
			t.Errorf("the cell got %q, and not %s; its warnings are %q", got, want, run.Warnings)
		}
	}
}
