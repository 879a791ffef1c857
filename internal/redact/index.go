package redact

// node is a prefix of some forms, in a trie of their bytes.
type node struct {
	labels   []byte // that lead to children
	children []*node
	complete bool // a form ends here
	quotable bool // the byte before or after is no letter or digit, so an encoder may put quoting here
	// inQuotes allows a double quote here, as in the shell's '"'"' and CSV's "". It is set in few places, so that
	// a mask leaves the quotes of JSON and XML alone.
	inQuotes bool
	wrapped  bool // an encoder may break the line here
}

func (n *node) child(b byte) *node {
	for i, label := range n.labels {
		if label == b {
			return n.children[i]
		}
	}
	return nil
}

// index holds the forms of all secrets.
type index struct {
	root node
	// starts says which pairs of bytes can start a match. It lets nearly all of a text pass with one look-up a byte.
	starts [1 << 16]bool
}

func newIndex(forms []form) *index {
	x := &index{}
	for _, f := range forms {
		x.add(f)
	}
	x.markStarts()
	return x
}

func (x *index) add(f form) {
	n := &x.root
	for i, b := range []byte(f.text) {
		next := n.child(b)
		if next == nil {
			next = &node{}
			n.labels = append(n.labels, b)
			n.children = append(n.children, next)
		}
		if !isAlphanumeric(b) {
			n.quotable = true
			next.quotable = true
		}
		n.inQuotes = n.inQuotes || b == '\''
		next.inQuotes = next.inQuotes || b == '\'' || (b == '"' && i > 0)
		n.wrapped = n.wrapped || (f.wrapped && i >= wrapAfter)
		n = next
	}
	n.complete = true
}

func (x *index) markStarts() {
	for first := range 256 {
		n := x.root.child(byte(first))
		for second := range 256 {
			x.starts[first<<8|second] = isIntroducer(rune(first)) || (n != nil && n.mayContinue(byte(second)))
		}
	}
}

// mayContinue reports whether a match that has come as far as n survives the byte.
func (n *node) mayContinue(b byte) bool {
	if n.complete || n.child(b) != nil {
		return true
	}
	if b == '+' || b == escape {
		return true
	}
	return isIntroducer(rune(b)) || n.skips(rune(b))
}

// skips reports whether an encoder may have put the character after n.
func (n *node) skips(r rune) bool {
	switch r {
	case '\\', '\'', '$': // as in \", and the shell's '\'' and $'…'
		return n.quotable
	case '"':
		return n.inQuotes
	case '\r':
		return n.wrapped || n.child('\n') != nil
	case '\n':
		return n.wrapped
	}
	return false
}

// nextStart returns the first place, at or after from, where a match may start, or the text's length.
func (x *index) nextStart(text []byte, from int) int {
	for i := from; i+1 < len(text); i++ {
		if x.starts[uint16(text[i])<<8|uint16(text[i+1])] {
			return i
		}
	}
	return max(from, len(text)-1) // the last byte has no pair to rule it out
}

func isAlphanumeric(b byte) bool {
	return ('0' <= b && b <= '9') || ('a' <= b && b <= 'z') || ('A' <= b && b <= 'Z')
}
