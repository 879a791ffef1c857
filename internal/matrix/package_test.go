package matrix

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/record"
)

func noPackage(name string) string {
	_, err := record.ParsePackageName(name)
	return err.Error()
}

func TestHoldsAndUpstreams(t *testing.T) {
	f := parse(t, `
upstreams:
  pypi:Ruamel.YAML: {git: {url: ../yaml, tag: "v${version}", paths: src}}
  maven:ai.rapids:cudf: {install: [cd java, mvn install]}
examples:
  job:
    test: x
    hold:
      - {name: "pypi:NumPy", at: 1.10, signature: "v2:abc", reason: too new}
      - {name: "conda:libsqlite", at: 3.49.1=hee588c1_1}
      - {name: "git:CCCL", at: 0123456}
      - {name: "git:rmm", at: 12e4567}
      - {name: "git:fmt", at: release/1.10}
`)
	spec, err := cells(t, f, Selection{})[0].Spec()
	if err != nil {
		t.Fatal(err)
	}
	holds := []Pair{
		{"pypi:numpy", "1.10"}, {"conda:libsqlite", "3.49.1=hee588c1_1"},
		{"git:CCCL", "0123456"}, {"git:rmm", "12e4567"}, {"git:fmt", "release/1.10"}, // YAML takes the hashes for numbers
	}
	if diff := cmp.Diff(holds, spec.Holds); diff != "" {
		t.Error(diff)
	}
	for name, want := range map[string]*Upstream{
		"pypi:ruamel-yaml":     {Git: &Git{URL: "../yaml", Tag: "v${version}", Paths: []string{"src"}}},
		"maven:ai.rapids:cudf": {Install: "cd java\nmvn install"},
		"pypi:numpy":           nil,
	} {
		if diff := cmp.Diff(want, f.Upstream(name)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestMistakesInHoldsAndUpstreams(t *testing.T) {
	_, err := Parse("m.yaml", []byte(`version: 1
upstreams:
  numpy: {git: u}
  pypi:a_b: {git: {tag: "v${version}"}}
  pypi:A-B:
examples:
  job:
    test: x
    hold:
      - {name: "pypi:numpy", at: "<2"}
      - {name: "pypi:NumPy", at: latest}
      - {name: "maven:netty", at: 4}
      - {name: "deb:libc6"}
      - {name: "deb:libc6", version: 2}
      - pypi:numpy=1
`))
	want := "m.yaml:3:3: " + noPackage("numpy") + `
m.yaml:4:19: 'git' needs a 'url'
m.yaml:5:3: the package pypi:a-b is given twice; the first is on line 4
m.yaml:5:3: the upstream pypi:A-B says nothing; give it 'git', 'install' or both
m.yaml:10:34: "<2" is not one exact version of pypi:numpy
m.yaml:11:16: the package pypi:numpy is given twice; the first is on line 10
m.yaml:11:34: pypi:numpy takes one exact version, not 'latest'
m.yaml:12:16: "maven:netty" is not maven:GROUP:ARTIFACT
m.yaml:13:9: a hold needs 'name' and 'at', as in {name: "pypi:numpy", at: 1.26.4}
m.yaml:14:29: unknown key "version"; choose from at, name, reason, signature, since, value
m.yaml:15:9: expected a mapping of keys to values, found "pypi:numpy=1"`
	if diff := cmp.Diff(strings.ReplaceAll(want, "'", "`"), fmt.Sprint(err)); diff != "" {
		t.Error(diff)
	}
}

func TestPackagesOnACommandLine(t *testing.T) {
	f := parse(t, `
axes: {jdk: [17], image: ["debian:12"], flags: ["-a,x:y=z"]}
examples: {job: {test: x}}`)
	for text, want := range map[string]string{
		"pypi:NumPy=1.26.4,jdk=17":                 "[{jdk 17}] [{pypi:numpy 1.26.4}]",
		"jdk=17, pypi:numpy == 1!2.0":              "[{jdk 17}] [{pypi:numpy 1!2.0}]",
		"conda:libsqlite=3.49.1=hee588c1_1":        "[] [{conda:libsqlite 3.49.1=hee588c1_1}]",
		"maven:io.netty:netty-buffer=4.1.94.Final": "[] [{maven:io.netty:netty-buffer 4.1.94.Final}]",
		"deb:libstdc++6=2:2.36-9~deb12u1":          "[] [{deb:libstdc++6 2:2.36-9~deb12u1}]",
		"image=debian:12,maven:3.9":                "[{image debian:12} {image maven:3.9}] []",
		"flags=-a,x:y=z":                           "[{flags -a,x:y=z}] []",
		"git:CCCL=release/3.0,git:rmm=12e4567":     "[] [{git:CCCL release/3.0} {git:rmm 12e4567}]",

		"git:cccl":           "git:cccl needs a commit, a tag or a branch, as in git:cccl=main",
		"git:cccl>=v2":       `git:cccl takes one commit, tag or branch, not the range ">=v2"`,
		"git:cccl=v1,v2":     `git:cccl takes one commit, tag or branch, not "v1,v2"`,
		"git:cccl=latest":    "git:cccl takes one commit, tag or branch, not `latest`",
		"git:cccl=v1..v2":    `"v1..v2" is not a commit, a tag or a branch of git:cccl`,
		"git:cccl=--all":     `"--all" is not a commit, a tag or a branch of git:cccl`,
		"git:NVIDIA/cccl=v1": `"git:NVIDIA/cccl" is not git:NAME`,

		"pypi:numpy>=2":             `pypi:numpy takes one exact version, not the range ">=2"`,
		"pypi:numpy=<2":             `pypi:numpy takes one exact version, not the range "<2"`,
		"pypi:numpy~=2.0":           `pypi:numpy takes one exact version, not the range "~=2.0"`,
		"pypi:numpy=2.*":            `"2.*" is not one exact version of pypi:numpy`,
		"maven:g:a=[1,2)":           `"[1" is not one exact version of maven:g:a`,
		"pypi:numpy=1,2":            `pypi:numpy takes one exact version, not "1,2"`,
		"pypi:numpy=1,pypi:NumPy=2": "pypi:numpy is given twice; it takes one exact version",
		"jdk=17,pypi:numpy":         "pypi:numpy needs a version, as in pypi:numpy=1.2.3",
		"maven:netty=4":             `"maven:netty" is not maven:GROUP:ARTIFACT`,
		"jdk=17,npm:left-pad=1":     noPackage("npm:left-pad"),
	} {
		list, err := f.ParseAssignments(text)
		got := fmt.Sprint(SplitPackages(list))
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	if _, err := f.ParseRule("pypi:numpy=1"); err == nil || !strings.Contains(err.Error(), "--set holds a package") {
		t.Errorf("a rule on a package gives %v", err)
	}
}
