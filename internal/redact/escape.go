package redact

import (
	"html"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// maxLayers is how often a character may have been escaped, as / is three times in %25252F.
	maxLayers = 4
	// maxEntity is the length of HTML's longest name for a character.
	maxEntity = 31
)

// reading is a character that some text may stand for.
type reading struct {
	char   rune
	isByte bool // char is one byte of a character's encoding
	end    int  // of the text that stands for it
	layers int  // of escaping
}

// reader undoes the escapes of URLs, XML and HTML, and those with a backslash that most languages share.
// A backslash that only protects punctuation is not its business: the matcher skips that.
type reader struct {
	text     []byte
	ranOut   bool // it needed a byte beyond the text
	readings []reading
}

func isIntroducer(r rune) bool { return r == '\\' || r == '%' || r == '&' }

// readingsAt returns all that the text at a place may stand for. The result is good until the next call.
func (d *reader) readingsAt(at int) []reading {
	d.readings = d.readings[:0]
	if at >= len(d.text) {
		d.ranOut = true
		return nil
	}
	d.readings = append(d.readings, reading{char: rune(d.text[at]), isByte: true, end: at + 1})
	// An escape may stand for the start of another, as &amp; does in &amp;lt;, so the list grows as it is read.
	for i := 0; i < len(d.readings); i++ {
		r := d.readings[i]
		if r.layers == maxLayers {
			continue
		}
		switch r.char {
		case '+':
			d.add(r, ' ', r.end)
		case '%':
			d.percent(r)
		case '\\':
			d.backslash(r)
		case '&':
			d.entity(r)
		}
	}
	return d.readings
}

// peek returns 0, which is part of no escape, beyond the text.
func (d *reader) peek(at int) byte {
	if at >= len(d.text) {
		d.ranOut = true
		return 0
	}
	return d.text[at]
}

func (d *reader) add(from reading, char rune, end int) {
	d.readings = append(d.readings, reading{char: char, end: end, layers: from.layers + 1})
}

// addNumber reads a small number both ways: \xe9 is é to Python's str, and one byte to its bytes and to the shell.
func (d *reader) addNumber(from reading, number rune, end int) {
	const lowSurrogates = 0xDC00
	d.add(from, number, end)
	// Python writes a byte that it could not decode as a lone surrogate.
	if number&^0x7F == lowSurrogates|0x80 {
		number &= 0xFF
	}
	if 0x80 <= number && number <= 0xFF {
		d.readings = append(d.readings, reading{char: number, isByte: true, end: end, layers: from.layers + 1})
	}
}

// number reads up to most digits. It reports whether there were at least fewest.
func (d *reader) number(at int, base rune, fewest, most int) (number rune, end int, ok bool) {
	for end = at; end < at+most; end++ {
		digit := digitValue(d.peek(end))
		if digit >= base || number > utf8.MaxRune {
			break
		}
		number = number*base + digit
	}
	return number, end, end-at >= fewest
}

// digitValue returns 16, which is a digit in no base here, for what is no digit.
func digitValue(b byte) rune {
	switch {
	case '0' <= b && b <= '9':
		return rune(b - '0')
	case 'a' <= b && b <= 'f':
		return rune(b-'a') + 10
	case 'A' <= b && b <= 'F':
		return rune(b-'A') + 10
	}
	return 16
}

// punctuation reads a character of an escape's own syntax, which a later encoder may have escaped in turn.
func (d *reader) punctuation(at int, want byte) (end int, ok bool) {
	switch d.peek(at) {
	case want:
		return at + 1, true
	case '\\':
		return at + 2, d.peek(at+1) == want
	case '%':
		number, end, ok := d.number(at+1, 16, 2, 2)
		return end, ok && number == rune(want)
	}
	return at, false
}

func (d *reader) percent(from reading) {
	if number, end, ok := d.number(from.end, 16, 2, 2); ok {
		d.addNumber(from, number, end)
	}
}

var controls = [256]rune{'a': '\a', 'b': '\b', 'e': 0x1B, 'E': 0x1B, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}

func (d *reader) backslash(from reading) {
	letter := d.peek(from.end)
	if controls[letter] != 0 {
		d.add(from, controls[letter], from.end+1)
		return
	}
	if letter == '\\' {
		// The matcher would skip this only beside punctuation, but \\u0041 may stand for a letter.
		d.add(from, '\\', from.end+1)
		return
	}
	number, end, ok := d.backslashNumber(from.end)
	if !ok {
		return
	}
	d.addNumber(from, number, end)
	if utf16.IsSurrogate(number) {
		d.lowSurrogate(from, number, end)
	}
}

// backslashNumber reads what follows the backslash of \351, \xe9, \u00e9, \U000000e9, \u{e9} or \x{e9}.
func (d *reader) backslashNumber(at int) (number rune, end int, ok bool) {
	var digits int
	switch d.peek(at) {
	case 'x':
		digits = 2
	case 'u':
		digits = 4
	case 'U':
		digits = 8
	default:
		return d.number(at, 8, 1, 3)
	}
	if d.peek(at+1) != '{' {
		return d.number(at+1, 16, digits, digits)
	}
	number, end, ok = d.number(at+2, 16, 1, 6)
	return number, end + 1, ok && d.peek(end) == '}'
}

// lowSurrogate reads the second half of a character that JSON and Java write as two, such as \ud83d\ude00.
func (d *reader) lowSurrogate(from reading, high rune, at int) {
	next := at
	for next-at < maxSkipped && d.peek(next) == '\\' {
		next++
	}
	if d.peek(at) == '%' {
		next, _ = d.punctuation(at, '\\')
	}
	if low, end, ok := d.backslashNumber(next); ok {
		d.add(from, utf16.DecodeRune(high, low), end)
	}
}

// entity reads what follows the ampersand of &#233;, &#xe9; or &eacute;.
func (d *reader) entity(from reading) {
	if number, end, ok := d.entityNumber(from.end); ok {
		d.addNumber(from, number, end)
		if utf16.IsSurrogate(number) && d.peek(end) == '&' {
			if low, end, ok := d.entityNumber(end + 1); ok {
				d.add(from, utf16.DecodeRune(number, low), end)
			}
		}
		return
	}
	nameEnd := from.end
	for nameEnd-from.end < maxEntity && isAlphanumeric(d.peek(nameEnd)) {
		nameEnd++
	}
	name := d.text[from.end:nameEnd]
	// Surefire writes a control character as &amp#27;.
	if string(name) == "amp" && d.peek(nameEnd) == '#' {
		d.add(from, '&', nameEnd)
	}
	if end, ok := d.punctuation(nameEnd, ';'); ok {
		if char, known := namedChar(name); known {
			d.add(from, char, end)
		}
	}
}

func (d *reader) entityNumber(at int) (number rune, end int, ok bool) {
	if at, ok = d.punctuation(at, '#'); !ok {
		return 0, 0, false
	}
	base := rune(10)
	if letter := d.peek(at); letter == 'x' || letter == 'X' {
		base = 16
		at++
	}
	if number, end, ok = d.number(at, base, 1, 8); !ok {
		return 0, 0, false
	}
	end, ok = d.punctuation(end, ';')
	return number, end, ok
}

func namedChar(name []byte) (rune, bool) {
	switch string(name) { // XML's own are many in a report, and need no allocation
	case "amp":
		return '&', true
	case "lt":
		return '<', true
	case "gt":
		return '>', true
	case "quot":
		return '"', true
	}
	text := html.UnescapeString("&" + string(name) + ";")
	char, size := utf8.DecodeRuneInString(text)
	return char, size == len(text)
}
