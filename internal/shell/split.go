package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Split undoes Join. It returns nil for anything but one simple command.
func Split(line string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	call, isSimple := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !isSimple {
		return nil
	}
	return wordsOf(line, call)
}
