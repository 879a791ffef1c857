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
