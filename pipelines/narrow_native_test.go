package pipelines

import (
	"os/exec"
	"path/filepath"
	"testing"

	"faultline/internal/testenv"
)

func TestNarrowNative(t *testing.T) {
	testenv.NeedProgram(t, "gtest", "ctest")
	b := newProject(t, "native")
	testenv.Need(t, "gtest", exec.Command("g++", "-E", "-x", "c++", "-include", "gtest/gtest.h", "/dev/null").Run())
	compile := exec.Command("g++", filepath.Join(b.dir, "cases.cc"), "-o", filepath.Join(b.dir, "cases"), "-lgtest_main", "-lgtest", "-pthread")
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Run("gtest", func(t *testing.T) { narrowGTest(t, b) })
	t.Run("ctest", func(t *testing.T) { narrowCTest(t, b) })
}

const allCases = "more one row7 row8 size1 size2"

func narrowGTest(t *testing.T, b *bench) {
	withAndWithout(t, "[out.xml]", func(t *testing.T, reports string) {
		s := b.suite(t, "test: ./cases --gtest_output=xml:out.xml", reports)
		s.showsNoPass(s.passes("one row8 size1", "Sum.One", "Rows.Holds/1", "Typed/0"), "OneMore")
		s.fails("more", "OneMore")
		s.lacks("Small/Rows.Holds/2")
	})
	t.Run("without its source", func(t *testing.T) {
		b.suite(t, "build: rm cases.cc", "test: ./cases").runs("one size2", "Sum.One", "Typed/1.Fits")
	})
	t.Run("the user's filter", func(t *testing.T) {
		b.suite(t, "  GTEST_FILTER: '*-*More'", "test: ./cases").runs("one", "Sum.One", "Sum.OneMore")
		b.suite(t, "  GTEST_FILTER: Sum.*", "test: ./cases").runs("more one", "Sum.One")
	})
}

func narrowCTest(t *testing.T, b *bench) {
	const build = "build: cmake -B build -G 'Unix Makefiles'"
	withAndWithout(t, "[build/out.xml]", func(t *testing.T, reports string) {
		s := b.suite(t, build, "test: ctest --test-dir build --output-junit out.xml --no-tests=error", reports)
		s.showsNoPass(s.passes("awkward copy", "copy", "exit"), "copy-more")
		s.passes("query start", "query")
		s.passes(allCases, "unit.all")
		s.fails("copy", "copy")
		s.runs("spaced", "two words")
	})
	t.Run("the user's filter", func(t *testing.T) {
		s := b.suite(t, build, "test: cd build; ctest -R copy -E more")
		s.runs("copy", "copy")
		s.runs("copy", "copy", "copy-more", "query")
	})
	t.Run("a dashboard step", func(t *testing.T) {
		b.suite(t, build, "test: cd build; ctest -T Test -j2").runs("copy", "copy")
	})
	t.Run("make test", func(t *testing.T) {
		b.suite(t, build, "test: make -C build test").runs("copy", "copy")
	})
	t.Run("by its path", func(t *testing.T) {
		s := b.suite(t, build+"; ln -s $(command -v ctest)", "test: ./ctest --test-dir build -R unit")
		s.runs(allCases, "unit.all")
	})
	t.Run("cases inside a test", func(t *testing.T) {
		s := b.suite(t, build, "test: GTEST_OUTPUT=xml:out/ ctest --test-dir build -R unit", "reports: [build/out/*.xml]")
		s.showsNoPass(s.passes("one", "Sum.One"), "OneMore")
	})
}
