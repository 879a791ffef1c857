package scaffold

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The names that test files have by custom.
var (
	jvmTest    = regexp.MustCompile(`((^|/)src/(test[^/]*|it|[^/]+Test)|^([^/]+/)?tests?)/.*\.(java|scala|kt|groovy)$`)
	pythonTest = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test|tests)\.py$|(^|/)tests?/(.*/)?test[A-Z][^/]*\.py$`)
	nativeTest = regexp.MustCompile(`(?i)((^|/)(tests?/.*|tests?_[^/]*)|_(unit)?tests?)\.(c|cc|cpp|cxx|cu)$`)
)

var testKinds = []struct {
	noun string
	file *regexp.Regexp
}{
	{"JVM test file", jvmTest},
	{"Python test file", pythonTest},
	{"C, C++ or CUDA test file", nativeTest},
	{"Go test file", regexp.MustCompile(`_test\.go$`)},
	{"Rust test file", regexp.MustCompile(`(^|/)tests/.*\.rs$`)},
	{"JavaScript or TypeScript test file", regexp.MustCompile(`\.(test|spec)\.[cm]?[jt]sx?$`)},
	{"R test file", regexp.MustCompile(`(^|/)testthat/test.*\.[rR]$`)},
	{"notebook", regexp.MustCompile(`\.ipynb$`)},
}

// testsThatNoneRuns returns a line for each kind of test file that the examples leave out.
func testsThatNoneRuns(files []string, examples []*Example) (lines []string) {
	for _, kind := range testKinds {
		var left []string
		for _, file := range files {
			isRun := func(e *Example) bool { return e.runsFile(file) }
			isHelper := strings.Contains(file, "src/testFixtures/")
			if kind.file.MatchString(file) && !isHelper && !slices.ContainsFunc(examples, isRun) {
				left = append(left, file)
			}
		}
		if len(left) == 1 {
			lines = append(lines, fmt.Sprintf("the %s %s", kind.noun, left[0]))
		} else if len(left) > 1 {
			lines = append(lines, fmt.Sprintf("%d %ss in %s", len(left), kind.noun, strings.Join(fewFolders(left), ", ")))
		}
	}
	return lines
}

// fewFolders returns folders that together hold the files: as deep as they can be, and still few enough to read.
func fewFolders(files []string) []string {
	const few = 4
	for depth := 4; ; depth-- {
		folders := map[string]bool{}
		for _, file := range files {
			parts := strings.Split(path.Dir(file), "/")
			folders[strings.Join(parts[:min(depth, len(parts))], "/")+"/"] = true
		}
		if len(folders) <= few || depth == 1 {
			// In order, a folder is followed by those inside it.
			var outermost []string
			for _, folder := range slices.Sorted(maps.Keys(folders)) {
				if len(outermost) == 0 || !strings.HasPrefix(folder, outermost[len(outermost)-1]) {
					outermost = append(outermost, folder)
				}
			}
			return outermost
		}
	}
}

// addUsualGaps records what follows from the example's own keys, whatever its build file.
func (e *Example) addUsualGaps() {
	if e.Test == "" {
		e.GPU = false
		e.doesNotTest("anything but the build: %s runs no tests that init could find, so a cell passes when it builds; add a `test`", e.From)
	}
	if e.GPU {
		e.doesNotTest("anything but the build, on a machine with no GPU: its cells then end as `built`, which --strict makes an error")
	}
	if e.Test != "" && len(e.Reports) == 0 {
		e.doesNotTest("that any test ran: the command's exit code is all there is, until `reports` names its JUnit XML")
	}
}
