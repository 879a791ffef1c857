package cell

import (
	"context"
	"os"
	"slices"

	"faultline/internal/record"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/sandbox"
)

// beginWatch starts a build's list of packages with those of its image, and decides what is held.
func (t *Trial) beginWatch(ctx context.Context, image *sandbox.Layer) error {
	if t.pins.Env != nil {
		t.env.Held = t.pins.Env.Held
	}
	t.holds = t.env.Held
	t.seen = resolved.Seen{}
	found, err := t.box.ImagePackages(ctx, image)
	t.seen.Add(record.ImageStep, found)
	return err
}

// holdsFor leaves out what only later steps install, so that a step before them is still found in the cache.
func (t *Trial) holdsFor(step string) []record.Hold {
	return slices.DeleteFunc(slices.Clone(t.holds), func(h record.Hold) bool {
		isSetup := resolved.CompareSteps(step, string(record.StageBuild)) < 0
		return isSetup && resolved.CompareSteps(h.Step, step) > 0
	})
}

func (t *Trial) watch(step string, last bool) resolved.Watch {
	return resolved.Watch{Step: step, Holds: t.holdsFor(step), Refresh: t.machine.Refresh, Last: last}
}

// readNotes reads what the package managers have noted in a step's tree.
func (t *Trial) readNotes(fetch engine.Fetch) error {
	top, err := fetch(resolved.NotesDir + "/**")
	if err != nil {
		return err
	}
	tree, err := os.OpenRoot(top)
	if err != nil {
		return nil //nolint:nilerr // a script may remove its tree
	}
	defer tree.Close()
	if notes, err := tree.OpenRoot(resolved.NotesDir); err == nil {
		defer notes.Close()
		t.seen.Read(notes.FS())
	}
	return nil
}

// packages returns what the cell has got so far.
func (t *Trial) packages() []record.Package { return t.seen.Packages() }
