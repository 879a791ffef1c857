package nights_test

import (
	"fmt"
	"slices"
	"testing"

	"faultline/internal/testenv"
	"faultline/pipelines/internal/gittest"
	"faultline/pipelines/internal/resolved/maven/maventest"
)

// mavenProject has a build that lists its jars with the real dependency plugin, and a test that looks into them.
func mavenProject(t *testing.T, repository *maventest.Repository, project artifact, more string) *nights {
	t.Helper()
	needTool(t, "mvn")
	project.ID = "own:job:1"
	project.XML = "<repositories><repository><id>wren</id><url>" + repository.URL() + "</url></repository></repositories>"
	matrix := `version: 1
examples:
  job:
    env: {MAVEN_OPTS: "-XX:TieredStopAtLevel=1"}
    build: mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath -Dmdep.outputFile=jars
    test: |` + indented(useJars) + "\n" + more
	return newNights(t, map[string]string{"matrix.yaml": matrix, "pom.xml": project.POM()})
}

func TestFromASnapshotThatIsGoneToItsCommit(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	source := gittest.New(t)
	commits := []string{
		source.Commit("Begin", "files/README", "a"),
		source.Commit("Explain", "files/README", "b"),
		source.Commit("Tidy", "files/README", "c"),
		source.Commit("Round the totals", "files/broken.txt", ""),
		source.Commit("Rename", "files/README", "d"),
	}
	build := func(number, commit int, isBroken bool) artifact {
		a := artifact{ID: fmt.Sprintf("org.wren:lib:1.0-202612%d.101500-%d", 20+number, number), Files: map[string]string{}}
		a.Files["lib-version-info.properties"] = "revision=" + commits[commit] + "\nurl=file://" + source.Dir + "\n"
		if isBroken {
			a.Files["broken.txt"] = ""
		}
		return a
	}
	repository := maventest.New(t)
	repository.Publish(build(1, 0, false))
	n := mavenProject(t, repository, artifact{Needs: []string{"org.wren:lib:1.0-SNAPSHOT"}}, `upstreams:
  "maven:org.wren:lib":
    install: |
      jar cf lib.jar -C "$FAULTLINE_SOURCE/files" .
      mvn --batch-mode --quiet org.apache.maven.plugins:maven-install-plugin:3.1.2:install-file \
        -Dfile=lib.jar -DgroupId=org.wren -DartifactId=lib -Dversion=1.1-SNAPSHOT -Dpackaging=jar
`)
	n.search.Depth = "commits"
	n.green()
	repository.Publish(build(2, 1, false), build(3, 4, true), build(4, 4, true))
	repository.Remove(build(1, 0, false).ID)
	_, b := n.red()
	expectBlame(t, b, "found: maven:org.wren:lib 1.0-20261222.101500-2→1.0-20261223.101500-3")
	if got := b.Culprits[0].Commit; got != commits[3] {
		t.Errorf("the commit is %q, want %s; the notes are %q", got, commits[3], b.Notes)
	}
}

func TestABOMMovesItsFamily(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	repository := maventest.New(t)
	publish := func(version string, files map[string]string) {
		repository.Publish(
			artifact{ID: "org.wren:buffer:" + version, Files: files},
			artifact{ID: "org.wren:common:" + version},
			artifact{ID: "org.wren:bom:" + version, Packaging: "pom", Manages: []string{"org.wren:buffer:" + version, "org.wren:common:" + version}})
	}
	publish("1.0", nil)
	n := mavenProject(t, repository, artifact{Parent: "org.wren:bom:[1.0,2.0)", Needs: []string{"org.wren:buffer", "org.wren:common"}}, "")
	n.green()
	publish("1.1", nil)
	publish("1.2", brokenFiles)
	_, b := n.red()
	expectBlame(t, b, "found: maven:org.wren:bom 1.1→1.2")
	var with []string
	for _, change := range b.Culprits[0].With {
		with = append(with, change.Name)
	}
	if !slices.Equal(with, []string{"maven:org.wren:buffer", "maven:org.wren:common"}) {
		t.Errorf("the BOM moves with %q", with)
	}
	for _, p := range b.Trail {
		if p.Values["maven:org.wren:buffer"] != p.Values["maven:org.wren:common"] {
			t.Errorf("a probe parted the family: %v", p.Values)
		}
	}
}
