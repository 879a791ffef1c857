package bisect

import (
	"slices"

	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/internal/version"
	"faultline/pipelines/internal/releases"
)

// blamed is one culprit of a stored bisect. It tells which side of the culprit a cell's result is on, from records
// alone, since the job that plans the bisects has no matrix file and no repository. Where records cannot tell, the
// cell does not have the culprit: that costs a bisect, and the other mistake would name a wrong culprit.
type blamed struct {
	record.Culprit
	bisect *state.Bisect
}

// isIn reports whether a result ran with the culprit.
func (b blamed) isIn(c *record.Cell) bool {
	switch b.Kind {
	case record.AxisChange:
		return b.isInValues(c)
	case record.ProjectChange:
		return b.isInProject(c)
	case record.ImageChange:
		return b.isInImage(c)
	case record.PackageChange:
		if record.IsPackage(b.Axis) {
			return b.isInPackage(c)
		}
		return b.isInPackages(c)
	case record.PinChange:
		return b.isInRepository(c)
	}
	return c.ID == b.bisect.Bad.ID && b.isAfterGoodEnd(c)
}

func (b blamed) isInValues(c *record.Cell) bool {
	good := &b.bisect.Good
	bad := &b.bisect.Bad
	value, hasAxis := c.Values[b.Axis]
	switch {
	case !hasAxis:
		return false
	case value == b.FirstBad, value == bad.Values[b.Axis]:
		return true
	case value == b.LastGood, value == good.Values[b.Axis]:
		return false
	case b.isRelease(c) && b.isBetweenReleases():
		return b.isBadRelease(value)
	}
	at := slices.Index(b.Line, value)
	firstBad := slices.Index(b.Line, b.FirstBad)
	if at >= 0 && firstBad >= 0 {
		return at > firstBad
	}
	// A branch only gains commits, and `latest` only gets newer.
	return b.floatTogether(c, bad) && b.isAfterGoodEnd(c)
}

func (b blamed) isBadRelease(release string) bool {
	if b.compare(release, b.FirstBad) < 0 {
		return false
	}
	for _, backport := range b.AlsoFirstBad {
		sameLine := version.Series(release, 2) == version.Series(backport, 2)
		if sameLine && b.compare(release, backport) < 0 {
			return false
		}
	}
	return true
}

func (b blamed) isInProject(c *record.Cell) bool {
	good := b.bisect.Good.Env
	bad := b.bisect.Bad.Env
	switch {
	case c.Env == nil, good == nil, bad == nil:
		return false
	case c.Example == b.bisect.Bad.Example && good.Source != bad.Source: // Source misses the rest of the matrix file
		return c.Env.Source == bad.Source || c.Env.Source != good.Source && b.isAfterGoodEnd(c)
	}
	isOlder := c.Env.Commit == good.Commit || c.Env.Commit == b.LastGood
	return !isOlder && b.isAfterGoodEnd(c)
}

func (b blamed) isInImage(c *record.Cell) bool {
	bad := b.bisect.Bad.Env
	if c.Env == nil || bad == nil || b.bisect.Good.Env == nil || c.Env.Image != bad.Image {
		return false
	}
	isOlder := c.Env.Digest == "" || c.Env.HasImage(b.LastGood) || record.SameImage(c.Env, b.bisect.Good.Env)
	return c.Env.HasImage(b.FirstBad) || !isOlder && b.isAfterGoodEnd(c)
}

func (b blamed) isInPackage(c *record.Cell) bool {
	versions := b.versionsIn(c)
	if len(versions) == 0 { // as when it is the installation that fails
		return c.Status.Fails() && len(b.versionsIn(&b.bisect.Bad)) == 0 && b.isAfterGoodEnd(c)
	}
	return slices.ContainsFunc(versions, b.isBadRelease)
}

func (b blamed) isInRepository(c *record.Cell) bool {
	if c.Env == nil || b.Moved == nil {
		return false
	}
	return slices.ContainsFunc(c.Env.Resolved, func(p record.Package) bool {
		switch {
		case p.Name != b.Axis, p.Version == b.LastGood, p.Version == b.Moved.From:
			return false
		case p.Version == b.FirstBad, p.Version == b.Moved.To:
			return true
		}
		// A branch only gains commits.
		return p.Asked != "" && p.Asked == b.Moved.Ref && !p.Held && b.isAfterGoodEnd(c)
	})
}

// versionsIn returns the versions of the blamed package that a result's steps got.
func (b blamed) versionsIn(c *record.Cell) (versions []string) {
	if c.Env == nil {
		return nil
	}
	for _, p := range c.Env.Resolved {
		if p.Name == b.Axis && p.Step != record.ImageStep {
			versions = append(versions, p.Version)
		}
	}
	return versions
}

// isInPackages allows for the packages having moved as one: any of them may be the guilty one, so a cell must have
// left the good end's version of each.
func (b blamed) isInPackages(c *record.Cell) bool {
	good := &b.bisect.Good
	own := map[string]record.Change{}
	for _, change := range record.DiffPackages(good, c) {
		own[change.Name] = change
	}
	isLaterRun := c.ID == b.bisect.Bad.ID && b.isAfterGoodEnd(c)
	moved := record.DiffPackages(good, &b.bisect.Bad)
	for _, change := range moved {
		got, hasMoved := own[change.Name]
		if !hasMoved || got.To != change.To && !isLaterRun {
			return false
		}
	}
	return len(moved) > 0
}

// isNoFurther reports whether one result that has the culprit is no further past it than another. A pass that is
// further may have a fix, and so says nothing of the other.
func (b blamed) isNoFurther(c, other *record.Cell) bool {
	if b.Kind == record.PinChange { // hashes have no order
		return c.Run <= other.Run || slices.Equal(b.versionsIn(c), b.versionsIn(other))
	}
	if own, others := b.versionsIn(c), b.versionsIn(other); own != nil && others != nil {
		return b.compare(slices.MaxFunc(own, b.compare), slices.MaxFunc(others, b.compare)) <= 0
	}
	if b.Kind != record.AxisChange {
		return c.Run <= other.Run || b.hasSameStep(c, other)
	}
	value := c.Values[b.Axis]
	otherValue := other.Values[b.Axis]
	switch {
	case value == otherValue:
		return true
	case b.isRelease(c) && b.isRelease(other) && b.isBetweenReleases():
		return b.compare(value, otherValue) <= 0
	}
	return b.floatTogether(c, other) && c.Run <= other.Run
}

// hasSameStep reports whether two results of one example have the same of a suspect that is no axis.
func (b blamed) hasSameStep(c, other *record.Cell) bool {
	if c.Env == nil || other.Env == nil {
		return false
	}
	switch b.Kind {
	case record.ProjectChange:
		return c.Env.Source == other.Env.Source
	case record.ImageChange:
		return record.SameImage(c.Env, other.Env)
	case record.PackageChange:
		return len(record.DiffPackages(c, other)) == 0
	}
	return false
}

// compare orders two releases from the good side to the bad, which is from new to old if the bisect found a fix.
func (b blamed) compare(x, y string) int {
	order := version.Compare
	if b.Kind == record.PackageChange {
		ecosystem, _ := record.SplitName(b.Axis)
		order = func(x, y string) int { return releases.Compare(ecosystem, x, y) }
	}
	if order(b.LastGood, b.FirstBad) > 0 {
		return order(y, x)
	}
	return order(x, y)
}

func (b blamed) isBetweenReleases() bool {
	isCommit := b.Commit != "" && (b.Commit == b.FirstBad || b.Commit == b.LastGood)
	return !isCommit && version.Is(b.LastGood) && version.Is(b.FirstBad)
}

func (b blamed) isRelease(c *record.Cell) bool {
	_, isCommit := c.Commits[b.Axis]
	return !isCommit && version.Is(c.Values[b.Axis])
}

// floatTogether reports whether two results asked for the same floating value.
func (b blamed) floatTogether(c, other *record.Cell) bool {
	return c.Requested[b.Axis] != "" && c.Requested[b.Axis] == other.Requested[b.Axis]
}

func (b blamed) isAfterGoodEnd(c *record.Cell) bool { return c.Run > b.bisect.Good.Run }
