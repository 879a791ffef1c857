package jvmbuild_test

import (
	"os/exec"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/resolved/maven/maventest"
)

// The projects have no Scala library, so that sbt has less to download.
const sbtBuild = `
ThisBuild / organization := "own"
ThisBuild / autoScalaLibrary := false
ThisBuild / managedScalaInstance := false
ThisBuild / scalaVersion := "2.13.16"
ThisBuild / libraryDependencySchemes += "a" % "fixed" % "strict"

lazy val inner = project.settings(libraryDependencies += "i" %% "inner" % "1.+")

dependsOn(inner)
libraryDependencies ++= Seq(
  "a" % "float" % "[1.0,2.0)", "a" % "widened" % "[1.0,3.0)", "a" % "night" % "1.0-SNAPSHOT", "a" % "built" % "1.0",
  "a" % "fixed" % "2.0", "z" % "core" % "2.0", "z" % "util" % "2.0",
)
TaskKey[Unit]("jars") := update.value.select(configurationFilter("compile")).foreach { jar =>
  print("got " + IO.readStream(new URL("jar:" + jar.toURI + "!/version.txt").openStream))
}
`

func sbtScenario(t *testing.T, repository *maventest.Repository, program, matrix string) scenario {
	const attributes = "<properties><scalaVersion>2.12</scalaVersion><sbtVersion>1.0</sbtVersion></properties>"
	repository.Publish(
		maventest.Artifact{ID: "p:hello_2.12_1.0:1.0", Needs: []string{"a:fixed:2.0"}, XML: attributes},
		maventest.Artifact{ID: "p:hello_2.12_1.0:2.0", Needs: []string{"a:fixed:2.0"}, XML: attributes},
		artifact("i:inner_2.13:1.0", "a:fixed:2.0"),
	)
	return newScenario(t, repository, "p:hello_2.12_1.0", map[string]string{
		"matrix.yaml":         matrix,
		"build/sbt":           launcher(program, "sbt-launch.jar"),
		".sbtopts":            "-J-XX:TieredStopAtLevel=1\n-Dsbt.server.autostart=false\n-Dsbt.color=false\n",
		"build.sbt":           sbtBuild,
		"project/plugins.sbt": `addSbtPlugin("p" % "hello" % "2.0")`,
		// The user's own global settings are all that names the repository.
		"global/mirror.sbt": `resolvers += ("mirror" at sys.props("mirror")).withAllowInsecureProtocol(true)`,
	})
}

func TestSbt(t *testing.T) {
	testenv.Slow(t)
	program, err := exec.LookPath("sbt")
	testenv.Need(t, "sbt", err)
	t.Parallel()
	repository := newRepository(t, t.TempDir())
	url := repository.Serve()
	s := sbtScenario(t, repository, program, `
version: 1
examples:
  a:
    test: |
      `+installCommit+`
      export SBT_OPTS="$SBT_OPTS -Dsbt.global.base=$PWD/global -Dmirror=`+url+`"
      if [ -n "$FAULTLINE_REFRESH" ]; then launcher=build/sbt; else launcher=sbt; fi
      $launcher -batch jars 'eval sys.error("as planned")'
`)
	first := s.see(url)
	s.has(first, "i:inner_2.13", record.Package{Version: "1.0", Asked: "1.+"})
	s.versions(first, "org.scala-sbt:sbt")
	if !strings.Contains(first.Text, "as planned") {
		t.Errorf("the build did not end as it would by itself:\n%s", first.Text)
	}

	second := s.hold(record.Hold{Name: "maven:p:hello_2.12_1.0", Version: "1.0", Mode: record.Require})
	s.versions(second, "p:hello_2.12_1.0", "1.0")
}

func TestSbtInPodman(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	repository := newRepository(t, t.TempDir())
	script := `sbt -batch -Dsbt.global.base=$PWD/global -Dmirror=file://$PWD/repository jars`
	sbtScenario(t, repository, "sbt", inContainer(t, script)).holdInPodman()
}
