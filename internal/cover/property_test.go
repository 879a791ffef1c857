package cover

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func drawClause(t *rapid.T, m Model) Clause {
	var c Clause
	for range rapid.IntRange(1, 3).Draw(t, "terms") {
		axis := rapid.IntRange(0, len(m.Sizes)-1).Draw(t, "axis")
		c = append(c, Term{axis, rapid.SliceOfN(rapid.Bool(), m.Sizes[axis], m.Sizes[axis]).Draw(t, "values")})
	}
	return c
}

func drawModel(t *rapid.T) Model {
	m := Model{Sizes: rapid.SliceOfN(rapid.IntRange(1, 4), 1, 5).Draw(t, "sizes")}
	for range rapid.IntRange(0, 6).Draw(t, "clauses") {
		m.Forbidden = append(m.Forbidden, drawClause(t, m))
	}
	for range rapid.IntRange(0, 2).Draw(t, "seeds") {
		var seed []int
		for _, size := range m.Sizes {
			seed = append(seed, rapid.IntRange(0, size).Draw(t, "seed"))
			if seed[len(seed)-1] == size {
				seed[len(seed)-1] = -1
			}
		}
		m.Seeds = append(m.Seeds, seed)
	}
	return m
}

func drawRequired(t *rapid.T, m Model) [][]int {
	if rows := validRows(m); len(rows) > 0 {
		return rapid.SliceOfN(rapid.SampledFrom(rows), 0, 2).Draw(t, "required")
	}
	return nil
}

func drawBudget(t *rapid.T) int { return rapid.SampledFrom([]int{0, 0, 2, 3, 7}).Draw(t, "budget") }

func TestAnyModelIsCovered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		m.Required = drawRequired(t, m)
		strength, budget := rapid.IntRange(1, 4).Draw(t, "strength"), drawBudget(t)
		verify(t, m, strength, budget, solve(t, m, strength, budget))
	})
}

func TestAnyRepairCoversAndKeeps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		strength, budget := rapid.IntRange(1, 4).Draw(t, "strength"), drawBudget(t)
		before := solve(t, m, strength, budget)
		m.Forbidden = append(m.Forbidden[len(m.Forbidden)/2:], drawClause(t, m))
		m.Required = drawRequired(t, m)
		after, err := Solve(m, strength, budget, before.Rows)
		if err != nil {
			t.Fatal(err)
		}
		verify(t, m, strength, budget, after)
		for _, row := range before.Rows {
			if allowed(m, row) && !contains(after.Rows, row) && (budget == 0 || len(m.Required) == 0) {
				t.Fatalf("valid row %v was not kept", row)
			}
		}
	})
}

func TestAnyMendIsSmallest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		valid := validRows(m)
		if len(valid) == 0 {
			return
		}
		row := rapid.SampledFrom(validRows(Model{Sizes: m.Sizes})).Draw(t, "row")
		s := newSolver(m)
		mended := (&plan{table: newTable(s, 1), solver: s}).mend(row)
		nearest := slices.MinFunc(valid, func(a, b []int) int { return differences(a, row) - differences(b, row) })
		if !allowed(m, mended) || differences(mended, row) != differences(nearest, row) {
			t.Fatalf("%v became %v, but %v is the nearest valid row", row, mended, nearest)
		}
	})
}

func TestAnyExtremeIsFirst(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		var order [][]int
		for _, size := range m.Sizes {
			order = append(order, rapid.Permutation([]int{0, 1, 2, 3}[:size]).Draw(t, "order"))
		}
		ranks := func(row []int) (out []int) {
			for axis, value := range row {
				out = append(out, slices.Index(order[axis], value))
			}
			return out
		}
		var want []int
		if valid := validRows(m); len(valid) > 0 {
			want = slices.MinFunc(valid, func(a, b []int) int { return slices.Compare(ranks(a), ranks(b)) })
		}
		if got, ok := Extreme(m, order); ok != (want != nil) || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, ok, want)
		}
	})
}

func differences(a, b []int) int {
	n := 0
	for i := range a {
		if a[i] != b[i] {
			n++
		}
	}
	return n
}
