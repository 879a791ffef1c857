package releases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"faultline/internal/version"
)

var mavenPackages = ecosystem{compare: compareMaven, list: listMaven, origin: originInMaven}

// compareMaven puts the builds of a SNAPSHOT where Maven puts that SNAPSHOT, and just before it.
func compareMaven(a, b string) int {
	if order := semver.Maven.Compare(mavenBase(a), mavenBase(b)); order != 0 {
		return order
	}
	_, numberA, isBuildA := version.SnapshotBuild(a)
	_, numberB, isBuildB := version.SnapshotBuild(b)
	switch {
	case isBuildA && isBuildB:
		// A repository that is cleared starts its numbers again.
		return cmp.Or(strings.Compare(a[:strings.LastIndex(a, "-")], b[:strings.LastIndex(b, "-")]), cmp.Compare(numberA, numberB))
	case isBuildA:
		return -1
	case isBuildB:
		return 1
	}
	return 0
}

// mavenBase returns a build's SNAPSHOT, and any other version as it is.
func mavenBase(name string) string { return version.WithoutBuild(name) }

func isSnapshot(name string) bool { return strings.HasSuffix(mavenBase(name), "SNAPSHOT") }

func isMavenPrerelease(name string) bool { return isSnapshot(name) || version.IsPrerelease(name) }

func listMaven(ctx context.Context, q PackageQuery, older, newer string) (versions []string, err error) {
	repositories := mavenRepositoriesOf(q)
	all, err := repositories.metadata(ctx, q.Name, "")
	if err != nil {
		return nil, err
	}
	isOneSnapshot := isSnapshot(older) && mavenBase(older) == mavenBase(newer)
	if len(all) == 0 && !isOneSnapshot {
		return nil, errors.New("no repository has its maven-metadata.xml")
	}
	// The metadata may have lost the ends' own SNAPSHOTs, whose other builds are still there.
	names := []string{mavenBase(older), mavenBase(cmp.Or(newer, older))}
	for _, m := range all {
		for _, name := range m.Versions {
			names = append(names, strings.TrimSpace(name))
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !isStepBetween(name, older, newer) {
			continue
		}
		if !isSnapshot(name) {
			versions = append(versions, name)
			continue
		}
		builds, isWhole, err := repositories.builds(ctx, q.Name, name)
		if err != nil {
			return nil, err
		}
		if !isWhole && mayHaveBuildsBetween(older, newer) {
			return nil, fmt.Errorf("no repository lists the builds of %s", name)
		}
		versions = append(versions, builds...)
	}
	return versions, nil
}

// isStepBetween reports whether a version is of the same kind as one of the ends, and not outside them.
func isStepBetween(name, older, newer string) bool {
	if compareMaven(name, older) < 0 || newer != "" && compareMaven(name, mavenBase(newer)) > 0 {
		return false
	}
	newer = cmp.Or(newer, older)
	if isSnapshot(name) && !isSnapshot(older) && !isSnapshot(newer) {
		return false
	}
	if isMavenPrerelease(name) && !isMavenPrerelease(older) && !isMavenPrerelease(newer) {
		return false
	}
	return flavour(name) == flavour(older) || flavour(name) == flavour(newer)
}

// mayHaveBuildsBetween reports whether two builds of one SNAPSHOT have numbers that leave room for others.
func mayHaveBuildsBetween(older, newer string) bool {
	first, from, isBuild := version.SnapshotBuild(older)
	second, to, _ := version.SnapshotBuild(newer)
	return isBuild && first == second && to > from+1
}

var (
	versionWord = regexp.MustCompile(`[^._+-]+`)
	// notFlavour matches the words that number a release, say how ripe it is, or give its date or its commit.
	notFlavour = regexp.MustCompile(`^(\d*(alpha|beta|milestone|rc|cr|pre|preview|ea|dev|snapshot|final|release|ga|sp|sr|incubating|[a-z]|)\d*|g?[0-9a-f]{7,})$`)
)

// flavour returns what a release is made for, such as jre in 33.0-jre. One for something else is no step between two.
func flavour(name string) string {
	words := versionWord.FindAllString(strings.ToLower(mavenBase(name)), -1)
	return strings.Join(slices.DeleteFunc(words, notFlavour.MatchString), "-")
}
