package maven

import (
	"cmp"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

var bounds = map[string]manager.Bound{"OPEN": manager.Open, "EXACT": manager.Exact, "MANAGES": manager.Manages}

type release struct{ name, version string }

// read returns the packages in the file that Notes.java writes. All of a step's runs of Maven add lines to it, with
// these fields between tabs:
//
//	got    GROUP:ARTIFACT  VERSION  ASKED  DIRECT  URL...
//	needs  GROUP:ARTIFACT  VERSION  BOUND  GROUP:ARTIFACT     with no VERSION, it is true of any
func read(notes fs.FS) []manager.Found {
	text, _ := fs.ReadFile(notes, "notes")
	var all []manager.Found
	index := map[release]int{}
	needs := map[release][]manager.Need{}
	for line := range strings.Lines(string(text)) {
		line, isWhole := strings.CutSuffix(line, "\n")
		fields := strings.Split(line, "\t")
		if !isWhole || len(fields) < 5 {
			continue
		}
		r := release{record.Maven.Name(fields[1]), fields[2]}
		switch fields[0] {
		case "needs":
			needs[r] = appendNew(needs[r], manager.Need{Name: record.Maven.Name(fields[4]), Bound: bounds[fields[3]]})
		case "got":
			if _, known := index[r]; !known {
				index[r] = len(all)
				all = append(all, manager.Found{Name: r.name, Version: r.version})
			}
			addSighting(&all[index[r]], fields[3], fields[4] == "true", fields[5:])
		}
	}
	for i := range all {
		found := &all[i]
		found.Needs = slices.Concat(needs[release{found.Name, found.Version}], needs[release{found.Name, ""}])
		if len(found.From) == 1 && manager.IsMavenCentral(found.From[0]) {
			found.From = nil
		}
	}
	return all
}

func addSighting(found *manager.Found, asked string, direct bool, repositories []string) {
	found.Asked = cmp.Or(found.Asked, asked)
	found.Direct = found.Direct || direct
	for _, repository := range repositories {
		if repository != "" {
			found.From = appendNew(found.From, plainURL(repository))
		}
	}
}

// plainURL gives a repository's URL one spelling. Maven takes file:/a%20b and "file:///a b/" alike.
func plainURL(repository string) string {
	repository = strings.TrimRight(repository, "/")
	path, isFile := strings.CutPrefix(repository, "file:/")
	if !isFile {
		return repository
	}
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	return "file:///" + strings.TrimLeft(path, "/")
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
