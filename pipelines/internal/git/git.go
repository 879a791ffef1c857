// Package git is the one place that runs git. It uses the user's own client, so that mirrors and credentials hold.
//
// What it fetches stays in a cache folder that several processes may share:
//
//	git/<name>-<hash of the URL>/
//		history.git   the ancestry of the commits that were asked about, without file contents
//		tips.git      single commits whose history nobody needed
//		trees/<hash>  a commit's files, and in <hash>.json its submodules
package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"faultline/internal/environ"
)

// Client is the user's git, with the environment that it runs in and the folder that it fetches to.
type Client struct {
	Cache string
	Env   environ.Env
}

// Repo is a remote repository and what has been fetched of it. It is safe for concurrent use.
type Repo struct {
	client Client
	url    string
	dir    string
}

var (
	unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	fullHash     = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	shortHash    = regexp.MustCompile(`^[0-9a-fA-F]{4,64}$`)
)

// IsHash reports whether name is a full commit hash.
func IsHash(name string) bool { return fullHash.MatchString(name) }

// Open returns the repository at url, which may be a local path. It reads and writes nothing.
func (c Client) Open(url string) *Repo {
	c.Cache = absolute(c.Cache)
	if url != "" && isLocal(url) {
		url = absolute(url)
	}
	name := unsafeInName.ReplaceAllString(strings.TrimSuffix(path.Base(Redact(url)), ".git"), "_")
	sum := sha256.Sum256([]byte(Redact(url))) // a token that changes daily names the same repository
	return &Repo{client: c, url: url, dir: filepath.Join(c.Cache, "git", fmt.Sprintf("%.40s-%x", name, sum[:6]))}
}

// URL returns the repository's address, without credentials.
func (r *Repo) URL() string { return Redact(r.url) }

// isLocal tells a path from a URL as git does: by a colon before the first slash.
func isLocal(url string) bool {
	before, _, _ := strings.Cut(url, "/")
	return !strings.Contains(before, ":")
}

// Locate makes a repository's address, if it is a relative path and not a URL, start from dir.
func Locate(dir, url string) string {
	if strings.Contains(url, ":") || filepath.IsAbs(url) {
		return url
	}
	return filepath.Join(dir, url)
}

func absolute(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		return abs
	}
	return name
}

// Tags lists the repository's tags, in no useful order.
func (r *Repo) Tags(ctx context.Context) ([]string, error) {
	refs, err := r.listRefs(ctx, "refs/tags/*")
	if err != nil {
		return nil, err
	}
	var tags []string
	for ref := range refs {
		if tag, ok := strings.CutPrefix(ref, "refs/tags/"); ok {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return tags, nil
}

// listRefs maps the remote's matching refs to their commits.
func (r *Repo) listRefs(ctx context.Context, patterns ...string) (map[string]string, error) {
	if r.url == "" {
		return nil, errors.New("the git URL is empty")
	}
	out, err := command{env: r.client.Env, timeout: listTimeout}.run(ctx, append([]string{"ls-remote", "--", r.url}, patterns...)...)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", r.URL(), err)
	}
	refs := map[string]string{}
	for _, line := range lines(out) {
		// An annotated tag is listed twice: the second line has its commit.
		if hash, ref, ok := strings.Cut(line, "\t"); ok {
			refs[strings.TrimSuffix(ref, "^{}")] = hash
		}
	}
	return refs, nil
}

// Resolve returns the commit that a branch, a tag or an abbreviated hash names on the remote now.
// A full hash stands for itself.
func (r *Repo) Resolve(ctx context.Context, ref string) (string, error) {
	if IsHash(ref) {
		return ref, nil
	}
	names := []string{"refs/heads/" + ref, "refs/tags/" + ref}
	if ref == "HEAD" || strings.HasPrefix(ref, "refs/") {
		names = []string{ref}
	}
	refs, err := r.listRefs(ctx, append(names, names[len(names)-1]+"^{}")...)
	if err != nil {
		return "", err
	}
	for _, name := range names {
		if hash, ok := refs[name]; ok {
			return hash, nil
		}
	}
	if !shortHash.MatchString(ref) {
		return "", fmt.Errorf("%s has no branch or tag %q", r.URL(), ref)
	}
	var hash string
	err = r.locked(ctx, func() error {
		history, err := r.store(ctx, historyStore)
		if err != nil {
			return err
		}
		hash = history.commit(ctx, ref)
		if hash != "" {
			return nil
		}
		if err := history.fetchAll(ctx); err != nil {
			return err
		}
		hash = history.commit(ctx, ref)
		if hash == "" {
			return fmt.Errorf("%s has no branch, tag or single commit %q", r.URL(), ref)
		}
		return nil
	})
	return hash, err
}

// FirstContaining returns the first of tags that holds the commit, or "" if none does.
// Tags that the remote lacks are passed over.
func (r *Repo) FirstContaining(ctx context.Context, hash string, tags []string) (string, error) {
	if len(tags) == 0 {
		return "", nil
	}
	refs, err := r.listRefs(ctx, "refs/tags/*")
	if err != nil {
		return "", err
	}
	wanted := []string{hash}
	for _, tag := range tags {
		if tip, ok := refs["refs/tags/"+tag]; ok {
			wanted = append(wanted, tip)
		}
	}
	if len(wanted) == 1 {
		return "", nil
	}
	history, err := r.history(ctx, wanted...)
	if err != nil {
		return "", err
	}
	out, err := command{env: history.env, store: history.dir, stdin: strings.Join(wanted, "\n") + "\n"}.
		run(ctx, "rev-list", "--ancestry-path", "^"+hash, "--stdin")
	if err != nil {
		return "", err
	}
	holders := append(lines(out), hash)
	for _, tag := range tags {
		if slices.Contains(holders, refs["refs/tags/"+tag]) {
			return tag, nil
		}
	}
	return "", nil
}

// locked runs do while no other goroutine or process writes to this repository's cache.
func (r *Repo) locked(ctx context.Context, do func() error) error {
	if err := os.MkdirAll(r.dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(r.dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(do(), lock.Unlock())
}
