// Package conda sees and holds what micromamba, mamba and conda install.
//
// A prefix's conda-meta says all that is in it. A script may delete its prefix before it ends, so a stand-in for each
// client is first on PATH, and notes the prefix as soon as the client is done. After the script, the prefixes that
// other calls have left are noted too.
//
// Holds are pinned packages. They are given in variables, which reach a client however it is called, and which it adds
// to the user's own pins. Only a stand-in can also overrule a spec, or offer a kept build.
package conda

import (
	"embed"
	"regexp"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

//go:embed all:scripts
var scripts embed.FS

// Manager is the three clients.
var Manager = manager.Manager{
	Name:      "conda",
	Ecosystem: record.Conda,
	Scripts:   manager.Scripts(scripts),
	Read:      read,
	Hold:      hold,
	Refusal:   refusal,
}

var refusal = regexp.MustCompile(`Could not solve for environment specs|Encountered problems while solving|` +
	`UnsatisfiableError|SpecsConfigurationConflictError|PackagesNotFound\w*Error|ResolvePackageNotFound`)
