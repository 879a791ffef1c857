package scaffold

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"gopkg.in/ini.v1"

	"faultline/internal/shell"
)

const pytestReport = "faultline-pytest.xml"

// pytestSettings are those that say which files are tests.
type pytestSettings struct {
	paths, patterns []string
}

// readPytestSettings looks where pytest does, and in the same order.
func readPytestSettings(dir fs.FS) pytestSettings {
	if exists(dir, "pytest.ini") {
		return pytestSettingsIn(readINI(dir, "pytest.ini").Section("pytest"))
	}
	var pyproject struct {
		Tool struct{ Pytest map[string]any }
	}
	_ = toml.Unmarshal([]byte(readText(dir, "pyproject.toml")), &pyproject) // its own reader reports a mistake
	if table := pyproject.Tool.Pytest; table != nil {
		if older, ok := table["ini_options"].(map[string]any); ok {
			table = older
		}
		return pytestSettings{words(table["testpaths"]), words(table["python_files"])}
	}
	if tox := readINI(dir, "tox.ini"); tox.HasSection("pytest") {
		return pytestSettingsIn(tox.Section("pytest"))
	}
	return pytestSettingsIn(readINI(dir, "setup.cfg").Section("tool:pytest"))
}

func pytestSettingsIn(section *ini.Section) pytestSettings {
	return pytestSettings{strings.Fields(section.Key("testpaths").Value()), strings.Fields(section.Key("python_files").Value())}
}

// readINI reads a file as Python's configparser does. One that cannot be read is empty.
func readINI(dir fs.FS, name string) *ini.File {
	options := ini.LoadOptions{AllowPythonMultilineValues: true, IgnoreInlineComment: true, SkipUnrecognizableLines: true}
	file, err := ini.LoadSources(options, []byte(readText(dir, name)))
	if err != nil {
		return ini.Empty()
	}
	return file
}

// words reads a TOML value that is a list of strings, or one string with spaces.
func words(value any) (all []string) {
	if text, ok := value.(string); ok {
		return strings.Fields(text)
	}
	list, _ := value.([]any)
	for _, item := range list {
		if text, ok := item.(string); ok {
			all = append(all, text)
		}
	}
	return all
}

var (
	pytestPatterns = []string{"test_*.py", "*_test.py"}
	// asideFolder matches the paths whose tests seldom run with what the project's own tests install.
	asideFolder = regexp.MustCompile(`^(docs?|examples?|samples?|benchmarks?|asv_bench|scripts|tools|ci|notebooks)/`)
	// pythonProjectFile marks a folder below as a project with needs of its own.
	pythonProjectFile = regexp.MustCompile(`/(pyproject\.toml|setup\.py|requirements\.txt|environment\.ya?ml|pom\.xml)$`)
)

// addPytest gives the example its test, if the folder has test files. pytest also runs those written for unittest.
// Enter is the script's first line, and members are the folders of the projects that are installed along with this one.
func addPytest(e *Example, dir fs.FS, enter string, members []string) {
	files := listFiles(dir)
	settings := readPytestSettings(dir)
	command := []string{"python", "-m", "pytest", "--junitxml=" + pytestReport}
	if len(settings.patterns) == 0 {
		settings.patterns = pytestPatterns
		// unittest and Django find more by their names than pytest does.
		if len(settings.collected(files)) == 0 {
			settings.patterns = []string{"tests.py", "test[A-Z]*.py"}
			command = append(command, "-o", "python_files="+strings.Join(settings.patterns, " "))
		}
	}
	tests := settings.collected(files)
	if len(settings.paths) == 0 {
		// Folders are left out, not named, so that a test which is added later runs wherever it is.
		for _, folder := range foreignTestFolders(tests, files, members) {
			command = append(command, "--ignore="+folder)
			tests = slices.DeleteFunc(tests, func(test string) bool { return within(test, folder) })
		}
	}
	if len(tests) == 0 {
		return
	}
	e.Test = enter + "\n" + shell.Join(command...)
	e.Reports = []string{pytestReport}
	e.runs = func(file string) bool { return slices.Contains(tests, file) }
	listSwitchesLeftOff(e, pytestSwitches(dir, files))
	sources := readText(dir, tests...)
	if has(`(?m)^(import|from) +(cudf|cuml|cugraph|cupy|rmm|pycuda|tensorrt)\b`, sources+"\n"+readText(dir, matching(`^(tests?/)?conftest\.py$`, files)...)) {
		e.GPU = true
	}
	if !e.GPU && has(`cuda\.is_available|list_physical_devices|mark\.(gpu|cuda)\b|importorskip\(["'](cupy|cudf)`, sources) {
		e.doesNotTest("the tests that skip themselves without a GPU; add `gpu: 1` to give them one")
	}
	if exists(dir, "manage.py") {
		e.note("Django's tests need pytest-django and DJANGO_SETTINGS_MODULE; add them if the project does not")
	}
}

// collected returns the files that pytest takes for tests.
func (s pytestSettings) collected(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		isNamed := slices.ContainsFunc(s.patterns, func(pattern string) bool { return doublestar.MatchUnvalidated("**/"+pattern, file) })
		inPaths := slices.ContainsFunc(s.paths, func(glob string) bool {
			return doublestar.MatchUnvalidated(path.Join(glob, "**"), file)
		})
		return !isNamed || (len(s.paths) > 0 && !inPaths)
	})
}

// foreignTestFolders returns the folders whose tests are not the project's own: those of another project below it,
// and those of its examples and benchmarks.
func foreignTestFolders(tests, files, members []string) (folders []string) {
	var others []string
	for _, file := range files {
		folder := projectFolder(file)
		if pythonProjectFile.MatchString(file) && !has(`^(\.|src|tests?)$`, folder) && !isMember(members, folder) {
			others = append(others, folder)
		}
	}
	slices.Sort(others)
	for _, test := range tests {
		if aside := asideFolder.FindStringSubmatch(test); aside != nil {
			folders = appendNew(folders, aside[1])
		} else if i := slices.IndexFunc(others, func(other string) bool { return within(test, other) }); i >= 0 {
			folders = appendNew(folders, others[i])
		}
	}
	return folders
}

// isMember reports whether a folder matches one of a workspace's globs.
func isMember(members []string, folder string) bool {
	return slices.ContainsFunc(members, func(glob string) bool { return doublestar.MatchUnvalidated(path.Clean(glob), folder) })
}

// pytestSwitches returns the options with which the project's conftest.py files switch more tests on.
func pytestSwitches(dir fs.FS, files []string) (switches []string) {
	text := readText(dir, matching(`(^|/)conftest\.py$`, files)...)
	for _, call := range strings.Split(text, "addoption(")[1:] {
		call, _, _ = strings.Cut(call, "\n\n")
		option := find(`^\s*["'](--[\w-]+)`, call)
		switchesOn := has(`store_true`, call) && has(`(?i)\b(run|enable|include)`, call) && !has(`^--(no|skip|disable)`, option)
		if option != "" && switchesOn {
			switches = appendNew(switches, option)
		}
	}
	return switches
}

func listSwitchesLeftOff(e *Example, switches []string) {
	if len(switches) > 0 {
		e.doesNotTest("the tests that pytest skips without %s", strings.Join(switches, " or "))
	}
}
