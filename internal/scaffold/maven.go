package scaffold

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/shell"
)

const mavenReports = "**/target/**/TEST-*.xml"

// gpuArtifact matches the JVM libraries that need a GPU, as GROUP:ARTIFACT.
const gpuArtifact = `com\.nvidia\W+rapids-4-spark|ai\.rapids\W+cudf|com\.nvidia\W+spark-rapids-jni|xgboost4j(-spark)?-gpu|org\.jcuda|nd4j-cuda|onnxruntime_gpu`

// skips turn off the plugins that would fail over matrix.yaml's lack of a licence header, or the private copy's
// lack of a .git folder.
var skips = []struct{ plugin, flag string }{
	{"apache-rat-plugin", "-Drat.skip"},
	{"license-maven-plugin", "-Dlicense.skip"},
	{"git-commit-id", "-Dmaven.gitcommitid.skip"},
	{"buildnumber-maven-plugin", "-Dmaven.buildNumber.skip"},
}

// mavenBuild is how to build and test a reactor.
type mavenBuild struct {
	*reactor
	dir         fs.FS
	mvn         string // the command, with its options
	spark       string // the version, as a word of the shell
	hasJVMTests bool
}

func readMaven(e *Example, dir fs.FS, text string) error {
	pom, err := parsePOM(text)
	if err != nil {
		return err
	}
	b := mavenBuild{reactor: &reactor{properties: map[string]string{}}, dir: dir, mvn: "mvn --batch-mode"}
	b.add(dir, ".", pom, map[string]bool{".": true})
	b.inheritFromAbove(e, pom)
	for _, folder := range b.folders {
		e.needs(folder)
	}
	e.Name = regexp.MustCompile(`_(2\.\d+|3)$`).ReplaceAllString(b.resolve(pom.text("artifactId")), "")
	e.Conda = []string{"maven=3.9"}
	b.addAxes(e)
	for _, s := range skips {
		inherited := s.flag == "-Drat.skip" && strings.HasPrefix(pom.text("parent", "groupId"), "org.apache")
		if inherited || len(b.plugins(s.plugin)) > 0 {
			b.mvn += " " + s.flag
		}
	}
	e.includes = b.includes
	e.runs = b.runs
	b.hasJVMTests = slices.ContainsFunc(listFiles(dir), b.runs) || b.hasOwnLayout()
	for _, d := range b.parts.all("dependencies", "dependency") {
		e.GPU = e.GPU || has(gpuArtifact, b.resolve(d.text("groupId"))+":"+d.text("artifactId"))
	}
	e.native = b.addNativeCode(e)
	b.addScripts(e, "")
	b.listFloating(e)
	b.listUntested(e)
	return nil
}

// inheritFromAbove reads the parent POMs in the folders above, which Maven looks for before it asks a repository.
func (b *mavenBuild) inheritFromAbove(e *Example, pom element) {
	folder := "."
	for range 10 { // in case two name each other
		file := "../pom.xml"
		if len(pom.all("parent", "relativePath")) > 0 {
			file = path.Join(strings.TrimSuffix(pom.text("parent", "relativePath"), "pom.xml"), "pom.xml")
		}
		file = path.Join(folder, file)
		parent, err := parsePOM(readText(e.root, path.Join(e.Dir, file)))
		if err != nil || parent.text("artifactId") != pom.text("parent", "artifactId") {
			return
		}
		e.needs(file)
		b.inherit(parent)
		pom = parent
		folder = path.Dir(file)
	}
}

func (b *mavenBuild) addAxes(e *Example) {
	j := b.limits()
	var sparkProperty, scalaProperty, artifact string
	j.spark, sparkProperty, artifact = b.dependency("org.apache.spark", "spark-")
	j.scala, scalaProperty, _ = b.dependency("org.scala-lang", "scala")
	if sparkProperty != "" {
		e.Axes = append(e.Axes, sparkAxis(j.spark, cmp.Or(find(`_(2\.\d+)$`, artifact), j.scala)))
		b.spark = `"$MATRIX_SPARK"`
		b.mvn += " -D" + sparkProperty + "=" + b.spark
	} else if j.spark != "" {
		b.spark = shell.Join(j.spark)
		e.note("Spark is no axis, since no property sets its version; add one to pom.xml, and pass it with -D")
	}
	if scalaProperty != "" {
		e.Axes = append(e.Axes, scalaAxis(j.scala))
		b.mvn += " -D" + scalaProperty + `="$MATRIX_SCALA"`
	}
	j.addTo(e, b.dir)
}

// addScripts gives the example its build and its test. Profile is one to switch on, if any.
func (b *mavenBuild) addScripts(e *Example, profile string) {
	mvn := b.mvn
	if profile != "" {
		mvn += " " + shell.Join("-P"+profile)
	}
	e.Build = mvn + " test-compile"
	if len(b.poms) > 1 {
		e.Build = mvn + " -DskipTests install" // into the cell's own repository, where the modules find each other's jars
	} else if profile != "" {
		e.Build = mvn + " -DskipTests package" // the native code may be built at any phase up to this
	}
	if len(b.plugins("scalatest-maven-plugin")) > 0 {
		mvn += " -Djunitxml=."
	}
	if b.hasJVMTests {
		e.Test = mvn + " test"
		e.Reports = []string{mavenReports}
	}
	b.addPytest(e, mvn, profile != "")
}

// includes reports whether a build file is a module's, or one of the native code that the build compiles.
func (b *mavenBuild) includes(file string) bool {
	if path.Base(file) == "CMakeLists.txt" {
		return b.buildsNativeCode()
	}
	return path.Base(file) == "pom.xml" && slices.Contains(b.folders, path.Dir(file))
}

func (b *mavenBuild) hasOwnLayout() bool { return b.parts.text("build", "testSourceDirectory") != "" }

// runs reports whether `mvn test` runs a test file. Maven compiles only Java, unless a plugin adds a language.
func (b *mavenBuild) runs(file string) bool {
	module, ok := moduleOfTest(file, b.hasOwnLayout())
	if !ok || !slices.Contains(b.folders, module) {
		return false
	}
	plugin := map[string]string{".scala": "scala", ".kt": "kotlin", ".groovy": "gmaven"}[path.Ext(file)]
	hasUnreadParent := len(b.poms[0].all("parent")) > 0
	return plugin == "" || hasUnreadParent || len(b.plugins(plugin)) > 0
}

func (b *mavenBuild) listFloating(e *Example) {
	var own []string
	used := slices.Concat(b.dependencies(), b.plugins(""), b.parts.all("parent"))
	for _, pom := range b.poms {
		own = append(own, pom.text("artifactId"), b.resolve(pom.text("artifactId")))
	}
	own = append(own, b.parents...)
	for _, d := range used {
		artifact := cmp.Or(b.resolve(d.text("artifactId")), d.text("artifactId"))
		if !slices.Contains(own, artifact) {
			e.checkArtifact(b.resolve(d.text("groupId")), artifact, b.resolve(d.text("version")))
		}
	}
	b.checkScripts(e, b.activeBuildText())
}

// checkScripts lists the branches that are cloned by the scripts which a part of the POM names.
func (b *mavenBuild) checkScripts(e *Example, text string) {
	for _, script := range b.scriptsIn(text) {
		e.checkClones(script)
	}
}

// scriptsIn returns the texts of the project's shell and Python scripts that a part of the POM names.
func (b *mavenBuild) scriptsIn(text string) (scripts []string) {
	for _, file := range matching(`\.(sh|py)$`, listFiles(b.dir)) {
		if strings.Contains(text, path.Base(file)) {
			scripts = append(scripts, readText(b.dir, file))
		}
	}
	return scripts
}

func (b *mavenBuild) listUntested(e *Example) {
	if len(b.plugins("maven-failsafe-plugin")) > 0 && !strings.HasSuffix(e.Test, " verify") {
		e.doesNotTest("the integration tests of Maven's Failsafe, which `mvn verify` runs and `mvn test` does not")
	}
	listScalaTestWithoutRunner(e, b.dir, b.parts.allText())
	var profiles []string
	for _, profile := range b.inactiveProfiles() {
		addsTests := has(`surefire|failsafe|scalatest-maven|native-maven-plugin`, profile.allText())
		needsFlag := len(profile.all("activation", "jdk"))+len(profile.all("activation", "os")) == 0
		if needsFlag && (addsTests || len(profile.all("modules")) > 0) {
			profiles = appendNew(profiles, profile.text("id"))
		}
	}
	if profiles != nil {
		e.doesNotTest("the modules and tests that these Maven profiles add, since none is switched on: %s", strings.Join(profiles, ", "))
	}
}
