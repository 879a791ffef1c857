package bisect

import (
	"cmp"
	"context"
	"slices"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/pipelines/internal/suspect"
)

const (
	// outerShare is the part of the allowed error that a search may use, if a search inside its culprit may follow.
	outerShare = 0.8
	// leastShare is the part that an inner search gets even if none is left, so that it comes to an end.
	leastShare = 0.01
)

// find searches a set, checks each change that it blames, and goes on inside it as deep as the suspects lead. The
// result is that of the set's own search, with the Confidence and the Stopped of all.
func (d *driver) find(ctx context.Context, set *suspect.Set, confidence float64) (search.Result, []suspect.Blame, error) {
	if set.HasCoarse() {
		if found, blamed, sure := d.findInside(ctx, set, confidence); sure {
			return found, blamed, nil
		}
	}
	own := confidence
	if set.Refinable() {
		own = 1 - outerShare*(1-confidence)
	}
	found, err := d.search(ctx, set, search.Options{Confidence: own})
	if err != nil {
		return found, nil, err
	}
	found, blamed := d.recheckAll(ctx, set, found, own)
	var innermost []suspect.Blame
	for i, b := range blamed {
		if !isSettled(found, b) || !b.Suspect.Refines(b.Culprit) {
			innermost = append(innermost, b)
			continue
		}
		// The error that is still allowed is shared among the changes that are left.
		share := (found.Confidence - confidence) / float64(len(blamed)-i)
		inside := d.refine(ctx, set, b, 1-max(share, leastShare*(1-confidence)))
		innermost = append(innermost, inside.blamed...)
		found.Confidence = max(0, found.Confidence-inside.doubt)
		found.Stopped = inside.stopped
	}
	return found, innermost, nil
}

// findInside is a cheaper find for when the culprit is a package. The search of its releases ends with two probes that
// differ in that package alone, and confirms them. That proves it guilty however it came under suspicion, so the searches
// around that one need only point the way. If they point wrongly, it reports false, and their probes are not lost.
func (d *driver) findInside(ctx context.Context, set *suspect.Set, confidence float64) (search.Result, []suspect.Blame, bool) {
	found, err := d.search(ctx, set, search.Options{Confidence: confidence, Provisional: true})
	blamed := set.Blame(ctx, found)
	// If the one suspect's good side cannot be tested, a later release may still pass.
	if found.Outcome == record.Range && found.Stopped == nil && len(blamed) == 1 && len(set.Space().Sizes) == 1 {
		found.Outcome = record.Found
		found.Mended = true
	}
	needsProof := func(b suspect.Blame) bool { return !b.Coarse || !isSettled(found, b) }
	if err != nil || len(blamed) == 0 || slices.ContainsFunc(blamed, needsProof) {
		return found, nil, false
	}
	var innermost []suspect.Blame
	found.Confidence = 1
	for _, b := range blamed {
		inside := d.refine(ctx, set, b, 1-(1-confidence)/float64(len(blamed)))
		if slices.ContainsFunc(inside.blamed, func(inner suspect.Blame) bool { return inner.Coarse && inner.GaveUp != "" }) {
			return found, nil, false
		}
		innermost = append(innermost, inside.blamed...)
		found.Confidence = max(0, found.Confidence-inside.doubt)
		found.Stopped = cmp.Or(found.Stopped, inside.stopped)
	}
	return found, innermost, true
}

// isSettled reports whether a search is sure of a change by itself, and nothing has yet given up on looking closer.
func isSettled(found search.Result, b suspect.Blame) bool {
	if found.Outcome != record.Found || found.Stopped != nil {
		return false
	}
	return (b.Pinpointed() || b.Coarse) && !b.Tied && b.GaveUp == ""
}

// refinement is what a search inside one change showed.
type refinement struct {
	blamed  []suspect.Blame // in place of the change
	doubt   float64         // the chance that this search is wrong
	stopped error
}

// refine searches inside one change. If that tells no more, the change stands, with the reason.
func (d *driver) refine(ctx context.Context, set *suspect.Set, b suspect.Blame, confidence float64) refinement {
	suspects, err := b.Suspect.Refine(ctx, b.Move)
	if ctx.Err() != nil {
		return refinement{blamed: []suspect.Blame{b}, stopped: ctx.Err()}
	}
	if err != nil {
		b.GaveUp = err.Error()
		b.Retry = !suspect.IsLasting(b, err)
		d.log.Depth = string(matrix.ToReleases) // so that the next bisect tries again
		return refinement{blamed: []suspect.Blame{b}}
	}
	if len(suspects) == 0 {
		b.GaveUp = "nothing that can be held moved inside it"
		return refinement{blamed: []suspect.Blame{b}}
	}
	inner := set.Inside(b, suspects)
	found, blamed, err := d.find(ctx, inner, confidence)
	if history, ok := inner.History(); ok {
		if deadEnd := history.DeadEnd(ctx, found, d.log.Result.Trail); deadEnd != nil {
			b.Move = *deadEnd
		}
	}
	switch {
	case err != nil:
		b.GaveUp = err.Error()
	case b.GaveUp != "":
	case len(blamed) == 0:
		b.GaveUp = "nothing that moved inside it explains the failure"
	default:
		return refinement{blamed, 1 - found.Confidence, found.Stopped}
	}
	if found.Stopped != nil {
		b.Notes = append(b.Notes, found.Stopped.Error())
		d.log.Depth = string(matrix.ToReleases)
	}
	return refinement{blamed: []suspect.Blame{b}}
}
