package nights_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/internal/testenv"
	"faultline/pipelines/app"
)

// These tests are of where a chain of pins ends before the commit that is really to blame.

func TestAForcePushedBranch(t *testing.T) {
	begin := func(t *testing.T) (*nights, hosted) {
		t.Parallel()
		f := newForge(t)
		lib := f.repo("lib")
		lib.idle(3)
		n := f.project(lib.url + " main\n")
		n.green()
		return n, lib
	}
	t.Run("with a common history", func(t *testing.T) {
		n, lib := begin(t)
		lib.Git("reset", "--hard", "HEAD~2")
		guilty := lib.breakAmong(0, 2)
		_, b := n.red()
		expectChain(t, b, record.Found, "git:lib "+guilty)
		expectNotes(t, b, "main of git:lib was force-pushed")
	})
	t.Run("with none", func(t *testing.T) {
		n, lib := begin(t)
		lib.Git("checkout", "--orphan", "fresh")
		lib.Commit("Begin again", "broken.txt", "")
		lib.Git("branch", "-M", "main")
		_, b := n.red()
		expectChain(t, b, record.Range, "git:lib up to "+lib.head())
		expectNotes(t, b, "main of git:lib was force-pushed", "no common history")
		if b.Unfinished {
			t.Error("no later night can add to it, yet it is unfinished")
		}
	})
	t.Run("whose old commit is gone", func(t *testing.T) {
		n, lib := begin(t)
		lib.Git("reset", "--hard", "HEAD~2")
		lib.breakAmong(0, 1)
		lib.Git("reflog", "expire", "--expire=now", "--all")
		lib.Git("gc", "--prune=now")
		_, b := n.red()
		expectChain(t, b, record.BaselineFails)
		expectNotes(t, b, "git:lib no longer has", "main was most likely force-pushed")
	})
}

func TestAPinThatCannotBeFetched(t *testing.T) {
	begin := func(t *testing.T) (n *nights, tools, lib hosted) {
		t.Parallel()
		f := newForge(t)
		lib = f.repo("lib")
		lib.idle(1)
		tools = f.repo("tools", "pins.txt", pinsOf(lib))
		n = f.project(tools.url + " main\n")
		n.green()
		return n, tools, lib
	}
	t.Run("the new one", func(t *testing.T) {
		n, tools, lib := begin(t)
		bump := tools.Commit("Update lib", "pins.txt", lib.url+" "+strings.Repeat("1a", 20)+"\n")
		_, b := n.red()
		expectChain(t, b, record.Found, "git:tools "+bump)
		expectNotes(t, b, "changes the pin of git:lib, which the failing probes did not fetch")
	})
	t.Run("the old one, from the fork that has the new", func(t *testing.T) {
		n, tools, _ := begin(t)
		f := newForge(t)
		fork := f.repo("lib", "broken.txt", "")
		bump := tools.Commit("Use a fork of lib", "pins.txt", "file://"+f.dir+"/lib.git "+fork.head()+"\n")
		_, b := n.red()
		expectChain(t, b, record.Found, "git:tools "+bump)
		expectNotes(t, b, "could not be taken back")
	})
}

func TestACycleOfPins(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	// The commits of tools that lib pins are on a branch that pins nothing.
	tools := f.repo("tools")
	tools.Git("branch", "bare")
	lib := f.repo("lib", "pins.txt", pinsOf(tools))
	tools.Commit("Add lib", "pins.txt", pinsOf(lib))
	n := f.project(tools.url + " main\n")
	n.green()
	tools.Git("switch", "bare")
	tools.breakAmong(1, 1)
	lib.idle(1)
	innerBump := lib.Commit("Update tools", "pins.txt", pinsOf(tools))
	lib.idle(1)
	tools.Git("switch", "main")
	bump := tools.Commit("Update lib", "pins.txt", pinsOf(lib))
	_, b := n.red()
	expectChain(t, b, record.Found, "git:tools "+bump, "git:lib "+innerBump)
	expectNotes(t, b, "the move of git:tools in git:lib is not followed: the pins form a cycle")
}

func TestAChainThatIsTooLong(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	f := newForge(t)
	repos := []hosted{f.repo("last")}
	for i := range record.MaxChain {
		repos = append(repos, f.repo(fmt.Sprint("link", i), "pins.txt", pinsOf(repos[i])))
	}
	n := f.project(repos[record.MaxChain].url + " main\n")
	n.search.Confidence = 0.5
	n.green()
	repos[0].breakAmong(0, 0)
	var want []string
	for i := range record.MaxChain {
		bump := repos[i+1].Commit("Update", "pins.txt", pinsOf(repos[i]))
		want = append([]string{fmt.Sprint("git:link", i, " ", bump)}, want...)
	}
	_, b := n.red()
	expectChain(t, b, record.Found, want...)
	expectNotes(t, b, "the move of git:last in git:link0 is not followed: a chain has at most 5 repositories")
}

func TestEachLevelIsStoredAndTheNextNightGoesOn(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	lib := f.repo("lib")
	tools := f.repo("tools", "pins.txt", pinsOf(lib))
	n := f.project(tools.url + " main\n")
	n.green()
	guilty := lib.breakAmong(10, 10)
	bump := tools.Commit("Update lib", "pins.txt", pinsOf(lib))

	// This is what a process that is killed in the second level leaves.
	var stored *state.Bisect
	n.onEvent = func(e app.Event) {
		if e.Kind == record.EventProbe && e.Cell.Values["git:lib"] != "" && stored == nil {
			files, _ := filepath.Glob(filepath.Join(n.state, "bisects", "*.json"))
			stored, _ = state.Dir(n.state).Bisect(strings.TrimSuffix(filepath.Base(files[0]), ".json"))
		}
	}
	n.search.MaxProbes = 11
	_, b := n.red()
	for _, result := range []record.Bisect{stored.Result, b} {
		expectChain(t, result, record.Found, "git:tools "+bump)
		if !result.Unfinished || result.Edit == nil || result.Probes > n.search.MaxProbes {
			t.Errorf("the first night has %+v", result)
		}
	}
	n.search.MaxProbes = 30
	_, later := n.red()
	expectChain(t, later, record.Found, "git:tools "+bump, "git:lib "+guilty)
	for _, p := range later.Trail[len(b.Trail):] {
		if p.Values["git:lib"] == "" {
			t.Errorf("the first level was probed again, with %v", p.Values)
		}
	}
}

func TestCredentialsReachNoRecord(t *testing.T) {
	t.Parallel()
	const token = "t0ken-of-the-test"
	f := newForge(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != token {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		f.ServeHTTP(w, r)
	}))
	defer server.Close()
	lib := f.repo("lib")
	lib.url = strings.Replace(server.URL, "://", "://bot:"+token+"@", 1) + "/lib.git"
	n := f.project(pinsOf(lib), "GIT_ALLOW_PROTOCOL=file:http")
	n.green()
	guilty := lib.breakAmong(2, 2)
	bump := n.Commit("Update lib", "pins.txt", pinsOf(lib))
	run, b := n.red()
	expectChain(t, b, record.Found, "project "+bump, "git:lib "+guilty)
	if strings.Contains(summary(run), token) {
		t.Error("the report has the token")
	}
	err := filepath.WalkDir(n.state, func(path string, _ fs.DirEntry, err error) error {
		// The cache has copies of the project's own files.
		isRecord := strings.Contains(filepath.Ext(path), "json") || filepath.Ext(path) == ".log"
		if text, _ := os.ReadFile(path); isRecord && strings.Contains(string(text), token) {
			t.Errorf("%s has the token", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
