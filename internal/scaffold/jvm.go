package scaffold

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/version"
)

var longTermJDKs = []int{8, 11, 17, 21, 25}

// usualJDK is the one that most builds and their plugins work on.
const usualJDK = 17

// sparkOpens are what spark-submit gives a JVM, and what a test that starts Spark itself needs from JDK 17 on.
var sparkOpens = []string{
	"java.lang", "java.lang.invoke", "java.lang.reflect", "java.io", "java.net", "java.nio", "java.util", "java.util.concurrent",
	"java.util.concurrent.atomic", "sun.nio.ch", "sun.nio.cs", "sun.security.action", "sun.util.calendar",
}

// jvm is what a build says of the JDKs that can build it.
type jvm struct {
	oldest, newest int // 0 is no limit
	spark, scala   string
	submitsSpark   bool // whether Spark is started by spark-submit, as PySpark does
}

// major reads 1.8, 8 and 17.0.2.
func major(name string) int {
	n, _ := strconv.Atoi(version.Series(strings.TrimPrefix(strings.TrimSpace(name), "1."), 1))
	return n
}

func (j *jvm) atMost(n int) {
	if j.newest == 0 || n < j.newest {
		j.newest = n
	}
}

// fit returns the JDKs that can build the project. If its makers support none, it returns the likeliest.
func (j jvm) fit() (fit []int, supported bool) {
	known := map[string]string{"spark": j.spark, "scala": j.scala}
	maps.DeleteFunc(known, func(_, name string) bool { return name == "" })
	for _, n := range longTermJDKs {
		known["jdk"] = strconv.Itoa(n)
		tooNew := j.newest > 0 && n > j.newest
		if n >= j.oldest && !tooNew && matrix.Compatible(known) {
			fit = append(fit, n)
		}
	}
	if fit == nil {
		return []int{max(j.oldest, min(usualJDK, cmp.Or(j.newest, usualJDK)))}, false
	}
	return fit, true
}

// addTo gives the example its JDK axis, and what Spark and Scala ask for. Their own axes are there already.
func (j jvm) addTo(e *Example, dir fs.FS) {
	fit, supported := j.fit()
	own := 0
	var names []string
	for i, n := range fit {
		names = append(names, strconv.Itoa(n))
		if n <= usualJDK {
			own = i
		}
	}
	declared := major(find(`(?m)^(?:java[= ] *)?(?:[a-z]+\d*-)?(\d[\d.]*)`, readText(dir, ".java-version", ".sdkmanrc", ".tool-versions")))
	if i := slices.Index(fit, declared); i >= 0 {
		own = i
	}
	for _, a := range e.Axes {
		set, known := map[string]string{"spark": "spark-scala-jdk", "scala": "scala-jdk"}[a.Name]
		if known && supported {
			e.Compat = append(e.Compat, set)
		}
	}
	e.Axes = slices.Insert(e.Axes, 0, neighbourAxis("jdk", names, own))
	e.Conda = slices.Insert(e.Conda, 0, "openjdk=${jdk}")
	if j.spark == "" {
		return
	}
	e.Env = append(e.Env, pair{"SPARK_LOCAL_IP", "127.0.0.1"})
	if !j.submitsSpark {
		e.Env = append(e.Env, pair{"JDK_JAVA_OPTIONS", "--add-opens=java.base/" + strings.Join(sparkOpens, "=ALL-UNNAMED --add-opens=java.base/") + "=ALL-UNNAMED"})
	}
}

// compilesFor narrows the JDKs to those whose javac takes a source or target level.
func (j *jvm) compilesFor(level int) {
	j.oldest = max(j.oldest, level)
	if last := map[int]int{5: 8, 6: 11, 7: 17}[level]; last > 0 {
		j.atMost(last)
	}
}

// sparkAxis runs the project's Spark, and the newest patch of its series.
func sparkAxis(name, scala string) axis {
	a := axis{Name: "spark", Values: []string{name}, Own: name}
	if !strings.HasPrefix(scala, "2.") {
		scala = "2.13"
	}
	if has(`^\d+\.\d+\.\d+$`, name) { // and not a vendor's build, or a preview
		a.Latest, a.Releases = version.Series(name, 2)+".*", "org.apache.spark:spark-core_"+version.Series(scala, 2)
	}
	return a
}

func scalaAxis(own string, others ...string) axis {
	a := axis{Name: "scala", Values: append(others, own), Own: own}
	version.Sort(a.Values)
	a.Values = slices.Compact(a.Values)
	if strings.HasPrefix(a.Values[len(a.Values)-1], "2.") {
		a.Releases = "org.scala-lang:scala-compiler"
	}
	return a
}

// moduleOfTest returns the folder of the module whose ordinary tests have the file.
func moduleOfTest(file string) (module string, ok bool) {
	module, _, ok = strings.Cut("/"+file, "/src/test")
	return path.Join(".", module), ok && jvmTest.MatchString(file)
}

// listScalaTestWithoutRunner is for Maven and Gradle, which compile ScalaTest's suites and then pass them over, unless
// a plugin, an engine or an annotation runs them.
func listScalaTestWithoutRunner(e *Example, dir fs.FS, build string) {
	if !strings.Contains(build, "scalatest") || has(`scalatest-maven-plugin|maiflai|scalatest\.tools|junit-5-\d|scala-test-runner|scalatest-junit-runner`, build) {
		return
	}
	sources := readText(dir, matching(`(^|/)src/test.*\.scala$`, listFiles(dir))...)
	if has(`(Suite|Spec)(Like)?\b`, sources) && !has(`JUnitRunner|JUnitSuite|TestNGSuite`, sources) {
		e.doesNotTest("the suites of ScalaTest, since the build has no plugin or JUnit runner that starts them")
	}
}

var jvmComment = regexp.MustCompile(`(?m)(^|\s)//.*$|(?s:(^|\s)/\*.*?\*/)`)

// withoutComments takes Scala, Groovy or Kotlin. The space that it asks for keeps URLs and globs whole.
func withoutComments(text string) string { return jvmComment.ReplaceAllString(text, "") }

// asksGit matches the builds that take their own version from git, and fail outside a repository.
const asksGit = `["']git["', ]+(describe|rev-parse|log|show)\b|(?i:grgit|git-version|axion-release|nebula\.release|gradle-git-properties|shipkit-auto-version)`
