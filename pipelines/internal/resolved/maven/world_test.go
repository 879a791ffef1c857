package maven_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/resolved/maven/maventest"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

type artifact = maventest.Artifact

// world is a project with a repository in its folder repo/, which mirrors all others. Its plugin x.tools:show prints
// what is really in the jars that Maven hands out.
type world struct {
	*resolvedtest.Project
	repo        *maventest.Repository
	local       string // stands for ~/.m2/repository
	pluginClass string
	t           testing.TB
}

const settings = `<settings><localRepository>LOCAL</localRepository>
<mirrors><mirror><id>mirror</id><mirrorOf>*</mirrorOf><url>file://${env.PWD}/repo</url></mirror></mirrors>
<profiles><profile><id>p</id>
<repositories><repository><id>central</id><url>file:///unused</url></repository></repositories>
<pluginRepositories><pluginRepository><id>central</id><url>file:///unused</url></pluginRepository></pluginRepositories>
</profile></profiles><activeProfiles><activeProfile>p</activeProfile></activeProfiles></settings>`

// show runs the newest release of the plugin.
const show = "mvn -B -q -s settings.xml x.tools:show:show"

func newWorld(t testing.TB) *world { return newWorldIn(t, "project") }

func newWorldIn(t testing.TB, folder string) *world {
	testenv.NeedProgram(t, "maven", "mvn")
	w := &world{Project: resolvedtest.New(t, nil), local: t.TempDir(), t: t}
	w.Dir = filepath.Join(w.Dir, folder)
	w.repo = maventest.At(t, filepath.Join(w.Dir, "repo"))
	w.write(map[string]string{
		"settings.xml":    strings.Replace(settings, "LOCAL", w.local, 1),
		".mvn/jvm.config": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
	})
	w.cell("test: " + show)
	// Before 3.9, Maven adds this to every plugin.
	w.repo.Publish(artifact{ID: "org.codehaus.plexus:plexus-utils:1.1"})

	compiled := maventest.New(t)
	compiled.ClassPath = []string{filepath.Join(mavenHome(t), "lib", "*")}
	compiled.Publish(artifact{ID: "x:x:1", Java: map[string]string{"Show.java": w.read("testdata/Show.java")}})
	jar, err := zip.OpenReader(compiled.Path("x:x:1", ".jar"))
	w.check(err)
	defer jar.Close()
	class, err := fs.ReadFile(jar, "Show.class")
	w.check(err)
	w.pluginClass = string(class)
	return w
}

func mavenHome(t testing.TB) string {
	program, _ := exec.LookPath("mvn")
	program, _ = filepath.EvalSymlinks(program)
	home := filepath.Dir(filepath.Dir(program))
	_, err := os.Stat(filepath.Join(home, "boot"))
	testenv.Need(t, "maven", err)
	return home
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) read(path string) string {
	w.t.Helper()
	text, err := os.ReadFile(path)
	w.check(err)
	return string(text)
}

func (w *world) write(files map[string]string) { resolvedtest.Write(w.t, w.Dir, files) }

// cell writes the matrix file, given the keys of its one example. It has no caches unless they say so.
func (w *world) cell(keys string) {
	if !strings.Contains(keys, "caches:") {
		keys += "\ncaches: []"
	}
	indented := strings.ReplaceAll("\n"+strings.TrimSpace(keys), "\n", "\n    ")
	w.write(map[string]string{"matrix.yaml": "version: 1\nchannels: [conda-forge]\nexamples:\n  app:" + indented + "\n"})
}

// project writes pom.xml.
func (w *world) project(a artifact) {
	a.ID = "own:app:1"
	w.write(map[string]string{"pom.xml": a.POM()})
}

func (w *world) publishJars(ids ...string) {
	for _, id := range ids {
		w.repo.Publish(artifact{ID: id})
	}
}

func (w *world) publishPlugin(version string, needs ...string) {
	descriptor := strings.Replace(w.read("testdata/plugin.xml"), "VERSION", version, 1)
	w.repo.Publish(artifact{
		ID: "x.tools:show:" + version, Needs: needs,
		Files: map[string]string{"Show.class": w.pluginClass, "META-INF/maven/plugin.xml": descriptor},
	})
}

// expectLines checks that a cell passed, and printed each of the lines.
func (w *world) expectLines(r resolvedtest.Result, lines ...string) {
	w.t.Helper()
	if r.Status != record.Passed {
		w.t.Fatalf("the cell is %s: %+v\n%s", r.Status, r.Failure, r.Text)
	}
	for _, line := range lines {
		if !strings.Contains(r.Text, line+"\n") {
			w.t.Errorf("no line %q in\n%s", line, r.Text)
		}
	}
}

// seen spells a cell's Maven packages, one a line.
func seen(r resolvedtest.Result) (lines []string) {
	if r.Env == nil {
		return nil
	}
	for _, p := range r.Env.Resolved {
		name, isMaven := strings.CutPrefix(p.Name, "maven:")
		if !isMaven || strings.Contains(name, "plexus-utils") {
			continue
		}
		line := name + ":" + p.Version
		for _, field := range [][2]string{{"asked", p.Asked}, {"via", p.Via}, {"tied", strings.Join(p.TiedTo, ",")}} {
			if field[1] != "" {
				line += " " + field[0] + "=" + strings.ReplaceAll(field[1], "maven:", "")
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func (w *world) expectSeen(r resolvedtest.Result, lines ...string) {
	w.t.Helper()
	for _, line := range lines {
		if !slices.Contains(seen(r), line) {
			w.t.Errorf("%q is not among\n%s\nThe log:\n%s", line, strings.Join(seen(r), "\n"), r.Text)
		}
	}
}

func force(name, version string, replaces ...string) record.Hold {
	return record.Hold{Name: "maven:" + name, Version: version, Mode: record.Override, Replaces: replaces}
}

// commitAll makes a folder a git repository, and returns its one commit.
func commitAll(t *testing.T, dir string) string {
	cmd := exec.Command("sh", "-ec", "git init -q; git add .; git -c user.name=t -c user.email=t@example.invalid commit -qm x; git rev-parse HEAD")
	cmd.Dir = dir
	hash, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(hash))
}
