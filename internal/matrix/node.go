package matrix

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// parser turns YAML nodes into a File. It notes a mistake and goes on, so that one pass finds them all.
type parser struct {
	Problems
	file    *File
	data    []byte       // the file as it is written
	scripts []*yaml.Node // of the example that is being read
}

// entry is one key of a mapping.
type entry struct {
	key   string
	pos   Position
	value *yaml.Node
}

// fields maps each key that a mapping may have to what reads its value.
type fields map[string]func(*yaml.Node)

func positionOf(n *yaml.Node) Position { return Position{n.Line, n.Column} }

func deref(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// isEmpty reports whether nothing at all was written. A typed `null` is text like any other.
func isEmpty(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 }

func (p *parser) errorf(n *yaml.Node, format string, args ...any) {
	p.add(positionOf(n), format, args...)
}

func (p *parser) wrongKind(n *yaml.Node, want string) {
	found := map[yaml.Kind]string{yaml.MappingNode: "a mapping", yaml.SequenceNode: "a list"}[n.Kind]
	if isEmpty(n) {
		found = "nothing"
	} else if found == "" {
		found = fmt.Sprintf("%.60q", n.Value)
	}
	p.errorf(n, "expected %s, found %s", want, found)
}

// entries returns a mapping's keys in order, with merge keys applied.
func (p *parser) entries(n *yaml.Node) []entry {
	if n.Kind != yaml.MappingNode {
		if n.Tag != "!!null" {
			p.wrongKind(n, "a mapping of keys to values")
		}
		return nil
	}
	own := make(map[string]Position, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		key := deref(n.Content[i])
		if first, twice := own[key.Value]; !twice {
			own[key.Value] = positionOf(n.Content[i])
		} else if key.Tag != "!!merge" {
			p.errorf(n.Content[i], "the key %q is given twice; the first is on line %d", key.Value, first.Line)
		}
	}
	var list []entry
	for i := 0; i < len(n.Content); i += 2 {
		key := deref(n.Content[i])
		pos := positionOf(n.Content[i])
		value := deref(n.Content[i+1])
		switch {
		case key.Kind != yaml.ScalarNode:
			p.wrongKind(key, "a name")
		case key.Tag == "!!merge":
			for _, merged := range p.items(value) {
				for _, e := range p.entries(merged) {
					if _, taken := own[e.key]; !taken {
						own[e.key] = e.pos
						list = append(list, e)
					}
				}
			}
		case own[key.Value] == pos:
			list = append(list, entry{key.Value, pos, value})
		}
	}
	return list
}

// mapping reads n with the readers of its keys, and reports which keys it had. Keys that start with "x-"
// are left for anchors.
func (p *parser) mapping(n *yaml.Node, readers fields) map[string]*yaml.Node {
	seen := map[string]*yaml.Node{}
	for _, e := range p.entries(n) {
		if read, ok := readers[e.key]; ok {
			seen[e.key] = e.value
			read(e.value)
		} else if !strings.HasPrefix(e.key, "x-") {
			known := make([]string, 0, len(readers))
			for key := range readers {
				known = append(known, key)
			}
			slices.Sort(known)
			p.addUnknown(e.pos, "key", e.key, known)
		}
	}
	return seen
}

// later is the reader of a key that is read after the others.
func later(*yaml.Node) {}

// items returns a list's items. A single item need not be written as a list.
func (p *parser) items(n *yaml.Node) []*yaml.Node {
	switch {
	case n == nil || isEmpty(n):
		return nil
	case n.Kind != yaml.SequenceNode:
		return []*yaml.Node{n}
	}
	list := make([]*yaml.Node, len(n.Content))
	for i, item := range n.Content {
		list[i] = deref(item)
	}
	return list
}

func (p *parser) text(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.ScalarNode && strings.HasPrefix(n.Tag, "!") && !strings.HasPrefix(n.Tag, "!!"):
		p.errorf(n, "YAML reads %s as a tag; put quotes around text that starts with !", n.Tag)
	case n.Kind != yaml.ScalarNode || isEmpty(n):
		p.wrongKind(n, "text")
	case strings.ContainsRune(n.Value, 0):
		p.errorf(n, "text cannot hold a NUL character")
	}
	return n.Value
}

func (p *parser) texts(n *yaml.Node) []string {
	var list []string
	for _, item := range p.items(n) {
		list = append(list, p.text(item))
	}
	return list
}

func (p *parser) textTo(to *string) func(*yaml.Node) {
	return func(n *yaml.Node) { *to = p.text(n) }
}

func (p *parser) boolTo(to *bool) func(*yaml.Node) {
	return func(n *yaml.Node) {
		switch strings.ToLower(n.Value) {
		case "true", "yes", "on":
			*to = true
		case "false", "no", "off":
		default:
			p.wrongKind(n, "true or false")
		}
	}
}

func (p *parser) countTo(to *int) func(*yaml.Node) {
	return func(n *yaml.Node) {
		count, err := strconv.Atoi(n.Value)
		if err != nil || count < 0 {
			p.wrongKind(n, "a whole number")
		}
		*to = count
	}
}

func oneOf[T ~string](p *parser, n *yaml.Node, what string, allowed ...T) T {
	text := T(p.text(n))
	if !slices.Contains(allowed, text) {
		known := make([]string, len(allowed))
		for i, a := range allowed {
			known[i] = string(a)
		}
		p.addUnknown(positionOf(n), what, n.Value, known)
	}
	return text
}

// digest hashes what nodes say, whatever their layout and comments.
func digest(nodes ...*yaml.Node) string {
	h := sha256.New()
	var write func(n *yaml.Node)
	write = func(n *yaml.Node) {
		if n == nil {
			return
		}
		n = deref(n)
		fmt.Fprintf(h, "%d %d %s\x00", n.Kind, len(n.Content), n.Value)
		for _, child := range n.Content {
			write(child)
		}
	}
	for _, n := range nodes {
		write(n)
	}
	return hex.EncodeToString(h.Sum(nil)[:12])
}
