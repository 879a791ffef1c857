// Package maven sees and holds what Maven 3 resolves.
//
// The work is done inside Maven, by the extension in scripts/extension. Each class there whose name ends in Hook stands
// in front of one of Maven's components. Holds decides which version a request gets, and Observer what is noted.
//
// The extension is shipped as source. A small Java agent, which mvn and mvnw load through MAVEN_DEBUG_OPTS, has it
// compiled against the very Maven that is starting, and adds it to that Maven's class path. If any of this fails, as
// it does without a JDK, Maven runs as it would have and nothing is seen.
package maven

import (
	"embed"
	"regexp"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

//go:embed all:scripts
var scripts embed.FS

// Manager is the package manager.
var Manager = manager.Manager{
	Name:      "maven",
	Ecosystem: record.Maven,
	Scripts:   manager.Scripts(scripts),
	Read:      read,
	Hold:      hold,
	Refusal:   refusal,
}

// refusal leaves out "Could not transfer", which is an outage, and warnings, after which the build goes on.
var refusal = regexp.MustCompile(`(?:ERROR|FATAL).*(?:Could not find artifact|Failure to find|` +
	`was not found in \S+ during a previous attempt|has not been downloaded from it before|` +
	`No versions (?:available for|matched the requested)|Could not resolve version conflict)`)
