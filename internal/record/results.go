package record

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Results tells what one run of a cell says of a failure that was seen in another run. There are three answers:
//
//	Find returns it   the same test failed with the same kind, or the step failed with the same signature
//	Passed            the test ran and passed, whatever the others did, or the step was got through
//	neither           no evidence: the test did not run, or something else went wrong in its place
//
// A test that passed when it was tried again counts as passed.
type Results struct {
	cell     *Cell
	failures []Failure
	byTest   map[string][]int // the failures of each test, by its ID
	outside  []int            // the other failures
	retried  map[string]bool  // the tests that passed on a retry
	passed   func() []string  // the IDs, in order
	failed   func() []string
	renamed  func() map[string]string // IDs that hold one of the cell's versions, by what is left without it
}

// Results indexes the cell, which must not change while the index is in use.
func (c *Cell) Results() *Results {
	r := &Results{cell: c, failures: c.AllFailures(), byTest: map[string][]int{}, retried: map[string]bool{}}
	for i, f := range r.failures {
		switch {
		case !r.stands(i):
			r.retried[TestID(f.Test)] = f.InTest
		case f.InTest:
			id := TestID(f.Test)
			r.byTest[id] = append(r.byTest[id], i)
		default:
			r.outside = append(r.outside, i)
		}
	}
	r.passed = sync.OnceValue(func() []string {
		if c.Tests == nil {
			return nil
		}
		return c.Tests.Passed.IDs()
	})
	r.failed = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(r.byTest)) })
	r.renamed = sync.OnceValue(r.indexVersions)
	return r
}

// stands reports whether failure i is the example's own, and was not undone by a retry.
func (r *Results) stands(i int) bool { return r.cell.StatusOf(&r.failures[i]).Fails() }

// Find returns the index in AllFailures of the failure that is the same as sought, or -1.
func (r *Results) Find(sought *Failure) int {
	if !sought.InTest {
		for i := range r.failures {
			if r.stands(i) && r.failures[i].Same(sought) {
				return i
			}
		}
		return -1
	}
	for _, i := range r.byTest[r.idHere(sought.Test)] {
		if r.failures[i].Kind == sought.Kind {
			return i
		}
	}
	for _, i := range r.outside {
		if r.failures[i].Same(sought) {
			return i
		}
	}
	return -1
}

// Instead returns the failure that keeps the cell from being evidence about sought, or nil if none does.
func (r *Results) Instead(sought *Failure) *Failure {
	own := r.byTest[r.idHere(sought.Test)]
	switch {
	case sought.InTest && len(own) > 0:
		return &r.failures[own[0]]
	case len(r.outside) > 0:
		return &r.failures[r.outside[0]]
	case !sought.InTest && r.cell.Status.Fails():
		return r.cell.Failure
	}
	return nil
}

// Passed reports whether the cell shows that sought is absent.
func (r *Results) Passed(sought *Failure) bool {
	c := r.cell
	clean := c.Status.Passes()
	if !clean && !c.Status.Fails() {
		return c.Status == Built && sought.Stage.Before(StageTest)
	}
	hasTests := c.Tests != nil && (c.Tests.Stage == "" || c.Tests.Stage == sought.Stage)
	if !sought.InTest || !hasTests {
		return clean || r.gotPast(sought.Stage)
	}
	id := r.idHere(sought.Test)
	switch {
	case len(r.byTest[id]) > 0:
		return false
	case r.retried[id], r.listsAsPassed(id), r.ranInside(id), r.passedUnderLongerName(id):
		return true
	case r.namesEveryPass():
		return false
	case clean:
		return c.Tests.Failed == 0 // a script may exit 0 over a log of failures
	}
	// The log names only the tests that failed. It is not among them, and the runner got as far as it did then.
	return c.Tests.Unlisted == 0 && sought.Among > 0 && c.Tests.Run >= sought.Among && r.OnlyTestsFailed()
}

// Failed reports whether a test failed, with any kind.
func (r *Results) Failed(test string) bool { return len(r.byTest[r.idHere(test)]) > 0 }

// OnlyTestsFailed reports whether nothing broke outside a test.
func (r *Results) OnlyTestsFailed() bool { return len(r.outside) == 0 }

func (r *Results) gotPast(stage Stage) bool {
	return r.cell.Failure != nil && stage.Before(r.cell.Failure.Stage)
}

func (r *Results) namesEveryPass() bool {
	t := r.cell.Tests
	return t.Unnamed == 0 && (t.Passed != "" || t.Run == t.Failed)
}

func (r *Results) listsAsPassed(id string) bool {
	_, found := slices.BinarySearch(r.passed(), id)
	return found
}

// What runners call the failure of a class's own set-up, which they do not report when it works.
var fixture = regexp.MustCompile(`(?i)\.(?:initializationError|executionError|classMethod|(?:before|after|set_?up|tear_?down)_?(?:all|each|class|method|module|suite|test)?|\(It is not a test.*|@(?:before|after)\w+ .*|)$`)

// ranInside reports whether id is a module, a class or its set-up, and a test inside it has run.
func (r *Results) ranInside(id string) bool {
	outer := fixture.ReplaceAllString(id, "")
	for _, prefix := range []string{outer + ".", outer + "[", outer + "("} {
		i, _ := slices.BinarySearch(r.passed(), prefix)
		if i < len(r.passed()) && strings.HasPrefix(r.passed()[i], prefix) {
			return true
		}
		i, _ = slices.BinarySearch(r.failed(), prefix)
		if i < len(r.failed()) && strings.HasPrefix(r.failed()[i], prefix) && !fixture.MatchString(r.failed()[i]) {
			return true
		}
	}
	return false
}

// passedUnderLongerName allows for a log that names a failing test without its file, and a passing one with it.
func (r *Results) passedUnderLongerName(id string) bool {
	return r.cell.Tests.FromLog && slices.ContainsFunc(r.passed(), func(other string) bool { return strings.HasSuffix(other, "."+id) })
}

var dottedVersion = regexp.MustCompile(`\d+(?:\.\d+)+(?:-?(?i:snapshot|rc\d+))?`)

// idHere returns the ID that a test has in this cell. A test may be named after a version, so that
// test_read[spark-3.5.0] is test_read[spark-3.5.1] in the cell that has Spark 3.5.1.
func (r *Results) idHere(test string) string {
	id := TestID(test)
	if r.byTest[id] != nil || r.listsAsPassed(id) {
		return id
	}
	for _, version := range dottedVersion.FindAllString(id, -1) {
		if here, found := r.renamed()[strings.ReplaceAll(id, version, "\x00")]; found {
			return here
		}
	}
	return id
}

func (r *Results) indexVersions() map[string]string {
	own := map[string]bool{}
	for _, value := range r.cell.Values {
		own[value] = true
	}
	index := map[string]string{}
	for _, id := range slices.AppendSeq(slices.Clone(r.passed()), maps.Keys(r.byTest)) {
		for _, version := range dottedVersion.FindAllString(id, -1) {
			if own[version] {
				index[strings.ReplaceAll(id, version, "\x00")] = id
			}
		}
	}
	return index
}
