package record

import (
	"maps"
	"slices"
	"strings"

	"faultline/internal/version"
)

// PackageMove is a name of which two runs have different versions.
type PackageMove struct {
	Name     string
	Old, New []Package // all versions in each run; one of the two may be empty
}

// ComparePackages returns the names whose versions differ between two lists, in order.
func ComparePackages(old, now []Package) (moves []PackageMove) {
	if slices.EqualFunc(old, now, isSameVersion) {
		return nil
	}
	before := ByName(old)
	after := ByName(now)
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		m := PackageMove{name, before[name], after[name]}
		if len(m.Gone())+len(m.Come()) > 0 {
			moves = append(moves, m)
		}
	}
	return moves
}

func isSameVersion(a, b Package) bool { return a.Name == b.Name && a.Version == b.Version }

// ByName returns each name's versions, oldest first.
func ByName(packages []Package) map[string][]Package {
	named := make(map[string][]Package, len(packages))
	for _, p := range packages {
		named[p.Name] = append(named[p.Name], p)
	}
	for _, versions := range named {
		slices.SortStableFunc(versions, func(a, b Package) int { return version.Compare(a.Version, b.Version) })
	}
	return named
}

// Gone returns the versions that only the old run has.
func (m PackageMove) Gone() []Package { return without(m.Old, m.New) }

// Come returns the versions that only the new run has.
func (m PackageMove) Come() []Package { return without(m.New, m.Old) }

func without(all, others []Package) []Package {
	return slices.DeleteFunc(slices.Clone(all), func(p Package) bool {
		return slices.ContainsFunc(others, func(other Package) bool { return isSameVersion(p, other) })
	})
}

// From returns the version that stands for the old side: one that went, or else one that stayed. It may be zero.
func (m PackageMove) From() Package { return newest(m.Gone(), m.Old) }

// To is From for the new side.
func (m PackageMove) To() Package { return newest(m.Come(), m.New) }

func newest(lists ...[]Package) Package {
	for _, list := range lists {
		if len(list) > 0 {
			return list[len(list)-1]
		}
	}
	return Package{}
}

// InImage reports whether only the image's versions differ.
func (m PackageMove) InImage() bool {
	return !slices.ContainsFunc(slices.Concat(m.Gone(), m.Come()), func(p Package) bool { return p.Step != ImageStep })
}

// PackageLists returns what two runs got, as far as both can tell. The first release saw only `conda:` entries.
func PackageLists(a, b *Env) (ofA, ofB []Package) {
	isFromFirstRelease := b.Resolved == nil && len(b.Packages) > 0
	if a.Resolved == nil || isFromFirstRelease {
		return a.toolchains(), b.toolchains()
	}
	return a.Resolved, b.Resolved
}

func (e *Env) toolchains() (packages []Package) {
	for _, step := range slices.Sorted(maps.Keys(e.Packages)) {
		for _, entry := range e.Packages[step] {
			name, rest, _ := strings.Cut(entry, "=")
			packages = append(packages, Package{Name: Conda.Name(name), Version: rest, Step: step})
		}
	}
	return packages
}

// A Graph says what pulls in each of a run's packages.
type Graph map[string]string

// NewGraph returns the graph of some lists. Where they disagree, the last decides.
func NewGraph(lists ...[]Package) Graph {
	g := Graph{}
	for _, p := range slices.Concat(lists...) {
		g[p.Name] = p.Via
	}
	return g
}

// Chain returns the packages through which one is pulled in, from the project's own dependency down to its parent.
func (g Graph) Chain(name string) (chain []string) {
	// Two lists together, or a file from elsewhere, may have a cycle.
	for via := g[name]; via != "" && via != name && !slices.Contains(chain, via); via = g[via] {
		chain = append(chain, via)
	}
	slices.Reverse(chain)
	return chain
}

// DiffPackages lists the packages that differ between two runs of a cell, those that are likeliest to have caused the
// second one's failure first.
func DiffPackages(from, to *Cell) (changes []Change) {
	if from.Env == nil || to.Env == nil {
		return nil
	}
	old, now := PackageLists(from.Env, to.Env)
	moves := ComparePackages(old, now)
	if len(moves) == 0 {
		return nil
	}
	graph := NewGraph(old, now)
	replaced := map[string]bool{}
	for _, m := range moves {
		replaced[m.Name] = len(m.Gone()) > 0 && len(m.Come()) > 0
	}
	for _, m := range RankPackages(moves, graph, to.Failure) {
		chain := graph.Chain(m.Name)
		follows := slices.ContainsFunc(chain, func(name string) bool { return replaced[name] })
		mayBeUnreached := len(m.Come()) == 0 && !to.gotPast(m.From()) || len(m.Gone()) == 0 && !from.gotPast(m.To())
		if mayBeUnreached && !follows {
			continue
		}
		changes = append(changes, m.Change(chain))
	}
	return changes
}

// gotPast reports whether a cell came to the end of the step that would have installed a package.
func (c *Cell) gotPast(p Package) bool {
	switch {
	case c.Status == Passed, c.Status == Flaky, p.Step == ImageStep:
		return true
	case c.Status == Built:
		return p.Stage() != StageTest
	}
	return c.Failure != nil && p.Stage().Before(c.Failure.Stage)
}

// Change returns the move as reports list it.
func (m PackageMove) Change(chain []string) Change {
	kind := PackageChange
	if IsRepository(m.Name) {
		kind = PinChange
	}
	return Change{Name: m.Name, Kind: kind, From: versionsOf(m.Gone()), To: versionsOf(m.Come()), Via: strings.Join(chain, " > ")}
}

func versionsOf(packages []Package) string {
	var versions []string
	for _, p := range packages {
		versions = append(versions, p.Version)
	}
	return strings.Join(slices.Compact(versions), ", ")
}
