package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/pins"
	"faultline/pipelines/internal/gittest"
)

func TestPinFiles(t *testing.T) {
	remote := gittest.New(t)
	first := remote.Commit("Begin")
	remote.Git("update-index", "--add", "--cacheinfo", "160000,"+first+",third/lib")
	pinned := remote.Commit("Pin", "pins/tools.sha", first+"\n", "CMakeLists.txt", "", "big.cpp", "code",
		"versions.json", strings.Repeat(" ", pins.MaxFileSize+1), ".gitmodules", "[submodule \"lib\"]\npath = third/lib\nurl = ../lib.git\n")
	remote.Commit("Go on", "pins/tools.sha", "later")
	code := remote.Git("rev-parse", pinned+":big.cpp")
	for _, c := range []struct{ scheme, filters, hash string }{
		{"file://", "true", pinned}, {"file://", "false", pinned}, {"file://", "true", pinned[:8]}, {"", "true", pinned},
	} {
		remote.Git("config", "uploadpack.allowFilter", c.filters)
		repo := Client{Cache: t.TempDir(), Env: os.Environ()}.Open(c.scheme + remote.Dir)
		got, err := repo.PinFiles(t.Context(), c.hash)
		want := pins.Tree{
			Files:      map[string]string{"pins/tools.sha": first + "\n", "CMakeLists.txt": "", "versions.json": ""},
			Submodules: []pins.Submodule{{Path: "third/lib", URL: c.scheme + filepath.Dir(remote.Dir) + "/lib.git", Commit: first}},
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v: %v %s", c, err, diff)
		}
		if c.scheme != "" && c.filters == "true" {
			objects := remote.Git("--git-dir", filepath.Join(repo.dir, outlineStore), "cat-file", "--batch-all-objects", "--batch-check")
			if strings.Contains(objects, code) || strings.Contains(objects, first) {
				t.Errorf("%v: code or history was fetched:\n%s", c, objects)
			}
		}
	}
}

func TestApartCountsBothBranches(t *testing.T) {
	remote := gittest.New(t)
	base := remote.Commit("Begin")
	ahead := remote.Commit("Ahead")
	remote.Git("checkout", "--quiet", "-b", "release", base)
	aside := remote.Commit("Aside")
	remote.Git("checkout", "--quiet", "--orphan", "other")
	unrelated := remote.Commit("Unrelated")
	repo := Client{Cache: t.TempDir(), Env: os.Environ()}.Open(remote.Dir)
	if commits, err := repo.Apart(t.Context(), aside[:8], ahead); err != nil || len(commits) != 2 {
		t.Errorf("got %v, %v; want the commit of each branch", commits, err)
	}
	if commits, err := repo.Apart(t.Context(), unrelated, ahead); err == nil {
		t.Errorf("two histories are %v apart", commits)
	}
}
