// Package terminal reports to a person at a terminal, or to a CI job's log. It colours only a terminal, honours
// NO_COLOR, and never relies on colour. No text from a log or a matrix file acts as an escape sequence or as a
// workflow command.
package terminal

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"golang.org/x/term"

	"faultline/internal/record"
	"faultline/reporters/advice"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// Options says how to report.
type Options struct {
	StateDir string // what the paths of logs and artifacts are relative to
}

// path spells a stored file's path so that it can be opened from the working directory.
func (o Options) path(stored string) string {
	if stored == "" || filepath.IsAbs(stored) {
		return stored
	}
	path := filepath.Join(o.StateDir, stored)
	if wd, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(wd, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}

// Safe returns a message, such as an error's, with its lines kept and nothing in it that a terminal or a CI
// runner would obey.
func Safe(message string) string { return strings.Join(text.Lines(message), "\n") }

// palette styles text. Its methods take users' text and return what is safe to print.
type palette struct{ profile termenv.Profile }

func newPalette(w io.Writer) palette {
	return palette{termenv.NewOutput(w).EnvColorProfile()}
}

var colours = map[record.Status]termenv.ANSIColor{
	record.Passed: termenv.ANSIGreen, record.Failed: termenv.ANSIRed, record.Flaky: termenv.ANSIYellow,
	record.Allowed: termenv.ANSIYellow, record.Built: termenv.ANSICyan, record.Error: termenv.ANSIMagenta,
}

func (p palette) bold(s string) string { return p.profile.String(text.Line(s)).Bold().String() }
func (p palette) dim(s string) string  { return p.profile.String(text.Line(s)).Faint().String() }

func (p palette) as(status record.Status, s string) string {
	colour, ok := colours[status]
	if !ok {
		return p.dim(s)
	}
	return p.profile.String(text.Line(s)).Foreground(colour).String()
}

func (p palette) status(s record.Status) string { return p.as(s, view.Mark(s)+" "+view.Status(s)) }

// terminalWidth returns the columns of w, or 0 if it is no terminal.
func terminalWidth(w io.Writer) int {
	f, ok := w.(interface{ Fd() uintptr })
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

type printer struct {
	*bufio.Writer
	palette
	Options
	width   int
	maxLock int // of a command that reproduces a cell
}

func newPrinter(w io.Writer, o Options) *printer {
	p := &printer{Writer: bufio.NewWriterSize(w, 64<<10), palette: newPalette(w), Options: o}
	p.width = terminalWidth(w)
	p.maxLock = view.BriefLock // whoever sits at the terminal has the run's whole record in the state folder
	if p.width == 0 {
		p.width = 120
		p.maxLock = advice.MaxLock
	}
	return p
}

// line prints pieces that are already safe.
func (p *printer) line(pieces ...string) {
	_, _ = p.WriteString(strings.TrimRight(strings.Join(pieces, ""), " ") + "\n") // Flush returns the error
}

const factWidth = 14

// fact prints users' text beside a name. Its further lines stand under its first.
func (p *printer) fact(name string, texts ...string) {
	for _, s := range texts {
		if s == "" {
			continue
		}
		for _, line := range text.Lines(s) {
			p.line("  ", pad(p.dim(name), factWidth), line)
			name = ""
		}
	}
}

func (p *printer) facts(facts []view.Fact) {
	for _, f := range facts {
		if f.URL == f.Text {
			f.URL = ""
		}
		p.fact(f.Name, f.Text, f.URL)
	}
}

// table prints rows of safe text in columns.
func (p *printer) table(rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i, s := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], width(s))
		}
	}
	for _, row := range rows {
		for i, s := range row {
			row[i] = pad(s, widths[i]+2)
		}
		p.line("  ", strings.Join(row, ""))
	}
}

func width(s string) int {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return ansi.StringWidth(s)
		}
	}
	return len(s)
}

func pad(s string, columns int) string { return s + strings.Repeat(" ", max(1, columns-width(s))) }

// some keeps the first few of lines, and says how many more there are.
func some(lines []string) []string {
	const n = maxListed
	if len(lines) <= n+1 {
		return lines
	}
	return append(lines[:n:n], fmt.Sprintf("and %d more", len(lines)-n))
}
