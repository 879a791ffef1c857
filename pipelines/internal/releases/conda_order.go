package releases

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// compareConda orders VERSION=BUILD by version and then by build number. A version alone equals each of its builds.
func compareConda(a, b string) int {
	versionA, buildA, _ := strings.Cut(a, "=")
	versionB, buildB, _ := strings.Cut(b, "=")
	order := compareCondaVersions(versionA, versionB)
	if order != 0 || buildA == "" || buildB == "" {
		return order
	}
	return cmp.Compare(buildNumber(buildA), buildNumber(buildB))
}

// buildNumber returns the last part that is a number, as in py311h1a2b3c4_2 and 28_h1a2b3c4_openblas.
func buildNumber(build string) (number int) {
	for part := range strings.SplitSeq(build, "_") {
		if n, err := strconv.Atoi(part); err == nil {
			number = n
		}
	}
	return number
}

// compareCondaVersions compares EPOCH!MAIN+LOCAL. Each of these has parts between dots, and each part has runs of
// digits and of letters. What one side lacks counts as 0.
func compareCondaVersions(a, b string) int {
	sectionsA := condaSections(a)
	sectionsB := condaSections(b)
	return comparePadded(sectionsA, sectionsB, func(a, b string) int {
		return comparePadded(condaParts(a), condaParts(b), func(a, b string) int {
			return comparePadded(condaRuns(a), condaRuns(b), compareCondaRuns)
		})
	})
}

func comparePadded(a, b []string, compare func(a, b string) int) int {
	at := func(list []string, i int) string {
		if i < len(list) {
			return list[i]
		}
		return "0"
	}
	for i := range max(len(a), len(b)) {
		if order := compare(at(a, i), at(b, i)); order != 0 {
			return order
		}
	}
	return 0
}

func condaSections(version string) []string {
	if !strings.Contains(version, "!") {
		version = "0!" + version
	}
	epoch, rest, _ := strings.Cut(strings.ToLower(version), "!")
	main, local, _ := strings.Cut(rest, "+")
	return []string{epoch, main, local}
}

func condaParts(section string) []string {
	// An underscore at the end is a letter, which puts 1.1_ before 1.1a.
	body := strings.TrimSuffix(section, "_")
	return strings.Split(strings.NewReplacer("_", ".", "-", ".").Replace(body)+section[len(body):], ".")
}

var condaRun = regexp.MustCompile(`\d+|\D+`)

func condaRuns(part string) []string {
	if part != "" && !startsWithDigit(part) {
		part = "0" + part
	}
	return condaRun.FindAllString(part, -1)
}

// compareCondaRuns puts dev first, then other words, then numbers, and post last.
func compareCondaRuns(a, b string) int {
	rank := func(run string) int {
		switch {
		case run == "dev":
			return 0
		case run == "post":
			return 3
		case startsWithDigit(run):
			return 2
		}
		return 1
	}
	if startsWithDigit(a) && startsWithDigit(b) {
		// A number may be too long for an int.
		a = strings.TrimLeft(a, "0")
		b = strings.TrimLeft(b, "0")
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

func startsWithDigit(text string) bool { return text[0] >= '0' && text[0] <= '9' }
