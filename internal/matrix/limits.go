package matrix

import (
	"bytes"
	"regexp"

	"gopkg.in/yaml.v3"
)

const (
	maxFileSize  = 4 << 20
	maxNodes     = 1_000_000
	tooManyNodes = "the file is over the limit of 1,000,000 YAML nodes, with aliases expanded"
)

// countNodes counts up to just past the limit. An alias inside its own anchor counts as past it.
func countNodes(n *yaml.Node, anchors map[*yaml.Node]int) int {
	if n.Kind == yaml.AliasNode {
		return anchors[n.Alias]
	}
	if n.Anchor != "" {
		anchors[n] = maxNodes + 1
	}
	count := 1
	for _, child := range n.Content {
		count = min(count+countNodes(child, anchors), maxNodes+1)
	}
	if n.Anchor != "" {
		anchors[n] = count
	}
	return count
}

var blockScalar = regexp.MustCompile(`[|>][-+\d]*\s*$`)

// plainNodes counts, without parsing, nodes that the file surely has: the items of lists and mappings, up
// to the first quote or comment of each line. Parsing 4 MiB of them would take most of a gigabyte.
func plainNodes(data []byte) (count int) {
	if len(data) < maxNodes {
		return 0
	}
	var open []byte // the brackets around the present item
	scalarIndent := -1
	for line := range bytes.Lines(data) {
		text := bytes.TrimLeft(line, " \r\n")
		indent := len(line) - len(text)
		if len(text) == 0 || (scalarIndent >= 0 && indent > scalarIndent) {
			continue
		}
		scalarIndent = -1
		if blockScalar.Match(text[max(0, len(text)-10):]) {
			scalarIndent = indent
		}
		for len(text) > 1 && text[0] == '-' && text[1] <= ' ' {
			count++
			text = text[2:]
		}
		if end := bytes.IndexAny(text, `"'#`); end >= 0 {
			text = text[:end]
		}
		for _, c := range text {
			switch last := len(open) - 1; {
			case c == '[' || c == '{':
				open = append(open, c)
			case last < 0:
			case c == ']' || c == '}':
				open = open[:last]
			case c == ',' && open[last] == '{':
				count += 2
			case c == ',':
				count++
			}
		}
	}
	return count
}
