package matrix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// Assignment is one k=v of a command line.
type Assignment struct{ Key, Text string }

var assignmentSyntax = regexp.MustCompile(`(?s)^\s*([A-Za-z0-9_][\w.-]*)\s*(?:=|([<>]|!=))(.*)$`)

// ParseAssignments reads "k=v,k=v". It also takes "k>=2.7" for "k=>=2.7", and "k=1,2" for "k=1,k=2".
// A key may be a package's name, which takes one exact version and comes back in its one spelling.
func (f *File) ParseAssignments(text string) ([]Assignment, error) {
	var list []Assignment
	for part := range strings.SplitSeq(text, ",") {
		m := assignmentSyntax.FindStringSubmatch(part)
		switch last := len(list) - 1; {
		case f.namesPackage(part, list):
			a, err := parsePackage(part, list)
			if err != nil {
				return nil, err
			}
			list = append(list, a)
		case m != nil:
			key, _, _ := strings.Cut(m[1], ".")
			if key != exampleWord && !slices.Contains(f.Keys(), key) {
				if last >= 0 && f.hasValueWithPrefix(list[last].Key, list[last].Text+","+part) {
					list[last].Text += "," + part
					continue
				}
				return nil, unknown("axis", key, f.Keys())
			}
			list = append(list, Assignment{m[1], m[2] + m[3]})
		case last < 0 || strings.TrimSpace(part) == "":
			return nil, fmt.Errorf("expected axis=value, found %q", part)
		case record.IsPackage(list[last].Key):
			return nil, fmt.Errorf("%s takes %s, not %q", list[last].Key, oneVersion(list[last].Key), list[last].Text+","+part)
		case strings.IndexAny(strings.TrimSpace(part), "<>!") == 0, f.hasValueWithPrefix(list[last].Key, list[last].Text+","+part):
			list[last].Text += "," + part
		default:
			list = append(list, Assignment{list[last].Key, strings.TrimSpace(part)})
		}
	}
	return list, nil
}

// hasValueWithPrefix tells a comma inside a value, as in a string of flags, from one between values.
func (f *File) hasValueWithPrefix(key, prefix string) bool {
	axis := f.Axis(key)
	return axis != nil && slices.ContainsFunc(axis.listed, func(v *Value) bool { return strings.HasPrefix(v.Requested, prefix) })
}

// ParseRule reads a rule from a command line. A key that is given twice matches either value.
func (f *File) ParseRule(text string) (Rule, error) {
	assignments, err := f.ParseAssignments(text)
	if err != nil {
		return Rule{}, err
	}
	var r Rule
	for _, a := range assignments {
		if record.IsPackage(a.Key) {
			return Rule{}, fmt.Errorf("%s is a package, and cells are chosen by their axes; --set holds a package at a version", a.Key)
		}
		key, attr, _ := strings.Cut(a.Key, ".")
		key = f.termKey(key)
		pattern, err := f.PatternFor(key, attr, a.Text)
		if err != nil {
			return Rule{}, err
		}
		i := slices.IndexFunc(r.terms, func(t term) bool { return t.key == key && t.attr == attr })
		if i < 0 {
			i = len(r.terms)
			r.terms = append(r.terms, term{key: key, attr: attr})
		}
		r.terms[i].patterns = append(r.terms[i].patterns, pattern)
	}
	return r, nil
}
