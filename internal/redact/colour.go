package redact

// A highlighter may change colour in the middle of a secret. A terminal then shows it whole, and so does a report, which
// drops the colours.

const (
	escape = '\x1b'
	// maxColour is the length of the longest sequence that is skipped. It sets both colours in 24 bits.
	maxColour = 48
)

// colourEnd returns the end of the terminal's control sequence that starts at a place, or that place if none does.
func (d *reader) colourEnd(at int) int {
	if at >= len(d.text) || d.text[at] != escape || d.peek(at+1) != '[' {
		return at
	}
	for i := at + 2; i < at+maxColour; i++ {
		switch b := d.peek(i); {
		case '@' <= b && b <= '~':
			return i + 1
		case b < ' ' || b > '?':
			return at
		}
	}
	return at
}

// skipColour lets the attempts that have begun a secret go on after a control sequence.
func (m *matcher) skipColour(at int) {
	end := m.reader.colourEnd(at)
	if end == at {
		return
	}
	for _, a := range m.current {
		if a.node != &m.index.root && a.skipped < maxSkipped {
			m.add(attempt{node: a.node, at: end, skipped: a.skipped + 1})
		}
	}
}
