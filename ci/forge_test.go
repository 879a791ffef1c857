package main

import (
	"encoding/json"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// forge serves git repositories and their LFS files, each only to the tokens that may read it.
type forge struct {
	*httptest.Server
	dirs   map[string]string
	tokens map[string][]string
}

func newForge(t *testing.T) *forge {
	f := &forge{dirs: map[string]string{}, tokens: map[string][]string{}}
	mux := http.NewServeMux()
	mux.HandleFunc("/{owner}/{name}/{rest...}", f.handle)
	f.Server = httptest.NewServer(mux)
	t.Cleanup(f.Close)
	return f
}

func (f *forge) serve(repository, dir string, tokens ...string) {
	f.dirs[repository] = filepath.Join(dir, ".git")
	f.tokens[repository] = tokens
}

func (f *forge) handle(w http.ResponseWriter, r *http.Request) {
	root := "/" + r.PathValue("owner") + "/" + r.PathValue("name")
	repository := strings.TrimSuffix(root[1:], ".git")
	_, token, _ := r.BasicAuth()
	if !slices.Contains(f.tokens[repository], token) || len(r.Header.Values("Authorization")) != 1 {
		http.NotFound(w, r) // as GitHub hides a private repository
		return
	}
	dir := f.dirs[repository]
	switch rest := r.PathValue("rest"); {
	case rest == "info/lfs/objects/batch":
		var batch struct {
			Objects []object `json:"objects"`
		}
		_ = json.NewDecoder(r.Body).Decode(&batch)
		for _, o := range batch.Objects {
			id, _ := o["oid"].(string)
			o["actions"] = object{"download": object{"href": f.URL + root + "/lfs/objects/" + id[:2] + "/" + id[2:4] + "/" + id}}
		}
		w.Header().Set("Content-Type", "application/vnd.git-lfs+json")
		_ = json.NewEncoder(w).Encode(batch)
	case strings.HasPrefix(rest, "lfs/objects/"):
		http.ServeFile(w, r, filepath.Join(dir, rest))
	default:
		git, _ := exec.LookPath("git")
		backend := cgi.Handler{Path: git, Args: []string{"http-backend"}, Root: root, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
		backend.ServeHTTP(w, r)
	}
}
