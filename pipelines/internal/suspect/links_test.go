package suspect

import "testing"

func TestLinks(t *testing.T) {
	for _, c := range []struct{ url, subject, commit, pull string }{
		{"https://github.com/a/b", "Fix #3 (#45)", "https://github.com/a/b/commit/abc", "https://github.com/a/b/pull/45"},
		{"git@github.com:a/b.git", "Merge pull request #6 from c/d", "https://github.com/a/b/commit/abc", "https://github.com/a/b/pull/6"},
		{"ssh://git@github.example.com:22/a/b.git/", "Fix #3", "https://github.example.com/a/b/commit/abc", ""},
		{"https://gitlab.example.com/a/b/c.git", "Fix", "https://gitlab.example.com/a/b/c/-/commit/abc", ""},
		{"https://example.com/a.git", "Fix (#7)", "", "#7"},
		{"/srv/github/a", "Fix (#7)", "", "#7"},
	} {
		if commit, pull := links(c.url, "abc", c.subject); commit != c.commit || pull != c.pull {
			t.Errorf("links(%s, %q) = %q, %q", c.url, c.subject, commit, pull)
		}
	}
}

func TestPinMove(t *testing.T) {
	const head = "diff --git f f\nindex 1..2 100644\n--- f\n+++ f\n@@ -1 +1 @@\n"
	for change, isPin := range map[string]bool{
		"-\"version\": \"2.5.0\",\n+\"version\": \"2.7.0-rc2\",":                       true,
		"-GIT_TAG v24.10.00\n+GIT_TAG v24.12.00":                                       true,
		"-<v>1.0-SNAPSHOT</v>\n+<v>1.1-SNAPSHOT</v>":                                   true,
		"-Subproject commit 0123abc0123abc0123abc\n+Subproject commit fedc987fedc987a": true,
		"-int size = 1;\n+int size = 2;":                                               false,
		"-rmm 1.0\n+cub 1.1":                                                           false,
		"-rmm 1.0\n+rmm 1.1\n+call();":                                                 false,
		"-rmm 1.0\n+rmm 1.1\ndiff --git g g\nBinary files g and g differ":              false,
		"-rmm 1.0\n+rmm 1.1\ndiff --git g g\n--- g\n+++ /dev/null\n@@ -1 +0 @@\n-x":    false,
	} {
		want := ""
		if isPin {
			want = "f\n" + change
		}
		if got := pinMove(head + change + "\n"); got != want {
			t.Errorf("pinMove(%q) = %q", change, got)
		}
	}
}
