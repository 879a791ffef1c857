package git

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const modulesFile = ".gitmodules"

// Submodule is a repository whose files lie among another's.
type Submodule struct {
	Path    string      `json:"path"` // in the repository that has it
	Commit  string      `json:"commit"`
	Spelled string      `json:"url"` // its URL as .gitmodules has it
	Inner   []Submodule `json:"inner,omitempty"`
	// Missing says why its folder is empty, if it is.
	Missing error `json:"-"`

	url       string // whole, with any credentials
	forbidden bool   // the URL is not to be fetched from
	gitDir    string // of the user's clone, for one that the work tree has checked out
}

// URL returns the submodule's whole address, without credentials.
func (s Submodule) URL() string { return Redact(s.url) }

// parent is a repository, as far as it decides what the URLs of its submodules mean.
type parent struct {
	url string
	// trusted says that it may name this machine's files, which a repository elsewhere may not.
	trusted bool
}

func parentAt(url string) parent { return parent{url: url, trusted: onThisMachine(url)} }

// locate makes the URLs of a repository's submodules whole, and those of theirs.
func (p parent) locate(modules []Submodule) {
	for i := range modules {
		m := &modules[i]
		m.url = relativeTo(p.url, m.Spelled)
		m.forbidden = onThisMachine(m.url) && !p.trusted
		m.asParent().locate(m.Inner)
	}
}

func (s Submodule) asParent() parent {
	return parent{url: s.url, trusted: onThisMachine(s.url) && !s.forbidden}
}

// declared returns the submodules in what `git config -z --list` prints of a .gitmodules, sorted by path.
func declared(listing string) []Submodule {
	config := map[string]string{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		config[key] = value
	}
	byPath := map[string]Submodule{}
	for _, key := range slices.Sorted(maps.Keys(config)) {
		name, isPath := strings.CutSuffix(key, ".path")
		path := filepath.Clean(config[key])
		isBelow := filepath.IsLocal(path) && path != "."
		if url := config[name+".url"]; isPath && isBelow && url != "" {
			byPath[path] = Submodule{Path: path, Spelled: url}
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b Submodule) int { return strings.Compare(a.Path, b.Path) })
}

// submodules returns those that a commit names itself. A link with no entry in .gitmodules has no address, and stays
// an empty folder, as in a clone.
func (s store) submodules(ctx context.Context, hash string) ([]Submodule, error) {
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
	listing, _ := s.command().run(ctx, "config", "-z", "--list", "--blob", hash+":"+modulesFile) // git ignores a broken one too
	var modules []Submodule
	for _, m := range declared(listing) {
		m.Commit = links[m.Path]
		if m.Commit != "" {
			modules = append(modules, m)
		}
	}
	return modules, ctx.Err()
}

var errNotCheckedOut = errors.New("it is not checked out")

// Submodules returns those below RealRoot, as they were when it was first asked. Each has the commit that is checked
// out, which need not be the one that its parent names.
func (w *WorkTree) Submodules(ctx context.Context) []Submodule {
	modules, _ := w.submodules.Do(struct{}{}, func() ([]Submodule, error) {
		root := w.RealRoot(ctx)
		if root == "" || !hasModulesFile(root) {
			return nil, nil
		}
		modules := w.submodulesIn(ctx, root)
		w.asParent(ctx).locate(modules)
		return modules, ctx.Err()
	})
	return modules
}

func (w *WorkTree) submodulesIn(ctx context.Context, dir string) []Submodule {
	if !hasModulesFile(dir) {
		return nil
	}
	listing, _ := command{env: w.Env}.run(ctx, "config", "-z", "--list", "--file", filepath.Join(dir, modulesFile))
	modules := declared(listing)
	for i := range modules {
		m := &modules[i]
		folder := filepath.Join(dir, m.Path)
		m.gitDir, m.Commit = w.checkedOutIn(ctx, folder)
		if m.Commit == "" {
			m.Missing = errNotCheckedOut
			continue
		}
		m.Inner = w.submodulesIn(ctx, folder)
	}
	return modules
}

// checkedOutIn returns the repository whose work tree a folder is, and its HEAD. Both are "" if there is none.
func (w *WorkTree) checkedOutIn(ctx context.Context, folder string) (gitDir, commit string) {
	// A link in a submodule's place is copied as a link, and may lead in a circle.
	if end, err := filepath.EvalSymlinks(folder); err != nil || end != folder {
		return "", ""
	}
	out, _ := command{store: filepath.Join(folder, ".git"), env: w.Env}.run(ctx, "rev-parse", "--absolute-git-dir", "HEAD")
	gitDir, commit, _ = strings.Cut(strings.TrimSpace(out), "\n")
	return gitDir, commit
}

// asParent returns the project as git sees it for a relative URL: at the remote of its branch, or else at its origin,
// or else where it is.
func (w *WorkTree) asParent(ctx context.Context) parent {
	url, _ := w.remoteURL.Do(struct{}{}, func() (string, error) {
		branch, _ := w.line(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
		remote, _ := w.line(ctx, "config", "--get", "branch."+branch+".remote")
		url, _ := w.line(ctx, "config", "--get", "remote."+remote+".url")
		if url == "" {
			url = w.origin(ctx)
		}
		return Locate(w.RealRoot(ctx), url), ctx.Err()
	})
	return parent{url: url, trusted: true}
}

func hasModulesFile(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, modulesFile))
	return err == nil
}

// Flatten lists submodules and all that are inside them, each before its own, with paths that begin with dir.
func Flatten(dir string, modules []Submodule) (all []Submodule) {
	for _, m := range modules {
		m.Path = filepath.Join(dir, m.Path)
		all = append(all, m)
		all = append(all, Flatten(m.Path, m.Inner)...)
	}
	return all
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
			url = rest
			base = base[:strings.LastIndexAny(base[:len(base)-1], "/:")+1]
		} else {
			return base + url
		}
	}
}

func onThisMachine(url string) bool { return isLocal(url) || strings.HasPrefix(url, "file:") }
