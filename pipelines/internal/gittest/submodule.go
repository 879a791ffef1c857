package gittest

import "path/filepath"

// Pin makes the next commit have a submodule at a path, with a URL and a commit. It checks nothing out.
func (r *Repo) Pin(path, url, commit string) {
	r.t.Helper()
	r.Git("config", "--file", ".gitmodules", "submodule."+path+".path", path)
	r.Git("config", "--file", ".gitmodules", "submodule."+path+".url", url)
	r.Git("add", ".gitmodules")
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+","+path)
}

// SiblingURL returns the repository's URL relative to that of another which the same test has made.
func (r *Repo) SiblingURL() string { return "../" + filepath.Base(r.Dir) }

// CloneWithSubmodules clones a URL and its submodules to another depth than New's repositories have, so that a
// relative URL means something else there.
func (r *Repo) CloneWithSubmodules(url string, options ...string) *Repo {
	r.t.Helper()
	clone := &Repo{Dir: filepath.Join(r.t.TempDir(), "my clone"), t: r.t}
	args := append([]string{"-c", "protocol.file.allow=always", "clone", "--quiet", "--recurse-submodules"}, options...)
	r.Git(append(args, "--", url, clone.Dir)...)
	return clone
}

// In returns the repository that is checked out in a folder of this one.
func (r *Repo) In(path string) *Repo { return &Repo{Dir: filepath.Join(r.Dir, path), t: r.t} }
