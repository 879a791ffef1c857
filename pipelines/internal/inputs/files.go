package inputs

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"faultline/internal/junit"
	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/internal/record"
	"faultline/pipelines/internal/tree"
)

// Files are what an example's cells are given. They keep the layout of the repository, from the folder that holds
// them all.
type Files struct {
	tree.Set
	Dir string // the example's folder among them

	reader     *Reader
	origin     string            // Root before any copy
	uncounted  map[string]bool   // those of Paths that are given, but are no input
	dockerfile string            // its path, which need not be among Paths
	named      []string          // the paths and globs that the matrix file names, and what they match
	patterns   []string          // `dir` and `files`
	reports    []string          // the globs of `reports`
	places     []string          // where git has each of Paths
	links      map[string]string // a hash of what each link among Paths leads to, if it leads into the project
	targets    []string          // where those links lead

	sums      memo.Map[struct{}, record.Inputs]
	mentioned memo.Map[string, []string] // by file
	cellNames memo.Map[struct{}, []string]
}

// Dockerfile finds a cell's Dockerfile in the example's folder, or else beside the matrix file.
func Dockerfile(file *matrix.File, spec *matrix.Spec) string {
	if _, err := os.Stat(spec.Dockerfile); err != nil && spec.Dockerfile != "" {
		rel, _ := filepath.Rel(spec.Dir, spec.Dockerfile)
		if _, err := os.Stat(filepath.Join(file.Dir, rel)); err == nil {
			return filepath.Join(file.Dir, rel)
		}
	}
	return spec.Dockerfile
}

// Expand returns the paths that a `files` entry stands for.
func Expand(pattern string) []string {
	if _, err := os.Lstat(pattern); err == nil {
		return []string{pattern}
	}
	matches, _ := doublestar.FilepathGlob(pattern)
	return matches
}

// FilesKey is the same for two cells that are given the same files.
func FilesKey(spec *matrix.Spec) string {
	return hash([]any{spec.Dir, spec.Files, spec.Dockerfile, spec.Reports})
}

// InPlace is List's `at` for the work tree.
func InPlace(path string) string { return path }

// List finds a cell's files. at says where a path of the work tree is to be read, such as in a checkout of a commit.
func (r *Reader) List(ctx context.Context, spec *matrix.Spec, at func(string) string) (*Files, error) {
	f := &Files{reader: r, reports: spec.Reports, uncounted: map[string]bool{}, links: map[string]string{}}
	dir := at(spec.Dir)
	tops := []string{dir}
	f.patterns = []string{dir}
	for _, pattern := range spec.Files {
		f.patterns = append(f.patterns, at(pattern))
		tops = append(tops, Expand(at(pattern))...)
	}
	f.named = slices.Concat(f.patterns, tops)
	if spec.Dockerfile != "" {
		f.dockerfile = at(Dockerfile(r.File, spec))
		f.named = append(f.named, f.dockerfile)
	}
	f.origin = commonFolder(dir, tops)
	f.Root = f.origin
	f.Dir, _ = filepath.Rel(f.origin, dir)

	f.Paths = []string{} // nil would be every file
	for _, top := range tops {
		files, err := r.filesIn(ctx, top)
		if err != nil {
			return nil, err
		}
		rel, _ := filepath.Rel(f.origin, top)
		for _, file := range files {
			name := filepath.Join(rel, file)
			// A report left from an earlier run would pass for this one's.
			if !f.Matches(spec.Reports, name) || !isReport(filepath.Join(f.origin, name)) {
				f.Paths = append(f.Paths, name)
			}
		}
	}
	slices.Sort(f.Paths)
	f.Paths = slices.Compact(f.Paths)
	f.places = f.findPlaces()
	return f, f.classify(ctx, tops)
}

// classify finds the files that are no input, and the links that lead to more.
func (f *Files) classify(ctx context.Context, tops []string) error {
	for _, name := range f.Paths {
		path := filepath.Join(f.origin, name)
		// A file that `files` names is asked for, whatever it is.
		if !slices.Contains(tops, path) && f.reader.isOwn(ctx, path) {
			f.uncounted[name] = true
			continue
		}
		if err := f.follow(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// Matches reports whether a file is in the example's folder, and there matches one of the globs.
func (f *Files) Matches(globs []string, name string) bool {
	rel, err := filepath.Rel(f.Dir, name)
	return err == nil && filepath.IsLocal(rel) && tree.Matches(globs, rel)
}

// Freeze copies the files to a folder, and reads them there from now on.
func (f *Files) Freeze(ctx context.Context, folder string) error {
	if err := f.CopyTo(ctx, folder); err != nil {
		return err
	}
	f.Root = folder
	return nil
}

// counted returns those of Paths that are inputs.
func (f *Files) counted() []string {
	return slices.DeleteFunc(slices.Clone(f.Paths), func(name string) bool { return f.uncounted[name] })
}

// sum returns those of a cell's inputs that describe its files.
func (f *Files) sum(ctx context.Context) (record.Inputs, error) {
	return f.sums.Do(struct{}{}, func() (record.Inputs, error) {
		counted := tree.Set{Root: f.Root, Paths: f.counted()}
		contents, err := counted.Hash()
		if err != nil {
			return record.Inputs{}, err
		}
		var dockerfile []byte
		if f.dockerfile != "" {
			if dockerfile, err = os.ReadFile(f.dockerfile); err != nil {
				return record.Inputs{}, err
			}
		}
		in := record.Inputs{Files: hash([]any{contents, dockerfile, f.links})}
		in.Commit = f.commit(ctx)
		in.Ignored = in.Commit != "" && f.hasUntracked(ctx)
		return in, nil
	})
}

func commonFolder(dir string, paths []string) string {
	for _, path := range paths {
		for !tree.Inside(dir, path) {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}

// filesIn lists the files of a folder, relative to it, without the folders that Faultline writes to. For anything
// else it returns one empty name.
func (r *Reader) filesIn(ctx context.Context, path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{""}, nil //nolint:nilerr // it is one file, or a link that leads nowhere
	}
	// All that a commit has counts, though a .gitignore may match it: one of its own, or that of a submodule's parent.
	if end := realPath(path); r.isCheckout(end) {
		return tree.Walk(end)
	}
	// An example may itself lie in one of those folders.
	skip := slices.DeleteFunc(r.ownFolders(), func(own string) bool { return tree.Inside(own, path) })
	return tree.List(ctx, r.Work.Client, path, skip...)
}

// isReport tells a report from a pom.xml that a wide glob matches too.
func isReport(path string) bool {
	in, err := os.Open(path)
	if err != nil {
		return false
	}
	defer in.Close()
	var report junit.Report
	_ = report.Add(in)
	return report.Run > 0
}
