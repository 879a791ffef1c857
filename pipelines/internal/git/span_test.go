package git

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"faultline/pipelines/internal/gittest"
)

func TestBetweenStartsAtTheMergeBase(t *testing.T) {
	for _, filter := range []string{"true", "false"} {
		up := gittest.New(t)
		up.Git("config", "uploadpack.allowFilter", filter)
		base := up.Commit("base", "src/a", "one\n")
		up.Git("switch", "--quiet", "--create", "release")
		older := up.Commit("backport", "src/b", "fix\n")
		up.Git("switch", "--quiet", "--create", "topic", "main")
		topic := up.Commit("topic", "src/a", "two\n")
		up.Git("switch", "--quiet", "main")
		docs := up.Commit("docs", "README", "words\n")
		up.Git("merge", "--quiet", "--no-ff", "--message", "merge", "topic")
		merge := up.Git("rev-parse", "HEAD")
		repo := (Client{Cache: t.TempDir()}).Open("file://" + up.Dir)

		span, err := repo.Between(t.Context(), older, merge)
		if err != nil {
			t.Fatal(err)
		}
		if span.Base != base || len(span.Commits) != 3 || !slices.Equal(span.Commits[2].Parents, []string{docs, topic}) {
			t.Errorf("span = %+v", span)
		}
		if got, err := span.Touching(t.Context(), []string{"src"}); err != nil || !slices.Equal(got, []string{topic}) {
			t.Errorf("Touching = %v, %v", got, err)
		}
		var changed []string
		err = span.Changes(t.Context(), []string{"src"}, func(hash, line string) { changed = append(changed, hash+line) })
		if err != nil || !slices.Contains(changed, topic+"one") || !slices.Contains(changed, topic+"two") || len(changed) != 4 {
			t.Errorf("Changes = %q, %v", changed, err)
		}
		if patch, err := span.Patch(t.Context(), span.Commits[2], 1); err != nil || !strings.HasSuffix(patch, "-one\n+two\n") {
			t.Errorf("Patch = %q, %v", patch, err)
		}
		if line, err := repo.Mainline(t.Context(), merge); err != nil || len(line) != 3 || line[1].Hash != docs {
			t.Errorf("Mainline = %v, %v", line, err)
		}
	}
}

func TestShallowRemoteEndsWithAnError(t *testing.T) {
	up := gittest.New(t)
	old := up.Commit("old", "a", "1")
	up.Commit("middle", "a", "2")
	tip := up.Commit("tip", "a", "3")
	clone := t.TempDir()
	up.Git("clone", "--quiet", "--depth=1", "file://"+up.Dir, clone)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	if _, err := (Client{Cache: t.TempDir()}).Open(clone).Between(ctx, old, tip); err == nil || !strings.Contains(err.Error(), "has no commit") {
		t.Errorf("Between = %v", err)
	}
}
