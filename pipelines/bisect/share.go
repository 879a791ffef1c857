package bisect

import (
	"fmt"

	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// maxSharedFailures bounds the memory that shared results take.
const maxSharedFailures = 200_000

// sharedProbes lets bisects between the same two cells use each other's probes. A probe runs the tests of them all, so
// one run is evidence about all their causes, and fifty tests that one release broke cost no more than one. Those
// bisects run one after another, and none takes a result twice, so that its repeats are still separate runs.
type sharedProbes struct {
	results  map[string][]cell.Probed // by probeKey, in the order run
	failures int
	seeking  []*record.Failure // of each of the bisects
}

// newSharedProbes returns what a group of the requests shares.
func newSharedProbes(requests []request, group []int) *sharedProbes {
	s := &sharedProbes{results: map[string][]cell.Probed{}}
	for _, i := range group {
		s.seeking = append(s.seeking, requests[i].bad.Failure)
	}
	return s
}

func probeKey(spec cell.ProbeSpec) string {
	return fmt.Sprintf("%q %v %q", spec.Values, spec.InBuild, spec.Tests)
}

// A borrower is one bisect's view of the shared probes. The zero value shares nothing.
type borrower struct {
	*sharedProbes
	taken map[string]int
}

func (s *sharedProbes) borrower() borrower { return borrower{s, map[string]int{}} }

// sought returns the failures that the bisects look for.
func (b borrower) sought() []*record.Failure {
	if b.sharedProbes == nil {
		return nil
	}
	return b.seeking
}

// take returns a result of this probe that the bisect has not had yet, or nil.
func (b borrower) take(spec cell.ProbeSpec) *cell.Probed {
	key := probeKey(spec)
	if b.sharedProbes == nil || b.taken[key] == len(b.results[key]) {
		return nil
	}
	b.taken[key]++
	return new(b.results[key][b.taken[key]-1])
}

// give leaves the result of the bisect's own probe to those that follow. One that was stopped early is not left,
// since another bisect may have more patience.
func (b borrower) give(spec cell.ProbeSpec, result cell.Probed) {
	if b.sharedProbes == nil || b.failures > maxSharedFailures || stoppedAfter(spec, &result.Cell) > 0 {
		return
	}
	key := probeKey(spec)
	b.results[key] = append(b.results[key], result)
	b.taken[key]++
	b.failures += len(result.Failures)
}
