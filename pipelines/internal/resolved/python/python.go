// Package python sees and holds what pip and uv install.
//
// pip is watched from inside. A sitecustomize on PYTHONPATH waits for pip's resolver to be imported, gives it the holds
// as constraints, and notes its result. Where PYTHONPATH may be replaced or ignored, two things bring the hook back: a
// .pth file in each virtual environment that a step makes, and stand-ins for python and pip if the script sets it.
//
// uv is watched from outside, by a stand-in that adds the holds to its arguments and then notes the folder that it
// filled. Its isolated builds, and a uv that is called by its path, are seen when a Python starts in what they made.
// PIP_CONSTRAINT and UV_CONSTRAINT hold an installer that neither way reaches.
package python

import (
	"embed"
	"regexp"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

//go:embed scripts/*.sh scripts/bin scripts/site/*.py scripts/site/faultline_python/*.py
var scripts embed.FS

// Manager is pip and uv.
var Manager = manager.Manager{
	Name:      "python",
	Ecosystem: record.PyPI,
	Scripts:   manager.Scripts(scripts),
	Read:      read,
	Hold:      hold,
	Refusal: regexp.MustCompile(`ERROR: (Cannot install .* conflicting dependencies|ResolutionImpossible|` +
		`Could not find a version that satisfies|No matching distribution found|Package '.*' requires a different Python)|` +
		`No solution found when resolving|The lockfile at .* needs to be updated|` +
		`can't be installed because it doesn't have a source distribution or wheel`),
}
