package search

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"faultline/internal/record"
)

func TestCommits(t *testing.T) {
	diamond := [][]int{nil, {0}, {0}, {1}, {3, 2}, {4}}
	fourth := make([]bool, 33) // only every fourth commit touches the paths
	for x := range fourth {
		fourth[x] = x%4 != 0
	}
	from := func(first int) func(Mix) bool { return func(m Mix) bool { return m[0] >= first } }
	for name, c := range map[string]struct {
		Graph
		fails     func(Mix) bool
		want      string
		maxBuilds int
	}{
		"the merge itself":   {Graph{Parents: diamond}, from(4), "found 0:[4]", 5},
		"a side branch":      {Graph{Parents: diamond}, func(m Mix) bool { return m[0] == 2 || m[0] >= 4 }, "found 0:[2]", 5},
		"a fix":              {Graph{Parents: lineOf(33), Fix: true}, func(m Mix) bool { return m[0] < 9 }, "found 0:[9]", 7},
		"inside the paths":   {Graph{Parents: lineOf(33), Dormant: fourth}, from(12), "found 0:[12]", 5},
		"outside the paths":  {Graph{Parents: lineOf(33), Dormant: fourth}, from(10), "found 0:[10]", 7},
		"the base fails too": {Graph{Parents: lineOf(33)}, from(0), "baseline-fails", 7},
		"no commit fails":    {Graph{Parents: lineOf(33)}, from(99), "not-reproduced", 12},
		"never fixed":        {Graph{Parents: lineOf(33), Fix: true}, from(0), "baseline-fails", 7},
	} {
		probe, built := counting(steady(c.fails))
		r := Commits(t.Context(), c.Graph, probe, Options{MaxProbes: 60})
		if got := summary(r); got != c.want || len(built) > c.maxBuilds {
			t.Errorf("%s: %q in %d builds and %d probes, want %q", name, got, len(built), r.Probes, c.want)
		}
	}
}

func TestFlakeAtEveryCommit(t *testing.T) {
	const runs = 1500
	outcomes := map[record.Outcome]int{}
	for seed := range runs {
		outcomes[Commits(t.Context(), Graph{Parents: lineOf(9)}, oneGuilty(seed, 1, 0.5, 0.5).probe, Options{}).Outcome]++
	}
	if outcomes[record.Found] > runs/50 || outcomes[record.BothFlaky] < runs*9/10 {
		t.Errorf("outcomes: %v", outcomes)
	}
}

// TestGitBisectFigures gives real `git bisect run` the one-axis worlds of TestFigures, for comparison.
func TestGitBisectFigures(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	git := func(stdin string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(stdin), append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	var history strings.Builder
	for x := range 64 {
		fmt.Fprintf(&history, "commit refs/heads/main\ncommitter t <t@example.com> %d +0000\ndata <<END\n%d\nEND\n", x+1, x)
	}
	git("", "init", "--quiet", "--initial-branch=main")
	git(history.String(), "fast-import", "--quiet")

	// The script reads its luck from a file, a line for each run: the exit status on each side.
	const script = `echo >>runs; set -- $(sed -n "$(wc -l <runs)p" luck); [ "$(git log -1 --format=%s BISECT_HEAD)" -ge "$(cat first)" ] && exit $1; exit $2`
	for _, rates := range [][2]float64{{1, 0}, {0.9, 0}, {0.5, 0}, {0.1, 0}, {0.5, 0.5}} {
		var f figures
		for seed := range max(*seeds/10, 1) {
			w := oneGuilty(seed, 1, rates[0], rates[1])
			var luck string
			for range 10 {
				draw := w.rng.Float64()
				luck += fmt.Sprintln(int(verdict(draw < w.bad)), int(verdict(draw < w.good)))
			}
			for name, text := range map[string]string{"luck": luck, "runs": "", "first": strconv.Itoa(w.truth[0])} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			git("", "bisect", "start", "--no-checkout", "main", "main~63")
			git("", "bisect", "run", "sh", "-c", script)
			named, _ := strconv.Atoi(git("", "log", "-1", "--format=%s", "refs/bisect/bad"))
			runs, _ := os.ReadFile(filepath.Join(dir, "runs"))
			f.add(w, Result{Outcome: record.Found, Confidence: 1, Probes: len(runs), Culprits: []Culprit{{Candidates: []int{named}}}}, len(runs))
		}
		t.Logf("git bisect run, rates %v: %s", rates, f)
		if rates[0] == 1 && f.right != f.runs {
			t.Error("git misses a steady culprit, so the comparison is unfair")
		}
	}
}
