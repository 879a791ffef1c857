package suspect

import (
	"context"
	"fmt"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/releases"
)

// packageReleases is the releases of a family's lead from one end to the other.
type packageReleases struct {
	line
	family   *family
	seen     record.Package // as a probe got it
	whole    []string       // all the values between the ends, of which the line may have only some
	unlisted error          // why it may lack releases
}

// Refine lists the lead's releases. If its registry is down, the two ends are still worth confirming.
func (f *family) Refine(ctx context.Context, m conclude.Move) ([]Suspect, error) {
	r := &packageReleases{family: f, seen: f.asSeen(m)}
	r.line = line{name: m.Axis, kind: record.PackageChange, fix: m.Fix}
	older := m.LastGood
	newer := m.FirstBad
	if m.Fix {
		older = m.FirstBad
		newer = m.LastGood
	}
	between, err := r.list(ctx, older, newer)
	r.unlisted = err
	r.values = slices.Concat([]string{older}, between, []string{newer})
	if m.Fix {
		slices.Reverse(r.values)
	}
	r.whole = r.values
	return []Suspect{r}, ctx.Err()
}

// asSeen returns the lead as a run recorded it, with its step and its registries.
func (f *family) asSeen(m conclude.Move) record.Package {
	old, now, _ := f.c.packagesOnSides(m)
	lead := f.lead()
	sides := record.PackageMove{Old: record.ByName(old)[lead.Name], New: record.ByName(now)[lead.Name]}
	seen := record.Package{Name: lead.Name, Step: string(record.StageBuild)}
	for _, p := range []record.Package{lead.From(), sides.From(), lead.To(), sides.To()} {
		if p.Step != "" {
			seen = p
		}
	}
	return seen
}

func (r *packageReleases) ecosystem() record.Ecosystem {
	ecosystem, _ := record.SplitName(r.name)
	return ecosystem
}

func (r *packageReleases) query(ctx context.Context) (releases.PackageQuery, error) {
	c := r.family.c
	return c.Runner.Machine().Query(ctx, c.Ends.Bad, r.seen)
}

func (r *packageReleases) list(ctx context.Context, older, newer string) ([]string, error) {
	q, err := r.query(ctx)
	if err != nil {
		return nil, err
	}
	if newer == anyVersion {
		newer = ""
	}
	return releases.Between(ctx, r.ecosystem(), q, older, newer)
}

func (r *packageReleases) Names() []string { return r.family.Names() }

func (r *packageReleases) Steps() (steps []Step) {
	for _, value := range r.values {
		steps = append(steps, r.stepAt(value))
	}
	return steps
}

// stepAt returns the family at a release of its lead. Between the ends, the resolver finds the versions of those
// members that are not in step with it.
func (r *packageReleases) stepAt(release string) Step {
	for _, end := range r.family.Steps() {
		if end[r.name] == release {
			return end
		}
	}
	step := Step{}
	for _, name := range r.Names() {
		step[name] = anyVersion
	}
	for _, name := range r.family.inStep() {
		step[name] = release
	}
	return step
}

// Apply has nothing to do: the family is applied to the same step.
func (*packageReleases) Apply(Step, *cell.ProbeSpec) {}

func (r *packageReleases) Moves(_ context.Context, in Interval) []conclude.Move {
	m := r.family.describe(r.move(in))
	m.Line = r.whole
	m.Unlisted = r.unlisted
	m.Gaps = buildsApart(m.LastGood, m.FirstBad) > len(m.Between)
	switch {
	case m.FirstBad == anyVersion && r.unlisted == nil:
		m.Exact = false
		m.Notes = append(m.Notes, fmt.Sprintf("the version of %s that the resolver takes by itself is not among its listed releases", r.name))
	case !releases.IsListed(r.ecosystem()):
		m.Notes = append(m.Notes, fmt.Sprintf("versions of %s between these two were not looked for", r.name))
	}
	return []conclude.Move{m}
}

func (r *packageReleases) Remedy(c record.Culprit) *record.Edit { return r.family.Remedy(c) }

func (r *packageReleases) only(one, other string) Suspect {
	part := *r
	part.values = r.stretch(one, other)
	return &part
}
