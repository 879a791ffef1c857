package pipelines

import (
	"os/exec"
	"strconv"
	"testing"

	"faultline/internal/shell"
	"faultline/internal/testenv"
)

func TestNarrowGradle(t *testing.T) {
	testenv.Slow(t)
	gradle, err := exec.LookPath("gradle")
	testenv.Need(t, "gradle", err)
	t.Parallel()
	b := newProject(t, "jvm")
	// A real wrapper would download Gradle.
	b.write("gradlew", "#!/bin/sh\nexec "+shell.Quote(gradle)+" \"$@\"\n")
	b.write("gradle.properties", "org.gradle.jvmargs=-XX:TieredStopAtLevel=1\norg.gradle.caching=true\n")
	home := "  GRADLE_USER_HOME: " + strconv.Quote(t.TempDir())

	t.Run("log", func(t *testing.T) {
		s := b.suite(t, home, "test: ./gradlew test --continue")
		s.showsNoPass(s.passes("five four rows5 rows5", "FourTest.one", "FiveTest.one", "FiveTest.rows"), "FiveTest.oneMore")
		s.passes("nested rows4 rows4", "inside", "row[c#d]")
	})
	t.Run("reports", func(t *testing.T) {
		s := b.suite(t, home, "test: gradle test", "reports: ['junit4/build/test-results/*/*.xml', 'junit5/build/test-results/*/*.xml']")
		s.shows("nested", "p.OuterTest$Inner.inside()")
	})
	t.Run("the user's filter", func(t *testing.T) {
		s := b.suite(t, home, "test: gradle -q junit4:test junit5:test --tests FiveTest.oneMore")
		c := s.runs("five-more four rows4 rows4", "FourTest.one", "p.RowsTest.row[c#d]")
		if !c.Results().Passed(failureOf("FourTest.one")) {
			t.Errorf("a quiet log does not show the pass: %+v\n%s", c.Tests, s.lastLog(c))
		}
	})
}
