package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

var pythonPackageName = regexp.MustCompile(`(^|/)(pyproject\.toml|setup\.py|setup\.cfg)$`)

// pyproject is what pyproject.toml says of a package, with what setup.py and setup.cfg add.
type pyproject struct {
	Project struct {
		Name         string
		Python       string `toml:"requires-python"`
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	Groups      map[string][]any `toml:"dependency-groups"`
	BuildSystem struct {
		Requires []string
		Backend  string `toml:"build-backend"`
	} `toml:"build-system"`
	Tool struct {
		Poetry *poetrySettings
		UV     *uvSettings
	}
}

// installer returns what a package's tests need, and the script that installs it all with the package.
type installer func(e *Example, dir fs.FS, p *pyproject) (needs pythonNeeds, script string)

func readPythonPackage(e *Example, dir fs.FS, _ string) error {
	p, err := loadPyproject(dir)
	if err != nil {
		return err
	}
	hasSetup := p.addSetuptools(dir)
	var install installer
	var members []string
	switch {
	case p.Tool.UV != nil && p.Tool.UV.Workspace.Members != nil:
		install = installWithUV
		members = p.Tool.UV.Workspace.Members
	case p.Project.Name != "" && exists(dir, "uv.lock"):
		install = installWithUV
	case p.Tool.Poetry != nil || exists(dir, "poetry.lock"):
		install = installPoetryProject
	case p.Project.Name != "" && p.Tool.UV != nil:
		install = installWithUV
	case p.Project.Name != "" || hasSetup:
		install = installWithPip
	default:
		return errNoProject // it has only the settings of tools
	}
	e.Name = p.Project.Name
	needs, script := install(e, dir, p)
	metadata := readText(dir, "pyproject.toml", "setup.cfg", "setup.py")
	needs.tested = findAll(`Programming Language :: Python :: (3\.\d+)`, metadata)
	needs.addTo(e, dir)
	addCompilers(e, dir, p)
	addPytest(e, dir, activateVenv, members)
	e.Build = script
	if asksGitForVersion(metadata) {
		e.addGitTag()
	}
	if extras := p.extrasLeftOut(needs); len(extras) > 0 && e.Test != "" {
		e.doesNotTest("the tests that skip themselves without these extras, which are not installed: %s", strings.Join(extras, ", "))
	}
	e.includes = func(file string) bool {
		isPackage := pythonPackageName.MatchString(file)
		inPackage := path.Dir(file) == "." || isMember(members, path.Dir(file))
		return (isPackage && inPackage) || strings.Contains(e.Build, " "+file)
	}
	return nil
}

func loadPyproject(dir fs.FS) (*pyproject, error) {
	p := &pyproject{}
	err := toml.Unmarshal([]byte(readText(dir, "pyproject.toml")), p)
	if mistake := new(toml.DecodeError); errors.As(err, &mistake) {
		line, _ := mistake.Position()
		return nil, fmt.Errorf("line %d of pyproject.toml: %w", line, err)
	}
	return p, err
}

func asksGitForVersion(metadata string) bool {
	return has(`setuptools[-_]scm|hatch-vcs|versioneer|versioningit|dynamic-versioning|setuptools-git-versioning|\bpbr\b|source *= *"scm"`, metadata)
}

// forTests returns the one among a project's groups or extras that is meant for its tests, or else for its developers,
// or else any that has pytest. Contents returns the requirements of one.
func forTests(names []string, contents func(name string) []string) string {
	for _, expression := range []string{`^(tests?|testing)$`, `^(dev|develop|development)$`, `.`} {
		for _, name := range matching(expression, slices.Sorted(slices.Values(names))) {
			if expression != `.` || len(matching(`(?i)^pytest\b`, contents(name))) > 0 {
				return name
			}
		}
	}
	return ""
}

// testNeeds returns the extra and the dependency group that the tests need, either of which may be "", and all their requirements.
func (p *pyproject) testNeeds() (extra, group string, needs pythonNeeds) {
	extra = forTests(slices.Collect(maps.Keys(p.Project.Extras)), func(name string) []string { return p.Project.Extras[name] })
	group = forTests(slices.Collect(maps.Keys(p.Groups)), p.group)
	// If one is for tests and the other for developers, the second only adds linters and the like.
	if strings.HasPrefix(group, "test") && !strings.HasPrefix(extra, "test") {
		extra = ""
	}
	needs.python = p.Project.Python
	needs.newTools = group != ""
	needs.requirements = slices.Concat(p.Project.Dependencies, p.Project.Extras[extra], p.group(group))
	for _, own := range p.ownExtras(needs.requirements) {
		needs.requirements = append(needs.requirements, p.Project.Extras[own]...)
	}
	return extra, group, needs
}

// ownExtras returns the extras that requirements such as "app[socks]" ask of the package itself, and those that these ask.
func (p *pyproject) ownExtras(requirements []string) (extras []string) {
	pending := slices.Clone(requirements)
	for i := 0; i < len(pending); i++ {
		isOwn := packageName(pending[i]) == packageName(p.Project.Name) || has(`^(-e +)?\.\[`, pending[i])
		if !isOwn {
			continue
		}
		for _, extra := range findAll(`([\w.-]+)`, find(`\[(.*?)\]`, pending[i])) {
			if !slices.Contains(extras, extra) {
				extras = append(extras, extra)
				pending = append(pending, p.Project.Extras[extra]...)
			}
		}
	}
	return extras
}

// group returns the requirements of a dependency group, with those of the groups that it includes.
func (p *pyproject) group(name string) (requirements []string) {
	names := []string{name}
	for i := 0; i < len(names); i++ {
		for _, entry := range p.Groups[names[i]] {
			switch entry := entry.(type) {
			case string:
				requirements = append(requirements, entry)
			case map[string]any:
				names = appendNew(names, fmt.Sprint(entry["include-group"]))
			}
		}
	}
	return requirements
}

// extrasLeftOut returns the extras that are features of the package, and that the tests do not install.
func (p *pyproject) extrasLeftOut(needs pythonNeeds) (left []string) {
	for _, name := range slices.Sorted(maps.Keys(p.Project.Extras)) {
		isForDevelopers := has(`^(test|dev|doc|lint|typ|style|format|release|build|bench|mypy)`, name)
		isMissing := slices.ContainsFunc(p.Project.Extras[name], func(r string) bool { return !needs.has(packageName(r)) })
		if isMissing && !isForDevelopers {
			left = append(left, name)
		}
	}
	return left
}

// addCompilers is for a package with parts in C, C++, CUDA or Rust.
func addCompilers(e *Example, dir fs.FS, p *pyproject) {
	build := strings.Join(p.BuildSystem.Requires, "\n") + "\n" + readText(dir, "setup.py")
	if has(`maturin|setuptools[-_]rust`, build) {
		e.Conda = append(e.Conda, "rust")
	}
	if has(`(?i)scikit[-_]build|meson|cython|pybind11|nanobind|ext_modules`, build) {
		addNativeToolchain(e, dir)
	}
}
