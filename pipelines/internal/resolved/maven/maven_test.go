package maven_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

const (
	monday  = "1.0-20261228.101500-1"
	tuesday = "1.0-20261229.101500-2"
)

func note(text string) string { return "<properties><note>" + text + "</note></properties>" }

func asIn(earlier resolvedtest.Result) pipelines.Pins {
	return pipelines.Pins{Env: &record.Env{Resolved: earlier.Env.Resolved}}
}

func TestSeeAndForce(t *testing.T) {
	t.Parallel()
	w := newWorldIn(t, "a project")
	w.publishJars("n:common:1", "n:common:2", "n:common:3", "u:util:1", "u:util:2", "u:util:3", "u:util:4", "l:loser:1")
	w.publishJars("m:managed:1", "m:managed:2", "m:named:1", "m:named:2", "m:property:1", "m:property:2")
	w.publishPlugin("1", "u:util:2")
	w.publishPlugin("2", "u:util:2")
	w.repo.Publish(
		artifact{ID: "n:buffer:1", Needs: []string{"n:common:1"}},
		artifact{ID: "n:buffer:2", Needs: []string{"n:common:2"}},
		artifact{ID: "u:util:0", Needs: []string{"l:loser:1"}},
		artifact{ID: "a:parent:9", Packaging: "pom"},
		artifact{ID: "a:arrow:1", Parent: "a:parent:9", Needs: []string{"n:buffer:1", "n:common:1", "u:util:0", "m:managed:2"}},
		artifact{ID: "m:bom:1", Packaging: "pom", Manages: []string{"m:managed:1", "m:named:1", "m:unused:1"}},
		artifact{ID: "m:bom:2", Packaging: "pom", Manages: []string{"m:managed:2"}},
		artifact{ID: "p:top:1", Packaging: "pom", Manages: []string{"m:property:${p}"}, XML: "<properties><p>1</p></properties>"},
		artifact{ID: "p:parent:1", Packaging: "pom", Parent: "p:top:1", XML: note("first")},
		artifact{ID: "p:parent:2", Packaging: "pom", Parent: "p:top:1", XML: note("second")})
	w.project(artifact{
		Packaging: "pom", Parent: "p:parent:1", Imports: []string{"m:bom:1"},
		Needs: []string{"a:arrow:1", "u:util:3", "m:named:2", "m:property"},
		XML:   "<properties><p>2</p></properties><modules><module>a</module><module>b</module></modules>",
	})
	w.write(map[string]string{
		"a/pom.xml": artifact{ID: "own:a:1", Packaging: "pom"}.POM(),
		"b/pom.xml": artifact{ID: "own:b:1", Packaging: "pom", Imports: []string{"own:a:1"}}.POM(),
	})
	w.cell("test: mvn -B -q -s settings.xml x.tools:show:2:show")

	plain := w.Run()
	w.expectLines(plain)
	want := []string{
		"a:arrow:1",
		"m:bom:1",
		"m:managed:1 via=a:arrow tied=m:bom",
		"m:named:2",
		"m:property:2",
		"n:buffer:1 via=a:arrow",
		"n:common:1 via=a:arrow tied=n:buffer",
		"p:parent:1",
		"p:top:1 via=p:parent tied=p:parent",
		"u:util:2",
		"u:util:3",
		"x.tools:show:2",
	}
	if diff := cmp.Diff(want, seen(plain)); diff != "" {
		t.Errorf("seen (-want +got):\n%s", diff)
	}
	if from := plain.Packages("maven:a:arrow")[0].From; !slices.Equal(from, []string{"work/repo"}) {
		t.Errorf("a:arrow is from %v, and not from the mirror", from)
	}

	own := w.Run(force("n:buffer", "2"), force("u:util", "4"), force("p:parent", "2"), force("m:bom", "2"), force("x.tools:show", "1"))
	w.expectLines(own, "project n:buffer:2", "project n:common:2", "project u:util:4", "plugin u:util:2",
		"note second", "project m:managed:2", "plugin x.tools:show:1")
	w.expectSeen(own, "p:parent:2", "m:bom:2", "x.tools:show:1", "n:common:2 via=a:arrow tied=n:buffer")

	// What one hold gives is not replaced by the next.
	replaced := w.Run(force("u:util", "2", "3"), force("u:util", "1", "2"), force("n:buffer", "2", "1"), force("n:common", "3", "1"))
	w.expectLines(replaced, "project u:util:2", "plugin u:util:1", "project n:buffer:2", "project n:common:3")

	holds := []record.Hold{force("n:buffer", "7")}
	missing := w.Run(holds...)
	if refusal := resolved.FindRefusal(missing.Text, holds); refusal == nil || len(refusal.Names(holds)) != 1 {
		t.Errorf("no refusal of n:buffer in\n%s", missing.Text)
	}
	w.expectSeen(missing, "a:arrow:1", "x.tools:show:2")
}

func TestWhatFloats(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	w := newWorld(t)
	publishNightly := func(build string) {
		w.repo.Publish(
			artifact{ID: "s:parent:" + build, Packaging: "pom"},
			artifact{ID: "s:nightly:" + build, Parent: "s:parent:1.0-SNAPSHOT"})
	}
	publishNightly(monday)
	w.publishJars("f:range:1.0", "f:release:1", "f:widened:1.0", "f:fixed:1.0", "f:lost:1.0")
	w.repo.Publish(artifact{ID: "p:parent:1", Packaging: "pom", XML: note("first")})
	w.publishPlugin("1")
	floating := []string{"s:nightly:1.0-SNAPSHOT", "f:range:[1,2)", "f:release:RELEASE", "f:lost:[1,2)"}
	w.project(artifact{Parent: "p:parent:[1,9)", Needs: append(floating, "f:widened:[1,2)", "f:fixed:[1,2)")})
	green := w.Run()
	w.expectLines(green)
	w.expectSeen(green, "s:nightly:"+monday+" asked=1.0-SNAPSHOT", "s:parent:"+monday+" asked=1.0-SNAPSHOT via=s:nightly tied=s:nightly",
		"f:range:1.0 asked=[1,2)", "f:release:1 asked=RELEASE", "p:parent:1 asked=[1,9)", "x.tools:show:1 asked=RELEASE")

	publishNightly(tuesday)
	w.publishJars("f:range:1.1", "f:range:1.2", "f:release:2", "f:widened:2.0", "f:fixed:1.1", "f:lost:1.1")
	w.repo.Publish(artifact{ID: "p:parent:2", Packaging: "pom", XML: note("second")})
	w.publishPlugin("2")
	w.repo.Remove("s:nightly:"+monday, "s:parent:"+monday, "f:lost:1.0")
	// The local repository has today's answers already, so only a refresh finds the new versions.
	w.Refresh = true
	red := w.Run()
	w.expectLines(red, "project s:nightly:"+tuesday, "project f:range:1.2", "project f:release:2", "plugin x.tools:show:2", "note second")
	w.Refresh = false

	for _, pattern := range []string{"s/*/*/*" + monday + "*", "f/lost/1.0"} {
		files, _ := filepath.Glob(filepath.Join(w.local, pattern))
		for _, file := range files {
			w.check(os.RemoveAll(file))
		}
	}
	w.project(artifact{Parent: "p:parent:[1,9)", Needs: append(floating, "f:widened:[1,3)", "f:fixed:1.1")})
	held := w.RunPinned(asIn(green))
	w.expectLines(held, "project s:nightly:"+monday, "project f:range:1.0", "project f:release:1", "plugin x.tools:show:1", "note first",
		"project f:widened:2.0", "project f:fixed:1.1", "project f:lost:1.1")
	w.expectSeen(held, "f:range:1.0 asked=[1,2)", "f:fixed:1.1", "x.tools:show:1 asked=RELEASE",
		"s:parent:"+monday+" asked=1.0-SNAPSHOT via=s:nightly tied=s:nightly")

	const between = "1.0-20261228.221500-1"
	publishNightly(between)
	forced := w.Run(force("s:nightly", between, tuesday), force("f:range", "1.1", "1.2"), force("x.tools:show", "1", "2"))
	w.expectLines(forced, "project s:nightly:"+between, "project f:range:1.1", "plugin x.tools:show:1")
	w.expectSeen(forced, "s:nightly:"+between+" asked=1.0-SNAPSHOT", "f:range:1.1 asked=[1,2)")
	if w.read(filepath.Join(w.local, "s/nightly/1.0-SNAPSHOT/nightly-1.0-SNAPSHOT.jar")) != w.read(w.repo.Path("s:nightly:"+tuesday, ".jar")) {
		t.Error("a held build has taken the newest one's place in the shared repository")
	}
}

// oldWrapper starts Maven as the wrappers before 3.1 do.
const oldWrapper = `#!/bin/sh
# org.apache.maven.wrapper.MavenWrapperMain
exec java $MAVEN_OPTS -XX:TieredStopAtLevel=1 -cp "HOME/boot/*" "-Dclassworlds.conf=HOME/bin/m2.conf" "-Dmaven.home=HOME" \
  -Dmaven.multiModuleProjectDirectory=. org.codehaus.plexus.classworlds.launcher.Launcher "$@"
`

const usersExtension = `@javax.inject.Named
public class Spy extends org.apache.maven.eventspy.AbstractEventSpy {
  public void close() { System.out.println("the user's extension ran"); }
}`

func TestWaysToStartMaven(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	w := newWorld(t)
	home := mavenHome(t)
	w.publishPlugin("1")
	w.publishJars("w:stand-in:1", "w:wrapper:1", "w:old-wrapper:1", "w:extension:1")
	w.repo.ClassPath = []string{filepath.Join(home, "lib", "*")}
	w.repo.Publish(artifact{ID: "w:spy:1", Java: map[string]string{"Spy.java": usersExtension}, Files: map[string]string{"META-INF/sisu/javax.inject.Named": "Spy"}})
	w.project(artifact{Needs: []string{"w:${way}:1"}})
	w.write(map[string]string{
		"mvnw":                "#!/bin/sh\nexec '" + home + "/bin/mvn' \"$@\"\n",
		"old/mvnw":            strings.ReplaceAll(oldWrapper, "HOME", home),
		".mvn/extensions.xml": "<extensions><extension><groupId>w</groupId><artifactId>extension</artifactId><version>1</version></extension></extensions>",
	})
	w.cell(`
caches: [maven]
env: {MAVEN_OPTS: -Xmx200m}
test: |
  set -- -B -q -s settings.xml x.tools:show:show
  old/mvnw "$@" -Dway=old-wrapper
  export MAVEN_OPTS=-Xmx300m
  ./mvnw "$@" -Dway=wrapper
  MAVEN_DEBUG_OPTS= mvn "$@" -Dway=stand-in -Dmaven.ext.class.path=repo/w/spy/1/spy-1.jar`)
	r := w.Run()
	w.expectLines(r, "the user's extension ran")
	w.expectSeen(r, "w:stand-in:1", "w:wrapper:1", "w:old-wrapper:1", "w:extension:1")
	if from := r.Packages("maven:w:stand-in")[0].From; !slices.Equal(from, []string{"work/repo"}) {
		t.Errorf("with the shared cache, a package is from %v", from)
	}
	if entries, _ := os.ReadDir(w.local); len(entries) > 0 {
		t.Error("a script's own MAVEN_OPTS has cost the cell its own local repository")
	}
}

// Neither the lack of a compiler nor a new version that cannot be resolved may change what Maven does.
func TestFailures(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.publishPlugin("1")
	w.publishJars("b:lib:1")
	w.repo.Publish(artifact{ID: "b:lib:2", Needs: []string{"b:absent:[5,)"}})
	w.project(artifact{Needs: []string{"b:lib:[1,)"}})
	w.write(map[string]string{"jre/bin/javac": "#!/bin/sh\nexit 1\n", "jre/bin/java": "#!/bin/sh\nexec java \"$@\"\n"})
	withPassword := strings.Replace(w.repo.Serve(), "//", "//me:secret@", 1)
	w.write(map[string]string{"settings.xml": strings.Replace(w.read(filepath.Join(w.Dir, "settings.xml")), "file://${env.PWD}/repo", withPassword, 1)})
	w.cell("test: |\n  " + show + "\n  ! grep -r secret \"$FAULTLINE_SEEN\"")

	broken := w.Run()
	if broken.Status != record.Failed || broken.Failure.ExitCode != 1 {
		t.Errorf("the cell is %s:\n%s", broken.Status, broken.Text)
	}
	w.expectSeen(broken, "b:lib:2 asked=[1,)")
	w.expectLines(w.Run(force("b:lib", "1", "2")), "project b:lib:1")

	w.project(artifact{Needs: []string{"b:lib:1"}})
	w.cell("test: JAVA_HOME=$PWD/jre " + show)
	blind := w.Run()
	w.expectLines(blind, "project b:lib:1")
	if len(seen(blind)) > 0 || strings.Contains(blind.Text, "compile") {
		t.Errorf("without javac, it saw %v and printed\n%s", seen(blind), blind.Text)
	}
}

func TestInstalledPackages(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	w := newWorld(t)
	w.publishPlugin("1")
	w.publishJars("up:core:1", "up:core:commit", "up:lib:commit", "own:helper:made")
	w.repo.Publish(artifact{ID: "up:lib:1", Needs: []string{"up:core:1"}})
	source := func(dir string, a artifact, jar string) map[string]string {
		return map[string]string{dir + "/pom.xml": a.POM(), dir + "/made.jar": w.read(w.repo.Path(jar, ".jar"))}
	}
	w.write(source("helper", artifact{ID: "own:helper:1"}, "own:helper:made"))
	w.project(artifact{Needs: []string{"up:core:1", "up:lib:1", "own:helper:1"}})
	w.cell("build: " + show + " -f helper -Dinstall\ntest: " + show)

	upstream := t.TempDir()
	resolvedtest.Write(t, upstream, source("core", artifact{ID: "up:core:2-SNAPSHOT"}, "up:core:commit"))
	resolvedtest.Write(t, upstream, source("lib", artifact{ID: "up:lib:2-SNAPSHOT", Needs: []string{"up:core:2-SNAPSHOT"}}, "up:lib:commit"))
	hold := force("up:lib", "1", "1")
	hold.Step = "build"
	hold.Commit = &record.Commit{URL: upstream, Hash: commitAll(t, upstream)}
	hold.Commit.Install = `for module in core lib; do ` + show + ` -f "$FAULTLINE_SOURCE/$module" -Dinstall >/dev/null; done`
	r := w.Run(hold)
	w.expectLines(r, "project up:lib:commit", "project up:core:commit", "project own:helper:made")
	if own := r.Packages("maven:own:helper"); own != nil {
		t.Errorf("what the project installed is seen: %v", own)
	}
	if installed, _ := filepath.Glob(filepath.Join(w.local, "up", "*", "2-SNAPSHOT")); installed != nil {
		t.Errorf("the commit is in the user's repository: %v", installed)
	}

	w.cell("build: " + show)
	hold.Commit.Install = "true"
	if r := w.Run(hold); r.Status == record.Passed || resolved.FindRefusal(r.Text, []record.Hold{hold}) == nil {
		t.Errorf("a commit that installed nothing is %s:\n%s", r.Status, r.Text)
	}
}

// This is also the one test of Maven 3.9, where the machine has an older one.
func TestInPodman(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const image = "localhost/debian:12"
	resolvedtest.NeedPodman(t, image)
	testenv.NeedProgram(t, "conda", "micromamba")
	w := newWorld(t)
	w.Engine = "podman"
	w.publishPlugin("1")
	w.publishJars("s:nightly:"+monday, "f:range:1.0", "f:range:1.1")
	w.project(artifact{Needs: []string{"s:nightly:1.0-SNAPSHOT", "f:range:[1,2)"}})
	w.cell("image: " + image + "\nconda: [openjdk=17, maven=3.9.11]\ncaches: [maven]\ntest: " + show)
	green := w.Run()
	w.expectLines(green)
	w.expectSeen(green, "s:nightly:"+monday+" asked=1.0-SNAPSHOT", "f:range:1.1 asked=[1,2)", "x.tools:show:1 asked=RELEASE")

	w.publishPlugin("2")
	w.publishJars("s:nightly:" + tuesday)
	w.repo.Remove("s:nightly:" + monday)
	pins := asIn(green)
	pins.Env.Held = []record.Hold{force("f:range", "1.0")}
	w.expectLines(w.RunPinned(pins), "project s:nightly:"+monday, "project f:range:1.0", "plugin x.tools:show:1")
}
