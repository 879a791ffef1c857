package sample

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

// lock matches compressed text, which another release of Go may spell in another way.
var lock = regexp.MustCompile(`--lock [\w-]+`)

// Golden compares got with a file in testdata, which `go test -update` rewrites.
func Golden(t *testing.T, name, got string) {
	t.Helper()
	got = lock.ReplaceAllString(got, "--lock LOCK")
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got; -update accepts it):\n%s", path, diff)
	}
}

// Inert fails the test if a terminal or a CI runner would obey anything in output.
func Inert(t testing.TB, output string) {
	t.Helper()
	for line := range strings.SplitSeq(output, "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") ||
			strings.ContainsFunc(line, unicode.IsControl) || strings.ContainsRune(line, '\u202e') || !utf8.ValidString(line) {
			t.Errorf("not inert: %q", line)
		}
	}
}
