package nights_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/shell"
	"faultline/pipelines/app"
	"faultline/pipelines/internal/resolved/python/pythontest"
	"faultline/reporters/advice"
)

// asColleague runs the command of a run's report with an empty state folder.
func (n *nights) asColleague(run *app.Run, maxLock int) *app.Run {
	n.t.Helper()
	command, _ := advice.Repro(run, &run.Cells[0], maxLock)
	words := shell.Split(command)
	after := func(word string) string { return words[slices.Index(words, word)+1] }
	colleague := *n
	colleague.state = n.t.TempDir()
	options := app.ReproOptions{Cell: after("repro"), Run: after("--run"), Commit: after("--commit"), Lock: after("--lock"), Engine: n.engine}
	again, _, err := colleague.open().Repro(n.t.Context(), options)
	if err != nil {
		n.t.Fatal(err)
	}
	return again
}

// expectSameAsColleague checks that a colleague gets just what a run had.
func (n *nights) expectSameAsColleague(run *app.Run) {
	n.t.Helper()
	again := n.asColleague(run, advice.MaxLock)
	truth := record.Diff(run.Cells[0], again.Cells[0])
	if again.Cells[0].Status != run.Cells[0].Status || len(truth)+len(again.Differences)+len(again.Uncompared) > 0 {
		n.t.Errorf("it differs in %+v, and says %+v %q\n%s", truth, again.Differences, again.Uncompared, summary(again))
	}
}

func TestAnOlderReportsCommand(t *testing.T) {
	t.Parallel()
	index := pythontest.NewIndex(t, slices.Concat(releases("lib", 0, 1, 1), releases("held", 0, 1, never))...)
	n := uvProject(t, index.URL(), "lib\nheld")
	n.edit("Hold", map[string]string{"matrix.yaml": uvMatrix + `    hold: [{name: "pypi:held", at: 1.0.0}]` + "\n"})
	older := n.run(record.Failed, app.RunOptions{})
	index.Add(releases("lib", 2, 2, never)...)
	n.edit("Lift", map[string]string{"matrix.yaml": uvMatrix})
	expectVersions(t, n.green(), "pypi:lib 1.2.0", "pypi:held 1.1.0")

	n.expectSameAsColleague(older)

	// A command with no room for the packages keeps the hold, and owns up to the rest.
	again := n.asColleague(older, 0)
	expectVersions(t, again, "pypi:lib 1.2.0", "pypi:held 1.0.0")
	expectText(t, fmt.Sprint(again.Differences), "other packages of build")
	expectText(t, strings.Join(again.Uncompared, "\n"), "add --from")

	// A release that was withdrawn is named.
	index.Drop("lib", "1.1.0")
	again = n.asColleague(older, advice.MaxLock)
	want := []record.Change{{Name: "pypi:lib", Kind: record.PackageChange, From: "1.1.0", To: "1.2.0"}}
	if !slices.Equal(again.Differences, want) {
		t.Errorf("the differences are %+v, want %+v", again.Differences, want)
	}
}
