package git

import (
	"os"
	"path/filepath"
	"testing"

	"faultline/pipelines/internal/gittest"
)

func spanOf(t *testing.T, up *gittest.Repo, older string) *Span {
	t.Helper()
	span, err := (Client{Cache: t.TempDir()}).Open("file://"+up.Dir).Between(t.Context(), older, up.Git("rev-parse", "HEAD"))
	if err != nil {
		t.Fatal(err)
	}
	return span
}

func TestUndoings(t *testing.T) {
	const (
		stands    = "stands"
		rewritten = "rewritten"
		restored  = "restored"
	)
	for _, c := range []struct{ name, before, change, later, want string }{
		{"a revert", "a\nb\n", "a\nc\n", "a\nb\n", restored},
		{"a revert among other edits", "a\nb\n", "a\nc\n", "x\nb\ny\n", restored},
		{"a part of a revert", "a\n", "a\nb\nc\n", "a\nb\n", restored},
		{"a removed line comes back", "a\nb\nc\n", "a\n", "a\nc\n", restored},
		{"another value", "n=1\n", "n=0\n", "n=5\n", rewritten},
		{"another line", "a\nb\n", "a\nc\n", "x\nc\n", stands},
		{"indentation", "a\n", "a\nb\n", "a\n{\n\tb\n}\n", stands},
		{"one more of its line", "a\n", "a\nb\n", "a\nb\nb\n", stands},
		{"the order of lines", "a\nb\n", "b\na\n", "a\nb\nc\n", rewritten},
		{"a binary file comes back", "\x00a", "\x00b", "\x00a", restored},
		{"a binary file changes again", "\x00a", "\x00b", "\x00c", rewritten},
	} {
		up := gittest.New(t)
		base := up.Commit("base", "a file", c.before)
		change := up.Commit("change", "a file", c.change)
		later := up.Commit("later", "a file", c.later)
		found, err := spanOf(t, up, base).Undoings(t.Context(), Step{base, change}, []Step{{change, later}}, nil)
		got := stands
		if len(found) > 0 {
			got = map[bool]string{false: rewritten, true: restored}[found[0].Restores]
		}
		if err != nil || got != c.want {
			t.Errorf("%s: %s, %v", c.name, got, err)
		}
	}
}

func TestPickMergesAndLeavesOutWhatConflicts(t *testing.T) {
	const name = `a "file"`
	up := gittest.New(t)
	base := up.Commit("base", name, "good\n1\n2\n3\nold\n")
	broke := up.Commit("broke", name, "bad\n1\n2\n3\nold\n", "log", "broke\n")
	near := up.Commit("near", name, "bad\none\n2\n3\nold\n")
	far := up.Commit("far", name, "bad\n1\n2\n3\nnew\n", "log", "far\n")
	undid := up.Commit("undid", name, "good\n1\n2\n3\nnew\n", "log", "undid\n")
	span := spanOf(t, up, base)
	u := Undoing{Step: Step{far, undid}, Files: []string{name}}
	picked, err := span.Pick(t.Context(), u, []string{broke, near, far})
	if err != nil || picked[1] != "" || picked[2] == "" {
		t.Fatalf("Pick = %q, %v", picked, err)
	}
	dir, err := checkOut(t, span.repo, picked[0])
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{name: "good\n1\n2\n3\nold\n", "log": "broke\n"} {
		if got, _ := os.ReadFile(filepath.Join(dir, file)); string(got) != want {
			t.Errorf("%s has %q", file, got)
		}
	}
	// A bisect that goes on later finds its stored probes by these hashes.
	if again, err := spanOf(t, up, base).Pick(t.Context(), u, []string{broke}); err != nil || again[0] != picked[0] {
		t.Errorf("in another cache, Pick = %q, %v", again, err)
	}
}
