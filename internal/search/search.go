// Package search finds which change brought a failure, from probes that may flake or be untestable.
//
// Every question it asks has one shape. Points are partly ordered, from a good end at the bottom to a bad
// end at the top. One of them is the culprit: it and all above it fail at an unknown rate, and the rest
// almost never do. Or there is none, because every point fails alike, or none fails. The search keeps a
// posterior over the culprit and the rates, runs the probe that says most about the culprit, and stops once
// one answer is likely enough and has been seen from both sides.
//
// [Axes] asks that question of the sets of axes that moved, and then of each guilty axis's releases:
//
//	good jdk=11 cccl=2.5, bad jdk=17 cccl=2.8
//	jdk=11 cccl=2.8 fails            so cccl is enough,
//	jdk=17 cccl=2.5 passes           and taking it back mends the bad cell;
//	jdk=17 cccl=2.6 passes, 2.7 fails, and both do again: the culprit is cccl 2.7.
//
// [Commits] asks it of a commit graph. Both depend only on what has been observed, so a search that is given
// an earlier one's observations goes on where that one stopped.
package search

import (
	"context"
	"errors"
	"slices"
	"time"

	"faultline/internal/record"
)

// Mix gives each axis a position: 0 is its good end.
type Mix []int

func (m Mix) with(axis, position int) Mix {
	m = slices.Clone(m)
	m[axis] = position
	return m
}

// ProbeResult is what a probe showed.
type ProbeResult int

// The verdicts.
const (
	Good       ProbeResult = iota
	Bad                    // it showed the failure that is sought
	Untestable             // it cannot be tested, and running it again would not change that
	Unrelated              // it failed in another way, which may be a flake
)

// Probe tests one mix once. An error is the infrastructure's: it is retried, and is never evidence.
type Probe func(context.Context, Mix) (ProbeResult, error)

// Observation is a probe that ran before the search began.
type Observation struct {
	Mix    Mix
	Result ProbeResult
	// Reused marks a result from outside the bisect. It narrows the search and confirms nothing.
	Reused bool
}

// tally counts test runs.
type tally struct{ failed, passed int }

func (t tally) plus(u tally) tally  { return tally{t.failed + u.failed, t.passed + u.passed} }
func (t tally) minus(u tally) tally { return tally{t.failed - u.failed, t.passed - u.passed} }
func (t tally) runs() int           { return t.failed + t.passed }

// DefaultConfidence is used when Options has none.
const DefaultConfidence = 0.99

// Options bound a search, and give it what is already known.
type Options struct {
	Confidence float64
	MaxProbes  int       // new probes; 0 is no limit
	Deadline   time.Time // no probe starts after it; zero is no limit
	// Known is in the order run. Runs of mixes outside this search still show how steady the failure is.
	Known []Observation
}

// ErrBudget says that the probes or the time ran out.
var ErrBudget = errors.New("the budget is spent")

// ErrBadEnd says that the bad end cannot be tested, so that there is nothing to look for.
var ErrBadEnd = errors.New("the bad end cannot be tested")

// Result is what a search concluded.
type Result struct {
	Outcome    record.Outcome
	Confidence float64
	Culprits   []Culprit
	Probes     int // new ones
	// Stopped is why the search ended early: ErrBudget, ErrBadEnd, the context's error, or a probe's.
	Stopped error
	// Tied lists axes that may have a part in the failure, because no mix that could be run parts them
	// from the culprits.
	Tied []int
	// Independent says that each of the culprits brings the failure without the others.
	Independent bool
	// Mended says that the bad end was seen to pass with only the first culprit taken back.
	Mended bool
}

// Culprit is one axis's part in a failure.
type Culprit struct {
	Axis int
	// Passing and Failing are the mixes on its two sides.
	Passing, Failing Mix
	// Candidates are the positions that may be the change, in ascending order. When found, there is one.
	Candidates []int
}
