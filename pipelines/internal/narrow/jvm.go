package narrow

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"faultline/internal/record"
)

// A jvmTest is one way to read a name as a class and something in it.
type jvmTest struct {
	class string // with its package or, from a log, without
	rest  string // a method with its parameters, or a sentence; "" for the whole class
}

var (
	// dottedStart is the part of a name that may be a package, a class and a method.
	dottedStart = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(?:\.[\pL_$][\pL\pN_$]*)*`)
	// methodCall is a method, with its parameters as JUnit or TestNG write them.
	methodCall = regexp.MustCompile(`^([a-z_]\w*)(?:[\[({].*)?$`)
	// classLast is how the log of Surefire 2 names a row of JUnit 4.
	classLast = regexp.MustCompile(`^(\w+\[.*\])\(([\w.$]+)\)$`)
	// setUp matches what runners call a failure of the class itself, and the usual names of its set-up methods.
	setUp = regexp.MustCompile(`(?i)^(?:initializationError|executionError|classMethod|` +
		`(?:before|after|set_?up|tear_?down|init|clean_?up)_?(?:all|each|class|method|suite|test)?)$`)
)

// jvmTests returns every way to read the names, since nothing marks where a class ends: in a.Sums.Math.abs works,
// it is a.Sums or a.Sums.Math. A class that does not exist matches no test. It returns nil if a name has no class.
func jvmTests(tests []string) []jvmTest {
	var all []jvmTest
	for _, test := range tests {
		readings := readJVMName(classLast.ReplaceAllString(record.TestID(test), "$2.$1"))
		if len(readings) == 0 {
			return nil
		}
		all = append(all, readings...)
	}
	return all
}

func readJVMName(id string) []jvmTest {
	var capitalized, others []jvmTest
	parts := strings.Split(dottedStart.FindString(id), ".")
	for i, part := range parts {
		class := strings.Join(parts[:i+1], ".")
		rest, hasDot := strings.CutPrefix(id[len(class):], ".")
		if class == "" || !hasDot && rest != "" {
			continue
		}
		if first, _ := utf8.DecodeRuneInString(part); unicode.IsUpper(first) {
			capitalized = append(capitalized, jvmTest{class, rest})
		} else {
			others = append(others, jvmTest{class, rest})
		}
	}
	if len(capitalized) == 0 && len(parts) > 1 {
		return others
	}
	return capitalized
}

// method returns the test's method, or "" if only its whole class is sure to hold the test.
func (t jvmTest) method() string {
	m := methodCall.FindStringSubmatch(t.rest)
	if m == nil || setUp.MatchString(m[1]) || strings.Contains(t.class, "$") {
		return ""
	}
	return m[1]
}

// classes returns the tests' classes, and those that they are nested in, through which JUnit finds them.
func classes(tests []jvmTest) []string {
	var names []string
	for _, t := range tests {
		names = append(names, t.class)
		for i, r := range t.class {
			if r == '$' && i > 0 {
				names = append(names, t.class[:i])
			}
		}
	}
	return unique(names)
}

// maxMethods is how many tests are named one by one. More of them are run by class.
const maxMethods = 100

// byMethod reports whether each test can be asked for by its method.
func byMethod(tests []jvmTest) bool {
	return len(tests) <= maxMethods && !slices.ContainsFunc(tests, func(t jvmTest) bool { return t.method() == "" })
}

var unsafeInClass = regexp.MustCompile(`[^\w.]+`)

// classGlob writes a class with only such characters as any launcher script passes on unchanged, in any locale.
func classGlob(class string) string { return unsafeInClass.ReplaceAllString(class, "*") }
