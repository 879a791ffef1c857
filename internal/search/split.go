package search

import (
	"cmp"
	"math"
	"slices"
)

// A split of a gap in a ladder moves some of the gap's axes and leaves the rest. The best one halves their weight.
// But a resolver refuses a mix in which a new version lacks another that it needs, and it is not known which those
// are. So a split is worth what it would say, times the chance that it can be run. That chance falls:
//
//   - with the pairs of axes that it parts, the faster the more mixes have been refused. So refusals lead to lopsided
//     splits, which say less but are seldom refused;
//   - with its likeness to each mix that was refused. So the first try after a refusal moves the other half;
//   - with each tie that it parts. It parts none while the gap has another split.
//
// A rung that could be run lacks nothing that it needs, so only the needs within a gap matter to its splits. They
// become rare as the gaps narrow.

const (
	// maxRefusedInGap is how many splits of one gap may be refused before its axes count as inseparable.
	maxRefusedInGap = 12
	// maxRefusedNearEnd is how many mixes of a ladder may be refused on the way to an end that cannot be run. The
	// culprit is known by then, and only what it needs is sought.
	maxRefusedNearEnd = 10
	// maxRefused is how many mixes of a whole search may be refused before no gap is split any more.
	maxRefused = 60
	// windowsOfEachSize is how many splits of one size are considered, besides one more for each refusal.
	windowsOfEachSize = 8
)

// weightsFrom turns scores into the weights that splits halve. Half of the weight is divided evenly, so misleading
// scores cost one probe at most. Each weight is a power of two, since only those can always be halved exactly.
func weightsFrom(scores []float64) []float64 {
	axes := len(scores)
	shares := make([]float64, axes)
	for axis, score := range scores {
		if score > 0 {
			shares[axis] = min(score, math.MaxFloat32)
		}
	}
	normalize(shares)
	for axis, share := range shares {
		shares[axis] = math.Exp2(math.Floor(math.Log2((share + 1/float64(axes)) / 2)))
	}
	return shares
}

// splitter chooses the splits of one ladder.
type splitter struct {
	ladder
	search *axesSearch
	tiesOf map[int][]int // for each axis, the numbers of its ties
	ties   [][]int
	// density is the estimated chance that one axis needs another, for any two.
	density float64
	// suspects is, for each refused mix, how many pairs of axes may be the reason.
	suspects []float64
	spent    bool // the search has had too many refusals
}

func (s *axesSearch) newSplitter(l ladder) *splitter {
	sp := &splitter{ladder: l, search: s, tiesOf: map[int][]int{}, spent: s.countGivenUp() >= maxRefused}
	if s.Ties != nil {
		sp.ties = s.Ties()
	}
	for number, tie := range sp.ties {
		for _, axis := range tie {
			sp.tiesOf[axis] = append(sp.tiesOf[axis], number)
		}
	}
	if len(l.refused) > 0 {
		sp.learnFromRefusals()
	}
	return sp
}

// learnFromRefusals sets density and suspects. The rungs show that no axis needs one of a higher gap.
func (sp *splitter) learnFromRefusals() {
	var axes, cleared float64
	sp.suspects = make([]float64, len(sp.refused))
	stayed := make([]float64, len(sp.refused)) // axes that each left behind, in the gaps so far
	for i, rung := range sp.rungs[1:] {
		gap := movedAxes(sp.rungs[i], rung)
		cleared += axes * float64(len(gap))
		axes += float64(len(gap))
		for r, mix := range sp.refused {
			moved := float64(countMoved(mix, gap))
			stayed[r] += float64(len(gap)) - moved
			sp.suspects[r] += moved * stayed[r]
		}
	}
	// One even split is taken to have been accepted, so that the first refusal does not count for too much.
	sp.density = float64(len(sp.refused)) / (cleared + axes*axes/4)
}

// countMoved returns how many of the axes are past their good end in a mix.
func countMoved(mix Mix, axes []int) (count int) {
	for _, axis := range axes {
		if mix[axis] > 0 {
			count++
		}
	}
	return count
}

// divide returns the split of a gap, and those of its parts down to a depth, in ascending order.
func (sp *splitter) divide(low, high Mix, depth int) []Mix {
	if depth == 0 {
		return nil
	}
	middle := sp.split(low, high)
	if middle == nil {
		return nil
	}
	return slices.Concat(sp.divide(low, middle, depth-1), []Mix{middle}, sp.divide(middle, high, depth-1))
}

// split returns the mix to try between two others, or nil if there is none.
func (sp *splitter) split(low, high Mix) Mix {
	s := sp.search
	axes := filter(s.ranked, func(axis int) bool { return low[axis] < high[axis] })
	if len(axes) < 2 || sp.givesUp(low, high) {
		return nil
	}
	groups, ties := sp.groupByTies(axes)
	if mix := sp.besideRefusedEnd(low, high, groups); mix != nil {
		return mix
	}
	if mix := sp.bestSplit(low, high, groups, nil); mix != nil || len(groups) == len(axes) {
		return mix
	}
	singles := slices.Collect(slices.Chunk(slices.Concat(groups...), 1))
	return sp.bestSplit(low, high, singles, ties)
}

// givesUp reports whether too many mixes have been refused to try another split of a gap.
func (sp *splitter) givesUp(low, high Mix) bool {
	s := sp.search
	inGap := 0
	for _, mix := range sp.refused {
		if mix.isBetween(low, high) {
			inGap++
		}
	}
	if sp.spent || inGap >= maxRefusedInGap {
		return true
	}
	if len(sp.refused) < maxRefusedNearEnd || slices.Equal(low, s.good) {
		return false
	}
	return !s.usable(low) || !s.usable(high)
}

// bestSplit returns the split of a gap that is worth most and keeps each group together, or nil if none is left.
func (sp *splitter) bestSplit(low, high Mix, groups, ties [][]int) Mix {
	s := sp.search
	weights := totalsOf(groups, func(axis int) float64 { return s.weights[axis] })
	windows := windowsOver(weights, windowsOfEachSize+len(sp.refused))
	lowRefused := !s.usable(low)
	highRefused := !s.usable(high)
	for i, w := range windows {
		moved, rest := weights.split(w)
		share := moved / (moved + rest)
		windows[i].worth = entropy(min(moved, rest) / (moved + rest))
		// The nearer a split is to an end that was refused, the likelier it is to have what that was refused for.
		if lowRefused {
			windows[i].worth *= share
		}
		if highRefused {
			windows[i].worth *= 1 - share
		}
	}
	sp.discountRefusals(windows, groups)
	sp.discountTies(windows, groups, ties)
	slices.SortStableFunc(windows, func(a, b window) int { return cmp.Compare(b.worth, a.worth) })

	for _, w := range windows {
		axes := slices.Concat(groups[w.from:w.to]...)
		mix := moveTo(low, axes, high)
		if w.inverted {
			mix = moveTo(high, axes, low)
		}
		if s.usable(mix) {
			return mix
		}
	}
	return nil
}

// discountRefusals multiplies the worth of each window by the chance that it can be run, going by the refusals.
func (sp *splitter) discountRefusals(windows []window, groups [][]int) {
	if len(sp.refused) == 0 {
		return
	}
	sizes := totalsOf(groups, func(int) float64 { return 1 })
	for i, w := range windows {
		moved, rest := sizes.split(w)
		windows[i].worth *= math.Exp(-sp.density * moved * rest)
	}
	for r, mix := range sp.refused {
		moved := totalsOf(groups, movedIn(mix))
		for i, w := range windows {
			windows[i].worth *= 1 - partedInBoth(w, sizes, moved)/max(sp.suspects[r], 1)
		}
	}
}
