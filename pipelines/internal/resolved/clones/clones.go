// Package clones sees and holds the repositories that a step fetches with git, be it by hand or through CMake or pip.
//
// A stand-in for git watches the commands that put a fetched commit into a work tree. Each names a revision, from which
// it learns the URL and the branch or tag that was asked for. If a hold decides that checkout, the stand-in fetches the
// held commit and lets the command take that one:
//
//	git clone -b main URL          the clone is made, and then moved, before its submodules are fetched
//	git checkout origin/main       origin/main is first set to the held commit
//	git checkout v1.2              the held commit takes the argument's place, as it does for a hash and FETCH_HEAD
//	git pull                       the work tree is moved, with the script's own commits and changes
//	git submodule update           each submodule is moved afterwards
//
// What it knows of a clone is in .git/faultline, and so goes from step to step. Each clone has one note in each step.
//
// A git that is called by its path gets a post-checkout hook through GIT_TEMPLATE_DIR, which sees less. When the step
// ends, each noted clone is looked at again, so that a command which went unseen cannot leave a wrong note.
package clones

import (
	"embed"
	"regexp"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

//go:embed scripts
var scripts embed.FS

// Manager is git.
var Manager = manager.Manager{
	Name:      "clones",
	Ecosystem: record.Git,
	Scripts:   manager.Scripts(scripts),
	Read:      read,
	Hold:      hold,
	Refusal:   regexp.MustCompile(`faultline: cannot hold git:\S+ at `),
}
