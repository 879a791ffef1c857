package git

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"faultline/internal/record"
)

// clone is the user's own copy of a submodule. It may have commits that were never pushed, or that took credentials
// which this process lacks. It may be shallow.
type clone struct {
	gitDir string   // "" for a submodule that was never cloned
	urls   []string // as the user's configuration and .gitmodules have it, with any credentials
}

// ReposOf returns where the commits of the repository at a URL can be fetched: from the user's own clone, if it is a
// submodule of the project, and then from the URL, which has what a shallow clone lacks.
func (w *WorkTree) ReposOf(ctx context.Context, url string) []*Repo {
	url = Locate(w.Dir, url)
	var repos []*Repo
	for _, gitDir := range w.clonesOf(ctx, url, bareURL) {
		repos = append(repos, w.openClone(gitDir))
	}
	return append(repos, w.remotesOf(ctx, url)...)
}

// openClone returns a clone as a repository to fetch from. That of a dropped submodule names a work tree that is gone,
// and would serve nothing unless it is given another.
func (c Client) openClone(gitDir string) *Repo {
	own := c.Env.All()
	c.Env = slices.Concat(own, setting(c.Env, "remote.origin.uploadpack", "git --work-tree=. upload-pack"))
	return c.Open(gitDir)
}

// bareURL is the same for two spellings of one URL.
func bareURL(url string) string { return record.TrimRepository(Redact(url)) }

// isOf reports whether one of the clone's URLs has the same key as url.
func (c clone) isOf(url string, key func(string) string) bool {
	return slices.ContainsFunc(c.urls, func(own string) bool { return key(own) == key(url) })
}

// clonesOf returns the folders of the user's clones whose URL has the same key as url.
func (w *WorkTree) clonesOf(ctx context.Context, url string, key func(string) string) (gitDirs []string) {
	for _, c := range w.listClones(ctx) {
		if c.gitDir != "" && c.isOf(url, key) {
			gitDirs = append(gitDirs, c.gitDir)
		}
	}
	return gitDirs
}

// remotesOf returns the repository at a URL, after those that the user's checkout has in its place: a mirror, or the
// same URL with credentials.
func (w *WorkTree) remotesOf(ctx context.Context, url string) (repos []*Repo) {
	var urls []string
	for _, c := range w.listClones(ctx) {
		if c.isOf(url, bareURL) {
			urls = append(urls, c.urls...)
		}
	}
	urls = append(urls, url)
	for i, each := range urls {
		if !slices.Contains(urls[:i], each) {
			repos = append(repos, w.Open(each))
		}
	}
	return repos
}

// listClones returns those of the work tree's submodules, and those that git keeps of submodules that it once had.
func (w *WorkTree) listClones(ctx context.Context) []clone {
	clones, _ := w.clones.Do(struct{}{}, func() (clones []clone, err error) {
		for _, m := range Flatten("", w.Submodules(ctx)) {
			if !m.forbidden || m.gitDir != "" {
				clones = append(clones, clone{gitDir: m.gitDir, urls: append(w.originOf(ctx, m.gitDir), m.url)})
			}
		}
		own, err := w.line(ctx, "rev-parse", "--absolute-git-dir")
		if err != nil {
			return clones, ctx.Err()
		}
		for _, gitDir := range keptClones(own) {
			if !slices.ContainsFunc(clones, func(c clone) bool { return c.gitDir == gitDir }) {
				clones = append(clones, clone{gitDir: gitDir, urls: w.originOf(ctx, gitDir)})
			}
		}
		return clones, ctx.Err()
	})
	return clones
}

// originOf returns the URLs that a clone fetches from.
func (w *WorkTree) originOf(ctx context.Context, gitDir string) []string {
	if gitDir == "" {
		return nil
	}
	urls, _ := command{env: w.Env}.run(ctx, "config", "--file", filepath.Join(gitDir, "config"), "--get-all", "remote.origin.url")
	return lines(urls)
}

// keptClones returns the repositories below a repository's modules/, where a name may have slashes.
func keptClones(gitDir string) (found []string) {
	_ = filepath.WalkDir(filepath.Join(gitDir, "modules"), func(path string, _ fs.DirEntry, _ error) error {
		if !isDir(filepath.Join(path, "objects")) || !isDir(filepath.Join(path, "refs")) {
			return nil
		}
		found = append(found, path)
		found = append(found, keptClones(path)...)
		return filepath.SkipDir
	})
	return found
}

// fromAnywhere calls get with each repository that may have a commit of a submodule, until it succeeds. A hash means
// the same files everywhere, so any clone of that name will do: the repository may have moved since.
func (w *WorkTree) fromAnywhere(ctx context.Context, m Submodule, get func(*Repo) error) error {
	for _, gitDir := range w.clonesOf(ctx, m.url, record.RepositoryName) {
		if get(w.openClone(gitDir)) == nil {
			return nil
		}
	}
	return w.fromRemotes(ctx, m, get)
}

// fromRemotes calls get with each of a submodule's remotes, until it succeeds. Of their errors, an outage counts most,
// since that remote may have what the others lack.
func (w *WorkTree) fromRemotes(ctx context.Context, m Submodule, get func(*Repo) error) (failure error) {
	if m.forbidden {
		return errForbidden
	}
	for _, repo := range w.remotesOf(ctx, m.url) {
		err := get(repo)
		if err == nil {
			return nil
		}
		if failure == nil || IsRefusal(failure) {
			failure = err
		}
	}
	return failure
}

// ResolveIn returns the commit of a submodule that a hash, a tag or a branch names.
func (w *WorkTree) ResolveIn(ctx context.Context, m Submodule, revision string) (commit string, err error) {
	if IsHash(revision) {
		return revision, nil
	}
	if record.IsHash(revision) {
		if commit := w.resolveInClones(ctx, m, revision); commit != "" {
			return commit, nil
		}
	}
	err = w.fromRemotes(ctx, m, func(repo *Repo) (err error) {
		commit, err = repo.Resolve(ctx, revision)
		return err
	})
	if err == nil {
		return commit, nil
	}
	// A clone's branch may be far behind the remote's, so it counts only if the remote has none of that name.
	if !lacksRevision.MatchString(err.Error()) {
		revision = "refs/tags/" + revision
	}
	if commit := w.resolveInClones(ctx, m, revision); commit != "" {
		return commit, nil
	}
	return "", err
}

func (w *WorkTree) resolveInClones(ctx context.Context, m Submodule, revision string) string {
	for _, gitDir := range w.clonesOf(ctx, m.url, bareURL) {
		if commit := (store{dir: gitDir, env: w.Env}).commit(ctx, revision); commit != "" {
			return commit
		}
	}
	return ""
}

var (
	errForbidden = errors.New("a repository elsewhere may not name this machine's files")

	lacksRevision = regexp.MustCompile(` has no (commit|branch)`)
	deniesAccess  = regexp.MustCompile(`(?i)repository .*not found|not appear to be a git repository|not a git repository|` +
		`authentication failed|could not read (username|password|from remote repository)|returned error: 4(0[134]|10)`)
)

// IsRefusal reports whether an error is a remote's answer that it lacks something or will not give it, and no outage.
func IsRefusal(err error) bool {
	if err == nil {
		return false
	}
	text := err.Error()
	return errors.Is(err, errForbidden) || lacksRevision.MatchString(text) || deniesAccess.MatchString(text)
}
