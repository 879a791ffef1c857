package triage

import (
	"regexp"
	"strings"
)

// A refinement adds to a candidate's identity what a pattern cannot capture.
type refinement func(d *document, c candidate, identity []string) []string

var (
	// One type in a JVM method descriptor: its array dimensions, and a class or a primitive.
	descriptorType = regexp.MustCompile(`(\[*)(?:L([^;]+);|([BCDFIJSZ]))`)
	primitives     = map[string]string{
		"B": "byte", "C": "char", "D": "double", "F": "float",
		"I": "int", "J": "long", "S": "short", "Z": "boolean",
	}
)

// withParameters tells overloads apart. Old JDKs print m([JI)V where new ones print 'void m(long[], int)'.
func withParameters(_ *document, c candidate, identity []string) []string {
	list, rest, closed := strings.Cut(c.text[c.offsets[1]:], ")")
	if !closed {
		return identity
	}
	if strings.HasPrefix(rest, "'") {
		return append(identity, list)
	}
	var types []string
	for _, m := range descriptorType.FindAllStringSubmatch(list, -1) {
		element := strings.ReplaceAll(m[2], "/", ".") + primitives[m[3]] // one of the two is empty
		types = append(types, element+strings.Repeat("[]", len(m[1])))
	}
	return append(identity, strings.Join(types, ", "))
}

var (
	frameMethod      = regexp.MustCompile(`^(?:at )?(?:\S*/)?([\w$.]+)\.([\w$<>]+)\(`)
	applicationFrame = regexp.MustCompile(`^(?:[^js]|j[^ad]|s[^cu])`) // not java, jdk, scala or sun
	compilerFrame    = regexp.MustCompile(`(?:scala\.tools\.nsc|dotty\.tools\.dotc|com\.sun\.tools\.javac)\.`)
	// What these say depends on the JDK, if they say anything.
	unhelpfulMessage = regexp.MustCompile(`^(?:(NullPointerException|\w*IndexOutOfBoundsException)\b|(\w+):?$)`)
)

// withThrower identifies an exception whose message is no help by the class that threw it.
func withThrower(d *document, c candidate, identity []string) []string {
	m := unhelpfulMessage.FindStringSubmatch(identity[0])
	switch {
	case m == nil:
		return identity
	case strings.HasSuffix(c.text, ":") && c.at+1 < len(d.lines) && !d.lines[c.at+1].isFrame:
		return append(identity, d.lines[c.at+1].text)
	}
	return []string{m[1] + m[2], d.frameClass(c.at, applicationFrame)}
}

// withCompilerFrame tells two crashes of a compiler apart by the part of it that crashed.
func withCompilerFrame(d *document, c candidate, identity []string) []string {
	return append(identity, d.frameClass(c.at, compilerFrame))
}

// frameClass returns the outermost class of the first frame under line i that matches re.
func (d *document) frameClass(i int, re *regexp.Regexp) string {
	for j := i + 1; j < min(len(d.lines), i+15) && d.lines[j].isFrame; j++ {
		text := strings.TrimPrefix(d.lines[j].text, "at ")
		m := frameMethod.FindStringSubmatch(text)
		if m != nil && re.MatchString(m[1]) {
			class, _, _ := strings.Cut(m[1], "$")
			return class
		}
	}
	return ""
}
