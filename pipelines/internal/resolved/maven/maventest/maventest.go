// Package maventest makes Maven repositories for tests of Maven, Gradle and sbt.
package maventest

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// Repository is a folder in Maven's layout.
type Repository struct {
	Dir string
	// ClassPath is what Java sources are compiled against. Each jar that is published goes to its front.
	ClassPath []string
	t         testing.TB
	versions  map[string][]string // by GROUP:ARTIFACT, in the order of publishing
}

// New returns an empty repository in a temporary folder.
func New(t testing.TB) *Repository { return At(t, t.TempDir()) }

// At returns an empty repository in the given folder, such as one inside a project.
func At(t testing.TB, dir string) *Repository {
	return &Repository{Dir: dir, t: t, versions: map[string][]string{}}
}

// URL returns the repository's file URL.
func (r *Repository) URL() string { return "file://" + r.Dir }

// Serve returns the URL of a server that has the repository, with listings of its folders, until the test ends.
func (r *Repository) Serve() string {
	files := http.FileServer(http.Dir(r.Dir))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request.Header.Del("If-Modified-Since") // a test may publish twice in one second
		files.ServeHTTP(w, request)
	}))
	r.t.Cleanup(server.Close)
	return server.URL
}

// Publish adds artifacts. The last one that is published is the newest in the metadata.
func (r *Repository) Publish(artifacts ...Artifact) {
	r.t.Helper()
	for _, a := range artifacts {
		r.put(r.Path(a.ID, ".pom"), []byte(a.POM()))
		if a.Packaging != "pom" {
			r.put(r.Path(a.ID, ".jar"), a.jar(r.t, r.ClassPath))
			r.ClassPath = slices.Insert(r.ClassPath, 0, r.Path(a.ID, ".jar"))
		}
		group, name, version := split(a.ID)
		r.versions[group+":"+name] = append(r.versions[group+":"+name], version)
		r.writeMetadata(group, name)
	}
}

// Remove drops versions or SNAPSHOT builds, each given as GROUP:ARTIFACT:VERSION.
func (r *Repository) Remove(ids ...string) {
	r.t.Helper()
	for _, id := range ids {
		for _, ending := range []string{".pom", ".pom.sha1", ".jar", ".jar.sha1"} {
			check(r.t, os.RemoveAll(r.Path(id, ending)))
		}
		check(r.t, os.RemoveAll(filepath.Join(filepath.Dir(r.Path(id, "")), metadataFile)))
		group, name, version := split(id)
		r.versions[group+":"+name] = slices.DeleteFunc(r.versions[group+":"+name], func(v string) bool { return v == version })
		r.writeMetadata(group, name)
	}
}

// Path returns where a file of GROUP:ARTIFACT:VERSION lies, given an ending such as ".jar".
func (r *Repository) Path(id, ending string) string {
	group, name, version := split(id)
	return filepath.Join(r.folder(group, name), baseVersion(version), name+"-"+version+ending)
}

func (r *Repository) folder(group, name string) string {
	return filepath.Join(r.Dir, strings.ReplaceAll(group, ".", "/"), name)
}

const metadataFile = "maven-metadata.xml"

var timestamp = regexp.MustCompile(`(\d{8}\.\d{6})-(\d+)$`)

func baseVersion(version string) string { return timestamp.ReplaceAllString(version, "SNAPSHOT") }

func (r *Repository) writeMetadata(group, name string) {
	var listed, latest, release string
	for _, version := range r.versions[group+":"+name] {
		base := baseVersion(version)
		if entry := "<version>" + base + "</version>"; !strings.Contains(listed, entry) {
			listed += entry
		}
		latest = "<latest>" + base + "</latest>"
		if base == version {
			release = "<release>" + version + "</release>"
		} else {
			r.writeSnapshotMetadata(group, name, version)
		}
	}
	text := fmt.Sprintf("<metadata>%s<versioning>%s%s<versions>%s</versions><lastUpdated>%s</lastUpdated></versioning></metadata>\n",
		coordinates(group, name, ""), latest, release, listed, time.Now().UTC().Format("20060102150405"))
	r.put(filepath.Join(r.folder(group, name), metadataFile), []byte(text))
}

func (r *Repository) writeSnapshotMetadata(group, name, build string) {
	parts := timestamp.FindStringSubmatch(build)
	updated := strings.ReplaceAll(parts[1], ".", "")
	files := ""
	for _, extension := range []string{"pom", "jar"} {
		files += fmt.Sprintf("<snapshotVersion><extension>%s</extension><value>%s</value><updated>%s</updated></snapshotVersion>", extension, build, updated)
	}
	text := fmt.Sprintf(`<metadata modelVersion="1.1.0">%s<versioning>
<snapshot><timestamp>%s</timestamp><buildNumber>%s</buildNumber></snapshot><lastUpdated>%s</lastUpdated>
<snapshotVersions>%s</snapshotVersions></versioning></metadata>
`, coordinates(group, name, baseVersion(build)), parts[1], parts[2], updated, files)
	r.put(filepath.Join(r.folder(group, name), baseVersion(build), metadataFile), []byte(text))
}

// put writes a file with its checksum.
func (r *Repository) put(path string, data []byte) {
	write(r.t, path, data)
	write(r.t, path+".sha1", fmt.Appendf(nil, "%x", sha1.Sum(data)))
}

func write(t testing.TB, path string, data []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, data, 0o666))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
