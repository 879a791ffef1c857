package edit

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// insert writes an entry in the style of what is around it.
func (p *place) insert(entry string) ([]byte, error) {
	t := p.text
	switch {
	case p.list != nil && isFlow(p.list):
		if len(p.list.Content) > 0 {
			entry += ", "
		}
		return t.insertInside(p.list, '[', entry)
	case p.list != nil:
		indent := strings.Repeat(" ", t.indent(t.dashLine(p.list.Content[0])))
		return t.insertBelow(p.name.Line, indent+"- "+entry), nil
	case isFlow(p.example):
		return t.insertInside(p.example, '{', p.key+": ["+entry+"], ")
	case len(p.example.Content) == 0:
		return nil, errLayout
	}
	depth := t.indent(p.example.Content[0].Line)
	step := max(0, depth-t.indent(p.title.Line))
	return t.insertBelow(p.title.Line, strings.Repeat(" ", depth)+p.key+":", strings.Repeat(" ", depth+step)+"- "+entry), nil
}

var (
	commaAfter  = regexp.MustCompile(`^\s*, ?`)
	commaBefore = regexp.MustCompile(`,\s*$`)
)

// cut takes out an entry, and with the last one its key, if that is as insert writes it. The caller checks the result.
func (p *place) cut(index int) []byte {
	t := p.text
	item := p.list.Content[index]
	if !isFlow(p.list) {
		first := t.dashLine(item)
		cut := t.without(t.start(first), t.start(t.lastLine(first)+1))
		if len(p.list.Content) > 1 {
			return cut
		}
		return newText(cut).without(t.start(p.name.Line), t.start(p.name.Line+1))
	}
	from := t.offset(item)
	to := t.endOfFlow(from)
	opening := []byte(p.key + ": [")
	closing := []byte("], ")
	if isFlow(p.example) && bytes.HasSuffix(t.data[:from], opening) && bytes.HasPrefix(t.data[to:], closing) {
		return t.without(from-len(opening), to+len(closing))
	}
	if comma := commaAfter.Find(t.data[to:]); comma != nil {
		return t.without(from, to+len(comma))
	}
	return t.without(from-len(commaBefore.Find(t.data[:from])), to)
}

// text is a file with its lines, which count from 1 as a node's do.
type text struct {
	data   []byte
	starts []int
}

var lineBreak = regexp.MustCompile("\r\n?|[\n\u0085\u2028\u2029]")

func newText(data []byte) text {
	t := text{data: data, starts: []int{len(data) - len(bytes.TrimPrefix(data, []byte("\uFEFF")))}}
	for _, at := range lineBreak.FindAllIndex(data, -1) {
		t.starts = append(t.starts, at[1])
	}
	return t
}

func (t text) start(line int) int {
	if line > len(t.starts) {
		return len(t.data)
	}
	return t.starts[line-1]
}

func (t text) line(number int) string { return string(t.data[t.start(number):t.start(number+1)]) }

func (t text) indent(number int) int {
	line := t.line(number)
	return len(line) - len(strings.TrimLeft(line, " "))
}

// offset returns where a node begins. Its column counts characters.
func (t text) offset(n *yaml.Node) int {
	characters := []rune(t.line(n.Line))
	before := string(characters[:min(n.Column-1, len(characters))])
	return min(t.start(n.Line)+len(before), len(t.data))
}

// dashLine returns the line of the dash of an item in a block list, which may be above the item.
func (t text) dashLine(item *yaml.Node) int {
	number := item.Line
	for number > 1 && !strings.HasPrefix(strings.TrimSpace(t.line(number)), "-") {
		number--
	}
	return number
}

// lastLine returns the last line of the item whose dash is on a line. Comments below it are left to what follows.
func (t text) lastLine(dash int) int {
	last := dash
	for number := dash + 1; number <= len(t.starts); number++ {
		line := strings.TrimSpace(t.line(number))
		switch {
		case line == "" || line[0] == '#':
		case t.indent(number) > t.indent(dash):
			last = number
		default:
			return last
		}
	}
	return last
}

// endOfFlow returns the end of the {mapping} that begins at an offset. A brace in quotes does not end it.
func (t text) endOfFlow(from int) int {
	const longest = 10_000 // beyond it, parsing at each brace would take too long
	for to := from; to < min(from+longest, len(t.data)); to++ {
		if t.data[to] == '}' && yaml.Unmarshal(t.data[from:to+1], new(yaml.Node)) == nil {
			return to + 1
		}
	}
	return from
}

func (t text) without(from, to int) []byte {
	if from > to || to > len(t.data) {
		return t.data
	}
	return slices.Concat(t.data[:from], t.data[to:])
}

// insertBelow adds lines, which end as the one above them does.
func (t text) insertBelow(number int, lines ...string) []byte {
	end := lineBreak.FindString(t.line(number))
	at := t.start(number + 1)
	return slices.Concat(t.data[:at], []byte(strings.Join(lines, end)+end), t.data[at:])
}

// insertInside adds text after the bracket that opens a node. An anchor or a tag may come before that.
func (t text) insertInside(n *yaml.Node, bracket byte, added string) ([]byte, error) {
	from := t.offset(n)
	i := bytes.IndexByte(t.data[from:], bracket)
	if i < 0 {
		return nil, errLayout
	}
	at := from + i + 1
	return slices.Concat(t.data[:at], []byte(added), t.data[at:]), nil
}
