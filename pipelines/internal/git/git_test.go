package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"faultline/pipelines/internal/gittest"
)

func wantFile(t *testing.T, dir, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(got) != want {
		t.Errorf("%s = %q, %v; want %q", name, got, err, want)
	}
}

func TestRefs(t *testing.T) {
	up := gittest.New(t)
	first := up.Commit("first", "a", "1")
	up.Git("tag", "-a", "-m", "one", "v1")
	second := up.Commit("second", "a", "2")
	up.Git("tag", "v2")
	third := up.Commit("third", "a", "3")
	repo := (Client{Cache: t.TempDir()}).Open(up.Dir)

	if tags, err := (Client{}).Open(up.Dir).Tags(t.Context()); err != nil || !slices.Equal(tags, []string{"v1", "v2"}) {
		t.Errorf("Tags = %v, %v", tags, err)
	}
	for ref, want := range map[string]string{"v1": first, "v2": second, "main": third, "HEAD": third, second[:8]: second} {
		if got, err := repo.Resolve(t.Context(), ref); err != nil || got != want {
			t.Errorf("Resolve(%s) = %s, %v; want %s", ref, got, err, want)
		}
	}
	for _, ref := range []string{"nope", "--all", "*", "", "deadbeef"} {
		if got, err := repo.Resolve(t.Context(), ref); err == nil || !strings.Contains(err.Error(), "has no branch") {
			t.Errorf("Resolve(%q) = %s, %v", ref, got, err)
		}
	}
	for hash, want := range map[string]string{first: "v1", second: "v2", third: ""} {
		if got, err := repo.FirstContaining(t.Context(), hash, []string{"v0", "v1", "v2"}); err != nil || got != want {
			t.Errorf("FirstContaining(%s) = %q, %v; want %q", hash, got, err, want)
		}
	}
	moved := up.Commit("fourth", "a", "4")
	if got, err := repo.Resolve(t.Context(), "main"); err != nil || got != moved {
		t.Errorf("after a push, main = %s, %v; want %s", got, err, moved)
	}
}

// checkOut returns the folder with a commit's files, for a project that has no clones of its own.
func checkOut(t *testing.T, r *Repo, commit string) (string, error) {
	work := &WorkTree{Client: r.client, Dir: t.TempDir()}
	tree, err := work.treeOf(t.Context(), r, commit)
	return tree.Dir, err
}

func TestURLIsNeverAnOption(t *testing.T) {
	mark := filepath.Join(gittest.New(t).Dir, "ran")
	for _, url := range []string{"--upload-pack=touch " + mark, "ext::touch " + mark, ""} {
		if _, err := (Client{}).Open(url).Tags(t.Context()); err == nil {
			t.Errorf("Tags(%q) succeeded", url)
		}
		if _, err := checkOut(t, (Client{Cache: t.TempDir()}).Open(url), strings.Repeat("a", 40)); err == nil {
			t.Errorf("Checkout from %q succeeded", url)
		}
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("a URL ran as a command")
	}
}

func TestCheckoutIsSharedAndKept(t *testing.T) {
	up := gittest.New(t)
	old := up.Commit("old", "dir/a", "1", ".gitattributes", "dir export-ignore\n")
	tip := up.Commit("tip", "dir/a", "2")
	cache := t.TempDir()

	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			dir, err := checkOut(t, Client{Cache: cache}.Open("file://"+up.Dir), tip)
			wantFile(t, dir, "dir/a", "2")
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	repo := (Client{Cache: cache}).Open("file://" + up.Dir)
	if _, err := repo.history(t.Context(), tip); err != nil {
		t.Fatal(err)
	}
	if _, err := checkOut(t, repo, old); err != nil { // its contents come only now
		t.Fatal(err)
	}
	if err := os.RemoveAll(up.Dir); err != nil {
		t.Fatal(err)
	}
	dir, err := checkOut(t, repo, old)
	if err != nil {
		t.Fatal(err)
	}
	wantFile(t, dir, "dir/a", "1")
	if isDir(filepath.Join(dir, ".git")) {
		t.Error("the folder has a .git")
	}
}

func TestSubmoduleIsTriedAgainAfterAnOutage(t *testing.T) {
	lib, up := gittest.New(t), gittest.New(t)
	up.Git("update-index", "--add", "--cacheinfo", "160000,"+lib.Commit("lib", "lib.h", "x")+",third/lib")
	hash := up.Commit("add lib", ".gitmodules", "[submodule \"lib\"]\npath = third/lib\nurl = ../lib\n")
	repo := (Client{Cache: t.TempDir()}).Open(up.Dir)

	if dir, err := checkOut(t, repo, hash); err != nil || !isDir(filepath.Join(dir, "third/lib")) {
		t.Fatalf("without the submodule: %s, %v", dir, err)
	}
	if err := os.Rename(lib.Dir, filepath.Join(filepath.Dir(up.Dir), "lib")); err != nil {
		t.Fatal(err)
	}
	dir, err := checkOut(t, repo, hash)
	if err != nil {
		t.Fatal(err)
	}
	wantFile(t, dir, "third/lib/lib.h", "x")
}

func TestAddresses(t *testing.T) {
	for _, c := range [][3]string{
		{"https://example.com/a/b.git", "../c.git", "https://example.com/a/c.git"},
		{"git@example.com:a/b", "../../c/d", "git@example.com:c/d"},
		{"/srv/a/", "./b", "/srv/a/b"},
	} {
		if got := relativeTo(c[0], c[1]); got != c[2] {
			t.Errorf("relativeTo(%s, %s) = %s", c[0], c[1], got)
		}
	}
	a, b := (Client{Cache: "cache"}).Open("https://x:one@example.com/r"), (Client{Cache: "cache"}).Open("https://x:two@example.com/r")
	if a.URL() != "https://example.com/r" || a.dir != b.dir {
		t.Errorf("credentials show in %s or %s", a.URL(), a.dir)
	}
}
