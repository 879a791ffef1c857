package suspect

import (
	"slices"

	"faultline/internal/version"
)

// released is a suspect whose values are releases: an axis, or a package.
type released interface {
	// byAge returns the values, oldest first.
	byAge() []string
	// only returns the suspect with just its values from one to another. A report still shows them all.
	only(one, other string) Suspect
}

// Releases are those of a blamed suspect from one end to the other.
type Releases struct {
	Names   []string // oldest first
	suspect released
}

// Releases returns the releases among which a change was found. It reports false unless they are all versions.
func (b Blame) Releases() (Releases, bool) {
	r, isReleased := b.Suspect.(released)
	if !isReleased || b.Commits || slices.ContainsFunc(r.byAge(), func(name string) bool { return !version.Is(name) }) {
		return Releases{}, false
	}
	return Releases{r.byAge(), r}, true
}

// Between returns the suspect with only the releases from one index to a later one.
func (r Releases) Between(older, newer int) Suspect {
	return r.suspect.only(r.Names[older], r.Names[newer])
}

func (a *axis) only(one, other string) Suspect {
	part := *a
	part.values = a.stretch(one, other)
	if part.whole == nil {
		part.whole = a.values
	}
	return &part
}
