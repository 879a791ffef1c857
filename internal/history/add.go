package history

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"faultline/internal/record"
)

// The bounds on growth.
const (
	keptRuns       = 30 // results on a cell's timeline
	keptSignatures = 8  // older failures besides, so that one is known when it comes back
	keptCells      = 20_000
	keptFor        = 400 * 24 * time.Hour // since a cell was last in a run
)

// arrival is a result on its way into the history.
type arrival struct {
	cell    *record.Cell
	track   *track
	entry   entry
	before  []entry // the cell's earlier results
	known   bool    // the history has it already
	earlier func() sightings

	failures []record.Failure // the cell's, if it was tested
	previous []*mark          // for each, its mark from the last run if it is ongoing
	flaps    []bool           // for each, whether it comes and goes
	fixed    []record.Fixed
	unseen   []mark
}

// Add records a run, and returns copies of its cells, each with its Past and its failures' trends. A cell's result
// counts once, however many runs report it.
func (h *History) Add(run *record.Run) []record.Cell {
	cells := slices.Clone(run.Cells)
	at := cmp.Or(run.Started, time.Now()).UnixNano()
	var arrivals []*arrival
	for i := range cells {
		c := &cells[i]
		if c.Status == "" {
			continue
		}
		t := h.track(c.ID)
		t.Example = c.Example
		arrivals = append(arrivals, t.arrive(c, cmp.Or(c.Run, run.ID), at))
	}
	// Every cell is judged before any is stored, so that the order of the cells does not matter.
	h.judge(arrivals, run.ID, at)
	for _, a := range arrivals {
		if run.LastGreen && a.heldBack() {
			a.cell.Past.Fixed = nil
			if a.cell.Past.Trend == record.TrendFixed {
				a.cell.Past.Trend = ""
			}
		} else if !a.known {
			a.store()
			h.cells[a.cell.ID] = a.track
		}
	}
	h.forget(at)
	return cells
}

// judge compares the arriving cells with their earlier results, and with each other.
func (h *History) judge(arrivals []*arrival, runID string, now int64) {
	var withVerdict []*arrival
	for _, a := range arrivals {
		if tested(a.cell.Status) {
			a.match()
			a.carryOver()
			withVerdict = append(withVerdict, a)
		}
	}
	failing := slices.DeleteFunc(withVerdict, func(a *arrival) bool { return len(a.failures) == 0 })
	if len(failing) > 0 {
		all := h.episodes(now)
		joinCauses(failing, all)
		all.goOn(failing)
		knownFlaky := h.flakyTests(failing, now)
		for _, a := range failing {
			a.setTrends(knownFlaky)
			a.setSince(all, runID)
			a.setLastPassed()
			a.cell.SetFailures(a.failures)
		}
	}
	for _, a := range arrivals {
		a.cell.Past = a.past()
		a.repeatStored()
	}
}

// repeatStored gives a result that is reported again what it got the first time, when the run before it was at hand.
func (a *arrival) repeatStored() {
	if !a.known || !a.track.isLatest(a.entry) {
		return
	}
	stored := a.track.Latest.Cell
	if stored.Status != a.cell.Status || stored.Past == nil {
		return
	}
	a.cell.Past = new(*stored.Past)
	if len(stored.Failures) != len(a.failures) {
		return
	}
	for i, f := range stored.Failures {
		a.failures[i].Aliases = f.Aliases
		copyTrend(&a.failures[i], f)
	}
	if len(a.failures) > 0 {
		a.cell.SetFailures(a.failures)
	}
}

// copyTrend copies all that the history adds to a failure.
func copyTrend(to *record.Failure, from record.Failure) {
	to.Trend = from.Trend
	to.Since = from.Since
	to.LastPassed = from.LastPassed
	to.Origin = from.Origin
	to.Behind = from.Behind
}

func (t *track) arrive(c *record.Cell, runID string, at int64) *arrival {
	e := entry{Run: runID, At: at, Status: c.Status}
	if tested(c.Status) {
		e.cost = cost{round(c.Seconds), round(c.GPUTime)}
		e.Inputs = inputs(c)
		if c.Failure != nil {
			e.Signature = c.Failure.Signature
		}
	}
	a := &arrival{cell: c, track: t, entry: e}
	a.earlier = sync.OnceValue(a.readSightings)
	if tested(c.Status) {
		a.failures = slices.Clone(c.AllFailures())
		for i := range a.failures {
			copyTrend(&a.failures[i], record.Failure{}) // a shard's own history may have had a say
		}
	}
	i := slices.IndexFunc(t.Timeline, func(old entry) bool {
		if old.Run == e.Run {
			return true
		}
		// A resumed cell repeats the result that the interrupted run stored.
		sameResult := old.Status == e.Status && old.cost == e.cost && old.Inputs == e.Inputs
		return c.Resumed && sameResult && t.isLatest(old)
	})
	if i < 0 {
		i = len(t.Timeline)
		for i > 0 && t.Timeline[i-1].At > at {
			i--
		}
	} else {
		old := t.Timeline[i]
		a.entry.Run = old.Run
		a.entry.At = old.At
		a.entry.Since = old.Since
		a.entry.Failures = old.Failures
		sameResult := old.Status == e.Status && old.Signature == e.Signature
		// A copy of a run in which the cell has no verdict takes nothing from a copy in which it has.
		a.known = sameResult || tested(old.Status) && !tested(e.Status)
	}
	a.before = t.Timeline[:i]
	return a
}

func (t *track) isLatest(e entry) bool { return t.Latest != nil && t.Latest.Cell.Run == e.Run }

// heldBack reports whether more than the project's own files differs from the cell's latest run. Passing on last
// month's release, image or packages says nothing of today's.
func (a *arrival) heldBack() bool {
	if a.track.Latest == nil {
		return false
	}
	latest := a.track.Latest.Cell
	// A run that could not install today's version of a package lacks it, which Diff does not take for a change.
	if latest.Env != nil && a.cell.Env != nil && latest.Status.Fails() {
		if len(floating(latest.Env.Resolved)) < len(floating(a.cell.Env.Resolved)) {
			return true
		}
	}
	return slices.ContainsFunc(record.Diff(latest, *a.cell), func(c record.Change) bool {
		return c.Kind != record.ProjectChange && c.Kind != record.SourceChange
	})
}

func (a *arrival) store() {
	t := a.track
	e := a.entry
	e.Since = a.cell.Past.Since
	e.Failures = a.newMarks()
	later := t.Timeline[len(a.before):]
	if len(later) > 0 && later[0].Run == e.Run {
		later = later[1:]
	}
	t.Timeline = trim(slices.Concat(a.before, []entry{e}, later))
	if !tested(e.Status) {
		return
	}
	s := &snapshot{At: e.At, Cell: *a.cell}
	s.Cell.Run = e.Run
	earlier := t.snapshots()
	green := t.green()
	if isGreen(&s.Cell) && (green == nil || green.At <= e.At) {
		green = s
	}
	if t.Latest == nil || t.Latest.At <= e.At {
		t.Latest = s
	}
	t.Green = green
	if green == t.Latest {
		t.Green = nil
	}
	t.Passes = t.keepPasses(earlier)
}

// trim drops what is older than keptRuns, except the latest tested result and the last sight of some signatures.
func trim(timeline []entry) []entry {
	if len(timeline) <= keptRuns {
		return timeline
	}
	var kept []entry
	seen := map[string]bool{"": true}
	seenTested := false
	for _, e := range slices.Backward(timeline) {
		lastTested := !seenTested && tested(e.Status)
		lastOfSignature := !seen[e.Signature] && len(kept) < keptRuns+keptSignatures
		if len(kept) < keptRuns || lastTested || lastOfSignature {
			kept = append(kept, e)
		}
		seen[e.Signature] = true
		seenTested = seenTested || tested(e.Status)
	}
	slices.Reverse(kept)
	return kept
}

// forget drops the cells that have left the matrix.
func (h *History) forget(now int64) {
	lastSeen := func(t *track) int64 { return t.Timeline[len(t.Timeline)-1].At }
	maps.DeleteFunc(h.cells, func(_ string, t *track) bool { return now-lastSeen(t) > int64(keptFor) })
	if len(h.cells) <= keptCells {
		return
	}
	ids := slices.SortedFunc(maps.Keys(h.cells), func(a, b string) int {
		ta := h.cells[a]
		tb := h.cells[b]
		return cmp.Or(cmp.Compare(lastSeen(tb), lastSeen(ta)), cmp.Compare(worth(tb), worth(ta)), cmp.Compare(a, b))
	})
	for _, id := range ids[keptCells:] {
		delete(h.cells, id)
	}
}

// worth ranks cells of one age: a failure is the last thing to forget.
func worth(t *track) int {
	if t.Latest != nil && t.Latest.Cell.Failure != nil {
		return 1
	}
	return 0
}

func inputs(c *record.Cell) string {
	var env record.Env
	if c.Env != nil {
		env = *c.Env
		env.Commit = "" // Source covers the commits that touch this example
		if env.Built != nil {
			env.Built = &record.BuiltImage{Contents: env.Built.Contents} // each machine's build has its own ID
		}
		env.Devices = nil
		env.Runner = ""
		env.RunnerImage = "" // several are in use while one is rolled out
		env.Resolved = floating(env.Resolved)
	}
	data, _ := json.Marshal([]any{c.Values, env}) // strings and maps of them cannot fail
	return hash(data)
}

// floating returns the versions that the project's files do not decide. A Maven build that fails never gets to its
// later plugins, though it has the same inputs as one that passes.
func floating(packages []record.Package) (versions []record.Package) {
	for _, p := range packages {
		if ecosystem, _ := record.SplitName(p.Name); ecosystem != record.Maven || p.Asked != "" {
			versions = append(versions, record.Package{Name: p.Name, Version: p.Version})
		}
	}
	return versions
}

func round(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }
