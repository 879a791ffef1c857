package suspect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/git"
)

// History is a suspect whose steps are the nodes of a graph of commits, and not a line.
type History interface {
	Graph() search.Graph
	// DeadEnd returns the change that the commits lie in, with the reason why their search tells no more
	// than that. It is nil if the search does, or still may.
	DeadEnd(ctx context.Context, found search.Result, trail []record.Probe) *conclude.Move
}

// repository is where a suspect's commits are.
type repository struct {
	repo  *git.Repo
	paths []string // that matter to the example; none means all
	site  string   // the URL from which links are made
}

// commits is what lies inside one change of an axis or of the project. It has its parent's name.
type commits struct {
	line
	repository
	*lineage
	parent  Suspect
	outer   conclude.Move
	reaches string // the newer value of an axis, up to which they go
}

// commitsBetween fetches the commits between the two sides of a change.
func (r repository) commitsBetween(ctx context.Context, parent Suspect, outer conclude.Move, good, bad string) (*commits, error) {
	fetch := func() (*git.Span, error) {
		if outer.Fix {
			return r.repo.Between(ctx, bad, good)
		}
		return r.repo.Between(ctx, good, bad)
	}
	span, err := fetch()
	if err == nil && len(span.Commits) == 0 && good != bad { // of two commits, only the history says which is the newer
		outer.Fix = !outer.Fix
		span, err = fetch()
	}
	switch {
	case err != nil:
		return nil, err
	case len(span.Commits) == 0 && outer.FirstBad == workTree:
		return nil, errors.New("the cause is a change that is not committed")
	case len(span.Commits) == 0:
		return nil, errors.New("both sides are the same commit")
	}
	c := &commits{line: line{name: outer.Axis}, repository: r, lineage: newLineage(span, outer.Fix), parent: parent, outer: outer}
	for _, node := range c.nodes {
		c.values = append(c.values, node.Hash)
	}
	return c, c.markDormant(ctx, r.paths)
}

// rank lets the likeliest commits be probed first. Without that the search only takes longer, so it never fails.
func (c *commits) rank(ctx context.Context, clues map[string]float64) {
	if scores, err := scoreCommits(ctx, c.span, c.paths, clues); err == nil {
		for _, hash := range c.values {
			c.graph.Scores = append(c.graph.Scores, scores[hash])
		}
	}
}

func (c *commits) Graph() search.Graph { return c.graph }

// Apply has nothing to do: the parent is applied to the same step, and takes a commit as its value.
func (*commits) Apply(Step, *cell.ProbeSpec) {}

func (c *commits) Remedy(culprit record.Culprit) *record.Edit { return c.parent.Remedy(culprit) }

// Moves returns the parent's change, narrowed to one commit or to several.
func (c *commits) Moves(ctx context.Context, in Interval) []conclude.Move {
	m := conclude.Move{Culprit: c.outer.Culprit, Exact: in.Exact, Notes: slices.Clone(c.outer.Notes)}
	if c.outer.Commits { // otherwise the two sides remain releases
		m.LastGood = in.Good[c.name]
		m.FirstBad = in.Bad[c.name]
	}
	for _, node := range in.Candidates {
		m.Between = append(m.Between, c.values[node])
	}
	if m.Fix {
		slices.Reverse(m.Between)
	}
	if in.Exact {
		c.describe(ctx, &m, in.Candidates[0])
	}
	return []conclude.Move{m}
}

func (c *commits) describe(ctx context.Context, m *conclude.Move, node int) {
	commit := c.nodes[node]
	m.Commit = commit.Hash
	m.Subject = commit.Subject
	m.URL, m.PullRequest = links(c.site, commit.Hash, commit.Subject)
	if m.PullRequest == "" {
		_, m.PullRequest = links(c.site, commit.Hash, c.mergedBy(node).Subject)
	}
	if patch, err := c.span.Patch(ctx, commit, maxPinFiles); err == nil {
		m.Pin = git.Redact(pinDiff(patch))
	}
	if c.graph.Dormant[node] {
		m.Notes = append(m.Notes, fmt.Sprintf("the commit %.12s changes nothing in the `paths` of %s", commit.Hash, c.name))
	}
}

func (c *commits) DeadEnd(ctx context.Context, found search.Result, trail []record.Probe) *conclude.Move {
	tested := slices.ContainsFunc(trail, func(p record.Probe) bool {
		return p.Result != record.ProbeUntestable && slices.Contains(c.values, p.Values[c.name])
	})
	cutShort := errors.Is(found.Stopped, search.ErrBudget) || (found.Stopped != nil && ctx.Err() != nil)
	m := c.outer
	switch outcome := found.Outcome; {
	case outcome == record.NotReproduced && m.FirstBad == workTree:
		m.GaveUp = "the commits pass, so the cause is a change that is not committed"
	case outcome == record.NotReproduced && m.Fix:
		m.GaveUp = fmt.Sprintf("the merge base %.12s passes, so only the older release or its branch has the failure", c.span.Base)
	case outcome == record.NotReproduced:
		m.GaveUp = "the commits pass, so the failure may come from how the release was packaged"
	case outcome == record.BaselineFails:
		m.GaveUp = fmt.Sprintf("every commit shows the failure, even the merge base %.12s", c.span.Base)
	case outcome == record.BothFlaky:
		m.GaveUp = "the commits fail some of the time on both sides"
	case !tested && !cutShort && m.Kind == record.PackageChange:
		m.GaveUp = "no commit could be built and tested; `upstreams` can say how to install one"
	case !tested && !cutShort && m.Kind == record.PinChange:
		m.GaveUp = "no commit could be tested"
	case !tested && !cutShort:
		m.GaveUp = "no commit could be tested; a script finds one's files in $" + matrix.Variable(c.name+".src")
	case outcome == record.Found && c.outside(found.Culprits[0].Candidates[0]):
		m.GaveUp = fmt.Sprintf("the change is older than the merge base, at or before %.12s", c.values[found.Culprits[0].Candidates[0]])
	default:
		return nil
	}
	return &m
}
