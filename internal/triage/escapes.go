package triage

import "bytes"

const esc = 0x1b

// An escapeFilter drops terminal escapes and NULs. It has a state because an escape may span two reads.
// Without its NULs, UTF-16 that lacks a byte order mark is readable too.
type escapeFilter uint8

const (
	inText escapeFilter = iota
	inEscape
	inCSI // ESC [ … final byte
	inOSC // ESC ] … BEL or ESC \
)

// strip filters p in place, and returns its new length.
func (f *escapeFilter) strip(p []byte) int {
	state := *f
	n := 0
	hasNUL := bytes.IndexByte(p, 0) >= 0
	for i := 0; i < len(p); i++ {
		// Most text has few escapes, so copy up to the next one at once.
		if state == inText && !hasNUL {
			run := bytes.IndexByte(p[i:], esc)
			if run < 0 {
				n += copy(p[n:], p[i:])
				break
			}
			n += copy(p[n:], p[i:i+run])
			i += run
		}
		c := p[i]
		switch {
		case c == 0:
		case c == esc:
			state = inEscape
		case state == inText || c == '\n': // an escape that was cut off must not swallow the next line
			p[n] = c
			n++
			state = inText
		case state == inEscape && c == '[':
			state = inCSI
		case state == inEscape && c == ']':
			state = inOSC
		case state == inEscape && c >= '0':
			state = inText
		case state == inCSI && c >= '@':
			state = inText
		case state == inOSC && c == '\a':
			state = inText
		}
	}
	*f = state
	return n
}
