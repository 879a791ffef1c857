package clones

import (
	"io/fs"
	"regexp"
	"slices"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

// noteLine matches a line of a clone's note, which is KIND:COMMIT:ASKED:URL. The kinds are:
//
//	parent     the clone is a submodule of that checkout
//	replaces   an earlier step left it at that commit of the same branch
//	checkout   it has that commit now, whatever the lines before have said
//	merged     and it has that one too
var noteLine = regexp.MustCompile(`(?m)^(parent|replaces|checkout|merged):([0-9a-f]{40,64}):([^:\n]*):(.+)\n`)

func read(notes fs.FS) []manager.Found {
	var all []manager.Found
	needs := map[string][]manager.Need{} // by the name of a parent
	// Only an invalid pattern fails.
	names, _ := fs.Glob(notes, "clone.*")
	for _, name := range names {
		text, _ := fs.ReadFile(notes, name) // what cannot be read has no lines
		found, parent := readNote(string(text))
		for _, f := range found {
			f.Direct = parent == ""
			needs[parent] = append(needs[parent], manager.Need{Name: f.Name})
			all = append(all, f)
		}
	}
	for i := range all {
		all[i].Needs = slices.Clone(needs[all[i].Name])
	}
	return all
}

// readNote returns what one clone ended up with, and the name of the repository whose submodule it is.
func readNote(text string) (found []manager.Found, parent string) {
	replaces := ""
	for _, line := range noteLine.FindAllStringSubmatch(text, -1) {
		url := line[4]
		f := manager.Found{Name: record.RepositoryName(url), Version: line[2], Asked: line[3], From: []string{url}}
		switch line[1] {
		case "parent":
			parent = f.Name
		case "replaces":
			replaces = f.Version
		case "checkout":
			f.Replaces = replaces
			found = []manager.Found{f}
		case "merged":
			found = append(found, f)
		}
	}
	return found, parent
}
