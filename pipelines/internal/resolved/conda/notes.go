package conda

import (
	"io/fs"
	"regexp"
	"strings"

	"faultline/pipelines/internal/resolved/manager"
)

var (
	stemParts = regexp.MustCompile(`^(.+)-([^-]+)-([^-]+)$`)
	// quoted matches an item of a list as mamba or Python prints it.
	quoted = regexp.MustCompile(`"((?:\\.|[^"\\])*)"|'([^']*)'`)
)

func read(notes fs.FS) (all []manager.Found) {
	for _, prefix := range ReadPrefixes(notes) {
		all = append(all, prefix.Found()...)
	}
	return all
}

// ReadPrefixes returns what note.sh has written.
func ReadPrefixes(notes fs.FS) (prefixes []Prefix) {
	files, _ := fs.Glob(notes, "prefix.*")
	for _, file := range files {
		text, _ := fs.ReadFile(notes, file)
		prefixes = append(prefixes, parsePrefix(string(text)))
	}
	return prefixes
}

func parsePrefix(text string) (prefix Prefix) {
	places := map[string]int{}
	for line := range strings.Lines(text) {
		line, isWhole := strings.CutSuffix(line, "\n")
		if !isWhole {
			break
		}
		kind, rest, _ := strings.Cut(line, " ")
		if kind == "specs" {
			for _, item := range quoted.FindAllStringSubmatch(rest, -1) {
				prefix.Specs = append(prefix.Specs, item[1]+item[2])
			}
			continue
		}
		stem, value, _ := strings.Cut(rest, " ")
		if parts := stemParts.FindStringSubmatch(stem); kind == "has" && parts != nil {
			places[stem] = len(prefix.Packages)
			prefix.Packages = append(prefix.Packages, Package{Name: parts[1], Version: parts[2], Build: parts[3]})
		}
		if place, known := places[stem]; known {
			prefix.Packages[place].add(kind, value)
		}
	}
	return prefix
}

func (p *Package) add(kind, value string) {
	switch kind {
	case "from":
		p.Channel = value
	case "depends":
		p.Depends = append(p.Depends, strings.ReplaceAll(value, `\"`, `"`))
	case "constrains":
		p.Constrains = append(p.Constrains, strings.ReplaceAll(value, `\"`, `"`))
	}
}
