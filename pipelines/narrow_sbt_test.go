package pipelines

import (
	"testing"

	"faultline/internal/testenv"
)

func TestNarrowSbt(t *testing.T) {
	testenv.Slow(t)
	testenv.NeedProgram(t, "sbt", "sbt")
	t.Parallel()
	b := newProject(t, "jvm")
	const sbt = "sbt -batch -J-XX:TieredStopAtLevel=1 -Dsbt.server.autostart=false -Dsbt.global.base=$FAULTLINE_CACHE/sbt"
	s := b.suite(t, "build: "+sbt+" Test/compile", "test: "+sbt+" test")

	c := s.shows("awkward pops", `SumSuite.it's "$(exit 1)", and costs more in 1.2.0 [*]`, "StackSpec.should pop the last")
	if c.Results().Passed(failureOf("SumSuite.adds")) {
		t.Errorf("a test that did not run counts as passed: %+v", c.Tests)
	}
	s.runs("pops pushes", "p.StackSpec")
}
