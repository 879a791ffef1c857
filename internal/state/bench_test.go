package state

import (
	"fmt"
	"os"
	"testing"
	"time"

	"faultline/internal/history"
	"faultline/internal/record"
)

// largeNight has 2,000 cells of 20 examples, with 1,000 tests each. Every example gains a test a week, and in one
// cell of ten three tests fail, other ones each month.
func largeNight(n int) *record.Run {
	started := time.Date(2030, 1, 1+n, 3, 0, 0, 0, time.UTC)
	run := &record.Run{ID: NewID(started), Started: started}
	for example := range 20 {
		names := make([]string, 1000+n/7)
		for i := range names {
			names[i] = fmt.Sprintf("org.wren.example%d.Suite%d.reads%x", example, i/20, i*2654435761%(1<<24))
		}
		all := record.PackTests(names)
		broken := names[n/30*3:][:3]
		others := record.PackTests(append(names[:n/30*3:n/30*3], names[n/30*3+3:]...))
		for i := range 100 {
			c := record.Cell{
				ID: fmt.Sprintf("example%d-%d", example, i), Example: fmt.Sprint("example", example), Status: record.Passed,
				Values: map[string]string{"jdk": fmt.Sprint(i % 4), "spark": fmt.Sprint("3.", i/4)}, Seconds: 61.5, Attempts: 1,
				Tests: &record.Tests{Run: len(names), Stage: record.StageTest, Passed: all}, Env: &record.Env{Engine: "host"},
			}
			if i%10 == 0 {
				c.Status = record.Failed
				c.Tests.Failed = len(broken)
				c.Tests.Passed = others
				var failures []record.Failure
				for _, test := range broken {
					failures = append(failures, record.Failure{
						Kind: record.TestFailure, Cause: "expected 1 but was 2", Signature: "v2:" + test, Test: test, InTest: true, Stage: record.StageTest,
					})
				}
				c.SetFailures(failures)
			}
			run.Cells = append(run.Cells, c)
		}
	}
	return run
}

// BenchmarkAYearOfHistory does what a run does with the history: it reads it to plan, and then adds itself.
func BenchmarkAYearOfHistory(b *testing.B) {
	const year = 360 // the next night, other tests begin to fail
	h := history.New()
	for n := range year {
		h.Add(largeNight(n))
	}
	dir := Dir(b.TempDir())
	tonight := largeNight(year)
	for b.Loop() {
		b.StopTimer()
		if err := WriteJSON(dir.Path(historyFile), h.Document()); err != nil {
			b.Fatal(err)
		}
		b.StartTimer()
		if _, err := dir.History(); err != nil {
			b.Fatal(err)
		}
		_, cells, err := dir.AddToHistory(tonight)
		if err != nil || cells[0].Past.Trend != record.TrendNew {
			b.Fatal(cells[0].Past, err)
		}
	}
	if info, err := os.Stat(dir.Path(historyFile)); err == nil {
		b.ReportMetric(float64(info.Size())/1e6, "MB-stored")
	}
}
