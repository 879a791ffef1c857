package inspect

import (
	"bytes"
	"errors"
	"strings"
)

// classFile is what the checks need from a class file (JVM specification, chapter 4).
type classFile struct {
	classVersion
	self    string
	refs    []string // the classes that it links to
	natives []method
	strings []string // its string constants, if it has native methods: one may name their library
	hasMain bool
	// byScalac is set by the attributes that the Scala compilers write; usesScala by any mention of a Scala type.
	byScalac, usesScala bool
	badInlineInfo       bool
}

type method struct{ name, descriptor string }

var (
	errNotClass = errors.New("not a class file")
	errBadClass = errors.New("truncated or corrupt class file")
)

const classMagic = "\xca\xfe\xba\xbe"

const (
	tagUTF8   = 1
	tagLong   = 5
	tagDouble = 6
	tagClass  = 7
	tagString = 8

	accStatic = 0x0008
	accNative = 0x0100
)

// constantSizes gives, by tag, the bytes of each kind of constant but UTF-8.
var constantSizes = [256]int{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

// cursor reads big-endian fields. Past the end it gives zeros and is short.
type cursor struct {
	data  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.data) {
		c.data = nil
		c.short = true
		return nil
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) uint(size int) int { return bigEndian(c.take(size)) }

func bigEndian(data []byte) int {
	n := 0
	for _, b := range data {
		n = n<<8 | int(b)
	}
	return n
}

type constant struct {
	tag  byte
	data []byte
}

type pool []constant

// text returns the UTF-8 constant at i, or nil if there is none.
func (p pool) text(i int) []byte {
	if i >= len(p) || p[i].tag != tagUTF8 {
		return nil
	}
	return p[i].data
}

func readPool(c *cursor) pool {
	n := c.uint(2)
	p := make(pool, min(n, len(c.data)))
	for i := 1; i < len(p) && !c.short; i++ {
		tag := byte(c.uint(1))
		size := constantSizes[tag]
		if tag == tagUTF8 {
			size = c.uint(2)
		} else if size == 0 {
			c.short = true
		}
		p[i] = constant{tag, c.take(size)}
		if tag == tagLong || tag == tagDouble {
			i++ // these take two slots
		}
	}
	return p
}

// parseClass keeps no reference to data.
func parseClass(data []byte) (*classFile, error) {
	if !bytes.HasPrefix(data, []byte(classMagic)) {
		return nil, errNotClass
	}
	c := &cursor{data: data[len(classMagic):]}
	f := &classFile{classVersion: classVersion{minor: c.uint(2), major: c.uint(2)}}
	p := readPool(c)
	// Many constants can point at one long text. Each is copied once, so memory stays within the file's size.
	copies := make([]string, len(p))
	text := func(i int) string {
		if p.text(i) == nil {
			return ""
		}
		if copies[i] == "" {
			copies[i] = string(p[i].data)
		}
		return copies[i]
	}
	c.take(2) // access flags
	if self := c.uint(2); self < len(p) && p[self].tag == tagClass {
		f.self = text(bigEndian(p[self].data))
	}
	c.take(2)             // superclass
	c.take(2 * c.uint(2)) // interfaces
	for _, methods := range [...]bool{false, true} {
		for n := c.uint(2); n > 0 && !c.short; n-- {
			access := c.uint(2)
			name := c.uint(2)
			descriptor := c.uint(2)
			for n := c.uint(2); n > 0 && !c.short; n-- {
				c.take(2)
				c.take(c.uint(4))
			}
			if methods && access&accNative != 0 {
				f.natives = append(f.natives, method{text(name), text(descriptor)})
			}
			f.hasMain = f.hasMain || access&accStatic != 0 &&
				string(p.text(name)) == "main" && string(p.text(descriptor)) == "([Ljava/lang/String;)V"
		}
	}
	for n := c.uint(2); n > 0 && !c.short; n-- {
		name := p.text(c.uint(2))
		body := c.take(c.uint(4))
		switch string(name) {
		case "ScalaInlineInfo":
			f.byScalac = true
			f.badInlineInfo = !soundInlineInfo(body, p)
		case "Scala", "ScalaSig", "TASTY":
			f.byScalac = true
		}
	}
	if c.short || f.self == "" {
		return nil, errBadClass
	}
	for _, k := range p {
		switch {
		case k.tag == tagClass:
			ref := text(bigEndian(k.data))
			f.refs = append(f.refs, ref)
			f.usesScala = f.usesScala || strings.HasPrefix(ref, "scala/")
		case k.tag == tagString && len(f.natives) > 0:
			f.strings = append(f.strings, text(bigEndian(k.data)))
		case k.tag == tagUTF8 && !f.usesScala:
			f.usesScala = bytes.Contains(k.data, []byte("Lscala/"))
			f.byScalac = f.byScalac || string(k.data) == "Lscala/reflect/ScalaSignature;"
		}
	}
	return f, nil
}

// soundInlineInfo checks a ScalaInlineInfo attribute, which lists methods by their indices in the constant
// pool. A tool that rebuilds the pool copies the attribute as opaque bytes, and leaves them pointing anywhere.
// Names that the class does not declare are fine: the compiler lists some that it then leaves out.
func soundInlineInfo(body []byte, p pool) bool {
	const hasSelfType, hasSAM = 2, 4
	c := &cursor{data: body}
	if c.uint(1) != 1 {
		return !c.short // the compiler skips a version that it does not know
	}
	isMethod := func() bool {
		name := p.text(c.uint(2))
		descriptor := p.text(c.uint(2))
		return len(name) > 0 && name[0] != '(' && len(descriptor) > 0 && descriptor[0] == '('
	}
	flags := c.uint(1)
	if flags&hasSelfType != 0 && p.text(c.uint(2)) == nil || flags&hasSAM != 0 && !isMethod() {
		return false
	}
	for n := c.uint(2); n > 0; n-- {
		if !isMethod() {
			return false
		}
		c.take(1)
	}
	return !c.short
}
