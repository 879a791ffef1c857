package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"faultline/internal/record"
	"faultline/internal/shell"
	"faultline/pipelines/app"
	"faultline/reporters/advice"
	"faultline/reporters/jsondoc"
	"faultline/reporters/terminal"
)

// program is the streams and the flags that every command has.
type program struct {
	in        *os.File
	out, errs io.Writer
	progress  *terminal.Progress // is closed before a result is printed

	file  string
	state string
	json  bool
}

func (p *program) config() app.Config {
	return app.Config{File: p.file, State: p.state, Events: p.show, Command: p.command(), Describe: advice.FillAll}
}

func (p *program) store() *app.Store { return app.OpenStore(p.config()) }

// show puts an event on standard error.
func (p *program) show(e record.Event) {
	switch {
	case e.Kind == record.EventMessage:
		p.say("%s", e.Text)
	case e.Kind == record.EventWarning && p.json: // the terminal reporters print them otherwise
		p.say("warning: %s", e.Text)
	default:
		p.progress.Handle(e)
	}
}

// say writes a message to standard error.
func (p *program) say(format string, args ...any) {
	p.progress.Handle(record.Event{Kind: record.EventNote, Text: "faultline: " + fmt.Sprintf(format, args...)})
}

// print writes the document as JSON under --json, and otherwise calls text.
func (p *program) print(document any, text func(io.Writer, terminal.Options) error) error {
	if p.json {
		return jsondoc.Write(p.out, document)
	}
	return text(p.out, terminal.Options{StateDir: p.config().StateName()})
}

// command returns the start of a command line that reaches the same matrix file and state folder.
func (p *program) command() string {
	words := []string{"faultline"}
	if strings.Contains(os.Args[0], string(filepath.Separator)+"go-build") {
		words = []string{"go", "run", "./ci"}
	} else if os.Getenv("CI") == "" { // a runner's path to the program means nothing to the reader
		words[0] = os.Args[0]
	}
	if p.file != app.DefaultFile {
		words = append(words, "-f", p.file)
	}
	if p.state != "" && os.Getenv("GITHUB_ACTIONS") == "" {
		words = append(words, "--state", p.state)
	}
	return shell.Join(words...)
}
