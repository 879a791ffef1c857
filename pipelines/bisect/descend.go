package bisect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/pipelines/internal/suspect"
)

// A guilty change may only have moved something else, so the bisect goes on below it:
//
//	git:tools 83ff6f1       the first bad commit of a fetched branch
//	└ git:lib f53e725       with tools at 83ff6f1, the first bad commit of those that its pin moved over
//	  └ pypi:numpy 2.0.0    with both as above, the first bad release of those that lib's requirement moved over
//
// Each level takes back, on the bad side of the level above, what that one brought along. If that does not mend the
// failure, the level above is to blame by itself. Whatever a level comes to, those above it stand.

// level is a blamed change, with those inside it that are to blame.
type level struct {
	suspect.Blame
	above  []suspect.Blame // from the outermost on
	inside []*level
}

// move returns the change with all that is known below it.
func (l *level) move() conclude.Move {
	m := l.Move
	for _, inner := range l.inside {
		m.Inside = append(m.Inside, inner.move())
	}
	return m
}

// descent is the searches below the culprits of one bisect.
type descent struct {
	*driver
	c      *suspect.Case
	target float64 // the confidence that is asked for
	// store writes down what is known so far.
	store func()

	culprits   []*level // the outermost levels
	confidence float64  // that all levels so far are right
	stopped    error    // why a level is unfinished
}

func (d *descent) moves() (moves []conclude.Move) {
	for _, l := range d.culprits {
		moves = append(moves, l.move())
	}
	return moves
}

// descend follows a change down as far as it leads.
func (d *descent) descend(ctx context.Context, l *level) {
	l.Blame = l.WithSource(ctx)
	if !l.Pinpointed() || l.Tied || l.Skew {
		return
	}
	brought := d.c.Brought(ctx, l.Blame, l.above)
	l.Changes = append(l.Changes, brought.Changes...)
	if len(brought.Suspects) > 0 && d.stopped == nil {
		d.store()
		if err := d.searchBelow(ctx, l, brought); err != nil {
			d.stopped = err
			l.Notes = append(l.Notes, fmt.Sprintf("what moved with %s was not searched to the end", l.Axis))
		}
	}
	if len(l.inside) == 0 {
		l.Notes = append(l.Notes, brought.Unfollowed...)
	}
	for _, inner := range l.inside {
		d.descend(ctx, inner)
	}
}

// searchBelow gives a level those of the changes that it brought along that are to blame.
func (d *descent) searchBelow(ctx context.Context, l *level, brought suspect.Brought) error {
	suspects, err := d.withoutFollowers(ctx, l.Blame, brought)
	if err != nil {
		return err
	}
	set := l.Set.Inside(l.Blame, suspects)
	// Mostly the change is to blame by itself, which one probe shows.
	good, err := d.firstProbe(ctx, set.GoodEnd())
	if err != nil || isBad(good) {
		return err
	}
	if isGood(good) || mayPassInPart(good, suspects) {
		if err := d.searchSet(ctx, l, set); err != nil {
			return err
		}
	}
	if len(l.inside) == 0 && !isGood(good) && slices.ContainsFunc(suspects, suspect.IsPin) {
		l.Notes = append(l.Notes, fmt.Sprintf("it is not known whether the pins that %s moves are to blame, since they could not be taken back: %s", l.Axis, good.Reason))
	}
	return nil
}

// mayPassInPart reports whether a search is worth it, although the probe that takes back all suspects is untestable.
// A refusal may be of an innocent one. A change may need a part of what its pin moved over, and build with the rest.
func mayPassInPart(all record.Probe, suspects []suspect.Suspect) bool {
	if len(all.Refused) > 0 {
		return len(suspects) > 1
	}
	return slices.ContainsFunc(suspects, suspect.IsPin)
}

// withoutFollowers leaves out the suspects that another of them moves, which belong to a level further down. A probe
// that takes back one pin alone shows what goes back with it.
func (d *descent) withoutFollowers(ctx context.Context, b suspect.Blame, brought suspect.Brought) ([]suspect.Suspect, error) {
	left := slices.Clone(brought.Suspects)
	pins := slices.DeleteFunc(slices.Clone(left), func(s suspect.Suspect) bool { return !suspect.IsPin(s) })
	isDirect := brought.IsDirect
	direct := slices.DeleteFunc(slices.Clone(pins), func(s suspect.Suspect) bool { return !isDirect(s) })
	for _, pin := range slices.Concat(direct, slices.DeleteFunc(pins, isDirect)) {
		mayFollow := func(s suspect.Suspect) bool { return s != pin && !isDirect(s) }
		if !slices.Contains(left, pin) || !slices.ContainsFunc(left, mayFollow) {
			continue
		}
		alone := b.Set.Inside(b, []suspect.Suspect{pin}).GoodEnd()
		if _, err := d.firstProbe(ctx, alone); err != nil {
			return nil, err
		}
		left = slices.DeleteFunc(left, func(s suspect.Suspect) bool { return s != pin && brought.Follows(s, alone) })
	}
	return left, nil
}

// share returns the confidence for one more search. It takes half of the error that is still allowed.
func (d *descent) share() float64 {
	return 1 - max((d.confidence-d.target)/2, leastShare*(1-d.target))
}

func (d *descent) searchSet(ctx context.Context, l *level, set *suspect.Set) error {
	found, blamed, err := d.find(ctx, set, d.share())
	if err = cmp.Or(err, found.Stopped); err != nil {
		return err
	}
	isUnsure := func(b suspect.Blame) bool { return b.Tied || !b.Pinpointed() && b.Kind != record.PinChange }
	if found.Outcome != record.Found || slices.ContainsFunc(blamed, isUnsure) {
		return nil
	}
	d.confidence = max(0, d.confidence-(1-found.Confidence))
	for _, b := range blamed {
		b.Culprit.Unconfirmed = !d.hasPassed(b)
		if b, err = d.narrowOnGoodSide(ctx, l.Blame, b); err != nil {
			d.stopped = err
		}
		l.inside = append(l.inside, &level{Blame: b, above: append(slices.Clip(l.above), l.Blame)})
	}
	return nil
}

// hasPassed reports whether a probe has shown that taking a change back mends the failure.
func (d *descent) hasPassed(b suspect.Blame) bool {
	return slices.ContainsFunc(d.log.ownWith(b.Set.Values(b.Passing)), isGood)
}

// narrowOnGoodSide searches a pin again with the outer change taken back, if some of its commits cannot be built with
// that change. That is so when the outer commit adapts to one of them.
func (d *descent) narrowOnGoodSide(ctx context.Context, outer, inner suspect.Blame) (suspect.Blame, error) {
	if inner.Pinpointed() || len(inner.Between) < 2 {
		return inner, nil
	}
	pin, ok := d.c.OnGoodSide(ctx, outer, inner)
	if !ok {
		return inner, nil
	}
	r := d.refine(ctx, pin.Set, pin, d.share())
	again := r.blamed[0]
	if r.stopped != nil || again.Commit == "" || !slices.Contains(inner.Between, again.Commit) {
		inner.Notes = append(inner.Notes, fmt.Sprintf("some commits of %s could not be tested with %s on either side of its change", inner.Axis, outer.Axis))
		return inner, r.stopped
	}
	d.confidence = max(0, d.confidence-r.doubt)
	again.Notes = append(again.Notes, fmt.Sprintf("the commits of %s were tested with %s on its good side, since some do not build on the bad", inner.Axis, outer.Axis))
	return again, nil
}
