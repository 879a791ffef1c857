package githubtest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// These routes are served from the real git repository in Server.GitDir.

func (s *Server) git(input string, args ...string) (string, error) {
	cmd := exec.CommandContext(s.t.Context(), "git", append([]string{"--git-dir", s.GitDir, "-c", "user.name=" + Bot, "-c", "user.email=bot@example.com"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(s.GitDir, "server-index"), "GIT_CONFIG_GLOBAL="+os.DevNull)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if args[0] == "cat-file" {
		return string(out), err
	}
	return strings.TrimSpace(string(out)), err
}

// Head returns the commit of a branch, or "".
func (s *Server) Head(branch string) string {
	commit, _ := s.git("", "rev-parse", "--quiet", "--verify", "refs/heads/"+branch)
	return commit
}

// File returns a file's text on a branch.
func (s *Server) File(branch, path string) string {
	text, _ := s.git("", "cat-file", "blob", branch+":"+path)
	return text
}

func (s *Server) defaultBranch() string {
	branch, _ := s.git("", "symbolic-ref", "--short", "HEAD")
	return branch
}

func (s *Server) repository(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, object{"default_branch": s.defaultBranch()})
}

func notFound(w http.ResponseWriter) { reply(w, http.StatusNotFound, object{"message": "Not Found"}) }

func (s *Server) contents(w http.ResponseWriter, r *http.Request) {
	blob, err := s.git("", "rev-parse", "--verify", r.URL.Query().Get("ref")+":"+r.PathValue("path"))
	if err != nil {
		notFound(w)
		return
	}
	text, _ := s.git("", "cat-file", "blob", blob)
	reply(w, http.StatusOK, object{"type": "file", "sha": blob, "encoding": "base64", "content": base64.StdEncoding.EncodeToString([]byte(text))})
}

func (s *Server) getRef(w http.ResponseWriter, r *http.Request) {
	commit := s.Head(r.PathValue("branch"))
	if commit == "" {
		notFound(w)
		return
	}
	reply(w, http.StatusOK, object{"object": object{"sha": commit}})
}

func (s *Server) getCommit(w http.ResponseWriter, r *http.Request) {
	out, err := s.git("", "log", "-1", "--format=%T %B", r.PathValue("sha"))
	if err != nil {
		notFound(w)
		return
	}
	tree, message, _ := strings.Cut(out, " ")
	reply(w, http.StatusOK, object{"sha": r.PathValue("sha"), "tree": object{"sha": tree}, "message": message})
}

// create answers a request that makes an object, whose name the function returns.
func create[T any](s *Server, write func(request T) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request T
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil {
			s.surprise(w, r, err.Error())
			return
		}
		sha, err := write(request)
		if err != nil {
			s.surprise(w, r, err.Error())
			return
		}
		reply(w, http.StatusCreated, object{"sha": sha})
	}
}

func (s *Server) createBlob(request struct{ Content, Encoding string }) (string, error) {
	text, err := base64.StdEncoding.DecodeString(request.Content)
	if err != nil || request.Encoding != "base64" {
		return "", fmt.Errorf("the content is not base64: %w", err)
	}
	return s.git(string(text), "hash-object", "-w", "--stdin")
}

type treeRequest struct {
	Base string `json:"base_tree"`
	Tree []struct{ Path, Mode, Type, SHA string }
}

func (s *Server) createTree(request treeRequest) (string, error) {
	if _, err := s.git("", "read-tree", request.Base); err != nil {
		return "", err
	}
	for _, entry := range request.Tree {
		if _, err := s.git("", "update-index", "--add", "--cacheinfo", entry.Mode, entry.SHA, entry.Path); err != nil {
			return "", err
		}
	}
	return s.git("", "write-tree")
}

type commitRequest struct {
	Message, Tree string
	Parents       []string
}

func (s *Server) createCommit(request commitRequest) (string, error) {
	args := []string{"commit-tree", request.Tree}
	for _, parent := range request.Parents {
		args = append(args, "-p", parent)
	}
	return s.git(request.Message, args...)
}

func (s *Server) createRef(request struct{ Ref, SHA string }) (string, error) {
	s.Writes = append(s.Writes, "branch")
	return s.git("", "update-ref", request.Ref, request.SHA, "") // the last says that it must be new
}

func (s *Server) updateRef(w http.ResponseWriter, r *http.Request) {
	var request struct {
		SHA   string
		Force bool
	}
	branch := r.PathValue("branch")
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.Force || branch == s.defaultBranch() {
		s.surprise(w, r, "the repository's rules forbid a forced push, and any push to the default branch")
		return
	}
	if s.BeforePush != nil {
		s.BeforePush()
	}
	if _, err := s.git("", "merge-base", "--is-ancestor", s.Head(branch), request.SHA); err != nil {
		reply(w, http.StatusUnprocessableEntity, object{"message": "Update is not a fast forward"})
		return
	}
	_, _ = s.git("", "update-ref", "refs/heads/"+branch, request.SHA)
	s.Writes = append(s.Writes, "push")
	reply(w, http.StatusOK, object{})
}
