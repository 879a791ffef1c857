package bisect

import (
	"context"
	"slices"
	"time"

	"faultline/internal/record"
	"faultline/pipelines/internal/git"
)

// skewTimeout bounds the fetching of histories, which a job that did not run the cell does not have yet.
const skewTimeout = 2 * time.Minute

// skewAcross returns the bad cell's findings in which one part has a blamed commit and the other lacks it. Those of
// the innermost culprit come first.
func skewAcross(ctx context.Context, client git.Client, result record.Bisect, bad record.Cell) []record.Finding {
	ctx, cancel := context.WithTimeout(ctx, skewTimeout)
	defer cancel()
	var found []record.Finding
	for _, culprit := range blamedCommits(result.Culprits) {
		for _, f := range bad.Findings {
			if f.Skew != nil && liesBetween(ctx, client, culprit, *f.Skew) {
				across := *f.Skew
				across.Culprit = culprit.Commit
				found = append(found, across.Finding(f.Paths))
			}
		}
	}
	return found
}

// blamedCommits returns the culprits that are commits of a dependency, innermost first.
func blamedCommits(culprits []record.Culprit) (blamed []record.Culprit) {
	for _, c := range culprits {
		blamed = append(blamed, blamedCommits(c.Because)...)
		if c.Commit != "" && c.Kind != record.ProjectChange {
			blamed = append(blamed, c)
		}
	}
	return blamed
}

// liesBetween goes by the commit's hash alone, so the dependency may have another name or URL in the bisect.
func liesBetween(ctx context.Context, client git.Client, culprit record.Culprit, s record.CommitSkew) bool {
	url := s.Repository
	if s.Between == 0 {
		// The cell could not read that repository, or was not allowed to.
		url = culprit.Repository
	}
	commits, err := client.Open(url).Apart(ctx, s.Parts[0].Commit, s.Parts[1].Commit)
	return err == nil && slices.ContainsFunc(commits, func(c git.Commit) bool { return c.Hash == culprit.Commit })
}
