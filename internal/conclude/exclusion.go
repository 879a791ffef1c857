package conclude

import (
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/version"
)

// An exclusion starts as the culprits' whole bad side, and is narrowed until it matches no cell that is known to pass.
// Each such cell is spared on the axis that keeps most of the failing cells excluded:
//
//	{spark: ">=3.4.2"}
//	{spark: ">=3.4.2", jdk: 11}                       3.4.4 passes with JDK 17, and fails with 11
//	{spark: [">=3.4.2 <3.5.0", ">=3.5.1"], jdk: 11}   3.5.0 passes

// exclusion is an entry of `exclude`, read as the matrix file's parser would read it.
type exclusion struct {
	terms    []record.Term
	patterns [][]version.Pattern // of each term
}

func (t *Tested) newExclusion(terms []record.Term) exclusion {
	e := exclusion{terms: terms}
	for _, term := range terms {
		var patterns []version.Pattern
		for _, text := range term.Values {
			if pattern, err := t.Bad.File().PatternFor(term.Axis, "", text); err == nil {
				patterns = append(patterns, pattern)
			}
		}
		e.patterns = append(e.patterns, patterns)
	}
	return e
}

func (e exclusion) matches(c matrix.Cell) bool {
	for i, term := range e.terms {
		v := c.Value(term.Axis)
		if v == nil || !slices.ContainsFunc(e.patterns[i], v.Matches) {
			return false
		}
	}
	return true
}

func (e exclusion) among(cells []matrix.Cell) []matrix.Cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c matrix.Cell) bool { return !e.matches(c) })
}

// narrow returns terms that match the bad end and no passing cell. It reports false if it finds none.
func (t *Tested) narrow(terms []record.Term) ([]record.Term, bool) {
	e := t.newExclusion(terms)
	// The axes that must be added come first, since they may spare cells for which a range would be cut.
	for _, mayCut := range []bool{false, true} {
		for _, passing := range t.Passing {
			if !e.matches(passing) {
				continue
			}
			narrower, ok := t.spare(e, passing)
			if ok && (mayCut || len(narrower.terms) > len(e.terms)) {
				e = narrower
			}
		}
	}
	return e.terms, e.matches(t.Bad) && !slices.ContainsFunc(t.Passing, e.matches)
}

// spare returns the best of the exclusions that differ from one on one axis, and leave a cell in.
func (t *Tested) spare(e exclusion, passing matrix.Cell) (best exclusion, found bool) {
	failing := append(e.among(t.Failing), t.Bad)
	var options [][]record.Term
	for i, term := range e.terms {
		values := valuesOf(failing, term.Axis)
		for _, texts := range [][]string{without(e.patterns[i], passing.Value(term.Axis), values), namesOf(values, passing.Value(term.Axis))} {
			terms := slices.Clone(e.terms)
			terms[i].Values = texts
			options = append(options, terms)
		}
	}
	for _, axis := range t.Bad.Example.Axes {
		if !slices.ContainsFunc(e.terms, func(term record.Term) bool { return term.Axis == axis.Name }) {
			added := record.Term{Axis: axis.Name, Values: namesOf(valuesOf(failing, axis.Name), passing.Value(axis.Name))}
			options = append(options, append(slices.Clip(e.terms), added))
		}
	}
	most := 0
	for _, terms := range options {
		option := t.newExclusion(terms)
		if option.matches(passing) || !option.matches(t.Bad) {
			continue
		}
		if covered := len(option.among(failing)); covered > most {
			best = option
			most = covered
		}
	}
	return best, most > 0
}

// valuesOf returns the cells' distinct values of an axis, in ascending order.
func valuesOf(cells []matrix.Cell, axis string) (values []*matrix.Value) {
	for _, c := range cells {
		v := c.Value(axis)
		if v != nil && !slices.ContainsFunc(values, func(seen *matrix.Value) bool { return seen.Requested == v.Requested }) {
			values = append(values, v)
		}
	}
	slices.SortStableFunc(values, func(a, b *matrix.Value) int { return version.Compare(a.Rank(), b.Rank()) })
	return values
}

// namesOf lists values as the file asks for them, so that one that floats stays excluded. It leaves out one, if given.
func namesOf(values []*matrix.Value, spared *matrix.Value) (names []string) {
	for _, v := range values {
		if spared == nil || v.Name != spared.Name {
			names = append(names, v.Requested)
		}
	}
	return names
}

// without returns patterns less one value. A range is cut in two, and a part with none of the failing values is dropped.
func without(patterns []version.Pattern, spared *matrix.Value, failing []*matrix.Value) (texts []string) {
	for _, pattern := range patterns {
		switch {
		case !spared.Matches(pattern):
			texts = append(texts, pattern.String())
		case pattern.IsRange():
			texts = append(texts, cut(pattern, spared, failing)...)
		}
	}
	return texts
}

// cut returns the parts of a range below and above a value. The upper part begins at its first failing value, since
// those before it are as likely to pass.
func cut(pattern version.Pattern, spared *matrix.Value, failing []*matrix.Value) (parts []string) {
	var lower, upper string
	for bound := range strings.FieldsSeq(pattern.String()) {
		if strings.HasPrefix(bound, ">") {
			lower = bound
		} else {
			upper = bound
		}
	}
	var lastBelow, firstAbove string
	for _, v := range failing {
		if !v.Matches(pattern) || v.IsUnreleased() {
			continue
		}
		order := version.Compare(v.Rank(), spared.Rank())
		if order < 0 {
			lastBelow = v.Rank()
		}
		if order > 0 && firstAbove == "" {
			firstAbove = v.Rank()
		}
	}
	if lastBelow != "" {
		parts = append(parts, strings.TrimSpace(lower+" "+limitBetween(lastBelow, spared)))
	}
	if firstAbove != "" {
		parts = append(parts, strings.TrimSpace(">="+firstAbove+" "+upper))
	}
	for _, v := range failing { // a branch has no release to bound it
		if v.IsUnreleased() && v.Matches(pattern) && v.Name != spared.Name {
			parts = append(parts, v.Requested)
		}
	}
	return parts
}

// limitBetween returns an upper bound that takes a failing release and leaves a later value.
func limitBetween(failing string, spared *matrix.Value) string {
	if spared.IsUnreleased() {
		return "<=" + failing
	}
	release := spared.Rank()
	line := version.Series(release, 2)
	hasPatches := version.Series(release, 3) != line
	// The passing release speaks for the earlier ones of its line better than a failure in another line does.
	if hasPatches && line != version.Series(failing, 2) && version.Compare(line+".0", release) < 0 {
		return "<" + line + ".0"
	}
	return "<" + release
}
