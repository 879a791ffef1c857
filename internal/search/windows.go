package search

import "slices"

// window is a split of a row of groups. It moves those from one place up to another, or else all the others.
type window struct {
	from, to int
	inverted bool
	worth    float64
}

// totals are the running totals of a value over a row of groups, from 0.
type totals []float64

func totalsOf(groups [][]int, value func(axis int) float64) totals {
	t := make(totals, len(groups)+1)
	for i, group := range groups {
		t[i+1] = t[i]
		for _, axis := range group {
			t[i+1] += value(axis)
		}
	}
	return t
}

// split returns the total of the groups that a window moves, and that of the rest.
func (t totals) split(w window) (moved, rest float64) {
	inside := t[w.to] - t[w.from]
	outside := t[len(t)-1] - inside
	if w.inverted {
		return outside, inside
	}
	return inside, outside
}

// windowsOver returns the splits to consider: first the one that halves the weight, then some of ever smaller sizes.
// They move neighbours together, since packages that need each other tend to have like names and scores.
func windowsOver(weights totals, ofEachSize int) []window {
	n := len(weights) - 1
	var windows []window
	add := func(from, to int) {
		if from < to && to-from < n {
			windows = append(windows, window{from: from, to: to}, window{from: from, to: to, inverted: true})
		}
	}
	half, _ := slices.BinarySearch(weights, weights[n]/2)
	add(0, half)
	add(0, half-1)
	for size := n / 2; size > 0; size = size * 2 / 3 {
		stride := (size + 1) / 2
		for i := 0; i < ofEachSize && i*stride < n; i++ {
			add(i*stride, min(i*stride+size, n))
		}
	}
	return windows
}

// movedIn returns the value that is 1 for an axis that has moved in a mix, and 0 for the others.
func movedIn(mix Mix) func(axis int) float64 {
	return func(axis int) float64 { return float64(min(mix[axis], 1)) }
}

// partedInBoth returns how many pairs of axes a window parts in the same way as a mix does.
func partedInBoth(w window, sizes, movedInMix totals) float64 {
	_, rest := sizes.split(w)
	movedInBoth, movedOnlyInMix := movedInMix.split(w)
	return movedInBoth * (rest - movedOnlyInMix)
}
