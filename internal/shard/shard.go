// Package shard packs cells into CI jobs.
//
// A job runs on one kind of runner, so each label gets shards of its own, in proportion to its work. Within a
// label, cells that share a toolchain stay together, since each shard has to install it again; a toolchain is
// split only when its cells are more than a shard's fair share. A cell goes to a shard whose disk has room
// for it, and to a new one if none has.
package shard

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Max is the most shards that a plan has: GitHub's limit on the jobs of a matrix.
const Max = 256

const (
	targetSeconds  = 20 * 60 // the work of a shard whose number Pack chooses
	unknownSeconds = 60      // a cell's work when no cell's is known
)

// Item is one cell.
type Item struct {
	Label     string  // of the runner
	Toolchain string  // equal for cells that share their image, packages and setup
	Seconds   float64 // 0 if it is not known
	Disk      Disk
}

// Disk has the bytes of each thing on a runner's disk, by a name under which cells share it.
type Disk map[string]int64

// Bytes adds them up.
func (d Disk) Bytes() int64 { return Disk{}.growth(d) }

// growth returns the bytes of those things of other that d lacks.
func (d Disk) growth(other Disk) (bytes int64) {
	for name, size := range other {
		if _, has := d[name]; !has {
			bytes += size
		}
	}
	return bytes
}

// pool is the items of one label, or of one toolchain within it.
type pool struct {
	items   []int
	seconds float64
}

// Pack returns each item's shard, from 1. It uses at most n shards and leaves none empty; with n of 0 it aims at
// 20 minutes of work a shard. The same items always get the same shards. A shard needs more than disk bytes
// only if one item does, or if n allows no further shard; a disk of 0 is no limit.
func Pack(items []Item, n int, disk int64) ([]int, error) {
	if n < 0 {
		return nil, fmt.Errorf("cannot make %d shards", n)
	}
	seconds := estimate(items)
	all := make([]int, len(items))
	for i := range all {
		all[i] = i
	}
	labels := split(all, seconds, func(i int) string { return items[i].Label })
	limit := min(cmp.Or(n, Max), Max)
	if len(labels) > limit {
		return nil, fmt.Errorf("the cells need %d runner labels, and each needs a shard of its own, but the limit is %d",
			len(labels), limit)
	}
	shards := make([]int, len(items))
	next := 1
	counts := apportion(labels, limit, n == 0)
	p := packer{items: items, seconds: seconds, disk: disk, spare: limit}
	for _, count := range counts {
		p.spare -= count
	}
	for l, count := range counts {
		toolchains := split(labels[l].items, seconds, func(i int) string { return items[i].Toolchain })
		for _, bin := range p.fill(toolchains, count, labels[l].seconds/float64(count)) {
			for _, i := range bin.items {
				shards[i] = next
			}
			if len(bin.items) > 0 {
				next++
			}
		}
	}
	return shards, nil
}

// estimate takes an item of unknown duration for an average one.
func estimate(items []Item) []float64 {
	known := func(it Item) bool { return it.Seconds > 0 && !math.IsInf(it.Seconds, 0) }
	sum := 0.0
	count := 0.0
	for _, it := range items {
		if known(it) {
			sum += it.Seconds
			count++
		}
	}
	usual := float64(unknownSeconds)
	if count > 0 {
		usual = sum / count
	}
	seconds := make([]float64, len(items))
	for i, it := range items {
		seconds[i] = usual
		if known(it) {
			seconds[i] = it.Seconds
		}
	}
	return seconds
}

// split groups items by key, in the order of the keys.
func split(items []int, seconds []float64, key func(int) string) []pool {
	byKey := map[string]pool{}
	for _, i := range items {
		p := byKey[key(i)]
		byKey[key(i)] = pool{append(p.items, i), p.seconds + seconds[i]}
	}
	pools := make([]pool, 0, len(byKey))
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		pools = append(pools, byKey[k])
	}
	return pools
}

// apportion gives each label one shard, and each further shard to the label whose shards are the longest.
func apportion(labels []pool, limit int, auto bool) []int {
	counts := slices.Repeat([]int{1}, len(labels))
	for range limit - len(labels) {
		best := -1
		longest := 0.0
		if auto {
			longest = targetSeconds
		}
		for l, p := range labels {
			if each := p.seconds / float64(counts[l]); each > longest && counts[l] < len(p.items) {
				best = l
				longest = each
			}
		}
		if best < 0 {
			break
		}
		counts[best]++
	}
	return counts
}

// packer fills shards.
type packer struct {
	items   []Item
	seconds []float64
	disk    int64
	spare   int // how many more shards there may be
}

// bin is a shard that is being filled.
type bin struct {
	pool
	disk  Disk
	bytes int64
}

// fill puts the longest toolchain first on the emptiest shard. What would take that shard well past its fair share
// goes on to the next emptiest.
func (p *packer) fill(toolchains []pool, count int, fair float64) []*bin {
	const slack = 1.15
	slices.SortStableFunc(toolchains, func(a, b pool) int { return cmp.Compare(b.seconds, a.seconds) })
	bins := make([]*bin, count)
	for b := range bins {
		bins[b] = &bin{disk: Disk{}}
	}
	for _, t := range toolchains {
		slices.SortStableFunc(t.items, func(a, b int) int { return cmp.Compare(p.seconds[b], p.seconds[a]) })
		for len(t.items) > 0 {
			to := p.emptiest(bins, t.items[0])
			if p.overflow(to, t.items[0]) > 0 && p.spare > 0 {
				to = &bin{disk: Disk{}}
				bins = append(bins, to)
				p.spare--
			}
			whole := to.seconds+t.seconds <= fair*slack
			for first := true; len(t.items) > 0; first = false {
				i := t.items[0]
				isFull := !whole && to.seconds+p.seconds[i]/2 > fair
				if !first && (isFull || p.overflow(to, i) > 0) {
					break
				}
				p.add(to, i)
				t.items = t.items[1:]
				t.seconds -= p.seconds[i]
			}
		}
	}
	return bins
}

// emptiest returns the bin with the least work among those that have room for an item, or else the one that it
// overfills least.
func (p *packer) emptiest(bins []*bin, item int) *bin {
	return slices.MinFunc(bins, func(a, b *bin) int {
		return cmp.Or(cmp.Compare(p.overflow(a, item), p.overflow(b, item)), cmp.Compare(a.seconds, b.seconds))
	})
}

// overflow returns how far past the disk's size an item would take a bin. An item that is too large by itself still
// fits a bin that would hold nothing else.
func (p *packer) overflow(b *bin, item int) int64 {
	if p.disk == 0 {
		return 0
	}
	needs := p.items[item].Disk
	return max(0, b.bytes+b.disk.growth(needs)-max(p.disk, needs.Bytes()))
}

func (p *packer) add(b *bin, item int) {
	b.items = append(b.items, item)
	b.seconds += p.seconds[item]
	b.bytes += b.disk.growth(p.items[item].Disk)
	maps.Copy(b.disk, p.items[item].Disk)
}
