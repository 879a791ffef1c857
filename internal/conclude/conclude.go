// Package conclude turns what a bisect's searches found into its result. It runs nothing and stores nothing,
// and it is the only place that decides an outcome.
package conclude

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/search"
)

// Findings are what the searches of one bisect showed.
type Findings struct {
	// Search is the outermost search. Its Confidence and Stopped cover the searches inside it too.
	Search search.Result
	Moves  []Move
	// StoppedBelow is why the search for what the moves brought along is unfinished.
	StoppedBelow error
	Unseparated  []string // the culprits, with the suspects that no probe could tell from them
	Notes        []string
	Tested       *Tested // what a remedy has to spare, or nil

	Green    record.Cell    // the good end as it last passed, if that is known
	Baseline *record.Cell   // the good end as it failed in this bisect, if it did
	FailedAt []record.Place // where cells of the bad end's run had the failure
}

// draft is a result that is being drawn up.
type draft struct {
	record.Bisect
	found Findings
}

// Draw gives a result with its ends and its probes its conclusions, in place of any that it has. The error is why the
// bisect ended early, if the user has to act on that.
func Draw(probed record.Bisect, found Findings) (record.Bisect, error) {
	d := &draft{probed, found}
	d.Culprits = nil
	d.Changes = nil
	d.Notes = nil
	d.Outcome = d.outcome()
	// It is rounded down, and never stated as certain. The 1e-3 keeps 0.99 from becoming 0.989999.
	d.Confidence = math.Floor(min(found.Search.Confidence, 0.999999)*1e6+1e-3) / 1e6
	d.Unfinished = slices.ContainsFunc(found.Moves, Move.unfinished)
	d.addNotes(found.Notes...)
	for _, m := range found.Moves {
		for _, level := range m.chain() {
			d.addNotes(level.notes()...)
		}
	}
	if d.Outcome == record.BaselineFails && found.Search.Outcome != record.BaselineFails {
		d.note("the good end fails in another way, and nothing that could be tested passes")
	}
	if found.Unseparated != nil {
		d.note("%s could not be separated: the mixes that would show whether the failure needs each are excluded or untestable",
			strings.Join(found.Unseparated, " and "))
	}
	if errors.Is(found.Search.Stopped, search.ErrBadEnd) {
		err := d.explainBadEnd()
		return d.Bisect, err
	}
	if d.Outcome != record.BaselineFails {
		d.nameCulprits()
	}
	d.explainOutcome()
	err := errors.Join(d.explainStop(found.Search.Stopped), d.explainStopBelow())
	return d.Bisect, err
}

// explainStopBelow leaves the rest of a chain to a later bisect. The culprits stand, so an outage there is no error.
func (d *draft) explainStopBelow() error {
	for _, m := range d.found.Moves {
		d.Unfinished = d.Unfinished || slices.ContainsFunc(m.chain(), Move.unfinished)
	}
	if err := d.explainStop(d.found.StoppedBelow); errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (d *draft) outcome() record.Outcome {
	found := d.found.Search
	inexact := found.Outcome == record.Range || slices.ContainsFunc(d.found.Moves, func(m Move) bool { return !m.Pinpointed() })
	switch {
	case errors.Is(found.Stopped, search.ErrBadEnd) && d.lastProbe().Stage != "":
		return record.NotReproduced
	case inexact && found.Stopped == nil && d.nothingPasses():
		return record.BaselineFails
	case inexact:
		return record.Range
	case slices.ContainsFunc(d.found.Moves, func(m Move) bool { return m.Skew }):
		return record.Skew
	}
	return found.Outcome
}

// nothingPasses reports whether the good end failed, in whatever way, and no probe passed.
func (d *draft) nothingPasses() bool {
	passed := func(p record.Probe) bool { return p.Result == record.ProbeGood && !p.Reused }
	return d.found.Baseline != nil && !slices.ContainsFunc(d.Trail, passed)
}

// lastProbe returns the bad end's. Those of other lanes may have ended later.
func (d *draft) lastProbe() record.Probe {
	for _, p := range slices.Backward(d.Trail) {
		if maps.Equal(p.Values, d.Bad) {
			return p
		}
	}
	return record.Probe{}
}

func (d *draft) nameCulprits() {
	for _, m := range d.found.Moves {
		d.Culprits = append(d.Culprits, m.culprit())
		d.Changes = append(d.Changes, m.alsoMoved()...)
	}
	finished := !d.Unfinished && d.found.Search.Stopped == nil
	if finished && d.found.Search.Mended && d.Outcome != record.Skew {
		d.adviseRemedy()
	}
}

// explainBadEnd ends a bisect whose bad end gave neither a pass nor the failure that is sought.
func (d *draft) explainBadEnd() error {
	if d.Outcome == record.NotReproduced {
		d.note("the bad end now fails in another way")
		return nil
	}
	// These probes are forgotten, since another machine may be able to test the bad end.
	last := d.lastProbe()
	d.Trail = slices.DeleteFunc(slices.Clone(d.Trail), func(p record.Probe) bool { return maps.Equal(p.Values, last.Values) })
	return d.explainStop(fmt.Errorf("%w: %s", d.found.Search.Stopped, last.Reason))
}

// explainStop notes why the search ended early, and returns the error if the user has to act on it.
func (d *draft) explainStop(stopped error) error {
	if stopped == nil {
		return nil
	}
	d.Unfinished = true
	if errors.Is(stopped, context.Canceled) {
		d.note("the bisect was interrupted")
		return stopped
	}
	d.note("%v", stopped)
	if errors.Is(stopped, search.ErrBudget) {
		return nil
	}
	return stopped
}

func (d *draft) note(format string, args ...any) { d.addNotes(fmt.Sprintf(format, args...)) }

func (d *draft) addNotes(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(d.Notes, note) {
			d.Notes = append(d.Notes, note)
		}
	}
}
