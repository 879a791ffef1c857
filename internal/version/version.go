// Package version orders and matches version names as people write them.
//
// Semantic versioning rejects much of what a GPU or JVM matrix holds (22.04, 24.08.1, 8u432, 3.5.0.1,
// 24.12-SNAPSHOT), so a name is read as numbers followed by qualifiers, and its spelling is kept:
//
//	8u432 < 11.0.2      24.10.0 < 25.02.0      2.13.0-M5 < 2.13.0-M10 < 2.13.0-RC1 < 2.13.0
package version

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Version is a parsed name. Numbers stay text, without leading zeros, so that none overflows.
type Version struct {
	numbers    []string
	qualifiers []string // lower-case words and numbers after the numbers
}

// Parse reads name, and reports whether it is a version: an optional "v", then a digit.
func Parse(name string) (Version, bool) {
	rest := trimV(name)
	if rest == "" || !isDigit(rest[0]) {
		return Version{}, false
	}
	var v Version
	for {
		var number string
		number, rest = cut(rest, isDigit)
		v.numbers = append(v.numbers, trimZeros(number))
		if len(rest) < 2 || !isDigit(rest[1]) || !strings.ContainsRune("._u", rune(rest[0])) {
			break
		}
		rest = rest[1:]
	}
	for rest = strings.ToLower(rest); rest != ""; {
		var part string
		switch {
		case isDigit(rest[0]):
			part, rest = cut(rest, isDigit)
			v.qualifiers = append(v.qualifiers, trimZeros(part))
		case isLetter(rest[0]):
			part, rest = cut(rest, isLetter)
			if part != "final" && part != "ga" && part != "release" {
				v.qualifiers = append(v.qualifiers, part)
			}
		case strings.ContainsRune(".-_+~", rune(rest[0])):
			rest = rest[1:]
		default:
			return Version{}, false
		}
	}
	if isTimestamp(v.qualifiers) {
		v.qualifiers = slices.Insert(v.qualifiers, 0, "snapshot")
	}
	return v, true
}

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
	return ok && slices.ContainsFunc(v.qualifiers, func(q string) bool { return rank(q) < rankRelease })
}

// Series returns the first n numbers of name as they are spelled, such as "2.12" for 2.12.18, or all of
// them if it has fewer. It returns "" if name is not a version.
func Series(name string, n int) string {
	v, ok := Parse(name)
	if !ok {
		return ""
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r < '0' || r > '9' })
	return strings.Join(parts[:min(n, len(v.numbers))], ".")
}

func (v Version) compare(w Version) int {
	if c := v.compareNumbers(w, max(len(v.numbers), len(w.numbers))); c != 0 {
		return c
	}
	for i := range max(len(v.qualifiers), len(w.qualifiers)) {
		a, b := at(v.qualifiers, i, ""), at(w.qualifiers, i, "")
		c := cmp.Compare(rank(a), rank(b))
		switch {
		case c != 0:
		case rank(a) == rankNumber:
			c = compareDigits(a, b)
		case rank(a) == rankWord:
			c = strings.Compare(a, b)
		}
		if c != 0 {
			return c
		}
	}
	return 0
}

func (v Version) compareNumbers(w Version, n int) int {
	for i := range n {
		if c := compareDigits(at(v.numbers, i, "0"), at(w.numbers, i, "0")); c != 0 {
			return c
		}
	}
	return 0
}

const (
	rankRelease = 0 // no qualifier
	rankWord    = 1 // post1, sp1, cuda12: after the bare release
	rankNumber  = 2
)

func rank(qualifier string) int {
	switch qualifier {
	case "dev", "nightly", "ea":
		return -7
	case "a", "alpha":
		return -6
	case "b", "beta":
		return -5
	case "m", "milestone":
		return -4
	case "pre", "preview":
		return -3
	case "rc", "cr":
		return -2
	case "snapshot":
		return -1
	case "":
		return rankRelease
	}
	if isDigit(qualifier[0]) {
		return rankNumber
	}
	return rankWord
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

// isTimestamp recognizes a deployed Maven snapshot, as in 24.12.0-20241105.093012-41.
func isTimestamp(q []string) bool {
	return len(q) == 3 && len(q[0]) == 8 && len(q[1]) <= 6 && isDigit(q[0][0]) && isDigit(q[1][0]) && isDigit(q[2][0])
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
			c, x, y = cmp.Compare(x[0], y[0]), x[1:], y[1:]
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

func at(parts []string, i int, missing string) string {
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
