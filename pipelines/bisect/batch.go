package bisect

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"faultline/internal/record"
)

// maxNewBisects bounds what one call spends on a night when everything breaks. The other causes wait their turn.
const maxNewBisects = 50

// batch is the bisects of one call of Failures. It works in rounds, with one bisect of each cause in a round, since
// only a bisect's result tells which of the cause's cells still need one.
type batch struct {
	*Bisector
	reader answerReader
	ends   *endFinder
	begun  int
	errs   []error
}

// progress is how far a batch has got with one cause.
type progress struct {
	*answers
	made     map[string]record.Bisect // by key
	keys     []string                 // of made, in order
	endless  *record.Cell             // one that has no good end
	deferred bool                     // it is left to a later run
}

// run bisects until no cause has a bisect due, or the time is up.
func (b *batch) run(ctx context.Context, causes []*progress) {
	for len(causes) > 0 {
		var requests []request
		var active []*progress
		for _, p := range causes {
			if req, found := b.next(p); found {
				requests = append(requests, req)
				active = append(active, p)
			}
		}
		for i, result := range b.bisectAll(ctx, requests) {
			p := active[i]
			p.made[requests[i].key] = result
			p.keys = append(p.keys, requests[i].key)
			p.answers = b.reader.read(p.cause)
		}
		isLate := hasPassed(b.deadline)
		if isLate || ctx.Err() != nil {
			return
		}
		causes = active
	}
}

// next returns the cause's next bisect, if one is due and can start.
func (b *batch) next(p *progress) (request, bool) {
	p.endless = nil
	for _, t := range p.tasks(b.isAnsweredBy) {
		if slices.Contains(p.keys, t.key) {
			continue
		}
		if b.begun == maxNewBisects {
			p.deferred = true
			break
		}
		if req, found := b.requestFor(t, p.answers, b.ends); found {
			b.begun++
			return req, true
		}
		p.endless = &t.cells[0]
	}
	return request{}, false
}

func (b *batch) bisectAll(ctx context.Context, requests []request) []record.Bisect {
	results := make([]record.Bisect, len(requests))
	errs := make([]error, len(requests))
	var running errgroup.Group
	running.SetLimit(b.runner.Jobs)
	for _, group := range byEnds(requests) {
		running.Go(func() error {
			shared := newSharedProbes(requests, group)
			for _, i := range group {
				req := requests[i]
				if len(group) > 1 {
					req.shared = shared.borrower()
				}
				results[i], errs[i] = b.bisect(ctx, req)
				results[i] = asCause(results[i], req.cause)
			}
			return nil
		})
	}
	_ = running.Wait()
	b.errs = append(b.errs, errs...)
	return results
}

// byEnds groups the indexes of the requests that search between the same two results.
func byEnds(requests []request) (groups [][]int) {
	index := map[[4]string]int{}
	for i, req := range requests {
		ends := [4]string{req.good.ID, req.good.Run, req.bad.ID, req.bad.Run}
		g, seen := index[ends]
		if !seen {
			g = len(groups)
			index[ends] = g
			groups = append(groups, nil)
		}
		groups[g] = append(groups[g], i)
	}
	return groups
}

// report returns the cause's answers, and any other bisect that the batch made: it may not have been stored, or
// have found a culprit that none of today's cells has.
func (p *progress) report() []record.Bisect {
	reported := map[string]bool{}
	results := p.results(func(a *answer) record.Bisect {
		reported[a.key] = len(a.cells)+len(a.lapsed) > 0
		result, isMade := p.made[a.key]
		if !isMade {
			result = a.stored.Result
			result.Cached = true
		}
		return result
	})
	for _, key := range p.keys {
		if !reported[key] {
			result := p.made[key]
			result.Cells = []string{result.Cell}
			results = append(results, result)
		}
	}
	return results
}

// noteSkipped says which causes were not bisected, and why.
func (b *batch) noteSkipped(causes []*progress) {
	const maxNotes = 10
	note := func(format string, args ...any) {
		b.runner.Machine().Emit(record.Event{Kind: record.EventNote, Text: fmt.Sprintf(format, args...)})
	}
	var endless, deferred int
	for _, p := range causes {
		if p.deferred {
			deferred++
		}
		if p.endless == nil {
			continue
		}
		endless++
		if endless <= maxNotes {
			note("%s: its %s is not bisected, since no cell is known to pass; name one with bisect --good", p.endless.Example, describe(p.endless.Failure))
		}
	}
	if endless > maxNotes {
		note("%d more causes are not bisected for the same reason", endless-maxNotes)
	}
	if deferred > 0 {
		note("%d more causes are left to later runs", deferred)
	}
}

func describe(f *record.Failure) string {
	if f.InTest {
		return fmt.Sprintf("%s in %s", f.Kind, f.Test)
	}
	return string(f.Kind)
}
