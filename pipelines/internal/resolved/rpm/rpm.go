// Package rpm sees the RPM packages of an image and those that a step installs, and holds them through dnf.
package rpm

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

//go:embed all:scripts
var scripts embed.FS

// Manager is rpm, with dnf above it.
var Manager = manager.Manager{
	Name:      "rpm",
	Ecosystem: record.RPM,
	Scripts:   manager.Scripts(scripts),
	Read:      read,
	Hold:      hold,
	Refusal:   regexp.MustCompile(`(?m)^ ?Problem( \d+)?: |All matches were filtered out by exclude filtering|matches only excluded packages`),
	Single:    true,
}

// read reads what note.sh wrote: a package's name, version, requirements and provisions, between tabs.
func read(notes fs.FS) (all []manager.Found) {
	text, _ := fs.ReadFile(notes, "packages")
	var rows [][]string
	providers := map[string]string{}
	for line := range strings.Lines(string(text)) {
		row := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		// The database lists trusted keys as packages.
		if len(row) != 4 || row[0] == "gpg-pubkey" {
			continue
		}
		rows = append(rows, row)
		for provision := range strings.SplitSeq(row[3], ";") {
			providers[provision] = row[0]
		}
	}
	for _, row := range rows {
		all = append(all, manager.Found{Name: record.RPM.Name(row[0]), Version: row[1], Needs: needs(row[2], providers)})
	}
	return all
}

// needs reads "lib(x86-64) =;libz.so.1()(64bit) ;", and keeps what the step's own packages provide.
func needs(requirements string, providers map[string]string) (all []manager.Need) {
	bounds := map[string]manager.Bound{"=": manager.Exact, "<": manager.Capped, "<=": manager.Capped}
	for requirement := range strings.SplitSeq(requirements, ";") {
		provision, operator, _ := strings.Cut(requirement, " ")
		if name := providers[provision]; name != "" && provision != "" {
			all = append(all, manager.Need{Name: record.RPM.Name(name), Bound: bounds[operator]})
		}
	}
	return all
}

// hold returns the lines that dnf.sh reads: a name, and NAME-EPOCH:VERSION-RELEASE.
func hold(holds []record.Hold) map[string]string {
	var lines []string
	for _, h := range holds {
		if h.Commit != nil || record.CheckPackageVersion(h.Name, h.Version) != nil {
			continue
		}
		_, name := record.SplitName(h.Name)
		version := h.Version
		if !strings.Contains(version, ":") {
			version = "0:" + version
		}
		lines = append(lines, name+" "+name+"-"+version+"\n")
	}
	if lines == nil {
		return nil
	}
	slices.Sort(lines)
	return map[string]string{"held": strings.Join(lines, "")}
}
