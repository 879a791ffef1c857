package scaffold

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

var requirementsName = regexp.MustCompile(`(^|/)([\w.]+[-_.])?requirements([-_./][\w.-]+)?\.txt$`)

// readRequirements is for a project that is no package: its tests import it from its folder.
func readRequirements(e *Example, dir fs.FS, _ string) error {
	e.role = listsPackages
	files := testRequirementFiles(dir)
	if !slices.Contains(files, e.file()) {
		files = append([]string{e.file()}, testOnlyRequirementFiles(listFiles(dir))...)
	}
	var needs pythonNeeds
	arguments := needs.addFiles(e, dir, files)
	needs.addTo(e, dir)
	addPytest(e, dir, activateVenv, nil)
	e.Build = pipInstall(needs, arguments)
	e.includes = func(file string) bool { return slices.Contains(files, file) }
	return nil
}

// testRequirementFiles returns the project's main file of requirements, and the one for its tests, or else for its developers.
func testRequirementFiles(dir fs.FS) []string {
	files := listFiles(dir)
	main := matching(`^requirements(\.txt|/(base|common|default|main|runtime)\.txt)$`, files)
	return append(main, testOnlyRequirementFiles(files)...)
}

func testOnlyRequirementFiles(files []string) []string {
	for _, purpose := range []string{`(tests?|testing)`, `(dev|develop|development)`, `ci`} {
		found := matching(`^((env|ci|requirements)/)?(requirements[-_./]`+purpose+`|`+purpose+`[-_./]requirements)\.txt$`, files)
		if len(found) > 0 {
			return found[:1]
		}
	}
	return nil
}

// addFiles reads files of requirements, and returns the arguments that give them to pip.
func (n *pythonNeeds) addFiles(e *Example, dir fs.FS, files []string) (arguments []string) {
	seen := map[string]bool{}
	for _, file := range files {
		n.addFile(e, file, seen)
		arguments = append(arguments, "-r", file)
	}
	if strings.Contains(readText(dir, files...), "--hash=") {
		e.note("the requirements have hashes, so pip takes no package without one; if it refuses pytest or the project, install that in a second command")
	}
	return arguments
}

// addFile follows the files that one names, which may lie above the example's folder.
func (n *pythonNeeds) addFile(e *Example, file string, seen map[string]bool) {
	if seen[file] {
		return
	}
	seen[file] = true
	e.needs(file)
	text := strings.ReplaceAll(readText(e.root, path.Join(e.Dir, file)), "\\\n", " ")
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(" "+line, " #")
		n.addLine(e, path.Dir(file), strings.TrimSpace(line), seen)
	}
}

func (n *pythonNeeds) addLine(e *Example, folder, line string, seen map[string]bool) {
	if other := find(`^(?:-r|--requirement)[ =]*(\S+)`, line); other != "" {
		n.addFile(e, path.Join(folder, other), seen)
	} else if constraints := find(`^(?:-c|--constraint)[ =]*(\S+)`, line); constraints != "" {
		e.needs(path.Join(folder, constraints))
	} else if local := find(`^(?:-e +)?(\.\.[^\s\[]*)`, line); local != "" {
		e.needs(local)
	} else if line == "--pre" || has(`^(-i|-f|--[\w-]+)[ =].*nightly`, line) {
		e.floating = appendNew(e.floating, "the pre-releases and nightly wheels that the requirements allow")
	} else if line != "" {
		n.requirements = append(n.requirements, line)
	}
}
