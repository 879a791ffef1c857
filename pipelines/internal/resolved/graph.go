package resolved

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

// node is a package, with the first step that had it.
type node struct {
	manager.Found
	step string
}

// Packages returns all that was seen, by name and version.
func (s *Seen) Packages() []record.Package {
	nodes := s.nodes()
	via := pulledInBy(nodes)
	cappedBy := neededAs(nodes, manager.Capped, manager.Exact)
	tiedTo := neededAs(nodes, manager.Exact, manager.Manages)
	var packages []record.Package
	for _, n := range nodes {
		p := record.Package{Name: n.Name, Version: n.Version, Step: n.step, From: n.From, Asked: n.Asked}
		if n.step != record.ImageStep {
			p.Via = via[n.Name]
			p.CappedBy = cappedBy[n.Name]
			p.TiedTo = tiedTo[n.Name]
		}
		packages = append(packages, p)
	}
	return packages
}

// nodes returns each version of each package once.
func (s *Seen) nodes() []node {
	steps := slices.Concat(slices.Collect(maps.Keys(s.noted)), slices.Collect(maps.Keys(s.toolchains)))
	slices.SortFunc(steps, CompareSteps)
	versions := map[string][]node{}
	for _, step := range slices.Compact(steps) {
		for _, found := range slices.Concat(s.toolchains[step], s.noted[step]) {
			// A name or a version that no tool would write cannot be held, and must not reach a tool's files.
			if _, err := record.ParsePackageName(found.Name); err == nil && record.CheckPackageVersion(found.Name, found.Version) == nil {
				versions[found.Name] = withVersion(versions[found.Name], node{found, step})
			}
		}
	}
	nodes := slices.Concat(slices.Collect(maps.Values(versions))...)
	slices.SortFunc(nodes, func(a, b node) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Asked, b.Asked), slices.Compare(a.From, b.From))
	})
	return nodes
}

// withVersion adds a sighting to those of the same name.
func withVersion(known []node, n node) []node {
	known = slices.DeleteFunc(known, n.updates)
	i := slices.IndexFunc(known, func(other node) bool { return other.Version == n.Version && !n.floatsApartFrom(other) })
	switch {
	case i < 0 && isSingle(n.Name):
		return []node{n}
	case i < 0:
		return append(known, n)
	}
	first := &known[i]
	first.Direct = first.Direct || n.Direct
	first.Asked = cmp.Or(first.Asked, n.Asked)
	first.Needs = slices.Concat(first.Needs, n.Needs)
	if first.From == nil {
		first.From = n.From
	}
	return known
}

// updates reports whether a node is what `git pull` has made of an earlier step's clone.
func (n node) updates(earlier node) bool {
	hasMoved := earlier.Version == n.Replaces && earlier.Version != n.Version
	return hasMoved && earlier.step != n.step && earlier.Asked != "" && n.Asked != ""
}

// floatsApartFrom reports whether two checkouts follow different branches, so that each needs a hold of its own.
func (n node) floatsApartFrom(other node) bool {
	if !record.IsRepository(n.Name) || n.Asked == "" || other.Asked == "" {
		return false
	}
	isSameURL := func(a, b string) bool { return record.TrimRepository(a) == record.TrimRepository(b) }
	return n.Asked != other.Asked || !slices.EqualFunc(n.From, other.From, isSameURL)
}

func isSingle(name string) bool {
	ecosystem, _ := record.SplitName(name)
	return slices.ContainsFunc(managers, func(m manager.Manager) bool { return m.Ecosystem == ecosystem && m.Single })
}

// CompareSteps orders steps as a cell runs them. An unknown step comes first.
func CompareSteps(a, b string) int { return cmp.Compare(placeOf(a), placeOf(b)) }

func placeOf(step string) int {
	const afterSetup = 1 << 20
	switch step {
	case "cell", string(record.StageBuild):
		return afterSetup
	case string(record.StageTest):
		return afterSetup + 1
	}
	number, _ := strconv.Atoi(strings.TrimPrefix(step, "setup "))
	return number
}

// neededAs returns, for each name, the packages that need it with one of the bounds.
func neededAs(nodes []node, bounds ...manager.Bound) map[string][]string {
	by := map[string][]string{}
	for _, n := range nodes {
		for _, need := range n.Needs {
			names := by[need.Name]
			isListed := len(names) > 0 && names[len(names)-1] == n.Name
			if slices.Contains(bounds, need.Bound) && !isListed && need.Name != n.Name {
				by[need.Name] = append(names, n.Name)
			}
		}
	}
	return by
}

// pulledInBy returns each package's parent on a shortest chain from one that the project asks for.
func pulledInBy(nodes []node) map[string]string {
	children := map[string][]string{}
	needed := map[string]bool{}
	for _, n := range nodes {
		for _, need := range n.Needs {
			if need.Bound != manager.Manages && need.Name != n.Name {
				children[n.Name] = append(children[n.Name], need.Name)
				needed[need.Name] = true
			}
		}
	}
	parents := map[string]string{}
	var queue []string
	for _, n := range nodes {
		if n.Direct || !needed[n.Name] {
			parents[n.Name] = ""
			queue = append(queue, n.Name)
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, child := range children[queue[i]] {
			if _, reached := parents[child]; !reached {
				parents[child] = queue[i]
				queue = append(queue, child)
			}
		}
	}
	return parents
}
