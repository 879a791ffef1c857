package scaffold

import (
	"io/fs"
	"slices"
	"strings"

	"faultline/internal/shell"
)

func installWithPip(e *Example, dir fs.FS, p *pyproject) (pythonNeeds, string) {
	extra, group, needs := p.testNeeds()
	arguments := p.itself(extra)
	if group != "" {
		arguments = append(arguments, "--group", group)
	}
	if extra == "" && group == "" {
		arguments = append(arguments, needs.addFiles(e, dir, testRequirementFiles(dir))...)
		if tox := toxRequirements(dir); !needs.has("pytest") {
			arguments = append(arguments, tox...)
			needs.requirements = append(needs.requirements, tox...)
		}
	}
	return needs, pipInstall(needs, arguments)
}

// toxRequirements returns the packages that tox.ini installs for all its environments.
func toxRequirements(dir fs.FS) (requirements []string) {
	for line := range strings.Lines(readINI(dir, "tox.ini").Section("testenv").Key("deps").Value()) {
		line = strings.TrimSpace(line)
		if has(`^\w[^:{#]*$`, line) {
			requirements = append(requirements, line)
		}
	}
	return requirements
}

// itself returns the arguments with which pip installs the package. An editable one has its compiled parts where
// tests in the source tree find them. Meson's needs its tools to stay, and Poetry's first back end has none.
func (p *pyproject) itself(extra string) []string {
	target := "."
	if extra != "" {
		target = ".[" + extra + "]"
	}
	if slices.Contains([]string{"mesonpy", "poetry.masonry.api"}, p.BuildSystem.Backend) {
		return []string{target}
	}
	return []string{"-e", target}
}

// pipInstall returns the script that makes the environment, with pytest if the project does not ask for it.
func pipInstall(needs pythonNeeds, arguments []string) string {
	if !needs.has("pytest") {
		arguments = append(arguments, "pytest")
	}
	script := createVenv + "\n"
	if slices.Contains(arguments, "--group") {
		script += "python -m pip install 'pip>=25.1'   # for --group\n"
	}
	return script + "python -m pip install " + shell.Join(arguments...)
}
