package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Example is what one build file says. The exported fields are written to the matrix file.
type Example struct {
	From string // the build file

	Name        string
	Axes        []axis
	Compat      []string
	Dir         string
	Files       []string
	Dockerfile  string
	Shell       string
	Conda       []string
	Args, Env   []pair
	GPU         bool
	Build, Test string
	Reports     []string

	root fs.FS // the folder of the matrix file
	role role
	// runs reports whether Test runs a test file, and includes whether another build file is a part of this build.
	// Both take a path from Dir, and nil means none.
	runs, includes func(file string) bool
	// native is the same project with its native code, where the ordinary build leaves that out.
	native *Example
	// optional keeps the example out of the default profile.
	optional                  bool
	notes, untested, floating []string
}

// role is how much a build file says of a project.
type role int

const (
	buildsProject role = iota // it is worth an example even with no tests
	listsPackages             // it says only what to install
	buildsImage               // beside any other file, it usually packages the product
)

// errNoProject is for a file that has a build file's name, and another job.
var errNoProject = errors.New("it describes no project")

type axis struct {
	Name     string
	Usual    string // the name that `compat` knows, if it has been given another
	Values   []string
	Own      string // the value that the project builds with
	Latest   string // a glob: the nightly also runs the newest release that matches
	Releases string // Maven coordinates
}

type pair struct{ Name, Text string }

// neighbourAxis has the version at own among those that fit, and the next one. With no newer one to try, the one
// before is the neighbour.
func neighbourAxis(name string, fit []string, own int) axis {
	first := max(0, min(own, len(fit)-2))
	return axis{Name: name, Own: fit[own], Values: slices.Clone(fit[first:min(first+2, len(fit))])}
}

// file returns the path of the build file from Dir.
func (e *Example) file() string { return strings.TrimPrefix(e.From, e.Dir+"/") }

func (e *Example) note(format string, args ...any) {
	e.notes = appendNew(e.notes, fmt.Sprintf(format, args...))
}

// doesNotTest records something that a green cell says nothing about.
func (e *Example) doesNotTest(format string, args ...any) {
	e.untested = appendNew(e.untested, fmt.Sprintf(format, args...))
}

// needs copies a file or folder along, if it lies outside the example's own. The path is from Dir.
func (e *Example) needs(relative string) {
	if !strings.HasPrefix(path.Clean(relative)+"/", "../") {
		return
	}
	full := path.Join(e.Dir, relative)
	if !fs.ValidPath(full) {
		e.note("the build reads %s, which is outside the matrix file's folder and is not copied; run init above both, with --from", relative)
	} else if exists(e.root, full) {
		e.Files = appendNew(e.Files, full)
	}
}

// addGitTag is for a build that asks git for its own version, since a cell's copy has no history.
// The version is high so that it meets any lower limit that another package sets.
func (e *Example) addGitTag() {
	e.Conda = appendNew(e.Conda, "git")
	e.Build = `# The build asks git for its version, and a cell's copy has no history.
git init --quiet
git add --all
git -c user.name=faultline -c user.email=faultline@example.invalid -c commit.gpgSign=false commit --quiet --no-verify --message copy
git -c user.name=faultline -c user.email=faultline@example.invalid -c tag.gpgSign=false tag --message copy v9999.0.0
` + e.Build
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
