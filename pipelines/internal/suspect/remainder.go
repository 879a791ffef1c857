package suspect

import (
	"context"
	"maps"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/internal/search"
)

// A remainder is the commits that are left to search once an earlier break is known to have been mended.
//
//	A ─ broke ─ B ─ undid ─ C ─ merge ─ D
//	             ╲             ╱
//	              E ───────── F
//
// A search that starts at `undid` leaves out all before it. E and F have the old break and not its undoing, so they
// would fail whatever they do. They are hidden, and become candidates if the merge is blamed.
//
// A search that starts at `broke` probes that commit, B, E and F with the undoing applied to them.
type remainder struct {
	*commits
	mends []mend

	narrowed search.Graph
	shown    []int // for each node of narrowed, the node of commits

	// By node of commits:
	probed []string // the hash to probe in its place, or "" if it is hidden
	passed []bool   // it is at or before the start
}

// mend is a change and the later commit that undid it.
type mend struct {
	broke, undid string
	start        string            // one of the two
	before       string            // a commit that was probed, and lacks the change
	patched      map[string]string // commits that have the change, and the same with the undoing applied
}

func newRemainder(c *commits, mends []mend) *remainder {
	r := &remainder{commits: c, mends: mends, probed: slices.Clone(c.values), passed: make([]bool, len(c.nodes))}
	start := 0
	for _, m := range mends {
		start = c.index(m.start)
		for node, isBefore := range c.ancestors(start) {
			r.passed[node] = r.passed[node] || isBefore
		}
		for _, node := range c.between(c.index(m.broke), c.index(m.undid)) {
			r.probed[node] = m.patched[r.probed[node]]
		}
	}
	r.narrow(start)
	return r
}

// narrow makes the graph of the commits that are neither passed nor hidden.
func (r *remainder) narrow(start int) {
	r.narrowed.Fix = r.graph.Fix
	follows := r.descendants(start)
	// nearest has, for each commit, the nodes that stand for it as a parent.
	nearest := make([][]int, len(r.nodes))
	nearest[start] = r.show(start, nil)
	for node := range r.nodes {
		if r.passed[node] || node == start {
			continue
		}
		var parents []int
		for _, parent := range r.graph.Parents[node] {
			switch {
			case nearest[parent] != nil:
				parents = append(parents, nearest[parent]...)
			case follows[node] || r.probed[node] == "" || r.probed[parent] == "":
				parents = append(parents, 0)
			default: // an old branch is compared with the commit that it left from
				nearest[parent] = r.show(parent, []int{0})
				parents = append(parents, nearest[parent]...)
			}
		}
		nearest[node] = withoutRepeats(parents)
		if r.probed[node] != "" {
			nearest[node] = r.show(node, nearest[node])
		}
	}
}

// show adds a commit to the graph, and returns its node there.
func (r *remainder) show(node int, parents []int) []int {
	r.shown = append(r.shown, node)
	r.narrowed.Parents = append(r.narrowed.Parents, parents)
	hidesSome := slices.ContainsFunc(r.graph.Parents[node], r.isHidden)
	r.narrowed.Dormant = append(r.narrowed.Dormant, r.passed[node] || (r.graph.Dormant[node] && !hidesSome))
	if r.graph.Scores != nil {
		r.narrowed.Scores = append(r.narrowed.Scores, r.graph.Scores[node])
	}
	return []int{len(r.shown) - 1}
}

func withoutRepeats(nodes []int) (distinct []int) {
	for _, node := range nodes {
		if !slices.Contains(distinct, node) {
			distinct = append(distinct, node)
		}
	}
	return distinct
}

func (r *remainder) isHidden(node int) bool { return r.probed[node] == "" && !r.passed[node] }

func (r *remainder) Graph() search.Graph { return r.narrowed }

func (r *remainder) Steps() (steps []Step) {
	for _, node := range r.shown {
		steps = append(steps, Step{r.name: r.probed[node]})
	}
	return steps
}

// Moves adds to the candidates the hidden commits that came in with them.
func (r *remainder) Moves(ctx context.Context, in Interval) []conclude.Move {
	suspected := make([]bool, len(r.nodes))
	for _, candidate := range in.Candidates {
		suspected[r.shown[candidate]] = true
	}
	in.Candidates = nil
	for node := range slices.Backward(r.nodes) {
		if !suspected[node] {
			continue
		}
		in.Candidates = append(in.Candidates, node)
		for _, parent := range r.graph.Parents[node] {
			suspected[parent] = suspected[parent] || r.isHidden(parent)
		}
	}
	slices.Reverse(in.Candidates)
	first := in.Candidates[0]
	in.Exact = in.Exact && len(in.Candidates) == 1 && !r.passed[first] && !r.outside(first)
	return r.commits.Moves(ctx, in)
}

// upstream replaces patched commits, which only this machine's cache has. The newer side fails, or has the fix, as it is.
// The older side would show the old break, so a commit from before that takes its place.
func (r *remainder) upstream(in Interval) Interval {
	in.Good = maps.Clone(in.Good)
	in.Bad = maps.Clone(in.Bad)
	older := in.Good
	newer := in.Bad
	if r.graph.Fix {
		older, newer = newer, older
	}
	if r.index(older[r.name]) < 0 {
		older[r.name] = r.mends[len(r.mends)-1].before
	}
	newer[r.name] = r.values[slices.Index(r.probed, newer[r.name])]
	return in
}

// DeadEnd is nil, since the search of all the commits answers for what is found in some of them.
func (*remainder) DeadEnd(context.Context, search.Result, []record.Probe) *conclude.Move { return nil }
