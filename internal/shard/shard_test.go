package shard

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestPack(t *testing.T) {
	repeat := func(n int, items ...Item) []Item { return slices.Repeat(items, n) }
	for name, tc := range map[string]struct {
		items []Item
		n     int
		want  []int
	}{
		"no cells":                  {nil, 4, []int{}},
		"toolchains stay together":  {repeat(3, Item{Toolchain: "a"}, Item{Toolchain: "b"}), 2, []int{1, 2, 1, 2, 1, 2}},
		"a large toolchain is cut":  {repeat(6, Item{}), 3, []int{1, 1, 2, 2, 3, 3}},
		"a long cell stands alone":  {append(repeat(3, Item{Seconds: 10}), Item{Seconds: 30}), 2, []int{2, 2, 2, 1}},
		"shards go to the work":     {repeat(2, Item{Label: "cpu", Seconds: 1}, Item{Label: "gpu", Seconds: 99}), 3, []int{1, 2, 1, 3}},
		"short work needs one":      {repeat(3, Item{Seconds: 60}), 0, []int{1, 1, 1}},
		"long work gets more":       {repeat(4, Item{Seconds: 600}), 0, []int{1, 1, 2, 2}},
		"no more shards than cells": {repeat(2, Item{}), 9, []int{1, 2}},
	} {
		if got, err := Pack(tc.items, tc.n, 0); err != nil || !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, tc.want)
		}
	}
	if _, err := Pack([]Item{{Label: "cpu"}, {Label: "gpu"}}, 1, 0); err == nil {
		t.Error("two labels went into one shard")
	}
}

func TestAnyNumberOfCellsFits(t *testing.T) {
	items := make([]Item, 100_000)
	for i := range items {
		items[i] = Item{Label: fmt.Sprint(i % 3), Toolchain: fmt.Sprint(i % 1000), Seconds: 300}
	}
	for _, n := range []int{0, 1000} {
		if shards, err := Pack(items, n, 0); err != nil || slices.Max(shards) != Max {
			t.Errorf("n=%d: %d shards, %v", n, slices.Max(shards), err)
		}
	}
}

func TestShardsAreWholeAndEven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Item {
			return Item{fmt.Sprint(rapid.IntRange(0, 2).Draw(t, "label")), fmt.Sprint(rapid.IntRange(0, 6).Draw(t, "toolchain")), rapid.Float64Range(1, 900).Draw(t, "seconds"), nil}
		}), 1, 80).Draw(t, "items")
		n := rapid.IntRange(3, 12).Draw(t, "n")
		shards, err := Pack(items, n, 0)
		if again, _ := Pack(items, n, 0); err != nil || !slices.Equal(shards, again) || slices.Min(shards) != 1 || slices.Max(shards) > n {
			t.Fatalf("%v, then %v: %v", shards, again, err)
		}
		labels, load, work, count := map[int]string{}, map[int]float64{}, map[string]float64{}, map[string]float64{}
		for i, s := range shards {
			if label, seen := labels[s]; !seen {
				labels[s] = items[i].Label
				count[items[i].Label]++
			} else if label != items[i].Label {
				t.Fatalf("shard %d has two labels", s)
			}
			load[s] += items[i].Seconds
			work[items[i].Label] += items[i].Seconds
		}
		for s := 1; s <= slices.Max(shards); s++ {
			if fair := work[labels[s]] / count[labels[s]]; load[s] == 0 || load[s] > max(1.15*fair, fair+900)+1 {
				t.Fatalf("shard %d has %v seconds; its share is %v", s, load[s], fair)
			}
		}
	})
}

func TestShardsFitTheDisk(t *testing.T) {
	const disk = 14
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Item {
			image := rapid.Int64Range(1, 12).Draw(t, "image")
			jdk := rapid.Int64Range(1, 3).Draw(t, "jdk")
			return Item{Toolchain: fmt.Sprint(image, jdk), Disk: Disk{fmt.Sprint("image ", image): image, fmt.Sprint("jdk ", jdk): jdk}}
		}), 1, 60).Draw(t, "items")
		shards, err := Pack(items, 0, disk)
		if err != nil {
			t.Fatal(err)
		}
		used := map[int]Disk{}
		allowed := map[int]int64{}
		for i, s := range shards {
			if used[s] == nil {
				used[s] = Disk{}
			}
			maps.Copy(used[s], items[i].Disk)
			allowed[s] = max(allowed[s], disk, items[i].Disk.Bytes())
		}
		for s := 1; s <= slices.Max(shards); s++ {
			if bytes := used[s].Bytes(); bytes == 0 || bytes > allowed[s] {
				t.Fatalf("shard %d has %v", s, used[s])
			}
		}
		if few, err := Pack(items, 2, disk); err != nil || slices.Max(few) > 2 {
			t.Fatalf("at most two shards were asked for: %v, %v", few, err)
		}
	})
}
