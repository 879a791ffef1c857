package nights_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/app"
	"faultline/pipelines/internal/resolved/python/pythontest"
)

func (n *nights) matrix() string {
	text, err := os.ReadFile(filepath.Join(n.Dir, "matrix.yaml"))
	if err != nil {
		n.t.Fatal(err)
	}
	return string(text)
}

// watch runs a green night that bisects, and checks its first hold, written as "status tried fixed-in". It returns how
// many cells were tried without it.
func (n *nights) watch(want string) int {
	n.t.Helper()
	var tries atomic.Int32
	n.onEvent = func(e app.Event) {
		if strings.Contains(e.Text, "without the hold") {
			tries.Add(1)
		}
	}
	run := n.run(record.Passed, app.RunOptions{Machine: refresh, Bisect: n.search})
	h := run.Holds[0]
	if got := strings.TrimSpace(fmt.Sprint(h.Status, " ", h.Tried, " ", h.FixedIn)); got != want || run.Verdict() != record.Green {
		n.t.Fatalf("the hold is %q, want %q\n%s", got, want, summary(run))
	}
	return int(tries.Load())
}

func TestAHoldFromItsProofToItsLifting(t *testing.T) {
	t.Parallel()
	index := pythontest.NewIndex(t, releases("lib", 0, 0, 9)...)
	n := uvProject(t, index.URL(), "lib\n")
	// A setup step from before the hold is in the cache, and must not stand for a newer release.
	original := strings.NewReplacer("build:", "setup:  # cached\n      -", "\n", "\r\n").Replace(uvMatrix)
	n.Commit("Install in a setup step", "matrix.yaml", original)
	n.green()
	n.fix()

	index.Add(releases("lib", 1, 3, 2)...)
	n.red()
	n.fix("hold proven")
	expectText(t, n.matrix(), "    hold:\r\n      - {name: \"pypi:lib\", at: 1.1.0, since: ", `reason: "1.2.0 breaks job"}`)
	n.fix()
	if tries := n.watch("needed 1.3.0"); tries != 0 {
		t.Errorf("with nothing published, there were %d tries", tries)
	}

	index.Add(releases("lib", 4, 4, 0)...)
	if tries := n.watch("needed 1.4.0") + n.watch("needed 1.4.0"); tries != 1 {
		t.Errorf("for one release, there were %d tries", tries)
	}
	n.fix()

	index.Add(releases("lib", 5, 5, 0)...)
	index.Add(releases("lib", 6, 8, 9)...)
	n.watch("liftable 1.8.0 1.6.0")
	n.fix("lift proven")
	if got := n.matrix(); got != original {
		t.Errorf("the file is %q, and was %q", got, original)
	}
	expectVersions(t, n.green(), "pypi:lib 1.8.0")
}

func TestAHoldOfABranch(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	lib := f.repo("lib")
	n := f.project(lib.url + " main\n")
	n.search.Confidence = 0.9
	n.green()
	lib.breakAmong(1, 1)
	n.red()
	n.fix("hold proven")
	n.watch("needed " + lib.idle(1))
	lib.idle(1)
	lib.Git("rm", "--quiet", "broken.txt")
	mend := lib.Commit("Mend the totals")
	n.watch("liftable " + lib.idle(2) + " " + mend)
	n.fix("lift proven")
	if n.matrix() != pinsMatrix {
		t.Errorf("the file is %q", n.matrix())
	}
}

// twoCells returns a project whose cell b asks for some more than its cell a.
func twoCells(t *testing.T, index *pythontest.Index, check string) *nights {
	testenv.NeedProgram(t, "uv", "uv")
	matrix := strings.Replace(uvMatrix, "examples:", "axes: {side: [a, b]}\nexamples:", 1)
	files := map[string]string{"matrix.yaml": matrix, "requirements.txt": "lib\n", "check.py": "import os, lib\n" +
		"side, broken = os.environ['MATRIX_SIDE'], hasattr(lib, 'broken')\nassert " + check + ", 'the totals differ'\n"}
	n := newNights(t, files, pythontest.Environ(t, index.URL())...)
	n.search.Confidence = 0.9
	return n
}

func TestAHoldThatBreaksAnotherCellIsNotKept(t *testing.T) {
	t.Parallel()
	index := pythontest.NewIndex(t, releases("lib", 0, 0, 9)...)
	n := twoCells(t, index, "broken == (side == 'b')")
	n.run(record.Passed, app.RunOptions{})
	index.Add(releases("lib", 1, 1, 0)...)
	n.red()
	before := n.matrix()
	expectText(t, n.fix("hold failed")[0].Reason, "fails with it: AssertionError: the totals differ")
	if n.matrix() != before {
		t.Errorf("the file is %q", n.matrix())
	}
}

// Nothing says which cell a person's hold is for, so one that passes without it proves nothing.
func TestAHoldThatAPersonWrote(t *testing.T) {
	t.Parallel()
	index := pythontest.NewIndex(t, releases("lib", 0, 0, 9)...)
	n := twoCells(t, index, "side == 'a' or not broken")
	original := n.matrix()
	n.Commit("Hold lib", "matrix.yaml", original+"    hold:\n      - name: pypi:lib\n        at: 1.0.0\n")
	n.watch("unchecked")
	index.Add(releases("lib", 1, 1, 0)...)
	n.watch("needed 1.1.0")
	index.Add(releases("lib", 2, 2, 9)...)
	if tries := n.watch("liftable 1.2.0 1.2.0"); tries != 1 {
		t.Errorf("%d cells were tried, though the failing one is known", tries)
	}

	// It breaks again before anyone has lifted the hold.
	index.Add(releases("lib", 3, 3, 0)...)
	n.fix("lift failed")
	n.fix()
	n.watch("needed 1.3.0")
	index.Add(releases("lib", 4, 4, 9)...)
	n.watch("liftable 1.4.0 1.4.0")
	n.fix("lift proven")
	if n.matrix() != original {
		t.Errorf("the file is %q", n.matrix())
	}
}

func TestACellThatNeedsTwoHolds(t *testing.T) {
	t.Parallel()
	testenv.NeedProgram(t, "pytest", "pytest")
	index := pythontest.NewIndex(t, append(releases("one", 0, 0, 9), releases("two", 0, 0, 9)...)...)
	n := uvProject(t, index.URL(), "one\ntwo\n")
	n.search.Confidence = 0.9
	n.Commit("Test each", "matrix.yaml", strings.Replace(uvMatrix, "python3 -S check.py", "pytest -q -p no:cacheprovider check.py", 1), "check.py", `import one, two
def test_one():
    if hasattr(one, "broken"): raise KeyError("total")
def test_two():
    if hasattr(two, "broken"): raise ValueError("no rows")
`)
	n.green()
	index.Add(append(releases("one", 1, 1, 0), releases("two", 1, 1, 0)...)...)
	n.run(record.Failed, app.RunOptions{Machine: refresh, Bisect: n.search})
	n.fix("hold proven", "hold proven")
	n.green()
}
