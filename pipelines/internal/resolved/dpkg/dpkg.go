// Package dpkg sees the Debian packages of an image and those that a step installs, and holds them through apt.
package dpkg

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

//go:embed all:scripts
var scripts embed.FS

// Manager is dpkg, with apt above it.
var Manager = manager.Manager{
	Name:      "dpkg",
	Ecosystem: record.Deb,
	Scripts:   manager.Scripts(scripts),
	Read:      read,
	Hold:      hold,
	Refusal:   regexp.MustCompile(`The following packages have unmet dependencies|E: Version '.*' for '.*' was not found`),
	Single:    true,
}

// read reads what image.sh or added.sh wrote.
func read(notes fs.FS) (all []manager.Found) {
	automatic := map[string]bool{}
	names, err := fs.ReadFile(notes, "automatic")
	knowsWhoAsked := err == nil
	for name := range strings.FieldsSeq(string(names)) {
		automatic[name] = true
	}
	text, _ := fs.ReadFile(notes, "packages")
	for line := range strings.Lines(string(text)) {
		fields := strings.Split(line, "\t")
		if len(fields) != 4 || fields[0] != "installed" {
			continue
		}
		all = append(all, manager.Found{
			Name:    record.Deb.Name(fields[1]),
			Version: fields[2],
			Direct:  knowsWhoAsked && !automatic[fields[1]],
			Needs:   needs(fields[3]),
		})
	}
	return all
}

// relation matches one choice in "libc6 (>= 2.34), python3:any | pypy3".
var relation = regexp.MustCompile(`([a-z0-9][a-z0-9.+-]*)(?::\w+)?(?: \(([<>=]+)[^)]*\))?`)

func needs(relations string) (all []manager.Need) {
	bounds := map[string]manager.Bound{"=": manager.Exact, "<<": manager.Capped, "<=": manager.Capped}
	for _, m := range relation.FindAllStringSubmatch(relations, -1) {
		all = append(all, manager.Need{Name: record.Deb.Name(m[1]), Bound: bounds[m[2]]})
	}
	return all
}

// hold returns apt's preferences. A priority of 1000 wins over every newer version, even an installed one.
func hold(holds []record.Hold) map[string]string {
	var pins []string
	for _, h := range holds {
		if h.Commit == nil && record.CheckPackageVersion(h.Name, h.Version) == nil {
			_, name := record.SplitName(h.Name)
			pins = append(pins, fmt.Sprintf("\nPackage: %s\nPin: version %s\nPin-Priority: 1000\n", name, h.Version))
		}
	}
	if pins == nil {
		return nil
	}
	slices.Sort(pins)
	return map[string]string{"pins": strings.Join(pins, "")}
}
