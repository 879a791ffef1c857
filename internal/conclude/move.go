package conclude

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
)

// Move is a change that a search blames, with the facts that say how exactly it is known.
type Move struct {
	record.Culprit
	// Exact says that the search was sure of one step. The step may still hold more than one change.
	Exact bool
	// Between lists the values that may be the first bad one. It is nil if they are commits that nobody listed.
	Between []string
	// Commits says that one side is a commit, and that the commits up to the other side are yet to be searched.
	Commits bool
	// Coarse says that it stands for many changes, which are yet to be told apart: all packages, or a package's releases.
	Coarse   bool
	Unlisted error // why the list of values may not be whole
	Gaps     bool  // the values are numbered builds, and some numbers are missing

	Tied     bool     // it could not be probed apart from another change
	Together []string // the axes of its group that changed in the same step
	Skew     bool     // it fails only beside a value of another age

	GaveUp string // why a search inside it told no more
	Retry  bool   // that search could not start, and a later one may

	PassedWith, FailedWith map[string]string // the values of the probes on its two sides

	Inside  []Move          // those of the changes that it brought along that are to blame
	Changes []record.Change // the parts of a change that moved as one
	Edit    *record.Edit    // what avoids it
	Notes   []string
}

// Pinpointed reports whether the change is known as exactly as its suspect's steps allow.
func (m Move) Pinpointed() bool {
	switch {
	case m.Skew:
		return true
	case !m.Exact, m.Coarse, m.Unlisted != nil, m.Gaps:
		return false
	case m.Commits && m.GaveUp != "":
		return false
	case m.Commits && !m.Tied: // the commits are searched next
		return true
	}
	return len(m.Between) == 1
}

// culprit returns the change as a result has it.
func (m Move) culprit() record.Culprit {
	if !m.Pinpointed() && m.GaveUp == "" {
		m.Candidates = m.Between
	}
	for _, inner := range m.Inside {
		m.Because = append(m.Because, inner.culprit())
	}
	return withoutBuilds(m.Culprit)
}

// chain returns the change, and all that is to blame inside it.
func (m Move) chain() []Move {
	all := []Move{m}
	for _, inner := range m.Inside {
		all = append(all, inner.chain()...)
	}
	return all
}

// alsoMoved returns what moved with the change, and is not to blame.
func (m Move) alsoMoved() []record.Change {
	chain := m.chain()[1:]
	return slices.DeleteFunc(slices.Clone(m.Changes), func(change record.Change) bool {
		return slices.ContainsFunc(chain, func(inner Move) bool { return inner.Axis == change.Name })
	})
}

// withoutBuilds names the sides of a conda package by their versions alone, unless they differ only in their builds.
func withoutBuilds(c record.Culprit) record.Culprit {
	good, _, _ := strings.Cut(c.LastGood, "=")
	bad, _, _ := strings.Cut(c.FirstBad, "=")
	if c.Kind == record.PackageChange && good != bad {
		c.LastGood = good
		c.FirstBad = bad
	}
	return c
}

// unfinished reports whether a source that was down kept the change from being pinpointed.
func (m Move) unfinished() bool {
	return !m.Pinpointed() && (m.Unlisted != nil || m.Retry)
}

// notes say what keeps the change from being known better.
func (m Move) notes() (notes []string) {
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if m.Together != nil {
		add("%s go together, so they were stepped by date and not separated", strings.Join(m.Together, " and "))
	}
	switch {
	case m.GaveUp != "" && m.Coarse:
		add("the search inside %s did not come to an end: %s", m.Axis, m.GaveUp)
	case m.Coarse:
	case m.GaveUp != "" && m.Commits:
		add("the commits of %s were not searched to the end: %s", m.Axis, m.GaveUp)
	case m.GaveUp != "":
		add("the bisect of %s stopped at the release: %s", m.Axis, m.GaveUp)
	case m.Pinpointed():
	case m.Unlisted != nil:
		add("there may be more releases of %s between these: %v", m.Axis, m.Unlisted)
	case m.Gaps:
		add("the repository does not list every build of %s between %s and %s", m.Axis, m.LastGood, m.FirstBad)
	case m.Between == nil:
		add("the commits of %s between these two were not searched", m.Axis)
	}
	return append(notes, m.Notes...)
}
