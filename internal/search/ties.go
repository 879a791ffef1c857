package search

import (
	"slices"
	"sort"
)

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
	end := low
	other := high
	if s.usable(low) {
		end = high
		other = low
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

// discountTies multiplies the worth of each window by the chance that it can be run, going by the ties that it parts.
// A need is often one-sided, so a tie is best parted the other way round than the refused mixes did.
func (sp *splitter) discountTies(windows []window, groups, ties [][]int) {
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
		slices.SortFunc(tie, func(a, b int) int { return place[a] - place[b] })
		members := slices.Collect(slices.Chunk(tie, 1))
		sizes := totalsOf(members, func(int) float64 { return 1 })
		var partings []totals // of the refused mixes that part the tie
		for _, mix := range sp.refused {
			if moved := countMoved(mix, tie); moved > 0 && moved < len(tie) {
				partings = append(partings, totalsOf(members, movedIn(mix)))
			}
		}
		before := func(at int) int { return sort.Search(len(tie), func(i int) bool { return place[tie[i]] >= at }) }
		for i, w := range windows {
			part := window{from: before(w.from), to: before(w.to), inverted: w.inverted}
			if moved, rest := sizes.split(part); moved == 0 || rest == 0 {
				continue
			}
			likeness := 0.5
			for _, parting := range partings {
				moved := parting[len(tie)]
				likeness += partedInBoth(part, sizes, parting) / (moved * (float64(len(tie)) - moved))
			}
			windows[i].worth *= 1 - likeness/float64(len(partings)+1)
		}
	}
}
