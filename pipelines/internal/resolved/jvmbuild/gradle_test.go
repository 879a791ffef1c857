package jvmbuild_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/resolved/maven/maventest"
)

const gradleSettings = `
rootProject.name = 'app'
include 'locked'
includeBuild 'included'
`

const gradleBuild = `
plugins { id 'p.hello' version '1.0' }
allprojects {
    apply plugin: 'java'
    group = 'own'
}
dependencies {
    implementation 'a:float:[1.0,2.0)', 'a:widened:[1.0,3.0)', 'a:night:1.0-SNAPSHOT', 'a:built:1.0', 'a:fixed:2.0!!'
    implementation 'z:core:2.0', 'z:util:2.0', platform('m:bom:1.0'), 'm:managed', 'own:included:1'
}
project(':locked') {
    dependencyLocking.lockAllConfigurations()
    dependencies { implementation 'l:pinned:1.+', 'l:forced:1.+' }
}
tasks.register('show') {
    FileCollection jars = files(configurations.runtimeClasspath).filter { !it.name.startsWith('included') }
    inputs.files(configurations.runtimeClasspath)
    doLast { jars.each { print 'got ' + new URL("jar:${it.toURI()}!/version.txt").text } }
}
tasks.register('fail') { doLast { throw new GradleException('as planned') } }
`

// The user's own init script is all that names the repository.
const gradleMirror = `
beforeSettings { settings ->
    [settings.pluginManagement, settings.dependencyResolutionManagement]*.repositories*.maven {
        url = System.getProperty('mirror')
        allowInsecureProtocol = true
    }
}
`

func gradleScenario(t *testing.T, repository *maventest.Repository, program, matrix string) scenario {
	descriptor := map[string]string{"META-INF/gradle-plugins/p.hello.properties": "implementation-class=org.gradle.api.plugins.BasePlugin"}
	repository.Publish(
		maventest.Artifact{ID: "p:hello:1.0", Needs: []string{"a:fixed:2.0"}, Files: descriptor},
		maventest.Artifact{ID: "p:hello:2.0", Needs: []string{"a:fixed:2.0"}, Files: descriptor},
		maventest.Artifact{ID: "p.hello:p.hello.gradle.plugin:1.0", Packaging: "pom", Needs: []string{"p:hello:2.0"}},
		maventest.Artifact{ID: "m:bom:1.0", Packaging: "pom", Manages: []string{"m:managed:1.0"}},
		artifact("m:managed:1.0"), artifact("i:inner:1.0"),
		artifact("l:pinned:1.0"), artifact("l:pinned:1.1"), artifact("l:pinned:1.2"), artifact("l:forced:1.0"), artifact("l:forced:1.1"),
	)
	return newScenario(t, repository, "p:hello", map[string]string{
		"matrix.yaml":                              matrix,
		"gradlew":                                  launcher(program, "gradle"),
		"gradle.properties":                        "org.gradle.jvmargs=-XX:TieredStopAtLevel=1\norg.gradle.daemon.idletimeout=120000\n",
		"mirror.gradle":                            gradleMirror,
		"settings.gradle":                          gradleSettings,
		"build.gradle":                             gradleBuild,
		"locked/gradle.lockfile":                   "l:forced:1.1=runtimeClasspath\nl:pinned:1.1=runtimeClasspath\n",
		"included/settings.gradle":                 "",
		"included/build.gradle":                    "apply plugin: 'java'\ngroup = 'own'\ndependencies { compileOnly 'i:inner:1.+' }\n",
		"included/src/main/java/package-info.java": "",
	})
}

func TestGradle(t *testing.T) {
	testenv.Slow(t)
	program, err := exec.LookPath("gradle")
	testenv.Need(t, "gradle", err)
	t.Parallel()
	repository := newRepository(t, t.TempDir())
	url := repository.Serve()
	s := gradleScenario(t, repository, program, `
version: 1
examples:
  a:
    test: |
      `+installCommit+`
      export GRADLE_OPTS="-Dmirror=`+url+` -XX:TieredStopAtLevel=1"
      gradle -I mirror.gradle -q locked:dependencies --configuration runtimeClasspath
      ./gradlew -I mirror.gradle --configuration-cache --warning-mode fail show fail --continue
`)
	home := "GRADLE_USER_HOME=" + t.TempDir()
	s.Environ = []string{home}
	t.Cleanup(func() {
		stop := exec.Command(program, "--stop")
		stop.Env = append(os.Environ(), home)
		_ = stop.Run() // or else the daemon's idle time-out ends it
	})

	first := s.see(url)
	s.has(first, "m:managed", record.Package{Version: "1.0", TiedTo: []string{"maven:m:bom"}})
	s.has(first, "i:inner", record.Package{Version: "1.0", Asked: "1.+"})
	if !strings.Contains(first.Text, "as planned") || !strings.Contains(first.Text, "Configuration cache entry stored.") {
		t.Errorf("the build did not end as it would by itself:\n%s", first.Text)
	}

	repository.Publish(artifact("i:inner:1.1"))
	second := s.hold(
		record.Hold{Name: "maven:p:hello", Version: "1.0", Mode: record.Require},
		record.Hold{Name: "maven:l:pinned", Version: "1.0", Mode: record.Prefer, Asked: "1.+"},
		record.Hold{Name: "maven:l:forced", Version: "1.0", Mode: record.Require},
	)
	s.versions(second, "p:hello", "1.0")
	s.versions(second, "l:pinned", "1.1")
	s.versions(second, "l:forced", "1.0")
	s.versions(second, "i:inner", "1.1") // only a refresh finds it within a day
}

func TestGradleInPodman(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	repository := newRepository(t, t.TempDir())
	script := `GRADLE_OPTS="-Dmirror=file://$PWD/repository" ./gradlew -I mirror.gradle --no-daemon show`
	gradleScenario(t, repository, "$CONDA_PREFIX/bin/gradle", inContainer(t, script)).holdInPodman()
}
