// Package bisect drives a search with real cells: from a good and a bad cell to the axis, the release and
// the commit that caused a failure.
//
// Package suspect lists what differs between the two cells. The driver lets package search choose mixes of
// the suspects' steps, has a prober run each as an ordinary cell, and goes on inside each change that is
// blamed. Package conclude then draws the result. Each probe is logged as it ends, so a bisect that is cut
// short goes on later.
package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/panics"
	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/internal/state"
	"faultline/pipelines"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

// Defaults for Options.
const (
	DefaultConfidence = search.DefaultConfidence
	DefaultMaxProbes  = 200
)

// Options say how far a bisect goes and what it may spend.
type Options struct {
	Depth      matrix.Depth
	Confidence float64       // DefaultConfidence if zero
	MaxProbes  int           // new probes of one bisect; DefaultMaxProbes if zero
	MaxTime    time.Duration // after which no probe starts; zero is no limit
	Lanes      int           // probes of one bisect at once; 1 if zero
	Command    string        // starts a command line that reaches the same matrix file
}

// Bisector runs bisects in one engine.
type Bisector struct {
	Options
	runner   *pipelines.Runner
	deadline time.Time
}

// New returns a bisector. Its time starts now.
func New(runner *pipelines.Runner, o Options) *Bisector {
	o.Confidence = cmp.Or(o.Confidence, DefaultConfidence)
	o.MaxProbes = cmp.Or(o.MaxProbes, DefaultMaxProbes)
	b := &Bisector{Options: o, runner: runner}
	if o.MaxTime > 0 {
		b.deadline = time.Now().Add(o.MaxTime)
	}
	return b
}

// Between bisects the bad cell's first failure that no rule allows. It goes on from an unfinished bisect of the same two
// cells, and never answers from a finished one. The result holds as far as it got, also with an error.
func (b *Bisector) Between(ctx context.Context, ends Ends, past Past) (record.Bisect, error) {
	req := request{
		key:  storeKey(ends.Good.String(), ends.Bad.String(), ends.GoodCommit),
		good: ends.Good.Record(),
		bad:  ends.Bad.Record(),
		past: past,
	}
	if ends.packages != nil {
		req.key = storeKey(req.key, fmt.Sprint(ends.packages.good, ends.packages.bad))
		req.goodHolds = ends.packages.good
		req.badHolds = ends.packages.bad
	}
	if ends.Test != "" {
		req.key = storeKey(req.key, ends.Test)
		req.test = matrix.NewTestGlob(ends.Test)
	}
	if ends.GoodCommit != "" {
		req.good.Env = &record.Env{Commit: ends.GoodCommit}
		req.bad.Env = &record.Env{}
	}
	return b.bisect(ctx, req)
}

// request is one bisect to make.
type request struct {
	key       string
	cause     string      // its ID, if a run showed it
	good, bad record.Cell // with their results and environments, if they come from runs
	past      Past
	once      bool             // a finished result stands
	test      *matrix.TestGlob // chooses among the bad end's failures, if it has not run yet
	shared    borrower
	// The packages that the user names.
	goodHolds, badHolds []record.Hold

	failing   []string           // the IDs of the cause's cells
	tried     []string           // the bad cell of each earlier try
	replaces  *state.Bisect      // the last of those, whose probes are not to be used
	withdrawn *record.Withdrawal // what an earlier try named
	sameRun   bool               // it goes on with a bisect that was last worked on for the same run
}

// supersedes reports whether a stored bisect is the one to be tried again. It is not if another process has just done so.
func (req request) supersedes(stored *state.Bisect) bool {
	return req.replaces != nil && stored != nil && stored.ID == req.replaces.ID
}

// blank returns the result of a bisect that has not begun.
func (req request) blank() record.Bisect {
	return record.Bisect{
		Outcome:    record.Range,
		Unfinished: true,
		Example:    req.bad.Example,
		Cell:       req.bad.ID,
		Failure:    req.bad.Failure,
		Good:       req.good.Values,
		Bad:        req.bad.Values,
		Retries:    len(req.tried),
		Withdrawn:  req.withdrawn,
	}
}

// bisect answers a request from the store, or goes on with a stored bisect, or begins one. A panic costs this
// bisect only.
func (b *Bisector) bisect(ctx context.Context, req request) (record.Bisect, error) {
	result := req.blank()
	err := panics.Catch(func() error {
		dir := b.runner.State
		unlock, err := dir.Lock(ctx, "bisect-"+req.key)
		if err != nil {
			return err
		}
		defer unlock()
		stored, err := dir.Bisect(req.key)
		if err != nil {
			return err
		}
		if req.supersedes(stored) {
			stored = nil
		}
		if req.once && b.isAnsweredBy(stored) {
			result = stored.Result
			result.Cached = true
			return nil
		}
		c, resumed, err := b.resumeOrBegin(ctx, req, stored)
		if err != nil {
			return err
		}
		probesBefore := c.Stored.Result.Probes
		err = b.solve(ctx, req, c)
		result = c.Stored.Result
		result.Cached = resumed && result.Probes == probesBefore && !result.Unfinished
		return err
	})
	return result, err
}

// isAnsweredBy reports whether a stored bisect goes as far as is asked now.
func (b *Bisector) isAnsweredBy(s *state.Bisect) bool {
	if s == nil || s.Result.Unfinished || s.Target < b.Confidence {
		return false
	}
	return b.Depth != matrix.ToCommits || matrix.Depth(s.Depth) == matrix.ToCommits
}

func (b *Bisector) resumeOrBegin(ctx context.Context, req request, stored *state.Bisect) (c *suspect.Case, resumed bool, err error) {
	if stored != nil && (req.once || stored.Result.Unfinished) {
		if !req.sameRun {
			stored.Result.EarlierCost = stored.Result.Cost
		}
		// If the file or the example no longer fits the stored probes, they are dropped.
		if c, err := b.open(ctx, req.key, stored); err == nil {
			return c, true, nil
		}
	}
	c, err = b.open(ctx, req.key, &state.Bisect{
		Good:      req.good,
		Bad:       req.bad,
		GoodHolds: req.goodHolds,
		BadHolds:  req.badHolds,
		Begun:     time.Now().UTC(),
		Failing:   req.failing,
		Tried:     req.tried,
		Result:    req.blank(),
	})
	if err != nil {
		return nil, false, err
	}
	c.Stored.Result.Trail = reusable(c, req.past)
	return c, false, nil
}

// open finds the suspects of a new or a stored bisect. It keeps the probes, and drops what was concluded from them.
func (b *Bisector) open(ctx context.Context, key string, stored *state.Bisect) (*suspect.Case, error) {
	good, err := b.runner.File.CellOf(stored.Good)
	if err != nil {
		return nil, err
	}
	bad, err := b.runner.File.CellOf(stored.Bad)
	if err != nil {
		return nil, err
	}
	source, err := b.runner.Source(ctx, bad, "")
	if err != nil {
		return nil, err
	}
	if stored.Source != "" && stored.Source != source {
		return nil, errors.New("the example has changed since its probes")
	}
	stored.Source = source
	stored.Depth = string(b.Depth)
	stored.Target = b.Confidence
	stored.Settled = false
	c := &suspect.Case{Runner: b.runner, Key: key, Stored: stored, ToCommits: b.Depth == matrix.ToCommits}
	c.Ends = cell.Ends{Good: good, Bad: bad}
	c.Find(ctx)
	old := stored.Result
	stored.Result = record.Bisect{
		Outcome:    record.Range,
		Unfinished: true,
		Probes:     old.Probes,
		Builds:     old.Builds,
		Cost:       old.Cost,
		Example:    old.Example,
		Cell:       old.Cell,
		Failure:    old.Failure,
		Good:       c.Values(c.GoodEnd()),
		Bad:        c.Values(c.BadEnd()),
		Trail:      old.Trail,

		EarlierCost: old.EarlierCost,
		Retries:     old.Retries,
		Withdrawn:   old.Withdrawn,
	}
	return c, ctx.Err()
}
