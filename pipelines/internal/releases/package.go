package releases

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"faultline/internal/environ"
	"faultline/internal/record"
	"faultline/pipelines/internal/git"
)

// PackageQuery is a package that a cell got, with what is needed to ask its registries again.
type PackageQuery struct {
	Name string // its own, without the ecosystem
	// From has its registries as the cell used them, with the user's credentials, and a folder as a file URL. If it is
	// empty, the ecosystem's default one is meant, through the user's own settings.
	From []string
	Env  environ.Env
}

// Origin is where a release was made from, as far as its metadata says.
type Origin struct {
	URL      string // of a git repository
	Revision string // a commit or a tag; "" if only the version can lead to a tag
}

// ecosystem is what is known of one kind of registry.
type ecosystem struct {
	// compare orders two versions as the ecosystem's own tools do.
	compare func(a, b string) int
	// list returns the versions that may lie between two others, in any order, and with any others. It leaves out those
	// that the cell could not have got in their place, such as withdrawn ones, or builds for another Python. A registry
	// that does not answer is an error, since the list would look whole. If newer is "", all later versions are meant.
	// It is nil for a system's packages, whose repositories are known only inside its image.
	list func(ctx context.Context, q PackageQuery, older, newer string) ([]string, error)
	// origin may be nil.
	origin func(ctx context.Context, q PackageQuery, version string) (Origin, error)
}

var ecosystems = map[record.Ecosystem]ecosystem{
	record.PyPI:  pypiPackages,
	record.Maven: mavenPackages,
	record.Conda: condaPackages,
	record.Deb:   debPackages,
	record.RPM:   rpmPackages,
}

// Compare orders two versions of a package.
func Compare(e record.Ecosystem, a, b string) int { return ecosystems[e].compare(a, b) }

// IsListed reports whether Between can know an ecosystem's releases.
func IsListed(e record.Ecosystem) bool { return ecosystems[e].list != nil }

// Between returns the versions of a package that are newer than one and older than another, oldest first. If newer is
// "", they go up to the newest.
func Between(ctx context.Context, e record.Ecosystem, q PackageQuery, older, newer string) ([]string, error) {
	if !IsListed(e) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, defaultTimeout, fmt.Errorf("no answer in %v", defaultTimeout))
	defer cancel()
	compare := ecosystems[e].compare
	all, err := ecosystems[e].list(ctx, q, older, newer)
	if err != nil {
		return nil, errors.New(git.Redact(fmt.Sprintf("cannot list the releases of %s: %v", e.Name(q.Name), err)))
	}
	all = slices.DeleteFunc(all, func(v string) bool {
		return compare(v, older) <= 0 || newer != "" && compare(v, newer) >= 0
	})
	slices.Sort(all)
	slices.SortStableFunc(all, compare)
	return slices.Compact(all), nil
}

// OriginOf returns where a version of a package was made from. It is zero if the metadata does not say.
func OriginOf(ctx context.Context, e record.Ecosystem, q PackageQuery, version string) (Origin, error) {
	if ecosystems[e].origin == nil {
		return Origin{}, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, defaultTimeout, fmt.Errorf("no answer in %v", defaultTimeout))
	defer cancel()
	origin, err := ecosystems[e].origin(ctx, q, version)
	if err != nil {
		return Origin{}, errors.New(git.Redact(err.Error()))
	}
	origin.URL = git.Redact(origin.URL)
	return origin, nil
}
