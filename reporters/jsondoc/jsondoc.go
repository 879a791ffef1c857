// Package jsondoc prints what --json prints. A document is safe in a terminal and in a CI job's log: whatever in
// its strings a terminal or a runner would obey is written as a \u escape, which any JSON reader undoes.
package jsondoc

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"faultline/internal/record"
	"faultline/reporters/advice"
	"faultline/reporters/internal/text"
)

// Write prints v as one indented JSON document. A *record.Run is streamed, with each cell on a line of its own.
func Write(w io.Writer, v any) error {
	out := bufio.NewWriterSize(w, 64<<10)
	var cells []record.Cell
	switch doc := v.(type) {
	case record.Bisect:
		v = advice.Fill(doc)
	case *record.Bisect:
		v = advice.Fill(*doc)
	case *record.Run:
		head := *doc
		head.Bisects = advice.FillAll(doc.Bisects)
		cells = doc.Cells
		head.Cells = nil
		v = &head
	}
	doc, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	if len(cells) > 0 {
		const list = "\n  \"cells\": ["
		end := bytes.Index(doc, []byte(list)) + len(list)
		escape(out, doc[:end])
		if err := writeCells(out, cells); err != nil {
			return err
		}
		doc = doc[end:]
	}
	escape(out, append(doc, '\n'))
	return out.Flush()
}

// WriteLine prints v as JSON on one line, as a CI job's output has to be.
func WriteLine(w io.Writer, v any) error {
	doc, err := json.Marshal(v)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	escape(out, append(doc, '\n'))
	return out.Flush()
}

func writeCells(out *bufio.Writer, cells []record.Cell) error {
	var line bytes.Buffer
	enc := json.NewEncoder(&line)
	enc.SetEscapeHTML(false)
	separator := "\n    "
	for i := range cells {
		line.Reset()
		if err := enc.Encode(&cells[i]); err != nil {
			return err
		}
		_, _ = out.WriteString(separator)
		escape(out, line.Bytes()[:line.Len()-1])
		separator = ",\n    "
	}
	_, err := out.WriteString("\n  ")
	return err
}

// escape copies JSON. The characters that it rewrites can only stand inside strings, and no line of JSON can
// begin with "::". A write that fails shows when out is flushed.
func escape(out *bufio.Writer, doc []byte) {
	start := 0
	for i := 0; i < len(doc); {
		r := rune(doc[i])
		size := 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(doc[i:])
		}
		if r == '#' && i > 0 && doc[i-1] == '#' || r > '~' && text.IsControl(r) {
			_, _ = out.Write(doc[start:i])
			fmt.Fprintf(out, `\u%04x`, r)
			start = i + size
		}
		i += size
	}
	_, _ = out.Write(doc[start:])
}
