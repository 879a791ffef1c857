// Package manager defines what Faultline needs of a package manager: to see what it gave a step, and to hold it at
// other versions. Neither may change the user's files, or need a change to them.
//
// A manager's scripts run inside each step, where these variables are set:
//
//	FAULTLINE_MANAGERS/NAME   its Scripts; read-only
//	FAULTLINE_SEEN/NAME       where it leaves this step's notes. It makes the folder, and only if it has any
//	FAULTLINE_HOLD/NAME       the files that its Hold returned. The variable is unset if nothing is held
//	FAULTLINE_KEPT/NAME       nightly builds that earlier steps on this engine have kept
//	FAULTLINE_REFRESH         set if a cached answer to "which version is the newest" must not be used
//	FAULTLINE_SOURCE          set only while an `install` script builds a commit, to that commit's files
//
// The scripts keep a nightly build with `sh "$FAULTLINE_MANAGERS/keep.sh" FILE NAME/PATH`, which copies FILE to
// FAULTLINE_KEPT/NAME/PATH unless it is there, and notes that this cell uses it. A hold must then be able to get it
// from there, when its registry has dropped it.
//
// Three scripts are called by name, if a manager has them:
//
//	enter.sh   sourced before the user's script, after the cell's variables are set
//	leave.sh   sourced after it, in the step's own shell, where "$fl_tree/started" is as old as the script
//	image.sh   run once for each image, to note what that has
//
// Every step pays for the first two, so they start no process unless their tool is used or something is held. They are
// POSIX sh, use only variables that begin with fl_, print nothing, and fail a step only if it went on without
// a held version.
//
// No note may hold a password or a token: notes stay in caches and exports.
package manager

import (
	"io/fs"
	"regexp"

	"faultline/internal/record"
)

// Manager is one tool, or several that work alike.
type Manager struct {
	Name      string // of its folders
	Ecosystem record.Ecosystem
	Scripts   fs.FS
	// Read returns the packages in one step's notes. It passes over what it cannot read, since a step may have been
	// killed while it wrote.
	Read func(notes fs.FS) []Found
	// Hold returns the files that its scripts read, by name. It gets only holds of its ecosystem, and at least one.
	// The files of a hold's commit are in SourceDir.
	Hold func([]record.Hold) map[string]string
	// Refusal matches the first line in which the tool says that versions conflict, or that one does not exist. The
	// packages are named in that line or soon after.
	Refusal *regexp.Regexp
	// Single says that a system has one version of a package at a time, so that a later one replaces an earlier.
	Single bool
}

// Scripts returns the folder scripts/ of a package's embedded files.
func Scripts(embedded fs.FS) fs.FS {
	scripts, _ := fs.Sub(embedded, "scripts") // only an invalid path fails
	return scripts
}

// SourceDir returns where the files of a package's commit are, relative to FAULTLINE_PRIVATE.
func SourceDir(name string) string { return "sources/" + unsafe.ReplaceAllString(name, "_") }

var unsafe = regexp.MustCompile(`[^\w.-]`)

var mavenCentral = regexp.MustCompile(`^https://(repo1\.maven|repo\.maven\.apache)\.org/maven2/?$`)

// IsMavenCentral reports whether a URL is that of the default repository, which a package's From leaves out.
func IsMavenCentral(url string) bool { return mavenCentral.MatchString(url) }

// Found is one version of a package in a step's notes.
type Found struct {
	Name    string // as record.Ecosystem.Name spells it
	Version string // as in record.Package, as are From and Asked
	From    []string
	Asked   string // only the ecosystems of Maven and git say it
	Direct  bool   // the project asks for it itself. If no other package needs it, that is taken for granted
	Needs   []Need // may name packages that the cell lacks
	// Replaces is the commit at which an earlier step left this clone of a branch, which the cell so no longer has.
	Replaces string
}

// Need is one package's requirement of another.
type Need struct {
	Name  string
	Bound Bound
}

// Bound says how much of a choice a requirement leaves.
type Bound int

// The bounds.
const (
	Open    Bound = iota // any newer version will do, or the tool may overrule the one that is named
	Capped               // some newer versions will not do
	Exact                // the two are released together, and only that version will do
	Manages              // like Exact, but it does not pull the other in, as with a BOM
)
