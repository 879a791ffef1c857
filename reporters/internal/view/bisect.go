package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/version"
	"faultline/reporters/advice"
)

// maxCulprits is how many are shown. A search that stopped early may name hundreds of packages, the likeliest first.
const maxCulprits = 12

// Headline says in one sentence how a bisect ended.
func Headline(b *record.Bisect) string {
	if f := b.Follows; f != nil && len(b.Culprits) == 0 {
		return fmt.Sprintf("The failure follows the %s, and no version: it shows on %s", f.Kind, list(f.Failing))
	}
	switch b.Outcome {
	case record.Found:
		if len(b.Culprits) == 1 {
			return found(b.Culprits[0]) + because(b.Culprits[0])
		}
		return "The failure needs these together: " + withBecause(b.Culprits)
	case record.Range:
		if len(b.Culprits) == 0 && b.Withdrawn != nil {
			return "No culprit: the one that was named no longer holds"
		}
		var parts []string
		for _, c := range First(b.Culprits, maxCulprits) {
			parts = append(parts, narrowed(c))
		}
		if more := len(b.Culprits) - maxCulprits; more > 0 {
			parts = append(parts, fmt.Sprintf("and %d more", more))
		}
		if len(parts) > 0 && !slices.ContainsFunc(b.Culprits, func(c record.Culprit) bool { return len(c.Candidates) != 1 }) {
			return "Suspected, but not confirmed: " + moves(b.Culprits)
		}
		return "No single culprit: " + cmp.Or(strings.Join(parts, "; "), "the search ended before it could name one")
	case record.Skew:
		return strings.TrimSuffix("Version skew: each version works with its contemporaries, and only the mix fails: "+
			moves(b.Culprits), ": ")
	case record.NotReproduced:
		return "Not reproduced: the bad end passes"
	case record.BaselineFails:
		return "The good end fails too: something moved that the matrix does not declare"
	case record.BothFlaky:
		return "Flaky at both ends: no change is to blame"
	}
	return "The bisect ended as " + string(b.Outcome)
}

func found(c record.Culprit) string {
	name := c.FirstBad
	side := "bad"
	if c.Fix {
		name = c.LastGood
		side = "fixed"
	}
	switch {
	case c.Kind == record.ImageChange:
		return fmt.Sprintf("The %s %s fails; %s passes", c.Axis, Short(c.FirstBad), Short(c.LastGood))
	case c.Kind == record.PackageChange && record.IsPackage(c.Axis) && len(c.AlsoFirstBad) == 0:
		return fmt.Sprintf("%s %s is the first %s release", c.Axis, name, side)
	case Short(name) != name:
		return fmt.Sprintf("%s %s is the first %s commit", title(c.Axis), Short(name), side)
	case version.Is(name) && len(c.AlsoFirstBad) > 0:
		also := otherLines(c)
		return fmt.Sprintf("%s %s is the first %s release (%s %s)", title(c.Axis), name, side, also.Name, also.Text)
	case version.Is(name):
		return fmt.Sprintf("%s %s is the first %s release", title(c.Axis), name, side)
	}
	return fmt.Sprintf("%s=%s fails; %s=%s passes", c.Axis, Short(c.FirstBad), c.Axis, Short(c.LastGood))
}

func narrowed(c record.Culprit) string {
	if len(c.Candidates) == 0 {
		return moves([]record.Culprit{c})
	}
	return fmt.Sprintf("%s has %s after %s", title(c.Axis), Count(len(c.Candidates), "candidate"), Short(c.LastGood))
}

func moves(culprits []record.Culprit) string {
	var parts []string
	for _, c := range culprits {
		parts = append(parts, fmt.Sprintf("%s %s → %s", title(c.Axis), Short(c.LastGood), Short(c.FirstBad)))
	}
	return strings.Join(parts, " and ")
}

// title takes a short axis name for an acronym.
func title(axis string) string {
	if len(axis) <= 4 {
		return strings.ToUpper(axis)
	}
	return axis
}

// Effort says how sure a bisect is and what it cost: "9 probes, 5 builds, confidence 99%".
func Effort(b *record.Bisect) string {
	parts := []string{Count(b.Probes, "probe")}
	if shared := slices.DeleteFunc(slices.Clone(b.Trail), func(p record.Probe) bool { return !p.Shared }); len(shared) > 0 {
		parts = append(parts, fmt.Sprintf("%d of them shared with another bisect", len(shared)))
	}
	if b.Builds > 0 {
		parts = append(parts, Count(b.Builds, "build"))
	}
	if b.Confidence > 0 {
		// Rounded down, and never to certainty.
		parts = append(parts, fmt.Sprintf("confidence %g%%", min(999, math.Floor(b.Confidence*1000+1e-6))/10))
	}
	if b.Retries > 0 {
		parts = append(parts, fmt.Sprintf("try %d", b.Retries+1))
	}
	if b.Cached {
		parts = append(parts, "from an earlier run")
	}
	if b.Unfinished {
		parts = append(parts, "unfinished: the next bisect goes on from here")
	}
	return strings.Join(parts, ", ")
}

// Remedy is the name of the fact that has a bisect's edit.
const Remedy = "to go green"

// Fact is a named detail.
type Fact struct {
	Name  string
	Text  string
	URL   string // where Text leads, if anywhere
	Code  bool   // Text is a name from a program
	Block bool   // Text is to be copied, or has several lines
	// Command says that Text, a Block, is a command line, which must not be shortened.
	Command bool
}

func facts(all ...Fact) []Fact {
	return slices.DeleteFunc(all, func(f Fact) bool { return strings.TrimSpace(f.Text) == "" })
}

// BisectFacts lists what a bisect found beyond its headline.
func BisectFacts(b *record.Bisect) []Fact {
	var all []Fact
	for _, c := range First(b.Culprits, maxCulprits) {
		all = append(all, chainFact(c))
		all = append(all, culpritFacts(c)...)
	}
	all = append(all, skewFacts(b)...)
	all = append(all, changeFacts("also moved", b.Changes)...)
	for _, note := range b.Notes {
		all = append(all, Fact{Name: "note", Text: note})
	}
	var reasons []string
	for _, p := range b.Trail {
		if p.Result == record.ProbeUntestable && !slices.Contains(reasons, p.Reason) && len(reasons) < 5 {
			reasons = append(reasons, p.Reason)
			all = append(all, Fact{Name: "untestable", Text: p.Reason})
		}
	}
	all = append(all, retryFacts(b)...)
	all = append(all, costFact(b))
	advised := advice.Fill(*b)
	return facts(append(all,
		Fact{Name: "last good", Text: advised.LastGoodCommand, Block: true, Command: true},
		Fact{Name: "first bad", Text: advised.FirstBadCommand, Block: true, Command: true},
		Fact{Name: Remedy, Text: advised.Remedy, Block: true})...)
}

// culpritFacts describes a culprit, and then what is to blame inside it.
func culpritFacts(c record.Culprit) []Fact {
	name := "commit"
	if c.Fix {
		name = "fixed by"
	}
	all := []Fact{
		otherLines(c),
		{Name: "pulled in by", Text: strings.Join(c.Via, " > "), Code: true},
		{Name: name, Text: strings.TrimSpace(Short(c.Commit) + " " + c.Subject), URL: link(c.URL)},
		{Name: "pull request", Text: c.PullRequest, URL: link(c.PullRequest)},
		{Name: "moves a pin", Text: c.Pin, Block: true},
		{Name: "candidates", Text: list(c.Candidates)},
	}
	all = append(all, changeFacts("moves with", c.With)...)
	source := cmp.Or(c.Compare, c.Repository)
	all = append(all, Fact{Name: "source", Text: source, URL: link(source)})
	for _, commit := range c.Untested {
		all = append(all, Fact{Name: "not tested", Text: Short(commit.Commit) + " " + commit.Subject, URL: link(commit.URL)})
	}
	for _, inner := range c.Because {
		all = append(all, Fact{Name: "because of", Text: moves([]record.Culprit{inner})})
		all = append(all, culpritFacts(inner)...)
	}
	return all
}

// otherLines names the release in which each other release line got the change.
func otherLines(c record.Culprit) Fact {
	if !c.Fix {
		return Fact{Name: "also bad from", Text: list(c.AlsoFirstBad)}
	}
	var fixed []string
	for _, lastBad := range c.AlsoFirstBad {
		fixed = append(fixed, c.GoodBeside(lastBad))
	}
	return Fact{Name: "also fixed in", Text: list(fixed)}
}

// link passes only web addresses: a result file may come from anywhere.
func link(url string) string {
	if (strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")) && !strings.ContainsAny(url, " \t\r\n<>\"`\\|") {
		return url
	}
	return ""
}

func list(names []string) string {
	const shown = 12
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = Short(name)
	}
	if len(short) > shown {
		short = slices.Replace(short, shown/2, len(short)-shown/2, fmt.Sprintf("… %d more …", len(short)-shown))
	}
	return strings.Join(short, ", ")
}
