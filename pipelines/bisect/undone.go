package bisect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"faultline/internal/record"
	"faultline/pipelines/internal/suspect"
)

// undoings checks that a blamed commit's change still stands at the newer end. Where a later commit mended it, the
// search goes on from there.
func (c changeCheck) undoings(ctx context.Context) revision {
	undoings, leftOut, unread := c.blame.Undoings(ctx)
	var untested []string
	for _, u := range undoings {
		r, tested, err := c.followUndoing(ctx, u)
		if err != nil {
			return c.unconfirmed(ctx, err)
		}
		if r != nil {
			return *r
		}
		if !tested && u.Restores {
			untested = append(untested, u.Commit)
		}
	}
	if ctx.Err() != nil {
		return c.unconfirmed(ctx, ctx.Err())
	}
	b := c.blame
	if untested != nil {
		b.Move = b.Unconfirmed(ctx)
		b.Notes = append(b.Notes, fmt.Sprintf("the search ended at %.12s, but %.12s undoes that change and cannot be tested", c.blame.Commit, untested[0]))
	}
	if unread != nil {
		b.Notes = append(b.Notes, fmt.Sprintf("it was not checked whether a later commit undid %.12s: %v", c.blame.Commit, unread))
	}
	if leftOut > 0 {
		b.Notes = append(b.Notes, fmt.Sprintf("of the %d later commits that change lines of %.12s, only the %d likeliest to undo it were probed",
			len(undoings)+leftOut, c.blame.Commit, len(undoings)))
	}
	return stands(b)
}

// unconfirmed is the revision of a commit whose check was cut short.
func (c changeCheck) unconfirmed(ctx context.Context, why error) revision {
	b := c.blame
	b.Move = b.Unconfirmed(ctx)
	r := stands(b)
	r.stopped = why
	return r
}

// followUndoing returns what is to blame instead if an undoing mended the failure, and otherwise nil. It reports whether
// a probe could tell.
func (c changeCheck) followUndoing(ctx context.Context, u suspect.Undoing) (r *revision, tested bool, err error) {
	// A release needs no build of the upstream.
	r, _, err = c.searchStretch(ctx, u.Releases())
	if r != nil || err != nil {
		return r, true, err
	}
	r, tested, err = c.searchStretch(ctx, u.After())
	if err != nil {
		return nil, false, err
	}
	// An undoing that still fails may have mended one break after another began. One that passes leaves out the branches
	// that lack it. Both are settled by applying it to the commits before it.
	mayOverlap := r == nil && u.Restores
	mayBeHidden := r != nil && r.isRange() && u.HasBranches()
	if !mayOverlap && !mayBeHidden {
		return r, tested, nil
	}
	stretch, err := u.Applied(ctx)
	if err != nil { // it tells no more than one that conflicts
		return r, tested, ctx.Err()
	}
	applied, appliedTested, err := c.searchStretch(ctx, stretch)
	return cmp.Or(applied, r), tested || appliedTested, err
}

func (r revision) isRange() bool {
	return r.stopped == nil && slices.ContainsFunc(r.blamed, func(b suspect.Blame) bool { return !b.Pinpointed() })
}

// searchStretch searches a stretch if its oldest step lacks the change, and otherwise returns nil. It reports whether that
// step could be tested.
func (c changeCheck) searchStretch(ctx context.Context, s *suspect.Stretch) (r *revision, tested bool, err error) {
	if s == nil {
		return nil, false, nil
	}
	side, err := c.sideOf(ctx, s.Oldest, 1)
	if side != lacksChange || err != nil {
		return nil, side == hasChange, err
	}
	noneHasIt := record.NotReproduced
	if c.blame.Fix {
		noneHasIt = record.BaselineFails
	}
	if len(s.Suspect.Steps()) == 1 {
		return &revision{outcome: noneHasIt}, true, nil
	}
	set := c.set.Inside(c.blame, []suspect.Suspect{s.Suspect})
	found, blamed, err := c.driver.find(ctx, set, c.confidence)
	_, isHistory := set.History()
	switch {
	case err != nil || len(blamed) == 0 && found.Stopped != nil:
		return nil, true, cmp.Or(err, found.Stopped)
	case isHistory && found.Outcome == noneHasIt:
		return &revision{outcome: noneHasIt}, true, nil
	case len(blamed) == 0 && c.knownSide(s.Oldest, 1) == hasChange: // the failure is flaky, and spared the first probe
		return nil, true, nil
	case len(blamed) == 0: // nothing else was found, but the blamed commit was mended all the same
		b := c.blame
		b.Move = b.Unconfirmed(ctx)
		blamed = []suspect.Blame{b}
	}
	for i := range blamed {
		blamed[i].Notes = slices.Concat([]string{s.Note}, blamed[i].Notes)
	}
	return &revision{blamed: blamed, confidence: found.Confidence, stopped: found.Stopped}, true, nil
}
