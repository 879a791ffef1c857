package pins

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var hashA, hashB = strings.Repeat("a", 40), strings.Repeat("b", 40)

func spell(pins []Pin) (lines []string) {
	for _, p := range pins {
		lines = append(lines, fmt.Sprintf("%s %s %.8s", p.Name, p.Address, p.Revision))
	}
	slices.Sort(lines)
	return lines
}

func TestRead(t *testing.T) {
	for name, c := range map[string]struct {
		tree Tree
		want []string
	}{
		"JSON": {
			Tree{Files: map[string]string{"broken.json": "{", "package.json": `{"repository": "https://h.org/o/own"}`, "versions.json": `{"packages": {
				"CCCL": {"version": "2.7.0", "git_url": "https://h.org/o/cccl.git", "git_tag": "` + hashA + `", "patches": [{"file": "a.diff"}]},
				"fmt": {"version": "11.0", "git_url": "https://me:secret@h.org/o/fmt.git", "git_tag": "v${version}"},
				"cuco": {"url": "https://h.org/o/cuCollections/archive/` + hashB + `.tar.gz", "url_hash": "SHA256=00"},
				"override": {"git_tag": "` + hashA + `"},
				"option": {"git_url": "https://h.org/o/option", "git_tag": "--upload-pack=x"},
				"list": [{"name": "rmm", "repo": "git@h.org:o/rmm.git", "ref": "main", "commit": "` + hashB + `"}]}}`}},
			[]string{
				"CCCL https://h.org/o/cccl.git aaaaaaaa", "cuco https://h.org/o/cuCollections bbbbbbbb", "fmt https://h.org/o/fmt.git v11.0",
				"option https://h.org/o/option ", "override  aaaaaaaa", "rmm git@h.org:o/rmm.git bbbbbbbb",
			},
		},
		"CMake": {
			Tree{Files: map[string]string{"versions.cmake": `set(FMT_VERSION 9.1 CACHE STRING "fmt's (version)")`, "CMakeLists.txt": `
				# FetchContent_Declare(gone GIT_REPOSITORY https://h.org/o/gone GIT_TAG v1)
				#[[ FetchContent_Declare(gone GIT_REPOSITORY https://h.org/o/gone
				    GIT_TAG v1) ]]
				set(base https://h.org/o)
				FetchContent_Declare(fmt GIT_REPOSITORY "${base}/fmt.git" # why
				  GIT_TAG v${FMT_VERSION})
				ExternalProject_Add(zlib URL https://h.org/o/zlib/archive/refs/tags/v1.3.tar.gz)
				ExternalProject_Add(eigen URL https://h.org/o/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz)
				ExternalProject_Add(data URL https://h.org/data.tar.gz)
				CPMAddPackage("gh:o/json@3.1")
				CPMAddPackage(NAME Log GITHUB_REPOSITORY o/spdlog VERSION 1.2)
				if((A) AND B)
				  FetchContent_Declare(either GIT_REPOSITORY /src/either GIT_TAG v1)
				else()
				  FetchContent_Declare(either GIT_REPOSITORY /src/either GIT_TAG v2)
				endif()
				rapids_cpm_find(open ${V} CPM_ARGS GIT_REPOSITORY https://h.org/o/open GIT_TAG v${V})`}},
			[]string{
				"Log https://github.com/o/spdlog v1.2", "eigen https://h.org/o/eigen 3.4.0", "either /src/either ", "fmt https://h.org/o/fmt.git v9.1",
				"json https://github.com/o/json v3.1", "open https://h.org/o/open ", "zlib https://h.org/o/zlib v1.3",
			},
		},
		"a file of pins overrules CMake": {
			Tree{
				Submodules: []Submodule{{"third/cudf", "https://h.org/o/cudf.git", hashB}, {"tests/data", "https://h.org/o/data", hashB}},
				Files: map[string]string{
					"pins/tools.sha": hashA + "\n", "pins/told.sha": hashB, "pins/untold.sha": hashB, "data.tar.sha": hashA,
					"CMakeLists.txt": "FetchContent_Declare(tools GIT_REPOSITORY https://h.org/o/tools GIT_TAG main)\nset(url https://h.org/p/told.git)",
				},
			},
			[]string{"cudf https://h.org/o/cudf.git bbbbbbbb", "told https://h.org/p/told.git bbbbbbbb", "tools https://h.org/o/tools aaaaaaaa", "untold  bbbbbbbb"},
		},
	} {
		if diff := cmp.Diff(c.want, spell(Read(c.tree))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestChoose(t *testing.T) {
	got := Choose([]string{
		"a/cmake/cpm/versions.json", "CMakeLists.txt", "docs/override.json", "testing/x/CMakeLists.txt", "a/b/data.json",
		"package-lock.json", "pins/tools.sha", "src/a.cpp",
	})
	if diff := cmp.Diff([]string{"CMakeLists.txt", "pins/tools.sha", "a/cmake/cpm/versions.json"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAddress(t *testing.T) {
	const key = "h.org/o/lib"
	for text, want := range map[string][2]string{
		"https://H.org/O/lib.git":              {"https://h.org/O/lib.git", key},
		"https://token@h.org/o/lib/?token=x":   {"https://h.org/o/lib", key},
		"https://me:p/a@ss@h.org/o/lib":        {"https://h.org/o/lib", key},
		"scm:git:https://h.org/o/lib.git/core": {"https://h.org/o/lib.git", key},
		"scm:git://h.org/o/lib":                {"git://h.org/o/lib", key},
		"git@h.org:o/lib.git":                  {"git@h.org:o/lib.git", key},
		"me:secret@h.org:o/lib.git":            {"h.org:o/lib.git", key},
		"ssh://git@h.org:2222/o/lib":           {"ssh://git@h.org:2222/o/lib", key},
		"http://127.0.0.1:81/lib":              {"http://127.0.0.1:81/lib", "127.0.0.1:81/lib"},
		"file:///a%20b/x/%2e%2e/lib.git":       {"file:///a%20b/lib.git", "/a b/lib"},
		"/a b/lib/.git":                        {"/a b/lib/.git", "/a b/lib"},
		"ext::sh -c id":                        {},
		"helper::address":                      {},
		"-oProxyCommand=x:y":                   {},
		"../lib":                               {},
		"https://h.org/${name}":                {},
	} {
		if a := ParseAddress(text); a.String() != want[0] || a.Key() != want[1] {
			t.Errorf("%s is %q with the key %q, want %q", text, a, a.Key(), want)
		}
	}
}
