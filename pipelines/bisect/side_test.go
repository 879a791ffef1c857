package bisect

import (
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/state"
)

func TestWhichValuesHaveACulprit(t *testing.T) {
	for name, c := range map[string]struct {
		culprit       record.Culprit
		with, without string
	}{
		"a release": {record.Culprit{LastGood: "1.9", FirstBad: "1.10"}, "1.10 1.11 2.0", "1.2 1.9 nightly"},
		"a fix":     {record.Culprit{LastGood: "2.13", FirstBad: "2.12", Fix: true}, "2.12 2.7", "2.13 3.0"},
		"a flag":    {record.Culprit{LastGood: "off", FirstBad: "on"}, "on", "off auto"},
		"a backport": {
			record.Culprit{LastGood: "3.4.1", FirstBad: "3.4.2", AlsoFirstBad: []string{"3.5.1"}},
			"3.4.2 3.4.4 3.5.1 4.0.0", "3.3.4 3.4.1 3.5.0",
		},
		"names in order": {
			record.Culprit{LastGood: "focal", FirstBad: "jammy", Line: []string{"bionic", "focal", "jammy", "noble"}},
			"jammy noble", "bionic focal rocky",
		},
	} {
		c.culprit.Axis = "lib"
		b := blamed{c.culprit, &state.Bisect{}}
		for want, values := range map[bool]string{true: c.with, false: c.without} {
			for value := range strings.FieldsSeq(values) {
				if got := b.isIn(&record.Cell{Values: map[string]string{"lib": value}}); got != want {
					t.Errorf("%s: %s has it: %t", name, value, got)
				}
			}
		}
		if b.isIn(&record.Cell{Values: map[string]string{"tool": c.culprit.FirstBad}}) {
			t.Errorf("%s: a cell without the axis has it", name)
		}
	}
}

func TestALaterHeadOfTheSameBranchHasItsCulprit(t *testing.T) {
	head := func(run, branch, commit string) record.Cell {
		return record.Cell{
			Run:       run,
			Values:    map[string]string{"lib": commit},
			Requested: map[string]string{"lib": branch},
			Commits:   map[string]string{"lib": ""},
		}
	}
	stored := &state.Bisect{Good: head("2", "main", "aaa"), Bad: head("3", "main", "ddd")}
	b := blamed{record.Culprit{Axis: "lib", LastGood: "bbb", FirstBad: "ccc", Commit: "ccc"}, stored}
	for _, c := range []struct {
		cell record.Cell
		want bool
	}{
		{head("4", "main", "eee"), true},
		{head("1", "main", "fff"), false},
		{head("4", "main", "aaa"), false},
		{head("4", "stable", "eee"), false},
	} {
		if got := b.isIn(&c.cell); got != c.want {
			t.Errorf("%v of %v in run %s has it: %t", c.cell.Values, c.cell.Requested, c.cell.Run, got)
		}
	}
}

func TestWhichEnvironmentsHaveACulprit(t *testing.T) {
	ran := func(id, run, image, digest string, packages ...string) record.Cell {
		env := &record.Env{Image: image, Digest: digest, Packages: map[string][]string{"cell": packages}}
		return record.Cell{ID: id, Run: run, Env: env}
	}
	stored := &state.Bisect{
		Good: ran("own", "1", "ubuntu", "d1", "gxx=12=0", "jdk=11=0"),
		Bad:  ran("own", "2", "ubuntu", "d2", "gxx=13=0", "jdk=11=0"),
	}
	image := blamed{record.Culprit{Kind: record.ImageChange, LastGood: "d1", FirstBad: "d2"}, stored}
	packages := blamed{record.Culprit{Kind: record.PackageChange}, stored}
	for i, c := range []struct {
		cell                  record.Cell
		hasImage, hasPackages bool
	}{
		{ran("other", "2", "ubuntu", "d2", "gxx=13=0", "jdk=17=0"), true, true},
		{ran("own", "3", "ubuntu", "d3", "gxx=14=0", "jdk=11=0"), true, true},
		{ran("own", "3", "ubuntu", "d1", "gxx=12=0", "jdk=11=1"), false, false},
		{ran("other", "3", "rocky", "d4", "gxx=9=0"), false, false},
		{ran("other", "3", "", "", "jdk=11=0"), false, false},
		{record.Cell{ID: "other", Run: "3"}, false, false},
	} {
		if image.isIn(&c.cell) != c.hasImage || packages.isIn(&c.cell) != c.hasPackages {
			t.Errorf("cell %d has the image: %t, and the packages: %t", i, image.isIn(&c.cell), packages.isIn(&c.cell))
		}
	}
}
