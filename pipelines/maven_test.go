package pipelines

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"faultline/internal/testenv"
)

// The projects here have parents and no goals, so Maven needs nothing but the test's own mirror.
func TestMavenCache(t *testing.T) {
	testenv.Slow(t)
	_, err := exec.LookPath("mvn")
	testenv.Need(t, "maven", err)
	pom := func(parent, id, version string) string {
		if name, v, ok := strings.Cut(parent, ":"); ok {
			parent = "<parent><groupId>x</groupId><artifactId>" + name + "</artifactId><version>" + v + "</version><relativePath/></parent>"
		}
		return "<project><modelVersion>4.0.0</modelVersion>" + parent + "<groupId>x</groupId><artifactId>" + id + "</artifactId><version>" + version + "</version><packaging>pom</packaging></project>"
	}
	var mu sync.Mutex
	asked := map[string]int{}
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch asked[filepath.Base(r.URL.Path)]++; r.URL.Path {
		case "/x/release/1/release-1.pom":
			_, _ = w.Write([]byte(pom("", "release", "1")))
		case "/x/nightly/1-SNAPSHOT/nightly-1-SNAPSHOT.pom":
			_, _ = w.Write([]byte(pom("release:1", "nightly", "1-SNAPSHOT")))
		default:
			http.NotFound(w, r)
		}
	}))
	defer mirror.Close()

	b := newBench(t, "host")
	b.options.Jobs = 1
	b.write("settings.xml", `<settings><mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>`+mirror.URL+`</url></mirror></mirrors>
<profiles><profile><id>p</id><repositories><repository><id>r</id><url>`+mirror.URL+`</url></repository></repositories></profile></profiles>
<activeProfiles><activeProfile>p</activeProfile></activeProfiles></settings>`)
	b.write("pom.xml", pom("nightly:1-SNAPSHOT", "app", "1"))
	b.write("uses-own.xml", pom("own:1", "app", "1"))
	b.write("own.pom", pom("", "own", "1"))
	b.run(`
examples:
  installs:
    build: |
      dir=$FAULTLINE_PRIVATE/m2/x/own/1; mkdir -p $dir; cp own.pom $dir/own-1.pom; echo 'own-1.pom>=' > $dir/_remote.repositories
      mvn -B -s settings.xml validate
    test: mvn -B -s settings.xml -f uses-own.xml validate
  second: {test: mvn -B -s settings.xml validate}
  stranger: {test: mvn -B -s settings.xml -f uses-own.xml validate}
`, "passed passed failed")
	if asked["release-1.pom"] != 1 || asked["nightly-1-SNAPSHOT.pom"] != 2 {
		t.Errorf("want a release fetched once, and a SNAPSHOT by each cell: %v", asked)
	}
	if shared, _ := os.ReadDir(b.state.Path("cache", "host", "maven", "x")); len(shared) != 1 {
		t.Errorf("the shared cache has %v", shared)
	}
}
