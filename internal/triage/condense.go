package triage

import (
	"bytes"
	"errors"
	"hash/maphash"
	"io"
)

// A long log passes through one buffer:
//
//	| maxTrace         | blockSize    | keepEnds                |
//	| already searched | searched now | may prove to be the end |
//
// The prefilter finds hits in the block: places where a pattern might match. If the line of a hit does match,
// a window of lines around it goes into the document. Then the buffer slides on by one block.
const (
	keepEnds   = 512 << 10 // bytes kept whole at each end of a log; an hs_err file fits
	blockSize  = 1 << 20
	maxTrace   = 32 << 10 // how far before a match the head of its stack trace is sought
	keepBefore = 2 << 10  // bytes of a window before the match
	keepAfter  = 6 << 10  // and after it
)

// A log may repeat near-matches for a gigabyte, so each pattern has a budget of its own,
// which a noisy one cannot take from the rest.
const (
	sharedHits = 1024    // hits looked at in one block, for all patterns together
	ownHits    = 4       // and for each, once those are spent
	shapeBytes = 200     // bytes on either side of a hit that tell whether it is a repeat
	firstTries = 2000    // distinct lines that a pattern is run on, and one more with each block
	maxWindows = 32      // for each pattern
	maxKept    = 4 << 20 // bytes for all patterns; past it, each still gets its first window
)

// condense reads a log of any length into a document of bounded size.
func condense(in io.Reader, rules *ruleSet) (*document, error) {
	c := condenser{
		rules:   rules,
		all:     newExtract(),
		scheme1: newExtract(),
		usage:   make([]patternUsage, len(rules.patterns)),
	}
	var escapes escapeFilter
	buf := make([]byte, 0, 64<<10) // most logs never need the full buffer
	for {
		free := buf[len(buf):cap(buf)]
		n, err := in.Read(free)
		buf = buf[:len(buf)+escapes.strip(free[:n])]
		if err != nil {
			c.finish(buf)
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return c.all.doc, err
		}
		switch {
		case len(buf) < cap(buf):
		case cap(buf) < blockSize:
			buf = append(make([]byte, 0, maxTrace+blockSize+keepEnds), buf...)
		default:
			buf = c.slide(buf)
		}
	}
}

// A condenser picks windows from the middle of a long log. Its offsets are into the buffer.
type condenser struct {
	rules    *ruleSet
	searched int            // up to this offset; 0 until the buffer first slides
	blocks   int            // searched so far
	usage    []patternUsage // by pattern

	// One more window could change the signature that scheme 1 gives a log, so that scheme has an extract of its
	// own, which only its patterns add to. Those of later schemes spend the budgets of the other.
	all, scheme1 *extract
}

// An extract is what is kept of a log, with the budgets that all its patterns share.
type extract struct {
	doc        *document
	consumed   int // kept or skipped up to this offset
	lineNumber int // of the line at consumed
	keptBytes  int
	hits       int             // in this block
	seen       map[uint64]bool // hashes of the texts tried
}

func newExtract() *extract {
	return &extract{doc: new(document), lineNumber: 1, seen: map[uint64]bool{}}
}

// budgetOf returns the extract whose budgets a pattern spends.
func (c *condenser) budgetOf(p int) *extract {
	if c.rules.patterns[p].rule.inScheme(1) {
		return c.scheme1
	}
	return c.all
}

// keep adds a window to both extracts.
func (c *condenser) keep(buf []byte, start, end int) {
	c.all.keep(buf, start, end)
	c.scheme1.keep(buf, start, end)
}

// patternUsage is how much of its budget a pattern has spent.
type patternUsage struct {
	hits     int // in this block
	resumeAt int // hits before this offset are part of the last one
	tries    int
	windows  int
}

// slide searches a full buffer, and leaves in it what may prove to be the log's end.
func (c *condenser) slide(buf []byte) []byte {
	if c.searched == 0 {
		c.keep(buf, 0, lineEnd(buf, keepEnds))
		c.searched = keepEnds
	}
	end := len(buf) - keepEnds
	c.search(buf, end)
	drop := end - maxTrace
	for _, e := range []*extract{c.all, c.scheme1} {
		e.advance(buf, drop)
		e.consumed -= drop
	}
	c.searched = maxTrace
	return buf[:copy(buf, buf[drop:])]
}

// finish takes the last buffer, which is the whole log if it never slid.
func (c *condenser) finish(buf []byte) {
	if c.searched == 0 {
		c.all.keep(buf, 0, len(buf))
	} else {
		c.search(buf, len(buf)-keepEnds)
		c.keep(buf, lineStart(buf, max(0, len(buf)-keepEnds)), len(buf))
		c.scheme1.doc.mark("")
		c.all.doc.scheme1 = c.scheme1.doc
	}
	c.all.doc.mark("")
}

// search keeps a window around each match from c.searched to end, as far as the budgets allow.
func (c *condenser) search(buf []byte, end int) {
	c.blocks++
	for p := range c.usage {
		c.usage[p].hits = 0
		c.usage[p].resumeAt = 0
	}
	spent := make([]bool, len(c.usage))
	c.all.hits = 0
	c.scheme1.hits = 0
	c.rules.prefilter.scan(buf, c.searched, end, spent, func(p, at int) {
		used := &c.usage[p]
		if at < used.resumeAt {
			return
		}
		used.hits++
		budget := c.budgetOf(p)
		budget.hits++
		outOfHits := budget.hits > sharedHits && used.hits > ownHits
		spent[p] = outOfHits || used.windows >= maxWindows || used.tries >= firstTries+c.blocks
		if !spent[p] {
			c.tryHit(buf, p, at)
		}
	})
	// A user's pattern with no literal text to look for has to see every line, up to its first match.
	for _, p := range c.rules.prefilter.unfiltered {
		for at := lineStart(buf, c.searched); at < end && c.usage[p].windows == 0; {
			stop := lineEnd(buf, at)
			if c.matches(p, buf[at:stop]) {
				c.usage[p].windows++
				c.keep(buf, at, stop)
			}
			at = stop
		}
	}
}

// tryHit keeps the window around offset at if its line is new to pattern p, and matches it.
func (c *condenser) tryHit(buf []byte, p, at int) {
	used := &c.usage[p]
	stop := lineEnd(buf, at)
	used.resumeAt = min(stop, at+shapeBytes)
	// The text starts before the line does, since the same exception is harmless after a warning and fatal elsewhere.
	if !c.budgetOf(p).isNew(p, buf[max(0, at-shapeBytes):used.resumeAt]) {
		return
	}
	used.tries++
	start := lineStart(buf, at)
	if !c.matches(p, buf[start:stop]) {
		return
	}
	used.windows++
	if used.windows > 1 && c.budgetOf(p).keptBytes >= maxKept && !c.rules.patterns[p].rule.user {
		return
	}
	from := windowStart(buf, start)
	to := lineEnd(buf, min(len(buf), stop+keepAfter))
	c.all.keep(buf, from, to)
	if c.budgetOf(p) == c.scheme1 {
		c.scheme1.keep(buf, from, to)
	}
}

func (c *condenser) matches(p int, text []byte) bool {
	return c.rules.patterns[p].matches(parseLine(string(bytes.TrimRight(text, "\r\n")), 0))
}

var hashSeed = maphash.MakeSeed()

// isNew reports whether pattern p has yet to see such a text, digits apart, and remembers it.
func (e *extract) isNew(p int, text []byte) bool {
	var shape [2 * shapeBytes]byte
	n := 0
	for _, b := range text {
		shape[n] = b
		if b-'0' > 9 { // not a digit; bytes below '0' wrap around
			n++
		}
	}
	key := maphash.Bytes(hashSeed, shape[:n]) + uint64(p)
	if e.seen[key] {
		return false
	}
	if len(e.seen) > 100_000 {
		clear(e.seen)
	}
	e.seen[key] = true
	return true
}

// keep adds to the document the part of buf[start:end] that is not yet consumed.
func (e *extract) keep(buf []byte, start, end int) {
	if start > e.consumed {
		e.doc.endsInGap = true
	}
	e.advance(buf, start)
	if end > e.consumed {
		e.keptBytes += end - e.consumed
		e.doc.add(buf[e.consumed:end], e.lineNumber)
		e.advance(buf, end)
	}
}

// advance consumes the buffer up to an offset, and counts its lines.
func (e *extract) advance(buf []byte, to int) {
	if to > e.consumed {
		e.lineNumber += bytes.Count(buf[e.consumed:to], []byte{'\n'})
		e.consumed = to
	}
}

// windowStart goes back far enough to see whether a warning began the stack trace around at.
func windowStart(buf []byte, at int) int {
	start := lineStart(buf, max(0, at-keepBefore))
	for start > 0 && at-start < maxTrace && bytes.Contains(buf[start:min(at, start+256)], []byte("\tat ")) {
		start = lineStart(buf, max(0, start-256))
	}
	return start
}

// lineStart and lineEnd find the line around at, or a piece of it if it is long.
func lineStart(buf []byte, at int) int {
	from := max(0, at-maxLine/4)
	return from + 1 + bytes.LastIndexByte(buf[from:at], '\n')
}

func lineEnd(buf []byte, at int) int {
	to := min(len(buf), at+maxLine/2)
	i := bytes.IndexByte(buf[at:to], '\n')
	if i >= 0 {
		return at + i + 1
	}
	return to
}
