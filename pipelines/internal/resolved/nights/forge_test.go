package nights_test

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/pipelines/internal/gittest"
)

const forgeURL = "https://github.example/acme/"

// forge is the repositories at forgeURL, which git is told to find in a folder.
type forge struct {
	t   *testing.T
	dir string
}

func newForge(t *testing.T) *forge { return &forge{t, t.TempDir()} }

func (f *forge) environ() []string {
	return []string{
		"GIT_CONFIG_COUNT=2",
		"GIT_CONFIG_KEY_0=url.file://" + f.dir + "/.insteadOf", "GIT_CONFIG_VALUE_0=" + forgeURL,
		"GIT_CONFIG_KEY_1=protocol.file.allow", "GIT_CONFIG_VALUE_1=always",
	}
}

// ServeHTTP serves the repositories to git, and their revisions as /NAME/archive/REVISION.tar.gz.
func (f *forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, file, isArchive := strings.Cut(r.URL.Path, "/archive/")
	if !isArchive {
		program, _ := exec.LookPath("git")
		environ := []string{"GIT_PROJECT_ROOT=" + f.dir, "GIT_HTTP_EXPORT_ALL=1"}
		(&cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: environ}).ServeHTTP(w, r)
		return
	}
	revision := strings.TrimSuffix(file, ".tar.gz")
	archive, err := exec.Command("git", "-C", f.dir+name+".git", "archive", "--format=tar.gz", "--prefix=top/", revision).Output()
	if err != nil {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(archive)
}

// hosted is a repository of a forge.
type hosted struct {
	*gittest.Repo
	url string
}

// repo makes a repository with one commit.
func (f *forge) repo(name string, files ...string) hosted {
	r := hosted{gittest.New(f.t), forgeURL + name + ".git"}
	if err := os.Symlink(r.Dir, filepath.Join(f.dir, name+".git")); err != nil {
		f.t.Fatal(err)
	}
	r.Commit("Begin "+name, files...)
	return r
}

func (r hosted) head() string { return r.Git("rev-parse", "HEAD") }

// idle adds commits that do no harm, and returns the last.
func (r hosted) idle(n int) (last string) {
	for range n {
		last = r.Commit("Write more", "notes.txt", r.head())
	}
	return last
}

// breakAmong adds a commit that makes the projects of these tests fail, between harmless ones, and returns it.
func (r hosted) breakAmong(before, after int) string {
	r.idle(before)
	guilty := r.Commit("Change the totals (#7)", "broken.txt", "")
	r.idle(after)
	return guilty
}

// pinsOf returns a pins.txt with the present commit of each repository.
func pinsOf(repos ...hosted) string {
	var text strings.Builder
	for _, r := range repos {
		fmt.Fprintln(&text, r.url, r.head())
	}
	return text.String()
}

const (
	// pinsMatrix fetches what pins.txt names, and so on down, and builds each with its own build.sh.
	pinsMatrix = `version: 1
examples:
  job:
    build: sh fetch.sh "$PWD/fetch.sh"
    test: sh check.sh
`
	fetchPins = `set -e
if [ -f pins.txt ]; then
  while read -r url ref; do
    folder=deps/$(basename "$url" .git)
    git clone --quiet --no-checkout "$url" "$folder"
    git -C "$folder" checkout --quiet "$ref"
    (cd "$folder" && sh "$1" "$1")
  done <pins.txt
fi
if [ -f build.sh ]; then . ./build.sh; fi
`
	checkBroken = `if find . -name broken.txt | grep -q .; then echo "error: the totals differ"; exit 1; fi`
)

// project returns a project that has these lines in its pins.txt.
func (f *forge) project(pins string, environ ...string) *nights {
	files := map[string]string{"matrix.yaml": pinsMatrix, "fetch.sh": fetchPins, "check.sh": checkBroken, "pins.txt": pins}
	return newNights(f.t, files, slices.Concat(f.environ(), environ)...)
}

// expectChain checks a bisect's outcome and its culprits, each followed by those inside it. One is written as its name
// and its commit, or else its first bad value.
func expectChain(t *testing.T, b record.Bisect, outcome record.Outcome, want ...string) {
	t.Helper()
	if got := chainOf(b.Culprits); b.Outcome != outcome || !slices.Equal(got, want) {
		for _, p := range b.Trail {
			t.Log(p.Result, p.Values, p.Reason)
		}
		t.Fatalf("the bisect ended as %s with %q, want %s with %q; its notes are %q", b.Outcome, got, outcome, want, b.Notes)
	}
}

func chainOf(culprits []record.Culprit) (chain []string) {
	for _, c := range culprits {
		if c.Commit != "" {
			chain = append(chain, c.Axis+" "+c.Commit)
		} else {
			chain = append(chain, c.Axis+" up to "+c.FirstBad)
		}
		chain = append(chain, chainOf(c.Because)...)
	}
	return chain
}

func expectNotes(t *testing.T, b record.Bisect, wanted ...string) {
	t.Helper()
	expectText(t, strings.Join(b.Notes, "\n"), wanted...)
}
