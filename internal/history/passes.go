package history

import (
	"cmp"
	"slices"

	"faultline/internal/record"
)

// A cell in which one test always fails is never green, so a second break needs another good end: the last run in
// which the test that broke had passed. Such runs are kept for as long as that failure lasts.

// keptPasses bounds how many they are, for one cell.
const keptPasses = 8

// LastPassed returns the cell as it ran when it was last free of the failure, which has its trend.
func (h *History) LastPassed(cellID string, f *record.Failure) (record.Cell, bool) {
	all := h.track(cellID).snapshots()
	if i := slices.IndexFunc(all, func(s *snapshot) bool { return s.Cell.Run == f.LastPassed }); i >= 0 && f.LastPassed != "" {
		return all[i].Cell, true
	}
	green, found := h.LastGreen(cellID)
	return green, found && green.Results().Passed(f)
}

// PassesBefore counts the runs in a row in which a cell passed before one of its results. A nil failure stands for
// any. If the cell has had the failure before, the runs without it prove nothing, and none is counted.
func (h *History) PassesBefore(c *record.Cell, f *record.Failure) int {
	timeline := h.track(c.ID).Timeline
	end := slices.IndexFunc(timeline, func(e entry) bool { return e.Run == c.Run })
	isSought := func(m mark) bool { return f == nil || slices.Contains(keysOf(f), m.key()) }
	passes := 0
	for _, e := range timeline[:max(end, 0)] {
		switch {
		case !tested(e.Status):
		case slices.ContainsFunc(e.marks(), isSought):
			return 0
		case e.Status.Fails() && slices.ContainsFunc(e.marks(), isStep): // the test may not have run
			passes = 0
		default:
			passes++
		}
	}
	return passes
}

// snapshots returns all the cell's results that are kept in full, the newest first.
func (t *track) snapshots() []*snapshot {
	all := append([]*snapshot{t.Latest, t.Green}, t.Passes...)
	all = slices.DeleteFunc(all, func(s *snapshot) bool { return s == nil })
	slices.SortStableFunc(all, func(a, b *snapshot) int { return cmp.Compare(b.At, a.At) })
	return all
}

// follows reports whether the arriving result comes after s.
func (a *arrival) follows(s *snapshot) bool {
	return s != nil && s.At <= a.entry.At && s.Cell.Run != a.entry.Run
}

// setLastPassed finds for each failure that begins now the last run that was free of it.
func (a *arrival) setLastPassed() {
	now := a.cell.Results()
	for _, s := range a.track.snapshots() {
		// A cell that needed a retry may have had the failure already.
		if !a.follows(s) || s.Cell.Status == record.Flaky && !isGreen(&s.Cell) {
			continue
		}
		then := s.Cell.Results()
		// If a test that failed then passes now, it may only have kept the step from getting this far.
		onlySameTests := then.OnlyTestsFailed() && !slices.ContainsFunc(s.Cell.Failures, func(f record.Failure) bool { return now.Passed(&f) })
		for i := range a.failures {
			f := &a.failures[i]
			if f.LastPassed == "" && a.previous[i] == nil && (then.Passed(f) || !f.InTest && onlySameTests) {
				f.LastPassed = s.Cell.Run
			}
		}
	}
}

// keepPasses returns those of a cell's earlier results that an open failure refers to, and the last in which the
// tests ran to their end.
func (t *track) keepPasses(earlier []*snapshot) []*snapshot {
	wanted := map[string]bool{}
	for _, m := range lastTested(t.Timeline).Failures {
		wanted[m.LastPassed] = true
	}
	hasWhole := t.Latest.Cell.Results().OnlyTestsFailed()
	var kept []*snapshot
	for _, s := range earlier {
		isWhole := s.Cell.Results().OnlyTestsFailed()
		isNeeded := wanted[s.Cell.Run] || isWhole && !hasWhole
		hasWhole = hasWhole || isWhole
		if isNeeded && s != t.Green && s.Cell.Run != t.Latest.Cell.Run && len(kept) < keptPasses {
			kept = append(kept, s)
		}
	}
	return kept
}

// lost compares the tests that ran with those of the last run that did not gate.
func (a *arrival) lost() *record.Lost {
	const shown = 5
	now := a.cell
	all := a.track.snapshots()
	i := slices.IndexFunc(all, func(s *snapshot) bool {
		return a.follows(s) && (isGreen(&s.Cell) || s.Cell.Status == record.Allowed)
	})
	if i < 0 || !tested(now.Status) || now.Tests == nil {
		return nil
	}
	then := &all[i].Cell
	if then.Tests == nil || !isMany(then.Tests.Run-now.Tests.Run, then.Tests.Run) {
		return nil
	}
	results := now.Results()
	if !results.OnlyTestsFailed() {
		return nil // the failure says why
	}
	lost := &record.Lost{Since: then.Run, Before: then.Tests.Run, Now: now.Tests.Run}
	for _, id := range then.Tests.Passed.IDs() {
		test := record.Failure{Test: id, InTest: true, Stage: now.Tests.Stage}
		if len(lost.Tests) < shown && !results.Passed(&test) && !results.Failed(id) {
			lost.Tests = append(lost.Tests, id)
		}
	}
	return lost
}

// isMany reports whether more tests are gone than a clean-up would remove: half of any suite, or a tenth of a large one.
func isMany(lost, of int) bool {
	return lost > 0 && (2*lost >= of || lost >= 5 && 10*lost >= of)
}
