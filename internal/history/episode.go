package history

import "faultline/internal/record"

// episode is the latest that is known of one cause, across all cells.
type episode struct {
	since  string
	failed int64 // when a cell last had it
	fixed  int64 // when a cell last stopped having it
	live   bool  // a cell that had it last time has it again now
}

// open needs no word from every cell that had the failure, since some may have left the matrix.
func (e episode) open() bool { return e.live || e.since != "" && e.failed >= e.fixed }

type episodes map[string]episode

// episodes reads the timelines up to now.
func (h *History) episodes(now int64) episodes {
	all := episodes{}
	for _, t := range h.cells {
		var previous, last entry
		for _, e := range t.Timeline {
			if !tested(e.Status) || e.At > now {
				continue
			}
			// Of a stretch of runs with the same failures, only the last can say anything new.
			if e.Marks == "" || e.Marks != last.Marks {
				all.note(previous, last)
				all.note(last, e)
				previous = e
			}
			last = e
		}
		all.note(previous, last)
	}
	return all
}

// note adds what a cell's run shows, after the one before it.
func (all episodes) note(before, e entry) {
	if before.Signature == "" && e.Signature == "" {
		return
	}
	has := map[string]bool{}
	for _, m := range e.marks() {
		has[m.Cause] = true
		ep := all[m.Cause]
		if e.At > ep.failed || e.At == ep.failed && m.Since < ep.since {
			ep.since = m.Since
			ep.failed = e.At
			all[m.Cause] = ep
		}
	}
	for _, m := range before.marks() {
		if !has[m.Cause] {
			ep := all[m.Cause]
			ep.fixed = max(ep.fixed, e.At)
			all[m.Cause] = ep
		}
	}
}

// goOn notes the causes that the arriving cells still have.
func (all episodes) goOn(arrivals []*arrival) {
	for _, a := range arrivals {
		for i, m := range a.previous {
			if m == nil {
				continue
			}
			cause := a.failures[i].CauseID()
			since := m.Since
			if m.Cause != cause && !m.isScheme1() {
				since = a.earlier().since[cause] // if another fault hid it for a while
			}
			if ep := all[cause]; since != "" && (!ep.live || since < ep.since) {
				all[cause] = episode{since: since, live: true}
			}
		}
	}
}

// since returns the run in which a failure's open episode began, or "".
func (all episodes) since(f *record.Failure) string {
	for _, signature := range append([]string{f.CauseID()}, f.Aliases...) {
		if ep := all[signature]; ep.open() {
			return ep.since
		}
	}
	return ""
}
