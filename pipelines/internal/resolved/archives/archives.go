// Package archives sees and holds the repositories that a step gets as an archive of a revision, such as
// https://github.com/rapidsai/rapids-cmake/archive/refs/heads/main.zip, through CMake, curl or wget.
//
// Each of the three has a stand-in on PATH. After CMake has run, its stand-in reads the files in which ExternalProject
// and FetchContent remember their downloads. Only a hold makes it give CMake any code: see scripts/cmake.
// curl and wget run as they were told to, and a hold then replaces what they got.
package archives

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

//go:embed scripts
var scripts embed.FS

// Manager is CMake, curl and wget.
var Manager = manager.Manager{
	Name:      "archives",
	Ecosystem: record.Git,
	Scripts:   manager.Scripts(scripts),
	Read:      read,
	Hold:      hold,
	Refusal:   regexp.MustCompile(`faultline: git:\S+ has no archive of `),
}

// read reads what archive.sh wrote: a repository's URL, what was asked for and the version, between tabs.
func read(notes fs.FS) (all []manager.Found) {
	text, _ := fs.ReadFile(notes, "downloads")
	for line := range strings.Lines(string(text)) {
		line, isWhole := strings.CutSuffix(line, "\n")
		row := strings.Split(line, "\t")
		if !isWhole || len(row) != 3 {
			continue
		}
		all = append(all, manager.Found{Name: record.RepositoryName(row[0]), From: row[:1], Asked: row[1], Version: row[2]})
	}
	return all
}

// hold returns a file for each repository, with the lines that hold.sh reads: VERSION MODE STAYS ASKED FROM.
// A dash stands for an empty Asked.
func hold(holds []record.Hold) map[string]string {
	files := map[string]string{}
	for _, h := range holds {
		fitsLine := !strings.ContainsAny(h.Asked, " \t\n") && !strings.Contains(h.From, "\n")
		if h.Commit != nil || !fitsLine {
			continue
		}
		_, name := record.SplitName(h.Name)
		from := strings.TrimPrefix(record.TrimRepository(h.From), "file://")
		files[name] += fmt.Sprintf("%s %s %t %s %s\n", h.Version, cmp.Or(h.Mode, record.Require), h.Stays(), cmp.Or(h.Asked, "-"), from)
	}
	return files
}
