package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/pipelines"
	"faultline/pipelines/bisect"
)

// BisectOptions name the two ends of a bisect.
type BisectOptions struct {
	Example    string   // may be left out if there is one
	Good, Bad  []string // values such as "cccl=2.5.0"
	GoodCommit string   // the project's own revision at the good end; the bad end has the work tree
	Test       string   // a glob that chooses among the bad end's failing tests

	Search
	Profile string // go as deep as this profile's bisect does
	Engine  string
	Machine
}

// Bisect finds the axis, the release and the commit that caused the bad end's failure. It goes on from an
// unfinished bisect of the same ends.
func (p *Project) Bisect(ctx context.Context, o BisectOptions) (*Bisect, error) {
	search, err := p.searchFor(o.Search, o.Profile)
	if err != nil {
		return nil, err
	}
	ends, err := p.ends(ctx, o)
	if err != nil {
		return nil, err
	}
	past, _, err := p.past()
	if err != nil {
		p.say("%v", err)
	}
	options := o.Machine.options(o.Engine, noProfile)
	if !options.Strict && o.leavesSystemOpen(ends.Bad) {
		options.AnyOS = true
	}
	runner, err := p.openRunner(ctx, []matrix.Cell{ends.Good, ends.Bad}, options)
	if err != nil {
		return nil, err
	}
	defer p.closeRunner(runner)
	result, err := bisect.New(runner, search).Between(ctx, ends, past)
	return &result, err
}

// leavesSystemOpen reports whether axes choose the cell's image, and neither end names one of them. The system
// matters only to someone who names it.
func (o BisectOptions) leavesSystemOpen(bad matrix.Cell) bool {
	spec, err := bad.Spec()
	if err != nil || len(spec.ImageAxes) == 0 {
		return false
	}
	named := "," + strings.Join(slices.Concat(o.Good, o.Bad), ",")
	return !slices.ContainsFunc(spec.ImageAxes, func(axis string) bool { return strings.Contains(named, ","+axis+"=") })
}

func (p *Project) ends(ctx context.Context, o BisectOptions) (ends bisect.Ends, err error) {
	if o.Example == "" && len(p.file.Examples) != 1 {
		return ends, pipelines.InputErrorf("name the example with --example")
	}
	example, err := p.file.Example(cmp.Or(o.Example, p.file.Examples[0].Name))
	if err != nil {
		return ends, asInput(err)
	}
	good, err := p.parseEnd("--good", o.Good)
	if err != nil {
		return ends, err
	}
	bad, err := p.parseEnd("--bad", o.Bad)
	if err != nil {
		return ends, err
	}
	ends, err = bisect.FindEnds(ctx, p.pipeline, example, good, bad)
	ends.Test = o.Test
	switch {
	case errors.Is(err, bisect.ErrUnresolved):
		return ends, err
	case err != nil:
		return ends, asInput(err)
	case o.GoodCommit != "":
		ends.GoodCommit, err = p.pipeline.Commit(ctx, o.GoodCommit)
	case !ends.Differ():
		err = pipelines.InputErrorf("both ends are %s; give an axis or a package one value in --good and another in --bad", ends.Bad)
	}
	return ends, err
}

func (p *Project) parseEnd(flag string, texts []string) ([]matrix.Assignment, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	values, err := p.file.ParseAssignments(strings.Join(texts, ","))
	if err != nil {
		return nil, pipelines.InputErrorf("%s: %w", flag, err)
	}
	return values, nil
}
