package githubtest

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (i *Issue) pullObject() object {
	o := i.object()
	o["head"] = object{"ref": i.Branch, "repo": object{"full_name": Repository}}
	if i.Merged {
		o["merged_at"] = "2025-01-01T00:00:00Z"
	}
	return o
}

func (s *Server) listPulls(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	state := cmp.Or(query.Get("state"), "open")
	_, branch, isFiltered := strings.Cut(query.Get("head"), ":") // GitHub ignores a branch without its owner
	var items []object
	for _, i := range slices.Backward(s.Issues) {
		hasState := state == "all" || state == i.State
		if i.Pull && hasState && (!isFiltered || branch == i.Branch) {
			items = append(items, i.pullObject())
		}
	}
	s.page(w, r, items)
}

func (s *Server) createPull(w http.ResponseWriter, r *http.Request) {
	c, ok := s.decode(w, r)
	switch {
	case !ok:
	case s.Head(c.Head) == "" || s.Head(c.Base) == "" || s.Head(c.Head) == s.Head(c.Base):
		s.surprise(w, r, "there are no commits between the branches")
	case slices.ContainsFunc(s.Issues, func(i *Issue) bool { return i.Branch == c.Head && i.State == "open" }):
		s.surprise(w, r, "the branch has a pull request already")
	default:
		pull := s.Add(Issue{Title: *c.Title, Body: *c.Body, Pull: true, Branch: c.Head})
		s.wrote("pull", pull)
		reply(w, http.StatusCreated, pull.pullObject())
	}
}

var closingKeyword = regexp.MustCompile(`(?i)\b(?:fixes|closes|resolves) #(\d+)`)

// Merge squashes a pull request into the default branch, as a maintainer would, and closes the issue that it fixes.
func (s *Server) Merge(number int) {
	s.t.Helper()
	pull := s.Issues[number-1]
	base := s.defaultBranch()
	tree, err := s.git("", "merge-tree", "--write-tree", base, pull.Branch)
	if err != nil {
		s.t.Fatalf("#%d cannot be merged: %v\n%s", number, err, tree)
	}
	commit, _ := s.git(pull.Title, "commit-tree", tree, "-p", base)
	if _, err := s.git("", "update-ref", "refs/heads/"+base, commit); err != nil {
		s.t.Fatal(err)
	}
	pull.State = "closed"
	pull.Merged = true
	for _, match := range closingKeyword.FindAllStringSubmatch(pull.Body, -1) {
		fixed, _ := strconv.Atoi(match[1])
		s.Issues[fixed-1].State = "closed"
		s.Issues[fixed-1].StateReason = "completed"
	}
}
