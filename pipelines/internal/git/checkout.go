package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Checkout returns a folder with the commit's files and no .git. It is shared: do not write to it.
// A submodule that cannot be fetched is left empty, and is tried again on the next call.
func (r *Repo) Checkout(ctx context.Context, hash string) (string, error) {
	if !IsHash(hash) {
		return "", fmt.Errorf("%q is not a full commit hash", hash)
	}
	dir := filepath.Join(r.dir, "trees", hash)
	if isDir(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	fresh, err := os.MkdirTemp(filepath.Dir(dir), "new-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(fresh) }()

	whole, err := r.export(ctx, hash, fresh)
	if err = errors.Join(err, os.Chmod(fresh, 0o755)); err != nil {
		return "", err
	}
	if !whole {
		dir += "-partial"
	}
	if err := os.Rename(fresh, dir); err != nil && !isDir(dir) { // another process may have been quicker
		return "", err
	}
	return dir, nil
}

// export writes the commit's files into dir, and reports whether every submodule is among them.
func (r *Repo) export(ctx context.Context, hash, dir string) (whole bool, err error) {
	var modules []submodule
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
		modules, err = s.submodules(ctx, hash)
		return err
	})
	if err != nil {
		return false, err
	}
	whole = true
	for _, m := range modules {
		// A repository elsewhere may not name this machine's files.
		if onThisMachine(m.url) && !onThisMachine(r.url) {
			continue
		}
		ok, err := r.client.Open(m.url).export(ctx, m.hash, filepath.Join(dir, m.path))
		whole = whole && ok && err == nil
	}
	return whole, ctx.Err()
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

type submodule struct{ path, url, hash string }

func (s store) submodules(ctx context.Context, hash string) ([]submodule, error) {
	tree, err := s.command().run(ctx, "ls-tree", "-r", "-z", hash)
	if err != nil {
		return nil, err
	}
	links := map[string]string{}
	for entry := range strings.SplitSeq(tree, "\x00") {
		if rest, ok := strings.CutPrefix(entry, "160000 commit "); ok {
			commit, path, _ := strings.Cut(rest, "\t")
			links[path] = commit
		}
	}
	if len(links) == 0 {
		return nil, nil
	}
	// A link with no entry in .gitmodules has no address, and stays an empty folder, as in a clone.
	listing, _ := s.command().run(ctx, "config", "-z", "--list", "--blob", hash+":.gitmodules")
	config := map[string]string{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		config[key] = value
	}
	var modules []submodule
	for key, path := range config {
		name, isPath := strings.CutSuffix(key, ".path")
		if url := config[name+".url"]; isPath && url != "" && links[path] != "" {
			modules = append(modules, submodule{path: path, url: relativeTo(s.url, url), hash: links[path]})
		}
	}
	return modules, nil
}

// relativeTo resolves a submodule's URL, such as ../other.git, against its parent's.
func relativeTo(base, url string) string {
	if !strings.HasPrefix(url, "./") && !strings.HasPrefix(url, "../") {
		return url
	}
	base = strings.TrimRight(base, "/") + "/"
	for {
		if rest, ok := strings.CutPrefix(url, "./"); ok {
			url = rest
		} else if rest, ok := strings.CutPrefix(url, "../"); ok && base != "" {
			url, base = rest, base[:strings.LastIndexAny(base[:len(base)-1], "/:")+1]
		} else {
			return base + url
		}
	}
}

func onThisMachine(url string) bool { return isLocal(url) || strings.HasPrefix(url, "file:") }

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
