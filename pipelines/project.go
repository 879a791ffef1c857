package pipelines

import (
	"context"
	"path/filepath"
	"sync"

	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/internal/state"
	"faultline/pipelines/internal/git"
)

// Project is a matrix file with its state folder. It remembers what it has looked up, so that a floating
// value has one meaning for as long as it lives.
type Project struct {
	File  *matrix.File
	State state.Dir
	// Environ is the environment, as NAME=value entries. Nil is the process's own.
	Environ []string

	commandDir string // where the commands that list releases run, if not beside the matrix file

	lists   memo.Map[string, answer[[]Release]]
	commits memo.Map[string, answer[string]]
	once    sync.Once
	work    *git.WorkTree
}

// Checkout is the git work tree that holds the matrix file. It is zero if there is none.
type Checkout struct {
	Root   string
	Commit string
	Dirty  bool
}

func (p *Project) workTree() *git.WorkTree {
	p.once.Do(func() {
		client := git.Client{Cache: p.State.Path("cache"), Env: p.Environ}
		p.work = &git.WorkTree{Client: client, Dir: p.File.Dir}
	})
	return p.work
}

// Checkout returns the project's own repository.
func (p *Project) Checkout(ctx context.Context) Checkout { return Checkout(p.workTree().Head(ctx)) }

// PathInRepository returns the path of the matrix file below the root of its repository, or "" if it is in none. Of a
// link, it returns the target's.
func (p *Project) PathInRepository(ctx context.Context) string {
	root := p.workTree().RealRoot(ctx)
	file, err := filepath.EvalSymlinks(p.File.Abs())
	if err != nil || root == "" {
		return ""
	}
	path, err := filepath.Rel(root, file)
	if err != nil || !filepath.IsLocal(path) {
		return ""
	}
	return filepath.ToSlash(path)
}

// Commit returns the full hash of a revision of the project.
func (p *Project) Commit(ctx context.Context, revision string) (string, error) {
	hash, err := p.workTree().Commit(ctx, revision)
	if err != nil {
		return "", InputErrorf("the project has no commit %q (%w); in CI, fetch it first", revision, err)
	}
	return hash, nil
}

// Repo returns the repository of an axis that has `git`.
func (p *Project) Repo(axis *matrix.Axis) *git.Repo {
	_, _ = p.State.Make("cache") // the repository reports what it cannot write
	return p.workTree().Remote(axis.Git.URL)
}
