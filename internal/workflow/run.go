package workflow

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// plainCommand needs no subshell: it changes nothing for later steps, and its status is the step's.
	plainCommand = regexp.MustCompile(`^[\w./-]+( [^\n;&|!]*)?$`)
	builtin      = regexp.MustCompile(`^(cd|exit|exec|eval|export|set|unset|source|\.|trap|pushd|umask|ulimit|shopt|alias|declare|typeset|readonly|read|let|return|command|builtin)( |$)`)
	anyCommand   = regexp.MustCompile(`(?m)^\s*[^#\s]`)
	shellOption  = regexp.MustCompile(`^[-+][a-zA-Z]+$`)
)

// readProfile activates the environment of a conda set-up. As on GitHub, only a login shell does so.
const readProfile = `if [ -f "$RUNNER_TEMP/.profile" ]; then . "$RUNNER_TEMP/.profile" || exit; fi`

// run translates a `run` step into a shell of its own, as GitHub gives it.
func (t *translator) run(b *block, st *step) {
	source := strings.TrimSpace(st.get("run").str())
	if source == "" {
		t.lose("a step with nothing to run")
	}
	// GitHub pastes values in before the step starts, so the step's own assignments must not reach them.
	bound := func(e *expr) *expr {
		return t.saved(e, func(name string) bool { return st.scope.env[name] != nil || mayAssign(source, name) })
	}
	sh := t.interpreter(st)
	lines := slices.Clone(sh.options)
	t.refuseComputedEnv(st.get("env"), st.scope)
	for _, name := range slices.Sorted(maps.Keys(st.scope.env)) {
		lines = append(lines, t.export(st.position(), name, bound(st.scope.env[name]))...)
	}
	if st.scope.actionDir != "" {
		lines = append(lines, "export GITHUB_ACTION_PATH="+t.word(st.scope.actionPath()))
	}
	if sh.login && t.tools.hasProfile {
		lines = slices.Insert(lines, 0, readProfile)
	}
	if dir := t.setting(st, "working-directory"); dir != "" {
		lines = append(lines, "cd "+t.word(bound(st.scope.text(dir)))+" || exit")
	}
	body := sh.write(t.parts(bound(st.scope.text(source))))
	if !anyCommand.MatchString(body) {
		body += "\n:" // a subshell cannot hold comments alone
	}
	b.command = body
	needsNoOptions := !slices.ContainsFunc(lines, func(line string) bool { return line != "set -e" && line != "set -eo pipefail" })
	if !needsNoOptions || !plainCommand.MatchString(body) || builtin.MatchString(body) {
		b.command = subshell(append(lines, body)...)
	}
	if st.get("timeout-minutes") != nil {
		t.noteStep(st, "this step's timeout-minutes is left out; only the example's `timeout` stops it")
	}
	b.isTest = !st.standIn || st.get("is-test").truthy()
	// Outputs that are printed, in the way that GitHub has deprecated, are not read.
	b.results.anyOutput = !strings.Contains(source, "::set-output")
	st.scope.jobEnv.scripts = append(st.scope.jobEnv.scripts, source)
}

func subshell(lines ...string) string { return "(\n" + indent(strings.Join(lines, "\n")) + "\n)" }

// mayAssign reports whether a script has a variable's name other than to read it.
func mayAssign(script, name string) bool {
	own := placeholder.ReplaceAllString(script, "")
	return regexp.MustCompile(`(^|[^\w${])` + regexp.QuoteMeta(name) + `\b`).MatchString(own)
}

// setting returns a step's own setting, or the default of its job or its workflow. Actions have no defaults.
func (t *translator) setting(st *step, key string) string {
	if st.caller != nil {
		return st.get(key).str()
	}
	return cmp.Or(st.get(key), t.get("defaults", "run", key), t.root.get("defaults", "run", key)).str()
}

// refuseComputedEnv loses an `env` that is one expression and no mapping.
func (t *translator) refuseComputedEnv(env *value, s *scope) {
	if env.is(text) {
		t.loseExpression(s.text(env.text))
	}
}

// export returns the line that sets a variable, or none.
func (t *translator) export(at *value, name string, e *expr) []string {
	if !envName.MatchString(name) {
		t.lose("the variable " + name)
	} else if !variableSyntax.MatchString(name) {
		t.note(at, "bash cannot export %s, so only expressions see it", name)
		return []string{storedValue("env."+name) + "=" + t.word(e)}
	}
	if whole := concatenated(e); len(whole) == 1 && whole[0].advice == tokenAdvice {
		t.note(at, "%s is left unset, since %s; if a step needs one, give it a secret of your own", name, tokenAdvice)
		return nil
	}
	return []string{"export " + name + "=" + t.word(e)}
}

// interpreter is a step's `shell`.
type interpreter struct {
	options []string // commands that set them
	login   bool
	write   func([]part) string
}

// namedShells are the command lines that GitHub's short names stand for.
var namedShells = map[string]string{
	"":       "bash -e {0}",
	"sh":     "sh -e {0}",
	"bash":   "bash -eo pipefail {0}",
	"python": "python3 {0}",

	"micromamba-shell {0}": "bash -le {0}", // from setup-micromamba
}

var windowsShells = []string{"pwsh", "powershell", "cmd"}

func (t *translator) interpreter(st *step) interpreter {
	name := t.setting(st, "shell")
	if values, known := t.valuesOf(st.scope.text(name), assumeNothing); known {
		if !slices.ContainsFunc(values, func(v *value) bool { return v.str() != values[0].str() }) {
			name = values[0].str()
		}
	}
	commandLine := cmp.Or(namedShells[name], name)
	words := strings.Fields(commandLine)
	isPlain := strings.Contains(commandLine, "{0}") && !strings.ContainsAny(commandLine, `"'$\`)
	if !isPlain || slices.Contains(windowsShells, words[0]) {
		t.lose("a script for the shell " + name)
		return interpreter{write: word}
	}
	if sh, ok := bashWith(words); ok {
		return sh
	}
	return interpreter{options: []string{"set -e"}, write: func(parts []part) string {
		const file = `"$RUNNER_TEMP/.step"`
		var quoted []string
		for _, w := range words {
			quoted = append(quoted, strings.ReplaceAll(strings.ReplaceAll(quote(w), "{0}", "'"+file+"'"), "''", ""))
		}
		return `printf '%s\n' ` + word(parts) + " >" + file + "\n" + strings.Join(quoted, " ")
	}}
}

// bashWith reads a command line such as `bash -leo pipefail {0}`, if the script's own bash can take its place.
func bashWith(words []string) (sh interpreter, ok bool) {
	program := path.Base(words[0])
	if (program != "bash" && program != "sh") || words[len(words)-1] != "{0}" {
		return sh, false
	}
	sh.write = script
	var options []string
	takesName := false
	for _, w := range words[1 : len(words)-1] {
		switch {
		case takesName:
			options = append(options, quote(w))
			takesName = false
		case w == "--login":
			sh.login = true
		case w == "--noprofile", w == "--norc":
		case shellOption.MatchString(w) && strings.Trim(w[1:], "aefiluvxEo") == "":
			sh.login = sh.login || strings.ContainsAny(w, "li")
			takesName = strings.HasSuffix(w, "o")
			if rest := strings.NewReplacer("l", "", "i", "").Replace(w); len(rest) > 1 {
				options = append(options, rest)
			}
		default:
			return sh, false
		}
	}
	if options != nil {
		sh.options = []string{"set " + strings.Join(options, " ")}
	}
	return sh, true
}
