package releases

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"faultline/internal/matrix"
	"faultline/internal/testenv"
)

func spell(list []Release, err error) string {
	if err != nil {
		return err.Error()
	}
	var words []string
	for _, r := range list {
		if words = append(words, r.Name); !r.Date.IsZero() {
			words[len(words)-1] += "@" + r.Date.Format(time.DateOnly)
		}
	}
	return strings.Join(words, " ")
}

func expect(t *testing.T, s matrix.Source, dir, want string) {
	t.Helper()
	got := spell(List(t.Context(), Query{Source: &s, Dir: dir}))
	if fragment, isError := strings.CutPrefix(want, "error: "); got != want && (!isError || !strings.Contains(got, fragment)) {
		t.Errorf("%s %s: got %q, want %q", s.Kind, s.Name, got, want)
	}
}

func write(t *testing.T, dir string, files map[string]string) string {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), 0o666) != nil {
			t.Fatalf("cannot write %s", path)
		}
	}
	return dir
}

func serve(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func TestNewestIsLast(t *testing.T) {
	for listed, want := range map[string]string{
		"1!164.3095 1!152.20180806 20131218": "20131218 1!152.20180806 1!164.3095",
		"21.0.8_9 21_35":                     "21_35 21.0.8_9",
		"8u432-b06 8u422 9b1":                "8u422 8u432-b06",
		"2025b 2024b 2025a":                  "2024b 2025a 2025b",
		"33.0-jre 10.0 r03":                  "r03 10.0 33.0-jre",
		"2.22.0 20030203.000550 2.9.0":       "20030203.000550 2.9.0 2.22.0",
		"20240722.0 0.9":                     "0.9 20240722.0",
		"2000 xp vista 7 2008r2 win10 win11": "2000 xp vista 7 2008r2 win10 win11",
	} {
		expect(t, matrix.Source{Kind: matrix.SourceCommand, Name: "echo " + listed}, "", want)
	}
	expect(t, matrix.Source{Kind: matrix.SourceList, List: []string{"2.0", "1.0", "trunk"}}, "", "2.0 1.0 trunk")
}

func TestCommand(t *testing.T) {
	for script, want := range map[string]string{
		`printf '25.02.0\r\n24.10.0 2024-10-09\n\n25.04.0-rc1\n24.10.0\n'`: "24.10.0@2024-10-09 25.02.0",
		"echo wheezy jessie bookworm":                                      "wheezy jessie bookworm",
		"echo 1.0; echo mirror is down >&2; false":                         "error: mirror is down",
		"true":         "error: the list is empty",
		"echo 1.0-rc1": "error: only pre-releases",
	} {
		expect(t, matrix.Source{Kind: matrix.SourceCommand, Name: script}, "", want)
	}
	expect(t, matrix.Source{Kind: matrix.SourceCommand, Name: "echo 2.0 2.0-rc1", Prereleases: true}, "", "2.0-rc1 2.0")
	expect(t, matrix.Source{Kind: matrix.SourceCommand, Name: "echo 1.0; sleep 600", Timeout: 50 * time.Millisecond}, "", "error: no answer in 50ms")
}

func TestGit(t *testing.T) {
	dir := t.TempDir()
	cmd := exec.Command("sh", "-ec", `git init -q repo; cd repo; git -c user.name=t -c user.email=t@example.invalid commit -q --allow-empty -m x
for tag in v2.10.0 v2.9.0 v3.0.0-rc1 python-0.2.0 very-old; do git tag $tag; done`)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	expect(t, matrix.Source{Kind: matrix.SourceGit, Name: "repo"}, dir, "2.9.0 2.10.0")
	expect(t, matrix.Source{Kind: matrix.SourceGit, Name: "repo", Tag: "python-${version}"}, dir, "0.2.0")
}

func TestGitHub(t *testing.T) {
	var limited atomic.Bool
	t.Setenv("GITHUB_TOKEN", "token")
	t.Setenv("GITHUB_API_URL", serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/repos/o/r/releases" || r.Header.Get("Authorization") != "Bearer token":
			http.NotFound(w, r)
		case r.URL.Query().Get("page") == "1":
			w.Header().Set("Link", `</repos/o/r/releases?page=2>; rel="next"`)
			fmt.Fprint(w, `[{"tag_name": "v4.0", "draft": true}, {"tag_name": "v3.0", "prerelease": true}, {"tag_name": "v2.0"}]`)
		case !limited.Swap(true):
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			fmt.Fprint(w, `[{"tag_name": "v1.0", "published_at": "2024-01-02T03:04:05Z"}]`)
		}
	})))
	expect(t, matrix.Source{Kind: matrix.SourceGitHub, Name: "o/r"}, "", "1.0@2024-01-02 2.0")
	expect(t, matrix.Source{Kind: matrix.SourceGitHub, Name: "o/r", URL: os.Getenv("GITHUB_API_URL")}, "", "error: 404")
}

func TestImage(t *testing.T) {
	repository := strings.TrimPrefix(serve(t, registry.New(registry.Logger(log.New(io.Discard, "", 0)))), "http://") + "/nvidia/cuda"
	for _, text := range []string{"12.10.0-devel-ubuntu22.04", "12.6.3-devel-ubuntu22.04", "13.0.0-devel-rockylinux9", "latest"} {
		tag, err := name.NewTag(repository + ":" + text)
		if err != nil {
			t.Fatal(err)
		}
		if err := remote.Write(tag, empty.Image); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, matrix.Source{Kind: matrix.SourceImage, Name: repository, Tag: "${version}-devel-ubuntu22.04"}, "", "12.6.3 12.10.0")
}

func TestConda(t *testing.T) {
	if got := spell(readConda([]byte(`{"lib": [{"version": "1.0", "timestamp": 1720740343000}]}`), "lib", nil)); got != "1.0@2024-07-11" {
		t.Errorf("conda's own answer reads as %q", got)
	}
	testenv.NeedProgram(t, "conda", "micromamba")
	var packages []string
	for i, v := range []string{"2.10.0", "2.9.0", "2.9.0", "3.0.0rc1"} {
		packages = append(packages, fmt.Sprintf(`"lib-%[1]s-%[2]d.tar.bz2": {"name": "lib", "version": %[1]q, "build": "%[2]d", "build_number": %[2]d, "depends": [], "timestamp": %[3]d}`, v, i, 1720740343000+i*86400000))
	}
	channel := write(t, t.TempDir(), map[string]string{"noarch/repodata.json": `{"packages": {` + strings.Join(packages, ",") + `}}`})
	expect(t, matrix.Source{Kind: matrix.SourceConda, Name: "lib", URL: "file://" + channel}, "", "2.9.0@2024-07-12 2.10.0@2024-07-11")
	expect(t, matrix.Source{Kind: matrix.SourceConda, Name: "other", URL: "file://" + channel}, "", "error: cannot list")
}

func TestMaven(t *testing.T) {
	url := serve(t, http.FileServer(http.Dir(write(t, t.TempDir(), map[string]string{
		"org/x/lib/maven-metadata.xml": `<metadata><versioning><versions>
<version>24.10.0</version><version>24.08.1</version><version>24.12-SNAPSHOT</version></versions></versioning></metadata>`,
		"org/x/lib/24.12-SNAPSHOT/maven-metadata.xml": `<metadata><versioning><snapshot>
<timestamp>20241106.010000</timestamp><buildNumber>10</buildNumber></snapshot></versioning></metadata>`,
		"org/x/lib/24.12-SNAPSHOT/lib-24.12-20241105.010000-9.jar": "",
	}))))
	direct := matrix.Source{Kind: matrix.SourceMaven, Name: "org.x:lib", URL: url}
	expect(t, direct, "", "24.08.1 24.10.0")
	expect(t, matrix.Source{Kind: matrix.SourceMaven, Name: "org.x:other", URL: strings.Replace(url, "//", "//me:password@", 1)}, "", "error: "+url+"/org/x/other")
	const newest = "24.12-20241106.010000-10@2024-11-06"
	if got := spell(Snapshots(t.Context(), Query{Source: &direct}, "24.12-SNAPSHOT")); got != "24.12-20241105.010000-9@2024-11-05 "+newest {
		t.Errorf("the snapshots are %s", got)
	}

	testenv.NeedProgram(t, "maven", "mvn")
	t.Setenv("MAVEN_OPTS", "-Duser.home="+write(t, t.TempDir(), map[string]string{".m2/settings.xml": `<settings>
<mirrors><mirror><id>mirror</id><mirrorOf>*</mirrorOf><url>` + url + `</url></mirror></mirrors>
<profiles><profile><id>p</id><repositories><repository><id>nightly</id><url>` + url + `</url></repository></repositories></profile></profiles>
<activeProfiles><activeProfile>p</activeProfile></activeProfiles></settings>`}))
	viaClient := matrix.Source{Kind: matrix.SourceMaven, Name: "org.x:lib"}
	expect(t, viaClient, "", "24.08.1 24.10.0")
	if got := spell(Snapshots(t.Context(), Query{Source: &viaClient}, "24.12-SNAPSHOT")); got != newest {
		t.Errorf("through mvn, the snapshots are %s", got)
	}
}

// The stand-in says what Maven 4.0.0-rc-5 does when a mirror refuses the file.
func TestMavenPrefixFileIsNoOutage(t *testing.T) {
	const mvn = `#!/bin/sh
echo '[WARNING] Could not transfer metadata /.meta/prefixes.txt from/to mirror (http://mirror.invalid): HTTP Status: 403'
echo "$MORE"
mkdir -p repository/org/x/lib
echo '<metadata><versioning><versions><version>1.0</version></versions></versioning></metadata>' >repository/org/x/lib/maven-metadata-mirror.xml
exit 1`
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "mvn"), []byte(mvn), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	source := matrix.Source{Kind: matrix.SourceMaven, Name: "org.x:lib"}
	expect(t, source, "", "1.0")
	t.Setenv("MORE", "[WARNING] Could not transfer metadata org.x:lib/maven-metadata.xml from/to nightly: HTTP Status: 503")
	expect(t, source, "", "error: Could not transfer metadata org.x:lib")
}
