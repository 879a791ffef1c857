package scaffold

import (
	"cmp"
	"io/fs"
	"slices"

	"gopkg.in/ini.v1"
)

// addSetuptools fills in what setup.cfg and setup.py say, and reports whether either describes a package.
// Of setup.py, only plain literals are understood.
func (p *pyproject) addSetuptools(dir fs.FS) bool {
	cfg := readINI(dir, "setup.cfg")
	script := readText(dir, "setup.py")
	name := cfg.Section("metadata").Key("name").Value()
	if name == "" && !has(`\bsetup\s*\(`, script) {
		return false
	}
	lines := func(key *ini.Key) []string { return findAll(`(?m)^\s*(\S.*)$`, key.Value()) }
	literals := func(list string) []string { return findAll(`["']([A-Za-z][^"']*)["']`, list) }
	const list = `\[((?:[^\[\]]|\[[^\[\]]*\])*)\]`
	project := &p.Project
	project.Name = cmp.Or(project.Name, name, find(`(?s)\bsetup\s*\(.*?\bname\s*=\s*["']([^"']+)`, script))
	project.Python = cmp.Or(project.Python, cfg.Section("options").Key("python_requires").Value(), find(`python_requires\s*=\s*["']([^"']+)`, script))
	project.Dependencies = slices.Concat(project.Dependencies,
		lines(cfg.Section("options").Key("install_requires")), literals(find(`install_requires\s*=\s*`+list, script)))
	if project.Extras == nil {
		project.Extras = map[string][]string{}
	}
	for _, key := range cfg.Section("options.extras_require").Keys() {
		project.Extras[key.Name()] = lines(key)
	}
	extras := find(`(?s)(?i:extras_requires?)\s*=\s*\{(.*?)\}\s*[,)\n]`, script)
	for _, name := range findAll(`["']([\w-]+)["']\s*:`, extras) {
		project.Extras[name] = literals(find(`["']`+name+`["']\s*:\s*`+list, extras))
	}
	return true
}
