package html

import (
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The folders of the state folder that have logs and artifacts. Its others have clones and caches.
var evidenceFolders = []string{"runs", "bisects"}

// files are a run's logs and artifacts. Their paths come from a result file, which anyone may have written. So only a
// plain file inside one of evidenceFolders is read or linked, and no symbolic link leads out of those.
type files struct {
	roots  map[string]*os.Root // by folder
	toRoot string              // the state folder as seen from the page's; "" if there is no way
	found  map[string]file
}

// file is what the page says of one.
type file struct {
	Name string `json:"name"`           // for a person, and for a link to its tab
	Path string `json:"path"`           // as the record has it
	Href string `json:"href,omitempty"` // "" if the file is not here
	Size string `json:"size,omitempty"`
}

func openFiles(o Options) *files {
	f := &files{roots: map[string]*os.Root{}, found: map[string]file{}}
	if o.StateDir == "" {
		return f
	}
	for _, folder := range evidenceFolders {
		if root, err := os.OpenRoot(filepath.Join(o.StateDir, folder)); err == nil {
			f.roots[folder] = root
		}
	}
	state, stateErr := filepath.Abs(o.StateDir)
	pageDir, pageErr := filepath.Abs(o.PageDir)
	if stateErr == nil && pageErr == nil {
		f.toRoot, _ = filepath.Rel(pageDir, state) // both are absolute
	}
	return f
}

func (f *files) close() {
	for _, root := range f.roots {
		_ = root.Close()
	}
}

var errNotEvidence = errors.New("it is no log and no artifact")

// locate returns the root that has a plain file, and the file's name in it.
func (f *files) locate(stored string) (*os.Root, string, fs.FileInfo, error) {
	folder, name, _ := strings.Cut(stored, "/")
	root := f.roots[folder]
	if root == nil || !fs.ValidPath(name) {
		return nil, "", nil, errNotEvidence
	}
	info, err := root.Lstat(name)
	if err == nil && !info.Mode().IsRegular() {
		err = errNotEvidence
	}
	return root, name, info, err
}

// describe returns a file under a name.
func (f *files) describe(name, stored string) file {
	described, known := f.found[stored]
	if !known {
		described.Path = line(stored)
		if _, _, info, err := f.locate(stored); err == nil && f.toRoot != "" {
			described.Href = (&url.URL{Path: path.Join(filepath.ToSlash(f.toRoot), stored)}).String()
			described.Size = spellSize(info.Size())
		}
		f.found[stored] = described
	}
	described.Name = line(name)
	return described
}

// read returns at most limit bytes from the start or the end of a file, and whether those are all.
func (f *files) read(stored string, limit int, fromStart bool) (data []byte, isWhole bool, err error) {
	root, name, info, err := f.locate(stored)
	if err != nil {
		return nil, false, err
	}
	opened, err := root.Open(name)
	if err != nil {
		return nil, false, err
	}
	defer opened.Close()
	size := min(info.Size(), int64(limit))
	offset := info.Size() - size
	if fromStart {
		offset = 0
	}
	data, err = io.ReadAll(io.NewSectionReader(opened, offset, size))
	return data, size == info.Size(), err
}

// ofCell lists a log and at most limit artifacts, of which the JVM's crash files come first.
func (f *files) ofCell(log string, artifacts []string, limit int) []file {
	all := []file{}
	if log != "" {
		all = append(all, f.describe("log", log))
	}
	for _, stored := range firstArtifacts(artifacts, limit) {
		all = append(all, f.describe(artifactName(stored), stored))
	}
	return all
}

// artifactsBeside finds the artifacts of a probe, of which the record has only the log: FOLDER/logs/CELL.log goes with
// FOLDER/artifacts/CELL/.
func (f *files) artifactsBeside(log string) (artifacts []string) {
	const maxVisited = 500
	root, name, _, err := f.locate(log)
	if err != nil {
		return nil
	}
	top := strings.TrimSuffix(log, name)
	folder := path.Join(path.Dir(path.Dir(name)), "artifacts", strings.TrimSuffix(path.Base(name), ".log"))
	visited := 0
	_ = fs.WalkDir(root.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
		visited++
		if err != nil || visited > maxVisited {
			return fs.SkipAll // most probes have none
		}
		if entry.Type().IsRegular() {
			artifacts = append(artifacts, top+name)
		}
		return nil
	})
	return artifacts
}

func firstArtifacts(artifacts []string, limit int) []string {
	var crashes, others []string
	for _, stored := range artifacts {
		if isCrashFile(stored) {
			crashes = append(crashes, stored)
		} else {
			others = append(others, stored)
		}
	}
	all := slices.Concat(crashes, others)
	return all[:min(limit, len(all))]
}

func isCrashFile(stored string) bool {
	matches, _ := path.Match("hs_err*.log", path.Base(stored)) // the pattern is valid
	return matches
}

// artifactName returns an artifact's path in the example's folder: what follows artifacts/CELL/.
func artifactName(stored string) string {
	_, inArtifacts, _ := strings.Cut(stored, "/artifacts/")
	if _, name, found := strings.Cut(inArtifacts, "/"); found && name != "log" {
		return name
	}
	return path.Join(path.Base(path.Dir(stored)), path.Base(stored))
}
