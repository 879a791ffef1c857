package conclude

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/record"
	"faultline/internal/search"
)

var (
	goodEnd = map[string]string{"lib": "1"}
	badEnd  = map[string]string{"lib": "4"}
	passed  = record.Probe{Values: goodEnd, Result: record.ProbeGood}
)

func edit(action record.Action, axis string) *record.Edit {
	return &record.Edit{Action: action, Terms: []record.Term{{Axis: axis}}}
}

// move returns a pinpointed change with a remedy, after change has had its say.
func move(change func(*Move)) []Move {
	m := Move{Exact: true, Between: []string{"3"}, Edit: edit(record.Exclude, "lib")}
	m.Culprit = record.Culprit{Axis: "lib", LastGood: "2", FirstBad: "3"}
	change(&m)
	return []Move{m}
}

func TestDraw(t *testing.T) {
	found := search.Result{Outcome: record.Found, Confidence: 0.99, Mended: true}
	stopped := func(err error) search.Result { return search.Result{Outcome: record.Range, Stopped: err} }
	exact := move(func(*Move) {})
	wide := move(func(m *Move) { m.Exact, m.Between = false, []string{"3", "4"} })
	type summary struct {
		Outcome                        record.Outcome
		Culprits                       int
		Unfinished, HasRemedy, IsError bool
	}
	for _, c := range []struct {
		name     string
		findings Findings
		last     record.Probe
		want     summary
		note     string
	}{
		{"found", Findings{Search: found, Moves: exact}, passed, summary{Outcome: record.Found, Culprits: 1, HasRemedy: true}, ""},
		{
			"a list that may lack releases",
			Findings{Search: found, Moves: move(func(m *Move) { m.Unlisted = errors.New("down") })},
			passed, summary{Outcome: record.Range, Culprits: 1, Unfinished: true}, "there may be more releases of lib",
		},
		{
			"a release whose commits could not be fetched",
			Findings{Search: found, Moves: move(func(m *Move) { m.GaveUp, m.Retry = "no clone", true })},
			passed, summary{Outcome: record.Found, Culprits: 1, HasRemedy: true}, "stopped at the release: no clone",
		},
		{
			"skew gets no remedy",
			Findings{Search: found, Moves: move(func(m *Move) { m.Skew = true })},
			passed, summary{Outcome: record.Skew, Culprits: 1}, "",
		},
		{
			"out of budget",
			Findings{Search: stopped(search.ErrBudget), Moves: wide},
			passed, summary{Outcome: record.Range, Culprits: 1, Unfinished: true}, "budget",
		},
		{
			"interrupted",
			Findings{Search: stopped(context.Canceled), Moves: wide},
			passed, summary{Outcome: record.Range, Culprits: 1, Unfinished: true, IsError: true}, "interrupted",
		},
		{
			"nothing passes",
			Findings{Search: stopped(nil), Moves: wide, Baseline: &record.Cell{}},
			record.Probe{Values: goodEnd, Result: record.ProbeUntestable},
			summary{Outcome: record.BaselineFails}, "nothing that could be tested passes",
		},
		{
			"the bad end fails otherwise",
			Findings{Search: stopped(search.ErrBadEnd)},
			record.Probe{Values: badEnd, Result: record.ProbeUntestable, Stage: record.StageBuild},
			summary{Outcome: record.NotReproduced}, "fails in another way",
		},
		{
			"the bad end cannot run here",
			Findings{Search: stopped(search.ErrBadEnd)},
			record.Probe{Values: badEnd, Result: record.ProbeUntestable, Reason: "no GPU"},
			summary{Outcome: record.Range, Unfinished: true, IsError: true}, "no GPU",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			b, err := Draw(record.Bisect{Good: goodEnd, Bad: badEnd, Trail: []record.Probe{c.last}}, c.findings)
			got := summary{b.Outcome, len(b.Culprits), b.Unfinished, b.Edit != nil, err != nil}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
			if notes := strings.Join(b.Notes, "\n"); !strings.Contains(notes, c.note) {
				t.Errorf("the notes are %q", notes)
			}
		})
	}
}

func TestConfidenceIsNeverRoundedUp(t *testing.T) {
	for exact, want := range map[float64]float64{0.99: 0.99, 0.9899996: 0.989999, 1: 0.999999} {
		got, _ := Draw(record.Bisect{}, Findings{Search: search.Result{Outcome: record.Found, Confidence: exact}})
		if got.Confidence != want {
			t.Errorf("%v is stated as %v", exact, got.Confidence)
		}
	}
}

func TestRemedyOfSeveralMoves(t *testing.T) {
	excludeA := Move{Edit: edit(record.Exclude, "a")}
	excludeB := Move{Edit: edit(record.Exclude, "b")}
	pinB := Move{Edit: edit(record.PinValues, "b")}
	tiedA := Move{Edit: excludeA.Edit, Tied: true}
	for _, c := range []struct {
		moves []Move
		want  *record.Edit
	}{
		{[]Move{excludeA, excludeB}, &record.Edit{Action: record.Exclude, Terms: []record.Term{{Axis: "a"}, {Axis: "b"}}}},
		{[]Move{excludeA, pinB}, pinB.Edit},
		{[]Move{tiedA, pinB}, nil},
		{[]Move{excludeA, {}}, nil},
	} {
		if diff := cmp.Diff(c.want, remedy(c.moves)); diff != "" {
			t.Error(diff)
		}
	}
}
