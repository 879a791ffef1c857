package shell

import (
	"regexp"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// nested is a shell that a script starts, with the script that it gives it.
type nested struct {
	invocation
	word   *syntax.Word // that names the shell
	script string
}

// nestedShell recognizes `sh -c SCRIPT`, and a shell that reads a here-document.
func nestedShell(script string, stmt *syntax.Stmt) (nested, bool) {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nested{}, false
	}
	words := wordsOf(script, call)
	shell, ok := findShell(words)
	if !ok || !canFail(words, true) { // `echo sh -c …` starts none
		return nested{}, false
	}
	inner := nested{invocation: shell, word: call.Args[shell.index]}
	if shell.operands < len(words) {
		inner.script = words[shell.operands]
		return inner, shell.command
	}
	for _, redirect := range stmt.Redirs {
		if redirect.Hdoc != nil {
			inner.script = unquote(script, redirect.Hdoc.Parts)
			return inner, true
		}
	}
	return nested{}, false
}

// longOptions, such as --login, must come before bash's short ones.
var longOptions = regexp.MustCompile(`^( +--[a-z]+)*`)

// StrictNested returns the script with each shell that it starts, as in `sh -c "a; b | c"`, told to stop at the first
// failure. Where that takes pipefail and the shell may lack it, the shell named by capable takes its place.
func StrictNested(script, capable string) string {
	file := invocation{name: "sh"}.parse(script)
	if file == nil {
		return script
	}
	var shells []nested
	syntax.Walk(file, func(node syntax.Node) bool {
		if stmt, ok := node.(*syntax.Stmt); ok {
			if inner, ok := nestedShell(script, stmt); ok {
				shells = append(shells, inner)
				return false
			}
		}
		return true
	})
	// From the end, so that an edit does not move those still to be made.
	slices.SortFunc(shells, func(a, b nested) int { return int(b.word.Pos().Offset()) - int(a.word.Pos().Offset()) })
	for _, inner := range shells {
		program := sourceOf(script, inner.word)
		flags := ""
		if findPipe(inner.invocation, inner.script, counted) != nil {
			flags = " -eo pipefail"
			if !inner.hasPipefail() {
				program = capable
			}
		} else if !inner.errexit {
			flags = " -e"
		}
		before := script[:inner.word.Pos().Offset()]
		after := script[inner.word.End().Offset():]
		long := longOptions.FindString(after)
		script = before + program + long + flags + after[len(long):]
	}
	return script
}
