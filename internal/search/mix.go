package search

import (
	"encoding/binary"
	"slices"
)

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
	var axes []int
	for axis, position := range from {
		if position < to[axis] {
			axes = append(axes, axis)
		}
	}
	return axes
}

// moveTo returns a copy of mix with the axes as they are in target.
func moveTo(mix Mix, axes []int, target Mix) Mix {
	mix = slices.Clone(mix)
	for _, axis := range axes {
		mix[axis] = target[axis]
	}
	return mix
}

// height returns the sum of the positions, which is greater in a mix that is ahead of another.
func (m Mix) height() (sum int) {
	for _, position := range m {
		sum += position
	}
	return sum
}

// isBetween reports whether m has each axis as one of two other mixes has it.
func (m Mix) isBetween(low, high Mix) bool {
	if len(m) != len(low) {
		return false
	}
	for axis, position := range m {
		if position != low[axis] && position != high[axis] {
			return false
		}
	}
	return true
}

// atMost returns a copy of m with no axis ahead of where it is in limit.
func (m Mix) atMost(limit Mix) Mix { return moveTo(m, movedAxes(limit, m), limit) }

// key returns a short text that only equal mixes share.
func (m Mix) key() string {
	key := make([]byte, 0, len(m))
	for _, position := range m {
		key = binary.AppendVarint(key, int64(position))
	}
	return string(key)
}
