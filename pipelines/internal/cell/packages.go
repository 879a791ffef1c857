package cell

import (
	"context"
	"os"
	"path"
	"slices"

	"faultline/internal/record"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/resolved/manager"
	"faultline/pipelines/internal/sandbox"
)

// beginWatch starts a build's list of packages with those of its image, and decides what is held.
func (t *Trial) beginWatch(ctx context.Context, image *sandbox.Layer) error {
	if err := t.chooseHolds(); err != nil {
		return err
	}
	t.seen = resolved.Seen{}
	found, err := t.box.ImagePackages(ctx, image)
	t.seen.Add(record.ImageStep, found)
	return err
}

// watch makes a job see and hold packages. The last step is the one with which the cell passes.
func (t *Trial) watch(ctx context.Context, job *sandbox.Job, step string, last bool) error {
	job.Packages = resolved.Watch{Step: step, Holds: t.holdsFor(step), Refresh: t.machine.Refresh, Last: last}
	for _, h := range job.Packages.Holds {
		if h.Commit == nil || t.installingStep(h) != step {
			continue
		}
		dir := path.Join(sandbox.PrivateDir, manager.SourceDir(h.Name))
		files, _, err := t.giveCommit(ctx, commitFiles{url: h.Commit.URL, commit: h.Commit.Hash, to: dir, step: step})
		if err != nil {
			return err
		}
		job.Files = slices.Concat(job.Files, files)
		if h.Commit.Install == "" {
			continue
		}
		// Maven must find the build when it resolves. Elsewhere the build replaces what the step has installed.
		ecosystem, _ := record.SplitName(h.Name)
		job.Installs = append(job.Installs, sandbox.Install{Source: dir, Script: h.Commit.Install, After: ecosystem != record.Maven && !last})
	}
	return nil
}

// installingStep returns the step that puts a commit in a package's place.
func (t *Trial) installingStep(h record.Hold) string {
	if h.Step == string(record.StageBuild) && t.spec.Build.Script == "" {
		return string(record.StageTest)
	}
	return h.Step
}

// readNotes reads what the package managers have noted in a step's tree.
func (t *Trial) readNotes(fetch engine.Fetch) error {
	dir, err := fetch(resolved.NotesDir + "/**")
	if err != nil {
		return err
	}
	top, err := os.OpenRoot(dir)
	if err != nil {
		return nil // a script may remove its tree
	}
	defer top.Close()
	if notes, err := top.OpenRoot(resolved.NotesDir); err == nil {
		defer notes.Close()
		t.seen.Read(notes.FS())
	}
	return nil
}

// recordPackages adds to an environment what the cell has got so far.
func (t *Trial) recordPackages(env *record.Env) {
	packages := t.withSubmodules(t.seen.Packages())
	forced := map[string]bool{}
	for _, h := range t.holds {
		forced[h.Name] = h.Mode != record.Prefer
	}
	if slices.ContainsFunc(packages, resolved.IsLimitedByText) {
		env.Indexes = t.indexes()
	}
	for i := range packages {
		p := &packages[i]
		p.Asked = t.asked(*p)
		p.Held = forced[p.Name]
		p.From = slices.Clone(p.From) // other cells share an image's
		for j, from := range p.From {
			p.From[j] = t.machine.Secrets.String(from)
		}
	}
	if len(packages) > record.MaxPackages {
		env.Unlisted = len(packages) - record.MaxPackages
		packages = packages[:record.MaxPackages]
		t.warn("only the first %d of its packages are recorded, so the other %d are neither held nor bisected", record.MaxPackages, env.Unlisted)
	}
	env.Resolved = packages
}
