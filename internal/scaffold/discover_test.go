package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"faultline/internal/matrix"
)

func TestRepositoriesOfExamples(t *testing.T) {
	child := "<project><parent><artifactId>top</artifactId></parent><artifactId>child</artifactId></project>"
	cases{
		"each kind": {files{"requirements.txt": "mkdocs", "a/pom.xml": pom("<modules><module>m</module></modules>"), "a/m/pom.xml": pom(""), "a/m/" + tests: "",
			"a/src/test/resources/pom.xml": pom(""), "b/requirements.txt": "-r ../requirements.txt", "b/test_b.py": "", "c/Dockerfile": "FROM a", "d/pom.xml": "<project>",
			"e/requirements.txt": "", "f/CMakeLists.txt": "add_library(f)"}, "app jdk=17 b python=3.12",
			[]string{"dir: a\n", "files: [requirements.txt]", "c/Dockerfile was passed over: its image runs no tests", "cannot read d/pom.xml",
				"e/requirements.txt was passed over", "- requirements.txt was passed over", "!resources", "!a/m/pom.xml", "!f/CMake"}},
		"submodules": {files{"pom.xml": pom(""), ".gitmodules": "\tpath = here\n\tpath = gone\n", "here/a": ""}, "app jdk=17",
			[]string{"the submodule gone is not checked out", "!submodule here"}},
		"one name twice": {files{"x/a/pom.xml": pom(""), "y/a/pom.xml": pom("")}, "x-a jdk=17 y-a jdk=17", nil},
		"Sparks with other releases": {files{"a/pom.xml": sparkPOM("3.5.1", "2.12.18"), "b/pom.xml": sparkPOM("4.0.0", "2.13.16")},
			"a jdk=17 spark=3.5.1 scala=2.12.18 b jdk=17 spark_2=4.0.0 scala=2.13.16", []string{`"$MATRIX_SPARK_2"`, "axes: {spark: spark_2}"}},
		"one unsupported mix": {files{"a/pom.xml": sparkPOM("3.5.1", "2.12.18"), "b/pom.xml": sparkPOM("4.0.0", "2.12.18")},
			"a jdk=17 spark=3.5.1 scala=2.12.18 b jdk=17 spark=4.0.0 scala=2.12.18", []string{"!compat"}},
		"a parent that is no reactor": {files{"pom.xml": "<project><artifactId>top</artifactId><properties><java.version>21</java.version></properties></project>",
			"c/pom.xml": child, "c/" + tests: ""}, "top jdk=21 child jdk=21", []string{"files: [pom.xml]"}},
		"a project with examples": {files{"pom.xml": pom(""), tests: "", "examples/a/pom.xml": pom("<modules><module>m</module></modules>"), "examples/a/m/pom.xml": pom("")},
			"app jdk=17", []string{"examples/a/pom.xml was passed over: it is a project of its own", "!a/m"}},
		"a name that would end a comment": {files{"pom.xml": pom(""), "a\nversion: 2/test_a.py": ""}, "app jdk=17", nil},
	}.check(t)
}

func TestNothingToTest(t *testing.T) {
	for want, files := range map[string]files{
		"no pom.xml, build.sbt":                 {"README.md": "", "pyproject.toml": "[tool.ruff]", "environment.yml": "stage: prod"},
		"a/Dockerfile: its image runs no tests": {"a/Dockerfile": "FROM a"},
		"line 2 of pyproject.toml":              {"pyproject.toml": "[project]\nname = "},
		"cannot read environment.yml":           {"environment.yml": "dependencies: 3"},
	} {
		if _, err := Discover(folderOf(files), "folder"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Whatever mix of projects a repository holds, the file is valid, and its default profile runs each example once.
func TestAnyMixOfProjectsPlans(t *testing.T) {
	kinds := []files{
		udfProject,
		{"pom.xml": sparkPOM("3.2.1", "2.12.10"), tests: ""},
		{"pom.xml": sparkPOM("4.0.0", "2.13.16")},
		{"build.sbt": `scalaVersion := "3.3.5"`, tests: ""},
		{"build.gradle": "sourceCompatibility = 1.6"},
		{"CMakeLists.txt": "project(a CUDA)\nenable_testing()"},
		{"pyproject.toml": project + "dependencies = ['pyspark']", pyTests: ""},
		{"environment.yml": "dependencies: [python=3.11]", pyTests: ""},
		{"Dockerfile": "ARG SPARK_VERSION=2.4.8 CUDA_VERSION=11.8.0 EXAMPLE_VERSION=1\nFROM a\nCMD pytest"},
	}
	rapid.Check(t, func(t *rapid.T) {
		all := files{}
		for _, folder := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "A", "a/b", "c d", "${e}", "é", "'#"}), 1, 4, rapid.ID).Draw(t, "folders") {
			kind := rapid.SampledFrom(kinds).Draw(t, "kind")
			for _, name := range slices.Sorted(maps.Keys(kind)) {
				all[folder+"/"+name] = kind[name]
			}
		}
		p, err := Discover(folderOf(all), "folder")
		if err != nil {
			t.Fatal(err)
		}
		file, err := matrix.Parse("matrix.yaml", []byte(p.Matrix()))
		if err != nil {
			t.Fatalf("%v in\n%s", err, p.Matrix())
		}
		profile, _ := file.Profile("")
		plan, err := file.Plan(matrix.Selection{Rows: profile.Rows})
		if want := slices.DeleteFunc(slices.Clone(p.Examples), func(e *Example) bool { return e.optional }); err != nil || len(plan.Cells) != len(want) {
			t.Fatalf("%v, %v in\n%s", plan, err, p.Matrix())
		}
	})
}
