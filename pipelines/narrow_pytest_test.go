package pipelines

import (
	"testing"

	"faultline/internal/testenv"
)

func TestNarrowPytest(t *testing.T) {
	testenv.NeedProgram(t, "pytest", "pytest")
	b := newProject(t, "pytest")
	withAndWithout(t, "[out/*.xml]", func(t *testing.T, reports string) {
		s := b.suite(t, "test: pytest -q --junitxml=out/all.xml", reports)
		s.showsNoPass(s.passes("one", "test_one"), "test_one_more")
		s.passes("awkward nested seeded version", "test_text[it", "test_inside", "test_random[seed", "test_version[lib")
		s.fails("seeded", "test_random[seed")
		s.lacks("tests.test_a.test_gone")
	})
	t.Run("names", func(t *testing.T) {
		s := b.suite(t, "test: pytest -q tests/test_a.py tests/more")
		for test, want := range map[string]string{
			"tests.test_a.test_version[lib-0.9.1]": "version",
			"tests.test_a.test_text[gone]":         "awkward plain",
			"tests.test_a.TestOuter":               "method nested",
			"tests/more/test_b.py":                 "other",
		} {
			if _, ran := s.probe(test); ran != want {
				t.Errorf("%q ran %q, want %q", test, ran, want)
			}
		}
	})
	t.Run("two commands", func(t *testing.T) {
		s := b.suite(t, "test: pytest tests/test_a.py --junitxml=a.xml; PYTHONPATH=. pytest tests/more --junitxml=b.xml", "reports: [a.xml, b.xml]")
		if c, ran := s.probe("tests.more.test_b.test_other"); ran != "other" || c.Tests.Run != 1 || c.Failure != nil {
			t.Errorf("%q ran\n%s", ran, s.lastLog(c))
		}
	})
	t.Run("the user's filter", func(t *testing.T) {
		s := b.suite(t, "  PYTEST_ADDOPTS: -k 'not inside'", "test: pytest")
		if _, ran := s.probe("tests.test_a.TestOuter"); ran != "method" {
			t.Errorf("%q ran", ran)
		}
	})
	t.Run("a report of the build", func(t *testing.T) {
		s := b.suite(t, "build: pytest --junitxml=old.xml; sleep 0.1", "test: pytest --junitxml=new.xml", "reports: ['*.xml']")
		if c, _ := s.probe("tests.test_a.test_one"); c.Tests.Run != 1 {
			t.Errorf("%+v counts tests that the probe left out", c.Tests)
		}
	})
	t.Run("no test script", func(t *testing.T) {
		s := b.suite(t, "build: pytest tests/more")
		if _, ran := s.probe("tests.test_a.test_one"); ran != "other" {
			t.Errorf("%q ran", ran)
		}
	})
}
