package scaffold

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/version"
)

// sbtBuild is the text of a build. It is read by the usual ways to write one, since only sbt can evaluate it.
type sbtBuild string

// sbtTerm matches a string or a name.
const sbtTerm = `("[^"]*"|[\w.]+)`

func readSbt(e *Example, dir fs.FS, text string) error {
	helpers, _ := fs.Glob(dir, "project/*.scala")
	plugins, _ := fs.Glob(dir, "project/*.sbt")
	text = withoutComments(text + "\n" + readText(dir, slices.Concat(helpers, plugins)...))
	b := sbtBuild(text)
	e.Name = find(`\bname *:= *"([^"]+)"`, text)
	if has(`(?m)^\s*lazy val .*\bproject\b`, text) && !has(`(?m)^(ThisBuild */ *)?name *:=`, text) {
		e.Name = find(`(?s)file\("\."\).*?\bname *:= *"([^"]+)"`, text) // and not that of some module
	}
	e.Conda = []string{"sbt=1"}
	own := cmp.Or(find(`sbt\.version *= *(\S+)`, readText(dir, "project/build.properties")), "1.9.0")
	j := jdksForSbt(own)
	isSbt2 := version.Compare(own, "2.0.0-M1") >= 0
	sbt := "sbt -batch"
	if isSbt2 {
		sbt += " --server" // or it would download a client from GitHub, and leave a server running
	}
	sbt += b.addAxes(e, &j)
	j.addTo(e, dir)

	left := b.notAggregated()
	ownLayout := has(`\b(Play(Scala|Java)|scalaSource|javaSource)\b`, text)
	e.includes = func(file string) bool {
		return path.Base(file) == "build.sbt" && !exists(dir, path.Dir(file)+"/project/build.properties")
	}
	e.runs = func(file string) bool {
		module, ok := moduleOfTest(file, ownLayout)
		isOwnBuild := module != "." && exists(dir, module+"/project/build.properties")
		return ok && !isOwnBuild && !slices.ContainsFunc(left, func(folder string) bool { return within(module, folder) })
	}
	e.Build = sbt + " Test/compile"
	if version.Compare(own, "1.1.0") < 0 {
		e.Build = sbt + " test:compile"
	}
	if slices.ContainsFunc(listFiles(dir), e.runs) {
		e.Test = sbt + " test"
		if isSbt2 {
			e.Test = sbt + " testFull" // its `test` leaves out what has passed before
		}
		e.Reports = []string{"**/target/**/test-reports/*.xml"}
	}
	if version.Compare(own, "1.3.0") < 0 || isSbt2 {
		e.note("Faultline cannot see or hold the packages of sbt %s; it can from 1.3 to 1.x", own)
	}
	if has(asksGit, text) {
		e.addGitTag()
	}
	e.GPU = has(gpuArtifact, text)
	for _, m := range regexp.MustCompile(`"([\w.-]+)" *%+ *"([\w.-]+)" *% *`+sbtTerm).FindAllStringSubmatch(text, -1) {
		e.checkArtifact(m[1], m[2], find(`"([^"]*)"[^"]*$`, b.definition(m[3])))
	}
	listUnbuiltNativeCode(e, dir)
	return nil
}

// jdksForSbt has the oldest sbt for each JDK, from Scala's JDK compatibility page.
func jdksForSbt(sbt string) (j jvm) {
	for first, jdk := range map[string]int{"1.1.0": 8, "1.6.0": 11, "1.9.0": 17} {
		if version.Compare(sbt, first) < 0 {
			j.atMost(jdk)
		}
	}
	if version.Compare(sbt, "2.0.0-M1") >= 0 {
		j.oldest = 17
	}
	return j
}

// addAxes adds those of Spark and Scala, and returns the arguments that give sbt their values.
func (b sbtBuild) addAxes(e *Example, j *jvm) (arguments string) {
	spark := find(`"org\.apache\.spark" *%+ *"[^"]+" *% *`+sbtTerm, string(b))
	j.spark = b.versionOf(spark)
	j.scala = b.versionOf(find(`\bscalaVersion\b[^:\n]*:= *`+sbtTerm, string(b)))
	var cross []string
	for item := range strings.SplitSeq(find(`\bcrossScalaVersions\b[^:\n]*:= *\w+\(([^)]*)\)`, string(b)), ",") {
		if name := b.versionOf(strings.TrimSpace(item)); name != "" {
			cross = append(cross, name)
		}
	}
	// The first of the build's own Scala and those that it crosses for which some JDK also runs its sbt.
	for _, scala := range append([]string{j.scala}, cross...) {
		candidate := *j
		candidate.scala = scala
		if _, supported := candidate.fit(); supported && scala != "" {
			j.scala = scala
			break
		}
	}
	property := find(`(?:getProperty|props[\w.]*)\( *"([\w.-]+)"`, b.definition(spark))
	if property != "" && j.spark != "" {
		e.Axes = append(e.Axes, sparkAxis(j.spark, cmp.Or(j.scala, find(`"(2\.1[23])\.\d+"`, string(b)))))
		arguments = " -D" + property + `="$MATRIX_SPARK"`
	} else if j.spark != "" {
		e.note(`Spark is no axis, since build.sbt fixes its version; read it with sys.props.getOrElse("spark.version", %q), and pass it with -D`, j.spark)
	}
	if j.scala != "" {
		e.Axes = append(e.Axes, scalaAxis(j.scala, cross...))
		arguments += ` "++$MATRIX_SCALA"`
	}
	if len(cross) == 0 && has(`\bcrossScalaVersions\b`, string(b)) {
		e.doesNotTest("the other versions of crossScalaVersions, which the build computes; list them in a `scala` axis, and pass \"++$MATRIX_SCALA\"")
	}
	return arguments
}

// definition returns the right-hand side that gives a term its value.
func (b sbtBuild) definition(term string) string {
	if term == "" || strings.HasPrefix(term, `"`) {
		return term
	}
	name := term[strings.LastIndex(term, ".")+1:]
	return find(`\bval +`+regexp.QuoteMeta(name)+`\b[^=\n]*=\s*(.*)`, string(b))
}

func (b sbtBuild) versionOf(term string) string {
	return find(`"(\d+\.\d+[\w.-]*)"`, b.definition(term))
}

var sbtProject = regexp.MustCompile(`\bval +(\w+)[^=\n]*=\s*\(?(?:project\b|Project\()(?:[^\n]*?(?:\n\s*\.in\()?\bfile\("([^"]*)"\))?`)

// notAggregated returns the folders of the projects whose tests `sbt test` leaves out. If the build has no root
// project of its own, sbt makes one that aggregates all.
func (b sbtBuild) notAggregated() (folders []string) {
	aggregated := strings.Join(findAll(`(?s)\baggregate\s*\((.*?)\)`, string(b)), " ")
	if strings.Contains(aggregated, "_*") { // a list that is computed
		return nil
	}
	hasRoot := false
	for _, m := range sbtProject.FindAllStringSubmatch(string(b), -1) {
		folder := path.Clean(cmp.Or(m[2], m[1]))
		if folder == "." {
			hasRoot = true
		} else if !has(`\b`+m[1]+`\b`, aggregated) {
			folders = append(folders, folder)
		}
	}
	if !hasRoot {
		return nil
	}
	return folders
}
