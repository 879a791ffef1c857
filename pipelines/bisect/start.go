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

// start is two cells between which a bisect could search.
type start struct {
	good, bad record.Cell
	rank      int
}

// starts yields the pairs of ends for a failure that several cells may show, those of rank ownLastGreen first.
// The other good ends come from known.
func (p Past) starts(failing, known []record.Cell) iter.Seq[start] {
	return func(yield func(start) bool) {
		for _, bad := range failing {
			green, ok := p.History.LastGreen(bad.ID)
			if ok && !yield(start{green, bad, ownLastGreen}) {
				return
			}
		}
		for _, bad := range failing[:min(len(failing), maxBadEnds)] {
			for _, good := range known {
				rank, ok := p.rankAsGoodEnd(good, bad)
				if ok && !yield(start{good, bad, rank}) {
					return
				}
			}
		}
	}
}

// rankAsGoodEnd reports whether another cell's result can be the good end for a failing one.
func (p Past) rankAsGoodEnd(good, bad record.Cell) (rank int, ok bool) {
	builds := good.Status == record.Built && bad.Failure.Stage != record.StageTest
	passes := good.Status == record.Passed || builds
	hasValues := len(good.Values) > 0 || len(bad.Values) == 0
	if !passes || good.Example != bad.Example || !hasValues {
		return 0, false
	}
	if good.Run == bad.Run {
		return inSameRun, true
	}
	last, _ := p.History.Last(good.ID)
	return inEarlierRun, !last.Status.Fails()
}

// requestFor picks the two ends for a failure: a cell and its own last green if there is one, or else the
// nearest cell that passes. Among equals, the quickest cell wins.
func (b *Bisector) requestFor(failing []record.Cell, past Past, known []record.Cell) (request, bool) {
	req := request{key: keyOf(b.runner.State, failing), past: past, once: true}
	var best start
	var bestScore []int
	for s := range past.starts(failing, known) {
		if bestScore != nil && best.rank == ownLastGreen && s.rank != ownLastGreen {
			break
		}
		if _, err := b.runner.File.CellOf(s.good); err != nil {
			continue
		}
		score := slices.Concat([]int{s.rank}, b.distance(s.good, s.bad), []int{int(s.bad.Seconds / 30)})
		if bestScore == nil || slices.Compare(score, bestScore) < 0 {
			best = s
			bestScore = score
		}
	}
	if bestScore == nil {
		stored, _ := b.runner.State.Bisect(req.key)
		if stored == nil {
			return req, false
		}
		best = start{good: stored.Good, bad: stored.Bad}
	} else if best.rank != ownLastGreen {
		best.good = b.across(best.good, best.bad, known)
	}
	req.good = best.good
	req.bad = best.bad
	return req, true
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
func (b *Bisector) across(nearest, bad record.Cell, known []record.Cell) record.Cell {
	example, err := b.runner.File.Example(bad.Example)
	if err != nil {
		return nearest
	}
	changes := func(c record.Cell) (moved []matrix.Assignment) {
		for _, axis := range example.Axes {
			if c.Values[axis.Name] != bad.Values[axis.Name] {
				moved = append(moved, matrix.Assignment{Key: axis.Name, Text: c.Values[axis.Name]})
			}
		}
		return moved
	}
	passing := slices.DeleteFunc(slices.Clone(known), func(c record.Cell) bool {
		return c.Status != nearest.Status || c.Example != bad.Example || c.Run != bad.Run
	})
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
		nearer := slices.Compare(b.distance(c, bad), b.distance(widest, bad)) < 0
		if more > 0 || (more == 0 && nearer) {
			widest = c
		}
	}
	return widest
}
