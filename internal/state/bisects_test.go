package state

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/record"
)

func logProbes(t *testing.T, dir Dir, b *Bisect, values ...string) {
	t.Helper()
	if err := dir.SaveBisect("key", b); err != nil {
		t.Fatal(err)
	}
	for _, value := range values {
		b.Result.Builds++
		p := LoggedProbe{Probe: record.Probe{Values: map[string]string{"lib": value}}, Failure: &record.Failure{Cause: value}}
		if err := dir.LogProbe("key", b, p); err != nil {
			t.Fatal(err)
		}
	}
}

func expectStored(t *testing.T, dir Dir, want *Bisect, probes int) {
	t.Helper()
	got, err := dir.Bisect("key")
	if err != nil {
		t.Fatal(err)
	}
	got.Result.Culprits = nil // an empty list in JSON
	if diff := cmp.Diff(want, got); diff != "" || len(got.Result.Trail) != probes {
		t.Errorf("%d probes, want %d\n%s", len(got.Result.Trail), probes, diff)
	}
}

func TestEachLoggedProbeCountsOnce(t *testing.T) {
	dir := Dir(t.TempDir())
	first := &Bisect{}
	logProbes(t, dir, first, "1", "2")
	expectStored(t, dir, first, 2)

	// A kill cuts a line short, and the next process goes on.
	log, _ := os.ReadFile(dir.bisectFile("key", ".jsonl"))
	write(t, dir.bisectFile("key", ".jsonl"), string(log)+"\n"+`{"values":{"li`)
	logProbes(t, dir, first, "3")
	expectStored(t, dir, first, 3)

	// A new bisect with the same key takes none of them.
	second := &Bisect{}
	logProbes(t, dir, second, "4")
	expectStored(t, dir, second, 1)

	// Nor does one that the first release wrote into a shared folder.
	write(t, dir.bisectFile("key", ".json"), `{"format": 1}`)
	expectStored(t, dir, &Bisect{Format: 1}, 0)
}

func TestOldBisectsArePruned(t *testing.T) {
	dir := Dir(t.TempDir())
	logProbes(t, dir, &Bisect{}, "1")
	if _, err := dir.Make(BisectFolder("key")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		age  time.Duration
		left int
	}{{keptBisects - time.Hour, 3}, {keptBisects + time.Hour, 0}} {
		if err := os.Chtimes(dir.bisectFile("key", ".json"), time.Time{}, time.Now().Add(-c.age)); err != nil {
			t.Fatal(err)
		}
		dir.PruneBisects()
		if left, _ := os.ReadDir(dir.Path("bisects")); len(left) != c.left {
			t.Errorf("after %v, %v is left", c.age, left)
		}
	}
}
