// Package gradle sees and holds what Gradle resolves, with init scripts.
package gradle

import (
	"embed"
	"regexp"

	"faultline/pipelines/internal/resolved/jvmbuild"
)

//go:embed scripts
var scripts embed.FS

// Manager is the package manager.
var Manager = jvmbuild.New("gradle", scripts, refusal)

// "Could not resolve" alone is left out, since Gradle also says that when a repository is down.
var refusal = regexp.MustCompile(`Could not find [\w.-]+:[\w.-]+:\S` +
	`|Could not find \S+ \([\w.-]+:[\w.-]+:\S+\)` +
	`|Could not find any (version that matches|matches for) ` +
	`|Cannot find a version of '.*' that satisfies the version constraints` +
	`|Conflicts? found for (the following )?module|A conflict was found between the following modules` +
	`|Cannot select module with conflict on capability` +
	`|Plugin \[id: .*\] was not found in any of the following sources` +
	`|(Did not resolve|Resolved) '.*' which (is|has been) (not )?(part of the dependency lock state|forced)` +
	`|Dependency verification failed for configuration`)
