package inputs

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"faultline/pipelines/internal/tree"
)

// The folders that this file's functions are given, such as a submodule's, are absolute and have no link in their path.

// entry is an example's `dir` or one of its `files`.
type entry struct {
	pattern string
	base    string // the folder in which all its matches lie
	real    string // base, with no link in its path
}

func newEntry(pattern string) entry {
	base := pattern
	if info, err := os.Stat(pattern); err != nil || !info.IsDir() {
		base, _ = doublestar.SplitPattern(pattern)
	}
	return entry{pattern: pattern, base: base, real: realPath(base)}
}

// spell returns a path as the entry would spell it, or "" if it is not below the entry's base.
func (e entry) spell(path string) string {
	rel, err := filepath.Rel(e.real, path)
	if err != nil || !filepath.IsLocal(rel) {
		return ""
	}
	return filepath.Join(e.base, rel)
}

// reaches reports whether the entry may match a file in a folder, whatever files that has.
func (e entry) reaches(folder string) bool {
	if tree.Inside(folder, e.real) {
		return true
	}
	folder = e.spell(folder)
	if folder == "" {
		return false
	}
	for start := filepath.Dir(e.pattern); len(start) > len(e.base); start = filepath.Dir(start) {
		if doublestar.MatchUnvalidated(start, folder) {
			return true
		}
	}
	return tree.Matches([]string{e.pattern}, folder)
}

// Reaches reports whether the example would be given files from a folder, were it to have the right ones.
func (f *Files) Reaches(folder string) bool {
	return slices.ContainsFunc(f.patterns, func(pattern string) bool { return newEntry(pattern).reaches(folder) })
}

// From returns those of Paths that come from a folder.
func (f *Files) From(folder string) (names []string) {
	folder += string(filepath.Separator)
	for i, place := range f.places {
		if strings.HasPrefix(place, folder) {
			names = append(names, f.Paths[i])
		}
	}
	return names
}

// findPlaces returns the gitPath of each of Paths.
func (f *Files) findPlaces() (places []string) {
	folders := map[string]string{}
	for _, name := range f.Paths {
		folder, file := filepath.Split(filepath.Join(f.origin, name))
		if folders[folder] == "" {
			folders[folder] = realPath(folder)
		}
		places = append(places, filepath.Join(folders[folder], file))
	}
	return places
}

// original is a file that an example is given.
type original struct {
	place string // its gitPath
	from  string // where it is read
}

// Replace returns the files that the example would have if some folders had other contents, copied to the folder to.
// Each set's Root takes the place of the folder that its To names, in their order. The result is for steps: a cell's
// inputs stay those of f.
func (f *Files) Replace(ctx context.Context, sets []tree.Set, to string) (*Files, error) {
	originals, err := f.originalsWith(sets)
	if err != nil {
		return nil, err
	}
	paths := slices.Collect(maps.Keys(originals))
	top := commonFolder(f.origin, paths) // a glob may match more than it did
	r := &Files{reader: f.reader, origin: to, links: map[string]string{}}
	r.Root = to
	r.Dir, _ = filepath.Rel(top, filepath.Join(f.origin, f.Dir))
	r.dockerfile = f.dockerfileWith(sets)

	copies := map[string]string{}
	places := map[string]string{}
	for path, o := range originals {
		name, _ := filepath.Rel(top, path)
		if r.Matches(f.reports, name) && isReport(o.from) {
			continue
		}
		copies[name] = o.from
		places[name] = o.place
		if path == f.dockerfile {
			r.dockerfile = filepath.Join(to, name)
		}
	}
	if err := tree.Gather(ctx, copies, to); err != nil {
		return nil, err
	}
	r.Paths = slices.Sorted(maps.Keys(copies))
	for _, name := range r.Paths {
		r.places = append(r.places, places[name])
		if err := r.follow(ctx, name); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// originalsWith returns the example's files with the sets in place, by their paths as the example spells them.
func (f *Files) originalsWith(sets []tree.Set) (map[string]original, error) {
	originals := map[string]original{}
	for i, place := range f.places {
		if !tree.Covers(sets, place) {
			originals[filepath.Join(f.origin, f.Paths[i])] = original{place, filepath.Join(f.Root, f.Paths[i])}
		}
	}
	stacked, err := tree.Stack(sets)
	for _, pattern := range f.patterns {
		e := newEntry(pattern)
		for _, set := range stacked {
			for _, name := range set.Paths {
				place := filepath.Join(set.To, name)
				if path := e.spell(place); path != "" && tree.Matches([]string{pattern}, path) {
					originals[path] = original{place, filepath.Join(set.Root, name)}
				}
			}
		}
	}
	return originals, err
}

// dockerfileWith returns where the Dockerfile is with the sets in place.
func (f *Files) dockerfileWith(sets []tree.Set) string {
	for _, set := range slices.Backward(sets) {
		if rel, err := filepath.Rel(set.To, realPath(f.dockerfile)); err == nil && filepath.IsLocal(rel) {
			return filepath.Join(set.Root, rel)
		}
	}
	return f.dockerfile
}

// Dockerfile returns where the Dockerfile is read, or "" if there is none.
func (f *Files) Dockerfile() string { return f.dockerfile }
