package matrix

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/version"
)

const (
	// exampleWord lets a rule name examples as if they were an axis, unless the file has an axis of that name.
	exampleWord = "example"
	// exampleKey is the key of such a term. No axis can have it.
	exampleKey = "@" + exampleWord
)

// termKey returns the key of the term that a rule writes as word.
func (f *File) termKey(word string) string {
	if word == exampleWord && f.Axis(word) == nil {
		return exampleKey
	}
	return word
}

// PatternFor reads a term's pattern. Text that the axis lists, such as "2.*" or ">=1.20", means that value alone.
func (f *File) PatternFor(key, attr, text string) (version.Pattern, error) {
	pattern, err := version.ParsePattern(text)
	if axis := f.Axis(key); (err != nil || !pattern.IsExact()) && axis != nil && attr == "" &&
		slices.ContainsFunc(axis.listed, func(v *Value) bool { return v.Requested == text }) {
		return version.Exact(text), nil
	}
	return pattern, err
}

// Rule matches a cell when all of its terms do. It never matches a cell that lacks one of its axes.
type Rule struct {
	terms  []term
	pos    Position
	reason string // of a built-in rule, as is the name of its set with the source
	origin string
}

// term matches a value, or one of its attributes, against any of its patterns.
type term struct {
	key, attr string
	patterns  []version.Pattern
	// surely makes a range match only a known version, and a short one such as 2.12 only if its whole
	// series does.
	surely bool
}

func (t term) matches(v *Value) bool {
	if t.attr != "" && t.attr != "name" {
		text, ok := v.attr(t.attr)
		return ok && t.matchesText(text)
	}
	if rank := v.Rank(); t.surely && t.patterns[0].IsRange() {
		return version.Is(rank) && rank != newest && !t.splits(rank) && t.matchesText(rank)
	}
	return slices.ContainsFunc(t.patterns, v.Matches)
}

// splits reports whether one of the term's bounds lies inside a series, as 2.12.18 does in 2.12.
func (t term) splits(series string) bool {
	return slices.ContainsFunc(t.patterns, func(p version.Pattern) bool {
		return slices.ContainsFunc(strings.Fields(p.String()), func(bound string) bool {
			return strings.HasPrefix(strings.TrimLeft(bound, "<>=!"), strings.TrimPrefix(series, "v")+".")
		})
	})
}

func (t term) matchesText(text string) bool {
	return slices.ContainsFunc(t.patterns, func(p version.Pattern) bool { return p.Match(text) })
}

// Matches reports whether the rule selects the cell.
func (r Rule) Matches(c Cell) bool {
	for _, t := range r.terms {
		if t.key == exampleKey {
			if !t.matchesText(c.Example.Name) {
				return false
			}
		} else if v := c.Value(t.key); v == nil || !t.matches(v) {
			return false
		}
	}
	return true
}

// admits reports whether the rule could match a cell of the example, going by its name alone.
func (r Rule) admits(e *Example) bool {
	return !slices.ContainsFunc(r.terms, func(t term) bool { return t.key == exampleKey && !t.matchesText(e.Name) })
}

// String writes the rule as it would stand in the file.
func (r Rule) String() string {
	parts := make([]string, len(r.terms))
	for i, t := range r.terms {
		texts := make([]string, len(t.patterns))
		for j, p := range t.patterns {
			texts[j] = p.String()
			if !p.IsExact() {
				texts[j] = fmt.Sprintf("%q", p)
			}
		}
		text := strings.Join(texts, ", ")
		if len(texts) > 1 {
			text = "[" + text + "]"
		}
		parts[i] = strings.Trim(t.key+"."+t.attr, "@.") + ": " + text
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
