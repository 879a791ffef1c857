package suspect

import (
	"context"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/git"
	"faultline/pipelines/internal/tree"
)

const (
	errorWeight   = 4 // of a name in the error, against one in the example's source
	maxSourceFile = 256 << 10
	maxSources    = 2000
)

var (
	identifier = regexp.MustCompile(`[A-Za-z_][A-Za-z0-9_]{2,}`)
	// compound tells resource_ref and DeviceReduce from the keywords and prose that fill a source file.
	compound = regexp.MustCompile(`[A-Za-z0-9]_[A-Za-z]|[a-z][A-Z]`)
)

// clues returns those to the commits of a dependency.
func (c *Case) clues(ctx context.Context) map[string]float64 {
	spec, err := c.Ends.Bad.Spec()
	if err != nil {
		return nil
	}
	files, _ := tree.List(ctx, c.Runner.Machine().Work.Client, spec.Dir, string(c.Runner.State))
	return clues(c.Stored.Result.Failure, spec.Dir, files)
}

// clues weighs the names in a failure and in the example's files.
func clues(f *record.Failure, dir string, files []string) map[string]float64 {
	names := map[string]float64{}
	add := func(text string, weight float64, all bool) {
		for _, name := range identifier.FindAllString(text, -1) {
			if all || compound.MatchString(name) {
				names[name] = max(names[name], weight)
			}
		}
	}
	for _, file := range files[:min(len(files), maxSources)] {
		path := filepath.Join(dir, file)
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceFile {
			continue
		}
		if data, err := os.ReadFile(path); err == nil && !slices.Contains(data, 0) {
			add(string(data), 1, false)
		}
	}
	add(strings.Join(f.Excerpt, "\n"), 1, false)
	add(f.Cause, 1, true)
	add(f.Cause, errorWeight, false)
	if f.Crash != nil {
		add(f.Crash.Frame, errorWeight, false)
	}
	return names
}

// scoreCommits scores commits by the clues in their diffs. A clue counts for less the more commits have it,
// and a commit for less the more lines it changes, or a reformatting would always lead.
func scoreCommits(ctx context.Context, span *git.Span, paths []string, clues map[string]float64) (map[string]float64, error) {
	hits := map[string]map[string]float64{} // by clue, and then by commit
	lines := map[string]float64{}           // by commit
	err := span.Changes(ctx, paths, func(hash, line string) {
		lines[hash]++
		for _, name := range identifier.FindAllString(line, -1) {
			if clues[name] > 0 {
				if hits[name] == nil {
					hits[name] = map[string]float64{}
				}
				hits[name][hash]++
			}
		}
	})
	scores := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(hits)) {
		for hash, n := range hits[name] {
			scores[hash] += clues[name] * math.Log1p(n) / float64(len(hits[name]))
		}
	}
	for hash, score := range scores {
		scores[hash] = math.Pow(score/math.Log(8+lines[hash]), 2)
	}
	return scores, err
}
