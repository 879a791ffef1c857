// Package sample makes runs for the reporters' tests.
package sample

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"faultline/internal/record"
)

const (
	goodCommit = "1111111111111111111111111111111111111111"
	badCommit  = "2222222222222222222222222222222222222222"
)

// Cell returns a cell with values given as "axis=value".
func Cell(example string, status record.Status, values ...string) record.Cell {
	c := record.Cell{ID: example, Example: example, Status: status, Values: map[string]string{}, Seconds: 12}
	for _, pair := range values {
		axis, value, _ := strings.Cut(pair, "=")
		c.ID += "-" + value
		c.Values[axis] = value
	}
	c.Log = "runs/r5/" + c.ID + ".log"
	return c
}

// Night returns a run with every status, and one failure that has a history and a culprit.
func Night() *record.Run {
	start := time.Date(2030, 1, 5, 3, 0, 0, 0, time.UTC)
	run := &record.Run{
		Format: record.Format, ID: "r5", Profile: "nightly", Engine: "podman", Command: "faultline", Commit: goodCommit,
		Started: start, Finished: start.Add(185 * time.Second), Axes: []string{"os", "jdk", "cccl", "scala"},
	}
	crash := &record.Failure{
		Kind: record.JVMCrash, Signature: "v1:crash", Cause: "SIGSEGV (0xb) at pc=0x0", Stage: record.StageTest, ExitCode: 134,
		Hint:    "Check that the native libraries were built on the same headers.",
		Excerpt: []string{"# A fatal error has been detected", "#  SIGSEGV (0xb) at pc=0x0", "# Problematic frame:"},
		Crash:   &record.Crash{Frame: "engine::sum(resource_ref<host>)"},
	}
	for _, jdk := range []string{"11", "17", "21"} {
		pinned := Cell("udf", record.Passed, "os=debian12", "jdk="+jdk, "cccl=2.5.0")
		latest := Cell("udf", record.Failed, "os=debian12", "jdk="+jdk, "cccl=2.8.5")
		latest.Requested = map[string]string{"cccl": "latest"}
		latest.Failure = crash
		latest.Artifacts = []string{"runs/r5/hs_err.log"}
		latest.Findings = []record.Finding{{Kind: "cccl-mix", Message: "libudf.so has CCCL 2.8.5, libengine.so 2.5.0"}}
		latest.Past = &record.Past{
			Trend: record.TrendNew, Since: "r5", LastGreen: "r4", Recent: []record.Status{record.Passed, record.Error, record.Passed},
			Changes: []record.Change{{Name: "cccl", From: "2.5.0", To: "2.8.5"}},
		}
		run.Cells = append(run.Cells, pinned, latest)
	}
	for i, status := range []record.Status{record.Passed, record.Flaky, record.Allowed, record.Built, record.Skipped, record.Error} {
		c := Cell("sql", status, fmt.Sprintf("jdk=%d", 17+4*(i%2)), fmt.Sprintf("scala=2.13.%d", i/2))
		c.Reason = map[record.Status]string{
			record.Allowed: "known upstream", record.Built: "no GPU here", record.Skipped: "the script exited 125", record.Error: "shard 2 left no result",
		}[status]
		switch status {
		case record.Flaky, record.Allowed:
			c.Failure = &record.Failure{Kind: record.TestFailure, Signature: "v1:" + string(status), Cause: "expected 3 but was " + fmt.Sprint(i), Test: "JoinSuite.outer"}
		case record.Passed:
			c.Past = &record.Past{Trend: record.TrendFixed, Recent: []record.Status{record.Failed}}
		}
		run.Cells = append(run.Cells, c)
	}
	run.Bisects = []record.Bisect{bisect(crash, run.Cells[1].ID)}
	return run
}

func bisect(f *record.Failure, cell string) record.Bisect {
	b := record.Bisect{
		Outcome: record.Found, Probes: 8, Builds: 6, Confidence: 0.9934, Example: "udf", Cell: cell, Failure: f,
		Culprits: []record.Culprit{{
			Axis: "cccl", LastGood: "2.6.1", FirstBad: "2.7.0", Commit: badCommit, Subject: "Add a field to the vtable",
			URL: "https://git.example/cccl/commit/" + badCommit, PullRequest: "#22",
			Line: []string{"2.5.0", "2.6.0", "2.6.1", "2.7.0", "2.8.0", "2.8.1", "2.8.2", "2.8.5"},
		}},
		FirstBadCommand: "faultline run --only cccl=2.7.0", Remedy: `- {cccl: ">=2.7.0"}`,
	}
	for _, probe := range strings.Fields("2.8.5=bad 2.5.0=good 2.7.0=bad 2.6.0=untestable 2.6.1=good 2.7.0=bad " + badCommit + "=bad " + goodCommit + "=good") {
		name, result, _ := strings.Cut(probe, "=")
		p := record.Probe{Values: map[string]string{"cccl": name}, Result: record.ProbeResult(result)}
		if p.Result == record.ProbeUntestable {
			p.Reason = "the package is broken"
		}
		b.Trail = append(b.Trail, p)
	}
	return b
}

// Unruly is text that a terminal, a CI runner, Markdown, HTML or XML would each act on.
const Unruly = "::error::x ##[group]y \x1b[2J\x1b]0;title\a\u009b31m\u202e\x00\xff @someone #12 www.example.test :smile: | `` ``` " +
	"</script></details><img src=x onerror=\"document.title='run'\"> [a](https://example.test) ]]> --> **b** $x$" +
	"\n::add-mask::z\r  ::warning::w\n```\n<!-- faultline:end -->\n# heading @someone"

// Everywhere returns a run that has s in every field that comes from a user, a log or a repository.
func Everywhere(s string) *record.Run {
	f := &record.Failure{
		Kind: record.Unknown, Signature: "v1:x", Cause: s, Test: s, Hint: s, Excerpt: []string{s, s},
		Crash: &record.Crash{Signal: s, Frame: s, JavaFrame: s, Libraries: []string{s}},
	}
	changes := []record.Change{{Name: s, From: s, To: s}}
	run := &record.Run{Format: record.Format, ID: s, Profile: s, Command: s, Commit: s, Engine: s, Axes: []string{s, "b"}, Warnings: []string{s}}
	run.Holds = []record.HeldVersion{{Example: s, Name: s, Value: s, At: s, Status: record.HoldUnchecked, Note: s}}
	for i, status := range []record.Status{record.Failed, record.Allowed, record.Passed, record.Skipped} {
		c := record.Cell{
			ID: s + fmt.Sprint(i), Example: s, Status: status, Reason: s, RunsOn: s, Log: s, Artifacts: []string{s},
			Values: map[string]string{s: s + fmt.Sprint(i/2), "b": s + fmt.Sprint(i%2), "c": s}, Requested: map[string]string{s: s},
			Findings: []record.Finding{{Kind: s, Message: s, Paths: []string{s}}}, Env: &record.Env{Engine: s, Image: s},
			Past: &record.Past{Trend: record.TrendOngoing, Since: s, LastGreen: s, Changes: changes},
		}
		if status.Fails() {
			first := *f
			first.InTest = true
			first.Trend = record.TrendNew
			first.Reason = s
			second := first
			second.Test = s + "2"
			c.SetFailures([]record.Failure{first, second})
			c.Warnings = []string{s}
			c.Past.Fixed = []record.Fixed{{Test: s + "3", Signature: s}}
		}
		run.Cells = append(run.Cells, c)
	}
	run.Bisects = []record.Bisect{{
		Outcome: record.Found, Example: s, Failure: f, Notes: []string{s}, Changes: changes, LastGoodCommand: s, Remedy: s,
		Culprits: []record.Culprit{{
			Axis: s, LastGood: s, FirstBad: s + "1", Commit: s, Candidates: []string{s}, Subject: s, Pin: s,
			URL: "javascript:void(0)", PullRequest: "#" + s,
		}},
		Trail: []record.Probe{{Values: map[string]string{s: s}, Result: record.ProbeUntestable, Reason: s}},
	}}
	return run
}

// Large returns a run of n cells over five axes, of which some fail in a few ways.
func Large(n int) *record.Run {
	run := &record.Run{Format: record.Format, ID: "r1", Axes: []string{"os", "jdk", "scala", "cuda", "cccl"}}
	for i := range n {
		os := i % 4
		jdk := i / 4 % 4
		scala := i / 16 % 5
		cuda := i / 80 % 5
		cccl := i / 400
		c := Cell("udf", record.Passed, fmt.Sprint("os=linux", os), fmt.Sprint("jdk=", 9+4*jdk), fmt.Sprint("scala=2.13.", scala),
			fmt.Sprint("cuda=12.", cuda), fmt.Sprintf("cccl=2.%d.0", cccl))
		if cccl >= 3 && cuda < 2 || i%331 == 7 {
			c.Status = record.Failed
			c.Failure = &record.Failure{Kind: record.CompileError, Signature: fmt.Sprint("v1:", cuda), Cause: fmt.Sprint("error: no member ", cuda)}
		}
		run.Cells = append(run.Cells, c)
	}
	return run
}

// Plan returns the cells of Large, not yet run.
func Plan(n int) *record.Run {
	run := Large(n)
	for i, c := range run.Cells {
		run.Cells[i] = record.Cell{ID: c.ID, Example: c.Example, Values: c.Values}
	}
	return run
}

// Packages returns n floating conda packages. Another seed gives them other versions and builds.
func Packages(n int, seed uint64) []record.Package {
	random := rand.New(rand.NewPCG(seed, 0))
	packages := make([]record.Package, n)
	for i := range packages {
		version := fmt.Sprintf("%d.%d.%d=h%07x_%d", random.IntN(9), random.IntN(30), random.IntN(9), random.IntN(1<<28), random.IntN(3))
		packages[i] = record.Package{Name: fmt.Sprintf("conda:lib%d", i), Version: version, Step: "build"}
	}
	return packages
}
