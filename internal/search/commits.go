package search

import (
	"context"
	"slices"

	"faultline/internal/record"
)

// Graph is a history to search. Commit 0 is where it starts, such as a merge base, and the last commit
// is where it ends. Parents come before their children, and every commit but 0 has one.
type Graph struct {
	Parents [][]int
	// Dormant marks commits that should not matter. One is run only as the parent of a likely culprit, and
	// if it proves to matter, all are searched.
	Dormant []bool
	// Scores rates each commit as the culprit, from 0. It orders the probes and has no say in the result.
	Scores []float64
	// Fix says that commit 0 fails and the last one passes.
	Fix bool
}

// scoredShare is the part of the guide that is divided by score. The rest is divided evenly, which bounds
// what misleading scores cost.
const scoredShare = 0.8

// Commits finds the commit that caused a failure, or that fixed it. A mix is one commit's index.
// The ends are run only if the answer lies next to one. In the result, Passing and Failing are on the two
// sides of the candidates, and the outcome is BaselineFails or NotReproduced if all commits or none fail.
func Commits(ctx context.Context, g Graph, probe Probe, opts Options) Result {
	t := newTester(ctx, probe, opts)
	q := &problem{order: newOrder(g.Parents), fix: g.Fix, final: true, allowedError: 1 - t.Confidence}
	for x := range g.Parents {
		q.mixes = append(q.mixes, Mix{x})
	}
	q.dormant = make([]bool, len(q.mixes))
	copy(q.dormant[:q.top], g.Dormant) // the ends are never dormant
	q.dormant[0] = false
	q.guide = guideFrom(g.Scores, q.dormant)

	found := t.locate(q)
	r := Result{Outcome: record.Range, Confidence: found.confidence, BuildDoubt: found.buildDoubt()}
	switch {
	case found.conclusion == failsNowhere:
		r.Outcome = record.NotReproduced
	case found.conclusion == failsEverywhere && found.total.passed == 0:
		r.Outcome = record.BaselineFails
	case found.conclusion == failsEverywhere, found.flakesOnBothSides():
		r.Outcome = record.BothFlaky
	case len(found.culprits) > 0:
		r.Culprits = []Culprit{commitRange(found)}
		if found.exact() {
			r.Outcome = record.Found
		}
	}
	return t.finish(r)
}

// commitRange returns the commits that may be the culprit, and a commit on each side of them.
func commitRange(found solution) Culprit {
	candidates := found.candidates()
	before := found.parents[candidates[0]][0]
	below := found.usableBelow(candidates[0])
	if found.unusable[before] && len(below) > 0 {
		before = below[0]
	}
	after := slices.Max(candidates)
	if found.fix {
		return Culprit{Passing: Mix{after}, Failing: Mix{before}, Candidates: candidates}
	}
	return Culprit{Passing: Mix{before}, Failing: Mix{after}, Candidates: candidates}
}

// guideFrom turns scores into a prior for choosing probes. It returns nil if no commit to search has a score.
func guideFrom(scores []float64, dormant []bool) []float64 {
	var sum, count float64
	for x := 1; x < len(scores); x++ {
		if !dormant[x] {
			sum += scores[x]
			count++
		}
	}
	if sum == 0 {
		return nil
	}
	var guide []float64
	for _, score := range scores {
		guide = append(guide, scoredShare*score/sum+(1-scoredShare)/count)
	}
	return guide
}
