package history

import (
	"cmp"
	"slices"

	"faultline/internal/record"
)

func lastTested(timeline []entry) entry {
	for _, e := range slices.Backward(timeline) {
		if tested(e.Status) {
			return e
		}
	}
	return entry{}
}

// sightings is what a cell's earlier runs showed of its failures, by their marks' keys.
type sightings struct {
	failed     map[string]bool   // in some run, and not only on a first attempt
	retried    map[string]bool   // on the inputs of the arriving run, as are the recoveries
	recoveries map[string]int    // how often it went away
	since      map[string]string // by cause: the start of its last episode
}

func (a *arrival) readSightings() sightings {
	s := sightings{failed: map[string]bool{}, retried: map[string]bool{}, recoveries: map[string]int{}, since: map[string]string{}}
	var failing map[string]bool // in the last run on these inputs
	for _, e := range a.before {
		has := map[string]bool{}
		for _, m := range e.marks() {
			key := m.key()
			has[key] = true
			s.since[m.Cause] = m.Since
			s.failed[key] = s.failed[key] || !m.Retried
			s.retried[key] = s.retried[key] || m.Retried && e.Inputs == a.entry.Inputs
		}
		if e.Inputs != a.entry.Inputs {
			continue
		}
		for key := range failing {
			// A step that breaks in another way is no sign that it can pass.
			mayHavePassed := e.Status == record.Passed || !slices.ContainsFunc(e.marks(), isStep)
			if !has[key] && mayHavePassed {
				s.recoveries[key]++
			}
		}
		failing = has
	}
	return s
}

func isStep(m mark) bool { return !m.InTest }

// flakyTests returns the tests that have flaked in any cell of their example, by flakyKey.
func (h *History) flakyTests(arrivals []*arrival, now int64) map[string]bool {
	flaky := map[string]bool{}
	read := map[[2]string]bool{} // many runs share one list of marks
	for _, t := range h.cells {
		for _, e := range t.Timeline {
			list := [2]string{t.Example, e.Marks}
			if e.At > now || e.Marks != "" && read[list] {
				continue
			}
			read[list] = true
			for _, m := range e.Failures {
				if m.InTest && (m.Retried || m.Flaps) {
					flaky[flakyKey(t.Example, m.failure())] = true
				}
			}
		}
	}
	for _, a := range arrivals {
		for _, f := range a.failures {
			if f.InTest && a.cell.StatusOf(&f) == record.Flaky {
				flaky[flakyKey(a.cell.Example, &f)] = true
			}
		}
	}
	return flaky
}

func flakyKey(example string, f *record.Failure) string {
	return example + "\x00" + testKey(f.Kind, f.Test)
}

// setTrends says of each failure how it stands to the cell's earlier results.
func (a *arrival) setTrends(knownFlaky map[string]bool) {
	a.flaps = make([]bool, len(a.failures))
	for i := range a.failures {
		f := &a.failures[i]
		switch status := a.cell.StatusOf(f); {
		case status == record.Error:
		case status == record.Flaky:
			f.Trend = record.TrendFlaky
		case a.previous[i] != nil:
			f.Trend = record.TrendOngoing
		default:
			seen := a.earlier()
			keys := keysOf(f)
			// Once may be a fix to something that is not recorded.
			a.flaps[i] = slices.ContainsFunc(keys, func(key string) bool { return seen.retried[key] || seen.recoveries[key] >= 2 })
			f.Trend = record.TrendNew
			if slices.ContainsFunc(keys, func(key string) bool { return seen.failed[key] }) {
				f.Trend = record.TrendBack
			}
			if a.flaps[i] || f.InTest && knownFlaky[flakyKey(a.cell.Example, f)] {
				f.Trend = record.TrendFlaky
			}
		}
	}
}

// setSince names the episode of each failure.
func (a *arrival) setSince(all episodes, runID string) {
	stored := map[string]string{}
	if a.known {
		for _, m := range a.entry.marks() {
			stored[m.Cause] = m.Since
		}
	}
	for i := range a.failures {
		f := &a.failures[i]
		f.Since = cmp.Or(stored[f.CauseID()], all.since(f), runID)
	}
}

// trend returns the cell's: that of its failure which is most worth a look.
func (a *arrival) trend() record.Trend {
	if a.cell.Status == record.Passed && len(a.fixed) > 0 {
		return record.TrendFixed
	}
	order := []record.Trend{record.TrendNew, record.TrendBack, record.TrendFlaky, record.TrendOngoing}
	for _, trend := range order {
		has := func(f record.Failure) bool {
			return f.Trend == trend && (a.cell.Status == record.Flaky || !f.Flaky)
		}
		if slices.ContainsFunc(a.failures, has) {
			return trend
		}
	}
	return ""
}

func (a *arrival) past() *record.Past {
	p := &record.Past{Trend: a.trend(), Fixed: a.fixed, Lost: a.lost()}
	for _, e := range a.before[max(0, len(a.before)-keptRuns+1):] {
		p.Recent = append(p.Recent, e.Status)
	}
	if len(a.failures) > 0 {
		p.Since = a.failures[0].Since
	}
	if green := a.track.green(); a.follows(green) {
		p.LastGreen = green.Cell.Run
		if len(a.failures) > 0 {
			p.Changes = record.Diff(green.Cell, *a.cell)
		}
	}
	for _, s := range a.track.snapshots() {
		run := s.Cell.Run
		if run != p.LastGreen && slices.ContainsFunc(a.failures, func(f record.Failure) bool { return f.LastPassed == run }) {
			if p.ChangesSince == nil {
				p.ChangesSince = map[string][]record.Change{}
			}
			p.ChangesSince[run] = record.Diff(s.Cell, *a.cell)
		}
	}
	return p
}
