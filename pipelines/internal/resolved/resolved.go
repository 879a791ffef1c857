// Package resolved sees which packages a cell's steps really get, and holds them at other versions.
//
// Each package manager is a package below this one, and one line in managers. Package manager says what they do. Their
// notes lie in the step's tree, so that a cached or exported step brings its own along.
package resolved

import (
	"embed"
	"io/fs"
	"path"
	"strings"

	"faultline/pipelines/internal/resolved/archives"
	"faultline/pipelines/internal/resolved/clones"
	"faultline/pipelines/internal/resolved/conda"
	"faultline/pipelines/internal/resolved/dpkg"
	"faultline/pipelines/internal/resolved/gradle"
	"faultline/pipelines/internal/resolved/manager"
	"faultline/pipelines/internal/resolved/maven"
	"faultline/pipelines/internal/resolved/python"
	"faultline/pipelines/internal/resolved/rpm"
	"faultline/pipelines/internal/resolved/sbt"
)

var managers = []manager.Manager{
	python.Manager,
	maven.Manager,
	gradle.Manager,
	sbt.Manager,
	conda.Manager,
	dpkg.Manager,
	rpm.Manager,
	archives.Manager,
	clones.Manager,
}

// The names of scripts.
const (
	enterScript = "enter.sh"
	leaveScript = "leave.sh"
	imageScript = "image.sh"
)

//go:embed scripts
var scripts embed.FS

// Enter is the shell code that comes before a user's script.
var Enter = joined(enterScript)

// joined returns one script of every manager, as one text.
func joined(name string) string {
	var text strings.Builder
	for _, m := range managers {
		script, _ := fs.ReadFile(m.Scripts, name) // a manager may need none
		text.Write(script)
	}
	return text.String()
}

// Files returns the scripts that steps find in FAULTLINE_MANAGERS, by their path in the host's configuration.
func Files() map[string][]byte {
	files := map[string][]byte{}
	addFiles(files, "managers", manager.Scripts(scripts))
	for _, m := range managers {
		addFiles(files, path.Join("managers", m.Name), m.Scripts)
	}
	return files
}

func addFiles(files map[string][]byte, folder string, from fs.FS) {
	// Embedded files can always be read, and a folder gives no text.
	_ = fs.WalkDir(from, ".", func(name string, _ fs.DirEntry, _ error) error {
		if text, err := fs.ReadFile(from, name); err == nil {
			files[path.Join(folder, name)] = text
		}
		return nil
	})
}

// ImageScript notes the packages of the image on which it runs.
const ImageScript = `for script in "$FAULTLINE_MANAGERS"/*/` + imageScript + `; do [ ! -f "$script" ] || sh "$script"; done`
