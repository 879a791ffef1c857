package conda

import (
	"regexp"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

var (
	// specParts splits "conda-forge::numpy >=1.26, <2 py311*" into the name and the rest.
	specParts = regexp.MustCompile(`^(?:\S*::)?([\w.-]*)\s*(.*)`)
	// inBrackets finds the versions in `numpy[version=">=1.26"]`.
	inBrackets = regexp.MustCompile(`^\[.*\bversion=(?:["']([^"']*)|([^,\]]*))`)
	// looseSpace is a space that does not end the versions.
	looseSpace = regexp.MustCompile(`\s*([,|])\s*|([<>=])\s+`)
	oneVersion = regexp.MustCompile(`^(==)?\w[\w.+!]*(=|$)`)
	upperBound = regexp.MustCompile(`(^|,)\(?(<|~=|=+\d|\d)`)
)

// needOf reads one of a package's requirements, or one of the project's.
func needOf(spec string) manager.Need {
	parts := specParts.FindStringSubmatch(strings.TrimSpace(spec))
	rest := parts[2]
	if found := inBrackets.FindStringSubmatch(rest); found != nil {
		rest = found[1] + found[2]
	}
	versions, _, _ := strings.Cut(looseSpace.ReplaceAllString(rest, "$1$2"), " ")
	versions, _, _ = strings.Cut(versions, "[")
	return manager.Need{Name: record.Conda.Name(parts[1]), Bound: boundOf(versions)}
}

func boundOf(versions string) manager.Bound {
	if oneVersion.MatchString(versions) {
		return manager.Exact
	}
	for choice := range strings.SplitSeq(versions, "|") {
		if !upperBound.MatchString(choice) {
			return manager.Open
		}
	}
	return manager.Capped
}

// NameOf returns the full name of the package that a spec asks for.
func NameOf(spec string) string { return needOf(spec).Name }
