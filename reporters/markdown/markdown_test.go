package markdown

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"faultline/internal/record"
	"faultline/reporters/internal/sample"
	"faultline/reporters/internal/view"
)

func TestReport(t *testing.T) {
	sample.Golden(t, "night.md", Report(sample.Night(), "https://ci.example/runs/5", 0))
}

// outline parses Markdown as GitHub does. It returns the elements, and the text that stands outside code.
func outline(source string) (elements, outside string) {
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader([]byte(source)))
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.CodeSpan:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			outside += string(n.Value([]byte(source))) + " "
		default:
			if entering {
				elements += n.Kind().String() + " "
			}
		}
		return ast.WalkContinue, nil
	})
	return elements, outside
}

func everything(run *record.Run) string {
	causes, _ := view.Causes(run)
	issue := NewIssue(run, causes[0], 1, "")
	fix := record.Fix{Status: record.FixProven, Bisect: &run.Bisects[0], Run: run.ID, Entries: []string{run.ID}, Cells: []string{run.Cells[0].ID}}
	fix.Edit = record.Edit{Action: record.HoldPackages, Example: run.ID, Terms: []record.Term{{Axis: "pypi:" + run.ID, Values: []string{run.ID}}}}
	return Report(run, "", 0) + PullRequest([]record.Fix{fix}, "", "") + issue.Cause + issue.Culprit + issue.Upstream + issue.Changes + issue.Cells + Comment(run, "Said "+run.ID, causes[0].Cells, "")
}

func TestTextChangesNoElement(t *testing.T) {
	want, _ := outline(everything(sample.Everywhere("x")))
	check := func(t rapid.TB, s string) {
		page := everything(sample.Everywhere(s))
		got, outside := outline(page)
		if got != want {
			t.Fatalf("%q changed the elements of:\n%s", s, page)
		}
		for _, live := range []string{"@", "#", ":smile:", "$", "www.", "GH-1"} {
			if strings.Contains(outside, live) {
				t.Fatalf("%q stands outside code in:\n%s", live, page)
			}
		}
	}
	check(t, sample.Unruly)
	pieces := append(strings.Fields("` ``` ~~~ | \\ * _ [ ]( ) <b> <!-- --> @a #1 GH-1 :smile: $ www.a.test http://a.test - 1. > = a é &amp; !"), " ", "\n", "\n\n", "\r", "\t")
	rapid.Check(t, func(t *rapid.T) {
		check(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "pieces"), "")+"x")
	})
}

func TestTheReportForUpstreamIsAboutTheInnermostCulprit(t *testing.T) {
	const commit = "f53e725555f53e725555f53e725555f53e725555"
	inner := record.Culprit{Axis: "git:cccl", Kind: record.PinChange, LastGood: "e21d", FirstBad: commit, Commit: commit, Subject: "Add any_resource"}
	for _, c := range []struct {
		culprit record.Culprit
		want    []string
	}{
		{record.Culprit{Axis: "project", Kind: record.ProjectChange, FirstBad: "abc"}, nil},
		{record.Culprit{Axis: "project", Kind: record.ProjectChange, FirstBad: "abc", Because: []record.Culprit{inner}},
			[]string{"## Regression in cccl f53e72555\n", commit + " Add any_resource", "**Came with:** commit abc", "SIGSEGV", "### To reproduce"}},
	} {
		run := sample.Night()
		run.Bisects[0].Culprits = []record.Culprit{c.culprit}
		causes, _ := view.Causes(run)
		got := NewIssue(run, causes[0], 0, "").Upstream
		if c.want == nil && got != "" {
			t.Errorf("the project's own commit has a report:\n%s", got)
		}
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%q is missing from:\n%s", want, got)
			}
		}
	}
}

func TestALimitCutsNoBlockInTwo(t *testing.T) {
	run := sample.Night()
	for limit := 300; limit < len(Report(run, "", 0)); limit += 97 {
		page := Report(run, "", limit)
		if len(page) > limit || strings.Count(page, "```")%2 != 0 || !strings.Contains(page, "failed") || !strings.Contains(page, "Shortened") {
			t.Fatalf("in %d bytes:\n%s", limit, page)
		}
	}
}

func TestAnotherRepositorysPullRequestGetsNoBackReference(t *testing.T) {
	if got := link("x", "https://github.com/a/b/pull/1"); got != "[x](<https://redirect.github.com/a/b/pull/1>)" {
		t.Error(got)
	}
}

func TestTheCommandIsWhole(t *testing.T) {
	for packages, wantNote := range map[int]bool{200: false, 2000: true} {
		run := sample.Night()
		run.Cells[1].Env = &record.Env{Resolved: sample.Packages(packages, 1)}
		causes, _ := view.Causes(run)
		cells := NewIssue(run, causes[0], 0, "").Cells
		if !strings.Contains(cells, view.Repro(run, causes[0].Cells[0])+"\n") || strings.Contains(cells, "no room") != wantNote {
			t.Errorf("with %d packages, the issue has:\n%s", packages, cells)
		}
	}
}
