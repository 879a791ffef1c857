package suspect

import (
	"context"
	"slices"

	"faultline/internal/matrix"
	"faultline/internal/version"
	"faultline/pipelines"
)

// listReleases puts the releases that lie between the ends into the line.
func (a *axis) listReleases(ctx context.Context) {
	releases, err := a.releases(ctx)
	a.unlisted = err
	var all []string
	for _, r := range releases {
		all = append(all, r.Name)
	}
	if err != nil { // the values that the file lists are better than none
		for _, v := range a.declared.Values {
			if v.Float == matrix.Fixed {
				all = append(all, v.Name)
			}
		}
		slices.SortStableFunc(all, a.declared.Compare)
	}
	var goodIsNewer bool
	a.values, goodIsNewer = valuesBetween(a.declared, all, a.good.Name, a.bad.Name)
	hasAges := a.declared.Releases != nil || (version.Is(a.good.Name) && version.Is(a.bad.Name))
	a.fix = goodIsNewer && hasAges
}

// releases lists the axis's releases, oldest first, with the builds of a SNAPSHOT that one of its ends is.
func (a *axis) releases(ctx context.Context) ([]pipelines.Release, error) {
	ends := []string{a.good.Name, a.bad.Name}
	fromMaven := a.declared.Releases != nil && a.declared.Releases.Kind == matrix.SourceMaven
	var snapshots []string
	for _, end := range ends {
		if snapshot, _, ok := version.SnapshotBuild(end); ok && fromMaven {
			snapshots = append(snapshots, snapshot)
		}
	}
	var all []pipelines.Release
	withinOneSnapshot := len(snapshots) == 2 && snapshots[0] == snapshots[1]
	if !withinOneSnapshot {
		var err error
		all, err = a.c.Runner.Releases(ctx, a.declared)
		if err != nil || len(snapshots) == 0 {
			return all, err
		}
	}
	for _, snapshot := range slices.Compact(snapshots) {
		builds, err := a.c.Runner.Snapshots(ctx, a.declared, snapshot)
		if err != nil {
			return nil, err
		}
		all = slices.DeleteFunc(all, func(r pipelines.Release) bool { return r.Name == snapshot })
		all = append(all, builds...)
	}
	// An old build may have left the listing.
	for _, end := range ends {
		if !slices.ContainsFunc(all, func(r pipelines.Release) bool { return r.Name == end }) {
			all = append(all, pipelines.Release{Name: end})
		}
	}
	slices.SortStableFunc(all, func(a, b pipelines.Release) int { return version.Compare(a.Name, b.Name) })
	return all, nil
}

// buildsApart returns the distance between two builds of one SNAPSHOT, and 0 for any other two values.
func buildsApart(a, b string) int {
	snapshotA, numberA, _ := version.SnapshotBuild(a)
	snapshotB, numberB, _ := version.SnapshotBuild(b)
	if snapshotA != snapshotB {
		return 0
	}
	return max(numberA-numberB, numberB-numberA)
}

// valuesBetween returns the ends with the releases between them, from the good end to the bad.
func valuesBetween(axis *matrix.Axis, all []string, good, bad string) (values []string, goodIsNewer bool) {
	compare := axis.Compare
	if slices.Contains(all, good) && slices.Contains(all, bad) {
		compare = func(a, b string) int { return slices.Index(all, a) - slices.Index(all, b) }
	}
	goodIsNewer = compare(good, bad) > 0
	older := good
	newer := bad
	if goodIsNewer {
		older, newer = newer, older
	}
	values = []string{older}
	for _, name := range all {
		if compare(name, older) > 0 && compare(name, newer) < 0 {
			values = append(values, name)
		}
	}
	values = append(values, newer)
	if goodIsNewer {
		slices.Reverse(values)
	}
	return values, goodIsNewer
}
