package narrow

import (
	"fmt"
	"strings"
	"testing"
)

// The runners themselves are tried in the pipelines package. These are the names that their projects lack.
func TestFiltersWidenWhatTheyCannotExpress(t *testing.T) {
	for _, c := range []struct{ test, file, want string }{
		{"p.SumTest.adds", "maven/unit", "p.SumTest#adds+adds[*]"},
		{"p.SumTest.adds two numbers", "maven/unit", "p.SumTest"},
		{"p.SumTest.initializationError", "maven/unit", "p.SumTest"},
		{"p.GrößeTest.adds", "maven/unit", "p.Gr*eTest#adds+adds[*]"},
		{"p.SumTest.größe", "gradle/patterns", "p.SumTest\np.SumTest$*\n"},
		{"p.SumSuite.adds, in 3.5.1", "maven/suites-with-tests", "*p.SumSuite adds"},
		{"p.SumSuite.(It is not a test it is a sbt.testing.SuiteSelector)", "sbt/substrings", ""},
		{"adds two numbers", "maven/unit", ""},
		{"Sum.One:*", "gtest/filter", ""},
	} {
		if got := Files([]string{c.test})["narrow/"+c.file]; got != c.want {
			t.Errorf("%q: %s is %q, want %q", c.test, c.file, got, c.want)
		}
	}
}

func TestNoNameNarrowsNothing(t *testing.T) {
	for _, tests := range [][]string{nil, {}, {"a.b", " "}} {
		if files := Files(tests); files != nil {
			t.Errorf("%q gave %d files", tests, len(files))
		}
	}
}

func TestManyTestsFitInAVariable(t *testing.T) {
	var tests []string
	for i := range 10_000 {
		tests = append(tests, fmt.Sprintf("SumTest.adds%d", i))
	}
	files := Files(tests)
	if files["narrow/maven/unit"] != "SumTest" {
		t.Errorf("Surefire gets %.100q", files["narrow/maven/unit"])
	}
	for name := range files {
		if name == "narrow/tests" || strings.HasPrefix(name, "narrow/gtest/") {
			t.Errorf("%s would be too long for a variable", name)
		}
	}
}
