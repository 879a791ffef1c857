package suspect

import (
	"slices"

	"faultline/internal/version"
)

// Releases are those of a blamed axis from one end to the other.
type Releases struct {
	Names []string // oldest first
	axis  *axis
}

// Releases returns the releases among which a change was found. It reports false unless they are all versions.
func (b Blame) Releases() (Releases, bool) {
	a, isAxis := b.Suspect.(*axis)
	if !isAxis || b.Commits || slices.ContainsFunc(a.values, func(name string) bool { return !version.Is(name) }) {
		return Releases{}, false
	}
	return Releases{a.byAge(), a}, true
}

// Between returns the axis with only the releases from one index to a later one.
func (r Releases) Between(older, newer int) Suspect {
	return r.axis.only(r.Names[older], r.Names[newer])
}

// byAge returns the axis's values, oldest first.
func (a *axis) byAge() []string {
	names := slices.Clone(a.values)
	if a.fix {
		slices.Reverse(names)
	}
	return names
}

// only returns the axis with just its values from one to another. A report still shows them all.
func (a *axis) only(one, other string) *axis {
	i := slices.Index(a.values, one)
	j := slices.Index(a.values, other)
	part := *a
	part.values = a.values[min(i, j) : max(i, j)+1]
	if part.whole == nil {
		part.whole = a.values
	}
	return &part
}
