package suspect

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// workTree is the project's value at the bad end, if its files are not those of a commit.
const workTree = "work tree"

// project is the user's own repository, if the example is not what it was at the good end.
type project struct {
	line
	repository
	c *Case
}

func findProject(ctx context.Context, c *Case) {
	if _, _, known := c.environments(); !known {
		return
	}
	if err := addProject(ctx, c); err != nil {
		c.Notes = append(c.Notes, "the project has changed since the last green, but every probe has its present files: "+err.Error())
	}
}

func addProject(ctx context.Context, c *Case) error {
	then := c.Stored.Good.Env
	source, err := c.Runner.Source(ctx, c.Ends.Good, "")
	if err != nil {
		return err
	}
	if source == then.Source && !c.redefined {
		return nil
	}
	now := c.Runner.Checkout(ctx)
	if then.Commit == "" || now.Root == "" {
		return errors.New("it is not in a git repository")
	}
	head := now.Commit
	// A file that git does not track must not be blamed on the last commit.
	committed, _ := c.Runner.Source(ctx, c.Ends.Bad, now.Commit)
	if now.Dirty || now.Commit == then.Commit || committed != c.Stored.Source {
		head = workTree
	}
	c.Stored.Head = cmp.Or(c.Stored.Head, head) // stored probes keep the name that they were made under

	work := c.Runner.Machine().Work
	p := &project{c: c, repository: repository{site: work.Site(ctx), paths: examplePaths(c, now.Root)}}
	p.line = line{name: c.freeName("project"), kind: record.ProjectChange, values: []string{then.Commit, c.Stored.Head}}
	for _, repo := range work.Repos(ctx) {
		if _, err = repo.Between(ctx, then.Commit, now.Commit); err == nil {
			p.repo = repo
			c.Add(p)
			return nil
		}
	}
	return err
}

// examplePaths lists what the example is made of, relative to the repository's root.
func examplePaths(c *Case, root string) (paths []string) {
	spec, err := c.Ends.Bad.Spec()
	if err != nil {
		return nil
	}
	for _, path := range append([]string{spec.Dir, c.Runner.File.Abs(), spec.Dockerfile}, spec.Files...) {
		if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
			paths = append(paths, rel)
		}
	}
	return paths
}

func (p *project) Apply(step Step, spec *cell.ProbeSpec) {
	if step[p.name] != p.c.Stored.Head {
		spec.Pins.Project = step[p.name]
	}
}

func (p *project) Moves(_ context.Context, in Interval) []conclude.Move {
	m := p.move(in)
	m.Commits = true
	m.Between = nil
	return []conclude.Move{m}
}

// Refines is true at any depth, since there is no release to stop at.
func (*project) Refines(record.Culprit) bool { return true }

func (p *project) Refine(ctx context.Context, m conclude.Move) ([]Suspect, error) {
	bad := m.FirstBad
	if bad == workTree {
		bad = p.c.Runner.Checkout(ctx).Commit
	}
	found, err := p.commitsBetween(ctx, p, m, m.LastGood, bad)
	if err != nil {
		return nil, err
	}
	// Every commit of the project touches names in its own source, so only the failure's are clues.
	found.rank(ctx, clues(p.c.Stored.Result.Failure, "", nil))
	return []Suspect{found}, nil
}

func (*project) Remedy(c record.Culprit) *record.Edit {
	if c.Commit == "" || c.Fix {
		return nil
	}
	return &record.Edit{Action: record.Revert, Target: c.Commit}
}
