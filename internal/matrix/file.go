// Package matrix reads matrix.yaml and expands it into cells.
//
// An example runs on the product of its axes, less what `exclude` and the compatibility rules forbid,
// plus what `include` adds. Planning takes three steps, because only the middle one needs a network:
//
//	file, err := matrix.Load("matrix.yaml")
//	for _, f := range file.Floating(selection) { … f.Axis.Resolve(f.Value, "2.8.5") }
//	plan, err := file.Plan(selection)
package matrix

import (
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"faultline/internal/record"
)

// File is a checked matrix file.
type File struct {
	Path     string // as the user gave it
	Dir      string // absolute; paths in the file are relative to it
	Channels []string
	Axes     []*Axis
	Together [][]string // groups of axes that must be of the same date
	Examples []*Example
	Profiles []*Profile
	Triage   []TriageRule

	upstreams map[string]*Upstream
	rules     rules
	added     []string  // keys that only `include` gives
	notes     []Problem // warnings found while parsing
}

// Abs returns the file's absolute path.
func (f *File) Abs() string { return filepath.Join(f.Dir, filepath.Base(f.Path)) }

// rules are the exclude and include entries of a file or an example.
type rules struct {
	exclude []Rule
	include []inclusion
}

// Axis is one dimension of the matrix.
type Axis struct {
	Name     string
	Values   []*Value
	Releases *Source // nil: a bisect chooses among Values
	Git      *Git

	listed []*Value // every value that the file gives this axis, anywhere
}

// SourceKind says where an axis's releases are listed.
type SourceKind string

// The release sources.
const (
	SourceList    SourceKind = "list"
	SourceConda   SourceKind = "conda"
	SourceMaven   SourceKind = "maven"
	SourcePyPI    SourceKind = "pypi"
	SourceGit     SourceKind = "git"
	SourceGitHub  SourceKind = "github"
	SourceImage   SourceKind = "image"
	SourceCommand SourceKind = "command"
)

// Source lists an axis's releases.
type Source struct {
	Kind        SourceKind
	Name        string   // the package, coordinates, URL, repository, image or script
	List        []string // of SourceList
	Dates       map[string]time.Time
	Tag         TagFormat // of git, GitHub and image tags
	URL         string    // a Maven repository, a conda channel, a Python index or a GitHub API
	Prereleases bool
	Timeout     time.Duration
}

// Git is the repository in which an axis's releases are made.
type Git struct {
	URL   string
	Tag   TagFormat
	Paths []string
}

// Upstream says what a package's metadata does not.
type Upstream struct {
	Git     *Git   // nil: the repository is the one that the metadata names
	Install string // the script that puts a commit in the package's place, if any
}

// Upstream returns what the file says about a package, or nil. The name is in its one spelling.
func (f *File) Upstream(name string) *Upstream { return f.upstreams[name] }

// Example is one project to build and test. Spec gives its settings for a cell.
type Example struct {
	Name string
	Axes []*Axis // with this example's own values
	// Definition changes when the example's entry in the file does.
	Definition string
	Holds      []Hold
	Owners     []string // GitHub users, without the @

	file      *File
	pos       Position
	rules     rules
	spec      specTemplate
	allow     []Allowance
	templated bool // some field of spec names an axis
}

// TriageRule gives the log lines that match a kind.
type TriageRule struct {
	Match *regexp.Regexp
	Kind  record.Kind
	Hint  string
}

// Depth is how far a bisect goes.
type Depth string

// The depths.
const (
	NoBisect   Depth = ""
	ToReleases Depth = "releases"
	ToCommits  Depth = "commits"
)

// Profile is a named way to run the matrix.
type Profile struct {
	Name     string
	Rows     []Rule
	Cover    int // 0 is all
	MaxCells int
	Extremes bool
	AnyOS    bool
	Strict   bool
	Retries  int
	Refresh  bool
	Bisect   Depth
}

// Axis returns the axis with that name, or nil.
func (f *File) Axis(name string) *Axis { return findAxis(f.Axes, name) }

// Axis returns the example's axis with that name, or nil.
func (e *Example) Axis(name string) *Axis { return findAxis(e.Axes, name) }

func findAxis(axes []*Axis, name string) *Axis {
	if i := slices.IndexFunc(axes, func(a *Axis) bool { return a.Name == name }); i >= 0 {
		return axes[i]
	}
	return nil
}

// Example returns the example with that name.
func (f *File) Example(name string) (*Example, error) {
	for _, e := range f.Examples {
		if e.Name == name {
			return e, nil
		}
	}
	return nil, unknown("example", name, f.exampleNames())
}

// Profile returns the profile with that name. No name means `default`. That and `all` select every cell
// unless the file declares them.
func (f *File) Profile(name string) (*Profile, error) {
	var names []string
	for _, p := range f.Profiles {
		if p.Name == name || (name == "" && p.Name == "default") {
			return p, nil
		}
		names = append(names, p.Name)
	}
	if name == "" || name == "default" || name == "all" {
		return &Profile{Name: name}, nil
	}
	return nil, unknown("profile", name, names)
}

// Keys returns the names of the axes, then those of the keys that `include` adds.
func (f *File) Keys() []string { return append(axisNames(f.Axes), f.added...) }

// Secrets returns the names of all the secrets that any example asks for.
func (f *File) Secrets() []string {
	var names []string
	for _, e := range f.Examples {
		names = append(names, e.spec.secrets...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f *File) exampleNames() []string {
	names := make([]string, len(f.Examples))
	for i, e := range f.Examples {
		names[i] = e.Name
	}
	return names
}

func axisNames(axes []*Axis) []string {
	names := make([]string, len(axes))
	for i, a := range axes {
		names[i] = a.Name
	}
	return names
}
