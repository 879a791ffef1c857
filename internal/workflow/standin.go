package workflow

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"faultline/internal/matrix"
)

// Each file in standins/ takes the place of some well-known actions. It is a composite action with more keys:
//
//	for:      the actions that it stands in for
//	ignored:  patterns of the inputs that cannot change a test's result. Any other that it does not list is a TODO
//	profile:  true if it leaves a file for login shells to read
//
// Its steps are scripts, which count as the job's test only with `is-test: true`, or these instructions:
//
//	uses: install   with a conda `package`, and its `version` or a `file` that has it; see toolchain.go
//	uses: note      with a `text` for the user
//	uses: todo      with a `text` that names what cannot be carried over
//
//go:embed standins/*.yml
var standInFiles embed.FS

var standIns = sync.OnceValue(func() map[string]*action {
	byName := map[string]*action{}
	files, _ := fs.Glob(standInFiles, "standins/*.yml")
	for _, file := range files {
		data, _ := standInFiles.ReadFile(file)
		root, err := matrix.Document(file, data)
		if err != nil {
			panic(err) // the files are part of the program
		}
		standIn := &action{value: read(root)}
		for _, name := range standIn.get("for").items() {
			byName[strings.ToLower(name.value.str())] = standIn
		}
	}
	return byName
})

func actionName(uses string) string {
	name, _, _ := strings.Cut(uses, "@")
	return strings.ToLower(name)
}

// findStandIn returns nil for an action that has none.
func findStandIn(uses string) *action { return standIns()[actionName(uses)] }

func (a *action) installs() bool {
	return slices.ContainsFunc(a.get("runs", "steps").items(), func(f field) bool { return f.value.get("uses").str() == "install" })
}

func (a *action) ignores(input string) bool {
	return slices.ContainsFunc(a.get("ignored").items(), func(f field) bool {
		matches, _ := path.Match(f.value.str(), strings.ToLower(input))
		return matches
	})
}

func (t *translator) useStandIn(b *block, st *step, standIn *action) {
	name := actionName(st.get("uses").str())
	var unknown []string
	for _, f := range st.get("with").items() {
		isKnown := standIn.get("inputs", f.key) != nil || standIn.ignores(f.key)
		if isKnown || (name == "actions/checkout" && namesOwnCommit(f)) {
			continue
		}
		if !t.never(st.scope.text(f.value.str()), assumeNothing) {
			unknown = append(unknown, f.key)
		}
	}
	if unknown != nil {
		t.lose("the action " + name + " with " + strings.Join(unknown, " and "))
		return
	}
	inside := st.place
	inside.standIn = true
	t.use(b, st, standIn, inside)
	t.tools.hasProfile = t.tools.hasProfile || standIn.get("profile").truthy()
}

var ownCommit = regexp.MustCompile(`^github\.(repository|sha|ref|ref_name|head_ref|event\.pull_request\.head\.(sha|ref|repo\.full_name))$`)

// namesOwnCommit reports whether an input of checkout asks for what is being tested anyway.
func namesOwnCommit(input field) bool {
	match := placeholder.FindStringSubmatch(input.value.str())
	if match == nil || match[0] != input.value.str() || !slices.Contains([]string{"ref", "repository"}, input.key) {
		return false
	}
	for alternative := range strings.SplitSeq(match[1], "||") {
		if !ownCommit.MatchString(strings.TrimSpace(alternative)) {
			return false
		}
	}
	return true
}

// instruction carries out a `uses` step of a stand-in.
func (t *translator) instruction(b *block, st *step) {
	switch st.get("uses").str() {
	case "install":
		t.install(b, st)
	case "note":
		t.noteStep(st, st.get("with", "text").str())
	default:
		t.lose(st.get("with", "text").str())
	}
}
