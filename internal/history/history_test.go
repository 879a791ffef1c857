package history

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/record"
)

// night makes run n with a cell for each character: A and B fail in two ways, . passes, ~ is flaky with A's
// failure, ! is an error, - is skipped, and a space is left out.
func night(n int, picture string) *record.Run {
	run := &record.Run{ID: fmt.Sprint(n), Started: time.Date(2030, 1, n, 3, 0, 0, 0, time.UTC)}
	for i, r := range picture {
		status := map[rune]record.Status{'A': record.Failed, 'B': record.Failed, '.': record.Passed, '~': record.Flaky, '!': record.Error, '-': record.Skipped}[r]
		c := record.Cell{ID: fmt.Sprint("c", i), Example: "udf", Status: status, Values: map[string]string{"cccl": "2.5.0"}, Seconds: float64(n)}
		if signature := map[rune]string{'A': "A", '~': "A", 'B': "B", '!': "net"}[r]; signature != "" {
			c.Failure = &record.Failure{Signature: "v1:" + signature}
		}
		if r != ' ' {
			run.Cells = append(run.Cells, c)
		}
	}
	return run
}

// add records a run, gives its cells their past, and returns the history as a later process would read it.
func add(t testing.TB, h *History, run *record.Run) *History {
	t.Helper()
	run.Cells = h.Add(run)
	data, err := json.Marshal(h.Document())
	if err != nil {
		t.Fatal(err)
	}
	stored, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	h.cells = stored.cells
	return h
}

func TestTrendsAndEpisodes(t *testing.T) {
	// Each want is the trend and Since of the first cell on the last night.
	for nights, want := range map[string]string{
		".|.":                   "",
		"A":                     "new 1",
		".|A|A":                 "ongoing 2",
		".|A|A|.":               "fixed",
		".|A|A|.|A":             "back 5",
		"A|B":                   "new 2",
		"A|B|A":                 "back 3",
		"A|!|-|A":               "ongoing 1",
		"A|!":                   "",
		"A|!|.":                 "fixed",
		"!|.":                   "",
		".|~":                   "flaky 2",
		"~|.":                   "",
		"~|.|A":                 "flaky 3",
		"A|.|A|.|A":             "flaky 5",
		".A|AA":                 "new 1",  // joins the episode
		"AA|.A|AA":              "back 1", // never fixed everywhere
		"AA|..|AA":              "back 3",
		"AA|.|A":                "back 3", // the second cell has left the matrix
		" A|A":                  "new 1",
		"AA|A.|A |A":            "ongoing 1",
		"A" + many("|.") + "|A": "back 52",
		"A" + many("|!") + "|A": "ongoing 1",
	} {
		h := New()
		var run *record.Run
		for n, picture := range strings.Split(nights, "|") {
			run = night(n+1, picture)
			run.Cells = h.Add(run)
		}
		if p := run.Cells[0].Past; strings.TrimSpace(string(p.Trend)+" "+p.Since) != want {
			t.Errorf("%s: got %s %s, want %s", nights, p.Trend, p.Since, want)
		}
	}
}

func many(s string) string { return strings.Repeat(s, 50) }

func TestLastGreenHoldsWhileLatestMoves(t *testing.T) {
	h := New()
	green, red := night(1, "."), night(3, "A")
	green.Cells[0].Env = &record.Env{Digest: "sha256:1", Packages: map[string][]string{"cell": {"gxx=13.1=a"}}}
	red.Cells[0].Env = &record.Env{Digest: "sha256:1", Packages: map[string][]string{"cell": {"gxx=13.2=a"}}}
	red.Cells[0].Values["cccl"] = "2.8.5"
	for _, run := range []*record.Run{green, night(2, "~"), red, night(4, "!")} {
		add(t, h, run)
	}
	want := &record.Past{
		Trend: record.TrendNew, Since: "2", LastGreen: "1", Recent: []record.Status{record.Passed, record.Flaky},
		Changes: []record.Change{{Name: "cccl", From: "2.5.0", To: "2.8.5"}, {Name: "conda:gxx", Kind: record.PackageChange, From: "13.1=a", To: "13.2=a"}},
	}
	got, _ := h.LastGreen("c0")
	green.Cells[0].Run = "1"
	if diff := cmp.Diff(want, h.Latest()[0].Past) + cmp.Diff(green.Cells[0], got); diff != "" {
		t.Error(diff)
	}

	held := night(5, ".")
	held.LastGreen = true
	if last, _ := add(t, h, held).Last("c0"); last.Status != record.Failed || held.Cells[0].Past.Trend != "" {
		t.Error("a pass on the last green versions counted as a fix")
	}
}

func TestAResultCountsOnce(t *testing.T) {
	h := New()
	add(t, h, night(1, "..."))
	first := night(2, "A.!")
	add(t, h, first)

	merged, resumed := night(2, "A.!"), night(2, "A..")
	merged.ID, resumed.ID, resumed.Started = "merged", "resumed", resumed.Started.Add(time.Hour)
	for i := range merged.Cells {
		merged.Cells[i].Run, resumed.Cells[i].Resumed = "2", i < 2
	}
	for _, again := range []*record.Run{night(2, "A.!"), merged, resumed, night(2, "!.!")} {
		add(t, h, again)
		if len(h.cells["c0"].Timeline) != 2 || len(h.cells["c1"].Timeline) != 2 {
			t.Fatalf("run %s: %+v", again.ID, h.cells["c0"].Timeline)
		}
		if diff := cmp.Diff(first.Cells[1].Past, again.Cells[1].Past) + cmp.Diff(first.Cells[0].Past, h.cells["c0"].Latest.Cell.Past); diff != "" {
			t.Errorf("run %s: %s", again.ID, diff)
		}
	}
}

func TestAnOlderRunDoesNotBecomeTheLatest(t *testing.T) {
	h := New()
	add(t, h, night(3, "A"))
	add(t, h, night(2, "."))
	last, _ := h.Last("c0")
	if green, _ := h.LastGreen("c0"); last.Run != "3" || green.Run != "2" {
		t.Errorf("latest %q, green %q", last.Run, green.Run)
	}
}

func TestAnEpisodeOutlivesItsSignatureScheme(t *testing.T) {
	h, next := New(), night(2, "AA")
	add(t, h, night(1, "A."))
	for i := range next.Cells {
		next.Cells[i].Failure = &record.Failure{Signature: "v2:A", Aliases: []string{"v1:A"}}
	}
	add(t, h, next)
	if a, b := next.Cells[0].Past, next.Cells[1].Past; a.Trend != record.TrendOngoing || a.Since != "1" || b.Since != "1" {
		t.Errorf("%+v, %+v", a, b)
	}
}

func TestDuration(t *testing.T) {
	h := New()
	for n, picture := range []string{"..", ". ", "A ", "! "} {
		add(t, h, night(n+1, picture))
	}
	own, _, _ := h.Duration("c1", "udf")
	usual, _, _ := h.Duration("new", "udf")
	if _, _, known := h.Duration("new", "other"); own != 1 || usual != 2 || known {
		t.Errorf("own %v, the example's %v, another's known: %v", own, usual, known)
	}
}

func TestGrowthIsBounded(t *testing.T) {
	h := New()
	h.Add(night(1, " ."))
	for n := 2; n < 500; n++ {
		run := night(n, "A")
		run.Cells[0].Failure.Signature = fmt.Sprint(n)
		h.Add(run)
	}
	if n := len(h.cells["c0"].Timeline); len(h.cells) != 1 || n > keptRuns+keptSignatures {
		t.Errorf("%d cells, one with %d results", len(h.cells), n)
	}
	h.Add(night(500, strings.Repeat(".", keptCells+5)+"A"))
	if len(h.cells) != keptCells || h.cells[fmt.Sprint("c", keptCells+5)] == nil {
		t.Errorf("%d cells, or the failure is forgotten", len(h.cells))
	}
}

func TestAddLeavesTheRunAlone(t *testing.T) {
	h := New()
	h.Add(night(1, "A."))
	run := night(2, ".A")
	cells := h.Add(run)
	if diff := cmp.Diff(night(2, ".A"), run); diff != "" || cells[0].Past.Trend != record.TrendFixed {
		t.Errorf("the first cell's past is %+v, and the run changed so: %s", cells[0].Past, diff)
	}
}
