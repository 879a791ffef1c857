package main

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"faultline/internal/testenv"
)

const password = "the password of the local server"

// behindLogin starts a server that wants the password.
func behindLogin(t *testing.T, next http.Handler) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="private"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestGivenMavenSettingsReachMavenAndTheListOfReleases(t *testing.T) {
	t.Parallel()
	testenv.NeedProgram(t, "maven", "mvn")
	const parent = "<groupId>x</groupId><artifactId>parent</artifactId><version>1</version>"
	repository := t.TempDir()
	write(t, filepath.Join(repository, "x/parent/1/parent-1.pom"), "<project><modelVersion>4.0.0</modelVersion>"+parent+"<packaging>pom</packaging></project>")
	write(t, filepath.Join(repository, "x/parent/maven-metadata.xml"), "<metadata><versioning><versions><version>1</version></versions></versioning></metadata>")
	mirror := behindLogin(t, http.FileServer(http.Dir(repository)))

	s := newSite(t, `
axes: {lib: {values: [latest], releases: {maven: "x:parent"}}}
examples: {a: {test: 'mvn -B validate; cat "$FAULTLINE_HOSTCONFIG/private/settings.xml"'}}`)
	s.put(filepath.Join(s.dir, "pom.xml"), "<project><modelVersion>4.0.0</modelVersion><parent>"+parent+"<relativePath/></parent><artifactId>a</artifactId></project>")
	// The runner's own settings give way.
	write(t, filepath.Join(s.out, ".m2/settings.xml"), "<settings><offline>true</offline></settings>")
	s.env = []string{"HOME=" + s.out, "MAVEN_OPTS=-Duser.home=" + s.out, "FAULTLINE_MAVEN_SETTINGS=<settings>" +
		"<servers><server><id>m</id><username>me</username><password>" + password + "</password></server></servers>" +
		"<mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>" + mirror.URL + "</url></mirror></mirrors></settings>"}
	run := s.start("run", "--engine", "host").ends(0, "passed")
	if log := read(t, filepath.Join(s.dir, ".faultline", run.Cells[0].Log)); !strings.Contains(log, "<password>***<") {
		t.Errorf("the password is not masked:\n%s", log)
	}
}

func TestAGivenLoginReachesPodmanTheListOfTagsAndThePlan(t *testing.T) {
	t.Parallel()
	testenv.NeedProgram(t, "podman", "podman")
	testenv.Need(t, "podman", exec.Command("podman", "info").Run())
	images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	open := httptest.NewServer(images)
	defer open.Close()
	tag, _ := name.NewTag(open.Listener.Addr().String() + "/app:7")
	if err := remote.Write(tag, empty.Image); err != nil {
		t.Fatal(err)
	}
	host := behindLogin(t, images).Listener.Addr().String()

	s := newSite(t, `
axes: {app: {values: [latest], releases: {image: "`+host+`/app"}}}
examples:
  a: {test: 'test $MATRIX_APP = 7; podman search --tls-verify=false --list-tags `+host+`/app | grep 7$'}
  b: {image: "`+host+`/app:${app}", test: "true"}`)
	s.env = []string{"FAULTLINE_REGISTRY_LOGINS=" + host + " me " + password}
	s.start("run", "--engine", "host", "--example", "a").ends(0, "passed")
	s.start("plan", "--example", "b", "--out", "plan.json").ends(0, "")
	if plan := read(t, filepath.Join(s.dir, "plan.json")); !strings.Contains(plan, host+"/app@sha256:") {
		t.Errorf("the plan has no digest:\n%s", plan)
	}
}

func TestAPlanHoldsNoSecretThatACommandPrinted(t *testing.T) {
	s := newSite(t, `
axes: {lib: {values: [latest], releases: {command: 'echo "$KEY is refused" >&2; false'}}}
examples: {a: {test: "true"}}`)
	s.env = []string{"FAULTLINE_SECRETS=KEY=" + password}
	s.start("plan", "--out", "plan.json").ends(0, "")
	if plan := read(t, filepath.Join(s.dir, "plan.json")); !strings.Contains(plan, "*** is refused") || strings.Contains(plan, password) {
		t.Error(plan)
	}
}
