package html

import (
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"faultline/internal/record"
	"faultline/reporters/internal/sample"
	"faultline/reporters/internal/view"
)

func dataOf(t *testing.T, page string) (d data) {
	t.Helper()
	_, text, _ := strings.Cut(page, `id="data">`)
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&d); err != nil {
		t.Fatal(err)
	}
	return d
}

func unpack(t *testing.T, packed string) string {
	t.Helper()
	zip, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packed)))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(zip)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func panelsOf(t *testing.T, d data) map[string]panel {
	t.Helper()
	panels := map[string]panel{}
	for _, packed := range d.Details {
		if err := json.Unmarshal([]byte(unpack(t, packed)), &panels); err != nil {
			t.Fatal(err)
		}
	}
	return panels
}

func TestFailuresNeedNoScript(t *testing.T) {
	s := newSite(t)
	static, _, _ := strings.Cut(s.render(s.night()), "<script")
	for _, want := range []string{
		"SIGSEGV (0xb)", "Sums.large", "CCCL 2.7.0 is the first bad release", "faultline repro " + crashCell + " --run r5",
		"shard 2 left no result", `href="../state/runs/r5/` + crashCell + `.log"`,
	} {
		if !strings.Contains(static, want) {
			t.Errorf("the page's HTML lacks %q", want)
		}
	}
}

func TestAPassWithFailuresSaysSo(t *testing.T) {
	for _, c := range []struct {
		status record.Status
		trend  record.Trend
		want   string
		look   record.Status
	}{
		{record.Allowed, record.TrendNew, "Passed, with a new jvm-crash that is allowed", record.Allowed},
		{record.Allowed, record.TrendBack, "Passed, with a new jvm-crash that is allowed", record.Allowed},
		{record.Allowed, record.TrendOngoing, "Passed, with 1 allowed failure", record.Passed},
		{record.Flaky, record.TrendFlaky, "Passed, with 1 flaky failure", record.Flaky},
		{record.Failed, record.TrendNew, "Failed", record.Failed},
	} {
		cell := sample.Cell("udf", c.status)
		cell.SetFailures([]record.Failure{{Kind: record.JVMCrash, Signature: "v2:a", Trend: c.trend, Allowed: c.status == record.Allowed}})
		cell.Past = &record.Past{Trend: c.trend}
		page := newSite(t).render(&record.Run{Cells: []record.Cell{cell}})
		heading := fmt.Sprintf(`<h1><span class="tile %s" aria-hidden="true">%s</span> %s</h1>`, c.look, view.Mark(c.look), c.want)
		if !strings.Contains(page, heading) || !strings.Contains(page, "<title>"+c.want) {
			t.Errorf("a %s cell that is %s does not give %s", c.status, c.trend, heading)
		}
	}
}

func TestCausesWithOneCulpritShareAnEntry(t *testing.T) {
	run := sample.Night()
	second := run.Bisects[0]
	second.Failure = &record.Failure{Kind: record.JVMCrash, Signature: "v1:second", Cause: "SIGBUS"}
	run.Bisects = append(run.Bisects, second)
	for _, i := range []int{1, 3, 5} {
		run.Cells[i].SetFailures([]record.Failure{*run.Cells[i].Failure, *second.Failure})
	}
	top, _, _ := strings.Cut(newSite(t).render(run), `id="matrix"`)
	if strings.Count(top, "is the first bad release") != 1 || !strings.Contains(top, "SIGBUS") {
		t.Errorf("the top of the page is %s", top)
	}
}

func TestEveryProbeHasOneMark(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		versions := []string{"1.0", "1.1", "1.2", strings.Repeat("a", 40)}
		b := &record.Bisect{Outcome: record.Found, Good: map[string]string{"a": "1.0"}, Bad: map[string]string{"a": "1.2"}}
		for _, axis := range []string{"a", "b"}[:rapid.IntRange(0, 2).Draw(t, "culprits")] {
			b.Culprits = append(b.Culprits, record.Culprit{Axis: axis, LastGood: "1.0", FirstBad: "1.1", Line: versions[:3]})
		}
		for range rapid.IntRange(0, 20).Draw(t, "probes") {
			p := record.Probe{
				Values: rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "pypi:c"}), rapid.SampledFrom(versions)).Draw(t, "values"),
				Result: rapid.SampledFrom([]record.ProbeResult{record.ProbeGood, record.ProbeBad, record.ProbeUntestable}).Draw(t, "result"),
				Reused: rapid.Bool().Draw(t, "reused"),
			}
			b.Trail = append(b.Trail, p)
			if !p.Reused {
				b.Probes++
			}
		}
		drawn := newBisect(view.NewAnswer(b))
		marks := drawn.Elsewhere
		for _, l := range drawn.Lines {
			for _, s := range l.Stops {
				marks = append(marks, s.Marks...)
			}
		}
		counted := map[string]bool{}
		for _, m := range marks {
			if !m.Reused {
				counted[m.Key] = true
			}
		}
		if len(marks) != len(b.Trail) || len(counted) != b.Probes || drawn.Reused != len(b.Trail)-b.Probes {
			t.Fatalf("%d probes, of a trail of %d, have the marks %+v", b.Probes, len(b.Trail), marks)
		}
	})
}

func TestOnlyLogsAndArtifactsAreReadOrLinked(t *testing.T) {
	s := newSite(t)
	state := s.options().StateDir
	outside := s.put("../outside.log", "private")
	s.put("cache/config", "private")
	s.put("runs/r5/own.log", "from https://me:hunter2@index.example/")
	for name, target := range map[string]string{"link.log": outside, "relative.log": "../../cache/config", "folder": s.dir} {
		if err := os.Symlink(target, filepath.Join(state, "runs/r5", name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Mkfifo(filepath.Join(state, "runs/r5/pipe.log"), 0o666); err != nil {
		t.Fatal(err)
	}
	run := &record.Run{Bisects: []record.Bisect{{}}}
	for i, path := range []string{
		"runs/r5/own.log", outside, "../outside.log", "runs/../../outside.log", "runs/../cache/config", "cache/config", "runs/r5/link.log",
		"runs/r5/relative.log", "runs/r5/folder/outside.log", "runs/r5/pipe.log", "runs/r5", "runs", "javascript:void(0)", "//index.example/a",
	} {
		c := sample.Cell("a", record.Failed, fmt.Sprint("n=", i))
		c.Failure = &record.Failure{Signature: c.ID}
		c.Log = path
		c.Artifacts = []string{path}
		run.Cells = append(run.Cells, c)
		run.Bisects[0].Trail = append(run.Bisects[0].Trail, record.Probe{Log: path})
	}
	d := dataOf(t, s.render(run))
	if got := slices.Collect(maps.Keys(d.Texts)); !slices.Equal(got, []string{"runs/r5/own.log"}) {
		t.Fatalf("the page holds %q", got)
	}
	if got := unpack(t, d.Texts["runs/r5/own.log"].Packed); got != "from https://me:***@index.example/" {
		t.Errorf("the log reads %q", got)
	}
	for _, p := range panelsOf(t, d) {
		for _, f := range p.Files {
			if (f.Href != "") != (f.Path == "runs/r5/own.log") {
				t.Errorf("%s has the link %q", f.Path, f.Href)
			}
		}
	}
}

func TestTwoThousandFailingCellsFit(t *testing.T) {
	for _, c := range []struct{ tests, packages, wantListed int }{{2, 20, 2}, {60, 200, 3}} {
		t.Run(fmt.Sprint(c.tests, " tests and ", c.packages, " packages"), func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			run := s.badNight(c.tests, c.packages)
			page := s.render(run)
			t.Logf("%d bytes", len(page))
			if len(page) >= 5_000_000 {
				t.Errorf("the page has %d bytes", len(page))
			}
			d := dataOf(t, page)
			panels := panelsOf(t, d)
			for _, cell := range run.Cells {
				p := panels[cell.ID]
				if len(p.Failures) < c.wantListed || len(p.Failures)+p.Unlisted != c.tests {
					t.Fatalf("%s lists %d failures, and counts %d more", cell.ID, len(p.Failures), p.Unlisted)
				}
				if !strings.HasSuffix(unpack(t, d.Texts[cell.Log].Packed), "\nthe last line") || p.Files[0].Href == "" {
					t.Fatalf("%s lacks the end of its log, or the link to it", cell.ID)
				}
			}
		})
	}
}
