package workflow

import (
	"cmp"
	"slices"
	"strings"
)

// maxProduct is far above the 256 jobs that GitHub runs, to leave room for what `exclude` removes.
const maxProduct = 100_000

// strategy is a job's matrix, expanded by GitHub's rules.
type strategy struct {
	axes             []field
	exclude, include []field
	originals        []*value // the product, less what is excluded
	cells            []*value // each is a `matrix` context
	unknown          []field  // what only a run of the workflow can know, and where it stands
}

func (j *job) expand() {
	s := &j.strategy
	m := j.get("strategy", "matrix")
	switch outer := j.get("strategy"); {
	case outer.is(text):
		m = cmp.Or(j.evaluate(outer, []string{"matrix"}).get("matrix"), outer)
	case m.is(null):
		s.cells = []*value{{kind: object}}
		return
	default:
		m = j.evaluate(m, []string{"matrix"})
	}
	if j.failed {
		return
	}
	j.checkMatrix(m)
	if j.failed {
		return
	}
	product := []*value{{kind: object}}
	for _, axis := range s.axes {
		if len(product)*len(axis.value.fields) > maxProduct {
			j.fail(m, "the matrix is over the limit of 100,000 combinations")
			return
		}
		var longer []*value
		for _, partial := range product {
			for _, item := range axis.value.fields {
				longer = append(longer, partial.with(field{axis.key, item.value}))
			}
		}
		product = longer
	}
	if len(s.axes) > 0 {
		s.originals = slices.DeleteFunc(product, func(c *value) bool {
			return slices.ContainsFunc(s.exclude, func(rule field) bool { return c.fits(rule.value) })
		})
	}
	s.cells = slices.Clone(s.originals)
	for _, entry := range s.include {
		filter, extra := s.split(entry.value)
		merged := false
		for i, original := range s.originals {
			if original.fits(filter) {
				s.cells[i] = s.cells[i].with(extra...)
				merged = true
			}
		}
		if !merged {
			s.cells = append(s.cells, entry.value)
		}
	}
	if len(s.cells) == 0 {
		j.fail(m, "the matrix has no combination left")
	}
}

// evaluate returns a part of the matrix with the values of its expressions. An axis or a value that is unknown
// becomes the word TODO. Without the whole matrix, or its rules, not even the axes are known, and the import fails.
func (j *job) evaluate(v *value, path []string) *value {
	if v.compound() {
		evaluated := *v
		evaluated.fields = nil
		for _, f := range v.fields {
			evaluated.fields = append(evaluated.fields, field{f.key, j.evaluate(f.value, append(path, f.key))})
		}
		return &evaluated
	}
	if !strings.Contains(v.text, "${{") {
		return v
	}
	e := j.newScope().field(v)
	if result, known := e.eval(facts{}); known {
		return result.placedAt(v)
	}
	name := strings.Join(path, ".")
	isRule := len(path) > 1 && (path[1] == "exclude" || (path[1] == "include" && len(path) < 4))
	what := strings.Join(describeUnknown(e), " and ")
	if len(path) == 1 || isRule {
		j.fail(v, "%s comes from %s, which only a run of the workflow can evaluate; give the value or write it in its place, and import again", name, what)
		return v
	}
	j.unknown = append(j.unknown, field{name + ", which comes from " + what + ",", v})
	if len(path) == 2 {
		return listValue([]*value{textValue("TODO")}).placedAt(v)
	}
	return textValue("TODO").placedAt(v)
}

// placedAt returns a copy of a computed value, whose messages point at its expression.
func (v *value) placedAt(at *value) *value {
	placed := *cmp.Or(v, &value{})
	placed.line = at.line
	placed.column = at.column
	placed.fields = nil
	for _, f := range v.items() {
		placed.fields = append(placed.fields, field{f.key, f.value.placedAt(at)})
	}
	return &placed
}

// checkMatrix refuses what GitHub would.
func (j *job) checkMatrix(m *value) {
	if !m.is(object) {
		j.fail(m, "a matrix is a mapping of axes to their values")
		return
	}
	s := &j.strategy
	for _, f := range m.fields {
		switch {
		case m.get(f.key) != f.value:
			j.fail(f.value, "the matrix has %q twice", f.key)
		case (f.key == "include" || f.key == "exclude") && f.value.is(null):
		case !f.value.is(list):
			j.fail(f.value, "%s must be a list", f.key)
		case f.key == "include":
			s.include = f.value.fields
		case f.key == "exclude":
			s.exclude = f.value.fields
		case len(f.value.fields) == 0:
			j.fail(f.value, "the axis %s has no values", f.key)
		default:
			s.axes = append(s.axes, f)
		}
	}
	for _, entry := range slices.Concat(s.exclude, s.include) {
		if !entry.value.is(object) || len(entry.value.fields) == 0 {
			j.fail(entry.value, "an entry of include or exclude is a mapping with at least one key")
			return
		}
	}
	for _, rule := range s.exclude {
		_, others := s.split(rule.value)
		for _, f := range others {
			j.fail(f.value, "exclude names %q, which is no axis of the matrix", f.key)
		}
	}
}

// axis returns the list of an axis's values, or nil.
func (s *strategy) axis(key string) *value { return (&value{fields: s.axes}).get(key) }

// split parts an entry's keys into those that are axes and those that it adds.
func (s *strategy) split(entry *value) (filter *value, extra []field) {
	filter = &value{kind: object}
	for _, f := range entry.fields {
		if s.axis(f.key) != nil {
			filter.fields = append(filter.fields, f)
		} else {
			extra = append(extra, f)
		}
	}
	return filter, extra
}

// with returns a copy of an object, with these fields added or replaced.
func (v *value) with(fields ...field) *value {
	out := &value{kind: object, fields: slices.Clone(v.fields)}
	for _, f := range fields {
		if i := slices.IndexFunc(out.fields, func(have field) bool { return strings.EqualFold(have.key, f.key) }); i >= 0 {
			out.fields[i].value = f.value
		} else {
			out.fields = append(out.fields, f)
		}
	}
	return out
}
