package scaffold

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"faultline/internal/shell"
	"faultline/internal/version"
)

// uvSettings is [tool.uv].
type uvSettings struct {
	Development []string `toml:"dev-dependencies"`
	Sources     map[string]any
	Workspace   struct{ Members []string }
}

func installWithUV(e *Example, dir fs.FS, p *pyproject) (pythonNeeds, string) {
	e.Conda = append(e.Conda, "uv")
	extra, group, needs := p.testNeeds()
	settings := cmp.Or(p.Tool.UV, &uvSettings{})
	needs.requirements = slices.Concat(needs.requirements, p.group("dev"), settings.Development) // uv always installs these
	needs.readLock(e, dir, "uv.lock")
	var options []string
	if settings.Workspace.Members != nil {
		options = append(options, "--all-packages")
	}
	if extra != "" {
		options = append(options, "--extra", extra)
	}
	if group != "" {
		options = append(options, "--group", group)
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Sources)) {
		checkSource(e, settings.Sources[name], needs.locked != nil)
	}
	// By its path, or uv would take the Python of .python-version in every cell.
	script := `UV_PROJECT_ENVIRONMENT="$FAULTLINE_PRIVATE/venv" uv sync --python "$CONDA_PREFIX/bin/python"`
	if options != nil {
		script += " " + shell.Join(options...)
	}
	if !needs.has("pytest") {
		script += "\n" + `uv pip install --python "$FAULTLINE_PRIVATE/venv" pytest`
	}
	return needs, script
}

// checkSource looks at a table that says where a package comes from, which uv and Poetry write alike.
func checkSource(e *Example, source any, isLocked bool) {
	table, _ := source.(map[string]any)
	text := func(key string) string {
		value, _ := table[key].(string)
		return value
	}
	e.needs(text("path"))
	if text("git") == "" {
		return
	}
	e.Conda = appendNew(e.Conda, "git")
	switch {
	case isLocked || text("tag") != "":
	case text("branch") != "":
		e.floatsOn(text("git"), "branch "+text("branch"))
	default:
		e.checkRevision(text("git"), text("rev"))
	}
}

// readLock reads uv.lock or poetry.lock, if there is one. Of several versions of a package it keeps the newest.
func (n *pythonNeeds) readLock(e *Example, dir fs.FS, file string) {
	if !exists(dir, file) {
		return
	}
	var lock struct {
		Package []struct{ Name, Version string }
	}
	_ = toml.Unmarshal([]byte(readText(dir, file)), &lock) // its own tool will say what is wrong with it
	n.locked = map[string]string{}
	for _, p := range lock.Package {
		if n.locked[p.Name] == "" || version.Compare(p.Version, n.locked[p.Name]) > 0 {
			n.locked[p.Name] = p.Version
		}
	}
	e.doesNotTest("newer releases of the packages than %s has", file)
}
