package suspect

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"faultline/internal/conclude"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/version"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/git"
)

// axis is an axis of the matrix file. Its values are releases, or commits if it has `git`.
type axis struct {
	line
	c         *Case
	declared  *matrix.Axis
	good, bad *matrix.Value
	unlisted  error             // why the line may lack releases
	commits   map[string]string // the values that are commits, each with the release that it counts as
	grouped   bool              // it moves only together with other axes
	whole     []string          // all the values between the ends, if the line has only some
}

func newAxis(c *Case, b matrix.Binding) *axis {
	a := &axis{c: c, declared: b.Axis, good: c.Ends.Good.Value(b.Axis.Name), bad: b.Value, commits: map[string]string{}}
	a.line = line{name: b.Axis.Name, values: []string{a.good.Name, a.bad.Name}}
	for _, end := range []*matrix.Value{a.bad, a.good} {
		if end.IsCommit() {
			a.addCommit(end.Name, end.Release)
		}
	}
	return a
}

func findAxes(ctx context.Context, c *Case) {
	for _, b := range c.Ends.Bad.Values {
		name := b.Axis.Name
		good := c.Ends.Good.Value(name)
		if good == nil || good.Name == b.Value.Name || c.has(name) {
			continue
		}
		// A key that `include` adds comes after the axes, and mostly follows them.
		if c.Cell(c.GoodEnd()).Value(name).Name == good.Name {
			continue
		}
		// If the file gave the key another text, the project's commits have that change.
		if c.redefined && c.Ends.Bad.Example.Axis(name) == nil && !c.Ends.Bad.Included() {
			continue
		}
		a := newAxis(c, b)
		if !a.good.IsCommit() && !a.bad.IsCommit() {
			a.listReleases(ctx)
		}
		c.Add(a)
	}
}

func (a *axis) isCommit(value string) bool {
	_, is := a.commits[value]
	return is
}

func (a *axis) addCommit(hash, release string) {
	if !a.isCommit(hash) {
		a.commits[hash] = release
	}
}

func (a *axis) Apply(step Step, spec *cell.ProbeSpec) {
	value := step[a.name]
	spec.Axes = append(spec.Axes, cell.AxisValue{Axis: a.name, Name: value, Commit: a.isCommit(value), Release: a.commits[value]})
}

func (a *axis) Moves(_ context.Context, in Interval) []conclude.Move {
	m := a.move(in)
	if a.whole != nil {
		m.Line = a.whole
	}
	m.Unlisted = a.unlisted
	m.Gaps = buildsApart(m.LastGood, m.FirstBad) > len(m.Between)
	m.Commits = a.isCommit(m.LastGood) || a.isCommit(m.FirstBad)
	if m.Commits && a.unlisted == nil && len(a.values) == 2 {
		m.Between = nil
	}
	return []conclude.Move{m}
}

// Refines is true at any depth if one side is a commit, since there is no release to stop at.
func (a *axis) Refines(c record.Culprit) bool {
	if a.declared.Git == nil {
		return false
	}
	return a.c.ToCommits || a.isCommit(c.LastGood) || a.isCommit(c.FirstBad)
}

func (a *axis) Refine(ctx context.Context, m conclude.Move) ([]Suspect, error) {
	found, err := a.commitsIn(ctx, m, m.LastGood, m.FirstBad)
	if err != nil {
		return nil, err
	}
	a.prepare(ctx, found)
	return []Suspect{found}, nil
}

// commitsIn fetches the commits between two values, as those inside a change.
func (a *axis) commitsIn(ctx context.Context, m conclude.Move, goodValue, badValue string) (*commits, error) {
	repo := a.c.Runner.Repo(a.declared)
	tags := sync.OnceValues(func() ([]string, error) { return repo.Tags(ctx) })
	good, err := a.commitOf(ctx, repo, tags, goodValue)
	if err != nil {
		return nil, err
	}
	bad, err := a.commitOf(ctx, repo, tags, badValue)
	if err != nil {
		return nil, err
	}
	found, err := repository{repo, a.declared.Git.Paths, repo.URL()}.commitsBetween(ctx, a, m, good, bad)
	if err != nil {
		return nil, err
	}
	found.reaches = badValue
	if found.outer.Fix {
		found.reaches = goodValue
	}
	return found, nil
}

// prepare ranks commits for a search, and makes them values of the axis.
func (a *axis) prepare(ctx context.Context, found *commits) {
	found.rank(ctx, a.c.clues(ctx))
	// Each commit counts as the release that it leads to.
	release := found.reaches
	if a.isCommit(release) {
		release = a.commits[release]
	}
	for _, commit := range found.nodes {
		a.addCommit(commit.Hash, release)
	}
}

// commitOf returns the commit behind a value. Only a release needs the remote's tags.
func (a *axis) commitOf(ctx context.Context, repo *git.Repo, listTags func() ([]string, error), value string) (string, error) {
	if a.isCommit(value) {
		return value, nil
	}
	tags, err := listTags()
	if err != nil {
		return "", err
	}
	tag, ok := a.declared.Git.Tag.Find(tags, value)
	if !ok {
		return "", fmt.Errorf("%s has no tag for %s", repo.URL(), value)
	}
	return repo.Resolve(ctx, "refs/tags/"+tag)
}

// Remedy pins an axis that floats, and otherwise leaves out the values that have the change.
func (a *axis) Remedy(c record.Culprit) *record.Edit {
	bad := a.c.Stored.Bad
	if bad.Requested[a.name] != "" || a.isCommit(c.FirstBad) {
		pin := record.Term{Axis: a.name, Values: []string{nearestGood(c)}, Commit: a.isCommit(c.LastGood)}
		return &record.Edit{Action: record.PinValues, Example: bad.Example, Terms: []record.Term{pin}}
	}
	return &record.Edit{Action: record.Exclude, Example: bad.Example, Terms: []record.Term{{Axis: a.name, Values: badSide(c)}}}
}

// nearestGood returns the good value that is nearest to the bad end.
func nearestGood(c record.Culprit) string {
	if c.Fix {
		return c.LastGood
	}
	return newestTurn(c)
}

// newestTurn returns the good side of the change in the newest release line that has it.
func newestTurn(c record.Culprit) string {
	if len(c.AlsoFirstBad) == 0 {
		return c.LastGood
	}
	return c.GoodBeside(c.AlsoFirstBad[len(c.AlsoFirstBad)-1])
}

// badSide returns a range, or else a list, that holds the values with a culprit's change. Those in it that are known to
// pass are taken out once the edits of all culprits are joined.
func badSide(c record.Culprit) []string {
	versions := version.Is(c.FirstBad) && version.Is(c.LastGood)
	switch from := slices.Index(c.Line, c.FirstBad); {
	case versions && c.Fix:
		return []string{"<" + newestTurn(c)}
	case versions && version.Compare(c.LastGood, c.FirstBad) < 0:
		return []string{">=" + c.FirstBad}
	case from >= 0:
		return c.Line[from:]
	}
	return []string{c.FirstBad}
}
