package archives_test

import (
	"os/exec"
	"strings"
	"testing"

	"faultline/internal/record"
)

func TestURLs(t *testing.T) {
	t.Parallel()
	const describe = `. scripts/url.sh
FAULTLINE_PRIVATE=/tree/private
if parse_url "$1"; then printf '%s\n' "git:$name" "$repository" "$ref $is_tag ${before#"$remote"}HELD$after"; fi`
	for _, c := range []struct{ url, repository, rest string }{
		{"https://h/o/r/archive/refs/heads/a/b.zip", "https://h/o/r", "a/b false /archive/HELD.zip"},
		{"https://h/o/r/archive/refs/heads/25.02.zip", "https://h/o/r", "25.02 false /archive/HELD.zip"},
		{"https://h/o/r/archive/refs/heads/archive/old.zip", "https://h/o/r", "archive/old false /archive/HELD.zip"},
		{"https://h/o/archive/archive/refs/tags/one.tar.gz", "https://h/o/archive", "one true /archive/HELD.tar.gz"},
		{"https://me:p@ss@h:1/o/r.git/archive/v1.2.tgz", "https://h:1/o/r.git", "v1.2 true /archive/HELD.tgz"},
		{"https://h/o/r/archive/v1.2/r-1.2.tar.gz", "https://h/o/r", "v1.2 true /archive/HELD.tar.gz"},
		{"https://h/o/r/archive/1.x.zip", "https://h/o/r", "1.x false /archive/HELD.zip"},
		{"https://h/g/o/r/-/archive/a%2Fb/r-a-b.tar.bz2?token=t", "https://h/g/o/r", "a/b false /-/archive/HELD/r-a-b.tar.bz2?token=t"},
		{"https://h/o/r/get/main.zip", "https://h/o/r", "main false /get/HELD.zip"},
		{"https://h/o/r/tarball/main", "https://h/o/r", "main false /tarball/HELD"},
		{"https://codeload.h/o/r/tar.gz/refs/tags/one", "https://h/o/r", "one true https://codeload.h/o/r/tar.gz/HELD"},
		{"https://t@api.h/repos/o/r/zipball/main", "https://h/o/r", "main false https://t@api.h/repos/o/r/zipball/HELD"},
		{"/a forge/.the lib/archive/main.tar", "file:///a forge/.the lib", "main false /archive/HELD.tar"},
		{url: "https://h/o/r/releases/download/v1/archive/r.zip"},
		{url: "https://h/archive/1.2.zip"},
		{url: "https://h/o/r/archive/notes.txt"},
		{url: "file:///tree/work/archive/v1.2.zip"},
	} {
		want := ""
		if c.repository != "" {
			want = strings.Join([]string{record.RepositoryName(c.repository), c.repository, c.rest, ""}, "\n")
		}
		got, err := exec.Command("sh", "-c", describe, "sh", c.url).CombinedOutput()
		if err != nil || string(got) != want {
			t.Errorf("%s: got %q, want %q (%v)", c.url, got, want, err)
		}
	}
}
