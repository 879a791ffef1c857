package bisect

import (
	"cmp"
	"iter"
	"slices"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/search"
)

// A good end is the better, the closer it is in time.
const (
	ownLastGreen = iota
	inSameRun
	inEarlierRun
)

// maxBadEnds bounds how many of the failing cells are compared with every known cell.
const maxBadEnds = 100

// start is two cells between which a bisect could search. The bad one has only the failure that is sought.
type start struct {
	good  *record.Cell
	bad   record.Cell
	rank  int
	holds func() bool // the good one is free of that failure; finding out may unpack its tests' names
}

// An endFinder looks for good ends among the results of earlier runs.
type endFinder struct {
	past    Past
	known   []record.Cell
	results map[*record.Cell]*record.Results
}

func newEndFinder(past Past) *endFinder {
	return &endFinder{past: past, known: past.cells(), results: map[*record.Cell]*record.Results{}}
}

// isFree reports whether one of the known cells shows that the failure is absent.
func (e *endFinder) isFree(good *record.Cell, f *record.Failure) bool {
	if e.results[good] == nil {
		e.results[good] = good.Results()
	}
	return (good.Status == record.Built || isEvidence(good, f)) && e.results[good].Passed(f)
}

// badEnd leaves a cell one failure to seek. A test that has just begun to fail is the surest to fail of this cause.
func badEnd(c record.Cell) record.Cell {
	i := slices.IndexFunc(c.Failures, func(f record.Failure) bool {
		return f.LastPassed != "" && f.Trend != record.TrendOngoing && !f.Flaky
	})
	c.SetFailures([]record.Failure{c.Failures[max(0, i)]})
	return c
}

// starts yields the pairs of ends for a cause that several cells may show, those of rank ownLastGreen first.
func (e *endFinder) starts(cause []record.Cell) iter.Seq[start] {
	return func(yield func(start) bool) {
		for _, c := range cause {
			bad := badEnd(c)
			green, ok := e.past.History.LastPassed(bad.ID, bad.Failure)
			if ok && !yield(start{&green, bad, ownLastGreen, func() bool { return true }}) {
				return
			}
		}
		for _, c := range cause[:min(len(cause), maxBadEnds)] {
			bad := badEnd(c)
			for i := range e.known {
				s, ok := e.startFrom(&e.known[i], bad)
				if ok && !yield(s) {
					return
				}
			}
		}
	}
}

// anyStart returns one of the cells that has a good end, if any has.
func (e *endFinder) anyStart(cause []record.Cell) (record.Cell, bool) {
	for s := range e.starts(cause) {
		if s.holds() {
			return cause[slices.IndexFunc(cause, func(c record.Cell) bool { return c.ID == s.bad.ID })], true
		}
	}
	return record.Cell{}, false
}

// startFrom reports whether another cell's result may be the good end for a failing one.
func (e *endFinder) startFrom(good *record.Cell, bad record.Cell) (start, bool) {
	hasValues := len(good.Values) > 0 || len(bad.Values) == 0
	if good.Example != bad.Example || !hasValues {
		return start{}, false
	}
	if good.Run == bad.Run {
		return start{good, bad, inSameRun, func() bool { return e.isFree(good, bad.Failure) }}, true
	}
	holds := func() bool {
		if !e.isFree(good, bad.Failure) {
			return false
		}
		last, _ := e.past.History.Last(good.ID)
		return !last.Status.Fails() || last.Results().Passed(bad.Failure)
	}
	return start{good, bad, inEarlierRun, holds}, true
}

// bestStart picks the two ends for a cause: a cell and its own last run without it if there is one, or else the
// nearest cell that is free of it. Among equals, the quickest cell wins.
func (b *Bisector) bestStart(ends *endFinder, cause []record.Cell) (best start, found bool) {
	var bestScore []int
	for s := range ends.starts(cause) {
		if found && best.rank == ownLastGreen && s.rank != ownLastGreen {
			break
		}
		score := slices.Concat([]int{s.rank}, b.distance(*s.good, s.bad), []int{int(s.bad.Seconds / 30)})
		if found && slices.Compare(score, bestScore) >= 0 || !s.holds() {
			continue
		}
		if _, err := b.runner.File.CellOf(*s.good); err == nil {
			best = s
			bestScore = score
			found = true
		}
	}
	if found && best.rank != ownLastGreen {
		best.good = b.across(ends, best.good, best.bad)
	}
	return best, found
}

// distance orders good ends for a bad cell: by the keys that differ, by how many of them are newer in the
// good cell, since what broke it matters more than what fixes it, and by the listed values between them.
func (b *Bisector) distance(good, bad record.Cell) []int {
	var differ, newer, apart int
	for name, value := range bad.Values {
		if good.Values[name] == value {
			continue
		}
		differ++
		axis := b.runner.File.Axis(name)
		if axis == nil {
			continue
		}
		direction := cmp.Compare(axis.Compare(good.Values[name], value), 0)
		newer += max(direction, 0)
		for _, v := range axis.Values {
			if axis.Compare(good.Values[name], v.Name)*direction > 0 && axis.Compare(v.Name, value)*direction > 0 {
				apart++
			}
		}
	}
	return []int{differ, newer, apart}
}

// across returns a good end that differs from the bad cell on every axis whose change alone mends it, if
// the run has one, and otherwise nearest. From the nearest cell, a failure that takes a flag and a version
// together would be blamed on one of them.
func (b *Bisector) across(ends *endFinder, nearest *record.Cell, bad record.Cell) *record.Cell {
	example, err := b.runner.File.Example(bad.Example)
	if err != nil {
		return nearest
	}
	changes := func(c *record.Cell) (moved []matrix.Assignment) {
		for _, axis := range example.Axes {
			if c.Values[axis.Name] != bad.Values[axis.Name] {
				moved = append(moved, matrix.Assignment{Key: axis.Name, Text: c.Values[axis.Name]})
			}
		}
		return moved
	}
	var passing []*record.Cell
	for i := range ends.known {
		c := &ends.known[i]
		asFar := (c.Status == record.Built) == (nearest.Status == record.Built)
		if asFar && c.Example == bad.Example && c.Run == bad.Run && ends.isFree(c, bad.Failure) {
			passing = append(passing, c)
		}
	}
	mends := map[matrix.Assignment]bool{}
	for _, c := range passing {
		if moved := changes(c); len(moved) == 1 {
			mends[moved[0]] = true
		}
	}
	widest := nearest
	for _, c := range passing {
		moved := changes(c)
		if slices.ContainsFunc(moved, func(a matrix.Assignment) bool { return !mends[a] }) || len(moved) > search.MaxAxes {
			continue
		}
		more := len(moved) - len(changes(widest))
		nearer := slices.Compare(b.distance(*c, bad), b.distance(*widest, bad)) < 0
		if more > 0 || (more == 0 && nearer) {
			widest = c
		}
	}
	return widest
}
