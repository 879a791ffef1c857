package scaffold

import (
	"slices"
	"strings"

	"faultline/internal/shell"
	"faultline/internal/version"
)

// pytestPhase returns the phase at which the POM starts pytest, itself or through a script, or "" if it does not.
func (b *mavenBuild) pytestPhase() string {
	for _, plugin := range b.plugins("exec-maven-plugin") {
		for _, execution := range plugin.all("executions", "execution") {
			phase := execution.text("phase")
			text := execution.allText()
			scripts := strings.Join(b.scriptsIn(text), "\n")
			scripts += strings.Join(b.scriptsIn(scripts), "\n") // such as the runtests.py that spark-submit is given
			if slices.Contains([]string{"test", "integration-test", "verify"}, phase) && has(`\bpytest\b`, text+scripts) {
				return phase
			}
		}
	}
	return ""
}

// addPytest is for a Maven project whose own build runs tests in Python, as those that extend Spark do.
// It gives the build a Python, and has pytest write a report.
func (b *mavenBuild) addPytest(e *Example, mvn string, withNativeCode bool) {
	files := listFiles(b.dir)
	phase := b.pytestPhase()
	if phase == "" || !slices.ContainsFunc(files, pythonTest.MatchString) {
		return
	}
	sources := readText(b.dir, matching(`\.py$`, files)...)
	install := "python -m pip install " + shell.Join(appendNew([]string{"pytest"}, documentedImports(b.dir, sources)...)...)
	for _, file := range testRequirementFiles(b.dir) {
		install += " " + shell.Join("-r", file)
	}
	test := []string{activateVenv}
	python := usualPython
	if b.spark != "" && strings.Contains(sources, "pyspark") {
		spark, _, _ := b.dependency("org.apache.spark", "spark-")
		python = slices.MinFunc([]string{python, newestPythonFor(spark)}, version.Compare)
		install += " pyspark==" + b.spark
		test = append(test, `SPARK_HOME=$(python -c 'import pyspark; print(pyspark.__path__[0])')`, "export SPARK_HOME")
		if !withNativeCode {
			e.note("the Python tests run on the Spark that pom.xml compiles against, %s; if a plugin needs a newer one, change that version", spark)
		}
	}
	options := "--junitxml='$PWD/" + pytestReport + "'"
	var off []string
	for _, option := range pytestSwitches(b.dir, files) {
		if withNativeCode && strings.Contains(option, "native") {
			options += " " + option
		} else {
			off = append(off, option)
		}
	}
	listSwitchesLeftOff(e, off)
	goal := "verify"
	if phase == "test" {
		goal = "test"
	}
	e.Conda = append(e.Conda, "python="+python)
	e.Build += "\n" + createVenv + "\n" + install
	e.Test = strings.Join(append(test, `export PYTEST_ADDOPTS="`+options+`"`, mvn+" "+goal), "\n")
	e.Reports = append(e.Reports, pytestReport)
	e.runs = func(file string) bool { return pythonTest.MatchString(file) || b.runs(file) }
}
