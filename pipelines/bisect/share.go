package bisect

import (
	"fmt"

	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// maxSharedFailures bounds the memory that shared results take.
const maxSharedFailures = 200_000

// sharedProbes lets bisects between the same two cells use each other's probes. A probe runs every test, so one
// run is evidence about all their causes, and fifty tests that one release broke cost no more than one. Those
// bisects run one after another, and none takes a result twice, so that its repeats are still separate runs.
type sharedProbes struct {
	results  map[string][]record.Cell // by probeKey, in the order run
	failures int
	sought   []*record.Failure // by each of the bisects
}

// newSharedProbes returns what a group of the requests shares.
func newSharedProbes(requests []request, group []int) *sharedProbes {
	s := &sharedProbes{results: map[string][]record.Cell{}}
	for _, i := range group {
		s.sought = append(s.sought, requests[i].bad.Failure)
	}
	return s
}

func probeKey(spec cell.ProbeSpec) string { return fmt.Sprint(spec.Values, spec.InBuild) }

// A borrower is one bisect's view of the shared probes. The zero value shares nothing.
type borrower struct {
	*sharedProbes
	taken map[string]int
}

func (s *sharedProbes) borrower() borrower { return borrower{s, map[string]int{}} }

// take returns a result of this probe that the bisect has not had yet.
func (b borrower) take(spec cell.ProbeSpec) (record.Cell, bool) {
	key := probeKey(spec)
	if b.sharedProbes == nil || b.taken[key] == len(b.results[key]) {
		return record.Cell{}, false
	}
	b.taken[key]++
	return b.results[key][b.taken[key]-1], true
}

// give leaves the result of the bisect's own probe to those that follow.
func (b borrower) give(spec cell.ProbeSpec, result record.Cell) {
	if b.sharedProbes == nil || b.failures > maxSharedFailures {
		return
	}
	key := probeKey(spec)
	b.results[key] = append(b.results[key], result)
	b.taken[key]++
	b.failures += len(result.Failures)
}
