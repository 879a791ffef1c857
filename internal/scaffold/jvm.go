package scaffold

import (
	"cmp"
	"io/fs"
	"maps"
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

// supports reports whether the makers of the project's Spark and Scala support a JDK.
func (j jvm) supports(jdk string) bool {
	known := map[string]string{"spark": j.spark, "scala": j.scala, "jdk": jdk}
	maps.DeleteFunc(known, func(_, name string) bool { return name == "" })
	return matrix.Compatible(known)
}

// fit returns the JDKs that can build the project. If its makers support none, it returns the likeliest.
func (j jvm) fit() (fit []int, supported bool) {
	for _, n := range longTermJDKs {
		tooNew := j.newest > 0 && n > j.newest
		if n >= j.oldest && !tooNew && j.supports(strconv.Itoa(n)) {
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
	jdk := neighbourAxis("jdk", names, own)
	if supported {
		j.dropUnsupportedScalas(e, jdk.Values)
	}
	e.Axes = slices.Insert(e.Axes, 0, jdk)
	e.Conda = slices.Insert(e.Conda, 0, "openjdk=${jdk}")
	if j.spark == "" {
		return
	}
	e.Env = append(e.Env, pair{"SPARK_LOCAL_IP", "127.0.0.1"})
	if !j.submitsSpark {
		e.Env = append(e.Env, pair{"JDK_JAVA_OPTIONS", "--add-opens=java.base/" + strings.Join(sparkOpens, "=ALL-UNNAMED --add-opens=java.base/") + "=ALL-UNNAMED"})
	}
}

// dropUnsupportedScalas takes off its axis each Scala of a cross build that `compat` would leave no cell.
func (j jvm) dropUnsupportedScalas(e *Example, jdks []string) {
	i := slices.IndexFunc(e.Axes, func(a axis) bool { return a.Name == "scala" })
	if i < 0 {
		return
	}
	var kept, dropped []string
	for _, scala := range e.Axes[i].Values {
		j.scala = scala
		if slices.ContainsFunc(jdks, j.supports) {
			kept = append(kept, scala)
		} else {
			dropped = append(dropped, scala)
		}
	}
	e.Axes[i].Values = kept
	if dropped != nil {
		e.doesNotTest("Scala %s, which the `compat` rules allow with none of the example's JDKs", strings.Join(dropped, " and "))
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
