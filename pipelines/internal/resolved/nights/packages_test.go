package nights_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/app"
	"faultline/pipelines/internal/gittest"
	"faultline/pipelines/internal/resolved/python/pythontest"
	"faultline/reporters/advice"
)

// These tests are of the search and of the rules for holding, which are the same for every package manager. They use uv,
// which is the quickest.

type release = pythontest.Release

const (
	uvMatrix = `version: 1
examples:
  job:
    build: uv pip install --quiet --target lib -r requirements.txt
    test: PYTHONPATH=lib python3 -S check.py
`
	// check fails in a way that names no package.
	check = `import pkgutil
modules = {m.name: __import__(m.name) for m in pkgutil.iter_modules(["lib"])}
broken = {name for name, module in modules.items() if getattr(module, "broken", False)}
if %s:
    raise ValueError("the totals differ")
`
	broken = "broken = True"
)

func uvProject(t *testing.T, indexURL, requirements string) *nights {
	t.Helper()
	testenv.NeedProgram(t, "uv", "uv")
	files := map[string]string{"matrix.yaml": uvMatrix, "check.py": fmt.Sprintf(check, "broken"), "requirements.txt": requirements}
	return newNights(t, files, pythontest.Environ(t, indexURL)...)
}

// releases returns a package's versions from 1.first.0 to 1.last.0, which are broken from 1.firstBad.0 on.
func releases(name string, first, last, firstBad int) (all []release) {
	for minor := first; minor <= last; minor++ {
		r := release{Name: name, Version: fmt.Sprintf("1.%d.0", minor)}
		if minor >= firstBad {
			r.Code = broken
		}
		all = append(all, r)
	}
	return all
}

const never = 1000

func TestOneGuiltyPackageAmongMany(t *testing.T) {
	for _, c := range []struct{ packages, guilty, maxProbes int }{{60, 41, 24}, {500, 377, 30}} {
		t.Run(fmt.Sprint(c.packages), func(t *testing.T) {
			if c.packages > 100 {
				testenv.Slow(t)
			}
			t.Parallel()
			var names []string
			var old, now []release
			for i := range c.packages {
				name := fmt.Sprintf("lib%03d", i)
				names = append(names, name)
				old = append(old, releases(name, 0, 0, never)...)
				if i == c.guilty {
					now = append(now, releases(name, 1, 13, 8)...)
				} else {
					now = append(now, releases(name, 1, 1, never)...)
				}
			}
			index := pythontest.NewIndex(t, append(old, release{Name: "top", Version: "1", Requires: names})...)
			n := uvProject(t, index.URL(), "top")
			n.green()
			index.Add(now...)
			run, b := n.red()
			name := "pypi:" + names[c.guilty]
			expectBlame(t, b, "found: "+name+" 1.7.0→1.8.0")
			if culprit := b.Culprits[0]; b.Probes > c.maxProbes || culprit.Kind != record.PackageChange || !slices.Equal(culprit.Via, []string{"pypi:top"}) {
				t.Errorf("%d probes, of at most %d, found %+v", b.Probes, c.maxProbes, culprit)
			}
			expectText(t, summary(run), "--set "+name+"=1.7.0", `hold: [{name: "`+name+`", at: 1.7.0}]`, "(via pypi:top)")
		})
	}
}

func TestABudgetThatEndsAmongThePackages(t *testing.T) {
	t.Parallel()
	var names []string
	index := pythontest.NewIndex(t)
	for i := range 40 {
		names = append(names, fmt.Sprintf("lib%02d", i))
		index.Add(releases(names[i], 0, 0, never)...)
	}
	n := uvProject(t, index.URL(), strings.Join(names, "\n"))
	n.green()
	for _, name := range names {
		index.Add(releases(name, 1, 1, never)...)
	}
	index.Add(releases("lib31", 2, 3, 2)...)
	n.search.MaxProbes = 3
	run, b := n.red()
	if b.Outcome != record.Range || !b.Unfinished || strings.Count(summary(run), "\n") > 60 {
		t.Fatalf("the bisect is %s, and its report:\n%s", b.Outcome, summary(run))
	}
	n.search.MaxProbes = 100
	n.search.Lanes = 2
	_, b = n.red()
	expectBlame(t, b, "found: pypi:lib31 1.1.0→1.2.0")
}

func TestTheAdviceWorks(t *testing.T) {
	t.Parallel()
	index := pythontest.NewIndex(t, releases("lib", 0, 0, never)...)
	n := uvProject(t, index.URL(), "lib")
	green := n.green()
	index.Add(releases("lib", 1, 3, 2)...)
	_, b := n.red()
	expectBlame(t, b, "found: pypi:lib 1.1.0→1.2.0")
	n.run(record.Passed, app.RunOptions{Selection: app.Selection{Set: b.LastGoodRerun.Set}})
	n.run(record.Failed, app.RunOptions{Selection: app.Selection{Set: b.FirstBadRerun.Set}})

	again, _, err := n.open().Repro(t.Context(), app.ReproOptions{Cell: green.Cells[0].ID, From: filepath.Join(n.state, "runs", green.ID, "run.json")})
	if err != nil {
		t.Fatal(err)
	}
	expectVersions(t, again, "pypi:lib 1.0.0")

	// A later release is explained by the same bisect.
	index.Add(releases("lib", 4, 4, 2)...)
	if _, b := n.red(); !b.Cached {
		t.Errorf("the second red night was bisected again: %+v", b)
	}

	n.edit("Hold lib", map[string]string{"matrix.yaml": uvMatrix + "    " + advice.Fill(b).Remedy + "\n"})
	expectVersions(t, n.green(), "pypi:lib 1.1.0")
	// To lift the hold is the pull request's own change.
	n.edit("Lift the hold", map[string]string{"matrix.yaml": uvMatrix})
	n.pullRequest(record.Failed)
}

func TestPairsAndTies(t *testing.T) {
	t.Parallel()
	needing := func(version, code string, requires ...string) release {
		return release{Name: "front", Version: version, Code: code, Requires: requires}
	}
	for name, c := range map[string]struct {
		old, now []release
		fails    string
		want     string
	}{
		"a pair": {
			slices.Concat(releases("front", 0, 0, never), releases("core", 0, 0, never)),
			slices.Concat(releases("front", 1, 3, 2), releases("core", 1, 2, 1)),
			"len(broken) == 2", "found: pypi:core 1.0.0→1.1.0, pypi:front 1.1.0→1.2.0",
		},
		"an exact pin": {
			append(releases("core", 0, 0, never), needing("1", "", "core==1.0.0")),
			append(releases("core", 1, 3, 2), needing("2", "", "core==1.1.0"), needing("3", "", "core==1.2.0"), needing("4", "", "core==1.3.0")),
			"broken", "found: pypi:front 2→3",
		},
		"an innocent package that needs the guilty one's new version": {
			append(releases("core", 0, 0, never), needing("1", "", "core")),
			append(releases("core", 1, 3, 2), needing("2", "", "core>=1.3")),
			"broken", "found: pypi:core 1.1.0→1.2.0",
		},
		"a package that came": {
			[]release{needing("1", "")},
			append(releases("core", 0, 0, 0), needing("2", ""), needing("3", "", "core")),
			"broken", "found: pypi:front 2→3",
		},
		"a package that went": {
			append(releases("core", 0, 0, never), needing("1", "", "core")),
			[]release{needing("2", "", "core"), needing("3", "")},
			`"core" not in modules`, "found: pypi:front 2→3",
		},
		"a release that cannot be built": {
			[]release{needing("1", "")},
			[]release{needing("2", ""), {Name: "front", Version: "3", Sdist: true, BuildRequires: []string{"tool"}}, {Name: "tool", Version: "1", Code: "raise ValueError('no compiler')"}},
			"broken", "found: pypi:front 2→3",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			index := pythontest.NewIndex(t, slices.Concat(c.old, releases("other", 0, 0, never))...)
			requirements := "front\nother\n"
			if name == "a pair" {
				requirements += "core\n"
			}
			n := uvProject(t, index.URL(), requirements)
			n.edit("Check", map[string]string{"check.py": fmt.Sprintf(check, c.fails)})
			n.green()
			index.Add(slices.Concat(c.now, releases("other", 1, 1, never))...)
			run, b := n.red()
			expectBlame(t, b, c.want)
			expectText(t, summary(run), map[string]string{
				"an exact pin":        "pypi:core: 1.1.0 → 1.2.0",
				"a package that came": "pypi:core (via pypi:front): none → 1.0.0",
				"a package that went": "pypi:core (via pypi:front): 1.0.0 → none",
			}[name])
		})
	}
}

func TestTheProjectMovedOnTheSameNight(t *testing.T) {
	t.Parallel()
	t.Run("and is innocent", func(t *testing.T) {
		t.Parallel()
		index := pythontest.NewIndex(t, slices.Concat(releases("lib", 0, 0, never), releases("other", 0, 1, never))...)
		n := uvProject(t, index.URL(), "lib\nother==1.0.0\n")
		n.green()
		index.Add(releases("lib", 1, 3, 2)...)
		n.edit("Move a pin", map[string]string{"requirements.txt": "lib>=1\nother==1.1.0\n"})
		_, b := n.red()
		expectBlame(t, b, "found: pypi:lib 1.1.0→1.2.0")
	})
	t.Run("and moved the guilty pin", func(t *testing.T) {
		t.Parallel()
		index := pythontest.NewIndex(t, slices.Concat(releases("lib", 0, 3, 2), releases("other", 0, 0, never), releases("third", 0, 1, never))...)
		n := uvProject(t, index.URL(), "lib==1.0.0\nother\nthird==1.0.0\n")
		before := n.green().Commit
		index.Add(releases("other", 1, 1, never)...)
		guilty := n.edit("Move two pins", map[string]string{"requirements.txt": "lib==1.3.0\nother\nthird==1.1.0\n"})
		n.edit("Explain", map[string]string{"README": "It sums.\n"})
		run, b := n.red()
		expectBlame(t, b, fmt.Sprintf("found: project %s→%s (pypi:lib 1.1.0→1.2.0)", before, guilty))
		expectText(t, summary(run), "because of pypi:lib 1.1.0 → 1.2.0", "git revert "+guilty)
	})
	t.Run("and broke its own code", func(t *testing.T) {
		t.Parallel()
		index := pythontest.NewIndex(t, releases("lib", 0, 1, never)...)
		n := uvProject(t, index.URL(), "lib==1.0.0\n")
		before := n.green().Commit
		guilty := n.edit("Move a pin", map[string]string{"requirements.txt": "lib==1.1.0\n", "check.py": fmt.Sprintf(check, "True")})
		_, b := n.red()
		expectBlame(t, b, fmt.Sprintf("found: project %s→%s", before, guilty))
	})
}

func TestAnAxisMovedOnTheSameNight(t *testing.T) {
	t.Parallel()
	top := func(version string, requires ...string) release {
		return release{Name: "top", Version: version, Requires: requires}
	}
	for name, c := range map[string]struct {
		old, now []release
		want     string
	}{
		"and is innocent": {
			append(releases("lib", 0, 0, never), top("1.0", "lib")),
			append(releases("lib", 1, 3, 2), top("2.0", "lib")),
			"found: pypi:lib 1.1.0→1.2.0",
		},
		"and brings the guilty package": {
			append(releases("lib", 0, 3, 2), top("1.0", "lib<1.1")),
			[]release{top("2.0", "lib")},
			"found: top 1.0→2.0 (pypi:lib 1.1.0→1.2.0)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			index := pythontest.NewIndex(t, slices.Concat(c.old, releases("other", 0, 0, never))...)
			n := uvProject(t, index.URL(), "other")
			matrix := strings.Replace(uvMatrix, "-r requirements.txt", `-r requirements.txt "top==$MATRIX_TOP"`, 1)
			n.edit("Add an axis", map[string]string{"matrix.yaml": matrix + "axes:\n  top: {values: [latest], releases: {pypi: top}}\n"})
			n.green()
			index.Add(slices.Concat(c.now, releases("other", 1, 1, never))...)
			_, b := n.red()
			expectBlame(t, b, c.want)
		})
	}
}

func TestLastGreenHoldsAllButWhatThePullRequestChanges(t *testing.T) {
	t.Parallel()
	front := func(version string, requires ...string) release {
		return release{Name: "front", Version: version, Requires: requires}
	}
	for name, c := range map[string]struct {
		before, after string
		want          record.Status
		got           string
	}{
		"nothing":                      {"lib", "# A comment on lib.\nlib", record.Passed, "pypi:lib 1.0.0"},
		"a floor that is met":          {"lib", "lib>=1", record.Passed, "pypi:lib 1.0.0"},
		"a floor that is not":          {"lib", "lib>=1.1", record.Failed, "pypi:lib 1.2.0"},
		"a pin":                        {"lib==1.0.0", "lib==1.2.0", record.Failed, "pypi:lib 1.2.0"},
		"a cap":                        {"lib<1.1", "lib", record.Failed, "pypi:lib 1.2.0"},
		"a pin of what needs it":       {"front==2", "front==3", record.Passed, "pypi:lib 1.0.0"},
		"a pin of what caps it":        {"front==1", "front==2", record.Failed, "pypi:lib 1.2.0"},
		"a cap of what needs it newer": {"front<4", "front", record.Failed, "pypi:front 4"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			index := pythontest.NewIndex(t, slices.Concat(releases("lib", 0, 0, never), releases("other", 0, 0, never))...)
			index.Add(front("1", "lib<1.1"), front("2", "lib"), front("3", "lib"))
			n := uvProject(t, index.URL(), c.before+"\nother\n")
			n.green()
			index.Add(slices.Concat(releases("lib", 1, 2, 2), releases("other", 1, 1, 1), []release{front("4", "lib>=1.2")})...)
			n.edit("Change", map[string]string{"requirements.txt": c.after + "\nother\n"})
			expectVersions(t, n.pullRequest(c.want), c.got, "pypi:other 1.0.0")
		})
	}
}

func TestLastGreenTakesAVersionThatThePullRequestListed(t *testing.T) {
	t.Parallel()
	upstream := filepath.Join(t.TempDir(), "releases")
	publish := func(versions string) {
		if err := os.WriteFile(upstream, []byte(versions), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	n := newNights(t, map[string]string{"pins.txt": "1.0\n", "matrix.yaml": `version: 1
axes:
  own: {values: [latest], releases: {command: cat pins.txt}}
  theirs: {values: [latest], releases: {command: 'cat "$UPSTREAM"'}}
examples:
  job:
    test: test "$MATRIX_OWN" = 1.0
`}, "UPSTREAM="+upstream)
	publish("1.0\n")
	n.green()
	publish("1.0\n2.0\n")
	n.edit("Move the pin", map[string]string{"pins.txt": "2.0\n"})
	if got := n.pullRequest(record.Failed).Cells[0].Values; got["own"] != "2.0" || got["theirs"] != "1.0" {
		t.Errorf("the cell has %v, want its own 2.0 and their 1.0", got)
	}
}

func TestALostVersionIsNeverACulprit(t *testing.T) {
	t.Parallel()
	for lost, want := range map[string]string{"lib": "baseline-fails:", "other": "found: pypi:lib 1.1.0→1.2.0"} {
		t.Run(lost, func(t *testing.T) {
			t.Parallel()
			index := pythontest.NewIndex(t, slices.Concat(releases("lib", 0, 0, never), releases("other", 0, 0, never))...)
			n := uvProject(t, index.URL(), "lib\nother\n")
			n.green()
			index.Add(slices.Concat(releases("lib", 1, 2, 2), releases("other", 1, 1, never))...)
			index.Drop(lost, "1.0.0")
			run, b := n.red()
			expectBlame(t, b, want)
			expectText(t, summary(run), "pypi:"+lost+" can no longer be had")
		})
	}
}

func TestAPrivateIndexThatGoesDown(t *testing.T) {
	t.Parallel()
	const password = "s3cr3t-t0ken"
	index := pythontest.NewIndex(t, releases("lib", 0, 0, never)...)
	var refuseListing atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, given, _ := r.BasicAuth(); {
		case given != password:
			w.WriteHeader(http.StatusUnauthorized)
		case refuseListing.Load() && !strings.HasPrefix(r.UserAgent(), "uv/"):
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			http.FileServer(http.Dir(index.Dir)).ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	n := uvProject(t, strings.Replace(server.URL, "//", "//ci:"+password+"@", 1), "lib")
	// The script gives the URL away, too.
	n.edit("Tell", map[string]string{"matrix.yaml": strings.Replace(uvMatrix, "test: ", "test: env | grep ^UV_; ", 1) + "    record: {uv: env | grep ^UV_.*INDEX}\n"})
	n.green()
	index.Add(releases("lib", 1, 3, 2)...)
	refuseListing.Store(true)
	_, b := n.red()
	expectBlame(t, b, "range: pypi:lib 1.0.0→1.3.0")
	expectText(t, strings.Join(b.Notes, "\n"), "cannot list the releases of pypi:lib")
	refuseListing.Store(false)
	_, b = n.red()
	expectBlame(t, b, "found: pypi:lib 1.1.0→1.2.0")

	err := filepath.WalkDir(n.state, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), password) {
			t.Errorf("%s has the password", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestPackagesOnTheCommandLine(t *testing.T) {
	t.Parallel()
	index := pythontest.NewIndex(t, slices.Concat(releases("my-lib", 0, 4, 3), releases("my-lib", 5, 5, never))...)
	n := uvProject(t, index.URL(), "my-lib")
	b, err := n.open().Bisect(t.Context(), app.BisectOptions{Good: []string{"pypi:My_Lib=1.0.0"}, Bad: []string{"pypi:my-lib=1.4.0"}, Engine: "host"})
	if err != nil {
		t.Fatal(err)
	}
	expectBlame(t, *b, "found: pypi:my-lib 1.2.0→1.3.0")

	_, err = n.open().Bisect(t.Context(), app.BisectOptions{Good: []string{"pypi:my-lbi=1.0.0"}, Bad: []string{"pypi:my-lbi=1.4.0"}, Engine: "host"})
	expectText(t, fmt.Sprint(err), "no step was seen to install pypi:my-lbi")

	// The good end cannot be had, but a later release passes.
	index.Drop("my-lib", "1.0.0")
	b, err = n.open().Bisect(t.Context(), app.BisectOptions{Good: []string{"pypi:my-lib=1.0.0"}, Bad: []string{"pypi:my-lib=1.3.0"}, Engine: "host"})
	if err != nil {
		t.Fatal(err)
	}
	expectBlame(t, *b, "found: pypi:my-lib 1.2.0→1.3.0")

	set := func(value string) app.RunOptions {
		return app.RunOptions{Selection: app.Selection{Set: []string{value}}}
	}
	expectText(t, strings.Join(n.run(record.Passed, set("pypi:my-lbi=1.4.0")).Warnings, "\n"), "no step was seen to install it")
	// The script drops all that could hold it, and passes on another version than was asked for.
	n.edit("Bypass", map[string]string{"matrix.yaml": strings.Replace(uvMatrix, "-r requirements.txt", "--no-index "+filepath.Join(index.Dir, "my-lib", "my_lib-1.5.0-py3-none-any.whl"), 1)})
	if run, _ := n.open().Run(t.Context(), set("pypi:my-lib=1.4.0")); run.Cells[0].Status == record.Passed && len(run.Warnings) == 0 {
		t.Errorf("the cell passed for a version that it did not have: %+v", run.Cells[0])
	}
}

func TestFromAPackageToItsCommit(t *testing.T) {
	t.Parallel()
	source := gittest.New(t)
	metadata := []string{"Project-URL: Source, file://" + source.Dir}
	commit := func(subject, version, code string) string {
		var files []string
		for name, text := range (release{Name: "lib", Version: version, Code: code}).Source() {
			files = append(files, name, text)
		}
		return source.Commit(subject, append(files, "NEWS", subject)...)
	}
	commit("Release 1.0", "1.0", "")
	source.Git("tag", "lib-1.0")
	for _, subject := range []string{"Tidy", "Explain", "Rename"} {
		commit(subject, "1.0", "")
	}
	guilty := commit("Round the totals", "1.0", broken+"\ntotals = 0")
	commit("Release 2.0", "2.0", broken+"\ntotals = 0")
	source.Git("tag", "lib-2.0")

	for _, depth := range []string{"releases", "commits"} {
		t.Run(depth, func(t *testing.T) {
			t.Parallel()
			index := pythontest.NewIndex(t, release{Name: "lib", Version: "1.0", Metadata: metadata})
			n := uvProject(t, index.URL(), "lib")
			n.search.Depth = depth
			n.green()
			index.Add(release{Name: "lib", Version: "2.0", Metadata: metadata, Code: broken})
			run, b := n.red()
			expectBlame(t, b, "found: pypi:lib 1.0→2.0")
			c := b.Culprits[0]
			if depth == "commits" && (c.Commit != guilty || c.Untested != nil) {
				t.Errorf("the culprit is %+v, want the commit %s", c, guilty)
			}
			if depth == "releases" && (c.Commit != "" || len(c.Untested) == 0 || c.Untested[0].Commit != guilty) {
				t.Errorf("the culprit is %+v, want %s as likely and not tested", c, guilty)
			}
			expectText(t, summary(run), "Round the totals", source.Dir, "--set pypi:lib=1.0")
		})
	}
}
