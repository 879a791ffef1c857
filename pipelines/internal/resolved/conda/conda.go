// Package conda is being written.
package conda

import (
	"embed"
	"io/fs"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

//go:embed all:scripts
var scripts embed.FS

// Manager is the package manager.
var Manager = manager.Manager{Name: "conda", Ecosystem: record.Conda, Scripts: manager.Scripts(scripts), Read: read}

func read(fs.FS) []manager.Found { return nil }
