package python

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"deps.dev/util/semver"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

// held is all holds of one name, as holds.py reads them.
type held struct {
	Versions  []string        `json:"versions"`
	Specifier string          `json:"specifier"`
	Mode      record.HoldMode `json:"mode"`
	Source    string          `json:"source"` // the folder to build it from, if any
}

var weakestFirst = []record.HoldMode{record.Prefer, record.Require, record.Override}

func hold(holds []record.Hold) map[string]string {
	byName := map[string]held{}
	for _, h := range holds {
		_, name := record.SplitName(h.Name)
		all := byName[name]
		_, invalid := semver.PyPI.Parse(h.Version)
		switch {
		case h.Commit != nil && h.Commit.Install != "":
			continue
		case h.Commit != nil:
			all.Source = manager.SourceDir(h.Name)
			all.Versions = []string{cmp.Or(h.Version, "0")}
		case invalid != nil && h.Mode == record.Prefer:
			continue // no index has it, and it would make every constraint unreadable
		case all.Source == "":
			all.Versions = append(all.Versions, h.Version)
		}
		if slices.Index(weakestFirst, h.Mode) > slices.Index(weakestFirst, all.Mode) {
			all.Mode = h.Mode
		}
		byName[name] = all
	}
	var constraints strings.Builder
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		all := byName[name]
		slices.SortFunc(all.Versions, semver.PyPI.Compare)
		all.Versions = slices.Compact(all.Versions)
		all.Specifier = anyOf(all.Versions)
		byName[name] = all
		if all.Source == "" {
			constraints.WriteString(name + all.Specifier + "\n")
		}
	}
	text, _ := json.Marshal(byName) // it has only strings
	return map[string]string{"holds.json": string(text), "constraints.txt": constraints.String()}
}

// reach is how far anyOf looks above and below each number of a held version.
const reach = 30

// anyOf returns a specifier for some sorted versions. Specifiers have no "or", so for several it is their range, less
// the series near each: between 1.2 and 3.1 those are 1.2.1, 1.2.2, …, 1.3, 1.4, …, 2 and 3.0.
func anyOf(versions []string) string {
	if len(versions) == 1 {
		return "==" + versions[0]
	}
	oldest, _, _ := strings.Cut(versions[0], "+")
	newest, _, _ := strings.Cut(versions[len(versions)-1], "+")
	clauses := []string{">=" + oldest, "<=" + newest}
	for _, version := range versions {
		for _, series := range seriesNear(version) {
			isHeld := slices.ContainsFunc(versions, func(v string) bool { return strings.HasPrefix(numbersOf(v), series+".") })
			isBetween := semver.PyPI.Compare(oldest, series) < 0 && semver.PyPI.Compare(series, newest) < 0
			clause := "!=" + series + ".*"
			if isBetween && !isHeld && !slices.Contains(clauses, clause) {
				clauses = append(clauses, clause)
			}
		}
	}
	return strings.Join(clauses, ",")
}

// seriesNear returns what differs a little from a version in its first number, in its second or in its third.
func seriesNear(version string) (series []string) {
	numbers := strings.Split(numbersOf(version), ".")
	prefix := ""
	for _, text := range numbers[:3] {
		number, _ := strconv.Atoi(text)
		for near := max(0, number-reach); near <= number+reach; near++ {
			series = append(series, prefix+strconv.Itoa(near))
		}
		prefix += text + "."
	}
	return series
}

var leadingNumbers = regexp.MustCompile(`^\d+(\.\d+)*`)

// numbersOf returns the numbers with which a version begins, padded to more than three.
func numbersOf(version string) string { return leadingNumbers.FindString(version) + ".0.0.0" }
