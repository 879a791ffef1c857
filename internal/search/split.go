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
	// survivesTie is the chance that a mix which parts a tie can be run.
	survivesTie = 0.4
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

// groupByTies divides axes into the groups that ties connect. Within a group, tied axes lie close together. It also
// returns the ties, cut down to those axes.
func (sp *splitter) groupByTies(axes []int) (groups, ties [][]int) {
	ties = make([][]int, len(sp.ties))
	for _, axis := range axes {
		for _, number := range sp.tiesOf[axis] {
			ties[number] = append(ties[number], axis)
		}
	}
	placed := make([]bool, len(sp.search.Sizes))
	followed := make([]bool, len(ties))
	var collect func(group []int, axis int) []int
	collect = func(group []int, axis int) []int {
		if placed[axis] {
			return group
		}
		placed[axis] = true
		group = append(group, axis)
		for _, number := range sp.tiesOf[axis] {
			if followed[number] {
				continue
			}
			followed[number] = true
			for _, other := range ties[number] {
				group = collect(group, other)
			}
		}
		return group
	}
	for _, axis := range axes {
		if !placed[axis] {
			groups = append(groups, collect(nil, axis))
		}
	}
	return groups, ties
}

// besideRefusedEnd returns the mix next to an end of a gap that cannot be run, which joins again the ties that the end
// parts. It returns nil if there is no such end, or no such mix to try.
func (sp *splitter) besideRefusedEnd(low, high Mix, groups [][]int) Mix {
	s := sp.search
	if len(sp.ties) == 0 {
		return nil
	}
	end, other := low, high
	if s.usable(low) {
		end, other = high, low
	}
	if s.usable(end) {
		return nil
	}
	var parted []int
	for _, tie := range sp.ties {
		if moved := countMoved(end, tie); moved > 0 && moved < len(tie) {
			parted = append(parted, tie...)
		}
	}
	slices.Sort(parted)
	isParted := func(axis int) bool {
		_, found := slices.BinarySearch(parted, axis)
		return found
	}
	var joining []int
	for _, group := range groups {
		if slices.ContainsFunc(group, isParted) {
			joining = append(joining, group...)
		}
	}
	mix := moveTo(end, joining, other)
	if slices.Equal(mix, other) || !s.usable(mix) {
		return nil
	}
	return mix
}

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

// bestSplit returns the split of a gap that is worth most and keeps each group together, or nil if none is left.
func (sp *splitter) bestSplit(low, high Mix, groups, ties [][]int) Mix {
	s := sp.search
	weights := totalsOf(groups, func(axis int) float64 { return s.weights[axis] })
	windows := windowsOver(weights, windowsOfEachSize+len(sp.refused))
	for i, w := range windows {
		moved, rest := weights.split(w)
		windows[i].worth = entropy(min(moved, rest) / (moved + rest))
	}
	sp.discountRefusals(windows, groups)
	discountTies(windows, groups, ties)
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
		movedThere := totalsOf(groups, func(axis int) float64 { return float64(min(mix[axis], 1)) })
		for i, w := range windows {
			_, rest := sizes.split(w)
			movedInBoth, movedOnlyThere := movedThere.split(w)
			partedInBoth := movedInBoth * (rest - movedOnlyThere)
			windows[i].worth *= 1 - partedInBoth/max(sp.suspects[r], 1)
		}
	}
}

// discountTies multiplies the worth of each window by the chance that it can be run, going by the ties that it parts.
func discountTies(windows []window, groups, ties [][]int) {
	if len(ties) == 0 {
		return
	}
	place := map[int]int{}
	for i, group := range groups {
		for _, axis := range group {
			place[axis] = i
		}
	}
	for _, tie := range ties {
		var places []int
		for _, axis := range tie {
			places = append(places, place[axis])
		}
		slices.Sort(places)
		for i, w := range windows {
			first, _ := slices.BinarySearch(places, w.from)
			last, _ := slices.BinarySearch(places, w.to)
			if inside := last - first; inside > 0 && inside < len(tie) {
				windows[i].worth *= survivesTie
			}
		}
	}
}
