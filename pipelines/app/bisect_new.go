package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines"
	"faultline/pipelines/bisect"
	"faultline/pipelines/internal/engine/host"
)

// BisectNewOptions choose among the failures that the history ends on.
type BisectNewOptions struct {
	Example string   // only this example's
	Cell    string   // only the failures of the cell with this ID
	Causes  []string // only the failures with one of these signatures
	// OnlyHolds bisects no failure, and only tries whether the holds are still needed.
	OnlyHolds bool

	Search
	Profile string // go as deep as this profile's bisect does
	Engine  string
	Machine
}

// BisectNew bisects the failures that the history ends on, and returns the last run with these results as its
// Bisects. It also adds them to the stored run, which a later Report then publishes.
func (p *Project) BisectNew(ctx context.Context, o BisectNewOptions) (*Run, error) {
	search, err := p.searchFor(o.Search, o.Profile)
	if err != nil {
		return nil, err
	}
	past, run, err := p.past()
	if err != nil {
		return nil, err
	}
	failing, err := p.narrow(bisect.Failing(p.file, past.History.Latest()), o)
	if err != nil {
		return nil, err
	}
	if o.OnlyHolds {
		failing = nil
	}
	held := p.heldCells(past.History.Latest(), o)
	isStored := run != nil
	if !isStored {
		run = p.newRun("")
		run.Cells = failing
		run.Holds = p.holdsOf(p.file.Examples)
	}
	if len(failing) == 0 && !o.OnlyHolds {
		p.say("the history has no failure to bisect")
	}
	var results []Bisect
	if len(failing)+len(held) > 0 {
		var runner *pipelines.Runner
		if runner, err = p.openLike(ctx, slices.Concat(held, failing), o.Machine.options(o.Engine, noProfile)); err != nil {
			return nil, err
		}
		defer p.closeRunner(runner)
		bisector := bisect.New(runner, search)
		results, err = bisector.Failures(ctx, failing, past)
		p.watch(ctx, bisector, run, held, past)
	}
	if isStored && len(results)+len(held) > 0 {
		err = cmp.Or(err, p.save(withBisects(*run, results)))
	}
	run.Bisects = results
	return run, err
}

// heldCells returns the cells whose holds are to be watched. A job that is given causes or a cell has other work.
func (p *Project) heldCells(latest []Cell, o BisectNewOptions) []Cell {
	if o.Cell != "" || len(o.Causes) > 0 {
		return nil
	}
	return slices.DeleteFunc(latest, func(c Cell) bool {
		cell, err := p.file.CellOf(c)
		if err != nil || o.Example != "" && c.Example != o.Example {
			return true
		}
		return !slices.ContainsFunc(cell.Example.Holds, func(h matrix.Hold) bool { return h.Reaches(c) })
	})
}

// narrow keeps the failing cells that the options ask for.
func (p *Project) narrow(failing []Cell, o BisectNewOptions) ([]Cell, error) {
	if o.Example != "" {
		if _, err := p.file.Example(o.Example); err != nil {
			return nil, asInput(err)
		}
		failing = slices.DeleteFunc(failing, func(c Cell) bool { return c.Example != o.Example })
	}
	if len(o.Causes) > 0 {
		failing = withOnly(failing, func(f *record.Failure) bool { return slices.ContainsFunc(o.Causes, f.Is) })
		if len(failing) == 0 {
			return nil, pipelines.InputErrorf("the history has no failure with the signature %s", strings.Join(o.Causes, " or "))
		}
	}
	if o.Cell == "" {
		return failing, nil
	}
	i := slices.IndexFunc(failing, func(c Cell) bool { return c.ID == o.Cell })
	if i < 0 {
		return nil, pipelines.InputErrorf("the history has no failing cell %q", o.Cell)
	}
	named := failing[i]
	causes := map[string]bool{}
	for _, f := range named.AllFailures() {
		causes[f.CauseID()] = true
	}
	// Only cells of the named one's runner label are sure to run here.
	failing = slices.DeleteFunc(failing, func(c Cell) bool { return c.RunsOn != named.RunsOn || c.GPU > named.GPU })
	return withOnly(failing, func(f *record.Failure) bool { return causes[f.CauseID()] }), nil
}

// withOnly leaves the cells only the failures that are wanted, and drops those that then have none.
func withOnly(cells []Cell, wanted func(*record.Failure) bool) (kept []Cell) {
	for _, c := range cells {
		c.SetFailures(slices.DeleteFunc(slices.Clone(c.AllFailures()), func(f record.Failure) bool { return !wanted(&f) }))
		if c.Failure != nil {
			kept = append(kept, c)
		}
	}
	return kept
}

// openLike opens a runner that prefers the engine in which the cells failed.
func (p *Project) openLike(ctx context.Context, failing []Cell, options pipelines.Options) (*pipelines.Runner, error) {
	cells := make([]matrix.Cell, len(failing))
	for i, c := range failing {
		cells[i], _ = p.file.CellOf(c) // the caller has checked
	}
	return p.openRunner(ctx, cells, likeEarlier(options, failing))
}

// likeEarlier makes options prefer the engine in which some cells ran.
func likeEarlier(options pipelines.Options, cells []Cell) pipelines.Options {
	for _, c := range cells {
		if c.Env != nil {
			options.Prefer = c.Env.Engine
			// A cell that ran on a host is not to be skipped on one.
			options.AnyOS = options.AnyOS || c.Env.Engine == host.Name
		}
	}
	return options
}
