package redact

import (
	"io"
	"slices"
)

const (
	// history is how far a window can go back. A decoder notices well within it that its stream is damaged.
	history = 1 << 20
	minRead = 4 << 10
	maxRead = 64 << 10
)

// window is a buffered reader that can go back a little. Since it has ReadByte, decoders take no more than they need.
type window struct {
	from    io.Reader
	err     error // from's, once it has ended
	buffer  []byte
	at      int   // in buffer
	dropped int64 // bytes before buffer
	// entryStart is the offset at which the content of the last zip entry starts.
	entryStart int64
}

func (w *window) reset(from io.Reader) { *w = window{from: from, buffer: w.buffer[:0]} }

func (w *window) offset() int64 { return w.dropped + int64(w.at) }

func (w *window) rewindTo(offset int64) { w.at = int(max(offset-w.dropped, 0)) }

// atFileStart reports whether a file could start here: the stream itself, or an entry of a tar or a zip file.
func (w *window) atFileStart() bool { return w.offset()%tarBlock == 0 || w.offset() == w.entryStart }

// peek returns the next n bytes, or fewer at the end.
func (w *window) peek(n int) []byte {
	for len(w.buffer)-w.at < n && w.err == nil {
		w.fill()
	}
	return w.buffer[w.at:min(w.at+n, len(w.buffer))]
}

func (w *window) skip(n int) { w.at += len(w.peek(n)) }

func (w *window) fill() {
	if w.at > 2*history {
		old := w.at - history
		w.buffer = append(w.buffer[:0], w.buffer[old:]...)
		w.at -= old
		w.dropped += int64(old)
	}
	held := len(w.buffer)
	size := min(max(held, minRead), maxRead) // most files are small
	w.buffer = slices.Grow(w.buffer, size)
	n, err := w.from.Read(w.buffer[held : held+size])
	w.buffer = w.buffer[:held+n]
	w.err = err
}

func (w *window) Read(p []byte) (int, error) {
	if len(w.peek(1)) == 0 {
		return 0, w.err
	}
	n := copy(p, w.buffer[w.at:])
	w.at += n
	return n, nil
}

func (w *window) ReadByte() (byte, error) {
	if w.at == len(w.buffer) && len(w.peek(1)) == 0 {
		return 0, w.err
	}
	w.at++
	return w.buffer[w.at-1], nil
}

// nextFormat moves to the next signature and returns its format, or nil at the end.
func (w *window) nextFormat() *format {
	for len(w.peek(2)) == 2 {
		rest := w.buffer[w.at:]
		i := 0
		for i+1 < len(rest) && !signatureStarts[uint16(rest[i])<<8|uint16(rest[i+1])] {
			i++
		}
		w.at += i
		if i+1 == len(rest) {
			continue
		}
		if f := formatOf(w.peek(maxSignature)); f != nil {
			return f
		}
		w.at++
	}
	return nil
}
