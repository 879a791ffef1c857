package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"faultline/internal/environ"
)

// There are two stores because a shallow fetch would cut the ancestry that a bisect relies on.
const (
	historyStore = "history.git"
	tipsStore    = "tips.git"
)

// store is a bare repository in the cache.
type store struct {
	dir     string
	url     string
	env     environ.Env
	shallow bool
}

// store opens one of the two stores, and makes it on first use. The caller holds the lock.
func (r *Repo) store(ctx context.Context, name string) (store, error) {
	s := store{dir: filepath.Join(r.dir, name), url: r.url, env: r.client.Env, shallow: name == tipsStore}
	if r.url == "" {
		return s, errors.New("the git URL is empty")
	}
	if _, err := os.Stat(s.dir); err == nil {
		return s, nil
	}
	fresh := s.dir + ".new"
	if err := os.RemoveAll(fresh); err != nil {
		return s, err
	}
	if _, err := (command{env: s.env}).run(ctx, "init", "--quiet", "--bare", "--template=", "--", fresh); err != nil {
		return s, err
	}
	return s, os.Rename(fresh, s.dir)
}

// command names the remote in the environment, so that no credential in its URL is written to the cache.
func (s store) command(extra ...string) command {
	return command{store: s.dir, env: s.env, extra: append(extra, setting(s.env, "remote.origin.url", s.url)...)}
}

// setting returns the variables that add an entry to the configuration in an environment.
func setting(env environ.Env, key, value string) []string {
	var n int
	_, _ = fmt.Sscan(env.Get("GIT_CONFIG_COUNT"), &n) // the user's own entries stay
	return []string{
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", n+1),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value),
	}
}

// commit returns the full hash of a commit that is already here, or "". It fetches nothing.
func (s store) commit(ctx context.Context, hash string) string {
	out, _ := command{store: s.dir, env: s.env}.run(ctx, "rev-list", "--missing=allow-any", "--no-walk", hash+"^{commit}", "--")
	return strings.TrimSpace(out)
}

// need fetches those of the commits that are not here yet.
func (s store) need(ctx context.Context, hashes ...string) error {
	var refspecs, missing []string
	for _, hash := range slices.Compact(slices.Sorted(slices.Values(hashes))) {
		if !IsHash(hash) {
			return fmt.Errorf("%q is not a full commit hash", hash)
		}
		if s.commit(ctx, hash) == "" {
			missing = append(missing, hash)
			refspecs = append(refspecs, hash+":refs/kept/"+hash)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	err := s.fetch(ctx, refspecs...)
	if err == nil || s.shallow || ctx.Err() != nil {
		return err
	}
	// Some servers give out only what a ref names.
	if err := s.fetchAll(ctx); err != nil {
		return err
	}
	for _, hash := range missing {
		if s.commit(ctx, hash) == "" {
			return fmt.Errorf("%s has no commit %.12s", Redact(s.url), hash)
		}
	}
	return nil
}

func (s store) fetchAll(ctx context.Context) error {
	return s.fetch(ctx, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
}

func (s store) fetch(ctx context.Context, refspecs ...string) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--prune", "--no-recurse-submodules", "--update-shallow"}
	// A filtered fetch from a shallow clone makes git ask for the clone's boundary commit in a fetch of its
	// own, and so on without end. So lazy fetches are off here, and for a git too old to turn them off, a
	// folder, which is where shallow clones are met, is fetched whole.
	if s.shallow {
		args = append(args, "--depth=1")
	} else if !isLocal(s.url) {
		args = append(args, "--filter=blob:none")
	}
	if _, err := s.command("GIT_NO_LAZY_FETCH=1").run(ctx, slices.Concat(args, []string{"origin"}, refspecs)...); err != nil {
		return fmt.Errorf("cannot fetch from %s: %w", Redact(s.url), err)
	}
	return nil
}

// history returns the store that has the commits and all their ancestors.
func (r *Repo) history(ctx context.Context, hashes ...string) (s store, err error) {
	err = r.locked(ctx, func() error {
		if s, err = r.store(ctx, historyStore); err != nil {
			return err
		}
		return s.need(ctx, hashes...)
	})
	return s, err
}
