package version

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Version is a parsed name. Numbers stay text, without leading zeros, so that none overflows.
type Version struct {
	epoch      int
	numbers    []string
	spelled    []string // the numbers as they are written
	qualifiers []qualifier
}

// qualifier is a word or a number after a version's numbers. The zero value stands for none.
type qualifier struct {
	rank rank
	text string // of a word or a number
}

// rank orders the kinds of qualifier. Those below rankRelease come before the bare release.
type rank int

const (
	rankTilde rank = iota - 8 // Debian's ~
	rankDev
	rankAlpha
	rankBeta
	rankMilestone
	rankPreview
	rankCandidate
	rankSnapshot
	rankRelease
	rankWord // sp1, cuda12, the w of 1.1.1w
	rankNumber
	rankPost
)

var wordRanks = map[string]rank{
	"dev": rankDev, "nightly": rankDev, "ea": rankDev, "eap": rankDev, "canary": rankDev, "experimental": rankDev,
	"alpha":     rankAlpha,
	"beta":      rankBeta,
	"milestone": rankMilestone,
	"pre":       rankPreview, "preview": rankPreview, "prerelease": rankPreview,
	"rc": rankCandidate, "cr": rankCandidate,
	"snapshot": rankSnapshot,
	"final":    rankRelease, "ga": rankRelease, "release": rankRelease,
	"post": rankPost,
}

// letterRanks hold only in some places: see letterRank.
var letterRanks = map[string]rank{"a": rankAlpha, "b": rankBeta, "m": rankMilestone, "c": rankCandidate}

// Parse reads name, and reports whether it is a version: an optional epoch or "v", then a digit.
func Parse(name string) (Version, bool) {
	var v Version
	rest := v.readEpoch(trimV(name))
	if !startsWithDigit(rest) {
		return Version{}, false
	}
	rest, isJDK := v.readNumbers(rest)
	if !v.readQualifiers(strings.ToLower(rest), isJDK) {
		return Version{}, false
	}
	if isTimestamp(v.qualifiers) {
		v.qualifiers = slices.Insert(v.qualifiers, 0, qualifier{rank: rankSnapshot})
	}
	return v, true
}

// readEpoch takes the 1! of conda and PyPI, or the 1: of Debian and RPM. An epoch is small, unlike the port in 8080:80.
func (v *Version) readEpoch(name string) (rest string) {
	digits, rest := cut(name, isDigit)
	hasMark := strings.HasPrefix(rest, "!") || strings.HasPrefix(rest, ":")
	if !hasMark || digits == "" || (rest[0] == ':' && len(digits) > 2) {
		return name
	}
	v.epoch, _ = strconv.Atoi(digits)
	return rest[1:]
}

// readNumbers also reports whether they are spelled as a JDK's, after which a "b" is a build.
func (v *Version) readNumbers(text string) (rest string, isJDK bool) {
	rest = text
	for {
		var number string
		number, rest = cut(rest, isDigit)
		v.spelled = append(v.spelled, number)
		v.numbers = append(v.numbers, trimZeros(number))
		if rest == "" || !startsWithDigit(rest[1:]) {
			return rest, isJDK
		}
		switch rest[0] {
		case '.':
		case 'u':
			isJDK = true
			if len(v.numbers) == 1 {
				v.numbers = append(v.numbers, "0") // 8u432 is 8.0.432
			}
		case '_':
			if jdkBuild.MatchString(text) {
				return rest, true
			}
		default:
			return rest, isJDK
		}
		rest = rest[1:]
	}
}

// jdkBuild matches the names in which _ stands for the + of a JDK's build, since an image's tag cannot hold a +.
// These are 21.0.8_9, 1.8.0_432, and a first release such as 21_35, whose build has never been below 28.
// Elsewhere _ is a dot, as in the tags 8_5_0 and 16_4, and in R's 7.3_60.
var jdkBuild = regexp.MustCompile(`^(\d+(\.\d+){2,}_\d|(9|[1-9]\d)_(2[89]|[3-9]\d|1\d\d)($|[^\d._]))`)

const separators = ".-_+~"

func (v *Version) readQualifiers(text string, isJDK bool) bool {
	isBuild := isJDK // from here on, a letter marks no pre-release
	attached := true // no separator came before
	for text != "" {
		var part string
		if hash := commitHash(text); hash != "" && !attached {
			v.qualifiers = append(v.qualifiers, qualifier{rankWord, hash})
			text = text[len(hash):]
			continue
		}
		switch {
		case isDigit(text[0]):
			part, text = cut(text, isDigit)
			v.qualifiers = append(v.qualifiers, qualifier{rankNumber, trimZeros(part)})
		case isLetter(text[0]):
			part, text = cut(text, isLetter)
			r, known := wordRanks[part]
			switch {
			case known:
			case isJDK && part == "b" && startsWithDigit(text):
				r = rankRelease // 8u432-b06 is 8u432+6
			case isBuild:
				r = rankWord
			default:
				r = letterRank(part, attached, startsWithDigit(text))
			}
			v.addWord(r, part)
		case strings.IndexByte(separators, text[0]) >= 0:
			isBuild = isBuild || text[0] == '+'
			if text[0] == '~' && !startsWithPrerelease(text[1:]) {
				v.qualifiers = append(v.qualifiers, qualifier{rank: rankTilde})
			}
			text = text[1:]
			attached = false
			continue
		default:
			return false
		}
		attached = true
	}
	return true
}

func (v *Version) addWord(r rank, word string) {
	switch r {
	case rankRelease: // 4.1.0.Final is 4.1.0
	case rankWord:
		v.qualifiers = append(v.qualifiers, qualifier{r, word})
	default:
		v.qualifiers = append(v.qualifiers, qualifier{rank: r})
	}
}

// letterRank tells the pre-releases 1.0b6 and 1.0-M1 from the patches of OpenSSL and tzdata, 1.1.1m and 2025b.
func letterRank(word string, attached, numbered bool) rank {
	r, known := letterRanks[word]
	switch {
	case !known, attached && !numbered:
		return rankWord
	case word == "c" && !attached: // only Python writes a candidate so, as in 1.0c1
		return rankWord
	}
	return r
}

func startsWithPrerelease(text string) bool {
	word, _ := cut(text, isLetter)
	return wordRanks[word] < rankRelease || letterRanks[word] < rankRelease
}

var (
	hexadecimal    = regexp.MustCompile(`^g?[0-9a-f]{7,}$`)
	numberedLetter = regexp.MustCompile(`^[a-g]?\d+$`)
)

// commitHash returns the hash that text starts with, if any. The letters in 1.2-3-g1a2b3c4 are no alpha and no beta.
func commitHash(text string) string {
	part, _ := cut(text, func(c byte) bool { return isDigit(c) || isLetter(c) })
	if !hexadecimal.MatchString(part) || numberedLetter.MatchString(part) {
		return ""
	}
	return part
}

// isTimestamp recognizes a deployed Maven snapshot, as in 24.12.0-20241105.093012-41.
func isTimestamp(q []qualifier) bool {
	if len(q) != 3 || slices.ContainsFunc(q, func(q qualifier) bool { return q.rank != rankNumber }) {
		return false
	}
	return len(q[0].text) == 8 && len(q[1].text) <= 6
}

// repackagings follow a ~ in Debian's backports and repacked sources, which are releases.
var repackagings = []string{"deb", "bpo", "ubuntu", "dfsg", "ds"}

// isPrerelease counts a ~ only straight after the numbers. In 17.0.15+6-1~22.04 it is the packager's.
func (v Version) isPrerelease() bool {
	if at(v.qualifiers, 0, qualifier{}).rank == rankTilde && !slices.Contains(repackagings, at(v.qualifiers, 1, qualifier{}).text) {
		return true
	}
	return slices.ContainsFunc(v.qualifiers, func(q qualifier) bool { return q.rank < rankRelease && q.rank != rankTilde })
}

func startsWithDigit(text string) bool { return text != "" && isDigit(text[0]) }
