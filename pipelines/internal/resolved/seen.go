package resolved

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

// Seen collects what a cell's image, toolchains and steps have. Its zero value is ready.
type Seen struct {
	noted      map[string][]manager.Found // by step
	toolchains map[string][]manager.Found
}

// Add replaces what is known of a step.
func (s *Seen) Add(step string, found []manager.Found) {
	if s.noted == nil {
		s.noted = map[string][]manager.Found{}
	}
	s.noted[step] = found
}

// AddToolchain adds what conda solved for a step's `conda:` entries. The step "cell" has those of build and test.
func (s *Seen) AddToolchain(step string, found []manager.Found) {
	if s.toolchains == nil {
		s.toolchains = map[string][]manager.Found{}
	}
	if step == "cell" {
		step = string(record.StageBuild)
	}
	s.toolchains[step] = found
}

// Read adds the notes in a tree's NotesDir. A test may run again on one build, so only its notes are read twice.
func (s *Seen) Read(notes fs.FS) {
	folders, _ := fs.ReadDir(notes, ".")
	for _, folder := range folders {
		step := stepOf(folder.Name())
		if _, known := s.noted[step]; !known || step == string(record.StageTest) {
			s.Add(step, ReadStep(notes, step))
		}
	}
}

// ReadStep returns the packages in one step's notes.
func ReadStep(notes fs.FS, step string) (all []manager.Found) {
	tree, _ := fs.ReadFile(notes, path.Join(folderOf(step), "tree"))
	for _, m := range managers {
		own, err := fs.Sub(notes, path.Join(folderOf(step), m.Name))
		if err != nil {
			continue
		}
		for _, found := range m.Read(own) {
			if record.IsRepository(found.Name) {
				found.From = repositories(found.From, string(tree))
				if found.From == nil {
					continue
				}
			} else {
				found.From = Locations(found.From, string(tree))
			}
			all = append(all, found)
		}
	}
	return all
}

// credentials match the places in which a URL may have some: before the host, in a conda token, and in the query.
var credentials = regexp.MustCompile(`(://)[^/]*@|/t/[^/]+(/)|[?#].*`)

// Locations returns registries' URLs or paths without credentials. Those in the step's tree become relative to it.
func Locations(urls []string, tree string) (clean []string) {
	for _, url := range urls {
		inTree, isInTree := strings.CutPrefix(path.Clean(strings.TrimPrefix(url, "file:")), tree+"/")
		switch {
		case isInTree && tree != "":
			clean = append(clean, inTree)
		case strings.Contains(url, "://") && !strings.HasPrefix(url, "file:"):
			clean = append(clean, credentials.ReplaceAllString(url, "$1$2"))
		default:
			clean = append(clean, url)
		}
	}
	return clean
}

// gitCredentials match a URL's query and what comes before its host, but for the user of ssh, which is no secret.
var gitCredentials = regexp.MustCompile(`^([a-z+]*ssh[a-z+]*://[^/:@]*)(?::[^/]*)?(@)|(://)[^/]*@|[?#].*`)

// repositories returns the URLs of repositories without credentials. One in the step's tree is the project's own.
func repositories(urls []string, tree string) (clean []string) {
	for _, url := range urls {
		local := strings.TrimPrefix(url, "file://")
		if tree != "" && strings.HasPrefix(local, tree+"/") {
			continue
		}
		if strings.Contains(local, "://") {
			url = gitCredentials.ReplaceAllString(url, "$1$2$3")
		}
		clean = append(clean, url)
	}
	return clean
}
