package matrix

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/version"
)

// Float is the way in which a value moves between runs.
type Float int

// The ways to float.
const (
	Fixed    Float = iota
	Latest         // the newest release
	Branch         // the head of a branch
	Revision       // a commit, perhaps abbreviated
	Snapshot       // the newest build of a Maven SNAPSHOT
)

// newest stands in, for ranges, for a value that is ahead of every known release.
const newest = "999999"

// Value is one value of an axis.
type Value struct {
	Name      string // resolved
	Requested string // as the file or the command line has it
	Attrs     map[string]string
	Float     Float
	Within    *version.Pattern // narrows Latest
	HeldAt    string           // what the example's `hold` makes a floating value stand for
	// Release is the release that a commit leads to, or "" if it is in none yet.
	Release string
	// Err says why a floating value could not be resolved.
	Err error

	resolved bool
	declared map[string]string // Attrs before it inherited any
	pos      Position
}

// IsCommit reports whether the value is a commit and not a release.
func (v *Value) IsCommit() bool { return v.Float == Branch || v.Float == Revision }

// IsUnreleased reports whether the value is a commit that is ahead of every release.
func (v *Value) IsUnreleased() bool { return v.IsCommit() && v.Release == "" }

// Pending reports whether the value floats and has no version yet.
func (v *Value) Pending() bool { return v.Float != Fixed && !v.resolved }

// Rank is the name by which the value is ordered and compared with ranges.
func (v *Value) Rank() string {
	switch {
	case v.IsCommit() && v.Release != "":
		return v.Release
	case v.IsCommit(), v.Float == Latest && !v.resolved && v.Within == nil:
		return newest
	case v.Float == Latest && !v.resolved:
		return strings.ReplaceAll(v.Within.String(), "*", newest)
	}
	return v.Name
}

// Matches reports whether a pattern of a rule selects the value.
func (v *Value) Matches(p version.Pattern) bool {
	switch {
	case p.String() == v.Requested, p.String() == v.Name:
		return true
	case p.IsRange() && v.Float != Fixed:
		return p.Match(v.Rank())
	}
	return p.Match(v.Requested) || p.Match(v.Name) || (v.Release != "" && p.Match(v.Release))
}

// attr returns a declared attribute, or one that every version has.
func (v *Value) attr(name string) (string, bool) {
	if text, ok := v.Attrs[name]; ok {
		return text, true
	}
	release := v.Name
	if v.IsCommit() {
		release = v.Release
	}
	switch name {
	case "name":
		return v.Name, true
	case "major":
		return version.Series(release, 1), version.Is(release)
	case "major_minor":
		return version.Series(release, 2), version.Is(release)
	}
	return "", false
}

// Resolve gives a floating value the release that it stands for in this run.
func (a *Axis) Resolve(v *Value, name string) {
	if !v.resolved {
		v.declared = v.Attrs
	}
	v.Name = name
	v.Attrs = v.declared
	v.resolved = true
	v.Err = nil
	v.Attrs = a.inherit(v)
}

// ResolveCommit gives a branch or a revision its full hash, and the release that it leads to.
func (a *Axis) ResolveCommit(v *Value, hash, release string) {
	v.Release = release
	a.Resolve(v, hash)
}

// Release returns the value for a release, which the file need not list.
func (a *Axis) Release(name string) *Value {
	for _, v := range slices.Concat(a.Values, a.listed) {
		if v.Float == Fixed && v.Name == name {
			return v
		}
	}
	v := &Value{Requested: name}
	a.Resolve(v, name)
	return v
}

// Commit returns the value for a commit that leads to release, or to none yet.
func (a *Axis) Commit(hash, release string) *Value {
	v := &Value{Requested: hash, Float: Revision}
	a.ResolveCommit(v, hash, release)
	return v
}

var hashSyntax = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// Lookup reads a value from a command line: a listed value, `latest`, `branch:NAME`, a commit's hash, or
// any release. A floating one is still to be resolved.
func (a *Axis) Lookup(text string) *Value {
	for _, v := range slices.Concat(a.Values, a.listed) {
		if v.Requested == text {
			return v
		}
	}
	branch, isBranch := strings.CutPrefix(text, "branch:")
	switch {
	case a.Git != nil && isBranch:
		return &Value{Name: branch, Requested: branch, Float: Branch}
	case a.Git != nil && hashSyntax.MatchString(text) && (len(text) >= 40 || strings.ContainsAny(text, "abcdef")):
		return &Value{Name: text, Requested: text, Float: Revision}
	case a.floatOf(text) != Fixed:
		return &Value{Name: text, Requested: text, Float: a.floatOf(text)}
	}
	return a.Release(text)
}

// floatOf says whether plain text floats. Without a source of releases, `latest` is only a word.
func (a *Axis) floatOf(text string) Float {
	switch {
	case a.Releases == nil:
		return Fixed
	case text == "latest":
		return Latest
	case a.Releases.Kind == SourceMaven && strings.HasSuffix(text, "-SNAPSHOT"):
		return Snapshot
	}
	return Fixed
}

// Compare orders two names of the axis. A literal list of names that are not versions keeps its order.
func (a *Axis) Compare(x, y string) int {
	if version.Is(x) && version.Is(y) && !a.Releases.isNames() {
		return version.Compare(x, y)
	}
	var order []string
	if a.Releases != nil {
		order = a.Releases.List
	}
	if order == nil {
		for _, v := range a.Values {
			order = append(order, v.Name)
		}
	}
	if i, j := slices.Index(order, x), slices.Index(order, y); i >= 0 && j >= 0 {
		return i - j
	}
	return version.Compare(x, y)
}

func (s *Source) isNames() bool {
	return s != nil && slices.ContainsFunc(s.List, func(name string) bool { return !version.Is(name) })
}

// inherit returns v's attributes on top of those of the nearest listed value below it, or failing that
// the lowest.
func (a *Axis) inherit(v *Value) map[string]string {
	var below, lowest *Value
	for _, other := range slices.Concat(a.Values, a.listed) {
		if other.Float != Fixed || len(other.Attrs) == 0 {
			continue
		}
		if lowest == nil || a.Compare(other.Name, lowest.Name) < 0 {
			lowest = other
		}
		atOrBelow := v.Rank() == newest || a.Compare(other.Name, v.Rank()) <= 0
		if atOrBelow && (below == nil || a.Compare(other.Name, below.Name) > 0) {
			below = other
		}
	}
	if below == nil {
		below = lowest
	}
	if below == nil {
		return v.Attrs
	}
	attrs := maps.Clone(below.Attrs)
	maps.Copy(attrs, v.Attrs)
	return attrs
}

// TagFormat spells a release as a tag, as in "v${version}". The empty format takes any tag that is a
// version, with or without a "v".
type TagFormat string

const tagPlaceholder = "${version}"

// Release returns the release that tag names, if it has the format.
func (t TagFormat) Release(tag string) (string, bool) {
	if t == "" {
		return strings.TrimPrefix(tag, "v"), version.Is(tag)
	}
	prefix, suffix, _ := strings.Cut(string(t), tagPlaceholder)
	name, hasPrefix := strings.CutPrefix(tag, prefix)
	name, hasSuffix := strings.CutSuffix(name, suffix)
	return name, hasPrefix && hasSuffix && name != ""
}

// Tag returns the tag that a format, which must not be empty, gives a release.
func (t TagFormat) Tag(release string) string {
	return strings.Replace(string(t), tagPlaceholder, release, 1)
}

// Find returns the one of tags that names release.
func (t TagFormat) Find(tags []string, release string) (string, bool) {
	for _, tag := range tags {
		if name, ok := t.Release(tag); ok && (name == release || tag == release) {
			return tag, true
		}
	}
	return "", false
}
