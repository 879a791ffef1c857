package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

func (i *Issue) object() object {
	o := object{"number": i.Number, "title": i.Title, "body": i.Body, "state": i.State, "state_reason": i.StateReason}
	if i.Pull {
		o["pull_request"] = object{}
	}
	return o
}

func (c *Comment) object() object {
	return object{"id": c.ID, "body": c.Body, "user": object{"login": c.Author}}
}

func (s *Server) wrote(verb string, issue *Issue) {
	s.Writes = append(s.Writes, fmt.Sprintf("%s #%d", verb, issue.Number))
}

func (s *Server) issue(w http.ResponseWriter, r *http.Request) *Issue {
	n, _ := strconv.Atoi(r.PathValue("number"))
	if n < 1 || n > len(s.Issues) {
		s.surprise(w, r, "no such issue")
		return nil
	}
	return s.Issues[n-1]
}

func (s *Server) listIssues(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	state := cmp.Or(query.Get("state"), "open")
	label := query.Get("labels")
	var items []object
	for _, i := range s.Issues {
		if (state == "all" || state == i.State) && (label == "" || slices.Contains(i.Labels, label)) {
			items = append(items, i.object())
		}
	}
	if query.Get("direction") != "asc" {
		slices.Reverse(items)
	}
	s.page(w, r, items)
}

func (s *Server) createIssue(w http.ResponseWriter, r *http.Request) {
	if c, ok := s.decode(w, r); ok {
		issue := s.Add(Issue{Title: *c.Title, Body: *c.Body, Labels: c.Labels})
		s.wrote("create", issue)
		reply(w, http.StatusCreated, issue.object())
	}
}

func (s *Server) editIssue(w http.ResponseWriter, r *http.Request) {
	issue := s.issue(w, r)
	c, ok := s.decode(w, r)
	if issue == nil || !ok {
		return
	}
	issue.Title = *cmp.Or(c.Title, &issue.Title)
	issue.Body = *cmp.Or(c.Body, &issue.Body)
	verb := "edit"
	if c.State != nil && *c.State != issue.State {
		issue.State = *c.State
		issue.StateReason = c.StateReason
		verb = map[string]string{"open": "reopen", "closed": "close"}[*c.State]
	}
	s.wrote(verb, issue)
	reply(w, http.StatusOK, issue.object())
}

func (s *Server) assign(w http.ResponseWriter, r *http.Request) {
	issue := s.issue(w, r)
	c, ok := s.decode(w, r)
	if issue == nil || !ok {
		return
	}
	var users []object
	for _, login := range s.Members {
		if slices.Contains(c.Assignees, login) && !slices.Contains(issue.Assignees, login) {
			issue.Assignees = append(issue.Assignees, login)
		}
		if slices.Contains(issue.Assignees, login) {
			users = append(users, object{"login": login})
		}
	}
	s.wrote("assign", issue)
	reply(w, http.StatusCreated, object{"assignees": users})
}

func (s *Server) listComments(w http.ResponseWriter, r *http.Request) {
	if issue := s.issue(w, r); issue != nil {
		var items []object
		for _, c := range issue.Comments {
			items = append(items, c.object())
		}
		s.page(w, r, items)
	}
}

func (s *Server) createComment(w http.ResponseWriter, r *http.Request) {
	issue := s.issue(w, r)
	if c, ok := s.decode(w, r); ok && issue != nil {
		comment := &Comment{ID: 1000*issue.Number + len(issue.Comments), Author: cmp.Or(s.Login, Bot), Body: *c.Body}
		issue.Comments = append(issue.Comments, comment)
		s.wrote("comment", issue)
		reply(w, http.StatusCreated, comment.object())
	}
}

func (s *Server) editComment(w http.ResponseWriter, r *http.Request) {
	c, ok := s.decode(w, r)
	if !ok {
		return
	}
	for _, issue := range s.Issues {
		for _, comment := range issue.Comments {
			if strconv.Itoa(comment.ID) == r.PathValue("id") && comment.Author == cmp.Or(s.Login, Bot) {
				comment.Body = *c.Body
				s.wrote("edit comment", issue)
				reply(w, http.StatusOK, comment.object())
				return
			}
		}
	}
	s.surprise(w, r, "the token's user has no such comment")
}

func (s *Server) user(w http.ResponseWriter, _ *http.Request) {
	if s.Login == "" {
		reply(w, http.StatusForbidden, object{"message": "Resource not accessible by integration"})
		return
	}
	reply(w, http.StatusOK, object{"login": s.Login})
}
