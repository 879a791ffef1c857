package conclude

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/matrix"
	"faultline/internal/record"
)

// cellsOf reads cells such as "3.0/11", each a value of lib and one of jdk. The value main is a branch.
func cellsOf(t *testing.T, list string) (cells []matrix.Cell) {
	t.Helper()
	file, err := matrix.Parse("matrix.yaml", []byte(`version: 1
axes:
  lib: {values: [1.0, {branch: main}], git: {url: lib}}
  jdk: [11, 17, 21]
examples: {app: {test: "true"}}`))
	if err != nil {
		t.Fatal(err)
	}
	for text := range strings.FieldsSeq(list) {
		lib, jdk, _ := strings.Cut(text, "/")
		recorded := record.Cell{Example: "app", Values: map[string]string{"lib": lib, "jdk": jdk}}
		if lib == "main" {
			recorded.Values["lib"] = strings.Repeat("a", 40)
			recorded.Requested = map[string]string{"lib": lib}
			recorded.Commits = map[string]string{"lib": ""}
		}
		cell, err := file.CellOf(recorded)
		if err != nil {
			t.Fatal(err)
		}
		cells = append(cells, cell)
	}
	return cells
}

func TestAnExclusionSparesWhatPasses(t *testing.T) {
	for _, c := range []struct{ name, from, failing, passing, want string }{
		{"nothing past it passes", ">=3.0", "3.0/11", "2.0/11 2.0/17", "lib: >=3.0"},
		{"a later release passes", ">=3.0", "3.0/11 4.0/11", "6.0/17", "lib: >=3.0 <6.0"},
		{"a release in the middle passes", ">=3.0", "3.0/11 6.0/11", "4.0/11", "lib: >=3.0 <4.0, >=6.0"},
		{"an older release passes", "<5.0", "4.0/11", "2.0/11", "lib: >=4.0 <5.0"},
		{"the branch has the fix", ">=3.0", "3.0/11 4.0/11", "main/11", "lib: >=3.0 <=4.0"},
		{"the branch fails too", ">=3.0", "3.0/11 main/11", "4.0/11", "lib: >=3.0 <4.0, main"},
		{"a short bound takes its own candidate", ">=3.0", "3.0/11 4.0/11", "3.0.0-rc2/11", "lib: 3.0, 4.0"},
		{"one JDK passes", ">=3.0", "3.0/11 3.0/21", "5.0/17 3.0/17", "lib: >=3.0; jdk: 11, 21"},
		{"a JDK and a release pass", ">=3.0", "3.0/11 5.0/11", "4.0/11 5.0/17", "lib: >=3.0 <4.0, >=5.0; jdk: 11"},
	} {
		failing := cellsOf(t, c.failing)
		tested := Tested{Bad: failing[0], Failing: failing, Passing: cellsOf(t, c.passing)}
		terms, ok := tested.narrow([]record.Term{{Axis: "lib", Values: []string{c.from}}})
		var got []string
		for _, term := range terms {
			got = append(got, term.Axis+": "+strings.Join(term.Values, ", "))
		}
		if diff := cmp.Diff(c.want, strings.Join(got, "; ")); diff != "" || !ok {
			t.Errorf("%s: %v %s", c.name, ok, diff)
		}
	}
}
