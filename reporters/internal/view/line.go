package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/version"
)

// Line is the versions of one axis, from the good end to the bad, with the probes of each.
type Line struct {
	Name  string
	Stops []Stop
}

// Stop is one version, or a stretch of versions that no probe touched.
type Stop struct {
	Name     string
	Gap      int // the length of the stretch
	Probes   []record.ProbeResult
	Trail    []int // where each of Probes is in the bisect's trail
	Boundary bool  // the first bad one
}

// ProbeMark is a probe's result as one character.
func ProbeMark(r record.ProbeResult) string {
	switch r {
	case record.ProbeGood:
		return "✓"
	case record.ProbeBad:
		return "✗"
	}
	return "?"
}

// with returns the stop with one more probe, which is at an index of the trail.
func (s Stop) with(index int, p record.Probe) Stop {
	s.Probes = append(s.Probes, p.Result)
	s.Trail = append(s.Trail, index)
	return s
}

// Marks spells a stop's probes: "✓✓✗", or "12✓ 3✗" when there are many.
func (s Stop) Marks() string {
	var marks strings.Builder
	for _, r := range s.Probes {
		marks.WriteString(ProbeMark(r))
	}
	if len(s.Probes) <= 5 {
		return marks.String()
	}
	var counts []string
	for _, mark := range []string{"✓", "✗", "?"} {
		if n := strings.Count(marks.String(), mark); n > 0 {
			counts = append(counts, fmt.Sprintf("%d%s", n, mark))
		}
	}
	return strings.Join(counts, " ")
}

// Status is the status whose look the stop takes. One bad probe outweighs any number of good ones.
func (s Stop) Status() record.Status {
	switch {
	case slices.Contains(s.Probes, record.ProbeBad):
		return record.Failed
	case slices.Contains(s.Probes, record.ProbeGood):
		return record.Passed
	}
	return record.Skipped
}

// Lines draws a bisect: a line of releases for each culprit, and one of commits where commits were probed. A bisect
// with no culprit gets a line with its two ends.
func Lines(b *record.Bisect) []Line {
	var lines []Line
	for _, c := range withCauses(First(b.Culprits, maxCulprits)) {
		c = withBuilds(c)
		releases := releases(c)
		probes := map[string]Stop{}
		var commits []string
		isOwnLevel := ownLevel(b.Trail, c)
		for i, p := range b.Trail {
			name, ok := p.Values[c.Axis]
			if !ok || !isOwnLevel(p) {
				continue
			}
			if explainedByAnother(b, c, p) || isOfOtherPackages(b, c, p) {
				continue
			}
			if probes[name].Probes == nil && !slices.Contains(releases, name) && Short(name) != name {
				commits = append(commits, name)
			}
			probes[name] = probes[name].with(i, p)
		}
		sortBySide(commits, probes, c)
		if isPin(c) && len(releases) == 2 { // its two ends are commits too
			commits = slices.Concat(releases[:1], commits, releases[1:])
			lines = append(lines, Line{c.Axis, stops(commits, probes, []string{c.Commit}, !c.Fix)})
			continue
		}
		if len(releases) > 1 {
			lines = append(lines, Line{c.Axis, stops(releases, probes, append([]string{c.FirstBad}, c.AlsoFirstBad...), b.Outcome == record.Found)})
		}
		if len(commits) > 0 {
			lines = append(lines, Line{c.Axis + " commits", stops(commits, probes, []string{c.Commit}, !c.Fix)})
		}
	}
	if len(b.Culprits) == 0 && len(b.Trail) > 0 {
		lines = append(lines, Line{"ends", []Stop{end(b, "good end", b.Good), end(b, "bad end", b.Bad)}})
	}
	return lines
}

// sortBySide puts commits in order only by what they showed, since history is a graph.
func sortBySide(commits []string, probes map[string]Stop, c record.Culprit) {
	side := func(name string) int {
		rank := 2 * Severity(probes[name].Status())
		if name == c.Commit && !c.Fix {
			rank--
		}
		return rank
	}
	slices.SortStableFunc(commits, func(x, y string) int { return side(x) - side(y) })
}

// withCauses returns culprits, each followed by those inside it.
func withCauses(culprits []record.Culprit) (all []record.Culprit) {
	for _, c := range culprits {
		all = append(append(all, c), withCauses(c.Because)...)
	}
	return all
}

// ownLevel returns a test that fails the probes that held more or less than those in which a pin was searched.
func ownLevel(trail []record.Probe, c record.Culprit) func(record.Probe) bool {
	first := slices.IndexFunc(trail, func(p record.Probe) bool { return p.Values[c.Axis] == c.FirstBad })
	if c.Kind != record.PinChange || first < 0 {
		return func(record.Probe) bool { return true }
	}
	anyValue := func(_, _ string) bool { return true }
	return func(p record.Probe) bool { return maps.EqualFunc(p.Values, trail[first].Values, anyValue) }
}

// withBuilds names the first bad release of a conda package as its probes do.
func withBuilds(c record.Culprit) record.Culprit {
	isBuild := func(name string) bool { return strings.HasPrefix(name, c.FirstBad+"=") }
	if i := slices.IndexFunc(c.Line, isBuild); i >= 0 && c.Kind == record.PackageChange {
		c.FirstBad = c.Line[i]
	}
	return c
}

// isOfOtherPackages reports whether a probe passed since it took back a package inside c, or was refused for one.
func isOfOtherPackages(b *record.Bisect, c record.Culprit, p record.Probe) bool {
	if len(p.Refused) > 0 && !slices.Contains(p.Refused, c.Axis) {
		return true
	}
	for name := range p.Values {
		if _, isOuter := b.Bad[name]; !isOuter && record.IsPackage(name) && !record.IsPackage(c.Axis) {
			return true
		}
	}
	return slices.ContainsFunc(c.Because, func(inner record.Culprit) bool { return p.Values[inner.Axis] != "" })
}

func releases(c record.Culprit) []string {
	if len(c.Line) > 0 {
		return c.Line
	}
	return slices.Compact(slices.Concat([]string{c.LastGood}, c.Candidates, []string{c.FirstBad}))
}

// explainedByAnother reports whether a probe passed on c's bad side because another culprit was on its good side.
// Drawn on c's line, it would look like a flake.
func explainedByAnother(b *record.Bisect, c record.Culprit, p record.Probe) bool {
	return p.Result == record.ProbeGood && !goodSide(c, p.Values[c.Axis]) &&
		slices.ContainsFunc(b.Culprits, func(other record.Culprit) bool {
			return other.Axis != c.Axis && goodSide(other, p.Values[other.Axis])
		})
}

func goodSide(c record.Culprit, name string) bool {
	line := releases(c)
	if i := slices.Index(line, name); i >= 0 {
		return i == 0 || i <= slices.Index(line, c.LastGood) // a pin's line has only its ends
	}
	return Short(name) != name || (version.Compare(name, c.LastGood) <= 0) != c.Fix
}

func stops(names []string, probes map[string]Stop, firstBad []string, certain bool) []Stop {
	var stops []Stop
	for i, name := range names {
		idle := func(i int) bool {
			return i > 0 && i < len(names)-1 && probes[names[i]].Probes == nil && !slices.Contains(firstBad, names[i])
		}
		switch {
		case idle(i) && idle(i-1):
			stops[len(stops)-1].Gap++
		case idle(i) && idle(i+1):
			stops = append(stops, Stop{Gap: 1})
		default:
			stop := probes[name]
			stop.Name = Short(name)
			stop.Boundary = certain && slices.Contains(firstBad, name)
			stops = append(stops, stop)
		}
	}
	return stops
}

func end(b *record.Bisect, name string, values map[string]string) Stop {
	s := Stop{Name: name}
	for i, p := range b.Trail {
		if maps.Equal(p.Values, values) {
			s = s.with(i, p)
		}
	}
	return s
}

// String spells a stop in plain text.
func (s Stop) String() string {
	if s.Gap > 0 {
		return fmt.Sprintf("(%d more)", s.Gap)
	}
	name := s.Name
	if s.Boundary {
		name = "[" + name + "]"
	}
	return strings.TrimSpace(name + " " + s.Marks())
}
