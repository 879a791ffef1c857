// Package sbt sees and holds what sbt resolves, with plugins that it compiles on first use.
package sbt

import (
	"embed"
	"regexp"

	"faultline/pipelines/internal/resolved/jvmbuild"
)

//go:embed scripts
var scripts embed.FS

// Manager is the package manager.
var Manager = jvmbuild.New("sbt", scripts, refusal)

// "Error downloading" alone is left out, since sbt also says that when a repository is down. "Not found" follows it.
var refusal = regexp.MustCompile(`Error downloading [\w.-]+:\S+\s+(\[\w+\]\s+)?([Nn]ot found|No version found)` +
	`|found version conflict\(s\) in library dependencies` +
	`|Conflicting dependencies:|StrictRule: |Conflicting cross-version suffixes`)
