package python

import (
	"strings"
	"testing"

	"deps.dev/util/semver"
)

func TestAnyOfAllowsOnlyTheHeldVersions(t *testing.T) {
	for held, others := range map[string]string{
		"1.2 3.1":            "1.1 1.2.1 1.3 1.26.4 2.0 2.9.9 3.0.5 3.1.1",
		"1.26.4 2.0.0 2.0.2": "1.26.3 1.26.5 1.27 2.0.1 2.1",
		"69.5.1 80.9.0":      "69.5.2 70.0.0 79.1 80.8.0 81",
		"2.1.0+cpu 2.2.0":    "2.1.1 2.3.0",
	} {
		specifier := anyOf(strings.Fields(held))
		constraint, err := semver.PyPI.ParseConstraint(specifier)
		if err != nil {
			t.Fatal(err)
		}
		for version := range strings.FieldsSeq(held + " " + others) {
			public, _, _ := strings.Cut(version, "+")
			if want := strings.Contains(" "+held+" ", " "+version+" "); constraint.Match(public) != want {
				t.Errorf("%s matches %s: want %t", specifier, version, want)
			}
		}
	}
}
