// Package version orders and matches version names as people write them.
//
// Semantic versioning rejects much of what a GPU or JVM matrix holds (22.04, 24.08.1, 8u432, 3.5.0.1,
// 24.12-SNAPSHOT), so a name is read as an epoch, numbers and qualifiers, and its spelling is kept:
//
//	8u432 < 11.0.2      24.10.0 < 25.02.0      2.13.0-M5 < 2.13.0-M10 < 2.13.0-RC1 < 2.13.0
//	21_35 < 21.0.8_9    20180712 < 1!152.1     1.0b6 < 1.0 < 1.0.post1      8u432 < 8u432-b06
package version

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Is reports whether name is a version.
func Is(name string) bool {
	_, ok := Parse(name)
	return ok
}

// Compare orders two names. Versions come before other names, which are ordered as text with their
// numbers by value (debian9 < debian12). Two spellings of one version, 3.5 and 3.5.0, are equal.
func Compare(a, b string) int {
	va, okA := Parse(a)
	vb, okB := Parse(b)
	switch {
	case okA && okB:
		return va.compare(vb)
	case okA:
		return -1
	case okB:
		return 1
	}
	return compareNatural(a, b)
}

// Sort puts names in ascending order.
func Sort(names []string) { slices.SortStableFunc(names, Compare) }

// IsPrerelease reports whether name is a version that comes before its release: a milestone, a release
// candidate, a snapshot and the like.
func IsPrerelease(name string) bool {
	v, ok := Parse(name)
	return ok && v.isPrerelease()
}

// Series returns the first n numbers of name as they are spelled, such as "2.12" for 2.12.18, or all of
// them if it has fewer. It returns "" if name is not a version.
func Series(name string, n int) string {
	v, ok := Parse(name)
	if !ok {
		return ""
	}
	return strings.Join(v.spelled[:min(n, len(v.spelled))], ".")
}

func (v Version) compare(w Version) int {
	if c := v.compareNumbers(w, max(len(v.numbers), len(w.numbers))); c != 0 {
		return c
	}
	for i := range max(len(v.qualifiers), len(w.qualifiers)) {
		if c := at(v.qualifiers, i, qualifier{}).compare(at(w.qualifiers, i, qualifier{})); c != 0 {
			return c
		}
	}
	return 0
}

// compareNumbers compares the epochs and the first n numbers.
func (v Version) compareNumbers(w Version, n int) int {
	if c := cmp.Compare(v.epoch, w.epoch); c != 0 {
		return c
	}
	for i := range n {
		if c := compareDigits(at(v.numbers, i, "0"), at(w.numbers, i, "0")); c != 0 {
			return c
		}
	}
	return 0
}

func (q qualifier) compare(other qualifier) int {
	if q.rank == rankNumber && other.rank == rankNumber {
		return compareDigits(q.text, other.text)
	}
	return cmp.Or(cmp.Compare(q.rank, other.rank), strings.Compare(q.text, other.text))
}

var snapshotBuild = regexp.MustCompile(`^(.+-)\d{8}\.\d{6}-(\d+)$`)

// SnapshotBuild splits the name of a deployed Maven snapshot into its SNAPSHOT version and its build number.
func SnapshotBuild(name string) (snapshot string, number int, ok bool) {
	m := snapshotBuild.FindStringSubmatch(name)
	if m == nil {
		return "", 0, false
	}
	number, _ = strconv.Atoi(m[2])
	return m[1] + "SNAPSHOT", number, true
}

// WithoutBuild returns the SNAPSHOT that a name is a build of, or else the name.
func WithoutBuild(name string) string {
	snapshot, _, _ := SnapshotBuild(name)
	return cmp.Or(snapshot, name)
}

func compareNatural(a, b string) int {
	for x, y := a, b; x != "" && y != ""; {
		var p, q string
		var c int
		if isDigit(x[0]) && isDigit(y[0]) {
			p, x = cut(x, isDigit)
			q, y = cut(y, isDigit)
			c = compareDigits(trimZeros(p), trimZeros(q))
		} else {
			c = cmp.Compare(x[0], y[0])
			x = x[1:]
			y = y[1:]
		}
		if c == 0 && (x == "") != (y == "") {
			c = cmp.Compare(len(x), len(y))
		}
		if c != 0 {
			return c
		}
	}
	return strings.Compare(a, b)
}

func compareDigits(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

func trimV(name string) string {
	if len(name) > 1 && (name[0] == 'v' || name[0] == 'V') {
		return name[1:]
	}
	return name
}

func trimZeros(digits string) string {
	return cmp.Or(strings.TrimLeft(digits, "0"), "0")
}

func at[T any](parts []T, i int, missing T) T {
	if i < len(parts) {
		return parts[i]
	}
	return missing
}

func cut(s string, in func(byte) bool) (head, rest string) {
	i := 0
	for i < len(s) && in(s[i]) {
		i++
	}
	return s[:i], s[i:]
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }
