package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/internal/version"
	"faultline/pipelines/internal/suspect"
)

// A release line is the releases with the same first two numbers. A change in a patch release is often a backport, so
// another line may have it from the middle on too. One probe tells whether a line is worth a search:
//
//	3.3.0 … 3.3.4      3.4.0 … 3.4.2 … 3.4.4      3.5.0 … 3.5.3
//	        ✓                  blamed  ✗          ✓
//	an older line:             its own line:      a newer line:
//	has its last the change?   does it last?      does its first lack it?
//
// A turn is a release that has the change, after one that lacks it. The oldest turn is the culprit, and the others are
// its AlsoFirstBad. A turn whose line ends without the change is a break that was mended, and does not count.

const (
	// maxLines is how many lines on each side of the blamed one are looked at.
	maxLines = 16
	// maxEdgeTries is how many releases are tried at one end of a line, while they cannot be tested.
	maxEdgeTries = 3
	// passesToAcquit is how often a release must pass before the turn that a search has confirmed is given up for it.
	passesToAcquit = 3
)

// errNoTurn ends a scan that has found the blamed turn mended, and no other in its place.
var errNoTurn = errors.New("no later turn was found")

// releaseLine is the indexes of a line's first and last release between the ends.
type releaseLine struct{ first, last int }

func splitLines(names []string) (lines []releaseLine) {
	for i, name := range names {
		if i == 0 || version.Series(name, 2) != version.Series(names[i-1], 2) {
			lines = append(lines, releaseLine{first: i})
		}
		lines[len(lines)-1].last = i
	}
	return lines
}

// turn is a change between two releases, with the confidence of the search that found it.
type turn struct {
	suspect.Blame
	confidence float64
}

// lineScan is one look at the lines around a blamed release.
type lineScan struct {
	changeCheck
	releases suspect.Releases
	turns    []turn // oldest first
	notes    []string
}

// releaseLines looks for other turns than the blamed one.
func (c changeCheck) releaseLines(ctx context.Context, releases suspect.Releases) revision {
	s := &lineScan{changeCheck: c, releases: releases}
	err := s.scan(ctx)
	if err != nil || len(s.turns) == 0 {
		b := c.blame
		b.Exact = false
		b.Notes = append(b.Notes, s.notes...)
		r := stands(b)
		if !errors.Is(err, errNoTurn) {
			r.stopped = err
		}
		return r
	}
	b := s.turns[0].Blame
	b.Suspect = c.blame.Suspect
	b.Notes = append(b.Notes, s.notes...)
	for _, other := range s.turns[1:] {
		b.AlsoFirstBad = append(b.AlsoFirstBad, other.FirstBad)
	}
	return revision{blamed: []suspect.Blame{b}, confidence: s.turns[0].confidence}
}

// indexOf returns the index of the newer side of a turn.
func (s *lineScan) indexOf(b suspect.Blame) int {
	return max(slices.Index(s.releases.Names, b.LastGood), slices.Index(s.releases.Names, b.FirstBad))
}

func (s *lineScan) scan(ctx context.Context) error {
	blamed := turn{s.blame, 1}
	lines := splitLines(s.releases.Names)
	for !s.mayBeBackport(lines, s.indexOf(blamed.Blame)) {
		next, err := s.afterKnownMend(ctx, blamed)
		if err != nil {
			return err
		}
		if next == nil {
			s.turns = []turn{blamed}
			return nil
		}
		blamed = *next
	}
	at := s.indexOf(blamed.Blame)
	own := slices.IndexFunc(lines, func(l releaseLine) bool { return at <= l.last })
	older := lines[max(0, own-maxLines):own]
	newer := lines[own+1 : min(len(lines), own+1+maxLines)]
	if unseen := len(lines) - 1 - len(older) - len(newer); unseen > 0 {
		s.note("%d more release lines of %s were not checked for the change", unseen, s.blame.Axis)
	}
	for _, line := range older {
		if err := s.scanOlder(ctx, line); err != nil {
			return err
		}
	}
	lacking, err := s.scanOwn(ctx, blamed, lines[own])
	if err != nil {
		return err
	}
	return s.scanNewer(ctx, newer, lacking)
}

// mayBeBackport reports whether there are other lines, and a turn is a patch release or an older line is known to end
// with the change.
func (s *lineScan) mayBeBackport(lines []releaseLine, at int) bool {
	names := s.releases.Names
	sameLine := version.Series(names[at-1], 2) == version.Series(names[at], 2)
	if len(lines) > 1 && sameLine && isReleased(names[at-1]) {
		return true
	}
	return slices.ContainsFunc(lines, func(l releaseLine) bool {
		return l.first < l.last && l.last < at && s.known(l.last) == hasChange
	})
}

// isReleased tells a release from its candidates and nightly builds, between which nothing is backported.
func isReleased(name string) bool {
	_, _, isBuild := version.SnapshotBuild(name)
	return !isBuild && !version.IsPrerelease(name)
}

func (s *lineScan) known(i int) side {
	return s.knownSide(s.releases.Names[i], passesNeeded(s.driver.log.Result.Trail))
}

// afterKnownMend returns the turn after the newest release that is known to lack the change, if that release is newer
// than the blamed turn. Otherwise it returns nil, and has run no probe.
func (s *lineScan) afterKnownMend(ctx context.Context, blamed turn) (*turn, error) {
	newest := len(s.releases.Names) - 1
	for i := newest - 1; i > s.indexOf(blamed.Blame); i-- {
		if s.known(i) != lacksChange {
			continue
		}
		next, err := s.search(ctx, i, newest)
		if err != nil || s.known(i) == hasChange { // a flaky failure had spared it
			return nil, err
		}
		s.noteMended(blamed, i)
		if next == nil {
			return nil, errNoTurn
		}
		return next, nil
	}
	return nil, nil
}

// scanOlder adds the turn of a line that ends with the change and begins without it.
func (s *lineScan) scanOlder(ctx context.Context, line releaseLine) error {
	if line.first == line.last {
		return nil
	}
	last, side, err := s.edge(ctx, line.last, line.first, 1)
	if side != hasChange || err != nil {
		return err
	}
	first, side, err := s.edge(ctx, line.first, last, 1)
	if side != lacksChange || err != nil {
		return err
	}
	return s.addTurn(ctx, first, last)
}

// noRelease is the index of none.
const noRelease = -1

// scanOwn adds the blamed turn if its line ends with the change. Otherwise it returns the release that ends the line.
func (s *lineScan) scanOwn(ctx context.Context, blamed turn, line releaseLine) (lacking int, err error) {
	last, side, err := s.edge(ctx, line.last, s.indexOf(blamed.Blame), passesToAcquit)
	if side == lacksChange {
		s.noteMended(blamed, last)
		return last, err
	}
	s.turns = append(s.turns, blamed)
	return noRelease, err
}

// scanNewer adds the turns of the newer lines. It is given the release before them, if that lacks the change.
func (s *lineScan) scanNewer(ctx context.Context, lines []releaseLine, lacking int) error {
	for _, line := range lines {
		for _, ends := range [][2]int{{line.first, line.last}, {line.last, line.first}} {
			at, side, err := s.edge(ctx, ends[0], ends[1], 1)
			if err == nil && side == hasChange && lacking != noRelease {
				err = s.addTurn(ctx, lacking, at)
			}
			if err != nil {
				return err
			}
			if side == hasChange { // and so, it is taken, has the rest of the line
				lacking = noRelease
				break
			}
			if side == lacksChange {
				lacking = at
			}
		}
	}
	if newest := len(s.releases.Names) - 1; lacking != noRelease && lacking < newest {
		return s.addTurn(ctx, lacking, newest)
	}
	return nil
}

// edge returns the first release from one index towards another that can be tested, and its side.
func (s *lineScan) edge(ctx context.Context, from, towards, passes int) (int, side, error) {
	at := from
	for range maxEdgeTries {
		side, err := s.sideOf(ctx, s.releases.Names[at], passes)
		if side != unknownSide || err != nil {
			return at, side, err
		}
		if at == towards {
			break
		}
		at += cmp.Compare(towards, at)
	}
	s.note("%s %s could not be tested, so its release line was not checked for the change", s.blame.Axis, s.releases.Names[from])
	return from, unknownSide, nil
}

func (s *lineScan) addTurn(ctx context.Context, lacking, having int) error {
	found, err := s.search(ctx, lacking, having)
	switch {
	case found == nil:
	case found.Pinpointed() || len(s.turns) == 0:
		s.turns = append(s.turns, *found)
	default:
		s.note("%s has the change between %s and %s too, where releases cannot be tested", s.blame.Axis, found.LastGood, found.FirstBad)
	}
	return err
}

// search returns the turn between two releases, or nil if it finds none.
func (s *lineScan) search(ctx context.Context, older, newer int) (*turn, error) {
	set := s.set.Inside(s.blame, []suspect.Suspect{s.releases.Between(older, newer)})
	found, err := s.driver.search(ctx, set, search.Options{Confidence: s.confidence})
	if errors.Is(found.Stopped, search.ErrBadEnd) { // only a matrix run could test it
		return nil, nil
	}
	err = cmp.Or(err, found.Stopped)
	hasTurn := found.Outcome == record.Found || found.Outcome == record.Range
	if err != nil || !hasTurn || len(found.Culprits) == 0 {
		return nil, err
	}
	return &turn{set.Blame(ctx, found)[0], found.Confidence}, nil
}

func (s *lineScan) noteMended(mended turn, by int) {
	names := s.releases.Names
	if s.blame.Fix {
		s.note("%s %s passes too, but %s fails again", s.blame.Axis, mended.LastGood, names[by])
	} else {
		s.note("%s %s has the same failure, but %s passes again", s.blame.Axis, mended.FirstBad, names[by])
	}
}

func (s *lineScan) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}
