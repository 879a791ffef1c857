// Package search finds which change caused a failure, from probes that may flake or be untestable.
//
// # Model
//
// A mix is one position on each axis, and a probe is one test run of a mix.
//
// Every search is made of problems of one shape. Some mixes, the problem's points, are partly ordered from a
// good end at the bottom to a bad end at the top. One point is the culprit: it and all points above it fail
// at an unknown rate, and the rest almost never do. Or there is no culprit, because all points fail alike, at
// random or in spells, or none fails. Each of these possibilities is a hypothesis.
//
// To solve a problem, the search computes the posterior probability of each hypothesis and runs the probe
// that says most about which is true for the time that it takes. It repeats that until the chance that the
// likeliest one is wrong is within the allowed error, which is 1 minus the confidence.
//
// [Commits] solves one problem, whose points are the commits of a graph. [Axes] solves several, and divides
// the allowed error among them: first one whose points are the sets of axes that moved, and then one for
// each axis of the set that fails, whose points are that axis's releases. Any number of axes may differ. If there are
// too many to list their sets, the points of the first problem are nested sets, which halve the axes further with
// each probe and go round the mixes that cannot be run.
//
// # Example
//
// The good end is jdk=11 cccl=2.5, and the bad end is jdk=17 cccl=2.8.
//
//	jdk=17 cccl=2.8 fails    the failure is reproduced
//	jdk=11 cccl=2.5 passes   and the good end is still good
//	jdk=17 cccl=2.5 passes   reverting cccl alone fixes the bad end
//	jdk=11 cccl=2.8 fails    and moving cccl alone causes the failure
//	jdk=17 cccl=2.6 passes
//	jdk=17 cccl=2.7 fails    cccl 2.7 is the likeliest culprit
//
// The last two are then repeated by turns, until 2.7 has failed three times and 2.6 has passed four times in a row.
//
// # Invariants
//
//   - The only state is the list of observations. A search that is given an earlier one's goes on where that
//     one stopped.
//   - However sure the posterior is, a culprit is named only after the search's own probes have failed on one
//     side of it and passed on the other, with a failure straight between two passes. A provisional search sees
//     both sides too, but leaves the rest to the search that follows it.
//   - Nothing is concluded from the prior alone, however low the confidence.
//   - A mix that [Space.Allowed] forbids is never run.
//   - An infrastructure error or an untestable mix is neither a pass nor a failure. It can widen the result to
//     a range, but cannot move the blame.
//   - [Graph.Scores], [Space.Scores] and [Space.Ties] change the order of the probes, and have no part in the
//     confidence.
//
// # Files
//
// To solve one problem:
//
//	problem.go      what is asked, and the loop that answers it
//	order.go        the partial order of the points
//	tester.go       runs probes within the budget, several at once with lanes.go
//	evidence.go     counts their results, and follows their order in time with sequence.go
//	rates.go        the likelihood of some runs, when the failure rate is unknown
//	posterior.go    the probability of each hypothesis
//	next_probe.go   what to run next: to learn most (information.go), or to confirm (confirm.go)
//	solution.go     what is concluded
//
// To pose the problems:
//
//	commits.go      the one problem of [Commits]
//	axes.go         the steps of [Axes]: ends.go, axis_sets.go, and releases.go with path.go
//	halving.go      the step of axis_sets.go for many axes; split.go chooses its mixes, with windows.go and ties.go
package search

import (
	"context"
	"errors"
	"time"

	"faultline/internal/record"
)

// ProbeResult is what a probe showed.
type ProbeResult int

// The results of a probe.
const (
	Good       ProbeResult = iota
	Bad                    // it showed the failure that is sought
	Untestable             // it cannot be tested, and running it again would not change that
	Unrelated              // it failed in another way, which may be a flake
	GoodAgain              // Good, on the build that the mix's last probe tested
	BadAgain               // Bad, on that build
	Void                   // it was not run as it should have been, and the mix may be probed again
)

// Probe tests one mix once. An error is the infrastructure's: it is retried, and says nothing about the mix.
// ErrBudget stops the search. With several lanes, calls overlap, and one that no longer matters is cancelled.
type Probe func(context.Context, Mix) (ProbeResult, error)

// Observation is a probe that ran before the search began.
type Observation struct {
	Mix    Mix
	Result ProbeResult
	// Reused marks a result from outside the bisect. It narrows the search and confirms nothing.
	Reused bool
}

// DefaultConfidence is used when Options has none.
const DefaultConfidence = 0.99

// Options bound a search, and give it what is already known.
type Options struct {
	Confidence float64
	MaxProbes  int       // new probes; 0 is no limit
	Deadline   time.Time // no probe starts after it; zero is no limit
	Lanes      int       // probes at once; 0 is 1
	Paid       Paid
	Costs      func() Costs // as measured so far; nil takes all probes to cost the same
	// Picked says how many failures so far were counted only because they were failures. They confirm nothing, and
	// each is made up for by one more pass of the last good mix. It may be nil.
	Picked func() int
	// Recheck says which ends Axes must probe before anything else, whatever they have shown. It may be nil.
	Recheck func() (good, bad bool)
	// Provisional says that a search inside each culprit will confirm it. Axes then repeats no probe to confirm a
	// culprit and allows a generous error, so the confidence of a culprit means little. The ends are checked as ever.
	Provisional bool
	// Known is in the order run. Runs of mixes outside this search still show how steady the failure is.
	Known []Observation
}

// Paid is what the matrix's own builds have shown of the failure, at no cost to the search.
type Paid struct {
	GreenNights  int  // runs in a row that passed before the good end did
	FailingCells int  // other cells that have the bad end's changes, and the failure
	NonePassed   bool // no cell has those changes without the failure, so the failures are a fair sample
}

// Costs are what the parts of a probe take, in seconds.
type Costs struct {
	Build, Rebuild float64 // of a mix's first probe, and of each later one
	Pass, Fail     float64 // of the test
}

// ErrBudget says that the probes or the time ran out.
var ErrBudget = errors.New("the budget is spent")

// ErrBadEnd says that the bad end cannot be tested, so that there is nothing to look for.
var ErrBadEnd = errors.New("the bad end cannot be tested")

// Result is what a search concluded.
type Result struct {
	Outcome    record.Outcome
	Confidence float64
	// BuildDoubt is what Confidence loses if a build counts once, however often it was tested.
	BuildDoubt float64
	Culprits   []Culprit
	Probes     int // new ones
	// Stopped is why the search ended early: ErrBudget, ErrBadEnd, the context's error, or a probe's.
	Stopped error
	// Tied lists axes that may have a part in the failure, because no mix that could be run separates them
	// from the culprits.
	Tied []int
	// Independent says that each of the culprits causes the failure without the others.
	Independent bool
	// Mended says that the bad end was seen to pass with only the first culprit reverted.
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
