// Package redact takes secrets out of text and streams.
//
// Encoders disagree on which characters to escape and how, and one's output is often another's input: a Python repr
// in a JSON string in a JUnit report. So no list of encoded secrets is kept. The text is read in every way that it
// could be meant, one character at a time, and a secret is found where some reading spells it:
//
//	the text   p  %40  s  s  \u0026amp;  \"  w
//	reads as   p  @    s  s  &           "   w
//
// Only what is not done to one character at a time, such as base64, makes another form of the secret to look for.
package redact

import (
	"io"
	"strings"
)

const mask = "***"

// Secrets holds what to mask. The zero value masks nothing. It is safe for concurrent use.
type Secrets struct {
	index *index
}

// New returns the secrets with these values. Space around a value is no part of it.
func New(values ...string) Secrets {
	var forms []form
	for _, value := range values {
		forms = append(forms, formsOf(strings.TrimSpace(value))...)
	}
	if len(forms) == 0 {
		return Secrets{}
	}
	return Secrets{newIndex(forms)}
}

// String masks the secrets in text.
func (s Secrets) String(text string) string {
	if s.index == nil {
		return text
	}
	var out strings.Builder
	w := s.Writer(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

// Writer masks the secrets in what is written to it, however the writes are cut. Close writes what it
// still holds, and leaves to open.
func (s Secrets) Writer(to io.Writer) io.WriteCloser { return s.writer(to) }

func (s Secrets) writer(to io.Writer) *writer {
	return &writer{matcher: matcher{index: s.index}, to: to}
}

type writer struct {
	matcher matcher
	to      io.Writer
	held    []byte // what may yet turn out to be a secret
	out     []byte
	found   bool
	covered int // bytes at the start of held that belong to a secret which is already masked
}

func (w *writer) Write(p []byte) (int, error) {
	if w.matcher.index == nil {
		return w.to.Write(p)
	}
	w.held = append(w.held, p...)
	return len(p), w.flush(false)
}

func (w *writer) Close() error { return w.flush(true) }

// flush writes held up to where the text still to come could change a match. Secrets that overlap become one mask.
func (w *writer) flush(last bool) error {
	if len(w.held) == 0 {
		return nil
	}
	w.out = w.out[:0]
	done := w.covered // held is written or masked up to here
	start := w.matcher.index.nextStart(w.held, 0)
	for start < len(w.held) {
		end, undecided := w.matcher.longest(w.held, start)
		if undecided && !last {
			break
		}
		if end > start {
			w.found = true
			if start >= done {
				w.out = append(w.out, w.held[done:start]...)
				w.out = append(w.out, mask...)
			}
			done = max(done, end)
		}
		start = w.matcher.index.nextStart(w.held, start+1)
	}
	w.out = append(w.out, w.held[min(done, start):start]...)
	w.covered = max(done-start, 0)
	w.held = append(w.held[:0], w.held[start:]...)
	_, err := w.to.Write(w.out)
	return err
}
