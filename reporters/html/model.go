package html

import (
	"html/template"
	"slices"

	"faultline/internal/record"
	"faultline/reporters/advice"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// maxNotes is how many warnings, holds or reasons for untested cells are listed.
const maxNotes = 30

// model is what the templates are filled from.
type model struct {
	Run     *record.Run
	Verdict string
	Look    record.Status
	Totals  string
	About   []string
	Counts  []count
	Moved   view.Movement

	Summary     summary
	Warnings    shortened[string]
	Holds       shortened[string]
	Causes      []cause
	MoreCauses  int
	Bisects     []bisect // of no cause of this run
	MoreBisects int
	Untested    shortened[view.Untested]
	Fixed       []cellLink
	Data        data

	Policy string
	Style  template.CSS
	Script template.JS

	limit limits
}

type count struct {
	Status record.Status
	N      int
}

// shortened is the start of a list, and the length of its rest.
type shortened[T any] struct {
	First []T
	More  int
}

func shorten[T any](list []T, n int) shortened[T] {
	return shortened[T]{view.First(list, n), max(0, len(list)-n)}
}

// cause is a view.Cause with what the page adds.
type cause struct {
	view.Cause
	Key     string // in links; the same in every run that has the cause
	Letter  string // in the grid of this run
	Hue     int
	Tests   shortened[test]
	Bisects []bisect
	Links   []cellLink // to its cells
	Repro   []view.Fact
	Files   []file // of its first cell
}

// OtherTests is how many of its tests fail besides one.
func (c cause) OtherTests() int { return max(0, len(c.Tests.First)+c.Tests.More-1) }

// test is a failing test of a cause.
type test struct {
	Name    string
	Message string
	Trend   record.Trend // if it is not the cause's
}

type cellLink struct {
	Key   string
	Label string
	Cell  *record.Cell
}

// hues is how many colours page.css has for causes.
const hues = 5

func newModel(run *record.Run, causes []view.Cause, others []view.Answer, files *files, limit limits) *model {
	m := &model{
		Run:         run,
		Totals:      view.Totals(run),
		About:       view.About(run),
		Moved:       view.Movements(run),
		Warnings:    shorten(run.Warnings, maxNotes),
		Holds:       shorten(view.Holds(run), maxNotes),
		MoreCauses:  max(0, len(causes)-limit.causes),
		MoreBisects: max(0, len(others)-limit.causes),
		Untested:    shorten(view.Reasons(run, causes), maxNotes),
		Fixed:       linksTo(run, view.Fixed(run)),
		Policy:      policy,
		Style:       template.CSS(style),
		Script:      template.JS(script),
		limit:       limit,
	}
	m.Verdict, m.Look = verdict(run, causes)
	n := run.Count()
	for _, s := range allStatuses() {
		if n[s] > 0 {
			m.Counts = append(m.Counts, count{s, n[s]})
		}
	}
	for i, c := range view.First(causes, limit.causes) {
		m.Causes = append(m.Causes, m.newCause(i, c, files))
	}
	for _, a := range view.First(others, limit.causes) {
		m.Bisects = append(m.Bisects, newBisect(a))
	}
	m.Summary = newSummary(m)
	m.Data = newData(run, m.Causes)
	return m
}

func (m *model) newCause(index int, of view.Cause, files *files) cause {
	first := of.Cells[0]
	c := cause{
		Cause:  of,
		Key:    keyOf(of.Failure.CauseID()),
		Letter: letter(index),
		Hue:    index % hues,
		Links:  linksTo(m.Run, of.Cells),
		Repro:  view.ReproFacts(m.Run, first, advice.MaxLock),
		Files:  files.ofCell(first.Log, first.Artifacts, min(maxListed, m.limit.listed)),
	}
	failures := of.Tests()
	c.Tests.More = max(0, len(failures)-m.limit.tests)
	for _, f := range view.First(failures, m.limit.tests) {
		t := test{Name: f.Test, Message: text.Clip(f.Cause, m.limit.message)}
		if f.Trend != of.Trend {
			t.Trend = f.Trend
		}
		c.Tests.First = append(c.Tests.First, t)
	}
	for _, a := range view.First(of.Bisects, maxListed) {
		c.Bisects = append(c.Bisects, newBisect(a))
	}
	m.MoreBisects += len(of.Bisects) - len(c.Bisects)
	return c
}

func linksTo(run *record.Run, cells []*record.Cell) []cellLink {
	links := make([]cellLink, len(cells))
	for i, c := range cells {
		links[i] = cellLink{keyOf(c.ID), view.Label(run.Axes, c), c}
	}
	return links
}

// letter counts as a spreadsheet's columns do: A to Z, then AA.
func letter(index int) string {
	last := string(rune('A' + index%26))
	if index < 26 {
		return last
	}
	return letter(index/26-1) + last
}

// sortForReading puts what is new first, and then what is worst.
func sortForReading(causes []view.Cause) {
	rank := func(c view.Cause) int {
		severity := view.Severity(c.Status)
		if c.IsNew() && c.Status != record.Flaky {
			return severity + len(allStatuses())
		}
		return severity
	}
	slices.SortStableFunc(causes, func(a, b view.Cause) int { return rank(b) - rank(a) })
}

func allStatuses() []record.Status { return append(slices.Clone(record.Statuses), "") }
