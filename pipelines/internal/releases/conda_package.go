package releases

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
)

var condaPackages = ecosystem{compare: compareConda, list: listConda, origin: originInConda}

// condaPrerelease does not match the letters that count releases, as in 1.1.1w and 2024a.
var condaPrerelease = regexp.MustCompile(`(?i)^[^=]*(dev|rc|alpha|beta|pre|nightly|[\d.][ab]\d)`)

// listConda returns every build of the ends' versions, and the newest build of each other version.
func listConda(ctx context.Context, q PackageQuery, older, newer string) (list []string, err error) {
	builds, err := searchConda(ctx, q, older, newer)
	if err != nil {
		return nil, err
	}
	wantsPrereleases := condaPrerelease.MatchString(older) || condaPrerelease.MatchString(newer)
	byVersion := map[string][]condaBuild{}
	for _, b := range builds {
		if wantsPrereleases || !condaPrerelease.MatchString(b.Version) {
			byVersion[b.Version] = append(byVersion[b.Version], b)
		}
	}
	var flavours []string
	for _, end := range []string{older, newer} {
		if _, build, known := strings.Cut(end, "="); known {
			flavours = append(flavours, flavourOf(build))
		}
	}
	for version, builds := range byVersion {
		builds = ofFlavours(builds, flavours)
		isEnd := compareConda(version, older) == 0 || newer != "" && compareConda(version, newer) == 0
		switch {
		case len(builds) == 0:
		case flavours == nil && len(ofFlavours(builds, []string{flavourOf(builds[0].Build)})) < len(builds):
			list = append(list, version) // only the solver knows which flavour the cell needs
		case isEnd:
			for _, b := range builds {
				list = append(list, b.String())
			}
		default:
			list = append(list, newestBuild(builds).String())
		}
	}
	return list, nil
}

func newestBuild(builds []condaBuild) condaBuild {
	return slices.MaxFunc(builds, func(a, b condaBuild) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Timestamp, b.Timestamp))
	})
}

var (
	// notInCondaFlavour matches the parts of a build's name that change from build to build: its hash, a commit, and the
	// NumPy or Perl that it was built with.
	notInCondaFlavour = regexp.MustCompile(`h[0-9a-f]{7}|(^|_)g?[0-9a-f]{7,40}(_|$)|(np|pl)\d+`)
	// flavourWord leaves out CUDA's minor version, which moves on within a flavour.
	flavourWord = regexp.MustCompile(`cuda\d\d|[a-z]+\d*`)
)

// flavourOf returns what a build is for, such as "cuda12 py311".
func flavourOf(build string) string {
	return strings.Join(flavourWord.FindAllString(notInCondaFlavour.ReplaceAllString(build, "_"), -1), " ")
}

// ofFlavours returns the builds that have one of the flavours. If a version has none, it returns those that ask for
// nothing else, such as one build for every Python.
func ofFlavours(builds []condaBuild, flavours []string) []condaBuild {
	if flavours == nil {
		return builds
	}
	allowed := strings.Fields("py " + strings.Join(flavours, " "))
	var same, plainer []condaBuild
	for _, b := range builds {
		flavour := flavourOf(b.Build)
		asksForMore := slices.ContainsFunc(strings.Fields(flavour), func(word string) bool { return !slices.Contains(allowed, word) })
		if slices.Contains(flavours, flavour) {
			same = append(same, b)
		} else if !asksForMore {
			plainer = append(plainer, b)
		}
	}
	if same == nil {
		return plainer
	}
	return same
}
