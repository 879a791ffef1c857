package reporters_test

import (
	"html"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/reporters/internal/sample"
)

// pinAt returns a repository's guilty commit, whose hash repeats one digit.
func pinAt(name, digit, subject string, because ...record.Culprit) record.Culprit {
	commit := strings.Repeat(digit, 40)
	site := "https://github.example/acme/" + name
	return record.Culprit{
		Axis: "git:" + name, Kind: record.PinChange, Because: because,
		LastGood: strings.Repeat("0", 40), FirstBad: commit, Commit: commit, Subject: subject,
		URL: site + "/commit/" + commit, PullRequest: site + "/pull/" + digit,
		Moved: &record.Moved{From: strings.Repeat("a", 40), To: strings.Repeat("b", 40), Commits: 241},
	}
}

func TestEachReportTellsTheChain(t *testing.T) {
	run := sample.Night()
	run.Bisects[0].Culprits = []record.Culprit{pinAt("tools", "1", "Update lib", pinAt("lib", "2", "Add <b>one</b> field"))}
	for format, write := range formats {
		var out strings.Builder
		if err := write(&out, run); err != nil {
			t.Fatal(err)
		}
		if format == "html" && strings.Contains(out.String(), "<b>one") {
			t.Error("a commit's subject became an element of the page")
		}
		text := strings.NewReplacer(`\`, "", "`", "").Replace(html.UnescapeString(out.String()))
		for _, want := range []string{
			"git:tools 111111111 is the first bad commit, because it moved git:lib past 222222222",
			"└ 111111111 Update lib",
			"  └ git:lib aaaaaaaaa → bbbbbbbbb (241 commits)",
			"    └ 222222222 Add <b>one</b> field",
			"acme/tools/pull/1",
			"acme/lib/pull/2",
			"acme/lib/commit/2222222222",
		} {
			if !strings.Contains(text, want) {
				t.Errorf("%s: %q is missing", format, want)
			}
		}
	}
}
