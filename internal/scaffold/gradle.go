package scaffold

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var gradleName = regexp.MustCompile(`(^|/)(build|settings)\.gradle(\.kts)?$`)

// jdksForGradle has the long-term JDKs on which each major version of Gradle runs, for those that conda-forge has.
var jdksForGradle = map[int]jvm{5: {newest: 11}, 6: {newest: 11}, 7: {newest: 17}, 8: {newest: 21}, 9: {oldest: 17}}

// usualGradle is for a build with no wrapper. It takes more of the old ways to write one than Gradle 9 does.
const usualGradle = 8

func readGradle(e *Example, dir fs.FS, _ string) error {
	b := loadGradle(dir)
	e.Name = find(`rootProject\.name\s*=\s*["']([^"']+)`, b.settings)
	e.includes = b.includes
	e.runs = b.runs
	e.GPU = has(gpuArtifact, b.scripts)
	for _, folder := range findAll(`includeBuild\W+?["']([^"'$]+)`, b.settings) {
		e.needs(folder)
	}
	gradle, j := chooseGradle(e, dir)
	// With its build cache, Gradle would restore an earlier run's reports, and run no test.
	gradle += " --no-daemon --no-build-cache --console=plain"
	for _, level := range b.javaLevels() {
		j.compilesFor(level)
	}
	gradle += b.addSpark(e, &j)
	install, options := b.addToolchains(e, &j)
	gradle += options
	j.addTo(e, dir)

	compile := "testClasses"
	test := "cleanTest test"
	if has(`kotlin\W+multiplatform`, b.scripts) {
		compile = "jvmTestClasses"
		test = "cleanJvmTest jvmTest"
		e.runs = func(file string) bool { return has(`(^|/)src/(common|jvm)Test/`, file) }
	}
	e.Build = install + gradle + " " + compile
	if slices.ContainsFunc(b.files, e.runs) {
		e.Test = gradle + " --continue " + test
		e.Reports = []string{"**/build/test-results/**/*.xml"}
	}
	if has(asksGit, b.scripts) {
		e.addGitTag()
	}
	for _, a := range b.artifacts() {
		e.checkArtifact(a.group, a.name, a.version)
	}
	if has(`com\.android\.(application|library)`, b.scripts) {
		e.note("the build needs the Android SDK, which `conda` cannot give it; name an `image` that has one")
	}
	if has(`(?s)\bif\s*\(.*\binclude\b`, b.settings) {
		e.doesNotTest("any subproject that the settings file includes only on a condition that does not hold by default")
	}
	listUnbuiltNativeCode(e, dir)
	listScalaTestWithoutRunner(e, dir, b.scripts+readText(dir, "gradle/libs.versions.toml"))
	return nil
}

// chooseGradle returns the command, and the JDKs that it runs on. Gradle comes from conda-forge like every other tool,
// so that cells share one download, and need no host but their registries.
func chooseGradle(e *Example, dir fs.FS) (command string, j jvm) {
	wrapper := find(`distributionUrl.*gradle-(\d[\w.-]*)-(?:bin|all)\.zip`, readText(dir, "gradle/wrapper/gradle-wrapper.properties"))
	series := usualGradle
	if wrapper != "" {
		series, _ = strconv.Atoi(find(`^(\d+)`, wrapper))
	}
	if series < 7 {
		e.note("Faultline cannot see or hold the packages of Gradle %d; it can from Gradle 7 on", series)
	}
	j, inConda := jdksForGradle[series]
	if !inConda {
		if series < usualGradle {
			return "sh gradlew", jvm{newest: 8}
		}
		return "sh gradlew", jvm{oldest: usualJDK}
	}
	e.Conda = []string{fmt.Sprintf("gradle=%d", series)}
	if wrapper != "" {
		e.note("conda-forge's newest Gradle %d runs the build; for the wrapper's %s, write ./gradlew in its place", series, wrapper)
	}
	return "gradle", j
}

// addSpark adds its axis if a property can set its version, and returns the option that does.
func (b *gradleBuild) addSpark(e *Example, j *jvm) (option string) {
	for _, a := range b.artifacts() {
		if a.group == "org.scala-lang" && j.scala == "" {
			j.scala = find(`^(\d+\.\d+\.\d+)$`, a.version)
		}
	}
	for _, a := range b.artifacts() {
		if a.group != "org.apache.spark" || !has(`^\d+\.\d`, a.version) {
			continue
		}
		j.spark = a.version
		property := b.propertyBehind(a.variable)
		if property == "" {
			e.note("Spark is no axis, since no project property sets its version; read it with findProperty, and pass it with -P")
			return ""
		}
		scala := find(`_(2\.\d+)$`, a.name)
		if scala == "" {
			scala = j.scala
		}
		e.Axes = append(e.Axes, sparkAxis(j.spark, scala))
		return " -P" + property + `="$MATRIX_SPARK"`
	}
	return ""
}

// addToolchains is for a build that names the JDKs of its compilers and tests. The JDK that runs Gradle then does not
// run them, so it has one value: a second would only seem to be tested. It returns the lines that install the other
// JDKs, and the option that shows them to Gradle.
func (b *gradleBuild) addToolchains(e *Example, j *jvm) (install, option string) {
	toolchains := b.toolchains()
	if len(toolchains) == 0 {
		return "", ""
	}
	fit, _ := j.fit()
	launcher := fit[0]
	for _, n := range fit {
		if n <= usualJDK {
			launcher = n
		}
	}
	if i := slices.IndexFunc(toolchains, func(n int) bool { return slices.Contains(fit, n) }); i >= 0 {
		launcher = toolchains[i]
	}
	j.oldest = launcher
	j.newest = launcher
	var homes, names []string
	for _, n := range toolchains {
		names = append(names, strconv.Itoa(n))
		if n == launcher {
			continue
		}
		prefix := fmt.Sprintf("$FAULTLINE_PRIVATE/jdk%d", n)
		install += fmt.Sprintf("micromamba create --yes --prefix \"%s\" --channel conda-forge openjdk=%d\n", prefix, n)
		homes = append(homes, prefix, path.Join(prefix, "lib/jvm")) // the package's home moved there after JDK 8
	}
	e.doesNotTest("any JDK but %s, which the build's toolchain fixes whatever the `jdk` axis says", strings.Join(names, " and "))
	if homes == nil {
		return "", ""
	}
	e.Conda = append(e.Conda, "micromamba")
	return install, ` -Porg.gradle.java.installations.paths="` + strings.Join(homes, ",") + `"`
}
