package suspect

import (
	"context"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// The two values of packages.
const (
	oldPackages = "old"
	newPackages = "new"
)

// packages is all that conda solved differently for the same `conda:` entries. They move as one.
type packages struct {
	line
	good, bad *record.Env
	drifted   []string // the steps of the cell that got other packages
}

func findPackages(_ context.Context, c *Case) {
	good, bad, known := c.environments()
	if !known || good.Image != bad.Image || good.Engine != bad.Engine {
		return
	}
	p := &packages{good: good, bad: bad}
	p.line = line{name: c.freeName("packages"), kind: record.PackageChange, values: []string{oldPackages, newPackages}}
	for step, specs := range bad.Specs {
		if slices.Equal(good.Specs[step], specs) && !slices.Equal(good.Packages[step], bad.Packages[step]) {
			p.drifted = append(p.drifted, step)
		}
	}
	if len(p.drifted) > 0 {
		c.Add(p)
	}
}

func (p *packages) Apply(at Step, spec *cell.ProbeSpec) {
	end := p.bad
	if at[p.name] == oldPackages {
		end = p.good
	}
	env := spec.PinnedEnv()
	for _, step := range p.drifted {
		env.Specs[step] = end.Specs[step]
		env.Packages[step] = end.Packages[step]
	}
}

func (p *packages) Moves(_ context.Context, in Interval) []conclude.Move {
	m := p.move(in)
	m.Changes = record.DiffPackages(p.good, p.bad)
	return []conclude.Move{m}
}
