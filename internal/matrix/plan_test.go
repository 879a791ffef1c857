package matrix

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"faultline/internal/record"
)

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func parse(t failer, text string) *File {
	t.Helper()
	f, err := Parse("matrix.yaml", []byte("version: 1\n"+text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return f
}

func cells(t failer, f *File, sel Selection) []Cell {
	t.Helper()
	plan, err := f.Plan(sel)
	if errors.Is(err, ErrNoCell) {
		return nil
	} else if err != nil {
		t.Fatalf("%v", err)
	}
	return plan.Cells
}

func names(list []Cell) []string {
	var texts []string
	for _, c := range list {
		texts = append(texts, c.String())
	}
	return texts
}

func resolve(f *File, name string) {
	for _, b := range f.Floating(Selection{}) {
		b.Axis.Resolve(b.Value, name)
	}
}

func TestExpand(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"include": {`
axes: {a: [1, 2], b: [x, y]}
include: [{k: all}, {k: one, b: x}, {a: 1, j: some}, {a: 3}, {a: 3, b: x}]
examples: {e: {test: t}}`,
			"e a=1 b=x k=one j=some|e a=1 b=y k=all j=some|e a=2 b=x k=one|e a=2 b=y k=all|e a=3|e a=3 b=x"},
		"include brings back what exclude took": {`
axes: {a: [1, 2]}
exclude: [{a: 2}]
include: [{k: v}, {a: 2}]
examples: {e: {test: t}}`, "e a=1 k=v|e a=2"},
		"rules for axes that an example lacks": {`
axes: {a: [1, 2], b: [x]}
exclude: [{a: 1, b: x}]
include: [{a: 3, b: x}]
examples: {e: {axes: [a], test: t}, f: {test: t}}`, "e a=1|e a=2|f a=2 b=x|f a=3 b=x"},
		"an example's own values and rules": {`
axes: {a: [1, 2]}
examples:
  e: {values: {a: [3.10, 3.1, off]}, exclude: [{a: 3.1}], include: [{a: 22.04}], test: t}
  f: {test: t}`, "e a=3.10|e a=off|e a=22.04|f a=1|f a=2"},
		"patterns": {`
axes: {s: [2.12.18, 2.13.0-M5, 3.5.6, 3.6, 4.0], os: [{name: u, arch: arm}, {name: d, arch: x86}]}
exclude: [{s: ["2.12.*", ">3.5 <4"]}, {os: {arch: arm}, s: "<=3.5"}, {example: "f*"}]
examples: {e: {test: t}, f: {test: t}}`, "e s=2.13.0-M5 os=d|e s=3.5.6 os=d|e s=4.0 os=u|e s=4.0 os=d"},
		"include alone": {`
include: [{k: 1}, {k: 2, j: ""}, {k: 1}]
examples: {e: {test: t}}`, "e k=1|e k=2 j="},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(strings.Split(c.want, "|"), names(cells(t, parse(t, c.text), Selection{}))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// TestExpandLikeGitHub compares the planner with the rules as GitHub states them, on the whole product.
func TestExpandLikeGitHub(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := func(label string, keys ...string) []map[string]string {
			return rapid.SliceOfN(rapid.MapOfN(rapid.SampledFrom(keys), rapid.SampledFrom([]string{"1", "2", "3"}), 1, 3), 0, 4).Draw(t, label)
		}
		exclude, include := entries("exclude", "a", "b", "c"), entries("include", "a", "b", "c", "k", "j")
		agree := func(rule, cell map[string]string, keys string) bool {
			return !slices.ContainsFunc(slices.Collect(maps.Keys(rule)), func(k string) bool { return strings.Contains(keys, k) && cell[k] != rule[k] })
		}
		var original, added []map[string]string
		for i := range 8 {
			cell := map[string]string{"a": fmt.Sprint(1 + i>>2), "b": fmt.Sprint(1 + i>>1&1), "c": fmt.Sprint(1 + i&1)}
			if !slices.ContainsFunc(exclude, func(rule map[string]string) bool { return agree(rule, cell, "abc") }) {
				original = append(original, cell)
			}
		}
		for _, entry := range include {
			merged := false
			for _, cell := range original {
				if agree(entry, cell, "abc") {
					maps.Copy(cell, entry)
					merged = true
				}
			}
			if !merged && !slices.ContainsFunc(added, func(c map[string]string) bool { return maps.Equal(c, entry) }) {
				added = append(added, entry)
			}
		}
		flow := strings.NewReplacer("map[", "{", "] ", "}, ", "]]", "}]", ":", ": ", " ", ", ")
		f := parse(t, fmt.Sprintf("axes: {a: [1, 2], b: [1, 2], c: [1, 2]}\nexclude: %s\ninclude: %s\nexamples: {e: {test: t}}",
			flow.Replace(fmt.Sprint(exclude)), flow.Replace(fmt.Sprint(include))))
		var got []map[string]string
		ids := map[string]bool{}
		for _, c := range cells(t, f, Selection{}) {
			got, ids[c.ID()] = append(got, c.Record().Values), true
		}
		if diff := cmp.Diff(slices.Concat(original, added), got, cmp.Comparer(func(a, b []map[string]string) bool { return slices.EqualFunc(a, b, maps.Equal) })); diff != "" || len(ids) != len(got) {
			t.Fatalf("%d IDs; %s", len(ids), diff)
		}
	})
}

func TestID(t *testing.T) {
	id := func(text string) string {
		f := parse(t, text)
		resolve(f, fmt.Sprint(len(text)))
		return cells(t, f, Selection{})[0].ID()
	}
	// Histories, issues and exported builds know cells by this.
	const want = "e-ez2b7ec7ulzd"
	for _, text := range []string{
		"axes: {a: [1], b: {values: [latest], releases: [1]}}\nexamples: {e: {test: t}}",
		"axes: {b: {values: [latest], releases: [1]}, a: [{name: 1, x: y}]}\ninclude: [{k: v}]\nexamples: {e: {test: other}}",
	} {
		if got := id(text); got != want {
			t.Errorf("the ID is %s, want %s:\n%s", got, want, text)
		}
	}
}

const floating = `
axes:
  jdk: [11, 17]
  cccl:
    values: [{name: 2.5.0, std: 14}, {name: 2.8.0, std: 17}, latest, {branch: main}]
    releases: [2.4.0, 2.5.0, 2.7.0, 2.8.0, 3.0.0]
    git: {url: repo}
exclude: [{jdk: 11, cccl: ">=3"}]
examples:
  e:
    conda: ["cccl=${cccl}", "openjdk=${jdk}"]
    env: {STD: "c++${cccl.std}", PLAIN: "$${HOME}"}
    setup: [{axes: [jdk], conda: [cccl=2.5.0], run: s}]
    test: t
    allow-failure: [{when: {cccl: ">=2.7"}, kind: jvm-crash, until: 2030-06-01}]
`

func TestFloatingValues(t *testing.T) {
	f := parse(t, floating)
	list, hash := f.Floating(Selection{}), strings.Repeat("a", 40)
	list[0].Axis.Resolve(list[0].Value, "3.0.0")
	list[1].Axis.ResolveCommit(list[1].Value, hash, "")
	all := cells(t, f, Selection{})
	if len(all) != 6 {
		t.Fatalf("a range must take `latest` as resolved, and a branch as newer than any release: %v", names(all))
	}
	for _, c := range all {
		again, err := parse(t, floating).CellOf(c.Record())
		if err != nil {
			t.Fatal(err)
		}
		want, _ := c.Spec()
		got, _ := again.Spec()
		if diff := cmp.Diff([]any{c.Record(), want.Test.Env, want.Test.Conda}, []any{again.Record(), got.Test.Env, got.Test.Conda}); diff != "" {
			t.Errorf("%s does not come back from its record: %s", c, diff)
		}
	}

	axis := f.Axis("cccl")
	for _, c := range []struct {
		value      *Value
		std, conda string
	}{
		{list[0].Value, "c++17", "cccl=3.0.0 openjdk=17"},
		{axis.Release("2.7.0"), "c++14", "cccl=2.7.0 openjdk=17"},
		{axis.Release("2.4.0"), "c++14", "cccl=2.4.0 openjdk=17"},
		{axis.Commit(hash, "2.8.0"), "c++17", "openjdk=17"},
	} {
		spec, err := all[2].With("cccl", c.value).Spec()
		if err != nil || !slices.Contains(spec.Test.Env, Pair{"STD", c.std}) || strings.Join(spec.Test.Conda, " ") != c.conda {
			t.Errorf("%s: %v, %+v", c.value.Name, err, spec.Test)
		}
		want := []Pair{{"MATRIX_JDK", "17"}, {"MATRIX_JDK_MAJOR", "17"}, {"MATRIX_JDK_MAJOR_MINOR", "17"}, {"PLAIN", "${HOME}"}}
		if diff := cmp.Diff(want, spec.Setup[0].Env); diff != "" {
			t.Errorf("a setup step sees more than its own axes: %s", diff)
		}
	}

	probe := all[0].With("cccl", axis.Commit(hash, "3.0.0"))
	if got := probe.Excluded(); !strings.HasPrefix(got, "matrix.yaml:9 excludes") {
		t.Errorf("a commit counts as the release it leads to, but Excluded is %q", got)
	}
	lastDay := time.Date(2030, 6, 1, 23, 0, 0, 0, time.UTC)
	crash := &record.Failure{Kind: record.JVMCrash}
	if probe.Allows(crash, lastDay) == nil || probe.Allows(crash, lastDay.Add(time.Hour)) != nil || all[0].Allows(crash, lastDay) != nil {
		t.Error("allow-failure must hold for its cells, to the end of its last day")
	}
}

func TestFloatingSparesLookups(t *testing.T) {
	f := parse(t, `
axes: {spark: {values: [3.5.6, {latest: "4.*"}], releases: {command: c}}}
examples: {e: {test: t}}`)
	for text, want := range map[string]int{"spark=3.5.6": 0, "spark=4.0.1": 1, "spark>3": 1, "spark=latest:4.*": 1} {
		rule, err := f.ParseRule(text)
		if got := len(f.Floating(Selection{Only: rule})); err != nil || got != want {
			t.Errorf("%s needs %d look-ups, want %d (%v)", text, got, want, err)
		}
	}
}

func TestWarnings(t *testing.T) {
	f := parse(t, `axes: {a: [1, 2], b: [x], idle: [1]}
exclude: [{a: 2, b: x}, {a: 7}]
examples: {e: {axes: [a, b], test: "echo ${a}", allow-failure: [{when: {a: 9}}]}}
profiles: {p: {rows: [{b: z}]}}`)
	want := []string{
		"matrix.yaml:2:15: no cell uses a=2: the rules exclude every mix with it",
		"matrix.yaml:2:34: no cell uses the axis idle: no example lists it",
		"matrix.yaml:3:25: the rule {a: 7} matches no cell",
		"matrix.yaml:4:36: nothing expands in a script, so ${a} is the shell's; the value is in $MATRIX_A",
		"matrix.yaml:4:72: the allow-failure rule {a: 9} matches no cell",
		"matrix.yaml:5:23: the row {b: z} matches no cell",
	}
	if diff := cmp.Diff(want, f.Warnings(time.Now())); diff != "" {
		t.Error(diff)
	}
}

func allRows(axes, values int) string {
	text := "axes:\n"
	for a := range axes {
		text += fmt.Sprintf("  a%d: [", a)
		for v := range values {
			text += fmt.Sprintf("1.%d, ", v)
		}
		text += "]\n"
	}
	return text + "examples: {e: {test: t}}\n"
}

func TestVastProduct(t *testing.T) {
	f := parse(t, allRows(30, 4))
	if _, err := f.Plan(Selection{}); !errors.Is(err, errTooMany) {
		t.Errorf("got %v", err)
	}
	var only []string
	for a := 1; a < 30; a++ {
		only = append(only, fmt.Sprintf("a%d=1.2", a))
	}
	rule, _ := f.ParseRule(strings.Join(only, ","))
	if n := len(cells(t, f, Selection{Only: rule})); n != 4 {
		t.Errorf("a narrow selection has %d cells", n)
	}
	if n := len(cells(t, f, Selection{MaxCells: 10})); n != 10 {
		t.Errorf("a budget of 10 gives %d cells", n)
	}
	if list := cells(t, parse(t, allRows(30, 4)+`exclude: [{a28: "*", a29: "*"}]`), Selection{}); list != nil {
		t.Errorf("%d cells are left", len(list))
	}
}

func BenchmarkPlan(b *testing.B) {
	for _, axes := range []int{5, 6} {
		b.Run(fmt.Sprintf("1e%d", axes), func(b *testing.B) {
			for b.Loop() {
				for _, c := range cells(b, parse(b, allRows(axes, 10)), Selection{}) {
					c.Record()
				}
			}
		})
	}
}
