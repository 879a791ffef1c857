// Package sbt is being written.
package sbt

import (
	"embed"
	"io/fs"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

//go:embed all:scripts
var scripts embed.FS

// Manager is the package manager.
var Manager = manager.Manager{Name: "sbt", Ecosystem: record.Maven, Scripts: manager.Scripts(scripts), Read: read}

func read(fs.FS) []manager.Found { return nil }
