package bisect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"faultline/internal/search"
	"faultline/pipelines/internal/git"
)

// lineage is a span of commits as the search sees it.
type lineage struct {
	*git.Span
	search.Graph
	nodes []git.Commit // the merge base, the other commits that branches left from, and the span
}

func newLineage(span *git.Span, fix bool) *lineage {
	l := &lineage{Span: span, nodes: []git.Commit{{Hash: span.Base}}, Graph: search.Graph{Fix: fix}}
	index := map[string]int{span.Base: 0}
	l.Parents = [][]int{nil}
	add := func(c git.Commit, parents []int) {
		if len(parents) == 0 {
			parents = []int{0}
		}
		index[c.Hash], l.nodes, l.Parents = len(l.nodes), append(l.nodes, c), append(l.Parents, parents)
	}
	for _, c := range span.Commits {
		var parents []int
		for _, hash := range c.Parents {
			if _, known := index[hash]; !known {
				add(git.Commit{Hash: hash}, nil)
			}
			parents = append(parents, index[hash])
		}
		add(c, parents)
	}
	return l
}

// outside reports whether a node is older than the span.
func (l *lineage) outside(node int) bool { return l.nodes[node].Time.IsZero() }

// mergedBy returns the merge that brought a node to the main line, or nothing if it was made there.
func (l *lineage) mergedBy(node int) git.Commit {
	holds := make([]bool, len(l.nodes))
	for x := node; x < len(l.nodes); x++ {
		holds[x] = x == node || slices.ContainsFunc(l.Parents[x], func(p int) bool { return holds[p] })
	}
	x := len(l.nodes) - 1
	for holds[l.Parents[x][0]] {
		x = l.Parents[x][0]
	}
	if x == node {
		return git.Commit{}
	}
	return l.nodes[x]
}

// lineageOf fetches the commits between a culprit's two sides, and ranks them.
func (q *inquiry) lineageOf(ctx context.Context, b *blame) (*lineage, error) {
	k := b.key
	older, err := q.commitOf(ctx, k, b.LastGood)
	if err != nil {
		return nil, err
	}
	newer, err := q.commitOf(ctx, k, b.FirstBad)
	if err != nil {
		return nil, err
	}
	if b.Fix {
		older, newer = newer, older
	}
	span, err := k.repo.Between(ctx, older, newer)
	if err == nil && len(span.Commits) == 0 && older != newer { // of two commits, only the history says which is the newer
		b.Fix = !b.Fix
		span, err = k.repo.Between(ctx, newer, older)
	}
	switch {
	case err != nil:
		return nil, err
	case len(span.Commits) == 0 && b.FirstBad == workTree:
		return nil, errors.New("the cause is a change that is not committed")
	case len(span.Commits) == 0:
		return nil, errors.New("both sides are the same commit")
	}

	l := newLineage(span, b.Fix)
	touching := map[string]bool{}
	if len(k.paths) > 0 {
		hashes, err := span.Touching(ctx, k.paths)
		if err != nil {
			return nil, err
		}
		for _, hash := range hashes {
			touching[hash] = true
		}
	}
	scores := q.hunch(ctx, k, span)
	release := b.FirstBad
	if b.Fix {
		release = b.LastGood
	}
	if v := k.values[release]; v != nil && v.IsCommit() {
		release = v.Release
	}
	for node, c := range l.nodes {
		l.Dormant = append(l.Dormant, l.outside(node) || len(touching) > 0 && !touching[c.Hash])
		l.Scores = append(l.Scores, scores[c.Hash])
		k.addCommit(c.Hash, release)
	}
	return l, nil
}

// commitOf returns the commit behind one of a key's names.
func (q *inquiry) commitOf(ctx context.Context, k *key, name string) (string, error) {
	if k.kind == ofProject && name == workTree {
		return q.runner.Checkout(ctx).Commit, nil
	} else if k.isCommit(name) {
		return name, nil
	}
	tags, err := k.repo.Tags(ctx)
	if err != nil {
		return "", err
	}
	tag, ok := k.axis.Git.Tag.Find(tags, name)
	if !ok {
		return "", fmt.Errorf("%s has no tag for %s", k.repo.URL(), name)
	}
	return k.repo.Resolve(ctx, "refs/tags/"+tag)
}
