package redact

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

// An archive is searched without reading its table of contents. What it stores as it is, as tar does, is found in its
// own bytes. What it compresses starts with a signature, so a decoder is tried wherever one turns up, and its output
// is searched in the same way. That also covers a jar behind a launch script, a .deb, and an archive that was cut short.

// ErrUnchecked is wrapped by the error for content that could not be searched to its end.
var ErrUnchecked = errors.New("it cannot be checked for secrets")

var errFound = errors.New("a secret was found")

// limits keep an archive that holds itself, or expands without end, from hanging a run.
type limits struct {
	depth int   // layers of compression
	bytes int64 // that any file may expand to,
	ratio int64 // and this many more for each byte of its own
}

var defaultLimits = limits{depth: 8, bytes: 1 << 30, ratio: 100}

// In reports whether r holds a secret, also inside the archives that it is or holds. Unless it finds one or fails,
// it reads r to its end. Its error wraps ErrUnchecked if r exceeds the limits, or is compressed in a way that it
// recognizes and cannot undo.
func (s Secrets) In(r io.Reader) (bool, error) {
	if s.index == nil {
		_, err := io.Copy(io.Discard, r)
		return false, err
	}
	return (&search{secrets: s, limits: defaultLimits}).run(r)
}

// InArchive is In for a file that would be stored through Writer. It reports only a secret that Writer would miss,
// or could not mask without breaking an archive.
func (s Secrets) InArchive(r io.Reader) (bool, error) {
	if s.index == nil {
		return false, nil
	}
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(tarBlock)
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	return (&search{secrets: s, limits: defaultLimits, skipOutermost: !isArchive(head)}).run(buffered)
}

const tarBlock = 512

func isArchive(head []byte) bool {
	const tarMagicAt = 257
	isTar := len(head) == tarBlock && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar"))
	return isTar || formatOf(head) != nil || bytes.HasPrefix(head, []byte("!<arch>\n"))
}

// search is one file's.
type search struct {
	secrets       Secrets
	limits        limits
	skipOutermost bool // only what is compressed counts

	layers   []*layer // by depth. They are used again, since a jar has thousands of entries
	size     int64    // of the file so far
	expanded int64
	stopped  error // why nothing more is read at any depth
}

// layer is the file itself, or the output of a decoder.
type layer struct {
	search   *search
	depth    int
	from     io.Reader
	window   window
	detector *writer
	decoders decoders
}

func (s *search) run(r io.Reader) (bool, error) {
	readErr := s.scan(r, 0)
	switch {
	case errors.Is(s.stopped, errFound):
		return true, nil
	case s.stopped != nil:
		return false, s.stopped
	}
	return false, readErr
}

func (s *search) stop(why error) {
	if s.stopped == nil {
		s.stopped = why
	}
}

func (s *search) refuse(format string, args ...any) {
	s.stop(fmt.Errorf("%w: %s", ErrUnchecked, fmt.Sprintf(format, args...)))
}

func (s *search) spend(n int64) {
	s.expanded += n
	if allowed := s.limits.bytes + s.limits.ratio*s.size; s.expanded > allowed {
		s.refuse("it expands to more than %s and %d times its own size", humanize.IBytes(uint64(s.limits.bytes)), s.limits.ratio)
	}
}

// scan searches all that can be read from r, and returns r's error if it did not reach the end.
func (s *search) scan(r io.Reader, depth int) error {
	if depth == len(s.layers) {
		s.layers = append(s.layers, &layer{search: s, depth: depth, detector: s.secrets.writer(io.Discard)})
	}
	l := s.layers[depth]
	l.from = r
	l.window.reset(l)
	lastFailure := int64(-1)
	for s.stopped == nil {
		f := l.window.nextFormat()
		if f == nil {
			break
		}
		start := l.window.offset()
		err := l.unpack(f)
		end := l.window.offset()
		s.spend(end - start)
		switch {
		case err == nil && end > start:
		case end == lastFailure:
			// This is a later member of the stream that failed here before. All its members have been searched.
			l.window.rewindTo(max(start+1, end-maxOverread))
		default:
			// The signature was chance or the stream is damaged, so what the decoder took may hold another.
			lastFailure = end
			l.window.rewindTo(start + 1)
		}
	}
	_ = l.detector.Close()
	if l.detector.found {
		s.stop(errFound)
	}
	if errors.Is(l.window.err, io.EOF) {
		return nil
	}
	return l.window.err
}

// maxOverread is more than a decoder reads past its stream's end when it looks for another member.
const maxOverread = 16

// unpack searches the compressed stream that is next in the window.
func (l *layer) unpack(f *format) error {
	atFileStart := l.window.atFileStart()
	content, err := f.open(&l.decoders, &l.window)
	if content != nil && err == nil {
		err = l.search.scan(content, l.depth+1)
	}
	if why := unsupported(err, atFileStart); why != "" {
		l.search.refuse("it holds %s", why)
	}
	return err
}

// Read gives the window the layer's bytes, and searches them on the way.
func (l *layer) Read(p []byte) (int, error) {
	s := l.search
	if s.stopped != nil {
		return 0, s.stopped
	}
	n, err := l.from.Read(p)
	if l.depth == 0 {
		s.size += int64(n)
	} else {
		s.spend(int64(n))
	}
	if l.depth > s.limits.depth && n > 0 {
		s.refuse("it has more than %d layers of compression", s.limits.depth)
	}
	if l.depth > 0 || !s.skipOutermost {
		_, _ = l.detector.Write(p[:n])
	}
	if l.detector.found {
		s.stop(errFound)
	}
	return n, err
}
