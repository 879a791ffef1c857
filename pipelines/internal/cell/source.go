package cell

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"faultline/internal/junit"
	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/sandbox"
	"faultline/pipelines/internal/tree"
)

// source is an example's files, copied once a run so that an edit meanwhile reaches no cell and no cache
// key. They keep the layout of the repository, from the folder that holds them all.
type source struct {
	all  *tree.Set
	hash string
	dir  string // the example's folder among them
	// context and dockerfile are where the image is built from.
	context, dockerfile string
	parts               memo.Map[string, *portion]
}

// portion is the files that one step adds.
type portion struct {
	*tree.Set
	hash string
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

// CheckPaths returns an error if a file that the cell names is missing.
func (m *Machine) CheckPaths(c matrix.Cell, spec *matrix.Spec) error {
	if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
		return c.Example.Problem("its `dir` %s is not a folder", spec.Dir)
	}
	if _, err := os.Stat(Dockerfile(m.File, spec)); err != nil && spec.Dockerfile != "" {
		return c.Example.Problem("its `dockerfile` %s does not exist", spec.Dockerfile)
	}
	for _, pattern := range spec.Files {
		if len(expand(pattern)) == 0 {
			return c.Example.Problem("its `files` entry %s matches nothing", pattern)
		}
	}
	return nil
}

func expand(pattern string) []string {
	if _, err := os.Lstat(pattern); err == nil {
		return []string{pattern}
	}
	matches, _ := doublestar.FilepathGlob(pattern)
	return matches
}

// errAbsent says that an earlier commit of the project does not have the example yet.
var errAbsent = errors.New("the example's folder does not exist at this commit")

// SourceHash returns what a run of the cell would record as Env.Source.
func (m *Machine) SourceHash(ctx context.Context, c matrix.Cell, spec *matrix.Spec, commit string) (string, error) {
	s, err := m.source(ctx, spec, commit)
	if err != nil {
		return "", err
	}
	return s.identity(c), nil
}

// source returns the example's files in the work tree, or at a commit of the project.
func (m *Machine) source(ctx context.Context, spec *matrix.Spec, commit string) (*source, error) {
	key := sandbox.Hash(commit, spec.Dir, spec.Files, spec.Dockerfile, spec.Reports)
	return m.sources.Do(key, func() (*source, error) {
		moved, err := m.pathsAt(ctx, commit)
		if err != nil {
			return nil, err
		}
		dir := moved(spec.Dir)
		if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && commit != "" {
			return nil, errAbsent
		}
		var inputs []string
		for _, pattern := range spec.Files {
			inputs = append(inputs, expand(moved(pattern))...)
		}
		s, err := m.freeze(ctx, dir, inputs, spec.Reports)
		if err == nil && spec.Dockerfile != "" {
			err = s.addDockerfile(ctx, dir, moved(Dockerfile(m.File, spec)))
		}
		if err != nil {
			return nil, fmt.Errorf("cannot copy the example's files: %w", err)
		}
		return s, nil
	})
}

// pathsAt checks out a commit of the project, and returns where each path of the work tree is in that
// checkout. With no commit, and outside the repository, a path stays as it is.
func (m *Machine) pathsAt(ctx context.Context, commit string) (moved func(string) string, err error) {
	if commit == "" {
		return func(path string) string { return path }, nil
	}
	checkout, err := m.Work.FilesAt(ctx, commit)
	root := m.Work.Head(ctx).Root
	return func(path string) string {
		if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
			return filepath.Join(checkout, rel)
		}
		return path
	}, err
}

// freeze copies the example's folder and its other inputs into the session's.
func (m *Machine) freeze(ctx context.Context, dir string, inputs, reports []string) (*source, error) {
	root := dir
	for _, input := range inputs {
		for !tree.Inside(root, input) {
			root = filepath.Dir(root)
		}
	}
	s := &source{}
	s.dir, _ = filepath.Rel(root, dir)
	names := []string{}
	for _, input := range append(inputs, dir) {
		files, err := m.filesIn(ctx, input)
		if err != nil {
			return nil, err
		}
		rel, _ := filepath.Rel(root, input)
		for _, file := range files {
			name := filepath.Join(rel, file)
			// A report left from an earlier run would pass for this one's.
			if !s.matches(reports, name) || !isReport(filepath.Join(root, name)) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	frozen := filepath.Join(m.Session.Dir, engine.Nonce())
	if err := (&tree.Set{Root: root, Paths: names}).CopyTo(ctx, frozen); err != nil {
		return nil, err
	}
	s.all = &tree.Set{Root: frozen, Paths: names, To: sandbox.WorkDir}
	var err error
	s.hash, err = s.all.Hash()
	return s, err
}

// filesIn lists an input's files, relative to it, without the folders that Faultline writes to.
func (m *Machine) filesIn(ctx context.Context, input string) ([]string, error) {
	if info, err := os.Stat(input); err != nil || !info.IsDir() {
		return []string{""}, nil //nolint:nilerr // it is one file, or a link that leads nowhere
	}
	var skip []string
	for _, dir := range []string{string(m.State), m.Export, m.Import} {
		abs, err := filepath.Abs(dir)
		// An input inside the state folder is a checkout of ours.
		if err == nil && dir != "" && !tree.Inside(abs, input) {
			skip = append(skip, abs)
		}
	}
	return tree.List(ctx, m.Work.Client, input, skip...)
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

func (s *source) matches(globs []string, name string) bool {
	rel, err := filepath.Rel(s.dir, name)
	return err == nil && filepath.IsLocal(rel) && tree.Matches(globs, rel)
}

// addDockerfile makes a build context of the example's folder and the Dockerfile, wherever that is.
func (s *source) addDockerfile(ctx context.Context, dir, dockerfile string) error {
	s.context = filepath.Join(s.all.Root, s.dir)
	s.dockerfile, _ = filepath.Rel(dir, dockerfile)
	if slices.Contains(s.all.Paths, filepath.Join(s.dir, s.dockerfile)) && filepath.IsLocal(s.dockerfile) {
		return nil
	}
	text, err := os.ReadFile(dockerfile)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.context, 0o777); err != nil {
		return err
	}
	from := s.context
	s.context = s.all.Root + "-context"
	s.dockerfile = ".faultline.Dockerfile"
	s.hash = sandbox.Hash(s.hash, text)
	if err := tree.Copy(ctx, from, s.context); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.context, s.dockerfile), text, 0o666)
}

// portion returns the files that a step gets and the steps before it did not. Each file is given once, so
// that what a setup step did to it stays done.
func (s *source) portion(before []matrix.Step, step matrix.Step) (*portion, error) {
	var given []string
	for _, earlier := range before {
		if !earlier.Narrow { // it got them all
			return &portion{}, nil
		}
		given = append(given, earlier.Files...)
	}
	return s.parts.Do(sandbox.Hash(given, step.Files, fmt.Sprint(step.Narrow)), func() (*portion, error) {
		p := &portion{Set: &tree.Set{Root: s.all.Root, To: s.all.To}, hash: s.hash}
		p.Paths = slices.DeleteFunc(slices.Clone(s.all.Paths), func(name string) bool {
			return s.matches(given, name) || (step.Narrow && !s.matches(step.Files, name))
		})
		var err error
		if len(p.Paths) < len(s.all.Paths) {
			p.hash, err = p.Hash()
		}
		return p, err
	})
}

// has reports whether a file of the example's folder came with it, and was not made by a step.
func (s *source) has(name string) bool {
	_, found := slices.BinarySearch(s.all.Paths, filepath.Join(s.dir, name))
	return found
}

// identity changes when the example's files or its definition do.
func (s *source) identity(c matrix.Cell) string { return sandbox.Hash(s.hash, c.Example.Definition) }
