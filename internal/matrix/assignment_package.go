package matrix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// packageAssignment matches a name with a colon, then an operator as pip and conda write them, then the rest.
var packageAssignment = regexp.MustCompile(`(?s)^\s*([A-Za-z]\w*:[^=<>!~]*?)\s*(?:([=<>!~]+)\s*(.*?))?\s*$`)

// SplitPackages parts the assignments to axes from those to packages.
func SplitPackages(list []Assignment) (axes, packages []Assignment) {
	for _, a := range list {
		if record.IsPackage(a.Key) {
			packages = append(packages, a)
		} else {
			axes = append(axes, a)
		}
	}
	return axes, packages
}

// namesPackage tells a package from one more value of the axis before it, as in image=debian:12,ubuntu:24.04.
func (f *File) namesPackage(part string, earlier []Assignment) bool {
	m := packageAssignment.FindStringSubmatch(part)
	if m == nil {
		return false
	}
	if len(earlier) == 0 {
		return true
	}
	last := earlier[len(earlier)-1]
	if f.hasValueWithPrefix(last.Key, last.Text+","+part) || f.hasValueWithPrefix(last.Key, part) {
		return false
	}
	hasOperator := m[2] != ""
	_, err := record.ParsePackageName(m[1])
	return hasOperator || err == nil
}

// parsePackage reads a part of a command line that names a package.
func parsePackage(part string, earlier []Assignment) (Assignment, error) {
	m := packageAssignment.FindStringSubmatch(part)
	name, err := record.ParsePackageName(m[1])
	if err != nil {
		return Assignment{}, err
	}
	operator := m[2]
	version := m[3]
	switch {
	case version == "" && record.IsRepository(name):
		return Assignment{}, fmt.Errorf("%s needs a commit, a tag or a branch, as in %s=main", name, name)
	case version == "":
		return Assignment{}, fmt.Errorf("%s needs a version, as in %s=1.2.3", name, name)
	case operator != "=" && operator != "==":
		return Assignment{}, fmt.Errorf("%s takes %s, not the range %q", name, oneVersion(name), strings.TrimPrefix(operator, "=")+version)
	case slices.ContainsFunc(earlier, func(a Assignment) bool { return a.Key == name }):
		return Assignment{}, fmt.Errorf("%s is given twice; it takes %s", name, oneVersion(name))
	}
	return Assignment{name, version}, checkExactVersion(name, version)
}
