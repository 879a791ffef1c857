package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// dialects has the shells whose scripts can be read. Since sh may be bash, bash's syntax is accepted for it.
var dialects = map[string]syntax.LangVariant{
	"sh":   syntax.LangBash,
	"ash":  syntax.LangBash,
	"dash": syntax.LangBash,
	"bash": syntax.LangBash,
	"ksh":  syntax.LangMirBSDKorn,
	"mksh": syntax.LangMirBSDKorn,
	"zsh":  syntax.LangZsh,
}

// options is what a shell, or its `set`, is told by its arguments.
type options struct {
	pipefail bool
	errexit  bool
	command  bool // -c: the first operand is the script
	operands int  // where the operands start among the words
}

// read applies the options that start at words[from], in spellings such as `-euo pipefail` and `+o pipefail`.
func (o *options) read(words []string, from int) {
	i := from
	for i < len(words) && isOption(words[i]) {
		word := words[i]
		i++
		if word == "--" {
			break
		}
		if name, long := strings.CutPrefix(word, "--"); long {
			o.setByName(name, true)
			continue
		}
		on := word[0] == '-'
		for _, letter := range word[1:] {
			switch {
			case letter == 'c':
				o.command = true
			case letter == 'e':
				o.errexit = on
			case (letter == 'o' || letter == 'O') && i < len(words):
				o.setByName(words[i], on)
				i++
			}
		}
	}
	o.operands = i
}

func isOption(word string) bool {
	return len(word) > 1 && (word[0] == '-' || word[0] == '+')
}

// setByName ignores case and underscores, as zsh does.
func (o *options) setByName(name string, on bool) {
	switch strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name)) {
	case "pipefail":
		o.pipefail = on
	case "nopipefail":
		o.pipefail = !on
	case "errexit":
		o.errexit = on
	}
}

// apply follows a command of a script that sets the shell's options. It ignores any other command.
func (o *options) apply(words []string) {
	switch words[0] {
	case "set":
		o.read(words, 1)
	case "setopt", "unsetopt":
		for _, name := range words[1:] {
			o.setByName(name, words[0] == "setopt")
		}
	case "shopt":
		if slices.Contains(words, "pipefail") {
			flags := strings.Join(words[1:], "")
			o.pipefail = strings.Contains(flags, "s") || (o.pipefail && !strings.Contains(flags, "u"))
		}
	}
}

// invocation is a command line that starts a shell.
type invocation struct {
	options
	name  string // one of dialects
	index int    // of the shell among the words
}

// findShell also sees a shell behind a wrapper, as in `timeout 60 bash -e` or `env SHELLOPTS=pipefail bash`.
func findShell(words []string) (invocation, bool) {
	var found invocation
	for i, word := range words {
		if value, ok := strings.CutPrefix(word, "SHELLOPTS="); ok {
			found.pipefail = strings.Contains(value, "pipefail")
		}
		name := path.Base(word)
		if _, ok := dialects[name]; !ok || strings.Contains(word, "=") {
			continue
		}
		found.name = name
		found.index = i
		found.pipefail = found.pipefail && name == "bash" // no other shell reads SHELLOPTS
		found.read(words, i+1)
		return found, true
	}
	return invocation{}, false
}

// hasPipefail reports whether the shell has the option on every system. sh is often dash, which lacks it before 0.5.13.
func (in invocation) hasPipefail() bool { return in.name != "sh" && in.name != "dash" }

// parse returns nil for a script that is not valid. The shell says what is wrong with it when it runs.
func (in invocation) parse(script string) *syntax.File {
	file, err := syntax.NewParser(syntax.Variant(dialects[in.name])).Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	return file
}
