package nights_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/pipelines/app"
	"faultline/pipelines/internal/gittest"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

// skewWorld has a library whose third commit breaks its interface, and a plugin that was built on its first.
// The plugin pins its tools in a .sha file, and the tools pin the library.
type skewWorld struct {
	lib     *gittest.Repo
	commits []string
	plugin  string // the jar's bytes
}

func newSkewWorld(t *testing.T) skewWorld {
	w := skewWorld{lib: gittest.New(t)}
	for i, abi := range []string{"old", "old", "new", "new"} {
		w.commits = append(w.commits, w.lib.Commit(fmt.Sprint("Change ", i), "abi", abi, "number", fmt.Sprint(i)))
	}
	w.lib.Git("tag", "v1.0", w.commits[0])
	tools := gittest.New(t)
	toolsCommit := tools.Commit("Pin", "cpm/versions.json", `{"packages": {"lib": {"version": "1.0", "git_tag": "v${version}", "git_url": "`+w.lib.Dir+`"}}}`)
	tools.Commit("Drop the pin", "cpm/versions.json", "{}")
	plugin := gittest.New(t)
	built := plugin.Commit("Pin", "pins/"+filepath.Base(tools.Dir)+".sha", toolsCommit+"\n")

	var jar bytes.Buffer
	writer := zip.NewWriter(&jar)
	stamp, _ := writer.Create("plugin-version-info.properties") // a Buffer takes all
	fmt.Fprintf(stamp, "revision=%s\nurl=file://%s\n", built, plugin.Dir)
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	w.plugin = jar.String()
	return w
}

func (w skewWorld) sentence() string {
	return fmt.Sprintf("plugin.jar was built on %s %.8s, the example on %.8s", filepath.Base(w.lib.Dir), w.commits[0], w.commits[3])
}

func TestSkewIsNamedBesideTheFailureAndTheCulprit(t *testing.T) {
	w := newSkewWorld(t)
	w.lib.Git("branch", "nightly", w.commits[1])
	n := newNights(t, map[string]string{"lib/plugin.jar": w.plugin, "matrix.yaml": `
version: 1
axes:
  lib: {values: [{branch: nightly}], git: {url: "` + w.lib.Dir + `"}}
examples:
  job:
    axes: [lib]
    test: grep -q old "$MATRIX_LIB_SRC/abi"
`})
	n.search.Depth = "commits"
	if findings := n.green().Cells[0].Findings; findings != nil {
		t.Errorf("a cell that passed has the findings %+v", findings)
	}
	w.lib.Git("branch", "--force", "nightly", w.commits[3])
	run, b := n.red()
	expectText(t, strings.Join(strings.Fields(summary(run)), " "),
		w.sentence()+"; 3 commits lie between",
		w.sentence()+"; "+w.commits[2][:9]+" lies between")
	document, _ := json.Marshal(b.Skew)
	expectText(t, string(document), `"culprit":"`+w.commits[2], `"commit":"`+w.commits[0], `"commits_between":3`, `"paths":["lib/plugin.jar"]`, ":cpm/versions.json")
}

// The plugin is no file of the project here, so its repositories are read only because they lie beside the library.
func TestSkewOfAJarThatAStepGot(t *testing.T) {
	const image = "localhost/debian:12"
	for _, engine := range []string{"host", "podman"} {
		t.Run(engine, func(t *testing.T) {
			if engine == "podman" {
				resolvedtest.NeedPodman(t, image)
			}
			w := newSkewWorld(t)
			n := newNights(t, map[string]string{"download": w.plugin, "matrix.yaml": `
version: 1
axes:
  lib: {values: [{branch: main}], git: {url: "` + w.lib.Dir + `"}}
examples:
  job:
    axes: [lib]
    image: ` + image + `
    build: mkdir -p "$FAULTLINE_PRIVATE/m2" && cp download "$FAULTLINE_PRIVATE/m2/plugin.jar"
    test: "echo 'java.lang.UnsatisfiedLinkError: void Plugin.run()'; exit 1"
`})
			n.engine = engine
			findings := n.run(record.Failed, app.RunOptions{}).Cells[0].Findings
			if want := w.sentence() + "; 3 commits lie between"; len(findings) != 1 || findings[0].Message != want {
				t.Errorf("got %+v, want %q", findings, want)
			}
		})
	}
}

// The example has the library as a submodule, and no axis names it.
func TestSkewOfAJarOnTheClassPathOfACrash(t *testing.T) {
	w := newSkewWorld(t)
	elsewhere := t.TempDir()
	resolvedtest.Write(t, elsewhere, map[string]string{"plugin.jar": w.plugin})
	n := newNights(t, map[string]string{"crash": "java_class_path (initial): classes:" + elsewhere + "/plugin.jar\n", "matrix.yaml": `
version: 1
examples:
  job:
    test: cp crash hs_err_pid1.log && exit 134
`})
	n.Git("-c", "protocol.file.allow=always", "submodule", "add", w.lib.Dir, "lib")
	n.Commit("Add the library")
	expectText(t, strings.Join(strings.Fields(summary(n.run(record.Failed, app.RunOptions{}))), " "), w.sentence())
}
