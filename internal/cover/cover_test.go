package cover

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func solve(t fataler, m Model, strength, maxRows int) Result {
	t.Helper()
	r, err := Solve(m, strength, maxRows, nil)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return r
}

func TestTargets(t *testing.T) {
	for _, target := range targets {
		t.Run(target.name, func(t *testing.T) {
			r := solve(t, target.model, target.strength, 0)
			verify(t, target.model, target.strength, 0, r)
			if len(r.Rows) > target.rows {
				t.Errorf("%d rows, want at most %d", len(r.Rows), target.rows)
			}
		})
	}
}

func BenchmarkTargets(b *testing.B) {
	for _, target := range targets {
		b.Run(target.name, func(b *testing.B) {
			var r Result
			for b.Loop() {
				r = solve(b, target.model, target.strength, 0)
			}
			verify(b, target.model, target.strength, 0, r)
			if len(r.Rows) > target.rows {
				b.Errorf("%d rows, want at most %d", len(r.Rows), target.rows)
			}
			b.ReportMetric(float64(len(r.Rows)), "cells")
		})
	}
}

// A change to the search that moves this digest changes every user's plan, and so their history.
func TestPlanIsTheSameEverywhere(t *testing.T) {
	digest := sha256.Sum256(fmt.Append(nil, solve(t, typical(), 2, 0).Rows))
	if got, want := fmt.Sprintf("%x", digest[:8]), "81806e24b25c3a2e"; got != want {
		t.Errorf("digest %s, want %s", got, want)
	}
}

func TestEveryValidRow(t *testing.T) {
	r := solve(t, typical(), 6, 0)
	if len(r.Rows) != 1496 || !reflect.DeepEqual(r.Rows, validRows(typical())) {
		t.Errorf("got %d rows, want the 1,496 valid ones", len(r.Rows))
	}
}

func TestImpliedConstraintsAreNotCounted(t *testing.T) {
	m := Model{Sizes: axes(2, 3)} // a=0 needs b=1, which needs c=1: nothing says that a=0 rules out c=0
	m.forbid(m.is(0, 0), m.is(1, 0))
	m.forbid(m.is(1, 1), m.is(2, 0))
	if r := solve(t, m, 2, 0); r.Total != 9 || r.Covered != 9 {
		t.Errorf("covered %d of %d pairs, want 9 of 9", r.Covered, r.Total)
	}
}

func TestDegenerateModels(t *testing.T) {
	for name, c := range map[string]struct {
		model Model
		want  Result
	}{
		"no axes":      {Model{}, Result{Rows: [][]int{{}}, Covered: 1, Total: 1}},
		"empty axis":   {Model{Sizes: []int{2, 0, 2}}, Result{}},
		"empty clause": {Model{Sizes: axes(2, 3), Forbidden: []Clause{{}}}, Result{}},
	} {
		if got := solve(t, c.model, 2, 0); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestSeedsSaveRows(t *testing.T) {
	m := Model{Sizes: axes(3, 4)}
	m.Seeds = solve(t, m, 2, 0).Rows[:5]
	if r := solve(t, m, 2, 0); len(r.Rows) != 4 {
		t.Errorf("%d rows beside 5 of a plan of 9, want 4", len(r.Rows))
	}
}

func TestBudget(t *testing.T) {
	m := typical()
	full := solve(t, m, 2, 0)
	if r := solve(t, m, 2, len(full.Rows)); !reflect.DeepEqual(r, full) {
		t.Error("a budget that is enough changed the plan")
	}
	covered := 0
	for _, budget := range []int{1, 5, 10, 20, len(full.Rows) - 1} {
		r := solve(t, m, 2, budget)
		verify(t, m, 2, budget, r)
		if r.Covered <= covered {
			t.Errorf("%d rows cover only %d pairs", budget, r.Covered)
		}
		covered = r.Covered
	}
	if r := solve(t, Model{Sizes: axes(3, 4)}, 2, 7); r.Covered != 7*6 {
		t.Errorf("7 rows of 3^4 cover %d pairs, but need share none of their 6 each", r.Covered)
	}
}

func TestBudgetSpreadsOverAHugeProduct(t *testing.T) {
	m := Model{Sizes: axes(2, 64)}
	r := solve(t, m, 64, 12)
	if len(r.Rows) != 12 || r.Covered != 12 || r.Total != math.MaxInt {
		t.Errorf("%d rows cover %d of %d", len(r.Rows), r.Covered, r.Total)
	}
	if got, want := len(held(r.Rows, 2)), len(wanted(m, 2)); got != want {
		t.Errorf("the rows hold %d of %d pairs", got, want)
	}
}

func TestFewValidRowsInAHugeProduct(t *testing.T) {
	m := Model{Sizes: axes(70, 12)} // all axes must agree
	for axis := range 11 {
		for value := range 70 {
			other := m.is(axis+1, value)
			for i := range other.Values {
				other.Values[i] = !other.Values[i]
			}
			m.forbid(m.is(axis, value), other)
		}
	}
	for _, strength := range []int{1, 2, 12} {
		if r := solve(t, m, strength, 0); len(r.Rows) != 70 || r.Covered != r.Total {
			t.Errorf("strength %d: %d rows cover %d of %d, want 70", strength, len(r.Rows), r.Covered, r.Total)
		}
	}
}

func TestRepairTouchesOnlyWhatItMust(t *testing.T) {
	m := typical()
	before := solve(t, m, 2, 0)
	if same, err := Solve(m, 2, 0, before.Rows); err != nil || !reflect.DeepEqual(same, before) {
		t.Errorf("repairing a sound plan changed it (error: %v)", err)
	}
	m.forbid(m.is(spark, 4), m.is(jdk, 2)) // the newest Spark drops JDK 17
	after, err := Solve(m, 2, 0, before.Rows)
	if err != nil {
		t.Fatal(err)
	}
	verify(t, m, 2, 0, after)
	broken := slices.DeleteFunc(slices.Clone(before.Rows), func(row []int) bool { return allowed(m, row) })
	fresh := slices.DeleteFunc(after.Rows, func(row []int) bool { return contains(before.Rows, row) })
	if len(broken) == 0 || len(fresh) > 2*len(broken) {
		t.Errorf("%d new rows for %d broken ones", len(fresh), len(broken))
	}
}

func TestRefusals(t *testing.T) {
	forbidden := typical()
	forbidden.Required = [][]int{{4, 0, 0, 0, 0, 0}}
	for _, c := range []struct {
		model            Model
		strength, budget int
		want             string
	}{
		{Model{Sizes: axes(10, 100)}, 100, 0, "1,000,000 cells"},
		{Model{Sizes: axes(10, 7)}, 7, 2_000_000, "1,000,000 cells"},
		{Model{Sizes: []int{1001, 1000, 2}}, 2, 0, "1,000,000 cells"},
		{Model{Sizes: axes(10, 100)}, 50, 0, "500 MB"},
		{Model{Sizes: axes(1, 100)}, 50, 0, "500 MB"},
		{Model{Sizes: axes(10, 6, 1, 100)}, 106, 0, "500 MB"},
		{Model{Sizes: []int{math.MaxInt, 2}}, 1, 0, "500 MB"},
		{typical(), 0, 0, "at least 1"},
		{typical(), 2, -1, "negative"},
		{forbidden, 2, 0, "is forbidden"},
		{Model{Sizes: []int{2}, Required: [][]int{{0}, {1}}}, 1, 1, "2 cells are required"},
		{Model{Sizes: []int{2}, Seeds: [][]int{{2}}}, 1, 0, "no value 2"},
		{Model{Sizes: []int{2}, Seeds: [][]int{{}}}, 1, 0, "does not have 1 values"},
		{Model{Sizes: []int{2}, Forbidden: []Clause{{{Axis: 1}}}}, 1, 0, "names axis 1"},
		{Model{Sizes: []int{2}, Forbidden: []Clause{{{Axis: 0}}}}, 1, 0, "lists 0 values"},
	} {
		if _, err := Solve(c.model, c.strength, c.budget, nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("sizes %v, strength %d: got %v, want %q", c.model.Sizes, c.strength, err, c.want)
		}
	}
}

func TestIntractableConstraintsAreRefused(t *testing.T) {
	m := Model{Sizes: axes(19, 20)} // 20 pigeons in 19 holes
	for a := range m.Sizes {
		for b := range a {
			for hole := range 19 {
				m.forbid(m.is(a, hole), m.is(b, hole))
			}
		}
	}
	if _, err := Solve(m, 2, 0, nil); !errors.Is(err, errHard) {
		t.Errorf("got %v, want %v", err, errHard)
	}
}
