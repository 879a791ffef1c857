package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// harmless commands print or reshape text, or keep house. Their status is no verdict on a build or a test.
var harmless = strings.Fields(`: true echo printf yes cat seq date pwd env printenv uname id whoami hostname nproc
	ls df du free ps lscpu which type basename dirname head tail sort uniq tr cut wc tee column paste rev tac
	cd set export read touch sleep break continue`)

// filters may check their input or just select from it. They are taken for checks where their output is only logged.
var filters = strings.Fields("grep egrep fgrep sed awk jq find")

// versionFlags make a command of one argument a question about a tool.
var versionFlags = []string{"--version", "-version", "--help"}

// wordsOf returns a simple command's words without their quotes. An expansion stays as it is written.
func wordsOf(script string, call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		words[i] = unquote(script, arg.Parts)
	}
	return words
}

var escapes = strings.NewReplacer("\\\n", "", `\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`")

func unquote(script string, parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(escapes.Replace(part.Value))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquote(script, part.Parts))
		default:
			text.WriteString(sourceOf(script, part))
		}
	}
	return text.String()
}

func sourceOf(script string, node syntax.Node) string {
	end := min(int(node.End().Offset()), len(script))
	return script[min(int(node.Pos().Offset()), end):end]
}

// withoutPrefix drops the words in front of a command that leave its meaning and its status as they are.
func withoutPrefix(words []string) []string {
	for len(words) > 1 && slices.Contains([]string{"builtin", "command", "sudo"}, words[0]) && !isOption(words[1]) {
		words = words[1:]
	}
	return words
}

// programOf returns the name of a statement's program, or "" unless it is a simple command.
func programOf(script string, stmt *syntax.Stmt) string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return ""
	}
	return path.Base(withoutPrefix(wordsOf(script, call))[0])
}

// canFail reports whether a failure of the command is worth knowing of. logged says that its output goes to tee.
func canFail(words []string, logged bool) bool {
	name := path.Base(words[0])
	switch {
	case name == "env": // it runs what follows its options and variables
		return slices.ContainsFunc(words[1:], func(word string) bool { return !isOption(word) && !strings.Contains(word, "=") })
	case name == "find" && slices.Contains(words, "-exec"):
		return true
	case name == "exit" || name == "return":
		return len(words) == 1 || words[1] != "0"
	case slices.Contains(filters, name):
		return logged
	case len(words) == 2 && slices.Contains(versionFlags, words[1]):
		return false
	}
	return !slices.Contains(harmless, name)
}

// firstThatCanFail returns the name of the first command in node whose failure would be node's, or "".
func firstThatCanFail(script string, node syntax.Node, logged bool) string {
	name := ""
	var conditions []*syntax.Stmt
	syntax.Walk(node, func(node syntax.Node) bool {
		if name != "" {
			return false
		}
		switch node := node.(type) {
		case *syntax.CallExpr:
			if len(node.Args) == 0 {
				return true // an assignment has the status of the command that it substitutes
			}
			if words := withoutPrefix(wordsOf(script, node)); canFail(words, logged) {
				name = words[0]
			}
			return false
		case *syntax.BinaryCmd:
			if node.Op == syntax.OrStmt && !passesFailureOn(script, node.Y) {
				return false
			}
		case *syntax.WhileClause:
			conditions = append(conditions, node.Cond...)
		case *syntax.IfClause:
			conditions = append(conditions, node.Cond...)
		case *syntax.Stmt:
			return !slices.Contains(conditions, node)
		case *syntax.DeclClause, *syntax.Redirect, *syntax.WordIter:
			return false
		}
		return true
	})
	return name
}

// passesFailureOn reports whether the right side of || can fail or notes the failure, unlike `true` or an `echo`.
func passesFailureOn(script string, handler *syntax.Stmt) bool {
	passes := false
	syntax.Walk(handler, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			passes = passes || len(node.Args) == 0 || canFail(withoutPrefix(wordsOf(script, node)), false)
			return false
		case *syntax.DeclClause, *syntax.ArithmCmd, *syntax.LetClause, *syntax.TestClause:
			passes = true
		}
		return !passes
	})
	return passes
}
