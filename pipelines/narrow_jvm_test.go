package pipelines

import (
	"testing"

	"faultline/internal/testenv"
)

func TestNarrowMaven(t *testing.T) {
	testenv.Slow(t)
	testenv.NeedProgram(t, "maven", "mvn")
	t.Parallel()
	b := newProject(t, "jvm")
	const quick = "  MAVEN_OPTS: -XX:TieredStopAtLevel=1"
	const modules = " -pl junit4,junit5,testng"
	const keepGoing = " --fail-at-end"

	t.Run("surefire", func(t *testing.T) {
		withAndWithout(t, "[junit4/target/*-reports/TEST-*.xml, '{junit5,testng}/target/*-reports/TEST-*.xml']", func(t *testing.T, reports string) {
			s := b.suite(t, quick, "build: mvn -B -q test-compile"+modules, "test: mvn -B -q surefire:test"+keepGoing+modules, reports)
			s.showsNoPass(s.passes("five four ng rows5 rows5", "FourTest.one", "FiveTest.one", "FiveTest.rows", "NgTest.one"), "FiveTest.oneMore")
			s.passes("nested rows4 rows4 rows4-more rows4-more", "inside", "RowsTest.row")
		})
	})
	t.Run("surefire 2", func(t *testing.T) {
		s := b.suite(t, quick, "test: mvn -B -q test -pl junit4 -Dsurefire.version=2.17")
		s.shows("four", "p.FourTest.one")
		s.shows("rows4 rows4 rows4-more rows4-more", "row[c#d](p.RowsTest)")
	})
	t.Run("failsafe", func(t *testing.T) {
		s := b.suite(t, quick, "test: mvn -B verify -pl failsafe", "reports: ['failsafe/target/*-reports/TEST-*.xml']")
		s.shows("server-in-failsafe", "p.ServerIT.one")
	})
	t.Run("executions with includes", func(t *testing.T) {
		s := b.suite(t, quick, "test: MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B verify -pl failsafe", "build: sed -i.old 's/<!--includes\\(.*\\)-->/<includes\\1/' failsafe/pom.xml")
		s.shows("slow-in-failsafe", "p.SlowCheck.one")
	})
	t.Run("scalatest", func(t *testing.T) {
		withAndWithout(t, "[scalatest/target/scalatest-reports/TEST-*.xml]", func(t *testing.T, reports string) {
			s := b.suite(t, quick, "build: mvn -B -q test-compile -pl scalatest", "test: mvn -B scalatest:test -pl scalatest", reports)
			s.showsNoPass(s.passes("awkward pops", "costs", "pop"), "adds")
			s.lacks("p.GoneSuite.adds")
		})
	})
}
