package releases

import (
	"regexp"
	"slices"

	"faultline/internal/matrix"
	"faultline/internal/version"
)

// distinct drops repeats, keeping the earliest date.
func distinct(list []Release) []Release {
	var kept []Release
	index := map[string]int{}
	for _, r := range list {
		i, seen := index[r.Name]
		if !seen {
			index[r.Name] = len(kept)
			kept = append(kept, r)
			continue
		}
		if !r.Date.IsZero() && (kept[i].Date.IsZero() || r.Date.Before(kept[i].Date)) {
			kept[i].Date = r.Date
		}
	}
	return kept
}

// oldStamp matches the dated builds of Maven's first years, which by number would outrank every release since.
var oldStamp = regexp.MustCompile(`^200[0-5]\d{4}(\.\d+)?$`)

// order sorts the list, oldest first. A stray name among the versions goes to the front, so that it is not the latest.
func (q Query) order(list []Release) []Release {
	var names, stamps, versions []Release
	for _, r := range list {
		switch {
		case !version.Is(r.Name):
			names = append(names, r)
		case oldStamp.MatchString(r.Name):
			stamps = append(stamps, r)
		default:
			versions = append(versions, r)
		}
	}
	// Only their author knows the order of names such as bullseye and bookworm.
	if q.Kind == matrix.SourceList && len(names) > 0 {
		return list
	}
	if q.Kind == matrix.SourceCommand && 2*len(names) >= len(list) {
		return list
	}
	byVersion := func(a, b Release) int { return version.Compare(a.Name, b.Name) }
	slices.SortStableFunc(names, byVersion)
	slices.SortStableFunc(stamps, byVersion)
	slices.SortStableFunc(versions, byVersion)
	return slices.Concat(names, stamps, versions)
}
