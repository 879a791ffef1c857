package html

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/reporters/internal/sample"
)

const (
	lastNight = "20300104-030000.000-aaaa"
	crashCell = "udf-debian12-11-2.8.5"
	crashFile = "runs/r5/artifacts/" + crashCell + "/a b#1/hs_err_pid7.log"
	crashText = "# SIGSEGV (0xb) at pc=0x0"
)

// site is a folder with a state folder in it, and pages in another.
type site struct {
	*testing.T
	dir string
}

func newSite(t *testing.T) site { return site{t, t.TempDir()} }

func (s site) options() Options {
	return Options{StateDir: filepath.Join(s.dir, "state"), PageDir: filepath.Join(s.dir, "pages")}
}

// put writes a file in the state folder, and returns its path.
func (s site) put(name, text string) string {
	s.Helper()
	path := filepath.Join(s.options().StateDir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		s.Fatal(err)
	}
	return path
}

func (s site) render(run *record.Run) string {
	s.Helper()
	var page bytes.Buffer
	if err := WriteWith(&page, run, s.options()); err != nil {
		s.Fatal(err)
	}
	return page.String()
}

// publish writes a run's page, and returns its path.
func (s site) publish(name string, run *record.Run) string {
	s.Helper()
	return s.put("../pages/"+name, s.render(run))
}

// night is sample.Night with its files, a probe that was reused, and a cell of which two tests have long failed.
func (s site) night() *record.Run {
	run := sample.Night()
	crashed := &run.Cells[1]
	crashed.Artifacts = []string{crashFile}
	crashed.Past.LastGreen = lastNight
	crashed.Env = &record.Env{Engine: "podman", Resolved: sample.Packages(100, 1)}
	s.put(crashed.Log, strings.Repeat("compiling\n", 50_000)+"10%\r\x1b[32m100%\x1b[0m\n"+crashText+"\n"+strings.Repeat("cleaning up\n", 500))
	s.put(crashFile, "# Problematic frame\n"+strings.Repeat("a mapping\n", 50_000))

	b := &run.Bisects[0]
	for i := range b.Trail {
		b.Trail[i].Log = fmt.Sprintf("bisects/k/%d/logs/udf.log", i)
		s.put(b.Trail[i].Log, "built with "+b.Trail[i].Values["cccl"])
	}
	s.put("bisects/k/2/artifacts/udf/hs_err_pid9.log", "the probe's crash")
	b.Trail[1].Values["pypi:other"] = "1" // so that no line has it
	b.Trail = append([]record.Probe{{Values: b.Trail[0].Values, Result: record.ProbeBad, Reused: true, Log: crashed.Log}}, b.Trail...)

	old := sample.Cell("sql", record.Failed, "jdk=17", "scala=2.13.3")
	sum := record.Failure{Kind: record.TestFailure, Signature: "v2:sum", InTest: true, Test: "Sums.small", Cause: "1 != 2", Trend: record.TrendOngoing, Since: lastNight}
	large := sum
	large.Test = "Sums.large"
	large.Cause = "<b>9</b> != 8"
	old.SetFailures([]record.Failure{sum, large})
	old.Past = &record.Past{Trend: record.TrendOngoing, Since: lastNight}
	run.Cells = append(run.Cells, old)
	return run
}

// noise returns lines that hardly compress.
func noise(random *rand.Rand, lines int) []string {
	all := make([]string, lines)
	for i := range all {
		all[i] = fmt.Sprintf("%x %x %x %x", random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())
	}
	return all
}

// badNight returns 2,000 cells that all fail, each with a long log, and with tests and packages that no other has.
func (s site) badNight(tests, packages int) *record.Run {
	random := rand.New(rand.NewPCG(1, 2))
	log := s.put("runs/r5/log", strings.Join(noise(random, 20_000), "\n")+"\nthe last line\n")
	run := sample.Large(2000)
	for i := range run.Cells {
		c := &run.Cells[i]
		c.Status = record.Failed
		c.Env = &record.Env{Resolved: sample.Packages(packages, uint64(i))}
		var failures []record.Failure
		for n, message := range noise(random, tests) {
			failures = append(failures, record.Failure{
				Kind: record.TestFailure, Signature: fmt.Sprint("v2:", i%300), InTest: true,
				Test: fmt.Sprint("Suite.test", n), Cause: message, Excerpt: noise(random, 3),
			})
		}
		c.SetFailures(failures)
		if err := os.Link(log, filepath.Join(s.options().StateDir, c.Log)); err != nil {
			s.Fatal(err)
		}
	}
	return run
}
