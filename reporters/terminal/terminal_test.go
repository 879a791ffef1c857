package terminal

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/reporters/internal/sample"
)

func all(t *testing.T, run *record.Run) string {
	t.Helper()
	t.Setenv("CLICOLOR_FORCE", "")
	var out strings.Builder
	o, failing := Options{StateDir: ".faultline"}, run.Cells[1]
	err := errors.Join(Summary(&out, run, o), Plan(&out, run, o), Bisect(&out, &run.Bisects[0], o),
		Failure(&out, *failing.Failure, o), Findings(&out, failing.Findings, o), Findings(&out, nil, o))
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestReports(t *testing.T) { sample.Golden(t, "night.txt", all(t, sample.Night())) }

func TestTextStaysText(t *testing.T) {
	for _, s := range []string{sample.Unruly, ":\x1b[0m:error::x", "#\x00#[group]", "\u00a0::error::x", "###[[x"} {
		run := sample.Everywhere(s)
		var out strings.Builder
		p := NewProgress(&out)
		for _, kind := range []record.EventKind{record.EventPlanned, record.EventStage, record.EventDone, record.EventNote, record.EventProbe} {
			p.Handle(record.Event{Kind: kind, Cell: &run.Cells[3], Text: s, Total: 1})
		}
		p.Close()
		sample.Inert(t, all(t, run)+out.String()+Safe(s))
	}
}

func TestALargeRunShowsItsWorstRows(t *testing.T) {
	run := sample.Large(1200)
	var out strings.Builder
	if err := Summary(&out, run, Options{}); err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Count(out.String(), "✗ failed"), run.Count()[record.Failed]; got != want || strings.Count(out.String(), "\n") > 100 {
		t.Errorf("%d of %d failures are in:\n%s", got, want, &out)
	}
}

func TestEachOutcome(t *testing.T) {
	jdk := record.Culprit{Axis: "jdk", LastGood: "11", FirstBad: "17"}
	inline := record.Culprit{Axis: "inline", LastGood: "off", FirstBad: "on"}
	probe := func(jdk, inline string, r record.ProbeResult, times int) (trail []record.Probe) {
		for range times {
			trail = append(trail, record.Probe{Values: map[string]string{"jdk": jdk, "inline": inline}, Result: r})
		}
		return trail
	}
	good, bad := probe("11", "off", record.ProbeGood, 1), probe("17", "on", record.ProbeBad, 1)
	var out strings.Builder
	for _, b := range []record.Bisect{
		{Outcome: record.Found, Confidence: 1, Cached: true, Culprits: []record.Culprit{inline}},
		{Outcome: record.Found, Culprits: []record.Culprit{jdk, inline}, Trail: append(append(good, bad...), probe("17", "off", record.ProbeGood, 1)...)},
		{Outcome: record.Found, Culprits: []record.Culprit{{Axis: "scala", LastGood: "2.12.13", FirstBad: "2.12.12", Fix: true}}},
		{Outcome: record.Found, Culprits: []record.Culprit{{Axis: "cudf", LastGood: strings.Repeat("a", 40), FirstBad: strings.Repeat("b", 40)}}},
		{Outcome: record.Range, Unfinished: true, Culprits: []record.Culprit{{Axis: "jdk", LastGood: "11", FirstBad: "17", Candidates: []string{"15", "17"}}}},
		{Outcome: record.Range, Culprits: []record.Culprit{{Axis: "inline", LastGood: "off", FirstBad: "on", Candidates: []string{"on"}}}},
		{Outcome: record.Found, Culprits: []record.Culprit{{Axis: "image", Kind: record.ImageChange, LastGood: "sha256:" + strings.Repeat("a", 64), FirstBad: "sha256:" + strings.Repeat("b", 64)}}},
		{Outcome: record.Skew},
		{Outcome: record.NotReproduced},
		{Outcome: record.BaselineFails, Changes: []record.Change{{Name: "driver", From: "550", To: "580"}}},
		{Outcome: record.BothFlaky, Good: good[0].Values, Bad: bad[0].Values, Trail: append(probe("11", "off", record.ProbeBad, 6), good[0], bad[0])},
	} {
		if err := Bisect(&out, &b, Options{}); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(&out)
	}
	sample.Golden(t, "outcomes.txt", out.String())
}

func BenchmarkPlanOf100000Cells(b *testing.B) {
	run := sample.Plan(100_000)
	for b.Loop() {
		if err := Plan(io.Discard, run, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
