package history

import (
	"cmp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// A mark is what a timeline keeps of one failure.
type mark struct {
	Cause  string       `json:"cause"` // its CauseID
	Kind   record.Kind  `json:"kind,omitempty"`
	Stage  record.Stage `json:"stage,omitempty"`
	Test   string       `json:"test,omitempty"`
	InTest bool         `json:"in_test,omitempty"`
	Among  int          `json:"among,omitempty"`

	Since      string `json:"since,omitempty"`
	LastPassed string `json:"last_passed,omitempty"`
	Scheme1    string `json:"scheme1,omitempty"` // the signature under which the first release knew it
	Behind     string `json:"behind,omitempty"`

	Retried bool `json:"retried,omitempty"` // it went away on a retry
	Flaps   bool `json:"flaps,omitempty"`   // it has come and gone while nothing changed
	Unseen  bool `json:"unseen,omitempty"`  // this run neither showed it nor proved it gone
}

// failure returns enough of the failure to look for it in another run.
func (m *mark) failure() *record.Failure {
	return &record.Failure{Signature: m.Cause, Kind: m.Kind, Stage: m.Stage, Test: m.Test, InTest: m.InTest, Among: m.Among}
}

// key is equal for the marks of one failure, whatever its message was.
func (m *mark) key() string {
	if m.InTest {
		return testKey(m.Kind, m.Test)
	}
	return m.Cause
}

func testKey(kind record.Kind, test string) string { return string(kind) + " " + record.TestID(test) }

// keysOf returns the keys that the failure's earlier marks may have.
func keysOf(f *record.Failure) []string {
	keys := append([]string{f.Signature}, f.Aliases...)
	if f.InTest {
		keys = append(keys, testKey(f.Kind, f.Test))
	}
	return keys
}

// isScheme1 reports whether the mark is the first release's, and so may stand for several failures.
func (m *mark) isScheme1() bool { return strings.HasPrefix(m.Cause, "v1:") }

// marks returns the failures that were open after the run. The first release stored only one signature.
func (e entry) marks() []mark {
	if e.Failures != nil || e.Signature == "" {
		return e.Failures
	}
	return []mark{{Cause: e.Signature, Since: e.Since, Retried: e.Status == record.Flaky}}
}

// openMarks returns the failures that the cell's last tested run left open.
func (a *arrival) openMarks() []mark {
	last := lastTested(a.before)
	open := slices.DeleteFunc(slices.Clone(last.marks()), func(m mark) bool { return m.Retried })
	if len(open) == 1 && last.Failures == nil && a.track.isLatest(last) && a.track.Latest.Cell.Failure != nil {
		stored := a.track.Latest.Cell.Failure
		open[0].Kind = stored.Kind
		open[0].Stage = stored.Stage
		open[0].Test = stored.Test
	}
	return open
}

// match pairs the cell's failures with those that were open, and sorts the rest into fixed and unseen.
func (a *arrival) match() {
	results := a.cell.Results()
	a.previous = make([]*mark, len(a.failures))
	var unmatched []mark
	for _, m := range a.openMarks() {
		i := results.Find(m.failure())
		if i < 0 && m.isScheme1() {
			i = a.sameTestAs(m)
		}
		switch {
		case i < 0:
			unmatched = append(unmatched, m)
		case a.previous[i] == nil || m.InTest:
			a.previous[i] = &m
		}
	}
	a.matchBehind()

	allOngoing := true
	for i := range a.failures {
		allOngoing = allOngoing && (a.previous[i] != nil || a.failures[i].Flaky)
	}
	for _, m := range unmatched {
		sought := m.failure()
		sought.InTest = m.InTest || m.isScheme1() && m.Kind == record.TestFailure && m.Test != ""
		// A step is mended if all that is left failed beside it before. A new failure might only have come first.
		stepMended := !sought.InTest && results.OnlyTestsFailed() && allOngoing
		replaced := !sought.InTest && !results.OnlyTestsFailed() && !a.cell.Failure.Stage.Before(m.Stage)
		failsOtherwise := sought.InTest && results.Failed(m.Test)
		switch {
		case a.cell.Status == record.Passed, results.Passed(sought), stepMended:
			a.fixed = append(a.fixed, record.Fixed{Test: m.Test, Kind: m.Kind, Signature: m.Cause})
		case !replaced && !failsOtherwise && a.cell.Status != record.Flaky:
			m.Unseen = true
			a.unseen = append(a.unseen, m)
		}
	}
}

// sameTestAs finds the failure of the test that a mark of the first release names, perhaps without its file.
func (a *arrival) sameTestAs(m mark) int {
	id := record.TestID(m.Test)
	return slices.IndexFunc(a.failures, func(f record.Failure) bool {
		sameTest := record.TestID(f.Test) == id || strings.HasSuffix(record.TestID(f.Test), "."+id)
		return f.InTest && id != "" && sameTest && f.Kind == m.Kind && a.cell.StatusOf(&f).Fails()
	})
}

// matchBehind deals with a cell's first run after the first release, which kept one of its failures. If that one
// goes on, and there is no sign that more has broken, the others were failing too.
func (a *arrival) matchBehind() {
	i := slices.IndexFunc(a.previous, func(m *mark) bool { return m != nil && m.isScheme1() })
	if i < 0 || !a.track.isLatest(lastTested(a.before)) {
		return
	}
	then := a.track.Latest.Cell
	nothingMore := sameVersionsAndFiles(&then, a.cell)
	if then.Tests != nil && a.cell.Tests != nil {
		nothingMore = a.cell.Tests.Failed <= then.Tests.Failed
	}
	if !nothingMore {
		return
	}
	kept := a.previous[i]
	for j, f := range a.failures {
		if a.previous[j] != nil || f.Flaky {
			continue
		}
		a.previous[j] = &mark{Cause: f.Signature, Since: kept.Since}
		if then.Status == record.Failed && f.Signature != a.failures[i].Signature {
			a.previous[j].Behind = kept.Cause
		}
	}
}

func sameVersionsAndFiles(a, b *record.Cell) bool {
	return !slices.ContainsFunc(record.Diff(*a, *b), func(c record.Change) bool {
		return c.Kind == record.AxisChange || c.Kind == record.SourceChange
	})
}

// carryOver gives each ongoing failure what its mark remembers.
func (a *arrival) carryOver() {
	known := map[string]bool{}
	for i, m := range a.previous {
		f := &a.failures[i]
		if m == nil {
			continue
		}
		f.LastPassed = m.LastPassed
		if old := m.scheme1(); old != "" {
			known[old] = true
			if !f.Is(old) {
				f.Aliases = append(slices.Clip(f.Aliases), old)
			}
		}
	}
	for i, m := range a.previous {
		if m != nil && known[m.Behind] {
			a.failures[i].Behind = m.Behind
		}
	}
}

func (m *mark) scheme1() string {
	if m.isScheme1() {
		return m.Cause
	}
	return m.Scheme1
}

// newMarks returns the failures that are open after this run.
func (a *arrival) newMarks() []mark {
	var marks []mark
	for i, f := range a.failures {
		m := mark{
			Cause: f.CauseID(), Kind: f.Kind, Stage: f.Stage, Test: f.Test, InTest: f.InTest, Among: f.Among,
			Since: f.Since, LastPassed: f.LastPassed, Behind: f.Behind,
			Retried: a.cell.StatusOf(&f) == record.Flaky,
			Flaps:   a.flaps[i],
		}
		m.Scheme1 = cmp.Or(a.previous[i], &mark{}).scheme1()
		if !f.Infra {
			marks = append(marks, m)
		}
	}
	return append(marks, a.unseen[:min(len(a.unseen), record.MaxFailures)]...)
}
