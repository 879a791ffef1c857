package archives_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

// cmakeHead follows the newest policies of the CMake at hand, so that FetchContent has no sub-build where it needs none.
const cmakeHead = `cmake_minimum_required(VERSION ${CMAKE_VERSION})
include(FetchContent)
`

// cell returns a matrix file whose only step is the script.
func cell(script string) string {
	return "version: 1\nexamples:\n  a:\n    test: |\n      " + strings.ReplaceAll(strings.TrimSpace(script), "\n", "\n      ") + "\n"
}

func TestCMake(t *testing.T) {
	t.Parallel()
	testenv.NeedProgram(t, "host", "cmake")
	f := newForge(t)
	p := f.project(t, map[string]string{
		"CMakeLists.txt": cmakeHead + `
FetchContent_Declare(early URL FORGE/org/early/archive/refs/heads/release/next.zip)
FetchContent_MakeAvailable(early)
project(app NONE)
set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/modules)
include(FetchContent)
FetchContent_Declare(Pinned
  URL WITH_TOKEN/private/pinned/archive/COMMIT1.tar.gz FORGE/mirror/pinned.tar.gz
  URL_HASH SHA256=` + f.checksum(t, "pinned", f.commits[1]) + `
  PATCH_COMMAND sh -c "printf p >>number")
FetchContent_Declare(unused URL FORGE/org/unused/archive/COMMIT1.zip)
FetchContent_MakeAvailable(Pinned)
include(ExternalProject)
ExternalProject_Add(late URL FORGE/private/late/-/archive/v1.1/late-v1.1.tar.gz HTTP_HEADER "Private-Token: TOKEN"
  CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND "")
ExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner BINARY_DIR inner BUILD_COMMAND "" INSTALL_COMMAND "")
if(NOT MINE STREQUAL "toolchain;before")
  message(FATAL_ERROR "the project's own files have set ${MINE}")
endif()
`,
		"inner/CMakeLists.txt": `cmake_minimum_required(VERSION ${CMAKE_VERSION})
set(CMAKE_MODULE_PATH modules)
project(inner NONE)
include(FetchContent)
FetchContent_Declare(nested URL FORGE/org/nested/archive/main.tar.gz)
FetchContent_MakeAvailable(nested)
`,
		"toolchain.cmake": `set(MINE toolchain ${BEFORE})`,
		"before.cmake":    `set(BEFORE before)`,
		"matrix.yaml": cell(`
cmake -S . -B 'the build' -DCMAKE_TOOLCHAIN_FILE="$PWD/toolchain.cmake" -DCMAKE_PROJECT_INCLUDE_BEFORE="$PWD/before.cmake"
cmake -E touch CMakeLists.txt
cmake --build 'the build'
echo got: $(cd 'the build' && cat _deps/early-src/number _deps/pinned-src/number late-prefix/src/late/number inner/_deps/nested-src/number)
rm -r 'the build'
` + expectNoToken),
	})
	free := p.Run()
	f.expect(t, free, "21p12", "early@release/next=2 pinned@=1 late@v1.1=1 nested@main=2")
	if got := free.Packages("git:pinned")[0].Repository(); got != f.URL+"/private/pinned" {
		t.Errorf("the repository is %s", got)
	}
	held := p.Run(require(f.commits[0], "early", "pinned", "late", "nested")...)
	f.expect(t, held, "00p00", "early@release/next=0 pinned@=0 late@v1.1=0 nested@main=0")
}

// TestAHoldDoesNotStayInABuildFolder also has make do the download, and a folder in the place of a server.
func TestAHoldDoesNotStayInABuildFolder(t *testing.T) {
	t.Parallel()
	testenv.NeedProgram(t, "host", "cmake")
	f := newForge(t)
	kept := t.TempDir()
	library := filepath.Join(kept, "a forge", "lib")
	f.repo.Git("clone", "--quiet", "--bare", ".", library+".git")
	if err := os.MkdirAll(library+"/archive", 0o777); err != nil {
		t.Fatal(err)
	}
	f.repo.Git("archive", "--prefix=lib/", "--output="+library+"/archive/main.zip", "main")
	resolvedtest.Write(t, kept, map[string]string{"CMakeLists.txt": cmakeHead + `
project(app NONE)
include(ExternalProject)
ExternalProject_Add(lib URL "file://` + library + `/archive/main.zip" CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND "")
`})
	p := f.project(t, map[string]string{"matrix.yaml": cell(`
mkdir -p "$KEPT/build" && cd "$KEPT/build"
cmake -G 'Unix Makefiles' ..
make
echo got: $(cat lib-prefix/src/lib/number) $(grep -c CMakeFiles/faultline CMakeCache.txt)`)})
	p.Environ = []string{"KEPT=" + kept}

	earlier := record.Hold{Name: "git:lib", Version: f.commits[1], Mode: record.Prefer, Asked: "main", From: "file://" + library}
	f.expect(t, p.Run(earlier), "1 2", "lib@main=1")
	f.expect(t, p.Run(), "2 0", "lib@main=2")
}

func TestARefusalIsNoOutage(t *testing.T) {
	t.Parallel()
	const url = "WITH_TOKEN/private/lib/archive/main.zip"
	for tool, script := range map[string]string{"cmake": "cmake -B build", "curl": "curl -sO " + url, "wget": "wget -q " + url} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			testenv.NeedProgram(t, "host", tool)
			f := newForge(t)
			p := f.project(t, map[string]string{
				"CMakeLists.txt": cmakeHead + "FetchContent_Declare(lib URL " + url + ")\nFetchContent_MakeAvailable(lib)\nproject(app NONE)\n",
				"fetch.sh":       script,
				"matrix.yaml":    cell("sh fetch.sh >hidden 2>&1 || test -e main.zip || grep -rq TOKEN hidden \"$FAULTLINE_SEEN\" || echo nothing is left"),
			})
			holds := require(strings.Repeat("a", 40), "lib")
			result := p.Run(holds...)
			if refusal := resolved.FindRefusal(result.Text, holds); refusal == nil || len(refusal.Names(holds)) != 1 {
				t.Errorf("want a refusal that names lib:\n%s", result.Text)
			}
			if result.Status == record.Passed || !strings.Contains(result.Text, "nothing is left") {
				t.Errorf("want a failure, with no archive and no token:\n%s", result.Text)
			}
			f.isDown.Store(true)
			result = p.Run(holds...)
			if resolved.FindRefusal(result.Text, holds) != nil || !strings.Contains(result.Text, "The requested URL returned error: 503") {
				t.Errorf("want an outage:\n%s", result.Text)
			}
		})
	}
}
