package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
)

// In these projects each of 50 tests notes in $OUT/ran that it ran, and release 41 of 64 breaks the one numbered 17.

const (
	pytestSuite = `import os, pytest
@pytest.mark.parametrize("n", range(50))
def test_sum(n):
    with open(os.environ["OUT"] + "/ran", "a") as ran:
        print(n, file=ran)
    assert n != 17 or int(os.environ["MATRIX_LIB"]) < 41
`
	surefireSuite = `import java.nio.file.*;
public class SumTest {
  void check(int n) throws Exception {
    Files.write(Paths.get(System.getenv("OUT"), "ran"), (n + "\n").getBytes(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    org.junit.Assert.assertTrue(n != 17 || Integer.parseInt(System.getenv("MATRIX_LIB")) < 41);
  }
`
)

func TestABisectRunsAQuarterOfTheTestsOfGitBisect(t *testing.T) {
	// git bisect run takes six steps through 64 releases, with neither end run.
	const byGit = 6 * 50
	check := func(s *site) {
		b := s.bisect()
		s.names(b, "41")
		s.Logf("%d tests in %d probes; git bisect run takes %d", len(s.trace("ran")), b.Probes, byGit)
		if ran := len(s.trace("ran")); ran > byGit/4 || b.CPUTime <= 0 {
			s.Errorf("%d tests ran, in %v seconds of CPU", ran, b.CPUTime)
		}
	}
	t.Run("pytest", func(t *testing.T) {
		testenv.NeedProgram(t, "pytest", "pytest")
		s := newReleases(t, 64, "axes: [lib]", "test: pytest -q")
		s.put(filepath.Join(s.dir, "test_sum.py"), pytestSuite)
		check(s)
	})
	t.Run("surefire", func(t *testing.T) {
		testenv.Slow(t)
		testenv.NeedProgram(t, "maven", "mvn")
		s := newReleases(t, 64, "axes: [lib]", "test: MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B -o surefire:test", "reports: [target/surefire-reports]")
		s.compileSurefireSuite()
		check(s)
	})
}

func (s *site) compileSurefireSuite() {
	pom, err := os.ReadFile("testdata/runners/surefire/pom.xml")
	if err != nil {
		s.Fatal(err)
	}
	s.put(filepath.Join(s.dir, "pom.xml"), string(pom))
	source := surefireSuite
	for n := range 50 {
		source += fmt.Sprintf("  @org.junit.Test public void sum%[1]d() throws Exception { check(%[1]d); }\n", n)
	}
	s.put(filepath.Join(s.dir, "SumTest.java"), source+"}\n")
	prepare := exec.CommandContext(s.Context(), "sh", "-ec", `mkdir -p src/test/java; mv SumTest.java src/test/java
		OUT=$PWD/target MATRIX_LIB=1 mvn -B test; rm -r target/surefire-reports`)
	prepare.Dir = s.dir
	if out, err := prepare.CombinedOutput(); err != nil {
		testenv.Need(s, "maven", fmt.Errorf("%w: %s", err, out))
	}
}

// newOwnRunner returns a site whose runner is a script, with the tests A.t1 to B.t4 and C.t1 to C.t4. It runs those that
// choose prints, and B.t3 fails if a condition holds. $done has the tests that ran before it.
func newOwnRunner(t *testing.T, choose, condition string) *site {
	runner := `all=$(echo {A,B,C}.t{1,2,3,4} | tr ' ' '\n'); done=; code=0
echo '<testsuite>' >r.xml
for test in $(` + choose + `); do
  echo $test >>$OUT/ran; result=
  if [ $test = B.t3 ] && { ` + condition + `; }; then result='<failure message="wrong sum"/>'; code=1; fi
  echo "<testcase classname='${test%.*}' name='${test#*.}'>$result</testcase>" >>r.xml; done="$done $test"
done
echo '</testsuite>' >>r.xml; exit $code`
	return newReleases(t, 8, "shell: bash", "reports: [r.xml]", script("test", runner))
}

const askedTests = `echo "$all" | grep -xF "${FAULTLINE_TESTS-$all}"`

func TestABisectWidensUntilTheEndsBehave(t *testing.T) {
	for name, c := range map[string]struct {
		choose, condition string
		tests             int // that the last probe is asked to run; 0 is all
	}{
		"one test is enough":          {askedTests, `[ $MATRIX_LIB -ge 5 ]`, 1},
		"it fails after its class":    {askedTests, `[ $MATRIX_LIB -ge 5 ] && [[ $done = *B.t1* ]]`, 4},
		"it fails after another":      {askedTests, `[ $MATRIX_LIB -ge 5 ] && [[ $done = *A.t1* ]]`, 0},
		"it passes only in its class": {askedTests, `[ $MATRIX_LIB -ge 5 ] || [[ $done != *B.t1* ]]`, 4},
		"the runner is not narrowed":  {`echo "$all"`, `[ $MATRIX_LIB -ge 5 ]`, 0},
		"the filter matches nothing":  {`[ -n "${FAULTLINE_TESTS-}" ] || echo "$all"`, `[ $MATRIX_LIB -ge 5 ]`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newOwnRunner(t, c.choose, c.condition)
			b := s.bisect()
			s.names(b, "5")
			if last := b.Trail[len(b.Trail)-1]; last.Tests != c.tests {
				t.Errorf("the last probe was asked for %d tests, want %d", last.Tests, c.tests)
			}
		})
	}
}

func TestAProbeInWhichTheTestDidNotRunIsNotGood(t *testing.T) {
	s := newOwnRunner(t, `[ $MATRIX_LIB = 5 ] || `+askedTests, `[ $MATRIX_LIB -ge 5 ]`)
	b := s.bisect()
	if b.Outcome != record.Range || !slices.Equal(b.Culprits[0].Candidates, []string{"5", "6"}) {
		t.Errorf("the bisect ended as %s with %+v", b.Outcome, b.Culprits)
	}
}

func TestABisectGoesOnWithTheTestsThatItHadChosen(t *testing.T) {
	s := newOwnRunner(t, askedTests, `[ $MATRIX_LIB -ge 5 ] && [[ $done = *B.t1* ]]`)
	b := s.bisect("--max-probes", "1")
	for tries := 0; b.Unfinished && tries < 30; tries++ {
		b = s.bisect("--max-probes", "1")
	}
	s.names(b, "5")
	if whole := strings.Count(strings.Join(s.trace("ran"), " "), "A.t1"); whole != 1 {
		t.Errorf("all tests ran %d times", whole)
	}
}
