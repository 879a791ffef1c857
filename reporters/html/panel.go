package html

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/reprolock"
	"faultline/reporters/advice"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// cellsPerPack is how many cells' panels are compressed together. Neighbours have much in common.
const cellsPerPack = 50

// panel is what opens for a cell or a probe.
type panel struct {
	Title    string      `json:"title"`
	Look     string      `json:"look"` // a status
	Verdict  string      `json:"verdict"`
	Nights   []string    `json:"nights,omitempty"`
	Failures []failure   `json:"failures,omitempty"`
	Unlisted int         `json:"unlisted,omitempty"` // failures
	Facts    [][2]string `json:"facts,omitempty"`
	Files    []file      `json:"files"`
	Sought   []string    `json:"sought,omitempty"` // lines to mark in the log
	// Repro is the command up to its lock, and Lock the JSON that the script packs into one.
	Repro string `json:"repro,omitempty"`
	Lock  string `json:"lock,omitempty"`
}

type failure struct {
	Test    string `json:"test,omitempty"`
	Message string `json:"message"`
	Tags    string `json:"tags"`
	Cause   string `json:"cause"` // its key
	Excerpt string `json:"excerpt,omitempty"`
}

// addDetails packs the panels. It gives up, and returns false, as soon as they alone are too large for this level.
func (m *model) addDetails(files *files) bool {
	size := 0
	add := func(panels map[string]panel) bool {
		data, _ := json.Marshal(panels) // plain data cannot fail
		packed := pack(data)
		m.Data.Details = append(m.Data.Details, packed)
		size += len(packed)
		return size <= maxWithoutLogs || m.limit.isLast
	}
	for _, e := range m.Data.Examples {
		for cells := range slices.Chunk(e.Cells, cellsPerPack) {
			panels := map[string]panel{}
			for i, c := range cells {
				cells[i].Details = len(m.Data.Details)
				panels[c.Key] = m.cellPanel(c.record, files)
			}
			if !add(panels) {
				return false
			}
		}
	}
	bisects := slices.Clone(m.Bisects)
	for _, c := range m.Causes {
		bisects = append(bisects, c.Bisects...)
	}
	for _, b := range bisects {
		if len(b.Trail) == 0 { // one that was withdrawn has the key of the one that still holds elsewhere
			continue
		}
		m.Data.Probes[b.Key] = len(m.Data.Details)
		if !add(m.probePanels(b, files)) {
			return false
		}
	}
	return true
}

func (m *model) cellPanel(c *record.Cell, files *files) panel {
	p := panel{
		Title:   line(view.Label(m.Run.Axes, c)),
		Look:    view.Status(c.Status),
		Verdict: view.Mark(c.Status) + " " + view.Status(c.Status),
		Files:   files.ofCell(c.Log, c.Artifacts, m.limit.listed),
		Repro:   text.Line(advice.ReproStart(m.Run, c)),
	}
	if c.Past != nil && c.Past.Trend != "" && string(c.Past.Trend) != string(c.Status) {
		p.Verdict += ", " + line(string(c.Past.Trend))
	}
	for _, s := range nights(c, 30) {
		p.Nights = append(p.Nights, view.Status(s))
	}
	all := c.AllFailures()
	for i, f := range view.First(all, m.limit.failures) {
		p.Failures = append(p.Failures, m.newFailure(f, i < m.limit.excerpts))
	}
	p.Unlisted = len(all) - len(p.Failures) + view.Unlisted(c)
	p.addCellFacts(c, m.limit.listed)

	lock := reprolock.New(c)
	if m.limit.hasShortLock(c) {
		lock = reprolock.NewShort(c)
	}
	p.Lock = lock.JSON()
	p.add("note", view.OmittedNote(lock.Omitted))
	return p
}

func (m *model) newFailure(f record.Failure, withExcerpt bool) failure {
	shown := failure{
		Test:    text.Clip(text.Line(f.Test), m.limit.message),
		Message: text.Clip(lines(f.Cause), m.limit.message),
		Tags:    line(view.FailureTags(f)),
		Cause:   keyOf(f.CauseID()),
	}
	if withExcerpt {
		shown.Excerpt = strings.Join(linesOf(f.Excerpt...), "\n")
	}
	return shown
}

// add adds a fact, unless it is empty.
func (p *panel) add(name string, texts ...string) {
	if s := strings.TrimSpace(strings.Join(linesOf(texts...), "\n")); s != "" {
		p.Facts = append(p.Facts, [2]string{name, s})
	}
}

// addList adds a fact with at most limit lines, and counts the rest.
func (p *panel) addList(name string, list []string, limit int) {
	shown := slices.Clone(view.First(list, limit))
	if more := len(list) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	p.add(name, shown...)
}

func (p *panel) addCellFacts(c *record.Cell, listed int) {
	p.add("reason", c.Reason)
	p.addList("warnings", c.Warnings, listed)
	if t := c.Tests; t != nil {
		p.add("tests", fmt.Sprintf("%d run, %d failed, %d skipped", t.Run, t.Failed, t.Skipped))
	}
	if c.Seconds > 0 {
		p.add("took", view.Seconds(c.Seconds)+", "+view.Count(max(1, c.Attempts), "attempt"))
	}
	if e := c.Env; e != nil {
		ran := append([]string{e.Engine, e.OS, e.Image, view.Short(record.ImageHash(e.Digest)), e.Driver}, e.GPUs...)
		p.add("ran on", strings.Join(strings.Fields(strings.Join(ran, " ")), " "))
	}
	if c.Past != nil {
		p.add("last green", prose(c.Past.LastGreen))
		var changes []string
		for _, change := range c.Past.Changes {
			changes = append(changes, view.Change(change))
		}
		p.addList("changed since", changes, listed)
	}
	if more := len(c.Artifacts) - listed; more > 0 {
		p.add("artifacts", view.Count(more, "more file")+", which the JSON result lists")
	}
}

func (m *model) probePanels(b bisect, files *files) map[string]panel {
	panels := map[string]panel{}
	for i, title := range probeTitles(b.Bisect) {
		probe := b.Trail[i]
		p := panel{
			Title:   title,
			Look:    view.Status(lookOf(probe.Result)),
			Verdict: view.ProbeMark(probe.Result) + " " + line(string(probe.Result)),
			Files:   files.ofCell(probe.Log, files.artifactsBeside(probe.Log), min(maxListed, m.limit.listed)),
		}
		if b.Failure != nil {
			p.Sought = []string{line(b.Failure.Cause)}
		}
		p.addList("with", probeValues(probe, b.Bad), max(maxListed, m.limit.listed))
		p.addProbeFacts(probe)
		panels[probeKey(b.Key, i)] = p
	}
	return panels
}

// probeValues spells a probe's values, and first those in which it differs from the bad end.
func probeValues(probe record.Probe, bad map[string]string) []string {
	var moved, same []string
	for _, name := range slices.Sorted(maps.Keys(probe.Values)) {
		pair := name + "=" + view.Short(probe.Values[name])
		if probe.Values[name] == bad[name] {
			same = append(same, pair)
		} else {
			moved = append(moved, pair)
		}
	}
	return append(moved, same...)
}

func (p *panel) addProbeFacts(probe record.Probe) {
	p.add("reason", probe.Reason)
	switch {
	case probe.Reused:
		p.add("reused", "A run of the matrix had tested these versions, so the bisect did not, and does not count it.")
	case probe.Shared:
		p.add("shared", "It ran once for several bisects, and counts in each.")
	}
	if probe.Tests > 0 {
		p.add("ran only", view.Count(probe.Tests, "test"))
	}
	if probe.BuildSeconds+probe.TestSeconds > 0 {
		p.add("took", view.Seconds(probe.BuildSeconds)+" to build, "+view.Seconds(probe.TestSeconds)+" to test")
	}
	if probe.StoppedAfter > 0 {
		p.add("stopped", "after "+view.Seconds(probe.StoppedAfter)+", since it hung")
	}
	p.add("ran on", strings.Join(strings.Fields(probe.Runner+" "+probe.Driver+" "+strings.Join(probe.Devices, " ")), " "))
}
