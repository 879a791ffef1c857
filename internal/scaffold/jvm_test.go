package scaffold

import "testing"

func dependency(group, artifact, version string) string {
	return "<dependency><groupId>" + group + "</groupId><artifactId>" + artifact + "</artifactId><version>" + version + "</version></dependency>"
}

// udfProject is Maven with a profile for its CUDA, and tests in Python that a script starts.
var udfProject = files{
	"pom.xml": pom(`<properties><spark>3.5.1</spark><lib.branch>main</lib.branch></properties><dependencies>` +
		dependency("org.apache.spark", "spark-sql_2.12", "${spark}") + dependency("com.nvidia", "rapids-4-spark_2.12", "25.02.0-SNAPSHOT") + `</dependencies>
<build><plugins><plugin><artifactId>exec-maven-plugin</artifactId><executions><execution><phase>verify</phase>
<configuration><executable>./check.sh</executable></configuration></execution></executions></plugin></plugins></build>
<profiles><profile><id>jni</id><build><plugins><plugin><configuration><exec executable="cmake"><arg value="${lib.branch}"/></exec></configuration></plugin></plugins></build></profile></profiles>`),
	"check.sh":   "spark-submit main.py",
	"main.py":    "from pytest import main",
	"README.md":  "    pip install faker unused  # or conda",
	"Dockerfile": "ARG CUDA_VERSION=12.8.1\nFROM nvidia/cuda:$CUDA_VERSION",
	"conftest.py": `parser.addoption("--native", action="store_true", help="enable native tests")

parser.addoption("--keep", action="store_true", help="keep the files")`,
	"src/main/python/udf_test.py": "import pyspark\nimport faker\nimport undocumented",
	"src/main/cpp/a.cu":           "",
	"src/main/cpp/CMakeLists.txt": `set(tools "branch-25.02")
file(DOWNLOAD https://raw.githubusercontent.com/org/cmake-tools/${tools}/A.cmake a)
project(udf CXX)
find_package(JNI REQUIRED)
FetchContent_Declare(fixed GIT_REPOSITORY https://example.org/org/fixed.git GIT_TAG v1.2.3)
FetchContent_Declare(moving GIT_REPOSITORY https://example.org/org/moving.git GIT_TAG develop)`,
}

func TestMaven(t *testing.T) {
	cases{
		"native code and pytest": {udfProject, "app jdk=17 spark=3.5.1", []string{
			"app-native:", "-Pjni -DskipTests package", "-Pjni verify", "cuda: [12.8, 12.9]", "gpu: 1", "python=3.11", "!openjdk=17",
			`pip install pytest faker pyspark=="$MATRIX_SPARK"`, "!undocumented", "!unused ", `.xml' --native"`, "reports: [faultline-pytest.xml]",
			"app: the native code of the Maven profile jni", "app: the tests that pytest skips without --native\n", "on a machine with no GPU",
			"rapids-4-spark_2.12 25.02.0-SNAPSHOT", "git:moving branch develop", "git:cmake-tools branch branch-25.02", "lib.branch: main", "!git:fixed",
			"!Python test file", "!passed over"}},
		"Python tests that Maven does not run": {files{"pom.xml": pom(""), "python/test_a.py": ""}, "app jdk=17",
			[]string{"the Python test file python/test_a.py", "runs no tests"}},
		"native code that nothing builds": {files{"pom.xml": pom(""), tests: "", "src/main/c/a.c": ""}, "app jdk=17", []string{"the native code in src/main/c/"}},
		"native code in every build": {files{"pom.xml": pom("<build><plugins><plugin><artifactId>cmake-maven-plugin</artifactId></plugin></plugins></build>"), tests: ""},
			"app jdk=17 gcc=13", []string{"!-native", "cmake=3"}},
		"a module in a profile": {files{"pom.xml": pom("<profiles><profile><id>extra</id><modules><module>b</module></modules></profile></profiles>"),
			tests: "", "b/pom.xml": pom(""), "b/" + tests: ""}, "app jdk=17", []string{"switched on: extra", "the JVM test file b/src/test", "b/pom.xml was passed over"}},
		"Failsafe": {files{"pom.xml": pom("<build><plugins><plugin><artifactId>maven-failsafe-plugin</artifactId></plugin></plugins></build>"), tests: ""},
			"app jdk=17", []string{"Failsafe"}},
		"ScalaTest with no runner": {files{"pom.xml": pom("<dependencies>" + dependency("org.scalatest", "scalatest_2.13", "3.2.0") + "</dependencies>"),
			tests: "", "src/test/scala/A.scala": "class A extends AnyFunSuite"}, "app jdk=17", []string{"the suites of ScalaTest"}},
		"what floats": {files{"pom.xml": pom("<modules><module>m</module></modules><dependencies>" + dependency("g", "range", "[1,2)") +
			dependency("g", "exact", "[1]") + dependency("g", "m", "1-SNAPSHOT") + "</dependencies>"), "m/pom.xml": "<project><artifactId>m</artifactId></project>"},
			"app jdk=17", []string{"maven:g:range [1,2)", "!g:exact", "!g:m "}},
	}.check(t)
}

func TestSbt(t *testing.T) {
	cases{
		"a project that is not aggregated": {files{"build.sbt": `lazy val core = project
lazy val slow = (project in file("it/slow"))
lazy val root = (project in file(".")).settings(name := "all").aggregate(core)`, "core/" + tests: "", "it/slow/" + tests: ""},
			"all jdk=17", []string{"the JVM test file it/slow/", "!core/src"}},
		"a Scala too old for its sbt": {files{"build.sbt": "scalaVersion := \"2.11.12\"\ncrossScalaVersions := Seq(\"2.11.12\", \"2.13.16\")", "project/build.properties": "sbt.version=2.0.1"},
			"folder jdk=17 scala=2.13.16", []string{"Scala 2.11.12, which"}},
		"Play":  {files{"build.sbt": "enablePlugins(PlayScala)", "test/A.scala": ""}, "folder jdk=17", []string{"sbt -batch test", "!JVM test"}},
		"sbt 2": {files{"build.sbt": "", "project/build.properties": "sbt.version=2.0.1", tests: ""}, "folder jdk=17", []string{"--server testFull"}},
		"what floats": {files{"build.sbt": "version := \"1-SNAPSHOT\"\nval v = \"2.0-SNAPSHOT\"\nlibraryDependencies ++= Seq(\"g\" %% \"a\" % v, \"g\" % \"b\" % \"latest.release\")"},
			"folder jdk=17", []string{"maven:g:a 2.0-SNAPSHOT", "maven:g:b latest.release", "!1-SNAPSHOT"}},
	}.check(t)
}

func TestGradle(t *testing.T) {
	const wrapper = "gradle/wrapper/gradle-wrapper.properties"
	at := func(version string) string {
		return `distributionUrl=https\://example.org/gradle-` + version + "-bin.zip"
	}
	const spark = "\ndependencies { implementation \"org.apache.spark:spark-sql_2.12:$sparkVersion\" }"
	cases{
		"no wrapper":          {files{"build.gradle": "", tests: ""}, "folder jdk=17", []string{"gradle=8", "--no-build-cache", "cleanTest test", "reports:"}},
		"a layout of its own": {files{"build.gradle": "sourceSets.test.java.srcDirs = ['test']", "test/A.java": ""}, "folder jdk=17", []string{"cleanTest test", "!JVM test"}},
		"Gradle 6":            {files{"build.gradle": "", wrapper: at("6.3")}, "folder jdk=11", []string{"gradle=6", "cannot see or hold"}},
		"Gradle 4":            {files{"build.gradle": "", wrapper: at("4.10.3")}, "folder jdk=8", []string{"sh gradlew", "!gradle="}},
		"a level":             {files{"build.gradle": "sourceCompatibility = JavaVersion.VERSION_21 // sourceCompatibility = 25"}, "folder jdk=21", nil},
		"subprojects": {files{"settings.gradle.kts": `rootProject.name = "all"` + "\n" + `include(":libs:a")`, "libs/a/build.gradle.kts": "", "libs/a/" + tests: "",
			"libs/a/src/integrationTest/java/I.java": "", "other/build.gradle": "", "other/" + tests: "", "buildSrc/build.gradle": ""}, "all jdk=17",
			[]string{"2 JVM test files in libs/a/src/integrationTest/, other/src/test/java/", "other/build.gradle was passed over", "!libs/a/build", "!buildSrc"}},
		"a toolchain": {files{"build.gradle.kts": "kotlin { jvmToolchain(21) }"}, "folder jdk=21", []string{"jdk: [21]", "any JDK but 21", "!micromamba"}},
		"a toolchain that cannot run Gradle": {files{"build.gradle": "languageVersion = JavaLanguageVersion.of(libs.versions.jdk.get())", wrapper: at("9.1.0"),
			"gradle/libs.versions.toml": "[versions]\njdk = '11'"}, "folder jdk=17", []string{"jdk: [17]", "openjdk=11", "installations.paths", "any JDK but 11"}},
		"Spark from a property": {files{"build.gradle": spark, "gradle.properties": "sparkVersion=3.2.1"}, "folder jdk=11 spark=3.2.1",
			[]string{`-PsparkVersion="$MATRIX_SPARK"`, "spark-core_2.12", "sun.nio.ch"}},
		"Spark with a default":     {files{"build.gradle": "ext.sparkVersion = findProperty('spark') ?: '3.5.1'" + spark}, "folder jdk=17 spark=3.5.1", []string{"-Pspark="}},
		"Spark that -P cannot set": {files{"build.gradle": "def sparkVersion = '3.2.1'" + spark}, "folder jdk=11", []string{"Spark is no axis"}},
		"what floats": {files{"build.gradle": "version = '1-SNAPSHOT'\nimplementation 'g:a:1.+'\nimplementation group: 'g', name: 'b', version: '2-SNAPSHOT'\napi 'g:d:1.0'",
			"gradle/libs.versions.toml": "[versions]\nc = '3-SNAPSHOT'\n[libraries]\nc = {module = 'g:c', version.ref = 'c'}"}, "folder jdk=17",
			[]string{"maven:g:a 1.+", "maven:g:b 2-SNAPSHOT", "maven:g:c 3-SNAPSHOT", "!g:d"}},
		"a version from git": {files{"build.gradle": `commandLine "git", "describe"`}, "folder jdk=17", []string{"git init"}},
	}.check(t)
}
