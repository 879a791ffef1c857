package state

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/record"
)

// packageNight has cells of 500 packages, of which no two cells have the same. Of 1,000 names, each has four release
// lines. After the first night every cell fails, and each night a tenth of the packages have a new release.
func packageNight(n, cells int) *record.Run {
	started := time.Date(2030, 1, 1+n, 3, 0, 0, 0, time.UTC)
	run := &record.Run{ID: NewID(started), Started: started}
	for i := range cells {
		choices := rand.New(rand.NewPCG(uint64(i), 0))
		c := record.Cell{ID: fmt.Sprint("cell", i), Example: "job", Status: record.Passed, Attempts: 1, Env: &record.Env{Engine: "host"}}
		for j := range 500 {
			c.Env.Resolved = append(c.Env.Resolved, record.Package{
				Name:    fmt.Sprintf("maven:org.example.group%03d:artifact-%d", j, choices.IntN(2)),
				Version: fmt.Sprintf("%d.%d.0", choices.IntN(4), (n+j%10)/10),
				Step:    "build",
				Via:     fmt.Sprintf("maven:org.example.group%03d:artifact-0", j/10),
				From:    []string{"https://repository.example.com/maven"},
			})
		}
		if n > 0 {
			c.Status = record.Failed
			c.SetFailures([]record.Failure{{Kind: record.Unknown, Cause: "it broke", Signature: "v2:a", Stage: record.StageTest}})
		}
		run.Cells = append(run.Cells, c)
	}
	return run
}

func TestTheHistoryKeepsPackagesAndTheirChanges(t *testing.T) {
	dir := Dir(t.TempDir())
	var nights [][]record.Cell
	for n := range 3 {
		_, cells, err := dir.AddToHistory(packageNight(n, 5))
		if err != nil {
			t.Fatal(err)
		}
		nights = append(nights, cells)
	}
	h, err := dir.History()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range nights[2] {
		green, _ := h.LastGreen(want.ID)
		last, _ := h.Last(want.ID)
		if diff := cmp.Diff(nights[0][i].Env, green.Env) + cmp.Diff(want.Env, last.Env) + cmp.Diff(want.Past, last.Past); diff != "" {
			t.Error(diff)
		}
		if len(last.Past.Changes) != 100 {
			t.Errorf("%d packages have moved, want 100", len(last.Past.Changes))
		}
	}
}

// BenchmarkHistoryOfPackages adds a third red night to the history of 2,000 such cells.
func BenchmarkHistoryOfPackages(b *testing.B) {
	dir := Dir(b.TempDir())
	add := func(run *record.Run) {
		if _, _, err := dir.AddToHistory(run); err != nil {
			b.Fatal(err)
		}
	}
	for n := range 3 {
		add(packageNight(n, 2000))
	}
	tonight := packageNight(3, 2000)
	for b.Loop() {
		add(tonight)
	}
	if info, err := os.Stat(dir.Path(historyFile)); err == nil {
		b.ReportMetric(float64(info.Size())/1e6, "MB-stored")
	}
}
