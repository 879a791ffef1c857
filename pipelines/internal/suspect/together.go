package suspect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// group is axes that the matrix file declares `together`. They move as one, through the values that were
// current at the same time.
type group struct {
	axes  []*axis
	steps []Step
	// skewed says that the bad end is a mix of ages, and the step before it is not.
	skewed bool
}

func findGroups(ctx context.Context, c *Case) {
	for _, names := range c.Runner.File.Together {
		g := &group{}
		for _, b := range c.Ends.Bad.Values {
			name := b.Axis.Name
			if slices.Contains(names, name) && c.Ends.Good.Value(name) != nil && !c.has(name) {
				a := newAxis(c, b)
				a.grouped = true
				g.axes = append(g.axes, a)
			}
		}
		moved := slices.ContainsFunc(g.axes, func(a *axis) bool { return a.good.Name != a.bad.Name })
		if len(g.axes) > 1 && moved {
			g.listSteps(ctx)
			c.Add(g)
		}
	}
}

func (g *group) listSteps(ctx context.Context) {
	good := Step{}
	bad := Step{}
	for _, a := range g.axes {
		good[a.name] = a.good.Name
		bad[a.name] = a.bad.Name
	}
	between, err := g.stepsByDate(ctx)
	for _, a := range g.axes {
		a.unlisted = err
	}
	between = slices.DeleteFunc(between, func(s Step) bool { return maps.Equal(s, good) || maps.Equal(s, bad) })
	g.steps = slices.Concat([]Step{good}, between, []Step{bad})
}

// stepsByDate returns the contemporaries from the good end's time to the bad end's, and gives each axis its line.
func (g *group) stepsByDate(ctx context.Context) ([]Step, error) {
	lines, err := g.timelines(ctx)
	if err != nil {
		return nil, err
	}
	var goodAt, badAt []int
	for i, a := range g.axes {
		goodAt = append(goodAt, slices.Index(lines[i].names, a.good.Name))
		badAt = append(badAt, slices.Index(lines[i].names, a.bad.Name))
	}
	mixes := contemporaries(lines)
	if len(mixes) == 0 || slices.Contains(goodAt, -1) || slices.Contains(badAt, -1) {
		return nil, errors.New("the axes that go together have no dates, and no names in common, to step by")
	}
	from := stepOf(mixes, goodAt)
	to := stepOf(mixes, badAt)
	g.skewed = !slices.Equal(mixes[to], badAt)
	var steps []Step
	for _, mix := range mixes[min(from, to) : max(from, to)+1] {
		step := Step{}
		for i, a := range g.axes {
			step[a.name] = lines[i].names[mix[i]]
		}
		steps = append(steps, step)
	}
	goodIsNewer := from > to
	if goodIsNewer {
		slices.Reverse(steps)
	}
	for i, a := range g.axes {
		a.fix = goodIsNewer
		a.values = slices.Clone(lines[i].names)
		if goodIsNewer {
			slices.Reverse(a.values)
		}
	}
	return steps, nil
}

// timelines dates the releases or commits of each axis. Without dates, releases of one name go together.
func (g *group) timelines(ctx context.Context) ([]timeline, error) {
	var lines []timeline
	dated := true
	for _, a := range g.axes {
		list := a.releaseTimeline
		if a.good.IsCommit() && a.bad.IsCommit() {
			list = a.branchTimeline
		}
		line, err := list(ctx)
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
		dated = dated && !slices.ContainsFunc(line.dates, time.Time.IsZero)
	}
	if dated {
		return lines, nil
	}
	var common timeline
	var date time.Time // made up, so that each name is a step of its own
	for _, name := range lines[0].names {
		if !slices.ContainsFunc(lines, func(l timeline) bool { return !slices.Contains(l.names, name) }) {
			common.add(name, date)
			date = date.Add(2 * night)
		}
	}
	return slices.Repeat([]timeline{common}, len(lines)), nil
}

func (a *axis) releaseTimeline(ctx context.Context) (line timeline, err error) {
	releases, err := a.releases(ctx)
	for _, r := range releases {
		if r.Date.IsZero() {
			r.Date = dateOf(r.Name)
		}
		line.add(r.Name, r.Date)
	}
	return line, err
}

// branchTimeline lists what a branch held up to its head, or to the newer end if it follows none.
func (a *axis) branchTimeline(ctx context.Context) (timeline, error) {
	repo := a.c.Runner.Repo(a.declared)
	tips := []string{a.bad.Name, a.good.Name}
	if a.bad.Requested != a.bad.Name {
		if head, err := repo.Resolve(ctx, a.bad.Requested); err == nil {
			tips = slices.Insert(tips, 0, head)
		}
	}
	for _, tip := range tips {
		commits, err := repo.Mainline(ctx, tip)
		if err != nil {
			return timeline{}, err
		}
		line := timeline{commits: true}
		for _, c := range commits {
			line.add(c.Hash, c.Time)
		}
		if slices.Contains(line.names, a.good.Name) && slices.Contains(line.names, a.bad.Name) {
			for _, hash := range line.names {
				a.addCommit(hash, a.bad.Release)
			}
			return line, nil
		}
	}
	return timeline{}, fmt.Errorf("the two commits of %s are not on one branch", a.name)
}

func (g *group) Names() (names []string) {
	for _, a := range g.axes {
		names = append(names, a.name)
	}
	return names
}

func (g *group) Steps() []Step { return g.steps }

func (g *group) Apply(step Step, spec *cell.ProbeSpec) {
	for _, a := range g.axes {
		a.Apply(step, spec)
	}
}

func (g *group) Moves(ctx context.Context, in Interval) (moves []conclude.Move) {
	changed := slices.DeleteFunc(g.Names(), func(name string) bool { return in.Good[name] == in.Bad[name] })
	skew := in.Exact && g.skewed && in.Candidates[0] == len(g.steps)-1
	for _, name := range changed {
		m := g.axis(name).Moves(ctx, in)[0]
		m.Line = nil
		for _, step := range g.steps {
			m.Line = append(m.Line, step[name])
		}
		m.Line = slices.Compact(m.Line)
		m.Fix = m.Fix && !skew
		m.Skew = skew
		m.Tied = skew || len(changed) > 1
		if len(changed) > 1 && !skew {
			m.Together = changed
		}
		moves = append(moves, m)
	}
	return moves
}

func (g *group) axis(name string) *axis { return g.axes[slices.Index(g.Names(), name)] }

func (g *group) Refines(c record.Culprit) bool { return g.axis(c.Axis).Refines(c) }

func (g *group) Refine(ctx context.Context, m conclude.Move) ([]Suspect, error) {
	return g.axis(m.Axis).Refine(ctx, m)
}

func (g *group) Remedy(c record.Culprit) *record.Edit { return g.axis(c.Axis).Remedy(c) }
