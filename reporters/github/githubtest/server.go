// Package githubtest is a small GitHub for tests. It keeps issues, comments and branches, pages its lists and puts pull
// requests among the issues as the real one does, and fails the test on a request that the real one would refuse.
package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

// What the server accepts.
const (
	Repository = "acme/widgets"
	Token      = "token-for-the-local-server"
	Bot        = "github-actions[bot]"
)

const pageSize = 3 // whatever is asked for, so that every list has several pages

// Issue is an issue or a pull request.
type Issue struct {
	Number      int
	Title, Body string
	State       string
	StateReason string
	Labels      []string
	Assignees   []string
	Pull        bool
	Branch      string // of a pull request
	Merged      bool
	Comments    []*Comment
}

// Comment is a comment on an issue.
type Comment struct {
	ID           int
	Author, Body string
}

// Fault is a response that stands in for the real one.
type Fault struct {
	Method  string // of the requests that it meets; "" is any
	Path    string // how their path ends
	Times   int    // how many it meets; 0 is all
	Status  int
	Message string
	Header  map[string]string
	Acts    bool // the request takes effect all the same
}

// Server is the state of one repository. Its fields may be used between requests.
type Server struct {
	URL        string
	Issues     []*Issue
	Faults     []*Fault
	Writes     []string // what changed, such as "create #5", "close #5", "comment #5"
	Login      string   // the token's user, if it is not a workflow's
	Members    []string // who can be assigned
	GitDir     string   // a git repository, which a test of pull requests must give
	BeforePush func()   // is called when a branch is about to be moved
	t          testing.TB
	mu         sync.Mutex
}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	s := &Server{t: t}
	const repo = "/api/v3/repos/" + Repository
	const base = repo + "/issues"
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+repo, s.repository)
	mux.HandleFunc("GET "+repo+"/contents/{path...}", s.contents)
	mux.HandleFunc("GET "+repo+"/git/ref/heads/{branch...}", s.getRef)
	mux.HandleFunc("GET "+repo+"/git/commits/{sha}", s.getCommit)
	mux.HandleFunc("POST "+repo+"/git/blobs", create(s, s.createBlob))
	mux.HandleFunc("POST "+repo+"/git/trees", create(s, s.createTree))
	mux.HandleFunc("POST "+repo+"/git/commits", create(s, s.createCommit))
	mux.HandleFunc("POST "+repo+"/git/refs", create(s, s.createRef))
	mux.HandleFunc("PATCH "+repo+"/git/refs/heads/{branch...}", s.updateRef)
	mux.HandleFunc("GET "+repo+"/pulls", s.listPulls)
	mux.HandleFunc("POST "+repo+"/pulls", s.createPull)
	mux.HandleFunc("PATCH "+repo+"/pulls/{number}", s.editIssue)
	mux.HandleFunc("POST "+base+"/{number}/assignees", s.assign)
	mux.HandleFunc("GET "+base, s.listIssues)
	mux.HandleFunc("POST "+base, s.createIssue)
	mux.HandleFunc("PATCH "+base+"/{number}", s.editIssue)
	mux.HandleFunc("GET "+base+"/{number}/comments", s.listComments)
	mux.HandleFunc("POST "+base+"/{number}/comments", s.createComment)
	mux.HandleFunc("PATCH "+base+"/comments/{id}", s.editComment)
	mux.HandleFunc("GET /api/v3/user", s.user)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.surprise(w, r, "no such route") })
	server := httptest.NewServer(s.guard(mux))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/api/v3"
	return s
}

// Env returns the variables that lead a client to the server.
func (s *Server) Env() map[string]string {
	return map[string]string{"GITHUB_API_URL": s.URL, "GITHUB_REPOSITORY": Repository, "GITHUB_TOKEN": Token}
}

// Add gives the repository an open issue.
func (s *Server) Add(issue Issue) *Issue {
	issue.Number = len(s.Issues) + 1
	issue.State = "open"
	s.Issues = append(s.Issues, &issue)
	return &issue
}

// TakeWrites returns what has changed since it was last called, as one line.
func (s *Server) TakeWrites() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := strings.Join(s.Writes, ", ")
	s.Writes = nil
	return writes
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.Header.Get("Authorization") != "Bearer "+Token {
			s.surprise(w, r, "the wrong token")
			return
		}
		i := slices.IndexFunc(s.Faults, func(f *Fault) bool {
			return (f.Method == "" || f.Method == r.Method) && strings.HasSuffix(r.URL.Path, f.Path)
		})
		if i < 0 {
			next.ServeHTTP(w, r)
			return
		}
		f := s.Faults[i]
		f.Times--
		if f.Times == 0 {
			s.Faults = slices.Delete(s.Faults, i, i+1)
		}
		if f.Acts {
			next.ServeHTTP(httptest.NewRecorder(), r)
		}
		for name, value := range f.Header {
			w.Header().Set(name, value)
		}
		reply(w, f.Status, object{"message": f.Message})
	})
}

type object = map[string]any

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *Server) surprise(w http.ResponseWriter, r *http.Request, why string) {
	s.t.Errorf("GitHub would refuse %s %s: %s", r.Method, r.URL, why)
	reply(w, http.StatusUnprocessableEntity, object{"message": why})
}

func (s *Server) page(w http.ResponseWriter, r *http.Request, items []object) {
	query := r.URL.Query()
	page, _ := strconv.Atoi(query.Get("page"))
	start := min(len(items), (max(1, page)-1)*pageSize)
	end := min(len(items), start+pageSize)
	if end < len(items) {
		query.Set("page", strconv.Itoa(max(1, page)+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	reply(w, http.StatusOK, append([]object{}, items[start:end]...))
}

type change struct {
	Title, Body, State *string
	StateReason        string `json:"state_reason"`
	Labels, Assignees  []string
	Head, Base         string
}

func (s *Server) decode(w http.ResponseWriter, r *http.Request) (c change, ok bool) {
	dec := json.NewDecoder(r.Body)
	dec.DisallowUnknownFields()
	switch err := dec.Decode(&c); {
	case err != nil:
		s.surprise(w, r, err.Error())
	case c.Body != nil && (*c.Body == "" || utf8.RuneCountInString(*c.Body) > 65536):
		s.surprise(w, r, "the body is empty or too long")
	case c.Title != nil && (*c.Title == "" || utf8.RuneCountInString(*c.Title) > 256):
		s.surprise(w, r, "the title is empty or too long")
	default:
		return c, true
	}
	return c, false
}
