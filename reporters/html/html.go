// Package html writes a run as one page that needs no other file and no network.
//
// The causes and bisects are plain HTML, and can be read with scripts turned off. The grid is drawn by the page's
// script from data in the page, so that the reader can choose its axes. The script builds text nodes only, and
// the page's content security policy allows no other script.
package html

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

const maxListed = 12 // cells and changes of one cause; the grid has them all

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"line":     text.Line,
	"lines":    func(s string) string { return strings.Join(text.Lines(s), "\n") },
	"brief":    func(s string) string { return text.Clip(text.Line(s), 110) },
	"mark":     view.Mark,
	"status":   view.Status,
	"short":    view.Short,
	"count":    view.Count,
	"label":    view.Label,
	"repro":    view.Repro,
	"effort":   view.Effort,
	"versions": view.Lines,
	"nights":   nights,
	"excerpt":  excerpt,
	"listed":   func(n int) int { return min(n, maxListed) },
	"unlisted": func(n int) int { return max(0, n-maxListed) },
}).Parse(pageSource))

type model struct {
	Run        *record.Run
	Verdict    string
	Holds      []string
	Look       record.Status
	Totals     string
	About      []string
	Counts     []count
	Causes     []view.Cause
	MoreCauses int
	Moved      view.Movement
	Bisects    []view.Answer
	Untested   []view.Untested
	Fixed      []*record.Cell
	Data       data

	Policy string
	Style  template.CSS
	Script template.JS
}

type count struct {
	Status record.Status
	N      int
}

// Write prints the page.
func Write(w io.Writer, run *record.Run) error {
	m := model{
		Run: run, Holds: view.Holds(run), Totals: view.Totals(run), About: view.About(run), Fixed: view.Fixed(run),
		Style: template.CSS(style), Script: template.JS(script),
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; img-src data:; style-src %s; script-src %s", digest(style), digest(script)),
	}
	m.Verdict, m.Look = view.Verdict(run)
	m.Causes, m.Bisects = view.Causes(run)
	m.Untested = view.Reasons(run, m.Causes)
	m.MoreCauses = max(0, len(m.Causes)-view.MaxCauses)
	m.Causes = view.First(m.Causes, view.MaxCauses)
	m.Moved = view.Movements(run)
	m.Data = newData(run, m.Causes)
	n := run.Count()
	for _, s := range allStatuses() {
		if n[s] > 0 {
			m.Counts = append(m.Counts, count{s, n[s]})
		}
	}
	return page.Execute(w, m)
}

func allStatuses() []record.Status { return append(append([]record.Status{}, record.Statuses...), "") }

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// nights lists a cell's recent results, ending with this one.
func nights(c *record.Cell, n int) []record.Status {
	var recent []record.Status
	if c.Past != nil {
		recent = c.Past.Recent[max(0, len(c.Past.Recent)-n+1):]
	}
	return append(recent[:len(recent):len(recent)], c.Status)
}

type logLine struct {
	Text  string
	Cause bool
}

func excerpt(f record.Failure) []logLine {
	var lines []logLine
	cause := strings.TrimSpace(text.Line(f.Cause))
	for _, line := range text.Lines(f.Excerpt...) {
		lines = append(lines, logLine{line, cause != "" && strings.Contains(line, cause)})
	}
	return lines
}
