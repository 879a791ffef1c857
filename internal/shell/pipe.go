package shell

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Without pipefail, a pipeline has the status of its last command, so `pytest | tee log` passes when pytest fails.
//
// The script is followed in the order in which it runs, with two things in mind: whether pipefail is on, and what
// becomes of each statement's status. A pipe is reported only where pipefail would help. It would not in
// `echo "$(a | b)"` or `a | b || true`, whose status is thrown away in any case.

// Pipe is a pipe that can hide a failure.
type Pipe struct {
	// Line and Column start at 1. They are those of the |, or of the shell that the script starts to run it.
	Line, Column int
	Command      string // whose failure is lost
	Nested       bool   // it is in the script of another shell, as in `bash -c "a | b"`, which inherits no option
	HasPipefail  bool   // its shell is sure to know the option
}

// UnsafePipe returns the first pipe that can hide a failure when command, such as `bash -e`, runs the script.
// It finds none if command is not a shell or the script is not valid.
func UnsafePipe(command []string, script string) (Pipe, bool) {
	shell, ok := findShell(command)
	if !ok {
		return Pipe{}, false
	}
	found := findPipe(shell, script, counted)
	if found == nil {
		return Pipe{}, false
	}
	return *found, true
}

// statusUse is what becomes of a statement's exit status.
type statusUse int

const (
	counted   statusUse = iota // a failure can fail the script
	tested                     // it chooses a branch
	discarded                  // nothing comes of a failure
)

// functionCall is all that decides whether a function's pipes are safe.
type functionCall struct {
	name     string
	pipefail bool
	use      statusUse
}

type pipeFinder struct {
	shell     invocation // its options change as the script sets them
	script    string
	file      *syntax.File
	functions map[string]*syntax.Stmt
	called    map[string]bool
	after     map[functionCall]bool // whether pipefail is on when a call returns
	found     *Pipe
}

func findPipe(shell invocation, script string, use statusUse) *Pipe {
	if !strings.Contains(script, "|") {
		return nil
	}
	file := shell.parse(script)
	if file == nil {
		return nil
	}
	f := &pipeFinder{
		shell:     shell,
		script:    script,
		file:      file,
		functions: map[string]*syntax.Stmt{},
		called:    map[string]bool{},
		after:     map[functionCall]bool{},
	}
	f.statements(file.Stmts, use)
	// A function may also be called through a variable or a wrapper.
	for _, name := range slices.Sorted(maps.Keys(f.functions)) {
		if !f.called[name] {
			f.function(name, use)
		}
	}
	return f.found
}

func (f *pipeFinder) statements(list []*syntax.Stmt, use statusUse) {
	for _, stmt := range list {
		f.statement(stmt, use)
	}
}

// subshell follows statements whose options end with them.
func (f *pipeFinder) subshell(list []*syntax.Stmt, use statusUse) {
	outer := f.shell
	f.statements(list, use)
	f.shell = outer
}

// waitsForJob matches a `wait` that names a job. A bare `wait` succeeds whatever the jobs did.
var waitsForJob = regexp.MustCompile(`\bwait +["$%-]`)

func (f *pipeFinder) statement(stmt *syntax.Stmt, use statusUse) {
	if f.found != nil {
		return
	}
	if stmt.Negated {
		use = max(use, tested)
	}
	if stmt.Background && !waitsForJob.MatchString(f.script) {
		use = discarded
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		f.call(stmt, cmd, use)
	case *syntax.BinaryCmd:
		f.binary(stmt, cmd, use)
	case *syntax.Block:
		f.statements(cmd.Stmts, use)
	case *syntax.Subshell:
		f.subshell(cmd.Stmts, use)
	case *syntax.IfClause:
		for branch := cmd; branch != nil; branch = branch.Else {
			f.statements(branch.Cond, max(use, tested))
			f.statements(branch.Then, use)
		}
	case *syntax.WhileClause:
		f.statements(cmd.Cond, max(use, tested))
		f.statements(cmd.Do, use)
	case *syntax.ForClause:
		f.statements(cmd.Do, use)
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			f.statements(item.Stmts, use)
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			f.statement(cmd.Stmt, use)
		}
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			f.functions[cmd.Name.Value] = cmd.Body
		}
	}
}

func (f *pipeFinder) binary(stmt *syntax.Stmt, cmd *syntax.BinaryCmd, use statusUse) {
	if isPipe(cmd) {
		f.pipeline(stmt, use)
		return
	}
	left := use
	stages, _ := stagesOf(cmd.X)
	if cmd.Op == syntax.OrStmt && !passesFailureOn(f.script, cmd.Y) {
		left = discarded
	} else if len(stages) > 1 && isQuietGrep(f.script, stages[len(stages)-1]) {
		left = max(use, tested) // `a | grep -q b && c` is an `if`
	}
	f.statement(cmd.X, left)
	f.statement(cmd.Y, use)
}

var quietGrep = regexp.MustCompile(`^[ef]?grep .*(-[A-Za-z]*q|--quiet|/dev/null)`)

func isQuietGrep(script string, stmt *syntax.Stmt) bool {
	return quietGrep.MatchString(sourceOf(script, stmt))
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// stagesOf returns the commands of a pipeline, and where the pipes between them are.
func stagesOf(stmt *syntax.Stmt) (stages []*syntax.Stmt, pipes []syntax.Pos) {
	cmd, ok := stmt.Cmd.(*syntax.BinaryCmd)
	if !ok || !isPipe(cmd) {
		return []*syntax.Stmt{stmt}, nil
	}
	stages, pipes = stagesOf(cmd.X)
	rightStages, rightPipes := stagesOf(cmd.Y)
	pipes = append(pipes, cmd.OpPos)
	return append(stages, rightStages...), append(pipes, rightPipes...)
}

func (f *pipeFinder) pipeline(stmt *syntax.Stmt, use statusUse) {
	stages, pipes := stagesOf(stmt)
	logged := programOf(f.script, stages[len(stages)-1]) == "tee"
	// A condition means to ask the last command, unless that is tee, which has no answer to give.
	matters := use == counted || (use == tested && logged)
	if matters && !f.shell.pipefail && !f.readsPipeStatusAfter(stmt) {
		for i, pipe := range pipes {
			// `{ make; echo $? >status; } | tee log` is how a POSIX script keeps the status.
			_, simple := stages[i].Cmd.(*syntax.CallExpr)
			if !simple && strings.Contains(sourceOf(f.script, stages[i]), "$?") {
				continue
			}
			if name := firstThatCanFail(f.script, stages[i], logged); name != "" {
				f.report(pipe, Pipe{Command: name, HasPipefail: f.shell.hasPipefail()})
			}
		}
	}
	for _, stage := range stages {
		f.subshell([]*syntax.Stmt{stage}, use)
	}
}

// readsPipeStatusAfter looks only at the next command, since that one overwrites PIPESTATUS.
func (f *pipeFinder) readsPipeStatusAfter(pipeline *syntax.Stmt) bool {
	if !strings.Contains(f.script, "PIPESTATUS") && !strings.Contains(f.script, "pipestatus") {
		return false
	}
	var next syntax.Node
	syntax.Walk(f.file, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause, *syntax.Word:
			if next == nil && node.Pos().After(pipeline.End()) {
				next = node
			}
		case *syntax.Redirect:
			return false // a here-document lies after its pipeline
		}
		return next == nil
	})
	return next != nil && strings.Contains(strings.ToUpper(sourceOf(f.script, next)), "PIPESTATUS")
}

func (f *pipeFinder) call(stmt *syntax.Stmt, call *syntax.CallExpr, use statusUse) {
	if len(call.Args) == 0 {
		// An assignment has the status of the command that it substitutes.
		syntax.Walk(call, func(node syntax.Node) bool {
			substitution, ok := node.(*syntax.CmdSubst)
			if ok {
				f.subshell(substitution.Stmts, use)
			}
			return !ok
		})
		return
	}
	words := withoutPrefix(wordsOf(f.script, call))
	f.shell.apply(words)
	if f.functions[words[0]] != nil {
		f.function(words[0], use)
	}
	if inner, ok := nestedShell(f.script, stmt); ok {
		if pipe := findPipe(inner.invocation, inner.script, use); pipe != nil {
			pipe.Nested = true
			f.report(inner.word.Pos(), *pipe)
		}
	}
}

// function follows a function's body once for each way in which it is called, which also ends recursion.
func (f *pipeFinder) function(name string, use statusUse) {
	f.called[name] = true
	call := functionCall{name, f.shell.pipefail, use}
	if _, followed := f.after[call]; !followed {
		f.after[call] = f.shell.pipefail
		f.statement(f.functions[name], use)
		f.after[call] = f.shell.pipefail
	}
	f.shell.pipefail = f.after[call]
}

func (f *pipeFinder) report(at syntax.Pos, pipe Pipe) {
	pipe.Line = int(at.Line())
	pipe.Column = int(at.Col())
	f.found = cmp.Or(f.found, &pipe)
}
