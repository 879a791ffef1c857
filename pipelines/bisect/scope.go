package bisect

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/state"
)

// A probe runs as few tests as show the failure. The levels are the test that is sought, the tests of its class or
// module, and all tests. A level is in use once both ends have behaved with it as they do with all tests:
//
//	bad end    1 test     passes    set aside: it may need the tests before it
//	bad end    1 test     passes    set aside, and the level is given up
//	bad end    9 tests    fails
//	good end   9 tests    passes    probes run these nine from now on
//
// Invariant: a narrow probe counts only if its level has passed that check, or it is the check.

const (
	// maxNarrowPasses is how often the bad end may pass before a level is given up. Once may be a flake.
	maxNarrowPasses = 2
	// maxNarrowTests bounds a level, since its names must fit a command line.
	maxNarrowTests = 300
)

// newScope returns the levels for a failure of a cell that ran all its tests. Others are what the bisects that share
// these probes seek.
func newScope(sought *record.Failure, ran *record.Cell, others []*record.Failure) *state.Scope {
	if !canNarrow(sought) || ran.Tests == nil {
		return &state.Scope{}
	}
	var own []string
	for _, f := range append([]*record.Failure{sought}, others...) {
		if canNarrow(f) {
			own = append(own, f.Test)
		}
	}
	slices.Sort(own)
	own = slices.Compact(own)

	scope := &state.Scope{Suite: ran.Tests.Run}
	narrower := 0
	for _, level := range [][]string{own, withNeighbours(own, ran)} {
		savesHalf := 2*len(level) <= scope.Suite
		if savesHalf && len(level) > narrower && len(level) <= maxNarrowTests {
			scope.Levels = append(scope.Levels, level)
			narrower = len(level)
		}
	}
	return scope
}

func canNarrow(f *record.Failure) bool {
	return f != nil && f.InTest && f.Test != "" && f.Stage == record.StageTest
}

// withNeighbours adds the cell's other tests of the same classes or modules.
func withNeighbours(tests []string, ran *record.Cell) []string {
	taken := map[string]bool{}
	classes := map[string]bool{}
	for _, test := range tests {
		taken[record.TestID(test)] = true
		classes[classOf(record.TestID(test))] = true
	}
	ids := ran.Tests.Passed.IDs()
	for _, f := range ran.Failures {
		if f.InTest {
			ids = append(ids, record.TestID(f.Test))
		}
	}
	level := slices.Clone(tests)
	for _, id := range ids {
		if classes[classOf(id)] && !taken[id] {
			taken[id] = true
			level = append(level, id)
		}
	}
	return level
}

// classOf returns what comes before the last dot of a test's ID. Its parameters may have dots of their own.
func classOf(id string) string {
	if end := strings.IndexAny(id, "[( "); end >= 0 {
		id = id[:end]
	}
	return id[:max(0, strings.LastIndex(id, "."))]
}

// testsOf returns the tests that probes run now, or nil for all.
func testsOf(scope *state.Scope) []string {
	if scope == nil || len(scope.Levels) == 0 {
		return nil
	}
	return scope.Levels[0]
}

func isChecked(scope *state.Scope) bool {
	return testsOf(scope) == nil || scope.BadChecked && scope.GoodChecked
}

// uncheckedEnds says which ends have yet to run with the present level.
func (d *driver) uncheckedEnds() (good, bad bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	scope := d.log.Scope
	if isChecked(scope) {
		return false, false
	}
	return !scope.GoodChecked, !scope.BadChecked
}

// checkScope sets a narrow probe aside if it cannot be trusted. It returns the scope if the probe has changed it.
func checkScope(scope state.Scope, a *attempt, p *record.Probe, ran *record.Cell) *state.Scope {
	reachedTests := ran.Status.Passes() ||
		ran.Status.Fails() && ran.Failure.Stage == record.StageTest
	ranAll := ran.Tests != nil && ran.Tests.Run >= scope.Suite
	isPresentLevel := slices.Equal(a.spec.Tests, testsOf(&scope))
	asked := fmt.Sprintf("with only %d of the %d tests", len(a.spec.Tests), scope.Suite)
	switch {
	case isPresentLevel && isChecked(&scope):
		return nil
	case ranAll && a.badEnd: // its runner cannot be narrowed
		return &state.Scope{}
	case ranAll && !a.goodEnd, ranAll && !isPresentLevel:
		return nil
	case a.badEnd && !reachedTests && a.spec.Repeat: // the check may never be made
		return &state.Scope{}
	case isPresentLevel && a.badEnd && !scope.BadChecked && reachedTests:
		scope.GoodChecked = a.goodEnd
		return checkBadEnd(scope, p, asked)
	case isPresentLevel && a.goodEnd && scope.BadChecked:
		if isGood(*p) || !reachedTests {
			scope.GoodChecked = true
			return &scope
		}
		// The test may need others in order to pass. More tests are taken to fail at the bad end still.
		setAside(p, "the good end did not pass "+asked)
		scope.Levels = scope.Levels[1:]
		return &scope
	case reachedTests:
		setAside(p, "it ran "+asked+", before the ends had shown that those are enough")
	}
	return nil
}

func checkBadEnd(scope state.Scope, p *record.Probe, asked string) *state.Scope {
	if isBad(*p) {
		scope.BadChecked = true
		return &scope
	}
	scope.BadPasses++
	if !isGood(*p) || scope.BadPasses == maxNarrowPasses {
		scope.Levels = scope.Levels[1:]
		scope.BadPasses = 0
	}
	setAside(p, "the bad end did not show the failure "+asked)
	return &scope
}
