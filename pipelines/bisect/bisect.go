// Package bisect drives a search with real cells: from a good and a bad cell to the axis, the release and
// the commit that brought a failure.
//
// Everything that differs between the two cells is a key: an axis, the project's commit, the base image, the
// solved packages. A mix names a value for each key, and a probe runs that mix as an ordinary cell. Package
// search chooses the mixes. Each probe is stored as it ends, so a bisect that is cut short goes on later.
package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/internal/state"
	"faultline/pipelines"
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
	o.Confidence, o.MaxProbes = cmp.Or(o.Confidence, DefaultConfidence), cmp.Or(o.MaxProbes, DefaultMaxProbes)
	b := &Bisector{Options: o, runner: runner}
	if o.MaxTime > 0 {
		b.deadline = time.Now().Add(o.MaxTime)
	}
	return b
}

// Between bisects whatever failure the bad cell shows. It goes on from an unfinished bisect of the same two
// cells, and never answers from a finished one. The result holds as far as it got, also with an error.
func (b *Bisector) Between(ctx context.Context, ends Ends, past Past) (record.Bisect, error) {
	req := request{key: storeKey(ends.Good.String(), ends.Bad.String(), ends.GoodCommit), good: ends.Good.Record(), bad: ends.Bad.Record(), past: past}
	if ends.GoodCommit != "" {
		req.good.Env, req.bad.Env = &record.Env{Commit: ends.GoodCommit}, &record.Env{}
	}
	return b.bisect(ctx, req)
}

// request is one bisect to make.
type request struct {
	key       string
	good, bad record.Cell // with their results and environments, if they come from runs
	past      Past
	once      bool // a finished result stands
}

// inquiry is one bisect at work.
type inquiry struct {
	*Bisector
	*saved
	key    string
	space  *space
	trials []*build // the most recently used last
	probes int      // in this process
	unkept error    // why the probes could not be stored
}

func (b *Bisector) bisect(ctx context.Context, req request) (record.Bisect, error) {
	dir := b.runner.State
	blank := record.Bisect{
		Outcome: record.Range, Unfinished: true, Example: req.bad.Example, Cell: req.bad.ID,
		Failure: req.bad.Failure, Good: req.good.Values, Bad: req.bad.Values,
	}
	unlock, err := dir.Lock(ctx, "bisect-"+req.key)
	if err != nil {
		return blank, err
	}
	defer unlock()
	stored, err := load(dir, req.key)
	if err != nil {
		return blank, err
	}
	if req.once && b.answers(stored) {
		stored.Result.Cached = true
		return stored.Result, nil
	}

	q := &inquiry{Bisector: b, key: req.key}
	defer q.closeTrials()
	resumed := stored != nil && (req.once || stored.Result.Unfinished) && q.begin(ctx, stored) == nil
	if !resumed {
		if err := q.begin(ctx, &saved{Format: record.Format, Good: req.good, Bad: req.bad, Result: blank}); err != nil {
			return blank, err
		}
		q.reuse(req.past)
	}
	err = q.run(ctx, req.past)
	q.save()
	result := q.Result
	result.Cached = resumed && q.probes == 0 && !result.Unfinished
	return result, errors.Join(err, q.unkept)
}

// answers reports whether a stored bisect goes as far as is asked now.
func (b *Bisector) answers(s *saved) bool {
	return s != nil && !s.Result.Unfinished && s.Target >= b.Confidence && (s.Reached == matrix.ToCommits || b.Depth != matrix.ToCommits)
}

// begin lays out what lies between the ends of a new or a stored bisect.
func (q *inquiry) begin(ctx context.Context, s *saved) error {
	good, err := q.runner.File.CellOf(s.Good)
	if err != nil {
		return err
	}
	bad, err := q.runner.File.CellOf(s.Bad)
	if err != nil {
		return err
	}
	source, err := q.runner.Source(ctx, bad, "")
	if err != nil {
		return err
	}
	if s.Source != "" && s.Source != source {
		return errors.New("the example has changed since its probes")
	}
	// The conclusions are drawn anew from the probes.
	r := s.Result
	s.Source, s.Result = source, record.Bisect{
		Outcome: record.Range, Unfinished: true, Probes: r.Probes, Builds: r.Builds,
		Example: r.Example, Cell: r.Cell, Failure: r.Failure, Trail: r.Trail,
	}
	q.saved, q.space = s, newSpace(good, bad)
	q.addAxes(ctx)
	q.addUndeclared(ctx)
	s.Result.Good, s.Result.Bad = q.space.values(q.space.goodEnd()), q.space.values(q.space.badEnd())
	return ctx.Err()
}

// run searches the releases and then the commits, and writes the conclusions into the result.
func (q *inquiry) run(ctx context.Context, past Past) error {
	s, target := q.space, q.Confidence
	q.Reached, q.Target = q.Depth, target
	if slices.ContainsFunc(s.dims, q.mayReachCommits) {
		target = 1 - 0.8*(1-target) // the commits need some of the doubt
	}
	found, err := search.Axes(ctx, s.shape(), func(ctx context.Context, mix search.Mix) (search.ProbeResult, error) {
		return q.probe(ctx, s.at(mix))
	}, q.options(target, s.mixOf))
	if err != nil {
		return err
	}
	q.Result.Outcome, q.Result.Confidence, q.Result.Unfinished = found.Outcome, found.Confidence, false
	blamed := q.blame(found)
	stopped := found.Stopped
	for i := 0; i < len(blamed) && found.Outcome == record.Found && stopped == nil; i++ {
		share := (q.Result.Confidence - q.Confidence) / float64(len(blamed)-i)
		stopped = q.toCommit(ctx, blamed[i], 1-max(share, (1-q.Confidence)/100))
	}
	found.Stopped = stopped
	q.conclude(found, blamed, past)
	q.Result.Confidence = math.Floor(min(q.Result.Confidence, 0.999999)*1e6+1e-3) / 1e6
	return q.explainStop(stopped)
}

// options gives a search what is left of the budget, and the probes so far as mixOf places them.
func (q *inquiry) options(confidence float64, mixOf func(mix) (search.Mix, bool)) search.Options {
	o := search.Options{Confidence: confidence, MaxProbes: q.MaxProbes - q.probes, Deadline: q.deadline}
	if o.MaxProbes == 0 { // which would mean no limit
		o.Deadline = time.Unix(0, 0)
	}
	for _, p := range q.Result.Trail {
		if at, ok := mixOf(p.Values); ok {
			o.Known = append(o.Known, search.Observation{Mix: at, Result: verdictOf(p), Reused: p.Reused})
		}
	}
	return o
}

// explainStop notes why the search ended early, and returns the error if the user has to act on it.
func (q *inquiry) explainStop(stopped error) error {
	switch {
	case stopped == nil:
		return nil
	case errors.Is(stopped, search.ErrBadEnd):
		last := q.Result.Trail[len(q.Result.Trail)-1]
		q.Result.Culprits = nil
		if last.Stage != "" {
			q.Result.Outcome = record.NotReproduced
			q.note("the bad end now fails in another way")
			return nil
		}
		// Another machine may be able to test it.
		q.Result.Trail = slices.DeleteFunc(q.Result.Trail, func(p record.Probe) bool { return maps.Equal(p.Values, last.Values) })
		stopped = fmt.Errorf("%w: %s", stopped, last.Reason)
	case errors.Is(stopped, context.Canceled):
		q.Result.Unfinished = true
		q.note("the bisect was interrupted")
		return stopped
	}
	q.Result.Unfinished = true
	q.note("%v", stopped)
	if errors.Is(stopped, search.ErrBudget) {
		return nil
	}
	return stopped
}

func (q *inquiry) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(q.Result.Notes, text) {
		q.Result.Notes = append(q.Result.Notes, text)
	}
}

func (q *inquiry) save() {
	if _, err := q.runner.State.Make("bisects"); err != nil {
		q.unkept = err
	} else if err := state.WriteJSON(storePath(q.runner.State, q.key), q.saved); err != nil {
		q.unkept = fmt.Errorf("cannot store the bisect: %w", err)
	}
}

func (b *Bisector) emit(e record.Event) {
	if b.runner.Events != nil {
		b.runner.Events(e)
	}
}
