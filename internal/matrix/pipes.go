package matrix

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"faultline/internal/shell"
)

// checkPipes warns of the first pipe that can hide a failure in each script of the example that was just read.
func (p *parser) checkPipes(e *Example) {
	scripts := p.scripts
	p.scripts = nil
	shells := e.shells()
	for _, n := range scripts {
		var lines []string
		for _, item := range p.items(n) {
			lines = append(lines, item.Value)
		}
		for _, command := range shells {
			if pipe, unsafe := shell.UnsafePipe(command, strings.Join(lines, "\n")); unsafe {
				p.notePipe(p.pipePosition(n, pipe), pipe)
				break
			}
		}
	}
}

func (p *parser) notePipe(pos Position, pipe shell.Pipe) {
	const lead = "a pipe hides the failure of "
	// Examples may share a script through an anchor.
	if slices.ContainsFunc(p.file.notes, func(note Problem) bool { return note.Position == pos && strings.HasPrefix(note.Message, lead) }) {
		return
	}
	var advice string
	switch {
	case pipe.Nested:
		advice = "the shell that runs it inherits no option, so start it as `bash -o pipefail`"
	case pipe.HasPipefail:
		advice = "write `set -o pipefail` before it"
	default:
		advice = "give the example `shell: bash -eo pipefail` (sh may be dash, which has no pipefail)"
	}
	p.file.notes = append(p.file.notes, Problem{pos, fmt.Sprintf("%s%.60q; %s", lead, pipe.Command, advice)})
}

// pipePosition finds a script's pipe in the file. Where YAML has folded or unescaped the text, it gives the text's start.
func (p *parser) pipePosition(script *yaml.Node, pipe shell.Pipe) Position {
	line := pipe.Line - 1
	for _, item := range p.items(script) {
		lines := strings.Split(item.Value, "\n")
		if line >= len(lines) {
			line -= len(lines)
			continue
		}
		pos := positionOf(item)
		if item.Style&yaml.LiteralStyle != 0 {
			pos = Position{Line: item.Line + 1 + line, Column: 1}
		}
		written := []rune(p.sourceLine(pos.Line))
		before, _, found := strings.Cut(string(written[min(pos.Column-1, len(written)):]), lines[line])
		if !found || pipe.Column < 1 || pipe.Column > len(lines[line]) {
			return pos
		}
		pos.Column += len([]rune(before + lines[line][:pipe.Column-1]))
		return pos
	}
	return positionOf(script)
}

func (p *parser) sourceLine(number int) string {
	for line := range bytes.Lines(p.data) {
		if number == 1 {
			return string(line)
		}
		number--
	}
	return ""
}

// shells returns each command line that the example's `shell` can expand to.
func (e *Example) shells() [][]string {
	const maxShells = 64
	texts := []string{cmp.Or(e.spec.shell.text, "sh")}
	for _, ref := range e.spec.shell.refs {
		written := "${" + strings.TrimSuffix(ref.key+"."+ref.attr, ".") + "}"
		var expanded []string
		for _, value := range e.textsOf(ref) {
			for _, text := range texts {
				expanded = append(expanded, strings.ReplaceAll(text, written, value))
			}
		}
		slices.Sort(expanded)
		expanded = slices.Compact(expanded)
		texts = expanded[:min(len(expanded), maxShells)]
	}
	// bash reads its options from this variable too.
	var environment []string
	for _, v := range e.spec.env {
		if v.name == "SHELLOPTS" {
			environment = []string{"env", v.name + "=" + v.value.text}
		}
	}
	var commands [][]string
	for _, text := range texts {
		commands = append(commands, slices.Concat(environment, strings.Fields(cmp.Or(text, "sh"))))
	}
	return commands
}

// textsOf returns what a reference stands for in the example's cells.
func (e *Example) textsOf(ref reference) []string {
	var values []*Value
	if axis := e.Axis(ref.key); axis != nil {
		values = slices.Clone(axis.Values)
	}
	for _, inc := range e.inclusions() {
		for _, b := range inc.values {
			if b.Axis.Name == ref.key {
				values = append(values, b.Value)
			}
		}
	}
	var texts []string
	for _, v := range values {
		if text, ok := v.attr(cmp.Or(ref.attr, "name")); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
