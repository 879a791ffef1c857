package bisect

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"

	"faultline/internal/conclude"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

// counter is a kind of suspect that the product does not have: the numbers from 0. Inside each of its
// steps another counter may move.
type counter struct {
	name   string
	size   int // 10 if zero
	inside *counter
	broken error // of Refine
}

func (c *counter) Names() []string { return []string{c.name} }

func (c *counter) Steps() (steps []suspect.Step) {
	for n := range cmp.Or(c.size, 10) {
		steps = append(steps, suspect.Step{c.name: strconv.Itoa(n)})
	}
	return steps
}

func (c *counter) Apply(suspect.Step, *cell.ProbeSpec) {}

func (c *counter) Moves(_ context.Context, in suspect.Interval) []conclude.Move {
	culprit := record.Culprit{Axis: c.name, LastGood: in.Good[c.name], FirstBad: in.Bad[c.name]}
	return []conclude.Move{{Culprit: culprit, Exact: in.Exact, Between: []string{culprit.FirstBad}}}
}

func (c *counter) Refines(record.Culprit) bool { return c.inside != nil }

func (c *counter) Refine(context.Context, conclude.Move) ([]suspect.Suspect, error) {
	return []suspect.Suspect{c.inside}, c.broken
}

func (c *counter) Remedy(record.Culprit) *record.Edit { return nil }

// fakeProber fails each probe in which every counter that it has is at its threshold or above.
type fakeProber struct {
	thresholds map[string]string
	down       error
	probes     int
}

func (f *fakeProber) Probe(_ context.Context, spec cell.ProbeSpec) (cell.Probed, error) {
	f.probes++
	for name, threshold := range f.thresholds {
		if value, moves := spec.Values[name]; moves && value < threshold {
			return cell.Probed{Cell: record.Cell{Status: record.Passed}, Builds: 1}, f.down
		}
	}
	failure := &record.Failure{Signature: "v1:a", Stage: record.StageTest}
	return cell.Probed{Cell: record.Cell{Status: record.Failed, Failure: failure}, Builds: 1}, f.down
}

func setOf(t *testing.T, suspects ...suspect.Suspect) *suspect.Set {
	t.Helper()
	file, err := matrix.Parse("matrix.yaml", []byte("version: 1\nexamples: {a: {test: 'true', timeout: 1h}}"))
	if err != nil {
		t.Fatal(err)
	}
	end := matrix.Cell{Example: file.Examples[0]}
	set := &suspect.Set{Ends: cell.Ends{Good: end, Bad: end}}
	for _, s := range suspects {
		set.Add(s)
	}
	return set
}

// drive goes on with the one bisect in dir, or begins it.
func drive(t *testing.T, dir state.Dir, prober prober, budget int, suspects ...suspect.Suspect) (search.Result, []suspect.Blame) {
	t.Helper()
	set := setOf(t, suspects...)
	log := &probeLog{dir: dir, key: "key"}
	if log.Bisect, _ = dir.Bisect(log.key); log.Bisect == nil {
		log.Bisect = &state.Bisect{}
		log.save()
	}
	d := newDriver(set, prober, log, Options{MaxProbes: budget})
	found, blamed, err := d.find(t.Context(), set, 0.99)
	if err := errors.Join(err, log.failure()); err != nil {
		t.Fatal(err)
	}
	return found, blamed
}

func expectBlame(t *testing.T, blamed []suspect.Blame, want ...string) {
	t.Helper()
	var got []string
	for _, b := range blamed {
		got = append(got, b.Axis+"="+b.FirstBad)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("blamed %v, want %v", got, want)
	}
}

func TestDriverRefinesAsDeepAsSuspectsLead(t *testing.T) {
	release := &counter{name: "release", inside: &counter{name: "pin", inside: &counter{name: "commit"}}}
	prober := &fakeProber{thresholds: map[string]string{"release": "4", "pin": "7", "commit": "2"}}
	found, blamed := drive(t, state.Dir(t.TempDir()), prober, 200, &counter{name: "bystander"}, release)
	expectBlame(t, blamed, "commit=2")
	if found.Outcome != record.Found || found.Confidence < 0.99 {
		t.Errorf("the search says %+v", found)
	}
	if held := blamed[0].Passing.Values; held["release"] != "4" || held["pin"] != "7" {
		t.Errorf("the innermost search ran with %v", held)
	}
}

func TestDriverKeepsAChangeThatCannotBeRefined(t *testing.T) {
	release := &counter{name: "release", inside: &counter{name: "commit"}, broken: errors.New("no clone")}
	_, blamed := drive(t, state.Dir(t.TempDir()), &fakeProber{thresholds: map[string]string{"release": "4"}}, 200, release)
	expectBlame(t, blamed, "release=4")
	if b := blamed[0]; b.GaveUp != "no clone" || !b.Retry {
		t.Errorf("the change is %+v", b.Move)
	}
}

// The bisect is saved only before its first probe, as if each process were killed.
func TestDriverGoesOnFromItsLog(t *testing.T) {
	thresholds := map[string]string{"release": "4", "commit": "2"}
	release := &counter{name: "release", inside: &counter{name: "commit"}}
	whole := &fakeProber{thresholds: thresholds}
	drive(t, state.Dir(t.TempDir()), whole, 200, release)

	dir := state.Dir(t.TempDir())
	pieces := &fakeProber{thresholds: thresholds}
	var blamed []suspect.Blame
	for range whole.probes {
		_, blamed = drive(t, dir, pieces, 2, release)
	}
	expectBlame(t, blamed, "commit=2")
	if pieces.probes != whole.probes {
		t.Errorf("in pieces it took %d probes, and in one go %d", pieces.probes, whole.probes)
	}
}

func TestDriverLogsNoProbeThatTheInfrastructureFailed(t *testing.T) {
	dir := state.Dir(t.TempDir())
	down := errors.New("the engine is gone")
	found, _ := drive(t, dir, &fakeProber{down: down}, 200, &counter{name: "release"})
	stored, _ := dir.Bisect("key")
	if !errors.Is(found.Stopped, down) || len(stored.Result.Trail) > 0 {
		t.Errorf("the search says %+v, and stored %+v", found, stored.Result.Trail)
	}
}
