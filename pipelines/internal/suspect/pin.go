package suspect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/git"
)

// pin is a fetched repository or a submodule that two runs have at different commits. It is searched like the
// project: first its two ends, and then the commits between them.
type pin struct {
	line
	checkoutMove
	c *Case
	// overruled is the checkout that probes hold at other commits, and around all that its run got.
	overruled record.Package
	around    []record.Package
}

// newPin returns the suspect for probes that are otherwise like the newer run, which got the packages now.
func (c *Case) newPin(m checkoutMove, now []record.Package, isTaken func(name string) bool) *pin {
	name := m.now.Name
	for n := 2; isTaken(name); n++ { // a cell may have two repositories of one name, or two branches of one
		name = fmt.Sprintf("%s (%d)", m.now.Name, n)
	}
	p := &pin{c: c, checkoutMove: m, overruled: m.now, around: now}
	p.line = line{name: name, kind: record.PinChange, values: []string{m.old.Version, m.now.Version}}
	return p
}

// Apply also serves the search inside the pin, whose values are other commits.
func (p *pin) Apply(step Step, spec *cell.ProbeSpec) {
	p.c.keepFloating(spec, p.around)
	hold := holdOf(p.overruled)
	hold.Version = step[p.name]
	env := spec.PinnedEnv()
	var stays []record.Hold
	for _, other := range p.otherCheckouts() {
		hold.From = p.overruled.Repository()
		stay := holdOf(other)
		stay.From = other.Repository()
		stay.Replaces = []string{other.Version}
		// An earlier setup step need not know of either hold, and so stays in the cache.
		stay.Step = hold.Step
		stays = append(stays, stay)
	}
	// The first hold that fits a checkout decides, and another suspect may be about one of those that stay.
	env.Held = slices.Concat([]record.Hold{hold}, env.Held, stays)
}

func holdOf(p record.Package) record.Hold {
	return record.Hold{Name: p.Name, Version: p.Version, Mode: record.Override, Asked: p.Asked, Step: p.Step}
}

// otherCheckouts returns those of the same name that the cell has besides.
func (p *pin) otherCheckouts() []record.Package {
	return slices.DeleteFunc(slices.Clone(p.around), func(other record.Package) bool {
		return other.Name != p.overruled.Name || other.Version == p.overruled.Version
	})
}

func (*pin) isCoarse() {}

func (p *pin) Moves(_ context.Context, in Interval) []conclude.Move {
	m := p.move(in)
	m.Coarse = true
	m.Commits = true
	m.Between = nil
	m.Moved = &record.Moved{From: m.LastGood, To: m.FirstBad, Ref: p.now.Asked}
	m.Repository = p.now.Repository()
	if old, now, known := p.c.packagesOnSides(m); known {
		m.Via = record.NewGraph(old, now).Chain(p.now.Name)
	}
	if m.Repository == "" {
		m.Repository = p.asSeen(m).Repository()
	}
	m.Compare = compareLink(m.Repository, m.LastGood, m.FirstBad, m.Fix)
	return []conclude.Move{m}
}

// asSeen returns the repository as a run recorded it. Of one that the user names, only the probes tell.
func (p *pin) asSeen(m conclude.Move) record.Package {
	if p.now.Repository() != "" {
		return p.now
	}
	_, now, _ := p.c.packagesOnSides(m)
	if got := record.ByName(now)[p.now.Name]; got != nil {
		return got[0]
	}
	return p.now
}

// Refines is true at any depth, since there is no release to stop at.
func (*pin) Refines(record.Culprit) bool { return true }

func (p *pin) Refine(ctx context.Context, m conclude.Move) ([]Suspect, error) {
	seen := p.asSeen(m)
	declared := p.c.upstream(seen.Name).Git
	var found *commits
	err := errors.New("no step was seen to fetch it")
	for _, repo := range ReposOf(ctx, p.c.Runner.Machine(), p.c.Ends.Bad, seen) {
		from := repository{repo: repo, site: seen.Repository()}
		if declared != nil {
			from.paths = declared.Paths
		}
		if found, err = p.commitsIn(ctx, from, m); err == nil {
			found.rank(ctx, p.c.clues(ctx))
			return []Suspect{found}, nil
		}
	}
	if errors.Is(err, git.ErrUnrelated) && p.isSameRef() {
		return nil, fmt.Errorf("%s was force-pushed: %w", p.ref(), err)
	}
	return nil, err
}

// ReposOf returns where the history of a repository that a cell fetched may be had, the best place first.
func ReposOf(ctx context.Context, machine *cell.Machine, c matrix.Cell, seen record.Package) (repos []*git.Repo) {
	if declared := machine.File.Upstream(seen.Name); declared != nil && declared.Git != nil {
		return []*git.Repo{machine.Work.Remote(declared.Git.URL)}
	}
	url := seen.Repository()
	if url == "" {
		return nil
	}
	repos = machine.Work.ReposOf(ctx, url)
	if q, err := machine.Query(ctx, c, seen); err == nil && git.Redact(q.From[0]) != q.From[0] {
		repos = append(repos, machine.Work.Remote(q.From[0])) // with the credentials that the cell had
	}
	return repos
}

// commitsIn fetches the commits between the two sides of a change, which may be named by tags or branches.
func (p *pin) commitsIn(ctx context.Context, from repository, m conclude.Move) (*commits, error) {
	old, now, _ := p.c.packagesOnSides(m)
	good, err := from.repo.Resolve(ctx, p.asProbed(m.LastGood, old))
	if err != nil {
		return nil, err
	}
	bad, err := from.repo.Resolve(ctx, p.asProbed(m.FirstBad, now))
	if err != nil {
		return nil, err
	}
	found, err := from.commitsBetween(ctx, p, m, good, bad)
	if err != nil {
		return nil, err
	}
	outer := &found.outer
	outer.Compare = compareLink(from.site, good, bad, outer.Fix)
	outer.Moved = &record.Moved{From: m.LastGood, To: m.FirstBad, Ref: p.now.Asked, Commits: len(found.span.Commits)}
	if p.isSameRef() && found.span.Base != good {
		outer.Notes = append(outer.Notes, fmt.Sprintf("%s was force-pushed, and no longer has %.12s", p.ref(), good))
	}
	return found, nil
}

// asProbed returns the commit that a probe got for a revision. A branch may have moved since, or be stale in a clone.
func (p *pin) asProbed(revision string, got []record.Package) string {
	checkouts := record.ByName(got)[p.now.Name]
	if len(checkouts) == 1 && record.IsHash(checkouts[0].Version) {
		return checkouts[0].Version
	}
	return revision
}

func (p *pin) ref() string { return p.now.Asked + " of " + p.now.Name }

// Remedy holds the repository, unless that would move its other checkouts too.
func (p *pin) Remedy(c record.Culprit) *record.Edit {
	if len(p.otherCheckouts()) > 0 {
		return nil
	}
	term := record.Term{Axis: p.now.Name, Values: []string{c.LastGood}}
	return &record.Edit{Action: record.HoldPackages, Example: p.c.Stored.Bad.Example, Terms: []record.Term{term}}
}

// IsLasting reports whether an error of Refine would be the same on any later night.
func IsLasting(b Blame, err error) bool {
	return b.Kind == record.PinChange && (errors.Is(err, git.ErrUnrelated) || git.IsRefusal(err))
}
