package shell

import (
	"os/exec"
	"strings"
	"testing"
)

// In these scripts `suite` fails.
var hidingScripts = []string{
	"suite | tee log",
	"suite 2>&1 | tail -n 5",
	"suite |& cat",
	"echo a | suite | sort",
	"env A=1 suite | cat",
	"A=1 suite |\n  cat",
	"time suite | cat",
	"cd . && suite | tee log && echo done",
	"suite | tee log || exit 1",
	"suite | tee log || { cat log; exit 1; }",
	"suite | tee log || failed=1; exit ${failed:-0}",
	"if ! suite | tee log; then exit 1; fi",
	"if true; then suite | cat; fi",
	"if false; then :; else suite | cat; fi",
	"for a in 1; do suite | cat; done",
	"case a in a) suite | cat;; esac",
	"(cd .; suite) | tee log",
	"echo a | while read a; do suite; done | cat",
	"out=$(suite | tail -n 1)",
	"out=\"a `suite | cat`\"",
	"f() { suite | cat; }; f",
	"f() { suite | cat; }; g=f; $g",
	"suite | cat & wait $!",
	"suite <<END | cat\na\nEND",
	"echo a >log; grep b log | tee out",
	"suite | cat; echo done; exit ${PIPESTATUS[0]}",
	"suite | cat # set -o pipefail, PIPESTATUS",
	"echo set -o pipefail; suite | cat",
	"suite | cat; set -o pipefail",
	"(set -o pipefail); suite | cat",
	"f() { set -o pipefail; }; suite | cat",
	"set -e pipefail; suite | cat",
	"set -- -o pipefail; suite | cat",
}

// The real bash shows that each script hides a failure, and that the advice ends this.
func TestPipesThatHideFailures(t *testing.T) {
	for _, script := range hidingScripts {
		if _, unsafe := UnsafePipe([]string{"bash", "-e"}, script); !unsafe {
			t.Errorf("no pipe was found in %q", script)
		}
		if pipe, unsafe := UnsafePipe([]string{"bash", "-eo", "pipefail"}, script); unsafe {
			t.Errorf("with pipefail, %q has %+v", script, pipe)
		}
		if !passes(t, script, "-e") || passes(t, script, "-eo", "pipefail") {
			t.Errorf("pipefail does not decide %q", script)
		}
	}
}

func passes(t *testing.T, script string, options ...string) bool {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	const makeSuite = "printf '#!/bin/sh\\nexit 1\\n' >suite; chmod +x suite; PATH=$PWD:$PATH\n"
	cmd := exec.Command("bash", append(options, "-c", makeSuite+script)...)
	cmd.Dir = t.TempDir()
	return cmd.Run() == nil
}

func TestPipesThatEscapePipefail(t *testing.T) {
	for script, nested := range map[string]bool{
		"set +o pipefail; suite | cat":                    false,
		"set +eo pipefail; suite | cat":                   false,
		"shopt -uo pipefail; suite | cat":                 false,
		"f() { suite | cat; }; set +o pipefail; f":        false,
		"sh -c 'suite | cat'":                             true,
		`A=1 env B=2 bash -ec "suite \"$HOME\" | cat"`:    true,
		"bash -e <<'END'\nsuite | cat\nEND":               true,
		`bash -o pipefail -c "bash -c 'suite | tee log'"`: true,
	} {
		pipe, unsafe := UnsafePipe([]string{"bash", "-eo", "pipefail"}, script)
		if !unsafe || pipe.Nested != nested || pipe.Command != "suite" {
			t.Errorf("%q: got %+v", script, pipe)
		}
		if !passes(t, script, "-eo", "pipefail") {
			t.Errorf("%q hides no failure", script)
		}
	}
}

var safeScripts = []string{
	"suite || other",
	`suite 'a | b' "c | d" e\|f $((1 | 2)) # g | h`,
	"case $a in b|c) suite;; esac",
	"[[ $a =~ b|c ]]; suite >|log",
	"cat >file <<END\nsuite | cat\nEND",
	"python3 - <<'END'\nprint(1 | 2)\nEND",
	"echo sh -c 'suite | cat'",
	"set -o pipefail\nsuite | cat",
	"set -euxo pipefail; suite | cat",
	"set -o errexit -o 'pipefail'; suite | cat",
	"set -oe pipefail; suite | cat",
	"builtin set -e -o pipefail && suite | cat",
	"shopt -s -o pipefail; suite | cat",
	"(set -o pipefail; suite | cat)",
	"(set -o pipefail) 2>/dev/null && set -o pipefail; suite | cat",
	"set -o pipefail; (set +o pipefail); suite | cat",
	"set -o pipefail; set +e; out=$(suite | cat)",
	"f() { suite | cat; }; set -o pipefail; f",
	"strict() { set -o pipefail; }; strict; suite | cat",
	"bash -o pipefail -c 'suite | cat'",
	"sh -c 'set -o pipefail; suite | cat'",
	"suite | tee log; exit ${PIPESTATUS[0]}",
	"suite | tee log\nif [ \"${PIPESTATUS[0]}\" != 0 ]; then exit 1; fi",
	"suite | tee log; (( PIPESTATUS[0] == 0 ))",
	"suite | tee log; all=(\"${PIPESTATUS[@]}\")",
	"suite <<END | tee log\na\nEND\ntest ${PIPESTATUS[0]} = 0",
	"{ suite; echo $? >status; } | tee log",
	"{ suite || touch failed; } | tee log",
	"if suite | grep -q a; then other; fi",
	"until suite | grep a; do sleep 1; done",
	"! suite | grep a",
	"suite | grep -q a && other",
	"suite | cat || true",
	"suite | cat || echo 'never mind'",
	"{ (suite | cat); } || :",
	"suite | cat &",
	`echo "$(suite | cat)"; export A=$(suite | cat)`,
	"echo a | suite",
	"yes | suite",
	"cat a | tr a b | sort | suite",
	"/usr/bin/printf a | sudo tee file",
	"env | sort",
	"ls | grep a | wc -l",
	"java -version 2>&1 | head -n 1",
	"{ echo a; echo b; } | suite",
	"if [ -f a ]; then cat a; fi | suite",
	"f() { f; f; }; f; echo | cat",
	"suite | cat; if",
	"suite ${cuda.arch} | cat",
}

func TestSafePipes(t *testing.T) {
	for _, script := range safeScripts {
		if pipe, unsafe := UnsafePipe([]string{"sh", "-e"}, script); unsafe {
			t.Errorf("%q: got %+v", script, pipe)
		}
	}
}

func TestShells(t *testing.T) {
	for command, want := range map[string]bool{
		"sh":                                   true,
		"/bin/bash -e":                         true,
		"/usr/bin/env bash -eu":                true,
		"conda run -n a bash":                  true,
		"zsh":                                  true,
		"bash -o pipefail +o pipefail":         true,
		"env SHELLOPTS=pipefail dash":          true,
		"bash --noprofile --norc -eo pipefail": false,
		"bash -O extglob -e -o pipefail":       false,
		"env SHELLOPTS=errexit:pipefail bash":  false,
		"zsh --pipe-fail":                      false,
		"python3 -u":                           false,
		"pwsh":                                 false,
		"":                                     false,
	} {
		if _, unsafe := UnsafePipe(strings.Fields(command), "a | b"); unsafe != want {
			t.Errorf("%q: got %v", command, unsafe)
		}
	}
	if _, unsafe := UnsafePipe([]string{"zsh"}, "setopt PIPE_FAIL; a | b"); unsafe {
		t.Error("zsh's setopt is not followed")
	}
}

func FuzzUnsafePipe(f *testing.F) {
	for _, script := range append(safeScripts, hidingScripts...) {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, name := range []string{"sh", "ksh", "zsh"} {
			if pipe, unsafe := UnsafePipe([]string{name}, script); unsafe && pipe.Line > strings.Count(script, "\n")+1 {
				t.Errorf("%+v is outside the script", pipe)
			}
		}
		StrictNested(script, "bash")
	})
}
