package history

import (
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/triage"
)

// A signature comes from one failure's text, and one text cannot show everything. Seen together, and beside earlier
// runs, failures with different signatures are one cause in three cases. All but one then get an Origin.
//
//  1. A test goes on failing, and its message changes: it keeps its cause.
//  2. One test fails in several cells, each time in other words: its message quotes random data.
//  3. Several tests begin to fail together, in the same cells, with one message that is no mere comparison.

// minVarying is in how many cells a message must vary. In two, it may as well be two faults.
const minVarying = 3

// An instance is one failure of one arriving cell.
type instance struct {
	*record.Failure
	cell     *record.Cell
	previous *mark // if it is ongoing
	hadOwn   bool  // its signature has been a cause in this cell before
}

// test is equal for the failures of one test whose messages start alike, in all cells of its example.
func (in instance) test() string {
	exception, _, _ := strings.Cut(in.Cause, ": ")
	if exception == in.Cause {
		exception = ""
	}
	return strings.Join([]string{in.cell.Example, testKey(in.Kind, in.Test), exception}, "\x00")
}

// changedMessage reports whether the test was failing for another signature in the cell's last run.
func (in instance) changedMessage() bool {
	return in.InTest && in.previous != nil && in.previous.Cause != in.Signature && !in.previous.isScheme1() && !in.hadOwn
}

func joinCauses(arrivals []*arrival, open episodes) {
	bySignature := map[string][]instance{}
	for _, a := range arrivals {
		for i := range a.failures {
			f := &a.failures[i]
			if a.cell.StatusOf(f).Fails() {
				in := instance{Failure: f, cell: a.cell, previous: a.previous[i]}
				in.hadOwn = in.previous != nil && in.previous.Cause != f.Signature && a.earlier().since[f.Signature] != ""
				bySignature[f.Signature] = append(bySignature[f.Signature], in)
			}
		}
	}
	keepCauses(bySignature)

	var fresh [][]instance
	for signature, group := range bySignature {
		isOld := func(in instance) bool { return in.previous != nil || in.Origin != "" }
		isOneTest := !slices.ContainsFunc(group, func(in instance) bool { return in.test() != group[0].test() })
		inTest := group[0].InTest && group[0].Kind == record.TestFailure
		if inTest && isOneTest && !open[signature].open() && !slices.ContainsFunc(group, isOld) {
			fresh = append(fresh, group)
		}
	}
	slices.SortFunc(fresh, func(a, b []instance) int {
		return slices.Compare([]string{a[0].Test, a[0].Signature}, []string{b[0].Test, b[0].Signature})
	})
	join(fresh, minVarying, varyingTest)
	join(fresh, 2, sharedMessage)
}

// keepCauses gives a signature its tests' earlier causes, if it has none but tests whose message has changed.
// One that also shows in other tests is a fault of its own, which only hides the earlier one.
func keepCauses(bySignature map[string][]instance) {
	origins := map[string]string{} // by test
	for _, group := range bySignature {
		for _, in := range group {
			if !in.changedMessage() {
				continue
			}
			if origin := origins[in.test()]; origin == "" || in.previous.Cause < origin {
				origins[in.test()] = in.previous.Cause
			}
		}
	}
	if len(origins) == 0 {
		return
	}
	isOwn := func(in instance) bool {
		return !in.changedMessage() && (in.previous != nil || origins[in.test()] == "")
	}
	for _, group := range bySignature {
		if slices.ContainsFunc(group, isOwn) {
			continue
		}
		for _, in := range group {
			in.Origin = origins[in.test()]
			if in.previous != nil {
				in.Origin = in.previous.Cause
			}
		}
	}
}

// join makes one cause of the signatures that share a key, if there are enough of them. The key "" joins nothing.
func join(groups [][]instance, enough int, key func([]instance) string) {
	byKey := map[string][][]instance{}
	for _, group := range groups {
		if k := key(group); k != "" {
			byKey[k] = append(byKey[k], group)
		}
	}
	for _, same := range byKey {
		if len(same) < enough {
			continue
		}
		for _, in := range slices.Concat(same[1:]...) {
			in.Origin = same[0][0].CauseID()
		}
	}
}

// varyingTest keys a signature that only one run of a test gave. Two cells with the same log were tested as one.
func varyingTest(group []instance) string {
	first := group[0]
	if slices.ContainsFunc(group[1:], func(in instance) bool { return in.cell.Log == "" || in.cell.Log != first.cell.Log }) {
		return ""
	}
	return first.test()
}

func sharedMessage(group []instance) string {
	if group[0].Origin != "" || !triage.Distinctive(group[0].Cause) {
		return ""
	}
	key := group[0].Cause
	for _, in := range group {
		key += "\x00" + in.cell.ID
	}
	return key
}
