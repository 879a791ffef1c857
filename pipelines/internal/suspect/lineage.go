package suspect

import (
	"context"
	"slices"

	"faultline/internal/search"
	"faultline/pipelines/internal/git"
)

// lineage is a span of commits as the graph that the search takes.
type lineage struct {
	span   *git.Span
	graph  search.Graph
	nodes  []git.Commit // the merge base, the other commits that branches left from, and the span
	byHash map[string]int
}

func newLineage(span *git.Span, fix bool) *lineage {
	index := map[string]int{}
	l := &lineage{span: span, graph: search.Graph{Fix: fix}, byHash: index}
	add := func(c git.Commit, parents []int) {
		if len(parents) == 0 && len(l.nodes) > 0 {
			parents = []int{0} // everything descends from the merge base
		}
		index[c.Hash] = len(l.nodes)
		l.nodes = append(l.nodes, c)
		l.graph.Parents = append(l.graph.Parents, parents)
	}
	add(git.Commit{Hash: span.Base}, nil)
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

// markDormant tells the search which commits are unlikely to be guilty, since they change none of the paths.
func (l *lineage) markDormant(ctx context.Context, paths []string) error {
	touching := map[string]bool{}
	if len(paths) > 0 {
		hashes, err := l.span.Touching(ctx, paths)
		if err != nil {
			return err
		}
		for _, hash := range hashes {
			touching[hash] = true
		}
	}
	for node, c := range l.nodes {
		elsewhere := len(touching) > 0 && !touching[c.Hash]
		l.graph.Dormant = append(l.graph.Dormant, l.outside(node) || elsewhere)
	}
	return nil
}

// outside reports whether a node is older than the span.
func (l *lineage) outside(node int) bool { return l.nodes[node].Time.IsZero() }

// mergedBy returns the merge that brought a node to the main line, or nothing if it was made there.
func (l *lineage) mergedBy(node int) git.Commit {
	parents := l.graph.Parents
	holds := l.descendants(node)
	// Walk down the main line from its tip, to the oldest commit that holds the node.
	x := len(l.nodes) - 1
	for len(parents[x]) > 0 && holds[parents[x][0]] {
		x = parents[x][0]
	}
	if x == node {
		return git.Commit{}
	}
	return l.nodes[x]
}

// index returns a commit's node, or -1.
func (l *lineage) index(hash string) int {
	if node, known := l.byHash[hash]; known {
		return node
	}
	return -1
}

// descendants marks a node and all that hold it.
func (l *lineage) descendants(node int) []bool {
	holds := make([]bool, len(l.nodes))
	for x := node; x < len(l.nodes); x++ {
		holds[x] = x == node || slices.ContainsFunc(l.graph.Parents[x], func(p int) bool { return holds[p] })
	}
	return holds
}

// ancestors marks a node and all that it holds.
func (l *lineage) ancestors(node int) []bool {
	held := make([]bool, len(l.nodes))
	held[node] = true
	for x := node; x > 0; x-- {
		for _, parent := range l.graph.Parents[x] {
			held[parent] = held[parent] || held[x]
		}
	}
	return held
}

// between returns the nodes that hold one node and lack a later one.
func (l *lineage) between(held, lacked int) (nodes []int) {
	hasLater := l.descendants(lacked)
	for node, holds := range l.descendants(held) {
		if holds && !hasLater[node] {
			nodes = append(nodes, node)
		}
	}
	return nodes
}
