package suspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/releases"
)

// anyVersion is the value of a package that a probe leaves to the resolver.
const anyVersion = "any"

// family is a package that moved, with those that are tied to it: the members of a BOM, or what it needs at one exact
// version. They move as one.
type family struct {
	c       *Case
	members []record.PackageMove // the first leads: its releases are the ones that are searched
	mode    record.HoldMode
	score   float64
	via     []string // what pulls the lead in
	isNamed bool     // by the user, so that no run has shown which versions its holds replace
	// unmoved is what the bad side got. Where it floats, it stays as it was there.
	unmoved []record.Package
	source  *packageSource // set once commits are searched
}

// families groups moves, the likeliest first.
func (c *Case) families(moves []record.PackageMove, old, now []record.Package, mode record.HoldMode) (suspects []Suspect) {
	graph := record.NewGraph(old, now)
	ranked := record.RankPackages(moves, graph, c.Stored.Result.Failure)
	rank := map[string]int{}
	for i, m := range ranked {
		rank[m.Name] = i
	}
	ties := map[string][]string{}
	for _, m := range moves {
		for _, other := range tiedTo(m) {
			if _, hasMoved := rank[other]; hasMoved {
				ties[m.Name] = append(ties[m.Name], other)
				ties[other] = append(ties[other], m.Name)
			}
		}
	}
	taken := map[string]bool{}
	for _, first := range ranked {
		if taken[first.Name] {
			continue
		}
		taken[first.Name] = true
		names := []string{first.Name}
		for i := 0; i < len(names); i++ {
			for _, other := range ties[names[i]] {
				if !taken[other] {
					taken[other] = true
					names = append(names, other)
				}
			}
		}
		slices.SortFunc(names, func(a, b string) int { return rank[a] - rank[b] })
		f := &family{c: c, mode: mode, score: first.Score, unmoved: now}
		for _, name := range names {
			f.members = append(f.members, ranked[rank[name]].PackageMove)
		}
		f.chooseLead(ranked[rank[names[len(names)-1]]].Score < first.Score)
		f.via = graph.Chain(f.lead().Name)
		suspects = append(suspects, f)
	}
	return suspects
}

// tiedTo returns the packages that decide a package's version. A SNAPSHOT has builds of its own, whoever names it.
func tiedTo(m record.PackageMove) []string {
	ecosystem, _ := record.SplitName(m.Name)
	if ecosystem == record.Maven && m.From().Asked+m.To().Asked != "" {
		return nil
	}
	return slices.Concat(m.From().TiedTo, m.To().TiedTo)
}

// chooseLead puts first a member that decides the others' versions. If they all have the same versions, any can, and
// the one that the failure points to stays first.
func (f *family) chooseLead(firstIsLikelier bool) {
	if firstIsLikelier && len(f.inStep()) == len(f.members) {
		return
	}
	names := f.Names()
	isMember := func(name string) bool { return slices.Contains(names, name) }
	i := slices.IndexFunc(f.members, func(m record.PackageMove) bool { return !slices.ContainsFunc(tiedTo(m), isMember) })
	if i > 0 {
		lead := f.members[i]
		f.members = slices.Insert(slices.Delete(f.members, i, i+1), 0, lead)
	}
}

func (f *family) lead() record.PackageMove { return f.members[0] }

// inStep returns the names of the members that have the lead's versions, the lead first.
func (f *family) inStep() (names []string) {
	for _, m := range f.members {
		if oldValue(m) == oldValue(f.lead()) && newValue(m) == newValue(f.lead()) {
			names = append(names, m.Name)
		}
	}
	return names
}

func oldValue(m record.PackageMove) string { return m.From().Version }

func newValue(m record.PackageMove) string { return cmp.Or(m.To().Version, anyVersion) }

func (f *family) Names() (names []string) {
	for _, m := range f.members {
		names = append(names, m.Name)
	}
	return names
}

func (f *family) Steps() []Step {
	old := Step{}
	now := Step{}
	for _, m := range f.members {
		old[m.Name] = oldValue(m)
		now[m.Name] = newValue(m)
	}
	return []Step{old, now}
}

// Apply also serves the searches inside the family, whose values are other releases or commits.
func (f *family) Apply(step Step, spec *cell.ProbeSpec) {
	f.c.keepFloating(spec, f.unmoved)
	lead := f.lead().Name
	if !f.source.hasCommit(step[lead]) {
		for _, m := range f.members {
			spec.Hold(m.Name, f.holds(m, step[m.Name])...)
		}
		return
	}
	for _, m := range f.members {
		spec.Hold(m.Name, f.holds(m, anyVersion)...)
	}
	spec.Hold(lead, f.source.hold(f.holds(f.lead(), f.source.leadsTo)[0], step[lead]))
}

// holds returns what gives a member a value. If a cell has several versions of it, those that did not move stay.
func (f *family) holds(m record.PackageMove, value string) []record.Hold {
	hold := record.Hold{Name: m.Name, Mode: f.mode, Step: m.From().Step, Asked: cmp.Or(m.To().Asked, m.From().Asked)}
	if value == anyVersion {
		return []record.Hold{hold}
	}
	hold.Version = value
	if f.isNamed {
		return []record.Hold{hold}
	}
	for _, p := range []record.Package{m.From(), m.To()} {
		if p.Version != value && p.Version != "" {
			hold.Replaces = append(hold.Replaces, p.Version)
		}
	}
	holds := []record.Hold{hold}
	others := m.New
	if value == oldValue(m) {
		others = m.Old
	}
	for _, p := range others {
		if p.Version != value && !slices.Contains(hold.Replaces, p.Version) && p.Step != record.ImageStep {
			stays := record.Hold{Name: m.Name, Version: p.Version, Mode: f.mode, Step: p.Step, Replaces: []string{p.Version}}
			holds = append(holds, stays)
		}
	}
	return holds
}

func (*family) isCoarse() {}

func (f *family) Moves(_ context.Context, in Interval) []conclude.Move {
	lead := f.lead()
	l := line{name: lead.Name, kind: record.PackageChange, values: []string{oldValue(lead), newValue(lead)}, fix: f.wentDown()}
	m := f.describe(l.move(in))
	m.Coarse = true
	m.Between = nil
	return []conclude.Move{m}
}

// wentDown reports whether the good end has the newer version.
func (f *family) wentDown() bool {
	lead := f.lead()
	ecosystem, _ := record.SplitName(lead.Name)
	return len(lead.New) > 0 && releases.Compare(ecosystem, oldValue(lead), newValue(lead)) > 0
}

// describe adds to a move of the lead how it is pulled in, and what moved with it.
func (f *family) describe(m conclude.Move) conclude.Move {
	m.Via = f.via
	moves := f.members
	if !m.Exact { // it may be one of thousands
		return withMembers(m, f.members[1:])
	}
	if old, now, known := f.c.packagesOnSides(m); known {
		m.Via = record.NewGraph(old, now).Chain(m.Axis)
		moves = record.ComparePackages(old, now)
	}
	others := f.Names()[1:]
	return withMembers(m, slices.DeleteFunc(slices.Clone(moves), func(move record.PackageMove) bool { return !slices.Contains(others, move.Name) }))
}

func withMembers(m conclude.Move, members []record.PackageMove) conclude.Move {
	for _, member := range members {
		m.With = append(m.With, member.Change(nil))
	}
	return m
}

func (*family) Refines(record.Culprit) bool { return true }

// Remedy holds the lead, and those in step with it.
func (f *family) Remedy(c record.Culprit) *record.Edit {
	edit := &record.Edit{Action: record.HoldPackages, Example: f.c.Stored.Bad.Example}
	version := nearestGood(c)
	// A hold is for all of an example's cells, and each Python or CUDA has its own conda build of a release.
	if release, _, _ := strings.Cut(version, "="); !strings.HasPrefix(c.FirstBad, release+"=") {
		version = release
	}
	for _, name := range f.inStep() {
		edit.Terms = append(edit.Terms, record.Term{Axis: name, Values: []string{version}})
	}
	return edit
}
