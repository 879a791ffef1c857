package clones_test

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"faultline/internal/record"
	"faultline/pipelines"
	"faultline/pipelines/internal/gittest"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

const token = "s3cret-token"

// server serves a repository to those who have the token. It speaks git's first protocol, in which a client may ask
// only for what a ref points to.
type server struct {
	url         string       // without the token
	untilOutage atomic.Int32 // the fetch that brings it to 0 fails
}

func (w *world) serve(r *gittest.Repo) *server {
	program, _ := exec.LookPath("git")
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + filepath.Dir(r.Dir)}}
	s := &server{}
	listener := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		request.Header.Del("Git-Protocol")
		_, password, _ := request.BasicAuth()
		switch {
		case password != token:
			answer.Header().Set("WWW-Authenticate", "Basic")
			answer.WriteHeader(http.StatusUnauthorized)
		case request.Method == http.MethodGet && s.untilOutage.Add(-1) == 0:
			answer.WriteHeader(http.StatusServiceUnavailable)
		default:
			backend.ServeHTTP(answer, request)
		}
	}))
	w.t.Cleanup(listener.Close)
	s.url = listener.URL + "/" + filepath.Base(r.Dir)
	w.environ = append(w.environ, "no_proxy=127.0.0.1", "url="+strings.Replace(s.url, "://", "://ci:"+token+"@", 1))
	return s
}

func TestAServerWithATokenThatGivesOutNoHash(t *testing.T) {
	w := newWorld(t)
	s := w.serve(w.lib())
	notes := t.TempDir()
	w.environ = append(w.environ, "notes="+notes)
	p := w.project(nil, "test", `
		git clone -q --depth 1 "$url" a; git -C a fetch -q --unshallow
		git init -q b; git -C b fetch -q --depth 1 "$url" dev; git -C b checkout -q FETCH_HEAD
		cp -R "$FAULTLINE_SEEN" b/.git/faultline "$notes"
		echo got $(cat ?/at) $(git -C a for-each-ref refs/faultline)`)
	r := p.Run(w.hold("lib@HEAD=m3"), w.hold("lib@dev=d1"))
	w.expect(r, "lib@HEAD=m3 lib@dev=d1", "m3 d1")
	if from := r.Packages("git:lib")[0].Repository(); from != s.url {
		t.Errorf("it is from %s, want %s", from, s.url)
	}
	written, _ := json.Marshal(r)
	_ = filepath.WalkDir(notes, func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		written = append(written, text...)
		return nil
	})
	if strings.Contains(string(written), token) {
		t.Errorf("the token is in %s", written)
	}
}

// The server is down just when the held commit is fetched. The cell is tried again, and keeps its hold.
func TestAnOutageIsNoRefusal(t *testing.T) {
	w := newWorld(t)
	w.serve(w.lib()).untilOutage.Store(2)
	hold := w.hold("lib@HEAD=m1")
	hold.Mode = record.Prefer
	r := w.project(nil, "test", `git clone -q --depth 1 "$url" x; echo got $(cat x/at)`).Run(hold)
	w.expect(r, "lib@HEAD=m1", "m1")
	if r.Attempts != 2 {
		t.Errorf("it took %d attempts:\n%s", r.Attempts, r.Text)
	}
}

func TestAForcePush(t *testing.T) {
	w := newWorld(t)
	lib := w.repository("My_Lib")
	w.commit(lib, "m1")
	w.commit(lib, "m2")
	w.commit(w.repository("other"), "o1")
	p := w.project(nil, "test", `git clone -q "$other" y; git clone -q "file://$My_Lib" x 2>/dev/null || true; echo other`)
	green := p.Run()
	lib.Git("reset", "--hard", "HEAD~1")
	lib.Git("reflog", "expire", "--expire=now", "--all")
	lib.Git("prune")
	w.commit(lib, "m3")

	r := p.RunPinned(pipelines.Pins{Env: green.Env, LastGreen: true})
	warnings := strings.Join(r.Warnings, "\n")
	if r.Status != record.Passed || w.recorded(r) != "My_Lib@HEAD=m3 other@HEAD=o1" || !strings.HasPrefix(warnings, "git:My_Lib could not be held as in") {
		t.Errorf("the cell is %s with %s, and warns %q:\n%s", r.Status, w.recorded(r), warnings, r.Text)
	}

	holds := []record.Hold{w.hold("My_Lib=m2"), w.hold("other=o1")}
	r = p.Run(holds...)
	refusal := resolved.FindRefusal(r.Text+"other\n", holds)
	if r.Status != record.Failed || refusal == nil || strings.Join(refusal.Names(holds), " ") != "git:My_Lib" {
		t.Errorf("the cell is %s, refused by %+v:\n%s", r.Status, refusal, r.Text)
	}
}

// The image has no git, until the step unpacks this machine's. Its clone then goes on to the next step.
func TestInPodman(t *testing.T) {
	const image = "localhost/debian:12"
	resolvedtest.NeedPodman(t, image)
	w := newWorld(t)
	lib := w.lib()
	p := w.project(nil, "image", image,
		"build", `if command -v git; then exit 1; fi; tar -C / --skip-old-files -xf git.tar; git clone -q --depth 1 file:///srv/lib /opt/x`,
		"test", `cd /opt/x; git pull -q; echo got $(cat at)`)
	p.Engine = "podman"
	pack := exec.Command("sh", "-ec", `libraries=$(ldd /usr/bin/git | awk '$2 == "=>" { print $3 }' | sed 's,^/lib,/usr/lib,')
		tar -chf git.tar /usr/bin/git /usr/bin/git-upload-pack /usr/lib/git-core/git $libraries -C "$1" --transform 's,^lib,srv/lib,' lib`, "sh", filepath.Dir(lib.Dir))
	pack.Dir = p.Dir
	if out, err := pack.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	w.expect(p.Run(w.hold("lib@HEAD=m2")), "lib@HEAD=m2", "m2")
}

func TestAFailedCloneLeavesNothing(t *testing.T) {
	w := newWorld(t)
	w.serve(w.lib()).untilOutage.Store(2)
	hold := w.hold("lib@HEAD=m1")
	hold.Mode = record.Prefer
	const script = `git clone -q --depth 1 "$url" x || { [ ! -e x ] && echo cleaned && git clone -q --depth 1 "$url" x; }; echo got $(cat x/at)`
	r := w.project(nil, "test", script).Run(hold)
	if !strings.Contains(r.Text, "cleaned\n") {
		t.Errorf("the folder of the first clone was left:\n%s", r.Text)
	}
}
