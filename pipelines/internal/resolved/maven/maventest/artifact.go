package maventest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"faultline/internal/testenv"
)

// Artifact is one version to publish, or a project.
type Artifact struct {
	// ID is GROUP:ARTIFACT:VERSION. A version such as 1.0-20261229.101500-3 is a build of 1.0-SNAPSHOT.
	ID        string
	Packaging string   // "" is jar. With "pom" there is no jar, as for a BOM or a parent
	Parent    string   // GROUP:ARTIFACT:VERSION, as are the next three. A version may be a range
	Needs     []string // its dependencies. One that is managed may leave out its version
	Manages   []string // its dependencyManagement
	Imports   []string // the BOMs that it imports
	XML       string   // more elements of the POM, such as <scm>
	// Java has the sources of the jar's classes, by path, such as "lib/Lib.java". They may use every jar that the
	// repository has, the latest published first. Each such artifact takes half a second.
	Java  map[string]string
	Files map[string]string // other files of the jar
}

// POM returns the artifact's pom.xml.
func (a Artifact) POM() string {
	group, name, version := split(a.ID)
	var pom strings.Builder
	pom.WriteString("<project xmlns=\"http://maven.apache.org/POM/4.0.0\">\n<modelVersion>4.0.0</modelVersion>\n")
	if a.Parent != "" {
		fmt.Fprintf(&pom, "<parent>%s<relativePath/></parent>\n", coordinates(split(a.Parent)))
	}
	fmt.Fprintf(&pom, "%s<packaging>%s</packaging>\n", coordinates(group, name, baseVersion(version)), cmp.Or(a.Packaging, "jar"))
	managed := dependencies(a.Manages, "") + dependencies(a.Imports, "<type>pom</type><scope>import</scope>")
	if managed != "" {
		fmt.Fprintf(&pom, "<dependencyManagement><dependencies>\n%s</dependencies></dependencyManagement>\n", managed)
	}
	if len(a.Needs) > 0 {
		fmt.Fprintf(&pom, "<dependencies>\n%s</dependencies>\n", dependencies(a.Needs, ""))
	}
	return pom.String() + a.XML + "</project>\n"
}

func dependencies(ids []string, more string) string {
	var text strings.Builder
	for _, id := range ids {
		fmt.Fprintf(&text, "<dependency>%s%s</dependency>\n", coordinates(split(id)), more)
	}
	return text.String()
}

func coordinates(group, name, version string) string {
	text := fmt.Sprintf("<groupId>%s</groupId><artifactId>%s</artifactId>", group, name)
	if version != "" {
		text += "<version>" + version + "</version>"
	}
	return text
}

func split(id string) (group, name, version string) {
	group, rest, _ := strings.Cut(id, ":")
	name, version, _ = strings.Cut(rest, ":")
	return group, name, version
}

// jar returns the artifact's jar. Its file version.txt has the ID, so that a test can tell builds apart without Java.
func (a Artifact) jar(t testing.TB, classPath []string) []byte {
	t.Helper()
	content := t.TempDir()
	write(t, filepath.Join(content, "version.txt"), []byte(a.ID+"\n"))
	for name, text := range a.Files {
		write(t, filepath.Join(content, name), []byte(text))
	}
	if len(a.Java) > 0 {
		compile(t, a.Java, classPath, content)
	}
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	check(t, archive.AddFS(os.DirFS(content)))
	check(t, archive.Close())
	return jar.Bytes()
}

func compile(t testing.TB, sources map[string]string, classPath []string, into string) {
	t.Helper()
	testenv.NeedProgram(t, "maven", "javac")
	dir := t.TempDir()
	args := []string{"-J-XX:TieredStopAtLevel=1", "-proc:none", "-source", "8", "-target", "8", "-d", into}
	args = append(args, "-cp", strings.Join(classPath, string(os.PathListSeparator)))
	for name, text := range sources {
		write(t, filepath.Join(dir, name), []byte(text))
		args = append(args, filepath.Join(dir, name))
	}
	if out, err := exec.Command("javac", args...).CombinedOutput(); err != nil {
		t.Fatalf("javac: %v\n%s", err, out)
	}
}
