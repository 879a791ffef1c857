package matrix

import (
	"strings"
	"testing"
	"time"
)

func TestPipeWarnings(t *testing.T) {
	const (
		forSh   = "; give the example `shell: bash -eo pipefail`"
		forBash = "; write `set -o pipefail` before it"
	)
	for name, c := range map[string]struct {
		examples string   // starts on line 4
		want     []string // the start of each warning
	}{
		"once for a script": {"a: {test: x | y; z | y}", []string{`m:4:15: a pipe hides the failure of "x"` + forSh}},
		"bash":              {`a: {shell: bash, test: "é | y"}`, []string{`m:4:29: a pipe hides the failure of "é"` + forBash}},
		"each stage": {"a:\n    setup: [x | y, {run: x | y}]\n    build:\n      - w\n      - x | y\n    test: |\n      w\n\n      x | y",
			[]string{"m:5:15:", "m:5:28:", "m:8:11:", "m:12:9:"}},
		"folded text":             {"a:\n    test: >\n      x\n      | y", []string{"m:5:11:"}},
		"a shared script":         {"a: {test: &t x | y}\n  b: {shell: bash, test: *t}", []string{"m:4:18:"}},
		"a shell of its own":      {"a: {shell: bash -o pipefail, test: sh -c 'x | y'}", []string{`m:4:38: a pipe hides the failure of "x"; the shell that runs it`}},
		"an option of one script": {"a: {shell: bash, build: set -o pipefail, test: x | y}", []string{"m:4:52:"}},
		"a shell with pipefail":   {"a: {shell: bash -eo pipefail, test: x | y}", nil},
		"options in a variable":   {"a: {shell: bash, env: {SHELLOPTS: pipefail}, test: x | y}", nil},
		"Python":                  {"a: {shell: python3 -u, test: x | y}", nil},
		"an axis of shells":       {`a: {shell: "${sh} -e", test: x | y}`, []string{"m:4:34:"}},
		"options from an axis":    {`a: {shell: "${sh} ${sh.flags}", test: x | y}`, nil},
		"an included shell":       {`a: {include: [{run: bash}], shell: "${run}", test: x | y}`, []string{"m:4:56:"}},
		"a script with a mistake": {"a: {test: x | y; fi}", nil},
	} {
		t.Run(name, func(t *testing.T) {
			const head = "version: 1\naxes: {sh: [{name: bash, flags: -o pipefail}, {name: zsh, flags: --pipefail}]}\nexamples:\n  "
			file, err := Parse("m", []byte(head+c.examples))
			if err != nil {
				t.Fatal(err)
			}
			got := file.Warnings(time.Now())
			if len(got) != len(c.want) {
				t.Fatalf("got %q, want %q", got, c.want)
			}
			for i, want := range c.want {
				if !strings.HasPrefix(got[i], want) {
					t.Errorf("got %q, want %q", got[i], want)
				}
			}
		})
	}
}

func TestOwnMatrixHasNoWarning(t *testing.T) {
	file, err := Load("../../matrix.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if got := file.Warnings(time.Now()); got != nil {
		t.Errorf("got %q", got)
	}
}
