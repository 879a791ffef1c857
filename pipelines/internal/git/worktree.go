package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"faultline/internal/memo"
)

// WorkTree is the user's own checkout, as seen from a folder in it. It is safe for concurrent use.
type WorkTree struct {
	Client
	Dir string

	once sync.Once
	head Head

	findRoot    sync.Once
	realRoot    string
	listTracked sync.Once
	tracked     map[string]bool

	remoteURL  memo.Map[struct{}, string]
	submodules memo.Map[struct{}, []Submodule]
	clones     memo.Map[struct{}, []clone]
}

// Head is the state of a work tree. It is zero if the folder is in no repository.
type Head struct {
	Root   string
	Commit string
	Dirty  bool
}

func (w *WorkTree) run(ctx context.Context, args ...string) (string, error) {
	return command{workTree: w.Dir, env: w.Env, extra: []string{"GIT_OPTIONAL_LOCKS=0"}}.run(ctx, args...)
}

// line runs a command that prints one line.
func (w *WorkTree) line(ctx context.Context, args ...string) (string, error) {
	out, err := w.run(ctx, args...)
	return strings.TrimSpace(out), err
}

// Head returns the state that the work tree had when it was first asked.
func (w *WorkTree) Head(ctx context.Context) Head {
	w.once.Do(func() {
		out, err := w.run(ctx, "rev-parse", "--show-cdup", "HEAD")
		if err != nil {
			return
		}
		up, commit, _ := strings.Cut(out, "\n")
		changes, _ := w.run(ctx, "status", "--porcelain", "--untracked-files=no")
		w.head = Head{filepath.Join(w.Dir, up), strings.TrimSpace(commit), changes != ""}
	})
	return w.head
}

// RealRoot returns the repository's root with no link in its path, or "". Head's Root is spelled as Dir is.
func (w *WorkTree) RealRoot(ctx context.Context) string {
	w.findRoot.Do(func() { w.realRoot, _ = w.line(ctx, "rev-parse", "--show-toplevel") })
	return w.realRoot
}

// Tracks reports whether a file below RealRoot is in the index of the repository or of a submodule.
func (w *WorkTree) Tracks(ctx context.Context, path string) bool {
	w.listTracked.Do(func() {
		root := w.RealRoot(ctx)
		if root == "" {
			return
		}
		out, _ := command{workTree: root, env: w.Env}.run(ctx, "ls-files", "-z", "--recurse-submodules")
		w.tracked = map[string]bool{}
		for _, name := range fileNames(out) {
			w.tracked[filepath.Join(root, name)] = true
		}
	})
	return w.tracked[path]
}

// Commit returns the full hash of a revision.
func (w *WorkTree) Commit(ctx context.Context, revision string) (string, error) {
	if IsHash(revision) {
		return revision, nil
	}
	return w.line(ctx, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
}

// Remote returns the repository at an address that a file in Dir gives.
func (w *WorkTree) Remote(url string) *Repo { return w.Open(Locate(w.Dir, url)) }

// Repos returns where the work tree's commits can be fetched: from itself, and then from its origin, which
// has what a shallow clone lacks.
func (w *WorkTree) Repos(ctx context.Context) []*Repo {
	root := w.Head(ctx).Root
	repos := []*Repo{w.Open(root)}
	if origin := w.origin(ctx); origin != "" {
		repos = append(repos, w.Open(Locate(root, origin)))
	}
	return repos
}

func (w *WorkTree) origin(ctx context.Context) string {
	url, _ := w.line(ctx, "config", "--get", "remote.origin.url")
	return url
}

// Site returns the URL that the work tree was cloned from, without credentials, or "".
func (w *WorkTree) Site(ctx context.Context) string { return Redact(w.origin(ctx)) }

// ForkPoint returns where the work tree's branch left a commit's. A shallow clone may not know, and gives
// the commit itself.
func (w *WorkTree) ForkPoint(ctx context.Context, commit string) string {
	if fork, err := w.line(ctx, "merge-base", commit, "HEAD"); err == nil {
		return fork
	}
	return commit
}

// ChangedSince lists the files that may differ from a commit's or are new, relative to RealRoot.
func (w *WorkTree) ChangedSince(ctx context.Context, commit string) ([]string, error) {
	root := command{workTree: cmp.Or(w.RealRoot(ctx), w.Dir), env: w.Env, extra: []string{"GIT_OPTIONAL_LOCKS=0"}}
	edited, err := root.run(ctx, "diff", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", commit, "--")
	if err != nil {
		return nil, err
	}
	added, err := root.run(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return nil, err
	}
	hidden, err := hiddenEdits(ctx, root)
	return append(fileNames(edited+added), hidden...), err
}

// hiddenEdits lists the files that are marked as assume-unchanged or skip-worktree, whose edits git does not show.
func hiddenEdits(ctx context.Context, root command) (names []string, err error) {
	out, err := root.run(ctx, "ls-files", "-v", "-z")
	for _, entry := range fileNames(out) {
		tag, name, _ := strings.Cut(entry, " ")
		if tag != "h" && tag != "s" && tag != "S" {
			continue
		}
		// A sparse checkout marks the files that it leaves out.
		if _, err := os.Lstat(filepath.Join(root.workTree, name)); err == nil {
			names = append(names, name)
		}
	}
	return names, err
}

// Show returns the text that a file below RealRoot had at a commit, or "".
func (w *WorkTree) Show(ctx context.Context, commit, path string) string {
	name, _ := filepath.Rel(w.RealRoot(ctx), path)
	text, _ := w.run(ctx, "show", commit+":"+name)
	return text
}

// Files lists what git would not ignore in a folder, which need not be in a repository. A submodule is one entry.
func (c Client) Files(ctx context.Context, dir string) ([]string, error) {
	list := func(extra ...string) ([]string, error) {
		inDir := command{workTree: dir, env: c.Env, extra: extra}
		out, err := inDir.run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
		// A submodule that is not checked out lists itself.
		return slices.DeleteFunc(fileNames(out), func(name string) bool { return name == "./" }), err
	}
	if names, err := list(); len(names) > 0 {
		return names, err
	}
	// Outside a repository, or in a folder that its repository ignores, an empty one reads .gitignore.
	empty, err := os.MkdirTemp("", "faultline-git-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(empty)
	err = errors.Join(
		os.Mkdir(filepath.Join(empty, "objects"), 0o777),
		os.Mkdir(filepath.Join(empty, "refs"), 0o777),
		os.WriteFile(filepath.Join(empty, "HEAD"), []byte("ref: refs/heads/main\n"), 0o666))
	if err != nil {
		return nil, err
	}
	return list("GIT_DIR="+empty, "GIT_WORK_TREE=.")
}

// fileNames splits what git prints under -z.
func fileNames(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
