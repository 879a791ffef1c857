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
	// Dormant marks commits that should not matter. One is run only as the parent of a suspect, and if it
	// proves to matter, all are searched.
	Dormant []bool
	// Scores scores each commit as a suspect, from 0. It orders the probes and has no say in the result.
	Scores []float64
	// Fix says that commit 0 fails and the last one passes.
	Fix bool
}

// hunchShare is the part of the steering prior that goes to the suspects. The rest bounds what a
// misleading hunch costs.
const hunchShare = 0.8

// Commits finds the commit that brought a failure, or that fixed it. A mix is one commit's index.
// The ends are run only if the answer lies next to one. In the result, Passing and Failing are on the two
// sides of the candidates, and the outcome is BaselineFails or NotReproduced if all commits or none fail.
func Commits(ctx context.Context, g Graph, probe Probe, opts Options) Result {
	s := newSession(ctx, probe, opts)
	n := len(g.Parents)
	q := &question{order: newOrder(g.Parents), fix: g.Fix, final: true, doubt: 1 - s.Confidence}
	for x := range n {
		q.mixes = append(q.mixes, Mix{x})
	}
	if g.Dormant != nil {
		q.dormant = slices.Clone(g.Dormant)
		q.dormant[0], q.dormant[n-1] = false, false
	}
	q.hunch = steering(g.Scores, q.dormant)

	a := s.locate(q)
	r := Result{Outcome: record.Range, Confidence: a.mass}
	switch {
	case a.finding == nowhere:
		r.Outcome = record.NotReproduced
	case a.finding == everywhere && a.total.passed == 0:
		r.Outcome = record.BaselineFails
	case a.finding == everywhere, a.finding == located && a.flakesOnBothSides():
		r.Outcome = record.BothFlaky
	case len(a.members) > 0:
		before, candidates := a.span()
		c := Culprit{Passing: Mix{before}, Failing: Mix{candidates[len(candidates)-1]}, Candidates: candidates}
		if g.Fix {
			c.Passing, c.Failing = c.Failing, c.Passing
		}
		r.Culprits = []Culprit{c}
		if a.exact() {
			r.Outcome = record.Found
		}
	}
	return s.finish(r)
}

// steering turns scores into factors that give the suspects hunchShare of the prior.
func steering(scores []float64, dormant []bool) []float64 {
	var sum, count float64
	for x := 1; x < len(scores); x++ {
		if dormant == nil || !dormant[x] {
			sum, count = sum+scores[x], count+1
		}
	}
	if sum == 0 {
		return nil
	}
	factors := make([]float64, len(scores))
	for x, score := range scores {
		factors[x] = hunchShare*score/sum + (1-hunchShare)/count
	}
	return factors
}

func (s *session) finish(r Result) Result {
	r.Probes = s.probes
	if r.Outcome == record.Range {
		r.Stopped = s.stopped
		if r.Stopped == nil {
			r.Stopped = s.outage
		}
	}
	return r
}
