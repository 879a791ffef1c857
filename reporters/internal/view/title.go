package view

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/version"
	"faultline/reporters/internal/text"
)

// symptoms say what a failure of each kind does to an example or a test.
var symptoms = map[record.Kind]string{
	record.JVMCrash:             "crashes the JVM",
	record.JNILink:              "cannot load native code",
	record.MissingClass:         "misses a class",
	record.CompilerCrash:        "crashes the compiler",
	record.CompileError:         "does not compile",
	record.DependencyResolution: "cannot get a dependency",
	record.CUDARuntime:          "hits a CUDA error",
	record.OutOfMemory:          "runs out of memory",
	record.Timeout:              "times out",
	record.NoTests:              "runs no tests",
}

// folders matches those of an absolute path, which are the runner's and would fill a title.
var folders = regexp.MustCompile(`(^|[\s('"])/(?:[^\s/]+/)+`)

// IssueTitle says what is wrong, as a maintainer would, with the error to search for at the end:
//
//	numpy 2.0.0 breaks test_sum in etl: ValueError: numpy.dtype size changed
//	jni-udf crashes the JVM: SIGSEGV (0xb)
//
// The answers are the cause's finished bisects, and explainAll says whether they are about all of its cells.
func IssueTitle(c Cause, answers []Answer, explainAll bool) string {
	var blamed []string
	for _, a := range answers {
		if name := Blamed(a.Bisect); name != "" && !slices.Contains(blamed, name) {
			blamed = append(blamed, name)
		}
	}
	victim := c.victim()
	start := victim + " " + cmp.Or(symptoms[c.Failure.Kind], "fails")
	if len(blamed) > 0 && !explainAll {
		victim = "some cells of " + victim
	}
	if len(blamed) > 0 {
		start = strings.Join(blamed, " or ") + " breaks " + victim
	}
	return strings.TrimSuffix(start+": "+folders.ReplaceAllString(c.Failure.Cause, "$1"), ": ")
}

// victim names what fails: "etl", "test_sum in etl", "etl and 2 other examples".
func (c Cause) victim() string {
	const maxTestName = 50
	var examples []string
	for _, cell := range c.Cells {
		if !slices.Contains(examples, cell.Example) {
			examples = append(examples, cell.Example)
		}
	}
	where := andOthers(examples)
	// Several causes of one example may have the same culprit, or the same message.
	if tests := c.Tests(); len(tests) == 1 {
		parts := strings.Split(tests[0].Test, "::")
		return text.Clip(parts[len(parts)-1], maxTestName) + " in " + where
	}
	return where
}

func andOthers(examples []string) string {
	if len(examples) > 2 {
		return examples[0] + " and " + Count(len(examples)-1, "other example")
	}
	return strings.Join(examples, " and ")
}

// Blamed names what a bisect has found guilty, or is "": "numpy 2.0.0", "JDK 17 with lib 2.0", "commit 83ff6f175".
func Blamed(b *record.Bisect) string {
	if b.Outcome != record.Found {
		return ""
	}
	var names []string
	for _, c := range b.Culprits {
		names = append(names, CulpritName(c))
	}
	return strings.Join(names, " with ")
}

// CulpritName names the bad side of one change.
func CulpritName(c record.Culprit) string {
	switch {
	case c.Kind == record.ProjectChange:
		return "commit " + Short(c.FirstBad)
	case c.Kind == record.ImageChange:
		return "a new " + c.Axis
	case record.IsPackage(c.Axis):
		return PlainName(c.Axis) + " " + Short(c.FirstBad)
	case version.Is(c.FirstBad) || record.IsHash(c.FirstBad):
		return title(c.Axis) + " " + Short(c.FirstBad)
	}
	return fmt.Sprintf("%s=%s", c.Axis, c.FirstBad)
}

// PlainName returns an axis, or what a package's own users call it: numpy for pypi:numpy, cudf for maven:ai.rapids:cudf.
func PlainName(name string) string { return name[strings.LastIndex(name, ":")+1:] }
