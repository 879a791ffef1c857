package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
)

// A hold is tried again only when something has been published since its last try:
//
//	held at 1.1   1.2 is the culprit                      needed, with no probe
//	              1.3 appears, and one probe fails        needed
//	              1.4 and 1.5 appear, and one passes      liftable; a bisect from 1.3 to 1.5 finds that 1.4 mended it
//
// The probe runs the cell and the tests that showed the failure. If no bisect of the hold is stored, all the cells that it
// reaches are tried in turn, and the first that fails is the one from then on.

// Watch tries the holds of the cells' examples without them, where something newer has been published, and stores what
// that shows. It changes no verdict.
func (b *Bisector) Watch(ctx context.Context, cells []record.Cell, past Past) error {
	var errs []error
	for _, example := range b.runner.File.Examples {
		for _, group := range example.HoldGroups() {
			w := &watcher{Bisector: b, example: example, group: group, past: past}
			w.cells = slices.DeleteFunc(slices.Clone(cells), func(c record.Cell) bool { return !w.canProbe(c) })
			isLate := hasPassed(b.deadline)
			if len(w.cells) > 0 && !isLate && ctx.Err() == nil {
				errs = append(errs, w.watch(ctx))
			}
		}
	}
	return errors.Join(errs...)
}

// watcher watches holds that go together. The first of them is the one whose releases count.
type watcher struct {
	*Bisector
	example *matrix.Example
	group   []matrix.Hold
	cells   []record.Cell // that pass with the holds
	past    Past
	known   state.Watch
}

func (w *watcher) lead() matrix.Hold { return w.group[0] }

// canProbe reports whether a cell passes with the holds. If it does not, its failing without them says nothing.
func (w *watcher) canProbe(c record.Cell) bool {
	if c.Example != w.example.Name || !w.lead().Reaches(c) || !c.Status.IsGreen() {
		return false
	}
	_, err := w.runner.File.CellOf(c)
	return err == nil
}

func (w *watcher) watch(ctx context.Context) error {
	dir := w.runner.State
	if stored := dir.Watch(w.lead().Record(w.example.Name)); stored != nil {
		w.known = *stored
	} else {
		w.known = w.fromBisect()
	}
	w.known.Note = ""
	err := w.update(ctx)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // an interrupted try is made again, and the caller knows of the interrupt
	}
	if err != nil {
		w.known.Status = record.HoldUnchecked
		w.known.Note = w.runner.Machine().Secrets.String(err.Error())
		w.known.Newest = "" // so that the next run tries again
	}
	var errs []error
	for _, h := range w.group {
		errs = append(errs, dir.SaveWatch(h.Record(w.example.Name), w.known))
	}
	return errors.Join(errs...)
}

// fromBisect returns what the newest bisect that blames the held package or axis has shown.
func (w *watcher) fromBisect() state.Watch {
	known := state.Watch{Status: record.HoldUnchecked, Since: time.Now().UTC()}
	var newest time.Time
	blamesLead := func(c record.Culprit) bool { return c.Axis == w.lead().Name }
	for _, key := range w.runner.State.BisectKeys() {
		stored := w.runner.State.PeekBisect(key)
		if stored == nil || stored.Result.Outcome != record.Found || stored.Begun.Before(newest) {
			continue
		}
		failing := w.lead().VersionIn(stored.Bad)
		isOfHold := stored.Bad.Example == w.example.Name && slices.ContainsFunc(stored.Result.Culprits, blamesLead)
		if !isOfHold || failing == "" || w.lead().Has(failing) {
			continue
		}
		newest = stored.Begun
		known.Status = record.HoldNeeded
		known.Newest = failing
		known.Tried = failing
		known.Failing = failing
		known.Cell = stored.Bad.ID
		known.Failure = stored.Result.Failure
		known.Tests = testsOf(stored.Scope)
	}
	return known
}

// update makes the probes that are due. With an error, it has no verdict.
func (w *watcher) update(ctx context.Context) error {
	cells := w.cells
	tests := w.known.Tests
	if i := slices.IndexFunc(cells, func(c record.Cell) bool { return c.ID == w.known.Cell }); i >= 0 {
		cells = cells[i : i+1]
	} else if w.hasKnownCell(ctx) {
		return nil // this run does not have it, or it fails for another reason
	} else {
		tests = nil
	}
	newest, err := w.newest(ctx, cells[0])
	if err != nil || newest == cmp.Or(w.known.Newest, w.lead().At) {
		return err
	}
	var passed record.Cell
	for _, c := range cells {
		if passed, err = w.probe(ctx, c, tests); err != nil {
			return err
		}
		w.known.Newest = newest
		w.known.Tried = w.lead().VersionIn(passed)
		if !passed.Status.IsGreen() {
			w.known.NoteFailure(passed, w.known.Tried)
			return nil
		}
	}
	if w.known.Status == record.HoldLiftable {
		return nil
	}
	return w.findMend(ctx, cells[0])
}

// hasKnownCell reports whether the example still has the cell that showed the failure.
func (w *watcher) hasKnownCell(ctx context.Context) bool {
	if w.known.Cell == "" {
		return false
	}
	cells, _ := w.runner.CellsByID(ctx, w.example.Name)
	_, isPresent := cells[w.known.Cell]
	return isPresent
}

// probe runs a cell with the holds let go.
func (w *watcher) probe(ctx context.Context, held record.Cell, tests []string) (record.Cell, error) {
	free, err := w.unheld(ctx, held)
	if err != nil {
		return record.Cell{}, err
	}
	// A repeat takes no setup step from the cache, where there may be one from before the hold.
	spec := cell.ProbeSpec{Values: map[string]string{w.lead().Name: "without its hold"}, Tests: tests, Repeat: true}
	for _, h := range w.freedPackages() {
		spec.Hold(h.Name, h)
	}
	folder := filepath.Join(state.WatchFolder(w.lead().Record(w.example.Name)), held.ID)
	prober := &cell.Prober{Machine: w.runner.Machine(), Ends: cell.Ends{Good: free, Bad: free}, Folder: folder}
	defer prober.Close()
	w.runner.Machine().Note("trying %s without the hold of %s", held.ID, w.lead().Name)
	probed, err := prober.Probe(ctx, spec)
	if err != nil {
		return record.Cell{}, err
	}
	result := free.Allow(probed.Cell, time.Now())
	if !result.Status.IsGreen() && !result.Status.Fails() {
		return result, fmt.Errorf("%s was not tested: %s", held.ID, result.Reason)
	}
	// A filter that matches nothing lets a script succeed.
	if tests != nil && result.Status.IsGreen() && !w.showsNoFailure(&result, len(tests)) {
		return w.probe(ctx, held, nil)
	}
	return result, nil
}

func (w *watcher) showsNoFailure(ran *record.Cell, asked int) bool {
	var p record.Probe
	compareNarrow(&p, ran, *w.known.Failure, asked)
	return isGood(p)
}

// freedPackages returns what lets the group's packages go.
func (w *watcher) freedPackages() (free []record.Hold) {
	for _, h := range w.group {
		if h.Value == "" {
			free = append(free, record.Hold{Name: h.Name, Mode: record.Require})
		}
	}
	return free
}

// unheld returns a cell with the group's axes as they would float today.
func (w *watcher) unheld(ctx context.Context, held record.Cell) (matrix.Cell, error) {
	c, err := w.runner.File.CellOf(held)
	for _, h := range w.group {
		if err != nil || h.Value == "" || !h.Reaches(held) {
			continue
		}
		axis := w.example.Axis(h.Name)
		v := axis.Lookup(h.Value).Unheld()
		err = w.runner.ResolveValue(ctx, axis, v)
		c = c.With(h.Name, v)
	}
	return c, err
}

// findMend searches between the version that last failed and the one that has just passed. That also shows whether the
// pass was luck.
func (w *watcher) findMend(ctx context.Context, held record.Cell) error {
	known := &w.known
	known.Status = record.HoldLiftable
	if known.Failing == "" || known.Tried == "" || known.Failing == known.Tried {
		return nil
	}
	ends, err := w.ends(ctx, held)
	if err != nil {
		return err
	}
	toReleases := *w.Bisector
	toReleases.Depth = matrix.ToReleases
	result, err := toReleases.Between(ctx, ends, w.past)
	switch {
	case err != nil:
		return err
	case result.Unfinished:
		return errors.New("the search for the release that mended it has not ended")
	case result.Outcome == record.BaselineFails, result.Outcome == record.BothFlaky:
		known.Status = record.HoldNeeded
		known.Failing = known.Tried
	case result.Outcome == record.Found && result.Culprits[0].Fix:
		known.FixedIn = result.Culprits[0].LastGood
	}
	return nil
}

func (w *watcher) ends(ctx context.Context, held record.Cell) (Ends, error) {
	mended, err := w.unheld(ctx, held)
	if err != nil {
		return Ends{}, err
	}
	ends := Ends{Good: mended, Bad: mended}
	if canNarrow(w.known.Failure) {
		ends.Test = w.known.Failure.Test
	}
	good := w.freedPackages()
	bad := slices.Clone(good)
	if lead := w.lead(); lead.Value == "" {
		good[0].Version = w.known.Tried
		bad[0].Version = w.known.Failing
	} else {
		axis := w.example.Axis(lead.Name)
		v := axis.Lookup(w.known.Failing)
		err = w.runner.ResolveValue(ctx, axis, v)
		ends.Bad = mended.With(lead.Name, v)
	}
	if good != nil {
		ends.packages = &namedPackages{good: good, bad: bad}
	}
	return ends, err
}
