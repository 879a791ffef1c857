package bisect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/pipelines/internal/git"
	"faultline/pipelines/internal/tree"
)

// mayReachCommits reports whether a dimension's commits would be searched if it were guilty.
func (q *inquiry) mayReachCommits(d *dimension) bool {
	return slices.ContainsFunc(d.keys, func(k *key) bool { return q.wantsCommits(k, d.steps[0][k.name], d.steps[len(d.steps)-1][k.name]) })
}

// wantsCommits is true at any depth between two commits, which have no release to stop at.
func (q *inquiry) wantsCommits(k *key, good, bad string) bool {
	return k.repo != nil && (q.Depth == matrix.ToCommits || k.isCommit(good) || k.isCommit(bad))
}

// toCommit narrows a culprit from a release to a commit. It returns why it stopped early, if it did.
func (q *inquiry) toCommit(ctx context.Context, b *blame, confidence float64) error {
	k := b.key
	if b.tied || len(b.Candidates) > 0 || !q.wantsCommits(k, b.LastGood, b.FirstBad) {
		return nil
	}
	noRelease := k.isCommit(b.LastGood) || k.isCommit(b.FirstBad)
	giveUp := func(format string, args ...any) {
		if noRelease {
			q.Result.Outcome = record.Range
			q.note("the commits of %s were not searched to the end: %s", k.name, fmt.Sprintf(format, args...))
		} else {
			q.note("the bisect of %s stopped at the release: %s", k.name, fmt.Sprintf(format, args...))
		}
	}
	l, err := q.lineageOf(ctx, b)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		giveUp("%v", err)
		q.Reached, q.Result.Unfinished = matrix.ToReleases, noRelease // the next bisect tries again
		return nil
	}

	at := func(node int) mix { return b.failing.with(k.name, l.nodes[node].Hash) }
	index := map[string]int{}
	for node, c := range l.nodes {
		index[c.Hash] = node
	}
	found := search.Commits(ctx, l.Graph, func(ctx context.Context, node search.Mix) (search.ProbeResult, error) {
		return q.probe(ctx, at(node[0]))
	}, q.options(confidence, func(values mix) (search.Mix, bool) {
		if node, ok := index[values[k.name]]; ok && maps.Equal(values, q.space.values(at(node))) {
			return search.Mix{node}, true
		}
		elsewhere := fmt.Sprint(values)
		if _, ok := index[elsewhere]; !ok {
			index[elsewhere] = len(index)
		}
		return search.Mix{index[elsewhere]}, true
	}))

	switch found.Outcome { //nolint:exhaustive // the rest have a culprit
	case record.NotReproduced:
		switch {
		case b.FirstBad == workTree:
			giveUp("the commits pass, so the cause is a change that is not committed")
		case b.Fix:
			giveUp("the merge base %.12s passes, so only the older release or its branch has the failure", l.Base)
		default:
			giveUp("the commits pass, so the failure may come from how the release was packaged")
		}
		return nil
	case record.BaselineFails:
		giveUp("every commit shows the failure, even the merge base %.12s", l.Base)
		return nil
	case record.BothFlaky:
		giveUp("the commits fail some of the time on both sides")
		return nil
	}
	c := found.Culprits[0]
	tested := slices.ContainsFunc(q.Result.Trail, func(p record.Probe) bool {
		node, ok := index[p.Values[k.name]]
		return ok && node < len(l.nodes) && p.Result != record.ProbeUntestable
	})
	switch first := c.Candidates[0]; {
	case !tested && (found.Stopped == nil || !errors.Is(found.Stopped, search.ErrBudget) && ctx.Err() == nil):
		giveUp("no commit could be tested; a script finds one's files in $%s", matrix.Variable(k.name+".src"))
		if found.Stopped != nil {
			q.note("%v", found.Stopped)
			q.Reached = matrix.ToReleases
		}
		return nil
	case found.Outcome == record.Found && l.outside(first):
		giveUp("the change is older than the merge base, at or before %.12s", l.nodes[first].Hash)
		return nil
	case found.Outcome == record.Found:
		q.nameCommit(ctx, b, l, first)
	default:
		q.Result.Outcome = record.Range
		for _, node := range c.Candidates {
			b.Candidates = append(b.Candidates, l.nodes[node].Hash)
		}
		if b.Fix {
			slices.Reverse(b.Candidates)
		}
	}
	q.Result.Confidence = max(0, q.Result.Confidence-(1-found.Confidence))
	b.passing, b.failing = at(c.Passing[0]), at(c.Failing[0])
	if noRelease {
		b.LastGood, b.FirstBad = b.passing[k.name], b.failing[k.name]
	}
	return found.Stopped
}

// hunch scores the span's commits. Without it the search only takes longer, so it never fails.
func (q *inquiry) hunch(ctx context.Context, k *key, span *git.Span) map[string]float64 {
	spec, err := q.space.bad.Spec()
	if err != nil {
		return nil
	}
	var files []string
	if k.kind != ofProject { // every commit of the project touches names in its own source
		files, _ = tree.List(ctx, spec.Dir, string(q.runner.State))
	}
	scores, err := suspects(ctx, span, k.paths, clues(q.Result.Failure, spec.Dir, files))
	if err != nil {
		return nil
	}
	return scores
}

func (q *inquiry) nameCommit(ctx context.Context, b *blame, l *lineage, node int) {
	c := l.nodes[node]
	b.Commit, b.Subject = c.Hash, c.Subject
	b.URL, b.PullRequest = links(b.key.site, c.Hash, c.Subject)
	if b.PullRequest == "" {
		_, b.PullRequest = links(b.key.site, c.Hash, l.mergedBy(node).Subject)
	}
	if patch, err := l.Patch(ctx, c, maxPinFiles); err == nil {
		b.Pin = pinMove(patch)
	}
	if l.Dormant[node] {
		q.note("the commit %.12s changes nothing in the `paths` of %s", c.Hash, b.key.name)
	}
}
