package search

import "slices"

// maxDetour bounds the mixes that one step of a path looks at for a way past forbidden ones.
const maxDetour = 20000

// bestPath returns the path that takes the i-th unit from its good end to where it is in failing. Axes outside the
// cause's units stay as in failing, unless more of the path can be run with some of them at their good end.
// It returns nil if the unit cannot go back by itself.
func (s *axesSearch) bestPath(c cause, i int, failing Mix) []Mix {
	if s.halves {
		return s.halvedPath(c, i, failing)
	}
	unit := c.units[i]
	others := movedAxes(s.good, moveTo(failing, slices.Concat(c.units...), s.good))
	resets := upTo(1 << len(others))
	slices.SortStableFunc(resets, func(a, b int) int { return sizeOf(a) - sizeOf(b) })

	var best []Mix
	bestScore := -1
	for _, reset := range resets {
		top := moveTo(failing, membersOf(reset, others), s.good)
		bottom := moveTo(top, unit, s.good)
		if !s.allowed(bottom) || !s.allowed(top) {
			continue
		}
		bottomGivenUp := s.givenUp(s.statsOf(bottom))
		if reset != 0 && (bottomGivenUp || s.givenUp(s.statsOf(top))) {
			continue
		}
		path := s.path(bottom, top)
		score := 0
		for _, mix := range path {
			if !bottomGivenUp && s.allowed(mix) {
				score++
			}
		}
		if score > bestScore {
			best = path
			bestScore = score
		}
		if score == len(path) {
			break
		}
	}
	return best
}

// path walks from one mix to another in the smallest steps that the rules allow. A lone axis visits every
// release, forbidden or not; several advance in turn, and jump together only where they must.
func (s *axesSearch) path(from, to Mix) []Mix {
	path := []Mix{from}
	axes := movedAxes(from, to)
	for mix := from; !slices.Equal(mix, to); {
		if len(axes) == 1 {
			mix = mix.advance(axes[0])
		} else {
			mix = s.step(mix, to)
		}
		path = append(path, mix)
	}
	return path
}

// step returns the nearest allowed mix on the way to a target, by breadth-first search. It advances first the
// axis that has come the smallest part of its way.
func (s *axesSearch) step(from, to Mix) Mix {
	axes := movedAxes(from, to)
	slices.SortStableFunc(axes, func(a, b int) int { return from[a]*to[b] - from[b]*to[a] })
	type move struct {
		mix  Mix
		axes []int // only these advance further, so that no mix is reached twice
	}
	queue := []move{{from, axes}}
	for i := 0; i < len(queue) && i < maxDetour; i++ {
		current := queue[i]
		for j, axis := range current.axes {
			if current.mix[axis] == to[axis] {
				continue
			}
			next := current.mix.advance(axis)
			if s.allowed(next) {
				return next
			}
			queue = append(queue, move{next, current.axes[j:]})
		}
	}
	return to
}
