package search

import "math/bits"

// order is a partial order on the points 0 to top. Parents come before their children, 0 is below every
// point, and top is above every point.
//
// Each point stands for a change, and contains that change and those of all points below it, as a commit
// contains its ancestors. Throughout the package, x is a point to run and c is a point as the culprit.
type order struct {
	top     int
	parents [][]int
	down    [][]uint64 // for each point, a bit for each point that it contains
}

func newOrder(parents [][]int) *order {
	o := &order{top: len(parents) - 1, parents: parents, down: make([][]uint64, len(parents))}
	for x := range parents {
		o.down[x] = make([]uint64, x/64+1)
		o.down[x][x/64] = 1 << (x % 64)
		for _, p := range parents[x] {
			for i, word := range o.down[p] {
				o.down[x][i] |= word
			}
		}
	}
	return o
}

// chain orders n points in a line.
func chain(n int) *order {
	parents := make([][]int, n)
	for x := 1; x < n; x++ {
		parents[x] = []int{x - 1}
	}
	return newOrder(parents)
}

// subsets orders the subsets of k things by inclusion. A point's bits are its members.
func subsets(k int) *order {
	parents := make([][]int, 1<<k)
	for x := range parents {
		for i := range k {
			if x&(1<<i) != 0 {
				parents[x] = append(parents[x], x&^(1<<i))
			}
		}
	}
	return newOrder(parents)
}

// contains reports whether x is at or above c.
func (o *order) contains(x, c int) bool {
	return c <= x && o.down[x][c/64]&(1<<(c%64)) != 0
}

// atOrBelow returns those of the points that x contains.
func (o *order) atOrBelow(x int, points []int) []int {
	return filter(points, func(c int) bool { return o.contains(x, c) })
}

// atOrAbove returns those of the points that contain c.
func (o *order) atOrAbove(c int, points []int) []int {
	return filter(points, func(x int) bool { return o.contains(x, c) })
}

// minimal returns those of the points that contain none of the others.
func (o *order) minimal(points []int) []int {
	return filter(points, func(x int) bool { return len(o.atOrBelow(x, points)) == 1 })
}

// maximal returns those of the points that none of the others contains.
func (o *order) maximal(points []int) []int {
	return filter(points, func(c int) bool { return len(o.atOrAbove(c, points)) == 1 })
}

// hasLeast reports whether the first of the points is below all the others.
func (o *order) hasLeast(points []int) bool {
	return len(points) > 0 && len(o.atOrAbove(points[0], points)) == len(points)
}

// sums returns, for each point, the sum of values over the points that it contains. It starts from the
// first parent's sum, so that only a merge costs more than one addition.
func (o *order) sums(values []float64) []float64 {
	sums := make([]float64, len(o.parents))
	for x, parents := range o.parents {
		if len(parents) == 0 {
			sums[x] = values[x]
			continue
		}
		first := parents[0]
		sums[x] = sums[first]
		if len(parents) == 1 {
			sums[x] += values[x]
			continue
		}
		// A merge adds every point that it contains and its first parent does not.
		for i, word := range o.down[x] {
			if i < len(o.down[first]) {
				word &^= o.down[first][i]
			}
			for ; word != 0; word &= word - 1 {
				sums[x] += values[i*64+bits.TrailingZeros64(word)]
			}
		}
	}
	return sums
}
