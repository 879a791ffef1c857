package pipelines

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// A suite is a project of testdata/narrow under a Prober. Each of its tests adds its own word to the file $RAN,
// which shows what ran whatever the runner says, and fails while the file $BROKEN exists.
type suite struct {
	*bench
	prober   *cell.Prober
	ran      string
	broken   string
	failures []record.Failure // of a whole run
}

// prober returns one for the first cell of a matrix.
func (b *bench) prober(matrix string) *cell.Prober {
	b.Helper()
	p, jobs := b.jobs(matrix)
	r, err := p.Open(b.Context(), Cells(jobs), b.options)
	if err != nil {
		b.Fatal(err)
	}
	prober := &cell.Prober{Machine: r.Machine(), Ends: cell.Ends{Good: jobs[0].Cell, Bad: jobs[0].Cell}, Folder: "probes"}
	b.Cleanup(func() {
		prober.Close()
		_ = r.Close()
	})
	return prober
}

func newProject(t *testing.T, name string) *bench {
	b := newBench(t, "host")
	if err := os.CopyFS(b.dir, os.DirFS(filepath.Join("testdata", "narrow", name))); err != nil {
		t.Fatal(err)
	}
	return b
}

// suite takes an example's keys as lines of YAML. The suites of one bench share its caches.
func (b *bench) suite(t *testing.T, keys ...string) *suite {
	t.Helper()
	own := *b
	own.TB = t
	dir := t.TempDir()
	s := &suite{bench: &own, ran: filepath.Join(dir, "ran"), broken: filepath.Join(dir, "broken")}
	s.prober = own.prober(fmt.Sprintf("examples:\n  a:\n    env:\n      RAN: %q\n      BROKEN: %q\n    %s\n",
		s.ran, s.broken, strings.Join(keys, "\n    ")))
	return s
}

// probe returns the cell, and the words of the tests that ran, in order.
func (s *suite) probe(tests ...string) (record.Cell, string) {
	s.Helper()
	if err := os.WriteFile(s.ran, nil, 0o666); err != nil {
		s.Fatal(err)
	}
	c, err := s.prober.Probe(s.Context(), cell.ProbeSpec{Tests: tests})
	if err != nil {
		s.Fatalf("%v\n%s", err, s.lastLog(c.Cell))
	}
	ran, _ := os.ReadFile(s.ran)
	return c.Cell, strings.Join(slices.Sorted(strings.FieldsSeq(string(ran))), " ")
}

func (s *suite) lastLog(c record.Cell) string {
	log := s.log(c)
	log = log[max(0, strings.LastIndex(log, ", attempt ")):]
	return log[max(0, len(log)-8000):]
}

// whileBroken is probe with every test failing.
func (s *suite) whileBroken(tests ...string) (record.Cell, string) {
	s.Helper()
	if err := os.WriteFile(s.broken, nil, 0o666); err != nil {
		s.Fatal(err)
	}
	defer os.Remove(s.broken)
	return s.probe(tests...)
}

// failure returns the failure of a whole run whose test has the shortest name with this text in it.
func (s *suite) failure(text string) *record.Failure {
	s.Helper()
	if s.failures == nil {
		c, _ := s.whileBroken()
		if s.failures = c.AllFailures(); len(s.failures) == 0 || s.failures[0].Test == "" {
			s.Fatalf("no test failed: %+v\n%s", s.failures, s.lastLog(c))
		}
		slices.SortStableFunc(s.failures, func(a, b record.Failure) int { return len(a.Test) - len(b.Test) })
	}
	var names []string
	for i, f := range s.failures {
		if strings.Contains(f.Test, text) {
			return &s.failures[i]
		}
		names = append(names, f.Test)
	}
	s.Fatalf("%q is in none of %q", text, names)
	return nil
}

// runs asks for tests by name. Just the wanted ones must run, and pass.
func (s *suite) runs(want string, tests ...string) record.Cell {
	s.Helper()
	c, ran := s.probe(tests...)
	if ran != want || c.Status != record.Passed {
		s.Errorf("%q: %s after %q, want passed after %q\n%s", tests, c.Status, ran, want, s.lastLog(c))
	}
	return c
}

// shows is runs, after which the cell must show that each test passed.
func (s *suite) shows(want string, tests ...string) record.Cell {
	s.Helper()
	c := s.runs(want, tests...)
	for _, test := range tests {
		if !c.Results().Passed(failureOf(test)) {
			s.Errorf("the cell does not show that %q passed: %+v\n%s", test, c.Tests, s.lastLog(c))
		}
	}
	return c
}

func failureOf(test string) *record.Failure {
	return &record.Failure{Test: test, InTest: true, Stage: record.StageTest}
}

// passes is shows for the failures of a whole run that have these texts in their names.
func (s *suite) passes(want string, texts ...string) record.Cell {
	s.Helper()
	var tests []string
	for _, text := range texts {
		tests = append(tests, s.failure(text).Test)
	}
	return s.shows(want, tests...)
}

// fails is passes while the tests are broken.
func (s *suite) fails(want, text string) {
	s.Helper()
	sought := s.failure(text)
	if c, ran := s.whileBroken(record.TestID(sought.Test)); ran != want || c.Results().Find(sought) < 0 {
		s.Errorf("%q: %q ran, want %q and its failure among %+v\n%s", sought.Test, ran, want, c.Failures, s.lastLog(c))
	}
}

// showsNoPass checks that a cell is no evidence for a test that it left out.
func (s *suite) showsNoPass(c record.Cell, text string) {
	s.Helper()
	if sought := s.failure(text); c.Results().Passed(sought) {
		s.Errorf("the cell says that %q passed, which did not run: %+v\n%s", sought.Test, c.Tests, s.lastLog(c))
	}
}

// lacks asks for a test that is not there. That is no failure, and no evidence.
func (s *suite) lacks(test string) {
	s.Helper()
	c, ran := s.probe(test)
	if ran != "" || c.Status != record.Passed || c.Results().Passed(failureOf(test)) {
		s.Errorf("%q: %s after %q, with %+v\n%s", test, c.Status, ran, c.Tests, s.lastLog(c))
	}
}

// withAndWithout runs a test once with the reports, and once with only the log.
func withAndWithout(t *testing.T, reports string, test func(t *testing.T, reports string)) {
	t.Run("reports", func(t *testing.T) { test(t, "reports: "+reports) })
	t.Run("log", func(t *testing.T) { test(t, "") })
}
