package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
)

// What init writes for testdata/init must run each project's one test, with the tools that it names, from conda-forge.
// The projects share one state folder so that they share their toolchains and downloads.
func TestInitThenRun(t *testing.T) {
	testenv.Slow(t)
	needs(t, "conda", "micromamba", "--version")
	t.Parallel()
	s := &site{T: t, dir: t.TempDir(), out: t.TempDir()}
	// Nothing here runs long enough to repay compiling it well.
	s.env = []string{
		"GRADLE_USER_HOME=" + t.TempDir(), "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
		"MAMBA_COMPILE_PYC=false", "PIP_COMPILE=false", "SBT_OPTS=-Dsbt.server.autostart=false",
	}
	if err := os.CopyFS(s.dir, os.DirFS("testdata/init")); err != nil {
		t.Fatal(err)
	}

	// For each example, a package that Faultline must have seen it install.
	installs := map[string]string{
		"with-conda": "conda:pytest", "with-gradle": "maven:junit:junit", "with-maven": "pypi:pytest", "with-pip": "pypi:six",
		"with-poetry": "pypi:six", "with-requirements": "pypi:six", "with-sbt": "maven:junit:junit", "with-uv": "pypi:six",
	}
	if p := s.start("init"); p.Wait() != nil {
		t.Fatal(&p.log)
	}
	allPassed := strings.TrimSpace(strings.Repeat("passed ", len(installs)))
	for _, c := range s.start("run", "--engine", "host", "--jobs", "2").ends(0, allPassed).Cells {
		t.Logf("%s took %.0f s", c.Example, c.Seconds)
		if c.Tests == nil || c.Tests.Run != 1 || c.Tests.FromLog {
			t.Errorf("%s has the tests %+v, want one from a report", c.Example, c.Tests)
		}
		if !slices.ContainsFunc(c.Env.Resolved, func(p record.Package) bool { return p.Name == installs[c.Example] }) {
			t.Errorf("%s was not seen to install %s", c.Example, installs[c.Example])
		}
	}

	// pytest exits 0 when it skips every test. With --refresh the cell's own micromamba must also reach its channel,
	// for which it may need this machine's certificates.
	s.put(filepath.Join(s.dir, "with-conda/test_python.py"), "import pytest\n@pytest.mark.skip\ndef test_nothing(): pass\n")
	c := s.start("run", "--engine", "host", "--example", "with-conda", "--refresh").ends(1, "failed").Cells[0]
	if len(c.Failures) != 1 || c.Failures[0].Kind != record.NoTests {
		t.Errorf("with no test run, the failures are %+v", c.Failures)
	}
}
