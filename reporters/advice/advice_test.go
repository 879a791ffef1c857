package advice

import (
	"testing"

	"faultline/internal/record"
)

func TestRemedy(t *testing.T) {
	terms := []record.Term{{Axis: "lib", Values: []string{">=2.7"}}, {Axis: "jdk", Values: []string{"17", "21"}}}
	commit := []record.Term{{Axis: "lib", Values: []string{"abc"}, Commit: true}}
	kept := []record.Term{{Axis: "lib", Values: []string{"2.0"}, Kept: []map[string]string{{"name": "null"}, {"name": "1.0", "flag": "-g"}}}}
	for want, edit := range map[string]record.Edit{
		`exclude: [{lib: ">=2.7", jdk: [17, 21]}]  # in examples.a`:              {Action: record.Exclude, Example: "a", Terms: terms},
		`values: {lib: [{commit: abc}]}  # in examples.a`:                        {Action: record.PinValues, Example: "a", Terms: commit},
		`image: "debian@sha256:aa"`:                                              {Action: record.PinImage, Target: "debian@sha256:aa"},
		`git revert -m 1 abc`:                                                    {Action: record.Revert, Target: "abc", Mainline: 1},
		`values: {lib: ["null", {flag: "-g", name: 1.0}, 2.0]}  # in examples.a`: {Action: record.PinValues, Example: "a", Terms: kept},
		`git revert abc`: {Action: record.Revert, Target: "abc"},
	} {
		if got := Fill(record.Bisect{Edit: &edit}).Remedy; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCommand(t *testing.T) {
	for want, rerun := range map[string]record.Rerun{
		`fl run --profile all --example a --set 'flag=$(x) y' --any-os`:    {Example: "a", Set: []string{"flag=$(x) y"}, AnyOS: true},
		`git switch --detach abc && fl repro a-1 --from 'my state/1.json'`: {Commit: "abc", Cell: "a-1", From: "my state/1.json"},
		`fl repro a-1 --lock eJw`: {Cell: "a-1", From: "/runner/1.json", Lock: "eJw"},
	} {
		rerun.Command = "fl"
		if got := Fill(record.Bisect{LastGoodRerun: &rerun}).LastGoodCommand; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestStoredTextStays(t *testing.T) {
	got := Fill(record.Bisect{Remedy: "a", LastGoodCommand: "b", FirstBadCommand: "c"})
	if got.Remedy+got.LastGoodCommand+got.FirstBadCommand != "abc" {
		t.Errorf("got %+v", got)
	}
}

func TestReproHasNoPathOfTheRunner(t *testing.T) {
	for want, run := range map[string]record.Run{
		"faultline repro a --run r --commit c --lock":        {ID: "r", Commit: "c", Command: "/opt/bin/faultline --state /runner/state"},
		"faultline repro a --run r --lock":                   {ID: "r", Commit: "c", Dirty: true},
		"faultline -f 'ci/my m.yaml' repro a --lock":         {File: "ci/my m.yaml", Command: "./faultline -f '/runner/ci/my m.yaml'"},
		"faultline -f m.yaml repro a --lock":                 {Command: "faultline -f /runner/m.yaml --state ../state"},
		"go run ./ci -f fixtures/matrix.yaml repro a --lock": {Command: "go run ./ci -f fixtures/matrix.yaml"},
	} {
		if got := ReproStart(&run, &record.Cell{ID: "a"}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
