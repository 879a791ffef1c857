package workflow

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"faultline/internal/shell"
)

// piece is plain text, or the inside of a ${{ }}.
type piece struct {
	source     string
	expression bool
}

func pieces(source string) []piece {
	var all []piece
	end := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(source, -1) {
		all = append(all, piece{source[end:at[0]], false}, piece{source[at[2]:at[3]], true})
		end = at[1]
	}
	return append(all, piece{source[end:], false})
}

var plainWord = regexp.MustCompile(`^[\w./:,@+-]+$`)

func quote(s string) string {
	if plainWord.MatchString(s) && s != "esac" {
		return s
	}
	return shell.Quote(s)
}

// part is text as it is, or a shell expansion with the texts that it is known to give.
type part struct {
	text      string
	expansion bool
	gives     []string
	anyText   bool // an earlier step decides what it gives
}

// isCode reports whether GitHub, which pastes the part into a script, may have the shell read it as code.
func (p part) isCode(openQuote byte) bool {
	if p.anyText {
		return openQuote == 0
	}
	return slices.ContainsFunc(p.gives, code[openQuote].MatchString)
}

// word writes the parts as one word of the shell.
func word(parts []part) string {
	out := ""
	for _, p := range parts {
		if p.expansion {
			out += `"` + p.text + `"`
		} else if p.text != "" {
			out += quote(p.text)
		}
	}
	if out == "" {
		return "''"
	}
	return out
}

// Values that are code where they stand, by the quote that is open there.
var code = map[byte]*regexp.Regexp{
	0:    regexp.MustCompile("[\"'`$\\\\;&|<>(){}\n]|(^|\\s)[~#!]|^\\s*(\\w+=|(time|if|for|while)\\s)"),
	'"':  regexp.MustCompile("[\"`$\\\\]"),
	'\'': regexp.MustCompile(`'`),
}

// script writes a `run:` with variables where GitHub pastes values. A variable is not read as code, so where
// the workflow counts on that (a value such as "make && make test"), the step is given to eval.
func script(parts []part) string {
	out := ""
	state := &quoting{}
	for _, p := range parts {
		if !p.expansion {
			out += p.text
			state.scan(p.text)
			continue
		}
		open := state.open()
		wouldMerge := strings.HasSuffix(out, "$") || strings.HasSuffix(out, `\`)
		if state.unsure || wouldMerge || p.isCode(open) {
			return "eval " + word(parts)
		}
		state.last = 'x'
		if open == '\'' {
			out += `'"` + p.text + `"'`
		} else {
			out += p.text
		}
	}
	if !standsAlone(out) {
		return "eval " + word(parts)
	}
	return out
}

// standsAlone reports whether a script is complete. One with an open quote would swallow the steps after it.
func standsAlone(script string) bool {
	return minified(script) != "" && !strings.HasSuffix(script, `\`)
}

// quoting follows a script far enough to know which quote is open.
type quoting struct {
	stack  []byte // of " ' # and (
	last   byte
	unsure bool // a here-document or a backquote has been seen
}

func (q *quoting) top() byte {
	if len(q.stack) == 0 {
		return 0
	}
	return q.stack[len(q.stack)-1]
}

func (q *quoting) open() byte {
	if top := q.top(); top == '"' || top == '\'' {
		return top
	}
	return 0
}

func (q *quoting) scan(s string) {
	for i := range len(s) {
		c := s[i]
		top := q.top()
		last := q.last
		q.last = c
		switch {
		case top == '#' && c == '\n', top == '\'' && c == '\'':
			q.stack = q.stack[:len(q.stack)-1]
		case top == '#', top == '\'':
		case last == '\\':
			q.last = 'x'
		case c == '`', c == '<' && last == '<', c == '\'' && last == '$':
			q.unsure = true
		case top == '"' && c == '"', top == '(' && c == ')':
			q.stack = q.stack[:len(q.stack)-1]
		case c == '(' && (last == '$' || top != '"'),
			top != '"' && (c == '"' || c == '\'' || c == '#' && strings.IndexByte("\x00 \t\n;", last) >= 0):
			q.stack = append(q.stack, c)
		}
	}
}

var lineStart = regexp.MustCompile(`(?m)^(.)`)

func indent(script string) string {
	return withLayout(script, lineStart.ReplaceAllString(script, "  $1"))
}

// withLayout returns the script with other white space, unless that is part of some text, as in a here-document.
func withLayout(script, changed string) string {
	if before := minified(script); before == "" || before != minified(changed) {
		return script
	}
	return changed
}

// minified returns a script without its layout, or "" if it is not valid.
func minified(script string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return ""
	}
	var out strings.Builder
	_ = syntax.NewPrinter(syntax.Minify(true)).Print(&out, file) // a Builder takes anything
	return out.String() + "\n"
}
