package scaffold

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"gopkg.in/yaml.v3"

	"faultline/internal/matrix"
)

func pom(body string) string {
	return `<?xml version="1.0" encoding="ISO-8859-1"?><project xmlns="http://maven.apache.org/POM/4.0.0"><artifactId>app_2.12</artifactId>` + body + `</project>`
}

func sparkPOM(spark, scala string) string {
	return pom(`<properties><v.spark>` + spark + `</v.spark><bin>` + scala[:4] + `</bin><v.scala>${bin}` + scala[4:] + `</v.scala></properties><dependencies>
<dependency><groupId>org.apache.spark</groupId><artifactId>spark-sql_${bin}</artifactId><version>${v.spark}</version></dependency>
<dependency><groupId>org.scala-lang</groupId><artifactId>scala-library</artifactId><version>${v.scala}</version></dependency></dependencies>`)
}

func level(name, n string) string {
	return pom(fmt.Sprintf("<properties><maven.compiler.%[1]s>%s</maven.compiler.%[1]s></properties>", name, n))
}

type files = map[string]string

// cases are small projects, with what init must make of them.
type cases map[string]struct {
	files files
	cells string   // of the default profile
	has   []string // in the file or its notes; "!" for what must not be
}

func folderOf(files files) fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

func (all cases) check(t *testing.T) {
	for name, c := range all {
		t.Run(name, func(t *testing.T) {
			p, err := Discover(folderOf(c.files), "folder")
			if err != nil {
				t.Fatal(err)
			}
			text := p.Matrix()
			file, err := matrix.Parse("matrix.yaml", []byte(text))
			if err != nil {
				t.Fatalf("%v in\n%s", err, text)
			}
			profile, _ := file.Profile("")
			plan, err := file.Plan(matrix.Selection{Rows: profile.Rows})
			if warnings := file.Warnings(time.Now()); err != nil || fmt.Sprint(plan.Cells) != "["+c.cells+"]" || warnings != nil {
				t.Fatalf("%v, %v, %q in\n%s", plan.Cells, err, warnings, text)
			}
			inComments := strings.ReplaceAll(text, "\n#    ", " ")
			for _, line := range slices.Concat(p.Untested, p.Floating) {
				if !strings.Contains(inComments, "#  - "+strings.Join(strings.Fields(line), " ")) {
					t.Errorf("the file does not say %q:\n%s", line, text)
				}
			}
			for _, want := range c.has {
				if part, not := strings.CutPrefix(want, "!"); strings.Contains(inComments+strings.Join(p.Notes, "\n"), part) == not {
					t.Errorf("want %q in\n%s%q", want, text, p.Notes)
				}
			}
		})
	}
}

const tests = "src/test/java/T.java"

func TestProjects(t *testing.T) {
	cases{
		"plain Java":       {files{"pom.xml": pom(""), tests: ""}, "app jdk=17", []string{"jdk: [17, 21]", "mvn --batch-mode test\n", "reports:"}},
		"no tests":         {files{"pom.xml": pom(""), "src/test/resources/a": ""}, "app jdk=17", []string{"!test: ", "!reports:", "runs no tests"}},
		"a new level":      {files{"pom.xml": level("release", "21")}, "app jdk=21", []string{"jdk: [21, 25]"}},
		"a level past all": {files{"pom.xml": level("release", "27")}, "app jdk=27", nil},
		"an old level":     {files{"pom.xml": level("source", "1.6")}, "app jdk=11", []string{"jdk: [8, 11]"}},
		"a declared JDK":   {files{"pom.xml": pom(""), ".sdkmanrc": "java=11.0.2-tem"}, "app jdk=11", nil},
		"the enforcer": {files{"pom.xml": pom(`<build><plugins><plugin><artifactId>maven-enforcer-plugin</artifactId><executions><execution><configuration><rules>
<requireJavaVersion><version>[11,17)</version></requireJavaVersion></rules></configuration></execution></executions></plugin></plugins></build>`)}, "app jdk=11", []string{"jdk: [11]"}},
		"Spark 3": {files{"pom.xml": sparkPOM("3.5.1", "2.12.18"), tests: ""}, "app jdk=17 spark=3.5.1 scala=2.12.18",
			[]string{"jdk: [11, 17]", `-Dv.spark="$MATRIX_SPARK" -Dv.scala="$MATRIX_SCALA" test`, "spark-core_2.12", "sun.nio.ch", "[spark-scala-jdk, scala-jdk]"}},
		"an old Scala":       {files{"pom.xml": sparkPOM("3.5.1", "2.12.10")}, "app jdk=11 spark=3.5.1 scala=2.12.10", nil},
		"Spark 2":            {files{"pom.xml": sparkPOM("2.4.8", "2.11.12")}, "app jdk=8 spark=2.4.8 scala=2.11.12", []string{"jdk: [8]"}},
		"a vendor's Spark":   {files{"pom.xml": sparkPOM("3.3.0-amzn-1", "2.12.15")}, "app jdk=17 spark=3.3.0-amzn-1 scala=2.12.15", []string{"!{latest"}},
		"an unsupported mix": {files{"pom.xml": sparkPOM("4.0.0", "2.12.18")}, "app jdk=17 spark=4.0.0 scala=2.12.18", []string{"!compat"}},
		"Spark with no property": {files{"pom.xml": strings.Replace(sparkPOM("3.2.1", "2.12.18"), "${v.spark}", "3.2.1", 1)}, "app jdk=11 scala=2.12.18",
			[]string{"Spark is no axis"}},
		"modules": {files{"pom.xml": pom("<modules><module>a</module><module>.</module></modules>"), "a/pom.xml": level("target", "21"), "a/" + tests: ""},
			"app jdk=21", []string{"-DskipTests install", "test: "}},
		"a property that names itself": {files{"pom.xml": level("source", "${maven.compiler.source}${maven.compiler.source}")}, "app jdk=17", nil},
		"sbt": {files{"build.sbt": `name := "My App" // name := "no"
val scala213 = "2.13.16"
ThisBuild / scalaVersion := scala213
crossScalaVersions := Seq("2.12.20", scala213)
val spark = sys.props.getOrElse("spark.version", "3.5.6")
libraryDependencies += "org.apache.spark" %% "spark-sql" % spark % Provided`, tests: ""}, "My-App jdk=17 spark=3.5.6 scala=2.13.16",
			[]string{"[2.12.20, 2.13.16]", `-Dspark.version="$MATRIX_SPARK" "++$MATRIX_SCALA" test`}},
		"an old sbt": {files{"build.sbt": "", "project/build.properties": "sbt.version=1.4.3"}, "folder jdk=11", nil},
		"CMake": {files{"CMakeLists.txt": "project(lib C) # CUDA\noption(LIB_BUILD_TESTS \"\" OFF)\noption(LIB_FUZZ_TESTS \"\" OFF)\nfind_package(Odd REQUIRED)",
			"t/CMakeLists.txt": "find_package(GTest)\nadd_test(NAME a COMMAND a)"}, "lib gcc=13",
			[]string{"-DLIB_BUILD_TESTS=ON", "!FUZZ", "gtest", "look for Odd", "--no-tests=error", "!cuda"}},
		"CUDA": {files{"CMakeLists.txt": "project(${NAME} LANGUAGES CXX\n CUDA)\nenable_testing()"}, "folder gcc=13 cuda=12.6", []string{"gpu: 1", "cuda-gcc", "cuda-nvcc=${cuda}"}},
		"a Dockerfile of tests": {files{"Dockerfile": "ARG BASE=debian:12\nARG USER=me\nFROM --platform=x $BASE AS a\nARG JDK_VERSION=\"17\"\nWORKDIR /a\nFROM a\nWORKDIR b\nCMD [\"pytest\", \\\n \"-k\", \"a b\"]"},
			"folder base=debian:12 jdk=17", []string{"cd \"/a/b\"\n      pytest -k 'a b'", `JDK_VERSION: "${jdk}"`}},
		"a Dockerfile with a heredoc": {files{"Dockerfile": "FROM a\nWORKDIR /a\nCMD make test\nCOPY <<EOF /b\nFROM b\nARG B_VERSION=1\nCMD serve\nEOF\n"},
			"folder", []string{"cd \"/a\"\n      make test"}},
		"a Dockerfile from Windows": {files{"Dockerfile": "\uFEFF# escape=`\r\nARG V=1\r\nFROM a:${V:-2}\r\nCMD make `\r\n# why\r\ntest\r\n"},
			"folder v=1", []string{"cd \"/\"\n      make test\n"}},
		"ARGs that choose no image": {files{"Dockerfile": "ARG P=linux/amd64 T=latest D=$P\nFROM --platform=$P a:$T$D\nARG B=b\nFROM c$B"}, "folder", nil},
		"an entry point": {files{"Dockerfile": "FROM a AS Base\nENTRYPOINT [\"/bin/make\"]\nFROM b\nWORKDIR /b\nFROM BASE\nCMD [\"check\"]"},
			"folder", []string{"/bin/make check", "!cd "}},
		"a command with a pipe": {files{"Dockerfile": "FROM alpine AS tools\nFROM debian\nCMD pytest | tee log"},
			"folder", []string{"shell: bash -eo pipefail", "pytest | tee log"}},
		"a pipe on Alpine": {files{"Dockerfile": "ARG B=alpine\nFROM $B AS a\nFROM a\nCMD make test | tee log"},
			"folder b=alpine", []string{"shell: sh -eo pipefail"}},
		"a pipe in a shell of its own": {files{"Dockerfile": "FROM a\nCMD [\"/bin/sh\", \"-c\", \"pytest | tee log\"]"},
			"folder", []string{"bash -eo pipefail -c 'pytest | tee log'", "!shell:"}},
		"a list in a shell of its own": {files{"Dockerfile": "FROM a\nENTRYPOINT [\"bash\", \"--login\", \"-c\"]\nCMD [\"pytest; echo done\"]"},
			"folder", []string{"bash --login -e -c 'pytest; echo done'"}},
		"a command that never fails": {files{"Dockerfile": "FROM a\nCMD pytest | tee log || true"},
			"folder", []string{"pytest | tee log\n", "shell: bash -eo pipefail", "could never fail"}},
		"a Containerfile for Podman": {files{"Containerfile": "FROM a\nRUN --mount=type=cache,target=/c,z true\nCMD tox"}, "folder", []string{"tox"}},
		"a Dockerfile of a server":   {files{"Dockerfile": "FROM nginx\nCMD serve --tag latest"}, "folder", []string{"!serve", "runs no tests"}},
		"a build file comes first":   {files{"Dockerfile": "FROM a", "pom.xml": pom("")}, "app jdk=17", nil},
	}.check(t)
}

func TestBrokenDockerfiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "line 1: file with no instructions",
		"FORM a":               "it has no FROM line",
		"FROM a\nRUN <<EOF\nb": "line 2: unterminated heredoc",
		"FROM a\n\nFROM":       "line 3: FROM requires either one or three arguments",
		"ARG A\nCMD a\nFROM a": "line 2: no build stage in current context",
		"# escape=x\nFROM a":   "line 1: invalid escape token 'x' does not match ` or \\",
	} {
		_, err := Read(fstest.MapFS{"Dockerfile": {Data: []byte(text)}}, "Dockerfile", "folder")
		if fmt.Sprint(err) != "cannot read Dockerfile: "+want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// The workflow is checked beside the one that it calls, so that actionlint also checks their inputs.
func TestWorkflowFitsTheOneItCalls(t *testing.T) {
	text, err := (&Project{Examples: []*Example{{GPU: true}}}).Workflow("a b/matrix.yaml", "org/faultline@1.10")
	var workflow struct {
		Jobs map[string]struct{ Uses string }
	}
	if err != nil || yaml.Unmarshal([]byte(text), &workflow) != nil || !strings.HasSuffix(workflow.Jobs["nightly"].Uses, "@1.10") {
		t.Fatalf("%v in\n%s", err, text)
	}
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not installed")
	}
	top := t.TempDir()
	dir := filepath.Join(top, ".github", "workflows")
	if err := os.CopyFS(dir, os.DirFS("../../.github/workflows")); err != nil || os.Mkdir(filepath.Join(top, ".git"), 0o777) != nil {
		t.Fatal(err)
	}
	for _, text := range []string{text, strings.ReplaceAll(text, "org/faultline/.github/workflows/faultline.yml@1.10", "./.github/workflows/faultline.yml")} {
		if err := os.WriteFile(filepath.Join(dir, "new.yml"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.Command("actionlint", filepath.Join(dir, "new.yml")).CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
	}
}
