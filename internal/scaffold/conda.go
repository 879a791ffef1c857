package scaffold

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"faultline/internal/shell"
)

var environmentName = regexp.MustCompile(`(^|/)(([\w.]+[-_.])?(environment|conda)([-_.][\w.-]+)?|env|(environments|conda-envs)/[^/]+)\.ya?ml$`)

// condaEnvironment is an environment file. A dependency is a conda package, or a map with the list for pip.
type condaEnvironment struct {
	Channels     []string
	Dependencies []yaml.Node
}

// enterCondaEnvironment also runs the packages' activation scripts, which set JAVA_HOME and the like.
const enterCondaEnvironment = `eval "$(micromamba shell activate --shell bash --prefix "$FAULTLINE_PRIVATE/env")"`

// readCondaEnvironment has each cell create the environment from the file itself, so that an edit to it is tested.
func readCondaEnvironment(e *Example, dir fs.FS, text string) error {
	if !has(`(?m)^["']?dependencies["']? *:`, text) {
		return errNoProject // such as the settings of a deployment
	}
	var environment condaEnvironment
	if err := yaml.Unmarshal([]byte(text), &environment); err != nil {
		return err
	}
	needs, err := environment.needs(e)
	if err != nil {
		return err
	}
	p, err := loadPyproject(dir)
	if err != nil {
		return err
	}
	isPackage := p.addSetuptools(dir) || p.Project.Name != "" || p.BuildSystem.Backend != ""
	e.Name = p.Project.Name
	e.Conda = []string{"micromamba"}
	e.Shell = "bash -eo pipefail"
	create := `micromamba create --yes --prefix "$FAULTLINE_PRIVATE/env" --file ` + shell.Join(e.file())
	if len(environment.Channels) == 0 {
		create += " --channel conda-forge"
	}
	if len(matching(`nightly|_dev$`, environment.Channels)) > 0 {
		e.floating = append(e.floating, "the nightly packages of the environment's channels")
	}
	needs.checkPackages(e)
	addPytest(e, dir, enterCondaEnvironment, nil)
	if pinned := needs.condaPython(); pinned != "" {
		e.doesNotTest("any Python but %s, which %s fixes", pinned, e.file())
	} else if e.Test != "" {
		needs.python = strings.Trim(needs.python+","+p.Project.Python, ",")
		e.Axes = []axis{needs.pythonAxis(dir)}
		create += ` "python=$MATRIX_PYTHON"`
	}
	if spark := needs.spark(); spark != "" && !needs.has("openjdk") {
		jvm{spark: spark, submitsSpark: true}.addTo(e, dir)
	}
	if e.Test != "" && !needs.has("pytest") {
		create += " pytest"
	}
	e.Build = create
	if isPackage {
		e.Build += " pip\n" + enterCondaEnvironment + "\npython -m pip install " + shell.Join(p.itself("")...)
		addCompilers(e, dir, p)
	}
	if isPackage && asksGitForVersion(readText(dir, "pyproject.toml", "setup.cfg", "setup.py")) {
		e.addGitTag()
	}
	// An environment with pytest is the one that the developers test in, unless they keep a lock file for another.
	isLocked := exists(dir, "uv.lock") || exists(dir, "poetry.lock")
	isForDevelopers := needs.has("pytest") && !strings.Contains(e.file(), "/")
	if e.Test == "" || !isForDevelopers || isLocked {
		e.role = listsPackages
	}
	e.includes = func(file string) bool { return pythonPackageName.MatchString(file) && path.Dir(file) == "." }
	return nil
}

func (c condaEnvironment) needs(e *Example) (needs pythonNeeds, err error) {
	for _, dependency := range c.Dependencies {
		if dependency.Kind == yaml.ScalarNode {
			spec := dependency.Value[strings.LastIndex(dependency.Value, ":")+1:] // without its channel
			needs.requirements = append(needs.requirements, spec)
			if packageName(spec) == "python" {
				needs.python = strings.TrimSpace(spec[len("python"):])
			}
			continue
		}
		var lists struct{ Pip []string }
		if err := dependency.Decode(&lists); err != nil {
			return needs, err
		}
		for _, line := range lists.Pip {
			needs.addLine(e, path.Dir(e.file()), line, map[string]bool{})
		}
	}
	return needs, nil
}

// condaPython returns the version that a spec such as "=3.11" or "3.11.*" fixes, or "" for a range.
func (n pythonNeeds) condaPython() string { return find(`^=*\s*(\d\.\d+(?:\.\d+)?)`, n.python) }
