package edit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"faultline/internal/matrix"
)

const entry = `{name: "pypi:new", at: 1.10}`

func TestAdd(t *testing.T) {
	for name, c := range map[string][2]string{
		"a new key":              {"  job:  # ours\n    # why\n    test: make\n", "  job:  # ours\n    hold:\n      - ENTRY\n    # why\n    test: make\n"},
		"four spaces":            {"    job:\n        test: make", "    job:\n        hold:\n            - ENTRY\n        test: make"},
		"CRLF":                   {"  job:\r\n    test: make\r\n", "  job:\r\n    hold:\r\n      - ENTRY\r\n    test: make\r\n"},
		"a block list":           {"  job:\n    hold:\n    - {name: 'deb:a', at: 1}\n", "  job:\n    hold:\n    - ENTRY\n    - {name: 'deb:a', at: 1}\n"},
		"an empty flow list":     {"  job:\n    hold: []\n", "  job:\n    hold: [ENTRY]\n"},
		"a flow list":            {"  job:\n    hold: [ {name: 'deb:a', at: 1} ]\n", "  job:\n    hold: [ENTRY,  {name: 'deb:a', at: 1} ]\n"},
		"a flow example":         {"  größe: {test: é}\n  job: {test: make}\n", "  größe: {test: é}\n  job: {hold: [ENTRY], test: make}\n"},
		"all on a line":          {"  {größe: {test: é}, job: &j {test: make}}", "  {größe: {test: é}, job: &j {hold: [ENTRY], test: make}}"},
		"one that merges others": {"  a: &a {test: make}\n  job:\n    <<: *a\n", "  a: &a {test: make}\n  job:\n    hold:\n      - ENTRY\n    <<: *a\n"},
	} {
		got, err := Add([]byte("\uFEFFexamples:\n"+c[0]), "job", Hold, entry)
		if want := "\uFEFFexamples:\n" + strings.ReplaceAll(c[1], "ENTRY", entry); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, want)
		}
	}
}

func TestAddRefuses(t *testing.T) {
	for file, why := range map[string]string{
		"examples:\n  job: &j\n    test: make\n  b: {<<: *j}\n":                                        "shared through an anchor",
		"examples:\n  a: &a {test: make}\n  job: *a\n":                                                 "shared through an anchor",
		"x-h: &h []\nexamples:\n  job: {hold: *h}\n":                                                   "shared through an anchor",
		"x-a: &a {hold: [{name: 'deb:a', at: 1}]}\nexamples: {job: {<<: *a}}":                          "comes from an anchor",
		"examples:\n  job:\n    hold: {name: 'deb:a', at: 1}\n":                                        "not written as a list",
		"examples:\n  job: {hold: [], test: make}\n":                                                   "cannot be edited safely",
		`{"examples": {"job": {"test": "make"}}}`:                                                      "JSON",
		"\xff\xfe" + strings.Join(strings.Split("examples:\n  job:\n    a: b\n", ""), "\x00") + "\x00": "cannot be edited safely",
	} {
		if got, err := Add([]byte(file), "job", Hold, entry); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%q: got %q, %v; want %q", file, got, err, why)
		}
	}
}

// A person or a formatter may have written the hold that is lifted.
func TestRemove(t *testing.T) {
	for _, c := range []struct {
		index         int
		before, after string
	}{
		{0, "    hold:\n      - name: 'deb:a'\n        # why\n        at: 1\n\n    # next\n    test: make\n", "\n    # next\n    test: make\n"},
		{0, "    test: make\n    hold:\n      -\n        name: 'deb:a'\n        at: 1", "    test: make\n"},
		{1, "    hold:\n      - {at: 1}\n      - {\n          at: 2,\n        }\n      - {at: 3}\n", "    hold:\n      - {at: 1}\n      - {at: 3}\n"},
		{1, "    hold: [{at: 1},\n      {at: 2, reason: 'a } b'}]  # pins\n", "    hold: [{at: 1}]  # pins\n"},
		{0, "    hold: [{at: 1}]  # in examples.job\n", "    hold: []  # in examples.job\n"},
	} {
		const head = "examples:\n  job:\n"
		if got, err := Remove([]byte(head+c.before), "job", Hold, c.index); err != nil || string(got) != head+c.after {
			t.Errorf("%q: got %q, %v", c.before, got, err)
		}
	}
}

// anyFile draws a valid file in which the example job is written in any way.
func anyFile(t *rapid.T) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }
	step := pick(" ", "  ", "    ")
	comment := func() string { return pick("", "", "  # a [b] {c}: é") }
	old := pick(`{name: "deb:a", at: 1}`, `{ name: 'deb:a', at: "1", reason: "}]" }`, "*held")
	flowList := pick("[]", "[ ]", "["+old+"]", "[ "+old+", ]", "&l ["+old+"]", "*list", old)
	inner := "\n" + step + step
	fields := []string{
		pick("test: make", "test: |"+inner+step+"make"+inner+step+"- # hold:", "test: |+"+inner+step+"make\n", `"test": 'ü'`),
		pick("", "<<: *base", "<<: *holding", "# hold:"),
		pick("", "exclude: [{jdk: 8}]", "exclude:"+inner+"- jdk: 8"),
		pick("", "", "hold:", "hold: "+flowList+comment(), "hold:"+comment()+inner+pick("", step)+"- "+old,
			"hold:"+inner+"# first"+inner+"- name: 'deb:a'"+inner+"  at: 1", "hold: ["+inner+step+old+","+inner+step+"]"),
	}
	anchor := pick("", "", "", " &job")
	job := anchor + comment() + inner + strings.Join(rapid.Permutation(fields).Draw(t, "fields"), inner)
	if rapid.Bool().Draw(t, "flow") {
		flow := rapid.Permutation([]string{"test: é", pick("build: b", "hold: "+flowList), pick("x-a: 1", "<<: *base")}).Draw(t, "fields")
		job = anchor + " {" + pick("", " ", inner) + strings.Join(flow, pick(", ", ",", ","+inner)) + "}" + comment()
	}
	other := "{test: make}"
	if anchor != "" {
		other = pick(other, "*job", "{<<: *job}")
	}
	file := pick("", "\uFEFF", "---\n", "# größe\n\n", "%YAML 1.2\n---\n") + "version: 1\naxes: {jdk: [8, 11, 17]}\n" +
		"x-base: &base {timeout: 1m}\nx-held: &held {name: 'deb:a', at: 1}\nx-list: &list [*held]\nx-holding: &holding {hold: *list}\n" +
		"examples:\n" + step + pick("job", `"job"`) + ":" + job + "\n" + step + "other: " + other + pick("", "\n", "\n...\n")
	return strings.ReplaceAll(file, "\n", pick("\n", "\r\n"))
}

func TestAddingAndLiftingRestoresAnyFile(t *testing.T) {
	edited, tried := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		original := []byte(anyFile(t))
		before, err := matrix.Parse("matrix.yaml", original)
		if err != nil {
			t.Fatalf("%v in\n%s", err, original)
		}
		tried++
		data := original
		var holds []matrix.Hold
		for i := range rapid.IntRange(1, 3).Draw(t, "holds") {
			h := matrix.Hold{Name: fmt.Sprint("pypi:p", i), At: "1.10", Reason: rapid.StringMatching(`[^\x00]*`).Draw(t, "reason")}
			if data, err = Add(data, "job", Hold, HoldEntry(h)); err != nil {
				return
			}
			holds = slices.Insert(holds, 0, h)
		}
		edited++
		after, err := matrix.Parse("matrix.yaml", data)
		if err != nil {
			t.Fatalf("%v in\n%s", err, data)
		}
		if !slices.Equal(after.Examples[0].Holds, slices.Concat(holds, before.Examples[0].Holds)) || after.Examples[1].Definition != before.Examples[1].Definition {
			t.Fatalf("the examples are %+v in\n%s", after.Examples, data)
		}
		for left := len(holds); left > 0; left-- { // they are mended in any order
			if data, err = Remove(data, "job", Hold, rapid.IntRange(0, left-1).Draw(t, "lifted")); err != nil {
				t.Fatal(err)
			}
		}
		if string(data) != string(original) {
			t.Fatalf("got\n%q, want\n%q", data, original)
		}
	})
	if edited < tried/5 {
		t.Errorf("only %d of %d files could be edited", edited, tried)
	}
}
