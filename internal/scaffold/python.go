package scaffold

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"faultline/internal/version"
)

var pythons = []string{"3.7", "3.8", "3.9", "3.10", "3.11", "3.12", "3.13", "3.14"}

// usualPython is the one for which most packages, old and new, have wheels.
const usualPython = "3.12"

// The environment is outside the project, where pytest does not look for tests, and goes with the cell.
const (
	activateVenv = `. "$FAULTLINE_PRIVATE/venv/bin/activate"`
	createVenv   = `python -m venv "$FAULTLINE_PRIVATE/venv"` + "\n" + activateVenv
)

// pythonNeeds is what a Python project says that its tests need, whatever installs it.
type pythonNeeds struct {
	python       string   // a constraint, such as ">=3.10,<4"
	tested       []string // the versions of Python that the project says it supports
	requirements []string // such as "pyspark==3.5.1"
	locked       map[string]string
	newTools     bool // whether they are installed with a pip or a Poetry that needs Python 3.9
}

// gpuPackage matches the Python and conda packages that do nothing without a GPU.
const gpuPackage = `^(cudf|cuml|cugraph|cuvs|cupy|rmm|pylibcudf|dask-cuda|dask-cudf|pycuda|numba-cuda|tensorrt|rapids|pytorch-cuda|pytorch-gpu|tensorflow-gpu|onnxruntime-gpu)(-cu(da)?\d+x?)?$`

var nameSeparators = regexp.MustCompile(`[-_.]+`)

// packageName returns the name in a requirement, as an index spells it.
func packageName(requirement string) string {
	return nameSeparators.ReplaceAllString(strings.ToLower(find(`^\s*([A-Za-z0-9][\w.-]*)`, requirement)), "-")
}

func (n pythonNeeds) names() (names []string) {
	for _, requirement := range n.requirements {
		names = append(names, packageName(requirement))
	}
	return names
}

func (n pythonNeeds) has(name string) bool { return slices.Contains(n.names(), name) }

// spark returns the version of PySpark that the project will get, near enough to choose a JDK, or "" for none.
func (n pythonNeeds) spark() string {
	if n.locked["pyspark"] != "" {
		return n.locked["pyspark"]
	}
	for _, requirement := range n.requirements {
		if packageName(requirement) != "pyspark" {
			continue
		}
		constraint := find(`^[\w.-]+(?:\[.*\])?\s*\(?([^;)]*)`, requirement)
		if exact := find(`^(?:===?|~=|=)\s*(\d+\.\d+)`, constraint); exact != "" {
			return exact
		}
		for _, series := range []string{"4.0", "3.5", "3.4", "3.3", "3.2", "3.1", "3.0", "2.4"} {
			if allows(constraint, series+".0") || allows(constraint, series+lastPatch) {
				return series
			}
		}
	}
	if n.has("pyspark") || n.has("delta-spark") {
		return "4.0"
	}
	return ""
}

// lastPatch ends a version that stands for the newest of its series, which is the one that conda installs.
const lastPatch = ".99"

// allows reports whether a constraint takes a version. One that cannot be read takes all.
func allows(constraint, name string) bool {
	parsed, err := semver.PyPI.ParseConstraint(constraint)
	if err != nil || strings.TrimSpace(constraint) == "" {
		return true
	}
	return parsed.Match(name)
}

// newestPythonFor returns the last Python that a version of PySpark works on.
func newestPythonFor(spark string) string {
	for _, limit := range []pair{{"3.0", "3.7"}, {"3.3", "3.9"}, {"3.4", "3.10"}, {"4.0", "3.11"}, {"4.1", "3.13"}} {
		if version.Compare(spark, limit.Name) < 0 {
			return limit.Text
		}
	}
	return pythons[len(pythons)-1]
}

// addTo gives the example its axes, and the tools that its packages need beside Python.
func (n pythonNeeds) addTo(e *Example, dir fs.FS) {
	e.Conda = slices.Insert(e.Conda, 0, "python=${python}")
	e.Axes = append(e.Axes, n.pythonAxis(dir))
	if spark := n.spark(); spark != "" {
		jvm{spark: spark, submitsSpark: true}.addTo(e, dir)
	}
	n.checkPackages(e)
}

// checkPackages notices the requirements that need a GPU, and those that come from git.
func (n pythonNeeds) checkPackages(e *Example) {
	e.GPU = len(matching(gpuPackage, n.names())) > 0
	for _, requirement := range n.requirements {
		url := find(`\bgit\+([^\s#;]+)`, requirement)
		if url == "" {
			continue
		}
		e.Conda = appendNew(e.Conda, "git")
		if n.locked != nil {
			continue
		}
		revision := find(`://[^/]*/[^@]*@(.+)$`, url)
		e.checkRevision(strings.TrimSuffix(url, "@"+revision), revision)
	}
}

func (n pythonNeeds) pythonAxis(dir fs.FS) axis {
	if exact := find(`^==\s*(3\.\d+\.\d+)$`, n.python); exact != "" {
		return neighbourAxis("python", []string{exact}, 0)
	}
	fit := slices.DeleteFunc(slices.Clone(pythons), func(python string) bool { return !allows(n.python, python+lastPatch) })
	if len(fit) == 0 {
		fit = []string{version.Series(find(`(\d\.\d+)`, n.python+" "+usualPython), 2)}
	}
	if spark := n.spark(); spark != "" {
		fit = preferring(fit, func(python string) bool { return version.Compare(python, newestPythonFor(spark)) <= 0 })
	}
	if n.newTools {
		fit = preferring(fit, func(python string) bool { return version.Compare(python, "3.9") >= 0 })
	}
	declared := find(`(?m)^(?:python[ -]+|cpython[-@])?(3\.\d+)`, readText(dir, ".python-version", "runtime.txt", ".tool-versions"))
	fit = preferring(fit, func(python string) bool {
		return len(n.tested) == 0 || python == declared || slices.Contains(n.tested, python)
	})
	own := slices.Index(fit, declared)
	if own < 0 {
		own = 0
		for i, python := range fit {
			if version.Compare(python, usualPython) <= 0 {
				own = i
			}
		}
	}
	return neighbourAxis("python", fit, own)
}

// preferring returns the items that are wanted, or all if none is.
func preferring(items []string, wanted func(string) bool) []string {
	if !slices.ContainsFunc(items, wanted) {
		return items
	}
	return slices.DeleteFunc(items, func(item string) bool { return !wanted(item) })
}

// documentedImports returns the packages that the sources import and that the README tells its reader to install.
// An import alone is no evidence of a package's name, and a wrong guess would install a stranger's code.
func documentedImports(dir fs.FS, sources string) (packages []string) {
	var imported []string
	for _, module := range findAll(`(?m)^\s*(?:import|from) +(\w+)`, sources) {
		imported = appendNew(imported, packageName(module))
	}
	for _, line := range findAll("\\bpip3? install ([^#`\n]*)", readText(dir, "README.md", "README.rst")) {
		for word := range strings.FieldsSeq(line) {
			if name := packageName(word); name != "pyspark" && slices.Contains(imported, name) {
				packages = appendNew(packages, name)
			}
		}
	}
	return packages
}
