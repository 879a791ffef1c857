// Package scaffold writes a first matrix file and workflow from a project's build files. It reads them, and runs none.
//
// The first run must pass with no edit, so the default profile has one cell for each example: the versions that it
// already builds with. Their neighbours (the next JDK, the newest patch of Spark) are in the `pr` and `nightly` profiles.
//
// A green must not seem to mean more than it does. So each reader says which test files its example runs, and all
// others are listed as untested, in the terminal and in the file.
package scaffold

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Project is what the build files of a folder say, in the terms of a matrix file.
type Project struct {
	Examples []*Example
	Notes    []string // what its owner should know
	Untested []string // what a green run says nothing about
	Floating []string // the SNAPSHOTs, branches and the like that can change with no commit
}

// BuildFiles names the kinds of file that can be read, for messages.
const BuildFiles = "pom.xml, build.sbt, Gradle build, CMakeLists.txt, conda environment file, pyproject.toml, setup.py, requirements file or Dockerfile"

type reader struct {
	file *regexp.Regexp
	read func(e *Example, dir fs.FS, text string) error
}

// readers are in order of preference, among files that are otherwise equal.
var readers = []reader{
	{regexp.MustCompile(`(^|/)pom\.xml$`), readMaven},
	{regexp.MustCompile(`(^|/)build\.sbt$`), readSbt},
	{gradleName, readGradle},
	{regexp.MustCompile(`(^|/)CMakeLists\.txt$`), readCMake},
	{environmentName, readCondaEnvironment},
	{pythonPackageName, readPythonPackage},
	{requirementsName, readRequirements},
	{regexp.MustCompile(`(?i)(^|/)(Docker|Container)file(\.\w+)?$|\.dockerfile$`), readDockerfile},
}

// readerOf returns the place in readers of the one that takes the file, or -1.
func readerOf(file string) int {
	if strings.HasSuffix(file, ".dockerignore") {
		return -1
	}
	return slices.IndexFunc(readers, func(r reader) bool { return r.file.MatchString(file) })
}

// listFolders are where a project keeps its lists of packages, when it has several.
var listFolders = []string{"requirements", "ci", "env", "envs", "environments", "conda", "conda-envs", "devtools", "binder"}

// projectFolder returns the folder of the project that a build file is for.
func projectFolder(file string) string {
	folder := path.Dir(file)
	isList := has(`\.ya?ml$`, file) || requirementsName.MatchString(file)
	for isList && slices.Contains(listFolders, path.Base(folder)) {
		folder = path.Dir(folder)
	}
	return folder
}

// Read studies the one build file at from, in the folder of the matrix file. The example gets the name unless the
// build file has one.
func Read(root fs.FS, from, name string) (*Project, error) {
	e, err := readExample(root, from, name)
	if err != nil {
		return nil, err
	}
	s := newSurvey(root, e.Dir, name)
	s.add(e)
	s.visitFolders()
	return s.project(), nil
}

var unfitInName = regexp.MustCompile(`[^A-Za-z0-9_.+-]+`)

func readExample(root fs.FS, from, name string) (*Example, error) {
	i := readerOf(from)
	if i < 0 {
		i = readerByContent(from, readText(root, from))
	}
	if i < 0 {
		return nil, fmt.Errorf("%s is not a %s", from, BuildFiles)
	}
	text, err := fs.ReadFile(root, from)
	if err != nil {
		return nil, err
	}
	dir, err := fs.Sub(root, projectFolder(from))
	if err != nil {
		return nil, err
	}
	e := &Example{From: from, Dir: projectFolder(from), root: root}
	if err := readers[i].read(e, dir, decode(text)); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", from, err)
	}
	if e.Name == "" || strings.Contains(e.Name, "$") {
		e.Name = name
	}
	e.Name = cmp.Or(strings.Trim(unfitInName.ReplaceAllString(e.Name, "-"), "-.+"), "app")
	e.Name = e.Name[:min(len(e.Name), 52)] // which leaves room for a suffix
	return e, nil
}

// readerByContent is for a file that the user chose, since an environment file may have any name.
func readerByContent(file, text string) int {
	if has(`\.ya?ml$`, file) && has(`(?m)^dependencies:`, text) {
		return readerOf("environment.yml")
	}
	return -1
}

// NeedsGPU reports whether any example's test does.
func (p *Project) NeedsGPU() bool {
	return slices.ContainsFunc(p.Examples, func(e *Example) bool { return e.GPU })
}
