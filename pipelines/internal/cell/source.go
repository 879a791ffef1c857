package cell

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/git"
	"faultline/pipelines/internal/inputs"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/sandbox"
	"faultline/pipelines/internal/tree"
)

// source is an example's files, copied once a run so that an edit meanwhile reaches no cell and no cache key.
type source struct {
	all  *inputs.Files
	hash string
	dir  string // the example's folder among them
	// context and dockerfile are where the image is built from.
	context, dockerfile string
	parts               memo.Map[string, inputs.Given]
	limits              memo.Map[string, resolved.Limits]
	namesConda          memo.Map[string, bool]

	project git.Tree                  // what they were copied from, with no link in its Dir
	held    memo.Map[string, *source] // the same with held submodules, by the key of their layout
}

// CheckPaths returns an error if a file that the cell names is missing.
func (m *Machine) CheckPaths(c matrix.Cell, spec *matrix.Spec) error {
	if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
		return c.Example.Problem("its `dir` %s is not a folder", spec.Dir)
	}
	if _, err := os.Stat(inputs.Dockerfile(m.File, spec)); err != nil && spec.Dockerfile != "" {
		return c.Example.Problem("its `dockerfile` %s does not exist", spec.Dockerfile)
	}
	for _, pattern := range spec.Files {
		if len(inputs.Expand(pattern)) == 0 {
			return c.Example.Problem("its `files` entry %s matches nothing", pattern)
		}
	}
	return nil
}

var (
	// errAbsent says that an earlier commit of the project does not have the example yet.
	errAbsent    = errors.New("the example's folder does not exist at this commit")
	errUnfetched = errors.New("the example's folder is missing")
	errNotInHeld = errors.New("does not exist at the held commit")
)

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
	return m.sources.Do(commit+" "+inputs.FilesKey(spec), func() (*source, error) {
		project, moved, err := m.pathsAt(ctx, commit)
		if err != nil {
			return nil, err
		}
		dir := moved(spec.Dir)
		if commit != "" {
			if err := checkHas(project, dir); err != nil {
				return nil, err
			}
		}
		s, err := m.freeze(ctx, spec, moved)
		if err == nil && spec.Dockerfile != "" {
			err = s.addDockerfile(ctx, dir, moved(inputs.Dockerfile(m.File, spec)))
		}
		if err != nil {
			return nil, fmt.Errorf("cannot copy the example's files: %w", err)
		}
		s.project = project
		s.project.Dir, _ = filepath.EvalSymlinks(project.Dir) // outside a repository there is none
		return s, nil
	})
}

// checkHas returns an error if a commit of the project lacks an example's folder.
func checkHas(project git.Tree, dir string) error {
	for _, m := range git.Flatten(project.Dir, project.Submodules) {
		if m.Missing != nil && tree.Inside(m.Path, dir) {
			return fmt.Errorf("%w, since %w", errUnfetched, submodule{Submodule: m}.whyMissing())
		}
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return errAbsent
	}
	return nil
}

// heldSource returns an example's files with the held submodules of a layout.
func (m *Machine) heldSource(ctx context.Context, unheld *source, l layout) (*source, error) {
	return unheld.held.Do(l.key(), func() (*source, error) {
		files, err := unheld.all.Replace(ctx, l.overlays, filepath.Join(m.Session.Dir, engine.Nonce()))
		if err != nil {
			return nil, fmt.Errorf("cannot copy the example's files: %w", err)
		}
		s := &source{all: files, dir: files.Dir}
		names := strings.Join(l.heldNames(), " and ")
		if unheld.hasDir() && !s.hasDir() {
			return nil, fmt.Errorf("the example's folder %w of %s", errNotInHeld, names)
		}
		if s.hash, err = files.Hash(); err != nil || files.Dockerfile() == "" {
			return s, err
		}
		if _, err := os.Stat(files.Dockerfile()); err != nil {
			return nil, fmt.Errorf("the example's Dockerfile %w of %s", errNotInHeld, names)
		}
		return s, s.addDockerfile(ctx, filepath.Join(files.Root, files.Dir), files.Dockerfile())
	})
}

// hasDir reports whether any of the files is in the example's folder.
func (s *source) hasDir() bool {
	return slices.ContainsFunc(s.all.Paths, func(name string) bool { return tree.Inside(s.dir, name) })
}

// pathsAt checks out a commit of the project, and returns where each path of the work tree is in that
// checkout. With no commit, and outside the repository, a path stays as it is.
func (m *Machine) pathsAt(ctx context.Context, commit string) (checkout git.Tree, moved func(string) string, err error) {
	if commit == "" {
		return git.Tree{Dir: m.Work.RealRoot(ctx), Submodules: m.Work.Submodules(ctx)}, inputs.InPlace, nil
	}
	checkout, err = m.Work.TreeAt(ctx, commit)
	root := m.Work.Head(ctx).Root
	return checkout, func(path string) string {
		if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
			return filepath.Join(checkout.Dir, rel)
		}
		return path
	}, err
}

// freeze copies the example's files into the session's folder.
func (m *Machine) freeze(ctx context.Context, spec *matrix.Spec, moved func(string) string) (*source, error) {
	files, err := m.Inputs.List(ctx, spec, moved)
	if err != nil {
		return nil, err
	}
	if err := files.Freeze(ctx, filepath.Join(m.Session.Dir, engine.Nonce())); err != nil {
		return nil, err
	}
	hash, err := files.Hash()
	return &source{all: files, hash: hash, dir: files.Dir}, err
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
func (s *source) portion(before []matrix.Step, step matrix.Step) (inputs.Given, error) {
	var given []string
	for _, earlier := range before {
		if !earlier.Narrow { // it got them all
			return inputs.Given{}, nil
		}
		given = append(given, earlier.Files...)
	}
	return s.parts.Do(sandbox.Hash(given, step.Files, fmt.Sprint(step.Narrow)), func() (inputs.Given, error) {
		p := inputs.Given{Set: &tree.Set{Root: s.all.Root, To: sandbox.WorkDir}, Hash: s.hash}
		p.Paths = slices.DeleteFunc(slices.Clone(s.all.Paths), func(name string) bool {
			return s.all.Matches(given, name) || (step.Narrow && !s.all.Matches(step.Files, name))
		})
		var err error
		if len(p.Paths) < len(s.all.Paths) {
			p.Hash, err = p.Set.Hash()
		}
		return p, err
	})
}

// has reports whether a file of the example's folder came with it, and was not made by a step.
func (s *source) has(name string) bool {
	_, found := slices.BinarySearch(s.all.Paths, filepath.Join(s.dir, name))
	return found
}

// identity is Env.Source, by which the history and the bisects tell that an example has changed. It is the same for all
// of an example's cells, and stored bisects hold it, so its formula stays. Package inputs says whether a result holds.
func (s *source) identity(c matrix.Cell) string { return sandbox.Hash(s.hash, c.Example.Definition) }
