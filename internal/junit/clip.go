package junit

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const (
	maxText = 256 << 10 // of one text, CDATA section or attribute
	maxTag  = 4 << 20
	escape  = "␛" // stands for ESC, which XML forbids, until colours are removed
)

var (
	declaration = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([^"']+)`)
	reference   = regexp.MustCompile(`^#(x[0-9a-fA-F]+|[0-9]+);`)
)

// decode returns in as UTF-8 that encoding/xml can read in bounded memory. While wantsText says no,
// little is left of the text between the tags, which is most of a report.
func decode(in io.Reader, wantsText func() bool) (io.Reader, error) {
	raw := bufio.NewReader(in)
	head, err := raw.Peek(256)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var charset transform.Transformer = transform.Nop
	// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
	m := declaration.FindSubmatch(head)
	if m != nil && !bytes.HasPrefix(bytes.ToLower(m[1]), []byte("utf")) {
		enc, err := htmlindex.Get(string(m[1]))
		if err != nil {
			return nil, fmt.Errorf("unknown encoding %q", m[1])
		}
		charset = enc.NewDecoder()
	}
	c := &clipper{in: bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(charset)), 64<<10), wantsText: wantsText}
	return transform.NewReader(c, runes.Map(legal)), nil
}

// legal replaces the characters that XML forbids and tests print anyway.
func legal(r rune) rune {
	switch {
	case r == '\t', r == '\n', r == '\r':
		return r
	case r < ' ':
		return '␀' + r // its picture in Unicode
	case r == 0xFFFE, r == 0xFFFF:
		return '\uFFFD'
	}
	return r
}

// A clipper shortens long texts, which encoding/xml would hold whole, and drops comments and declarations.
type clipper struct {
	in  *bufio.Reader
	out bytes.Buffer
	err error

	wantsText func() bool
}

func (c *clipper) Read(p []byte) (int, error) {
	for c.out.Len() < len(p) && c.err == nil {
		c.err = c.text("<", true, c.textRoom())
		if c.err == nil {
			c.err = c.markup()
		}
	}
	if c.out.Len() > 0 {
		return c.out.Read(p)
	}
	return 0, c.err
}

func (c *clipper) textRoom() int {
	if c.wantsText() {
		return maxText
	}
	return len("![CDATA[") // which is copied as text
}

// markup copies what follows a "<".
func (c *clipper) markup() error {
	next, _ := c.in.Peek(8)
	switch {
	case bytes.HasPrefix(next, []byte("![CDATA[")):
		c.out.WriteByte('<')
		err := c.text("]]>", false, c.textRoom())
		c.out.WriteString("]]>")
		return err
	case bytes.HasPrefix(next, []byte("!--")):
		return c.skip("-->")
	case bytes.HasPrefix(next, []byte("?")), bytes.HasPrefix(next, []byte("!")):
		return c.skip(">")
	}
	c.out.WriteByte('<')
	start := c.out.Len()
	for c.out.Len()-start < maxTag {
		b, err := c.in.ReadByte()
		if err != nil {
			return err
		}
		c.out.WriteByte(b)
		switch b {
		case '>':
			return nil
		case '"', '\'':
			if err := c.text(string(b), true, maxText); err != nil {
				return err
			}
			c.out.WriteByte(b)
		}
	}
	return fmt.Errorf("a tag is longer than %d MiB", maxTag>>20)
}

// skip consumes the input through end, and copies none of it.
func (c *clipper) skip(end string) error {
	return c.text(end, false, 0)
}

// text consumes the input through end, and copies at most room bytes of what came before it.
// The text is escaped if &, < and > have a meaning in it, which they do not in CDATA.
func (c *clipper) text(end string, escaped bool, room int) error {
	for {
		_, err := c.in.Peek(len(end))
		if err != nil {
			return err
		}
		chunk, _ := c.in.Peek(c.in.Buffered())
		n := bytes.Index(chunk, []byte(end))
		found := n >= 0
		if !found {
			n = len(chunk) - len(end) + 1 // the rest may be the start of end
		}
		special := -1
		if escaped {
			special = bytes.IndexAny(chunk[:min(n, room)], "&<>")
		}
		if special >= 0 {
			n = special
		}
		kept, _ := c.out.Write(chunk[:min(n, room)])
		room -= kept
		_, _ = c.in.Discard(n)
		switch {
		case special >= 0:
			c.special()
			room--
		case found:
			_, err := c.in.Discard(len(end))
			return err
		}
	}
}

// special copies one of &, < and >. Surefire writes references such as &#27; that XML forbids.
func (c *clipper) special() {
	b, _ := c.in.ReadByte()
	next, _ := c.in.Peek(12)
	if b != '&' {
		fmt.Fprintf(&c.out, "&#%d;", b)
		return
	}
	m := reference.FindSubmatch(next)
	if m != nil {
		digits, isHex := bytes.CutPrefix(m[1], []byte("x"))
		base := 10
		if isHex {
			base = 16
		}
		n, err := strconv.ParseInt(string(digits), base, 32)
		if err == nil && legal(rune(n)) != rune(n) {
			c.out.WriteRune(legal(rune(n)))
			_, _ = c.in.Discard(len(m[0]))
			return
		}
	}
	c.out.WriteByte(b)
}
