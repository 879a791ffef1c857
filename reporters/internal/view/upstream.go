package view

import (
	"cmp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// UpstreamFacts lists what the maintainers of a guilty dependency would ask for. The chain leads from one of the bisect's
// culprits down to theirs. Commits are given whole, since the reader has no other page to look them up on.
func UpstreamFacts(run *record.Run, b *record.Bisect, chain []record.Culprit, cell *record.Cell) []Fact {
	c := chain[len(chain)-1]
	source := cmp.Or(c.Compare, c.Repository)
	all := []Fact{
		{Name: "dependency", Text: c.Axis, Code: true},
		{Name: "works", Text: c.LastGood, Code: true},
		{Name: "fails", Text: c.FirstBad, Code: true},
		otherLines(c),
		{Name: "first bad commit", Text: strings.TrimSpace(c.Commit + " " + c.Subject), URL: link(c.URL), Code: true},
		{Name: "pull request", Text: c.PullRequest, Code: true},
		{Name: "source", Text: source, URL: link(source), Code: true},
		{Name: "pulled in by", Text: strings.Join(c.Via, " > "), Code: true},
	}
	for _, outer := range slices.Backward(chain[:len(chain)-1]) {
		all = append(all, Fact{Name: "came with", Text: CulpritName(outer)})
	}
	for _, other := range b.Culprits {
		if other.Axis != chain[0].Axis {
			all = append(all, Fact{Name: "only together with", Text: CulpritName(other)})
		}
	}
	env := cmp.Or(cell.Env, &record.Env{})
	return facts(append(all,
		Fact{Name: "first seen with", Text: Values(run.Axes, cell), Code: true},
		Fact{Name: "system", Text: env.OS, Code: true},
		Fact{Name: "image", Text: env.Image, Code: true},
		Fact{Name: "GPU", Text: strings.Join(env.GPUs, ", ")},
		Fact{Name: "driver", Text: env.Driver},
		Fact{Name: "our commit", Text: env.Commit, Code: true})...)
}
