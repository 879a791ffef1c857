package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"faultline/internal/history"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines"
)

// Selection chooses cells. Its zero value is the default profile's.
type Selection struct {
	Profile   string
	Examples  []string
	Only      []string // rules such as "jdk=17", which a cell must match
	Set       []string // values such as "cccl=2.8.5" or "pypi:numpy=1.26.4", which need not be listed
	Cover     string   // "2" is the fewest cells that hold every pair of values; "all" is every cell
	MaxCells  int
	Extremes  bool   // under Cover, keep the all-oldest and all-newest cells
	Changed   string // only the examples that changed since this revision
	LastGreen bool   // floating values stand for what they were when the cell last passed
	Shard     string // only this part of the cells, such as "2/4"
}

// selected is the chosen cells, with what they were made from.
type selected struct {
	profile   *matrix.Profile
	history   *history.History
	selection matrix.Selection
	plan      *matrix.Plan
	run       *Run // without its cells
	jobs      []pipelines.Job
}

func ownersOf(examples []*matrix.Example) map[string][]string {
	owners := map[string][]string{}
	for _, e := range examples {
		if len(e.Owners) > 0 {
			owners[e.Name] = e.Owners
		}
	}
	return owners
}

// selectJobs takes the cells from the plan file if there is one, and otherwise from the matrix.
func (p *Project) selectJobs(ctx context.Context, o Selection, planFile string) (*selected, error) {
	index, shards, err := parseShard(o.Shard)
	if err != nil {
		return nil, err
	}
	s := &selected{}
	if s.history, err = p.history(); err != nil {
		return nil, err
	}
	if planFile != "" {
		err = p.fromPlanFile(s, o.Profile, planFile)
	} else {
		err = p.fromMatrix(ctx, s, o)
	}
	if err != nil {
		return nil, err
	}
	examples := slices.DeleteFunc(slices.Clone(p.file.Examples), func(e *matrix.Example) bool {
		return !slices.ContainsFunc(s.jobs, func(j pipelines.Job) bool { return j.Cell.Example.Name == e.Name })
	})
	s.run.Holds = p.holdsOf(examples)
	s.run.Owners = ownersOf(examples)
	for _, warning := range s.run.Warnings {
		p.emit(Event{Kind: record.EventWarning, Text: warning})
	}
	if shards == 0 {
		return s, nil
	}
	s.run.Shard = o.Shard
	return s, s.keepShard(index, shards)
}

func (p *Project) fromPlanFile(s *selected, profile, path string) error {
	plan, err := record.Read(path)
	if err != nil {
		return asInput(err)
	}
	if slices.ContainsFunc(plan.Cells, hasStatus) {
		return pipelines.InputErrorf("%s is a result and not a plan; make one with plan --out, or run a cell again with repro --from", path)
	}
	if profile != "" && profile != plan.Profile {
		return pipelines.InputErrorf("%s was planned with the profile %q, not %q", path, plan.Profile, profile)
	}
	if s.profile, err = p.file.Profile(plan.Profile); err != nil {
		return asInput(err)
	}
	s.run = p.newRun(plan.Profile)
	s.run.Plan = plan.ID
	s.run.LastGreen = plan.LastGreen
	s.run.Repro = plan.Repro
	s.jobs, err = p.pipeline.Planned(plan)
	return err
}

func hasStatus(c Cell) bool { return c.Status != "" }

func (p *Project) fromMatrix(ctx context.Context, s *selected, o Selection) (err error) {
	if s.profile, err = p.file.Profile(o.Profile); err != nil {
		return asInput(err)
	}
	if s.selection, err = o.parse(p.file, s.profile); err != nil {
		return asInput(err)
	}
	unresolved := p.pipeline.Resolve(ctx, s.selection)
	if s.plan, err = p.file.Plan(s.selection); err != nil {
		if len(unresolved) > 0 { // which may be why nothing matches
			return fmt.Errorf("%w\n%w", unresolved[0], err)
		}
		return asInput(err)
	}
	s.run = p.newRun(s.profile.Name)
	s.run.Repro = len(o.Set) > 0
	s.run.LastGreen = o.LastGreen
	s.run.Coverage = s.plan.Coverage
	for _, err := range unresolved {
		s.run.Warnings = append(s.run.Warnings, err.Error())
	}
	s.run.Warnings = append(s.run.Warnings, p.file.Warnings(time.Now())...)
	if o.Changed != "" {
		if err := p.keepChanged(ctx, s, o); err != nil {
			return err
		}
	}
	s.jobs = pipelines.Jobs(s.plan.Cells)
	if o.LastGreen {
		if loose := pipelines.HoldAtLastGreen(s.jobs, s.history); loose > 0 {
			warning := fmt.Sprintf("the history has no green run for %d of the cells, which take the newest versions", loose)
			s.run.Warnings = append(s.run.Warnings, warning)
		}
		s.run.Warnings = append(s.run.Warnings, p.pipeline.KeepOwnVersions(ctx, s.jobs, s.plan.Cells)...)
	}
	o.holdSetPackages(p.file, s.jobs)
	return ctx.Err()
}

// keepChanged drops the examples whose cells the same options would have run, on the same inputs, at o.Changed.
func (p *Project) keepChanged(ctx context.Context, s *selected, o Selection) error {
	reselect := func(old *matrix.File) (matrix.Selection, error) {
		profile, err := old.Profile(o.Profile)
		if err != nil {
			return matrix.Selection{}, err
		}
		if !sameStrictness(profile, s.profile) {
			return matrix.Selection{}, errors.New("the profile judged its cells in another way")
		}
		// An example that is new must not make the others new too.
		o.Examples = slices.DeleteFunc(slices.Clone(o.Examples), func(name string) bool {
			_, err := old.Example(name)
			return err != nil
		})
		return o.parse(old, profile)
	}
	cells, warnings, err := p.pipeline.ChangedFrom(ctx, s.plan.Cells, o.Changed, reselect)
	s.plan.Cells = cells
	s.run.Warnings = append(s.run.Warnings, warnings...)
	return err
}

func sameStrictness(a, b *matrix.Profile) bool {
	return a.Strict == b.Strict && a.AnyOS == b.AnyOS && a.Retries == b.Retries
}

// parse lays the options over the profile.
func (o Selection) parse(file *matrix.File, profile *matrix.Profile) (sel matrix.Selection, err error) {
	sel = matrix.Selection{Rows: profile.Rows, Cover: profile.Cover, MaxCells: profile.MaxCells, Extremes: profile.Extremes || o.Extremes}
	if o.MaxCells < 0 {
		return sel, fmt.Errorf("--max-cells cannot be %d", o.MaxCells)
	}
	if o.MaxCells > 0 {
		sel.MaxCells = o.MaxCells
	}
	if o.Cover != "" {
		if sel.Cover, err = matrix.ParseCover(o.Cover); err != nil {
			return sel, err
		}
	}
	for _, name := range o.Examples {
		example, err := file.Example(name)
		if err != nil {
			return sel, err
		}
		if !slices.Contains(sel.Examples, example) {
			sel.Examples = append(sel.Examples, example)
		}
	}
	if len(o.Only) > 0 {
		if sel.Only, err = file.ParseRule(strings.Join(o.Only, ",")); err != nil {
			return sel, fmt.Errorf("--only: %w", err)
		}
	}
	if len(o.Set) == 0 {
		return sel, nil
	}
	values, err := file.ParseAssignments(strings.Join(o.Set, ","))
	if axes, _ := matrix.SplitPackages(values); len(axes) > 0 {
		sel, err = file.Set(sel, axes)
	}
	if err != nil {
		return sel, fmt.Errorf("--set: %w", err)
	}
	return sel, nil
}

// holdSetPackages holds every job at the packages that --set names.
func (o Selection) holdSetPackages(file *matrix.File, jobs []pipelines.Job) {
	values, _ := file.ParseAssignments(strings.Join(o.Set, ",")) // parse has reported any mistake
	_, packages := matrix.SplitPackages(values)
	var holds []record.Hold
	for _, a := range packages {
		holds = append(holds, record.Hold{Name: a.Key, Version: a.Text, Mode: record.Require})
	}
	if holds == nil {
		return
	}
	for i := range jobs {
		env := *cmp.Or(jobs[i].Pins.Env, &record.Env{})
		env.Held = holds
		jobs[i].Pins.Env = &env
	}
}

func parseShard(text string) (index, count int, err error) {
	if text == "" {
		return 0, 0, nil
	}
	_, err = fmt.Sscanf(text, "%d/%d", &index, &count)
	wellFormed := err == nil && text == fmt.Sprintf("%d/%d", index, count)
	if !wellFormed || index < 1 || index > count {
		return 0, 0, pipelines.InputErrorf("--shard is I/N with I from 1 to N, such as 2/5, not %q", text)
	}
	return index, count, nil
}

// keepShard uses a plan file's shards if it has that many. Otherwise it packs the cells in a way on which
// all the shards agree, whatever their histories.
func (s *selected) keepShard(index, count int) error {
	planned := 0
	for _, job := range s.jobs {
		planned = max(planned, job.Shard)
	}
	if planned != count {
		err := pipelines.Shard(s.jobs, count, true)
		if err != nil { // there are more runner labels than shards
			err = pipelines.Shard(s.jobs, count, false)
		}
		if err != nil {
			return err
		}
	}
	s.jobs = slices.DeleteFunc(s.jobs, func(job pipelines.Job) bool { return job.Shard != index })
	return nil
}
