package redact

import (
	"slices"
	"unicode/utf8"
)

// maxSkipped bounds the quoting between two characters of a secret. Since an escape's length is bounded too,
// so is what a writer holds back.
const maxSkipped = 16

// attempt is one way to read the text so far as the start of a form.
type attempt struct {
	node    *node
	at      int // in the text
	skipped int // characters since the last one that matched
}

// matcher follows all attempts side by side, so that text with many readings costs no backtracking.
type matcher struct {
	index    *index
	reader   reader
	attempts []attempt
	current  []attempt
	end      int
}

// longest returns the end of the longest match at start, or start if there is none. It is undecided if more text
// could change that.
func (m *matcher) longest(text []byte, start int) (end int, undecided bool) {
	m.reader.text = text
	m.reader.ranOut = false
	m.end = start
	m.attempts = append(m.attempts[:0], attempt{node: &m.index.root, at: start})
	for len(m.attempts) > 0 {
		at := m.takeEarliest()
		m.skipColour(at)
		for _, r := range m.reader.readingsAt(at) {
			for _, a := range m.current {
				m.advance(a, r)
			}
		}
	}
	return m.end, m.reader.ranOut
}

// takeEarliest moves the attempts that have read the least to current, and returns where they are.
func (m *matcher) takeEarliest() int {
	at := m.attempts[0].at
	for _, a := range m.attempts {
		at = min(at, a.at)
	}
	m.current = m.current[:0]
	later := m.attempts[:0]
	for _, a := range m.attempts {
		if a.at == at {
			m.current = append(m.current, a)
		} else {
			later = append(later, a)
		}
	}
	m.attempts = later
	return at
}

func (m *matcher) advance(a attempt, r reading) {
	if next := follow(a.node, r); next != nil {
		if next.complete {
			m.end = max(m.end, r.end)
		}
		m.add(attempt{node: next, at: r.end})
	}
	// The quotes around a secret stay, but the backslash of its first character goes with it.
	outside := a.node == &m.index.root && r.char != '\\'
	if a.skipped < maxSkipped && a.node.skips(r.char) && !outside {
		m.add(attempt{node: a.node, at: r.end, skipped: a.skipped + 1})
	}
}

func follow(n *node, r reading) *node {
	if r.isByte || r.char < utf8.RuneSelf {
		return n.child(byte(r.char))
	}
	var encoded [utf8.UTFMax]byte
	for _, b := range utf8.AppendRune(encoded[:0], r.char) {
		n = n.child(b)
		if n == nil {
			return nil
		}
	}
	return n
}

func (m *matcher) add(a attempt) {
	if len(a.node.children) == 0 {
		return
	}
	i := slices.IndexFunc(m.attempts, func(other attempt) bool { return other.node == a.node && other.at == a.at })
	if i < 0 {
		m.attempts = append(m.attempts, a)
		return
	}
	m.attempts[i].skipped = min(m.attempts[i].skipped, a.skipped)
}
