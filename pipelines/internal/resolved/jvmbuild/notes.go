package jvmbuild

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/version"
	"faultline/pipelines/internal/resolved/manager"
)

// read returns the packages in a step's notes. Each run of a tool writes a file NAME.tsv. Its lines may repeat, and
// each is one fact, with tabs between the fields:
//
//	GROUP:ARTIFACT  VERSION  resolved
//	GROUP:ARTIFACT  VERSION  direct
//	GROUP:ARTIFACT  VERSION  asked     REQUEST
//	GROUP:ARTIFACT  VERSION  from      URL
//	GROUP:ARTIFACT  VERSION  needs     GROUP:ARTIFACT  REQUEST
//	GROUP:ARTIFACT  VERSION  manages   GROUP:ARTIFACT
func read(notes fs.FS) []manager.Found {
	var all []manager.Found
	places := map[[2]string]int{}
	for _, fields := range facts(notes) {
		id := [2]string{record.Maven.Name(fields[0]), fields[1]}
		if _, known := places[id]; !known {
			places[id] = len(all)
			all = append(all, manager.Found{Name: id[0], Version: id[1]})
		}
		addFact(&all[places[id]], fields[2], fields[3], fields[4])
	}
	for i, found := range all {
		if !slices.ContainsFunc(found.From, isNotCentral) {
			all[i].From = nil
		}
	}
	return all
}

// facts returns the fields of each line once. They are sorted, since the order of the lines depends on timing.
func facts(notes fs.FS) (all [][5]string) {
	var lines []string
	files, _ := fs.Glob(notes, "*.tsv")
	for _, file := range files {
		text, _ := fs.ReadFile(notes, file)
		inFile := strings.Split(string(text), "\n")
		lines = append(lines, inFile[:len(inFile)-1]...) // the last is empty, or was cut off
	}
	slices.Sort(lines)
	for _, line := range slices.Compact(lines) {
		var fields [5]string
		if copy(fields[:], strings.Split(line, "\t")) >= 3 {
			all = append(all, fields)
		}
	}
	return all
}

func addFact(found *manager.Found, kind, subject, request string) {
	switch kind {
	case "direct":
		found.Direct = true
	case "asked":
		found.Asked = cmp.Or(found.Asked, withoutSpaces(subject))
	case "from":
		found.From = append(found.From, subject)
	case "manages":
		found.Needs = append(found.Needs, manager.Need{Name: record.Maven.Name(subject), Bound: manager.Manages})
	case "needs":
		need := manager.Need{Name: record.Maven.Name(subject)}
		if groupOf(need.Name) == groupOf(found.Name) && version.WithoutBuild(request) == version.WithoutBuild(found.Version) {
			need.Bound = manager.Exact
		}
		found.Needs = append(found.Needs, need)
	}
}

func groupOf(name string) string { return name[:strings.LastIndex(name, ":")] }

func isNotCentral(url string) bool { return !manager.IsMavenCentral(url) }
