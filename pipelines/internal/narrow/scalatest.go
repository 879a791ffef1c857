package narrow

import (
	"regexp"
	"strings"
)

// plainWords is text that every tool on the way to ScalaTest takes as it is. Maven's plugin splits at commas, reads
// ${…} as a property, and starts its JVM through a shell.
var plainWords = regexp.MustCompile(`\w(?:[\w .-]*\w)?`)

// substring returns what ScalaTest's -z finds the test by, or "" if the whole suite must run. An exact name would
// not do, because a log leaves out the clauses around a test.
func (t jvmTest) substring() string {
	if strings.HasPrefix(t.rest, "(It is not a test") { // sbt's name for a suite that aborted
		return ""
	}
	longest := ""
	for _, stable := range varying.Split(t.rest, -1) {
		for _, words := range plainWords.FindAllString(stable, -1) {
			if len(words) > len(longest) {
				longest = words
			}
		}
	}
	return longest
}

// substrings returns those of each class. It has none for a class that must run whole.
func substrings(tests []jvmTest) map[string][]string {
	if len(tests) > maxMethods {
		return nil
	}
	byClass := map[string][]string{}
	for _, t := range tests {
		byClass[t.class] = append(byClass[t.class], t.substring())
	}
	for class, texts := range byClass {
		byClass[class] = unique(texts)
		if byClass[class][0] == "" {
			delete(byClass, class)
		}
	}
	return byClass
}

// scalaTestFilter returns two values for scalatest-maven-plugin's -Dsuites: one that names tests, and one with no
// space in it, which names only suites.
func scalaTestFilter(tests []jvmTest) map[string]string {
	texts := substrings(tests)
	var suites, named []string
	for _, class := range classes(tests) {
		// A module fails over a suite that it lacks, but not over a glob that matches none.
		glob := "*" + classGlob(class)
		suites = append(suites, glob)
		if len(texts[class]) == 0 {
			named = append(named, glob)
		}
		for _, text := range texts[class] {
			named = append(named, glob+" "+text)
		}
	}
	return map[string]string{"suites": strings.Join(suites, ","), "suites-with-tests": strings.Join(named, ",")}
}
