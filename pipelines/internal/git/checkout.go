package git

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Tree is the files of a commit and of its submodules, with no .git. A submodule that cannot be fetched is left empty,
// and is tried again when the tree is next asked for.
type Tree struct {
	Dir        string // it is shared: do not write to it
	Submodules []Submodule
}

// TreeAt returns the project's files at a commit.
func (w *WorkTree) TreeAt(ctx context.Context, commit string) (tree Tree, err error) {
	if w.Head(ctx).Root == "" {
		return tree, fmt.Errorf("cannot check out %s: the matrix file is not in a git repository", commit)
	}
	e := exporter{parent: func() parent { return w.asParent(ctx) }, fetch: w.fromAnywhere}
	for _, repo := range w.Repos(ctx) {
		if tree, err = e.checkout(ctx, repo, commit); err == nil {
			break
		}
	}
	return tree, err
}

// RemoteTree returns the files at a commit of the repository that Remote gives.
func (w *WorkTree) RemoteTree(ctx context.Context, url, commit string) (Tree, error) {
	return w.treeOf(ctx, w.Remote(url), commit)
}

func (w *WorkTree) treeOf(ctx context.Context, repo *Repo, commit string) (Tree, error) {
	return exporter{parent: func() parent { return parentAt(repo.url) }, fetch: w.fromAnywhere}.checkout(ctx, repo, commit)
}

// SubmoduleTree returns a submodule's files at any of its commits.
func (w *WorkTree) SubmoduleTree(ctx context.Context, m Submodule, commit string) (tree Tree, err error) {
	err = w.fromAnywhere(ctx, m, func(repo *Repo) (err error) {
		tree, err = exporter{parent: m.asParent, fetch: w.fromAnywhere}.checkout(ctx, repo, commit)
		return err
	})
	return tree, err
}

// exporter writes out the commits of one repository.
type exporter struct {
	// parent is called only if a commit has submodules, since it may take git a few processes to tell.
	parent func() parent
	// fetch calls get with each repository that may have a submodule's commit, until it succeeds.
	fetch func(ctx context.Context, m Submodule, get func(*Repo) error) error
}

// checkout returns a commit's tree from the cache, and puts it there if it is not.
func (e exporter) checkout(ctx context.Context, r *Repo, hash string) (Tree, error) {
	if !IsHash(hash) {
		return Tree{}, fmt.Errorf("%q is not a full commit hash", hash)
	}
	tree := Tree{Dir: filepath.Join(r.dir, "trees", hash)}
	if isDir(tree.Dir) && !hasModulesFile(tree.Dir) {
		return tree, nil
	}
	if isDir(tree.Dir) && tree.readSubmodules() == nil {
		e.parent().locate(tree.Submodules)
		return tree, nil
	}
	if err := os.MkdirAll(filepath.Dir(tree.Dir), 0o755); err != nil {
		return Tree{}, err
	}
	fresh, err := os.MkdirTemp(filepath.Dir(tree.Dir), "new-")
	if err != nil {
		return Tree{}, err
	}
	defer func() { _ = os.RemoveAll(fresh) }()

	tree.Submodules, err = e.export(ctx, r, hash, fresh)
	if err = errors.Join(err, os.Chmod(fresh, 0o755)); err != nil {
		return Tree{}, err
	}
	if missing := tree.missingPaths(); missing != nil {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q", missing))
		tree.Dir += fmt.Sprintf("-partial-%x", sum[:4])
	} else if hasModulesFile(fresh) {
		if err := tree.writeSubmodules(); err != nil {
			return Tree{}, err
		}
	}
	if err := os.Rename(fresh, tree.Dir); err != nil && !isDir(tree.Dir) { // another process may have been quicker
		return Tree{}, err
	}
	return tree, nil
}

// export writes the files of a commit and of its submodules into dir, and returns those.
func (e exporter) export(ctx context.Context, r *Repo, hash, dir string) ([]Submodule, error) {
	modules, err := r.exportOwn(ctx, hash, dir)
	if len(modules) == 0 {
		return nil, err
	}
	e.parent().locate(modules)
	for i := range modules {
		m := &modules[i]
		folder := filepath.Join(dir, m.Path)
		m.Missing = e.fetch(ctx, *m, func(repo *Repo) (err error) {
			m.Inner, err = exporter{parent: m.asParent, fetch: e.fetch}.export(ctx, repo, m.Commit, folder)
			if err != nil { // it may have written half of the files
				return errors.Join(err, os.RemoveAll(folder), os.Mkdir(folder, 0o755))
			}
			return nil
		})
	}
	return modules, ctx.Err()
}

// exportOwn writes a commit's own files into dir, and returns the submodules whose folders it has left empty.
func (r *Repo) exportOwn(ctx context.Context, hash, dir string) (modules []Submodule, err error) {
	err = r.locked(ctx, func() error {
		s, err := r.storeWith(ctx, hash)
		if err != nil {
			return err
		}
		// `git archive` would leave out what .gitattributes marks export-ignore.
		index := filepath.Join(r.dir, "index")
		if err := errors.Join(os.RemoveAll(index), os.RemoveAll(index+".lock")); err != nil {
			return err
		}
		if _, err := s.command("GIT_INDEX_FILE="+index, "GIT_WORK_TREE="+dir).run(ctx, "read-tree", "--reset", "-u", hash); err != nil {
			return fmt.Errorf("cannot check out %.12s of %s: %w", hash, r.URL(), err)
		}
		if hasModulesFile(dir) {
			modules, err = s.submodules(ctx, hash)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return modules, nil
}

// storeWith returns a store that has the commit, and fetches no history if it can.
func (r *Repo) storeWith(ctx context.Context, hash string) (store, error) {
	history, err := r.store(ctx, historyStore)
	if err != nil || history.commit(ctx, hash) != "" {
		return history, err
	}
	tips, err := r.store(ctx, tipsStore)
	if err != nil || tips.need(ctx, hash) == nil {
		return tips, err
	}
	return history, history.need(ctx, hash)
}

func (t *Tree) missingPaths() (paths []string) {
	for _, m := range Flatten("", t.Submodules) {
		if m.Missing != nil {
			paths = append(paths, m.Path)
		}
	}
	return paths
}

// writeSubmodules lists them beside the tree, whose files do not say which commits they are.
func (t *Tree) writeSubmodules() error {
	data, err := json.Marshal(t.Submodules)
	if err != nil {
		return err
	}
	return renameio.WriteFile(t.Dir+".json", data, 0o644, renameio.WithTempDir(filepath.Dir(t.Dir)))
}

func (t *Tree) readSubmodules() error {
	data, err := os.ReadFile(t.Dir + ".json")
	if err != nil {
		return err
	}
	return json.Unmarshal(data, &t.Submodules)
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
