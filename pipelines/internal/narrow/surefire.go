package narrow

import (
	"regexp"
	"slices"
	"strings"
)

// The classes that Surefire and Failsafe run unless a POM says otherwise.
var (
	unitTest        = regexp.MustCompile(`(?:^|\.)Test[^.]*$|(?:Test|Tests|TestCase)(?:\$|$)`)
	integrationTest = regexp.MustCompile(`(?:^|\.)IT[^.]*$|(?:IT|ITCase)(?:\$|$)`)
)

// surefireFilter returns each form of the filter that scripts/maven/prepare.sh chooses from.
func surefireFilter(tests []jvmTest) map[string]string {
	var unit, integration []jvmTest
	for _, t := range tests {
		isIntegration := integrationTest.MatchString(t.class)
		if isIntegration {
			integration = append(integration, t)
		}
		if !isIntegration || unitTest.MatchString(t.class) {
			unit = append(unit, t)
		}
	}
	return map[string]string{
		"all":         surefirePatterns(tests),
		"unit":        surefirePatterns(unit),
		"integration": surefirePatterns(integration),
		"excludes":    surefireExcludes(tests),
	}
}

// surefirePatterns returns a value for -Dtest.
func surefirePatterns(tests []jvmTest) string {
	if len(tests) == 0 {
		return "FaultlineAsksForNoTestHere" // an empty value would run them all
	}
	methods := map[string][]string{}
	if byMethod(tests) && !slices.ContainsFunc(tests, isRow) {
		for _, t := range tests {
			// JUnit 4 counts the parameters as part of a method's name, which a summary leaves out.
			methods[t.class] = append(methods[t.class], t.method(), t.method()+"[*]")
		}
	}
	var patterns []string
	for _, class := range classes(tests) {
		pattern := classGlob(class)
		if len(methods[class]) > 0 {
			pattern += "#" + strings.Join(unique(methods[class]), "+")
		}
		patterns = append(patterns, pattern)
	}
	return strings.Join(patterns, ",")
}

// isRow reports whether a test has parameters as JUnit 4 writes them. Surefire 2.12, which Maven 3.8 uses unless a POM
// names another, fails if it is asked for such a method.
func isRow(t jvmTest) bool { return strings.HasPrefix(t.rest, t.method()+"[") }

// surefireExcludes returns an excludesFile that leaves out every other class.
func surefireExcludes(tests []jvmTest) string {
	var kept []string
	for _, class := range classes(tests) {
		// A dot in a class is left to match the slash in its path.
		kept = append(kept, strings.ReplaceAll(classGlob(class), "*", ".+"))
	}
	// Surefire refuses the ! of a look-ahead. The possessive ?+ takes the whole path of a class that is kept, and
	// leaves nothing for the .+ to match.
	return "%regex[((.*/)?(" + strings.Join(kept, "|") + ")[.]class$)?+.+]\n"
}
