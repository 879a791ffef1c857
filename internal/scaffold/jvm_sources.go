package scaffold

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// moduleOfTest returns the folder of the module whose ordinary tests have the file. They are in src/test, or else
// in test/, if the build says that it has a layout of its own.
func moduleOfTest(file string, ownLayout bool) (module string, ok bool) {
	module, _, ok = strings.Cut("/"+file, "/src/test")
	if !ok && ownLayout {
		module, _, ok = strings.Cut("/"+file, "/test")
	}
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
