package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"faultline/internal/matrix"
	"faultline/internal/memo"
	"faultline/internal/version"
	"faultline/pipelines/internal/releases"
)

// Release is one version of an axis, with its date if the source has one.
type Release = releases.Release

// Resolve gives each floating value of the selection its version. A value whose source is down keeps the
// error, which only the cells that have that value then suffer.
func (p *Project) Resolve(ctx context.Context, sel matrix.Selection) (failed []error) {
	floating := p.File.Floating(sel)
	found := make([]func(), len(floating))
	var group errgroup.Group
	group.SetLimit(8)
	for i, b := range floating {
		needsRelease := p.File.NeedsRelease(b.Axis, sel)
		group.Go(func() error {
			found[i] = p.lookUp(ctx, b, needsRelease)
			return nil
		})
	}
	_ = group.Wait()
	for i, b := range floating {
		found[i]()
		if b.Value.Err != nil {
			failed = append(failed, b.Unresolved())
		}
	}
	return failed
}

// ResolveValue resolves one value, if it floats.
func (p *Project) ResolveValue(ctx context.Context, axis *matrix.Axis, v *matrix.Value) error {
	b := matrix.Binding{Axis: axis, Value: v}
	if v.Pending() {
		p.lookUp(ctx, b, p.File.NeedsRelease(axis, matrix.Selection{}))()
	}
	return b.Unresolved()
}

// lookUp returns what resolves the value, so that look-ups can run together and the changes one by one.
func (p *Project) lookUp(ctx context.Context, b matrix.Binding, needsRelease bool) func() {
	var name, release string
	var err error
	switch float := b.Value.Float; {
	case b.Value.HeldAt != "" && !b.Value.IsCommit():
		name = b.Value.HeldAt
	case float == matrix.Latest:
		name, err = p.latest(ctx, b.Axis, b.Value.Within)
	case float == matrix.Snapshot:
		var builds []Release
		if builds, err = p.Snapshots(ctx, b.Axis, b.Value.Requested); err == nil {
			name = builds[len(builds)-1].Name
		}
	default:
		revision := cmp.Or(b.Value.HeldAt, b.Value.Requested)
		name, err = remember(&p.commits, b.Axis.Git.URL+" "+revision, func() (string, error) {
			return p.Repo(b.Axis).Resolve(ctx, revision)
		})
		if err == nil && needsRelease {
			release, err = p.leadsTo(ctx, b.Axis, name)
		}
	}
	return func() {
		switch {
		case err != nil:
			b.Value.Err = err
		case b.Value.IsCommit():
			b.Axis.ResolveCommit(b.Value, name, release)
		default:
			b.Axis.Resolve(b.Value, name)
		}
	}
}

func (p *Project) latest(ctx context.Context, axis *matrix.Axis, within *version.Pattern) (string, error) {
	list, err := p.Releases(ctx, axis)
	if err != nil {
		return "", err
	}
	for _, r := range slices.Backward(list) {
		inRange := within == nil || within.Match(r.Name)
		if inRange && (axis.Releases.Prereleases || !version.IsPrerelease(r.Name)) {
			return r.Name, nil
		}
	}
	return "", fmt.Errorf("none of the %d releases fits; the newest is %s", len(list), list[len(list)-1].Name)
}

// leadsTo returns the first release that holds the commit, or "".
func (p *Project) leadsTo(ctx context.Context, axis *matrix.Axis, hash string) (string, error) {
	list, err := p.Releases(ctx, axis)
	if err != nil || len(list) == 0 {
		return "", err
	}
	all, err := p.Repo(axis).Tags(ctx)
	if err != nil {
		return "", err
	}
	var tags []string
	names := map[string]string{}
	for _, r := range list {
		if tag, ok := axis.Git.Tag.Find(all, r.Name); ok {
			tags = append(tags, tag)
			names[tag] = r.Name
		}
	}
	tag, err := p.Repo(axis).FirstContaining(ctx, hash, tags)
	return names[tag], err
}

// Releases lists an axis's releases, oldest first. Without a source they are its fixed values.
func (p *Project) Releases(ctx context.Context, axis *matrix.Axis) ([]Release, error) {
	if axis.Releases == nil {
		var list []Release
		for _, v := range axis.Values {
			if v.Float == matrix.Fixed {
				list = append(list, Release{Name: v.Name})
			}
		}
		if !slices.ContainsFunc(list, func(r Release) bool { return !version.Is(r.Name) }) {
			slices.SortStableFunc(list, func(a, b Release) int { return version.Compare(a.Name, b.Name) })
		}
		return list, nil
	}
	list, err := remember(&p.lists, axis.Name, func() ([]Release, error) { return releases.List(ctx, p.query(axis)) })
	if err != nil { // it may quote what a command printed, and goes into plans and issues
		if masked := secretsOf(p.File, p.Environ).String(err.Error()); masked != err.Error() {
			err = errors.New(masked)
		}
	}
	return slices.Clone(list), err
}

// Snapshots lists the timestamped builds of a SNAPSHOT of an axis whose source is Maven, oldest first.
func (p *Project) Snapshots(ctx context.Context, axis *matrix.Axis, snapshot string) ([]Release, error) {
	list, err := remember(&p.lists, axis.Name+" "+snapshot, func() ([]Release, error) { return releases.Snapshots(ctx, p.query(axis), snapshot) })
	return slices.Clone(list), err
}

func (p *Project) query(axis *matrix.Axis) releases.Query {
	return releases.Query{Source: axis.Releases, Dir: cmp.Or(p.commandDir, p.File.Dir), Channels: p.File.Channels, Env: p.Environ}
}

// answer lets a failed look-up be remembered too.
type answer[T any] struct {
	value T
	err   error
}

func remember[T any](m *memo.Map[string, answer[T]], key string, ask func() (T, error)) (T, error) {
	a, _ := m.Do(key, func() (answer[T], error) {
		value, err := ask()
		return answer[T]{value, err}, nil
	})
	return a.value, a.err
}

// CellsByID returns all the cells of an example, with today's versions.
func (p *Project) CellsByID(ctx context.Context, name string) (map[string]matrix.Cell, error) {
	example, err := p.File.Example(name)
	if err != nil {
		return nil, err
	}
	selection := matrix.Selection{Examples: []*matrix.Example{example}}
	p.Resolve(ctx, selection) // a cell whose value has no version says so when it is run
	plan, err := p.File.Plan(selection)
	if err != nil {
		return nil, err
	}
	cells := map[string]matrix.Cell{}
	for _, c := range plan.Cells {
		cells[c.ID()] = c
	}
	return cells, nil
}
