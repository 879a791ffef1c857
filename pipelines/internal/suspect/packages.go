package suspect

import (
	"cmp"
	"context"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/resolved"
)

// Packages are searched from the outside in:
//
//	drift            all that floats, as in the good run or as in the bad    packages.go
//	family           a package, with those that are tied to it               family.go
//	packageReleases  its releases between the two runs                       package_releases.go
//	commits          those between two of them                               package_source.go
//
// The first is needed only if something else moved too, such as an axis. That brings its own packages along, which no
// probe must undo. Which of those is to blame is asked afterwards (because.go).

// The two values of drift.
const (
	oldPackages = "old"
	newPackages = "new"
)

// drift is the packages that moved by themselves. Each side holds them as `--versions last-green` would.
type drift struct {
	line
	c         *Case
	good, bad *record.Env
}

func findPackages(_ context.Context, c *Case) {
	findNamedPackages(c)
	good, bad, ok := c.comparableRuns()
	if !ok {
		return
	}
	old, now := record.PackageLists(good, bad)
	for _, name := range c.Stored.Unavailable {
		if !record.IsRepository(name) {
			c.Notes = append(c.Notes, name+" can no longer be had as the good end had it, so no probe could take it back")
		}
	}
	d := &drift{c: c, good: withPackages(good, old), bad: withPackages(bad, now)}
	moves := c.holdable(old, now)
	if len(c.suspects) == 0 {
		for _, f := range c.families(moves, old, now, record.Require) {
			c.Add(f)
		}
		return
	}
	moves = d.takesBack(moves)
	if !c.axesCleared && !slices.ContainsFunc(moves, c.isApartFromAxes) {
		c.followers = append(c.followers, moves...)
		return
	}
	d.line = line{name: c.freeName("packages"), kind: record.PackageChange, values: []string{oldPackages, newPackages}}
	c.Add(d)
}

// HasFollowers reports whether something that moved is no suspect only because it seems to follow one: a package that
// moved just as an axis did, or a pin.
func (c *Case) HasFollowers() bool {
	return len(c.followers) > 0
}

// SuspectFollowers reports whether a probe of the good end shows otherwise: the suspects went back, and a follower did
// not. From then on, Find suspects that too.
func (c *Case) SuspectFollowers() bool {
	probed, known := c.Runner.State.ProbePackages(c.Key, cell.ProbeSpec{Values: c.Values(c.GoodEnd())}.Key())
	got := record.ByName(probed)
	for _, m := range c.followers {
		wentBack := slices.ContainsFunc(got[m.Name], func(p record.Package) bool { return p.Version == m.From().Version })
		switch {
		case !known || wentBack:
		case record.IsRepository(m.Name):
			c.strayPins = append(c.strayPins, m.Name)
		default:
			c.axesCleared = true
		}
	}
	return c.axesCleared || len(c.strayPins) > 0
}

// HasDriftedPackages reports whether some suspects are packages or repositories that moved between two runs.
func (c *Case) HasDriftedPackages() bool {
	return len(c.Stored.BadHolds) == 0 && slices.ContainsFunc(c.suspects, func(s Suspect) bool {
		_, isFamily := s.(*family)
		return isFamily || IsPin(s)
	})
}

// keepFloating holds all that floats in a probe as a run had it, unless another suspect has done so.
func (c *Case) keepFloating(spec *cell.ProbeSpec, got []record.Package) {
	env := spec.PinnedEnv()
	if env.Resolved == nil && got != nil {
		env.Resolved = got
		env.Indexes = cmp.Or(c.Stored.Bad.Env, &record.Env{}).Indexes
	}
}

func withPackages(env *record.Env, packages []record.Package) *record.Env {
	env = new(*env)
	env.Resolved = packages
	return env
}

// holdable returns the moves of packages that a probe can take back. A package that came or went is moved by what pulls it in.
func (c *Case) holdable(old, now []record.Package) []record.PackageMove {
	return slices.DeleteFunc(record.ComparePackages(old, now), func(m record.PackageMove) bool {
		if record.IsRepository(m.Name) || slices.Contains(c.Stored.Unavailable, m.Name) {
			return true
		}
		if m.InImage() || len(m.Old) == 0 {
			return true
		}
		return len(m.New) == 0 && !c.mayHaveFailedToInstall(m.From())
	})
}

// mayHaveFailedToInstall reports whether the bad end may lack a package because its newest version could not be installed.
func (c *Case) mayHaveFailedToInstall(p record.Package) bool {
	f := c.Stored.Result.Failure
	ecosystem, _ := record.SplitName(p.Name)
	if f == nil || f.InTest || ecosystem == record.Maven && p.Asked == "" {
		return false
	}
	return p.Stage() == f.Stage || ecosystem == record.Conda && f.Stage == record.StageToolchain
}

// takesBack returns those of the moves that are undone by holding the bad end as the good one was.
func (d *drift) takesBack(moves []record.PackageMove) []record.PackageMove {
	now := record.ByName(d.bad.Resolved)
	asked := func(p record.Package) string {
		if versions := now[p.Name]; versions != nil {
			return versions[0].Asked
		}
		return p.Asked
	}
	held := map[string]record.Hold{}
	for _, h := range resolved.Prefer(d.good.Resolved, resolved.Checkout{Asked: asked}) {
		held[h.Name] = h
	}
	return slices.DeleteFunc(moves, func(m record.PackageMove) bool {
		h, isHeld := held[m.Name]
		limitWasLifted := len(m.New) > 0 && m.To().Asked == "" && h.Asked != ""
		return !isHeld || limitWasLifted
	})
}

// isApartFromAxes is false of a package that moved just as an axis did, which then most likely names its version.
func (c *Case) isApartFromAxes(m record.PackageMove) bool {
	for axis, bad := range c.Stored.Bad.Values {
		if movesAs(m, c.Stored.Good.Values[axis], bad) {
			return false
		}
	}
	return true
}

func movesAs(m record.PackageMove, from, to string) bool {
	return from != to && record.Hold{Version: from}.Allows(m.From().Version) && record.Hold{Version: to}.Allows(m.To().Version)
}

func (d *drift) Apply(at Step, spec *cell.ProbeSpec) {
	end := d.bad
	if at[d.name] == oldPackages {
		end = d.good
	}
	env := spec.PinnedEnv()
	env.Resolved = end.Resolved
	env.Indexes = end.Indexes
}

func (d *drift) Moves(_ context.Context, in Interval) []conclude.Move {
	m := d.move(in)
	m.Coarse = true
	isPin := func(change record.Change) bool { return change.Kind == record.PinChange }
	m.Changes = slices.DeleteFunc(record.DiffPackages(&d.c.Stored.Good, &d.c.Stored.Bad), isPin)
	return []conclude.Move{m}
}

func (*drift) isCoarse() {}

func (*drift) Refines(record.Culprit) bool { return true }

// Refine goes by what the two probes really got, which leaves out all that the other suspects bring along.
func (d *drift) Refine(_ context.Context, m conclude.Move) ([]Suspect, error) {
	old, now, known := d.c.packagesOnSides(m)
	if !known {
		old = d.good.Resolved
		now = d.bad.Resolved
	}
	return d.c.families(d.c.holdable(old, now), old, now, record.Require), nil
}

// packagesOnSides returns what the probes on the two sides of a change got.
func (c *Case) packagesOnSides(m conclude.Move) (old, now []record.Package, known bool) {
	old, knowsOld := c.Runner.State.ProbePackages(c.Key, cell.ProbeSpec{Values: m.PassedWith}.Key())
	now, knowsNew := c.Runner.State.ProbePackages(c.Key, cell.ProbeSpec{Values: m.FailedWith}.Key())
	return old, now, knowsOld && knowsNew
}

// findNamedPackages adds the packages that the user gave the ends.
func findNamedPackages(c *Case) {
	for i, bad := range c.Stored.BadHolds {
		good := c.Stored.GoodHolds[i]
		if good.Version == bad.Version {
			c.always = append(c.always, bad)
			continue
		}
		m := record.PackageMove{Name: bad.Name}
		m.Old = []record.Package{{Name: good.Name, Version: good.Version}}
		m.New = []record.Package{{Name: bad.Name, Version: bad.Version}}
		if record.IsRepository(m.Name) {
			c.Add(c.newPin(checkoutMove{m.Old[0], m.New[0]}, nil, c.has))
			continue
		}
		c.Add(&family{c: c, members: []record.PackageMove{m}, mode: record.Require, isNamed: true})
	}
}
