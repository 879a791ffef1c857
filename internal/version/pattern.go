package version

import (
	"fmt"
	"regexp"
	"strings"
)

// Pattern selects names: by exact text, by a glob (2.12.*) or by a range (">=2.7 <3").
type Pattern struct {
	text   string
	glob   *regexp.Regexp
	bounds []bound
}

type bound struct {
	op    string
	text  string
	limit Version
}

var boundSyntax = regexp.MustCompile(`^(>=|<=|==|!=|>|<|=)\s*((?:\d+!)?[^\s,<>=!]+)[\s,]*`)

// ParsePattern reads a pattern. Text that starts with a comparison is a range, text that holds * or ? is
// a glob, and anything else stands for itself.
func ParsePattern(text string) (Pattern, error) {
	p := Pattern{text: text}
	rest := strings.TrimSpace(text)
	if !strings.HasPrefix(rest, "!=") && strings.IndexAny(rest, "<>=") != 0 {
		if !strings.ContainsAny(text, "*?") {
			return p, nil
		}
		expr := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(text))
		glob, err := regexp.Compile("(?s)^" + expr + "$")
		p.glob = glob
		return p, err
	}
	for rest != "" {
		m := boundSyntax.FindStringSubmatch(rest)
		if m == nil {
			return p, fmt.Errorf(`cannot read %q in the range %q; write a range like ">=2.7 <3"`, rest, text)
		}
		limit, ok := Parse(m[2])
		if !ok && strings.ContainsAny(m[1], "<>") {
			return p, fmt.Errorf("%q in the range %q is not a version", m[2], text)
		}
		p.bounds = append(p.bounds, bound{m[1], m[2], limit})
		rest = rest[len(m[0]):]
	}
	return p, nil
}

// Exact returns the pattern that matches only text, whatever characters it holds.
func Exact(text string) Pattern { return Pattern{text: text} }

// String returns the pattern as it was written.
func (p Pattern) String() string { return p.text }

// IsExact reports whether the pattern is plain text.
func (p Pattern) IsExact() bool { return p.glob == nil && p.bounds == nil }

// Match reports whether the pattern selects name. A short bound stands for its whole series, so "<=3.5"
// takes 3.5.6 and ">=2.7" takes 2.7.0-rc2. A name that is not a version is neither above nor below any.
func (p Pattern) Match(name string) bool {
	switch {
	case name == p.text:
		return true
	case p.glob != nil:
		return p.glob.MatchString(name)
	case p.bounds == nil:
		return false
	}
	v, isVersion := Parse(name)
	for _, b := range p.bounds {
		if isVersion && b.limit.numbers != nil {
			if !b.holds(b.compare(v)) {
				return false
			}
		} else if strings.ContainsAny(b.op, "<>") || (name == b.text) == (b.op == "!=") {
			return false
		}
	}
	return true
}

// compare places v against the bound. A bound of three numbers or a qualifier names one release, which
// its own pre-releases precede; a shorter one names a series.
func (b bound) compare(v Version) int {
	n := len(b.limit.numbers)
	if q := len(b.limit.qualifiers); q > 0 {
		// A bound that ends in a build or an update, as 1.8.0_432 does, takes all that is made from it.
		endsInNumber := b.limit.qualifiers[0].rank == rankNumber && b.limit.qualifiers[q-1].rank == rankNumber
		if endsInNumber && !v.isPrerelease() {
			v.qualifiers = v.qualifiers[:min(q, len(v.qualifiers))]
		}
		return v.compare(b.limit)
	}
	precedesRelease := at(v.qualifiers, 0, qualifier{}).rank < rankRelease
	if n >= 3 && len(v.numbers) <= n && precedesRelease {
		return v.compare(b.limit)
	}
	return v.compareNumbers(b.limit, n)
}

func (b bound) holds(c int) bool {
	switch b.op {
	case ">=":
		return c >= 0
	case "<=":
		return c <= 0
	case ">":
		return c > 0
	case "<":
		return c < 0
	case "!=":
		return c != 0
	}
	return c == 0
}

// IsRange reports whether the pattern is made of comparisons.
func (p Pattern) IsRange() bool { return p.bounds != nil }
