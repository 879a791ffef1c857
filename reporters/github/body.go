package github

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"faultline/internal/record"
	"faultline/reporters/internal/view"
	"faultline/reporters/markdown"
)

const (
	markerStart = "<!-- faultline:issue "
	markerEnd   = " -->"
	sectionMark = "\n<!-- faultline:"
	// Of more cells than this, the marker tracks a sample, so that it fits in the body.
	maxTracked = 1500
	footer     = "<sub>Faultline closes this issue when the affected cells have run without the failure, and reopens it if it " +
		"comes back. Close it yourself if the cells have left the matrix, or as not planned to keep it closed. " +
		"It is found by its `" + label + "` label.</sub>\n"
)

// marker is what an issue remembers, as JSON in a comment on its first line.
type marker struct {
	Signature string    `json:"signature"`
	Cells     []string  `json:"cells"`             // hashes of the IDs of the cells that have yet to pass
	Culprit   string    `json:"culprit,omitempty"` // a hash of what the bisect said
	Title     string    `json:"title,omitempty"`   // a hash of the title as Faultline wrote it
	At        time.Time `json:"at,omitzero"`       // the start of the run that wrote this

	Tests   []trackedTest `json:"tests,omitempty"`   // a few of those that fail
	Failing int           `json:"failing,omitempty"` // how many do
	Earlier string        `json:"earlier,omitempty"` // the signature that it was filed under, if that was another
	Covers  []string      `json:"covers,omitempty"`  // other causes that had that signature

	Explained []string `json:"explained,omitempty"` // hashes of the IDs of the cells that the culprit explains
	Tries     int      `json:"tries,omitempty"`     // that named no culprit
	Assigned  []string `json:"assigned,omitempty"`  // hashes of the owners to whom it was assigned
}

// trackedTest is enough of a failing test to see that it passes.
type trackedTest struct {
	Name  string       `json:"name"`
	Stage record.Stage `json:"stage,omitempty"`
	Among int          `json:"among,omitempty"`
}

// body is an issue's text, taken apart.
type body struct {
	marker
	markdown.Issue
	rest string // what people have added below
}

func (b *body) sections() map[string]*string {
	return map[string]*string{
		"cause": &b.Cause, "culprit": &b.Issue.Culprit, "upstream": &b.Upstream, "changes": &b.Changes, "cells": &b.Issue.Cells, "end": &b.rest,
	}
}

func parseBody(s string) (body, bool) {
	var b body
	s = strings.ReplaceAll(s, "\r\n", "\n") // as GitHub's editor leaves it
	// People may write above the marker, but no line of Faultline's own text starts like it.
	above, s, found := strings.Cut("\n"+s, "\n"+markerStart)
	data, _, _ := strings.Cut(firstLine(s), markerEnd)
	if !found || json.Unmarshal([]byte(data), &b.marker) != nil || b.Signature == "" {
		return b, false
	}
	sections := b.sections()
	for _, section := range strings.Split(s, sectionMark)[1:] {
		name, content, _ := strings.Cut(section, markerEnd)
		if field := sections[name]; field != nil {
			*field = strings.TrimSpace(content)
		}
	}
	b.rest = strings.TrimSpace(above + "\n\n" + b.rest)
	return b, true
}

func (b body) String() string {
	data, _ := json.Marshal(b.marker) // cannot fail, and escapes the ">" that would end the comment
	out := markerStart + string(data) + markerEnd
	sections := b.sections()
	for _, name := range []string{"cause", "culprit", "upstream", "changes", "cells"} {
		out += sectionMark + name + markerEnd + "\n\n" + strings.TrimSpace(*sections[name]) + "\n"
	}
	out += sectionMark + "footer" + markerEnd + "\n\n" + footer + sectionMark + "end" + markerEnd + "\n"
	if len(out)+len(b.rest) > maxBody && b.Upstream != "" {
		b.Upstream = "" // it only repeats the rest
		return b.String()
	}
	// Notes that no longer fit stay in the issue's edit history.
	return out + markdown.Fit([]string{"\n" + b.rest}, max(1, maxBody-len(out)))
}

// revise puts in what a run knows, and keeps what only an earlier run did.
func (b *body) revise(news markdown.Issue) {
	b.Cause = news.Cause
	b.Issue.Cells = news.Cells
	b.Changes = cmp.Or(news.Changes, b.Changes)
	if news.Culprit != "" {
		b.Issue.Culprit = news.Culprit
		b.Upstream = news.Upstream
	}
}

func tracked(hashes []string) []string {
	return view.First(slices.Compact(slices.Sorted(slices.Values(hashes))), maxTracked)
}

func shortHash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:5])
}
