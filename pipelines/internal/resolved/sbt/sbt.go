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

// "Error downloading" has an indented line for each repository. If one is down, that may have the version.
var refusal = regexp.MustCompile(`Error downloading \S+:.*\n(\S+  +([Nn]ot found|No (latest )?version).*\n)+\S+ \t?\S` +
	`|found version conflict\(s\) in library dependencies` +
	`|Conflicting dependencies:|StrictRule: |Conflicting cross-version suffixes`)
