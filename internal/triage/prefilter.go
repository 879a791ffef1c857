package triage

import (
	"encoding/binary"
	"strings"
)

// A prefilter finds where a pattern might match, at about a nanosecond a byte however many patterns there are.
//
// Each pattern yields needles, texts of which every match holds one: `(Curl|Conda) error \d+` yields "curl error "
// and "conda error ". One gram of each needle, which is four bytes in a row, is hashed into a table. The scan looks
// up the gram at every offset of the log, and compares whole needles only where it finds one. Case is ignored.
type prefilter struct {
	slots      *[1 << 16]uint16 // from a gram's hash to an index in buckets; 0 is empty
	buckets    [][]needle
	unfiltered []int // the patterns that have no needles, and so may match anywhere
}

type needle struct {
	text    string // with caseBit set in every byte
	offset  int    // of the hashed gram in text
	pattern int    // the index in ruleSet.patterns
}

const (
	gramSize = 4
	// Setting this bit makes an ASCII letter lower case. It also confuses some other bytes, which only adds hits.
	caseBit = 0x20
)

func newPrefilter(patterns []*pattern) *prefilter {
	f := &prefilter{slots: new([1 << 16]uint16), buckets: make([][]needle, 1)}
	for p, pattern := range patterns {
		texts := needlesOf(pattern.re)
		if texts == nil {
			f.unfiltered = append(f.unfiltered, p)
		}
		for _, text := range texts {
			offset := rarestGram(text)
			slot := &f.slots[hashGram(binary.LittleEndian.Uint32([]byte(text[offset:])))]
			if *slot == 0 {
				*slot = uint16(len(f.buckets))
				f.buckets = append(f.buckets, nil)
			}
			f.buckets[*slot] = append(f.buckets[*slot], needle{text: text, offset: offset, pattern: p})
		}
	}
	return f
}

// hashGram sets caseBit in all four bytes, and takes a multiplicative hash.
func hashGram(gram uint32) uint16 {
	return uint16((gram | 0x20202020) * 0x9E3779B1 >> 16)
}

// scan calls hit for each needle whose gram starts in buf[from:to], unless skip is set for its pattern.
func (f *prefilter) scan(buf []byte, from, to int, skip []bool, hit func(pattern, at int)) {
	to = min(to, len(buf)-gramSize+1)
	for i := f.nextGram(buf, from, to); i < to; i = f.nextGram(buf, i+1, to) {
		slot := f.slots[hashGram(binary.LittleEndian.Uint32(buf[i:]))]
		for _, n := range f.buckets[slot] {
			start := i - n.offset
			if !skip[n.pattern] && start >= 0 && hasFoldedPrefix(buf[start:], n.text) {
				hit(n.pattern, i)
			}
		}
	}
}

// nextGram returns the first offset from i whose gram is in the table, or one that is not below to.
// It is the inner loop, kept apart so that it stays in registers.
//
//go:noinline
func (f *prefilter) nextGram(buf []byte, i, to int) int {
	slots := f.slots
	// One load of eight bytes serves four offsets.
	for ; i+gramSize <= to && i+8 <= len(buf); i += gramSize {
		word := binary.LittleEndian.Uint64(buf[i : i+8])
		found := slots[hashGram(uint32(word))] |
			slots[hashGram(uint32(word>>8))] |
			slots[hashGram(uint32(word>>16))] |
			slots[hashGram(uint32(word>>24))]
		if found != 0 {
			break
		}
	}
	for i < to && slots[hashGram(binary.LittleEndian.Uint32(buf[i:]))] == 0 {
		i++
	}
	return i
}

func hasFoldedPrefix(b []byte, folded string) bool {
	if len(b) < len(folded) {
		return false
	}
	for i := range len(folded) {
		if b[i]|caseBit != folded[i] {
			return false
		}
	}
	return true
}

// rarestGram returns the offset of the part of a needle that ordinary text is least likely to hold.
func rarestGram(text string) (offset int) {
	const common = " etaoirnscl.dpum/0-h1g2f:b" // most frequent first
	const everywhere = "org.apache.spark.java.lang.scala.[info] "
	best := -1
	for i := 0; i+gramSize <= len(text); i++ {
		gram := text[i : i+gramSize]
		score := 0
		for _, c := range []byte(gram) {
			rarity := strings.IndexByte(common, c)
			if rarity < 0 {
				rarity = len(common)
			}
			score += rarity
		}
		if score > best && !strings.Contains(everywhere, gram) {
			offset = i
			best = score
		}
	}
	return offset
}
