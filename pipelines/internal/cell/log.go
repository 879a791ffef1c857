package cell

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"faultline/internal/panics"
	"faultline/pipelines/internal/tracing"
)

// cellLog is one file for all the steps and attempts of a cell. It knows where the present step began, so
// that triage reads that step alone.
type cellLog struct {
	file        *os.File
	size, lines int64
	start       int64 // of the step
	linesBefore int64
	midLine     bool
	err         error
	span        *tracing.Step // of the present step, if one is running
}

// logged runs work with the cell's log open. A log that could not be written is the infrastructure's fault.
// So is a panic, which costs this cell's verdict and no other.
func (t *Trial) logged(work func() error) error {
	dir, err := t.machine.State.Make(t.folder, "logs")
	if err != nil {
		return err
	}
	name := t.result.ID + ".log"
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	t.result.Log = filepath.Join(t.folder, "logs", name)
	if t.log == nil {
		t.log = &cellLog{}
		_, err = io.Copy(counter{t.log}, file) // an earlier trial of the same cell
	}
	t.log.file = file
	t.log.err = err
	t.log.say(fmt.Sprintf("%s, attempt %d", t.cell, t.attempts))
	err = panics.Catch(work)
	if err != nil && !errors.As(err, new(*ending)) {
		t.log.say(t.machine.Secrets.String(err.Error()))
	}
	if bug, ok := errors.AsType[*panics.Error](err); ok {
		t.log.say(bug.Stack)
	}
	if lost := errors.Join(t.log.err, file.Close()); lost != nil {
		return fmt.Errorf("cannot write the log: %w", lost)
	}
	return err
}

func (l *cellLog) Write(p []byte) (int, error) {
	n, err := l.file.Write(p)
	_, _ = counter{l}.Write(p[:n])
	if l.span != nil {
		l.span.Print(p[:n])
	}
	if err != nil {
		l.err = err
	}
	return n, err
}

// counter adds to a log's size and lines, and writes nothing.
type counter struct{ log *cellLog }

func (c counter) Write(p []byte) (int, error) {
	if len(p) > 0 {
		c.log.size += int64(len(p))
		c.log.lines += int64(bytes.Count(p, []byte("\n")))
		c.log.midLine = p[len(p)-1] != '\n'
	}
	return len(p), nil
}

// say writes a line of Faultline's own.
func (l *cellLog) say(text string) {
	line := "== " + strings.TrimSpace(text) + "\n"
	if l.midLine {
		line = "\n" + line
	}
	_, _ = io.WriteString(l, line) // kept in l.err
}

func (l *cellLog) begin(step string) {
	l.say(step)
	l.start = l.size
	l.linesBefore = l.lines
}

// step returns what the present step has printed.
func (l *cellLog) step() io.Reader { return io.NewSectionReader(l.file, l.start, l.size-l.start) }
