package scaffold

import (
	"io/fs"
	"path"
	"regexp"
)

// testOption is a switch for the project's ordinary tests, and not for some costly kind of them.
var testOption = regexp.MustCompile(`(?i)\boption\s*\(\s*((?:[a-z0-9]+_)?(?:(?:BUILD|ENABLE|WITH)_)?(?:UNIT_?)?TEST(?:S|ING)?)\s`)

func readCMake(e *Example, dir fs.FS, top string) error {
	top = cmakeComment.ReplaceAllString(top, "")
	if e.Dir != "." && !has(`(?i)\b(project|cmake_minimum_required)\s*\(`, top) {
		return errNoProject // only another one's add_subdirectory can use it
	}
	all := cmakeText(dir)
	e.Name = find(`(?i)\bproject\s*\(\s*"?([^\s)"]+)`, top)
	e.includes = func(file string) bool { return path.Base(file) == "CMakeLists.txt" }
	e.runs = func(file string) bool { return nativeTest.MatchString(file) }
	addCMakeToolchain(e, dir, top)
	if !e.GPU && len(matching(`\.cu$`, listFiles(dir))) > 0 {
		e.doesNotTest("the CUDA code, which the build does not require; add a `cuda` axis, cuda-nvcc, the option that switches it on, and `gpu: 1`")
	}
	configure := "cmake -S . -B faultline-build -DCMAKE_BUILD_TYPE=Debug" // which keeps assert
	if has(`(?i)\b(enable_testing|add_test|\w+_discover_tests)\s*\(|\binclude\s*\(\s*CTest\s*\)`, all) {
		for _, m := range testOption.FindAllStringSubmatch(top, -1) {
			configure += " -D" + m[1] + "=ON"
		}
		e.Test = "ctest --test-dir faultline-build --output-on-failure --no-tests=error --output-junit ctest.xml"
		e.Reports = []string{"faultline-build/ctest.xml"}
	}
	e.Build = configure + "\n" + `cmake --build faultline-build --parallel "$(getconf _NPROCESSORS_ONLN)"`
	return nil
}
