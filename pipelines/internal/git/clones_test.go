package git

import (
	"errors"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"faultline/pipelines/internal/gittest"
)

// privateServer serves the repositories in a folder to those who have its password.
func privateServer(t *testing.T, root string, down *atomic.Bool) *httptest.Server {
	t.Helper()
	program, _ := exec.LookPath("git") // gittest has found it
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	backend.Stderr = io.Discard
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case password != "s3cret":
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
		default:
			backend.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestSubmoduleComesFromTheCloneOrItsRemote(t *testing.T) {
	lib := gittest.New(t)
	old := lib.Commit("old", "v", "old")
	older := lib.Commit("older than the clone", "v", "older")
	pinned := lib.Commit("pinned", "v", "pinned")
	project := gittest.New(t)
	project.Pin("third/lib", lib.SiblingURL(), old)
	earlier := project.Commit("add lib")
	project.Pin("third/lib", lib.SiblingURL(), pinned)
	project.Commit("bump lib")

	var down atomic.Bool
	server := privateServer(t, filepath.Dir(lib.Dir), &down)
	url := server.URL + "/" + filepath.Base(lib.Dir)
	origin := strings.Replace(server.URL, "//", "//user:s3cret@", 1) + "/" + filepath.Base(project.Dir)
	clone := project.CloneWithSubmodules(origin, "--shallow-submodules")
	unpushed := clone.In("third/lib").Commit("unpushed", "v", "unpushed")
	clone.In("third/lib").Git("branch", "mine")
	clone.In("third/lib").Git("tag", "v1")
	newest := lib.Commit("newer than the clone", "v", "newest")

	ctx := t.Context()
	work := &WorkTree{Client: Client{Cache: t.TempDir()}, Dir: clone.Dir}
	modules := work.Submodules(ctx)
	if len(modules) != 1 || modules[0].Commit != unpushed || modules[0].URL() != url {
		t.Fatalf("Submodules = %+v; want %s at %s", modules, url, unpushed)
	}
	m := modules[0]
	for _, from := range []string{"the remote", "the cache"} {
		tree, err := work.TreeAt(ctx, earlier)
		if err != nil || len(tree.Submodules) != 1 || tree.Submodules[0].Commit != old || tree.Submodules[0].URL() != url {
			t.Fatalf("TreeAt, from %s = %+v, %v", from, tree, err)
		}
		wantFile(t, tree.Dir, "third/lib/v", "old")
	}
	for revision, want := range map[string]string{"main": newest, "mine": unpushed, unpushed[:8]: unpushed, old[:8]: old} {
		if got, err := work.ResolveIn(ctx, m, revision); err != nil || got != want {
			t.Errorf("ResolveIn(%s) = %s, %v; want %s", revision, got, err, want)
		}
	}
	repos := work.ReposOf(ctx, url+".git")
	if _, err := repos[0].Between(ctx, pinned, unpushed); err != nil {
		t.Errorf("the first of ReposOf is not the clone: %v", err)
	}
	if _, err := checkOut(t, repos[1], older); err != nil {
		t.Errorf("the second of ReposOf is not the remote with its password: %v", err)
	}
	if _, err := work.SubmoduleTree(ctx, m, strings.Repeat("a", 40)); !IsRefusal(err) || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("a commit that nobody has gives %v", err)
	}

	down.Store(true)
	tree, err := work.SubmoduleTree(ctx, m, unpushed)
	if err != nil {
		t.Fatal(err)
	}
	wantFile(t, tree.Dir, "v", "unpushed")
	if got, err := work.ResolveIn(ctx, m, "v1"); err != nil || got != unpushed {
		t.Errorf("in an outage, the clone's tag = %s, %v", got, err)
	}
	if got, err := work.ResolveIn(ctx, m, "main"); err == nil || IsRefusal(err) {
		t.Errorf("in an outage, a branch = %s, %v", got, err)
	}
	if _, err := work.SubmoduleTree(ctx, m, strings.Repeat("b", 40)); err == nil || IsRefusal(err) {
		t.Errorf("in an outage, a commit that the clone lacks gives %v", err)
	}

	// Git keeps the clone of a submodule that the project has dropped.
	clone.Git("commit", "--all", "--message", "bump lib again")
	last := clone.Git("rev-parse", "HEAD")
	clone.Git("rm", "third/lib")
	tree, err = (&WorkTree{Client: Client{Cache: t.TempDir()}, Dir: clone.Dir}).TreeAt(ctx, last)
	if err != nil {
		t.Fatal(err)
	}
	wantFile(t, tree.Dir, "third/lib/v", "unpushed")

	down.Store(false)
	other := gittest.New(t)
	project.Pin("local", other.Dir, other.Commit("private"))
	tree, err = work.RemoteTree(ctx, origin, project.Commit("name a folder of this machine"))
	if err != nil || !errors.Is(tree.Submodules[0].Missing, errForbidden) {
		t.Errorf("a remote repository that names a folder of this machine = %+v, %v", tree, err)
	}
}
