// Package jvmbuild has what the managers of Gradle and sbt share: how they reach the tool, the format of their notes,
// and that of their holds.
//
// Both tools take extra code only from the user's home or from their command line. So each manager has a launch.sh,
// which adds to the arguments. It is sourced by a stand-in on PATH, and by a line that the project's own launcher
// scripts get in the step's copy.
package jvmbuild

import (
	"embed"
	"io/fs"
	"regexp"
	"testing/fstest"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

var (
	//go:embed scripts/stand-in.sh
	standIn []byte
	//go:embed scripts/hook-launchers.sh
	hookLaunchers []byte
)

// New returns the manager of the tool whose program has that name.
func New(name string, own embed.FS, refusal *regexp.Regexp) manager.Manager {
	scripts := fstest.MapFS{"bin/" + name: {Data: standIn}, "hook-launchers.sh": {Data: hookLaunchers}}
	folder := manager.Scripts(own)
	files, _ := fs.Glob(folder, "*") // embedded files can always be read
	for _, file := range files {
		text, _ := fs.ReadFile(folder, file)
		scripts[file] = &fstest.MapFile{Data: text}
	}
	return manager.Manager{Name: name, Ecosystem: record.Maven, Scripts: scripts, Read: read, Hold: hold, Refusal: refusal}
}
