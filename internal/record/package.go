package record

import (
	"fmt"
	"regexp"
	"strings"
)

// Ecosystem is the first part of a package's name.
type Ecosystem string

// The ecosystems.
const (
	Conda Ecosystem = "conda"
	PyPI  Ecosystem = "pypi"
	Maven Ecosystem = "maven"
	Deb   Ecosystem = "deb"
	RPM   Ecosystem = "rpm"
	Git   Ecosystem = "git" // a repository that a step fetched, or a submodule
)

// MaxPackages is how many packages a cell lists. The rest are counted.
const MaxPackages = 20_000

// ImageStep is the Step of a package that came with the image.
const ImageStep = "image"

// Package is one version of something that a cell got from a package manager. A cell may have several versions of
// one name, as in two environments.
type Package struct {
	Name string `json:"name"` // such as pypi:numpy or maven:io.netty:netty-buffer
	// Version is VERSION=BUILD for conda, and has a timestamp in place of SNAPSHOT for Maven. For git it is the full hash,
	// or the tag of an archive that does not name its commit.
	Version string `json:"version"`
	Step    string `json:"step"`          // the first that had it: "image", "setup 1", …, "build" or "test"
	Via     string `json:"via,omitempty"` // what pulls it in, unless the project asks for it itself
	// From has the indexes, channels or repositories that were asked for it, unless that was only the default one.
	// A relative path is in the step's tree. For git it has the repository's URL.
	From []string `json:"from,omitempty"`
	// Asked is how the project's files limit it. For Maven it is the range, SNAPSHOT or RELEASE that let it float.
	// For git it is the branch or the tag, and empty for a hash.
	Asked    string   `json:"asked,omitempty"`
	CappedBy []string `json:"capped_by,omitempty"` // the packages that allow only some of its newer versions
	TiedTo   []string `json:"tied_to,omitempty"`   // those that are released with it, and name its exact version
	Held     bool     `json:"held,omitempty"`      // a hold chose its version
}

// Stage returns the stage of the package's step.
func (p Package) Stage() Stage {
	if p.Step == "cell" { // as the first release's toolchains have it
		return StageBuild
	}
	stage, _, _ := strings.Cut(p.Step, " ")
	return Stage(stage)
}

// HoldMode says what happens when a hold meets the project's own wishes.
type HoldMode string

// The modes.
const (
	// Prefer holds only what floats, and gives way to all that the checkout says.
	Prefer HoldMode = "prefer"
	// Require adds to the project's constraints, so that a conflict with one cannot be resolved. The JVM tools have
	// no such constraints, and take it as Override.
	Require HoldMode = "require"
	// Override also replaces the version that the project's own list of requirements names.
	Override HoldMode = "override"
)

// Hold asks for a version of a package, if a step installs that package. Several for one name allow any of them.
type Hold struct {
	Name    string   `json:"name"`
	Version string   `json:"version,omitempty"` // for conda, the build may be left out. With none, the package is free
	Mode    HoldMode `json:"mode"`
	// Replaces has the versions that give way to it, where a build has several. If it is empty, that is the project's
	// own dependency or plugin, and not what plugins depend on.
	Replaces []string `json:"replaces,omitempty"`
	Asked    string   `json:"asked,omitempty"` // as in the Package that it keeps
	From     string   `json:"from,omitempty"`  // for git: only the repository at this URL is meant
	Step     string   `json:"step,omitempty"`  // setup steps before this one need not know of it
	// Commit is never read from a file, since it makes a step run what it names.
	Commit *Commit `json:"-"`
}

// Allows reports whether a version is the one that the hold asks for, or one of its builds.
func (h Hold) Allows(version string) bool {
	if IsRepository(h.Name) {
		// Only the step knows the commit behind a tag, and it fails if it cannot get that.
		return strings.HasPrefix(version, h.Version) || !IsHash(h.Version)
	}
	snapshot, isSnapshot := strings.CutSuffix(h.Version, "SNAPSHOT")
	return version == h.Version || strings.HasPrefix(version, h.Version+"=") || isSnapshot && strings.HasPrefix(version, snapshot)
}

// Commit is a state of a package's source that is built in the place of a release.
type Commit struct {
	URL     string
	Hash    string
	Install string // the script that builds it, unless the package manager can
}

// SplitName returns a package's ecosystem, and what that calls it.
func SplitName(name string) (ecosystem Ecosystem, own string) {
	prefix, own, _ := strings.Cut(name, ":")
	return Ecosystem(prefix), own
}

// Name returns the full name of one of the ecosystem's packages, in its one spelling.
func (e Ecosystem) Name(own string) string {
	switch e {
	case PyPI:
		own = pythonSeparators.ReplaceAllString(strings.ToLower(own), "-")
	case Conda:
		own = strings.ToLower(own)
	}
	return string(e) + ":" + own
}

var (
	pythonSeparators = regexp.MustCompile(`[-_.]+`)
	plainName        = regexp.MustCompile(`^\w[\w.+-]*$`)
	mavenName        = regexp.MustCompile(`^\w[\w.-]*:\w[\w.+-]*$`)
	packageVersion   = regexp.MustCompile(`^\w[\w.+!~^:-]*(=\w[\w.+-]*)?$`)
)

// IsPackage reports whether a name is meant as a package's. No axis has a colon.
func IsPackage(name string) bool { return strings.Contains(name, ":") }

// ParsePackageName checks a name that a user wrote, and returns its one spelling.
func ParsePackageName(name string) (string, error) {
	ecosystem, own := SplitName(name)
	switch ecosystem {
	case Maven:
		if !mavenName.MatchString(own) {
			return "", fmt.Errorf("%q is not maven:GROUP:ARTIFACT", name)
		}
	case Conda, PyPI, Deb, RPM, Git:
		if !plainName.MatchString(own) {
			return "", fmt.Errorf("%q is not %s:NAME", name, ecosystem)
		}
	default:
		return "", fmt.Errorf("%q is no package: its name begins with conda, pypi, maven, deb, rpm or git, and a colon", name)
	}
	return ecosystem.Name(own), nil
}

// CheckPackageVersion returns an error unless a text is one exact version. Such a text is safe in every tool's files.
func CheckPackageVersion(name, version string) error {
	ecosystem, _ := SplitName(name)
	if ecosystem == Git {
		return checkRevision(name, version)
	}
	hasBuild := strings.Contains(version, "=")
	if !packageVersion.MatchString(version) || hasBuild && ecosystem != Conda {
		return fmt.Errorf("%q is not one exact version of %s", version, name)
	}
	return nil
}
