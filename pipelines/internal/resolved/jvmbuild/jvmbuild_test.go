package jvmbuild_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"faultline/pipelines/internal/resolved/gradle"
	"faultline/pipelines/internal/resolved/manager"
	"faultline/pipelines/internal/resolved/resolvedtest"
	"faultline/pipelines/internal/resolved/sbt"
)

func TestRead(t *testing.T) {
	notes := strings.ReplaceAll(`g:core 1-20261229.101500-3 from https://repo1.maven.org/maven2
g:core 1-20261229.101500-3 needs g:util 1-SNAPSHOT
g:core 1-20261229.101500-3 needs g:older 0.9
g:core 1-20261229.101500-3 needs other:util 1-SNAPSHOT
nonsense
g:util 2 from https://repo1.maven.org/maven2
g:util 2 from https://example.org/m2
g:cut 1 resol`, " ", "\t")
	got := gradle.Manager.Read(fstest.MapFS{"a.tsv": {Data: []byte(notes)}, "b.tsv": {Data: []byte(notes)}})
	want := []manager.Found{
		{Name: "maven:g:core", Version: "1-20261229.101500-3", Needs: []manager.Need{
			{Name: "maven:g:older"}, {Name: "maven:g:util", Bound: manager.Exact}, {Name: "maven:other:util"},
		}},
		{Name: "maven:g:util", Version: "2", From: []string{"https://example.org/m2", "https://repo1.maven.org/maven2"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestRefusal(t *testing.T) {
	const sbtMissing = `[error] (update) sbt.librarymanagement.ResolveException: Error downloading a:fixed:9
[error]   Not found
[error]   not found: /root/.ivy2/local/a/fixed/9/ivys/ivy.xml
`
	const sbtDown = "[error]   download error: Caught java.net.ConnectException (Connection refused) while downloading http://localhost/a\n"
	for _, c := range []struct {
		refusal *regexp.Regexp
		log     string
		want    bool
	}{
		{gradle.Manager.Refusal, "   > Could not find a:fixed:9.\n", true},
		{gradle.Manager.Refusal, "   > Could not find any version that matches a:float:[7,8).\n", true},
		{gradle.Manager.Refusal, "      > Cannot find a version of 'a:fixed' that satisfies the version constraints:\n", true},
		{gradle.Manager.Refusal, "   > Could not resolve a:fixed:9.\n      > Could not GET 'http://localhost/a'.\n", false},
		{gradle.Manager.Refusal, "Could not find method compile() for arguments [a:fixed:9]\n", false},
		{sbt.Manager.Refusal, sbtMissing + "[error] Total time: 2 s\n", true},
		{sbt.Manager.Refusal, sbtMissing + "[error] \tat lmcoursier.CoursierDependencyResolution.update\n", true},
		{sbt.Manager.Refusal, sbtMissing + sbtDown + "[error] Total time: 2 s\n", false},
	} {
		if got := c.refusal.MatchString(c.log); got != c.want {
			t.Errorf("got %t for:\n%s", got, c.log)
		}
	}
}

// The tools here only print their arguments.
func TestLaunchers(t *testing.T) {
	const echo = "#!/bin/sh\n# It downloads gradle, or sbt-launch.jar.\necho \"$0:\" \"$@\"\n"
	outside := t.TempDir()
	resolvedtest.Write(t, outside, map[string]string{"gradlew": echo, "bin/gradle": echo, "bin/sbt": echo})
	project := resolvedtest.New(t, map[string]string{
		"matrix.yaml": `
version: 1
examples:
  a:
    build: deep/er/gradlew build
    test: |
      deep/er/gradlew test; linked/gradlew test; calls/gradlew test
      build/sbt test; calls/sbt test; sbt --client test; (cd old && sbt test)`,
		"deep/er/gradlew":              echo,
		"calls/gradlew":                "#!/usr/bin/env sh\ngradle \"$@\"\n",
		"build/sbt":                    echo,
		"calls/sbt":                    "#!/bin/sh\nsbt \"all $*\"\n",
		"old/project/build.properties": "sbt.version = 0.13.18\n",
	})
	if err := os.Symlink(outside, filepath.Join(project.Dir, "linked")); err != nil {
		t.Fatal(err)
	}
	project.Environ = []string{"PATH=" + filepath.Join(outside, "bin") + ":" + os.Getenv("PATH")}
	log := strings.ReplaceAll(project.Run().Text, outside, "")
	log = regexp.MustCompile(`/[^\s"]*/managers/`).ReplaceAllString(log, "")
	const plugin = ` early(addPluginSbtFile="sbt/faultline.sbt")`
	want := []string{
		"deep/er/gradlew: --init-script gradle/see.gradle test",
		"linked/gradlew: test", // it is the user's own file
		"/bin/gradle: --init-script gradle/see.gradle test",
		"build/sbt: test" + plugin,
		"/bin/sbt: all test" + plugin,
		"/bin/sbt: --client test",
		"/bin/sbt: test",
	}
	if !strings.Contains(log, strings.Join(want, "\n")+"\n") {
		t.Errorf("got:\n%s", log)
	}
}
