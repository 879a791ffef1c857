package bisect

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines"
	"faultline/pipelines/internal/gittest"
)

// between bisects the axis lib of a matrix file's one example on the host. The command's transcripts, in
// ci/testdata/script, cover whatever needs no server and no long history.
func between(t *testing.T, text, good, bad string, files ...string) record.Bisect {
	t.Helper()
	return inParts(t, DefaultMaxProbes, text, good, bad, files...)
}

// inParts is between with a budget of probes. It runs the bisect again for as long as that makes headway.
func inParts(t *testing.T, budget int, text, good, bad string, files ...string) record.Bisect {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(append(files, "matrix.yaml", text), 2) {
		if err := os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	file, err := matrix.Load(filepath.Join(dir, "matrix.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	project := &pipelines.Project{File: file, State: state.Dir(t.TempDir())}
	ends, err := FindEnds(t.Context(), project, file.Examples[0], []matrix.Assignment{{Key: "lib", Text: good}}, []matrix.Assignment{{Key: "lib", Text: bad}})
	if err != nil {
		t.Fatal(err)
	}
	runner, err := project.Open(t.Context(), []matrix.Cell{ends.Bad}, pipelines.Options{Engine: "host"})
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	for probes := 0; ; {
		result, err := New(runner, Options{Depth: matrix.ToCommits, MaxProbes: budget}).Between(t.Context(), ends, Past{})
		if err != nil {
			t.Fatal(err)
		}
		if !result.Unfinished || result.Probes == probes {
			return result
		}
		probes = result.Probes
	}
}

func TestMavenSnapshots(t *testing.T) {
	build := func(n int) string { return fmt.Sprintf("2.0-202503%02d.041500-%d", n, n) }
	for _, c := range []struct {
		good     string
		unlisted int
		want     record.Outcome
		lastGood int
	}{{build(2), 0, record.Found, 9}, {"1.0", 0, record.Found, 9}, {build(2), 9, record.Range, 8}} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/org/lib/maven-metadata.xml":
				fmt.Fprint(w, "<metadata><versioning><versions><version>1.0</version><version>1.1</version><version>2.0-SNAPSHOT</version></versions></versioning></metadata>")
			case "/org/lib/2.0-SNAPSHOT/maven-metadata.xml":
				fmt.Fprint(w, "<metadata><versioning><snapshot><timestamp>20250312.041500</timestamp><buildNumber>12</buildNumber></snapshot></versioning></metadata>")
			case "/org/lib/2.0-SNAPSHOT/":
				for n := 1; n <= 12; n++ {
					if n != c.unlisted {
						fmt.Fprintf(w, "<a>lib-%s.jar</a>\n", build(n))
					}
				}
			default:
				http.NotFound(w, r)
			}
		}))
		defer server.Close()
		got := between(t, fmt.Sprintf(`version: 1
axes:
  lib: {values: [2.0-SNAPSHOT], releases: {maven: "org:lib", url: %q}}
examples:
  app:
    test: case $MATRIX_LIB in *-1?) echo 'java.lang.NoSuchFieldError':' size'; exit 1; esac
`, server.URL), c.good, "2.0-SNAPSHOT")
		if got.Outcome != c.want || got.Culprits[0].LastGood != build(c.lastGood) || got.Culprits[0].FirstBad != build(10) {
			t.Errorf("from %s without build %d: %s %+v %v", c.good, c.unlisted, got.Outcome, got.Culprits, got.Notes)
		}
	}
}

func TestHunchOrdersAndNeverDecides(t *testing.T) {
	lib := gittest.New(t)
	var hashes []string
	for n := range 48 {
		text := "int other;"
		if n == 9 || n == 30 {
			text = "struct resource_ref;"
		}
		hashes = append(hashes, lib.Commit(fmt.Sprint("change ", n), fmt.Sprint("h", n), text))
	}
	probed := map[int]int{}
	for _, culprit := range []int{30, 21} {
		got := between(t, fmt.Sprintf(`version: 1
axes:
  lib: {values: [{branch: main}], git: {url: %q}}
examples:
  app: {test: '! test -e $MATRIX_LIB_SRC/h%d'}
`, "file://"+lib.Dir, culprit), hashes[0], "main", "udf.cpp", "void run(resource_ref memory);")
		if got.Outcome != record.Found || got.Culprits[0].Commit != hashes[culprit] {
			t.Errorf("culprit %d: %s %+v %v", culprit, got.Outcome, got.Culprits, got.Notes)
		}
		commits := map[string]bool{}
		for _, probe := range got.Trail {
			commits[probe.Values["lib"]] = true
		}
		probed[culprit] = len(commits)
	}
	// Besides the two ends, halving would probe six commits.
	if probed[30] > 2+4 || probed[21] <= probed[30] {
		t.Errorf("commits probed, by culprit: %v", probed)
	}
}
