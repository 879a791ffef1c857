package nights_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/resolved/conda/condatest"
	"faultline/pipelines/internal/resolved/maven/maventest"
	"faultline/pipelines/internal/resolved/python/pythontest"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

// Every tool has the same two nights. The project names only top, which pulls in lib and other at any version:
//
//	first night    lib 1.0                  other 1.0
//	second night   lib 1.1, 1.2 ✗, 1.3 ✗    other 1.1
type tool struct {
	name string // of its program
	// begin publishes the first night's packages in a folder. It returns the project's files, and what publishes the rest.
	begin  func(t *testing.T, dir, url string) (files map[string]string, secondNight func())
	script string // installs from $REGISTRY, and fails with a broken lib
	prefix string // of its packages' names
}

// useJars fails if one of the jars in the file jars is broken.
const useJars = `
for jar in $(tr : ' ' <jars); do
  if grep -q broken.txt "$jar"; then echo "error: the totals differ"; exit 1; fi
done`

var tools = []tool{
	{"pip", beginPython, `pip install --quiet --no-compile --no-cache-dir --target lib --index-url "$REGISTRY" top
PYTHONPATH=lib python3 -S check.py`, "pypi:"},
	{"uv", beginPython, `uv pip install --quiet --no-cache --target lib --index-url "$REGISTRY" top
PYTHONPATH=lib python3 -S check.py`, "pypi:"},
	{"micromamba", beginConda, `MAMBA_ROOT_PREFIX=$PWD/root micromamba create --quiet --yes --no-rc --prefix "$PWD/env" --channel "$REGISTRY" top
if test -e env/broken.txt; then echo "error: the totals differ"; exit 1; fi`, "conda:"},
	{"mvn", beginMaven, `MAVEN_OPTS="$MAVEN_OPTS -XX:TieredStopAtLevel=1" mvn --batch-mode --quiet -Dmaven.repo.local=m2 validate
echo m2/org/wren/lib/*/*.jar >jars` + useJars, "maven:org.wren:"},
	{"gradle", beginGradle, `export GRADLE_USER_HOME=$FAULTLINE_CACHE/gradle-of-tests GRADLE_OPTS="$GRADLE_OPTS -XX:TieredStopAtLevel=1"
gradle --quiet --no-daemon jars` + useJars, "maven:org.wren:"},
	{"sbt", beginSbt, `sbt -batch -error jars` + useJars, "maven:org.wren:"},
}

func beginPython(t *testing.T, dir, _ string) (map[string]string, func()) {
	index := pythontest.NewIndex(t, release{Name: "top", Version: "1", Requires: []string{"lib", "other"}},
		release{Name: "lib", Version: "1.0"}, release{Name: "other", Version: "1.0"})
	if err := os.Symlink(index.Dir, dir); err != nil {
		t.Fatal(err)
	}
	return map[string]string{"check.py": fmt.Sprintf(check, "broken")}, func() {
		index.Add(release{Name: "other", Version: "1.1"}, release{Name: "lib", Version: "1.1"},
			release{Name: "lib", Version: "1.2", Code: broken}, release{Name: "lib", Version: "1.3", Code: broken})
	}
}

var brokenFiles = map[string]string{"broken.txt": ""}

func beginConda(t *testing.T, dir, _ string) (map[string]string, func()) {
	first := []condatest.Package{{Name: "top", Version: "1", Depends: []string{"lib", "other"}}, {Name: "lib", Version: "1.0"}, {Name: "other", Version: "1.0"}}
	condatest.Write(t, dir, first...)
	return map[string]string{}, func() {
		condatest.Write(t, dir, append(first, condatest.Package{Name: "other", Version: "1.1"}, condatest.Package{Name: "lib", Version: "1.1"},
			condatest.Package{Name: "lib", Version: "1.2", Files: brokenFiles}, condatest.Package{Name: "lib", Version: "1.3", Files: brokenFiles})...)
	}
}

type artifact = maventest.Artifact

func publishJars(t *testing.T, dir string) (secondNight func()) {
	repository := maventest.At(t, dir)
	repository.Publish(artifact{ID: "org.wren:lib:1.0"}, artifact{ID: "org.wren:other:1.0"},
		artifact{ID: "org.wren:top:1", Needs: []string{"org.wren:lib:[1.0,2.0)", "org.wren:other:[1.0,2.0)"}},
		artifact{ID: "org.codehaus.plexus:plexus-utils:1.1"}) // which Maven adds to every extension
	return func() {
		repository.Publish(artifact{ID: "org.wren:other:1.1"}, artifact{ID: "org.wren:lib:1.1"},
			artifact{ID: "org.wren:lib:1.2", Files: brokenFiles}, artifact{ID: "org.wren:lib:1.3", Files: brokenFiles})
	}
}

// beginMaven has top as a build extension, which Maven resolves with no plugin from elsewhere.
func beginMaven(t *testing.T, dir, url string) (map[string]string, func()) {
	repository := "<id>central</id><url>" + url + "</url>"
	pom := artifact{ID: "own:job:1", Packaging: "pom", XML: `
<repositories><repository>` + repository + `</repository></repositories>
<pluginRepositories><pluginRepository>` + repository + `</pluginRepository></pluginRepositories>
<build><extensions><extension><groupId>org.wren</groupId><artifactId>top</artifactId><version>1</version></extension></extensions></build>`}
	return map[string]string{"pom.xml": pom.POM()}, publishJars(t, dir)
}

func beginGradle(t *testing.T, dir, url string) (map[string]string, func()) {
	return map[string]string{
		"gradle.properties": "org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
		"settings.gradle":   "rootProject.name = 'job'\n",
		"build.gradle": `
repositories { maven { url = '` + url + `'; allowInsecureProtocol = true } }
configurations { job }
dependencies { job 'org.wren:top:1' }
tasks.register('jars') { doLast { file('jars').text = configurations.job.asPath } }
`}, publishJars(t, dir)
}

func beginSbt(t *testing.T, dir, url string) (map[string]string, func()) {
	return map[string]string{
		".sbtopts": "-J-XX:TieredStopAtLevel=1\n-J-XX:+UseSerialGC\n-Dsbt.server.autostart=false\n-Dsbt.server.forcestart=true\n-Dsbt.color=false\n",
		"build.sbt": `
autoScalaLibrary := false
managedScalaInstance := false
externalResolvers := Seq(("wren" at "` + url + `").withAllowInsecureProtocol(true))
libraryDependencies += "org.wren" % "top" % "1"
TaskKey[Unit]("jars") := IO.write(file("jars"), update.value.allFiles.mkString(":"))
`}, publishJars(t, dir)
}

func TestTwoNightsWithEachTool(t *testing.T) {
	for _, engine := range []string{"host", "podman"} {
		for _, tool := range slices.Backward(tools) { // the slowest first
			t.Run(engine+"/"+tool.name, func(t *testing.T) {
				t.Parallel()
				needTool(t, tool.name)
				twoNights(t, engine, tool)
			})
		}
	}
}

// needTool skips the test unless this machine has a program.
func needTool(t *testing.T, program string) {
	t.Helper()
	what, isNamedOtherwise := map[string]string{"mvn": "maven", "micromamba": "conda"}[program]
	if !isNamedOtherwise {
		what = program
	}
	testenv.NeedProgram(t, what, program)
}

func twoNights(t *testing.T, engine string, tool tool) {
	dir := filepath.Join(t.TempDir(), "registry")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("If-Modified-Since") // both nights may be in one second
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	defer server.Close()
	files, secondNight := tool.begin(t, dir, server.URL)
	matrix := "version: 1\nexamples:\n  job:\n    env: {REGISTRY: " + server.URL + "}\n"
	var environ []string
	if engine == "podman" {
		matrix += "    caches: [sbt]\n    image: " + toolsImage(t) + "\n"
		environ = hostNetwork(server.URL)
	}
	files["matrix.yaml"] = matrix + "    test: |" + indented("\n"+tool.script) + "\n"
	n := newNights(t, files, environ...)
	n.engine = engine
	green := n.green()
	secondNight()
	_, b := n.red()
	expectBlame(t, b, "found: "+tool.prefix+"lib 1.1→1.2")
	if via := b.Culprits[0].Via; !slices.Equal(via, []string{tool.prefix + "top"}) {
		t.Errorf("lib is pulled in by %q", via)
	}
	n.pullRequest(record.Passed)
	if tool.name != "gradle" && tool.name != "sbt" { // the slowest, and a lock has their packages as it has Maven's
		n.expectSameAsColleague(green)
	}
}

// hostNetwork returns a proxy on this machine, which gives containers its network, and so the test's server. Nothing is
// sent through it.
func hostNetwork(serverURL string) []string {
	return []string{"ALL_PROXY=" + serverURL, "NO_PROXY=*", "no_proxy=*"}
}

// indented makes a script's lines those of an example's step.
func indented(script string) string { return strings.ReplaceAll(script, "\n", "\n      ") }

// toolsImage returns an image with all the tools. It stays, since it takes a minute to make.
func toolsImage(t *testing.T) string {
	t.Helper()
	resolvedtest.NeedPodman(t, "localhost/debian:12")
	for _, tool := range tools {
		needTool(t, tool.name)
	}
	name, err := buildToolsImage()
	if err != nil {
		t.Fatal(err)
	}
	return name
}

var buildToolsImage = sync.OnceValues(func() (string, error) {
	var log strings.Builder
	script := exec.Command("sh", "testdata/tools-image.sh")
	script.Stderr = &log
	name, err := script.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, log.String())
	}
	return strings.TrimSpace(string(name)), nil
})
