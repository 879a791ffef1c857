package bisect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/pipelines/internal/gittest"
)

// upstream is a library whose example fails while any of its files in src has the word BUG, unless one has GUARD.
type upstream struct {
	*gittest.Repo
	commits int
	budget  int // of probes, after which a bisect of it stops and is resumed
}

func newUpstream(t *testing.T) *upstream {
	u := &upstream{Repo: gittest.New(t), budget: DefaultMaxProbes}
	u.commit("Begin", "src/a", lines("fine"), "src/b", lines("fine"))
	u.Git("tag", "v1.0")
	return u
}

// lines returns a file with one line amid others that stay.
func lines(middle string) string { return "one\ntwo\nthree\n" + middle + "\nfour\nfive\nsix\n" }

// commit also writes to a change log, so that no commit is the exact inverse of another.
func (u *upstream) commit(subject string, files ...string) string {
	u.commits++
	log := "log-" + u.Git("branch", "--show-current")
	return u.Commit(subject, append(files, log, strings.Repeat("an entry\n", u.commits))...)
}

func (u *upstream) work(commits int) {
	for range commits {
		u.commit("Work")
	}
}

func (u *upstream) merge(branch string) string {
	u.Git("merge", "--quiet", "--no-ff", "--message", "Merge "+branch, branch)
	return u.Git("rev-parse", "HEAD")
}

// bisect tags the head as 9.0, and searches between two releases.
func (u *upstream) bisect(t *testing.T, good, bad string) record.Bisect {
	t.Helper()
	u.Git("tag", "v9.0")
	return inParts(t, u.budget, fmt.Sprintf(`version: 1
axes:
  lib: {values: [1.0], releases: {git: %[1]q}, git: {url: %[1]q, tag: "v${version}"}}
examples:
  app:
    test: |
      has() {
        if [ -n "$MATRIX_LIB_SRC" ]; then grep -rq $1 "$MATRIX_LIB_SRC/src"; else git -C %[2]q grep -q $1 v$MATRIX_LIB -- src; fi
      }
      if has UNBUILDABLE; then exit 125; fi
      if has BUG && ! has GUARD; then echo 'java.lang.NoSuchFieldError: size'; exit 1; fi
`, "file://"+u.Dir, u.Dir), good, bad)
}

func expectCommit(t *testing.T, got record.Bisect, want string) {
	t.Helper()
	if got.Outcome != record.Found || got.Culprits[0].Commit != want || got.Confidence < DefaultConfidence {
		t.Fatalf("want %s, got %s at %v: %+v %q", want, got.Outcome, got.Confidence, got.Culprits, got.Notes)
	}
}

// The first break lasts for most of each history, so that a search comes upon it first.
func TestABreakThatWasMendedIsNotNamed(t *testing.T) {
	breakB := func(u *upstream) string { return u.commit("Break b", "src/b", lines("BUG of b")) }
	for name, mendAndBreak := range map[string]func(u *upstream, first string) (culprit string){
		"reverted": func(u *upstream, _ string) string {
			u.commit("Go back", "src/a", lines("fine"))
			return breakB(u)
		},
		"rewritten by hand": func(u *upstream, _ string) string {
			u.commit("Tidy", "src/a", lines("better"))
			return breakB(u)
		},
		"the revert is reverted": func(u *upstream, _ string) string {
			u.commit("Go back", "src/a", lines("fine"))
			return u.commit("Try again", "src/a", lines("BUG of a"))
		},
		"twice": func(u *upstream, _ string) string {
			u.commit("Go back", "src/a", lines("fine"))
			u.commit("Try again", "src/a", lines("BUG of a"))
			u.work(4)
			u.commit("Go back again", "src/a", lines("fine"))
			return breakB(u)
		},
		"renamed, and then mended": func(u *upstream, _ string) string {
			u.Git("mv", "src/a", "src/a [new]")
			u.commit("Rename")
			u.commit("Go back", "src/a [new]", lines("fine"))
			return breakB(u)
		},
		"mended elsewhere by a commit that names it": func(u *upstream, first string) string {
			u.commit("Guard\n\nFixes: "+first[:9], "src/c", "GUARD\n")
			return u.commit("Drop the guard", "src/c", "\n")
		},
		"reverted on a branch": func(u *upstream, _ string) string {
			u.Git("switch", "--quiet", "--create", "mend")
			u.commit("Go back", "src/a", lines("fine"))
			u.Git("switch", "--quiet", "main")
			u.work(2)
			u.merge("mend")
			return breakB(u)
		},
		"undone in a merge": func(u *upstream, _ string) string {
			u.Git("switch", "--quiet", "--create", "topic")
			u.work(1)
			u.Git("switch", "--quiet", "main")
			u.Git("merge", "--quiet", "--no-ff", "--no-commit", "topic")
			u.commit("Merge topic", "src/a", lines("fine"))
			return breakB(u)
		},
		"the next break is on a branch that has the first": func(u *upstream, _ string) string {
			u.Git("switch", "--quiet", "--create", "topic")
			u.work(1)
			culprit := breakB(u)
			u.work(1)
			u.Git("switch", "--quiet", "main")
			u.commit("Go back", "src/a", lines("fine"))
			u.merge("topic")
			return culprit
		},
		"the next break comes before the revert": func(u *upstream, _ string) string {
			culprit := breakB(u)
			u.work(2)
			u.commit("Go back", "src/a", lines("fine"))
			return culprit
		},
		"the revert cannot be built": func(u *upstream, _ string) string {
			u.commit("Slip", "src/c", "UNBUILDABLE\n")
			u.commit("Go back", "src/a", lines("fine"))
			u.commit("Build again", "src/c", "\n")
			return breakB(u)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUpstream(t)
			u.work(1)
			first := u.commit("Break a", "src/a", lines("BUG of a"))
			u.work(12)
			culprit := mendAndBreak(u, first)
			u.work(1)
			got := u.bisect(t, "1.0", "9.0")
			expectCommit(t, got, culprit)
			for _, rerun := range []*record.Rerun{got.LastGoodRerun, got.FirstBadRerun} {
				u.Git("cat-file", "-e", strings.TrimPrefix(rerun.Set[0], "lib=")) // it fails for a commit that only the cache has
			}
		})
	}
}

// A resumed bisect begins with the probes of all its searches, in which the failure comes, goes and comes back.
func TestAResumedBisectLooksPastAMendedBreak(t *testing.T) {
	for _, budget := range []int{1, 3, 7} {
		t.Run(fmt.Sprint(budget, " probes at a time"), func(t *testing.T) {
			t.Parallel()
			u := newUpstream(t)
			u.budget = budget
			u.work(1)
			u.commit("Break a", "src/a", lines("BUG of a"))
			u.work(12)
			u.commit("Go back", "src/a", lines("fine"))
			u.work(3)
			culprit := u.commit("Break b", "src/b", lines("BUG of b"))
			u.work(1)
			expectCommit(t, u.bisect(t, "1.0", "9.0"), culprit)
		})
	}
}

func TestAChangeThatStillMattersIsNamed(t *testing.T) {
	for name, later := range map[string]func(u *upstream){
		"its harmless part is reverted": func(u *upstream) { u.commit("Go back", "src/b", lines("fine")) },
		"its line is reworded":          func(u *upstream) { u.commit("Tidy", "src/a", lines("the BUG")) },
		"its line is moved":             func(u *upstream) { u.commit("Move", "src/a", lines("fine"), "src/c", "BUG of a\n") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUpstream(t)
			u.work(2)
			culprit := u.commit("Break a", "src/a", lines("BUG of a"), "src/b", lines("harmless"))
			u.work(2)
			later(u)
			u.work(2)
			expectCommit(t, u.bisect(t, "1.0", "9.0"), culprit)
		})
	}
}

func TestABreakThatALaterReleaseMendedIsNotNamed(t *testing.T) {
	for name, c := range map[string]struct {
		releaseBetween bool
		firstBad       string
	}{
		"a release passes":    {true, "9.0"},
		"no release is sound": {false, "2.0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUpstream(t)
			u.commit("Break a", "src/a", lines("BUG of a"))
			for major := 2; major <= 7; major++ {
				u.work(1)
				u.Git("tag", fmt.Sprintf("v%d.0", major))
			}
			u.commit("Go back", "src/a", lines("fine"))
			if c.releaseBetween {
				u.Git("tag", "v8.0")
			}
			u.work(1)
			culprit := u.commit("Break b", "src/b", lines("BUG of b"))
			got := u.bisect(t, "1.0", "9.0")
			expectCommit(t, got, culprit)
			if got := got.Culprits[0]; got.FirstBad != c.firstBad || got.Line[0] != "1.0" {
				t.Errorf("the culprit is %+v", got)
			}
		})
	}
}

func TestAFixThatWasUndoneIsNotNamed(t *testing.T) {
	u := newUpstream(t)
	u.commit("Break a", "src/a", lines("BUG of a"))
	u.Git("tag", "v2.0")
	u.work(1)
	u.commit("Mend a", "src/a", lines("better"))
	u.work(12)
	u.commit("Go back", "src/a", lines("BUG of a"))
	fix := u.commit("Mend a for good", "src/a", lines("best"))
	u.work(1)
	expectCommit(t, u.bisect(t, "9.0", "2.0"), fix)
}

func TestCommitsThatAnOldBreakHidesAreARange(t *testing.T) {
	u := newUpstream(t)
	u.commit("Break a", "src/a", lines("BUG of a"))
	u.work(10)
	u.commit("Work beside it", "src/a", lines("BUG of a\nand more")) // so the revert conflicts with the break itself
	u.Git("switch", "--quiet", "--create", "topic")
	culprit := u.commit("Break b", "src/b", lines("BUG of b"))
	u.Git("switch", "--quiet", "main")
	u.commit("Go back", "src/a", lines("fine\nand more"))
	merge := u.merge("topic")
	got := u.bisect(t, "1.0", "9.0")
	if got.Outcome != record.Range || !slices.Equal(got.Culprits[0].Candidates, []string{culprit, merge}) {
		t.Errorf("got %s: %+v %q", got.Outcome, got.Culprits, got.Notes)
	}
}
