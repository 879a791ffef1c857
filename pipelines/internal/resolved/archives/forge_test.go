package archives_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"faultline/internal/record"
	"faultline/pipelines/internal/gittest"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

// token is what the forge wants for the repositories of the owner private.
const token = "s3cret-t0ken"

// A forge serves one history under any owner and name. The file number of its commits holds 0, 1 and 2. The tag v1.1 is
// on the second, and the branches main and release/next are on the third.
type forge struct {
	URL     string
	repo    *gittest.Repo
	commits []string
	isDown  atomic.Bool // for all but branches
}

var archivePath = regexp.MustCompile(`^/(\w+)/([\w-]+)/(?:archive/(.+)\.(zip|tar\.gz)|-/archive/(.+)/[^/]+\.(zip|tar\.gz))$`)

func newForge(t testing.TB) *forge {
	f := &forge{repo: gittest.New(t)}
	for number := range 3 {
		f.commits = append(f.commits, f.repo.Commit("change", "number", fmt.Sprint(number)))
	}
	f.repo.Git("tag", "--annotate", "--message=release", "v1.1", f.commits[1])
	f.repo.Git("branch", "release/next")
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	f.URL = server.URL
	return f
}

func (f *forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	match := archivePath.FindStringSubmatch(r.URL.Path)
	if match == nil {
		http.NotFound(w, r)
		return
	}
	revision := match[3] + match[5]
	_, password, _ := r.BasicAuth()
	hasToken := password == token || r.Header.Get("Private-Token") == token
	archive, err := f.archive(match[2], revision, match[4]+match[6])
	switch {
	case match[1] == "private" && !hasToken:
		w.Header().Set("WWW-Authenticate", `Basic realm="forge"`)
		w.WriteHeader(http.StatusUnauthorized)
	case f.isDown.Load() && record.IsHash(revision):
		w.WriteHeader(http.StatusServiceUnavailable)
	case err != nil:
		http.NotFound(w, r)
	default:
		_, _ = w.Write(archive)
	}
}

// archive names the top folder as GitHub does.
func (f *forge) archive(name, revision, format string) ([]byte, error) {
	top := name + "-" + revision[strings.LastIndex(revision, "/")+1:] + "/"
	return exec.Command("git", "-C", f.repo.Dir, "archive", "--format="+format, "--prefix="+top, revision).Output()
}

func (f *forge) checksum(t *testing.T, name, revision string) string {
	archive, err := f.archive(name, revision, "tar.gz")
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%x", sha256.Sum256(archive))
}

// project writes files in which FORGE stands for the server's URL, and COMMIT0 to COMMIT2 for the hashes.
func (f *forge) project(t testing.TB, files map[string]string) *resolvedtest.Project {
	fill := strings.NewReplacer("FORGE", f.URL, "WITH_TOKEN", strings.Replace(f.URL, "//", "//me:"+token+"@", 1), "TOKEN", token,
		"COMMIT0", f.commits[0], "COMMIT1", f.commits[1], "COMMIT2", f.commits[2])
	for name, text := range files {
		files[name] = fill.Replace(text)
	}
	return resolvedtest.New(t, files)
}

// require holds each of the repositories at one version.
func require(version string, names ...string) (holds []record.Hold) {
	for _, name := range names {
		holds = append(holds, record.Hold{Name: record.Git.Name(name), Version: version, Mode: record.Require})
	}
	return holds
}

// expect checks that a cell passed, what its script printed after "got:", and its repositories as NAME@ASKED=NUMBER.
func (f *forge) expect(t *testing.T, result resolvedtest.Result, printed, recorded string) {
	t.Helper()
	if result.Status != record.Passed || !strings.Contains(result.Text, "got: "+printed+"\n") {
		t.Fatalf("want a pass with %q, got %s:\n%s", printed, result.Status, result.Text)
	}
	numbers := strings.NewReplacer(f.commits[0], "0", f.commits[1], "1", f.commits[2], "2")
	var got []string
	for _, p := range result.Env.Resolved {
		if name, isRepository := strings.CutPrefix(p.Name, "git:"); isRepository {
			got = append(got, name+"@"+p.Asked+"="+numbers.Replace(p.Version))
		}
	}
	if diff := cmp.Diff(strings.Fields(recorded), got, cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Fatalf("%s\n%s", diff, result.Text)
	}
}

// expectNoToken is the last command of a script whose notes are to be checked.
const expectNoToken = `if grep -r TOKEN "$FAULTLINE_SEEN"; then exit 1; fi`
