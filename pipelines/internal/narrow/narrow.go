// Package narrow makes a test script run only some of its tests, with no change to the script.
//
// Nothing says which runners a script uses, so every runner is prepared, each through what it reads unasked: a
// variable, a script in front of it, or a build file in the step's own copy of the project. A runner has a Go file,
// which turns names into its filter, and a folder in scripts/, whose prepare.sh puts the filter in place.
//
// Every runner keeps to these rules:
//
//   - A test too many is harmless, and one too few is not. A name that a filter cannot express widens to its
//     class, and then to all tests.
//   - A runner that has none of the tests succeeds, since a later command may have them.
//   - The user's own filters keep their effect. Where they cannot be combined with ours, theirs win.
//   - Names reach a shell only as data in files.
package narrow

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// folder holds all files of this package in a step.
const folder = "narrow"

// Program is the one of Files that sh runs. Its arguments are the top folder of the project's copy, and a command.
const Program = folder + "/start.sh"

// maxVariable is well below the 128 KiB that Linux allows one variable or argument.
const maxVariable = 64 << 10

//go:embed scripts
var scripts embed.FS

// A runner's filter returns the files that its scripts read, or nil if it must run all tests.
var runners = []struct {
	name   string // of its folder in scripts/
	filter func(tests []string) map[string]string
}{
	{"pytest", pytestFilter},
	{"maven", mavenFilter},
	{"gradle", gradleFilter},
	{"sbt", sbtFilter},
	{"gtest", gtestFilter},
	{"ctest", ctestFilter},
}

// Files returns what a step needs to run only these tests, by path. It returns nil if all tests must run.
// Tests are named as a record.Failure or record.TestID names them.
func Files(tests []string) map[string]string {
	names := make([]string, len(tests))
	for i, test := range tests {
		names[i] = strings.TrimSpace(oneLine.Replace(test))
	}
	if len(names) == 0 || slices.Contains(names, "") {
		return nil
	}
	files := map[string]string{}
	addScripts(files, "start.sh")
	addScripts(files, "stand-in.sh")
	if list := lines(names); len(list) <= maxVariable {
		files[path.Join(folder, "tests")] = list
	}
	for _, runner := range runners {
		filter := runner.filter(names)
		if filter == nil {
			continue
		}
		addScripts(files, runner.name)
		for name, text := range filter {
			files[path.Join(folder, runner.name, name)] = text
		}
	}
	return files
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ", "\x00", " ")

// addScripts adds a file or a folder of scripts/.
func addScripts(files map[string]string, top string) {
	// Embedded files can always be read, and a folder gives no text.
	_ = fs.WalkDir(scripts, path.Join("scripts", top), func(name string, _ fs.DirEntry, _ error) error {
		if text, err := scripts.ReadFile(name); err == nil {
			files[folder+strings.TrimPrefix(name, "scripts")] = string(text)
		}
		return nil
	})
}

// lines returns the text of a file with each of the items once, one a line.
func lines(items []string) string {
	var text strings.Builder
	for _, item := range unique(items) {
		text.WriteString(item + "\n")
	}
	return text.String()
}

func unique(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

// varying matches the parts of a name that may be different in the next probe: what record.TestID left out, a
// masked secret, and a version.
var varying = regexp.MustCompile(`…|\*\*\*|\d+(?:\.\d+)+(?:-?(?i:snapshot|rc\d+))?`)

// anyRun returns a regular expression for a text in any run. Python, grep -E and Go read it alike.
func anyRun(text string) string {
	var expr strings.Builder
	marks := varying.FindAllString(text, -1)
	for i, stable := range varying.Split(text, -1) {
		expr.WriteString(strings.ReplaceAll(regexp.QuoteMeta(stable), " ", " +"))
		switch {
		case i == len(marks):
		case marks[i] == "***":
			expr.WriteString(".*")
		default:
			expr.WriteString(".*[0-9/@].*") // a number, a path or an address
		}
	}
	return expr.String()
}
