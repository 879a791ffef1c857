package search

import "slices"

// Mix gives each axis a position: 0 is its good end.
type Mix []int

// advance returns a copy of m with one axis at its next position.
func (m Mix) advance(axis int) Mix {
	m = slices.Clone(m)
	m[axis]++
	return m
}

// movedAxes returns the axes on which to is ahead of from.
func movedAxes(from, to Mix) []int {
	return filter(upTo(len(from)), func(axis int) bool { return from[axis] < to[axis] })
}

// moveTo returns a copy of mix with the axes as they are in target.
func moveTo(mix Mix, axes []int, target Mix) Mix {
	mix = slices.Clone(mix)
	for _, axis := range axes {
		mix[axis] = target[axis]
	}
	return mix
}
