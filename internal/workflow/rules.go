package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"faultline/internal/matrix"
)

// writeCells gives the example its axes and rules. GitHub matches loosely (4.0 is "4", and an entry may name
// part of an object), so each rule is written with the names of the values that it matches there.
func (j *job) writeCells(example *yaml.Node) {
	if j.rowByRow {
		put(example, "axes", words(nil))
		rows := sequence()
		for _, c := range j.cells {
			rows.Content = append(rows.Content, j.entry(flow(mapping()), c.fields))
		}
		put(example, "include", rows)
		return
	}
	var names []string
	own := mapping()
	for _, axis := range j.axes {
		k := j.key(axis.key)
		names = append(names, k.name)
		if values := j.values(axis); !same(j.shared[k.name], values) {
			put(own, k.name, values)
		}
	}
	if !slices.Equal(names, j.axisOrder) || len(names) == 0 {
		put(example, "axes", words(names))
	}
	putAny(example, "values", own)
	putAny(example, "exclude", j.excludes())
	putAny(example, "include", j.includes())
}

// shareAxes declares at the top of the file the axes that no earlier job has.
func (j *job) shareAxes() {
	share := func(name string, values *yaml.Node) {
		if j.shared[name] == nil {
			j.shared[name] = values
			j.axisOrder = append(j.axisOrder, name)
		}
	}
	for _, axis := range j.axes {
		share(j.key(axis.key).name, j.values(axis))
	}
	// Unless it is an axis, this key would say which examples an `include` entry is for.
	if k := j.key("example"); k != nil {
		all := &value{}
		for _, c := range j.cells {
			if v := c.get("example"); v != nil {
				all.fields = append(all.fields, field{value: v})
			}
		}
		share(k.name, j.values(field{"example", all}))
	}
}

func (j *job) values(axis field) *yaml.Node {
	k := j.key(axis.key)
	n := flow(sequence())
	seen := map[string]bool{}
	for _, item := range axis.value.fields {
		if name := k.nameOf(item.value); !seen[name] {
			seen[name] = true
			n.Content = append(n.Content, k.declaration(item.value))
		}
	}
	if len(k.attrs) > 0 {
		n.Style = 0
	}
	return n
}

func (j *job) excludes() *yaml.Node {
	rules := sequence()
next:
	for _, entry := range j.exclude {
		rule := flow(mapping())
		for _, f := range entry.value.fields {
			k := j.key(f.key)
			names := flow(sequence())
			for _, item := range j.axis(f.key).fields {
				if item.value.fits(f.value) {
					names.Content = append(names.Content, k.reference(item.value))
				}
			}
			switch len(names.Content) {
			case 0:
				j.note(f.value, "this exclude entry is left out, since it matches no value of %s", f.key)
				continue next
			case 1:
				names = names.Content[0]
			}
			put(rule, k.name, names)
		}
		rules.Content = append(rules.Content, rule)
	}
	return rules
}

func (j *job) includes() *yaml.Node {
	entries := sequence()
	for _, entry := range j.include {
		filter, extra := j.split(entry.value)
		matches := j.matches(filter)
		if len(matches) == 0 {
			entries.Content = append(entries.Content, j.entry(flow(mapping()), entry.value.fields))
		}
		for _, match := range matches {
			n := flow(mapping())
			for _, f := range match.fields {
				put(n, j.key(f.key).name, j.key(f.key).reference(f.value))
			}
			entries.Content = append(entries.Content, j.entry(n, extra))
		}
	}
	return entries
}

func (j *job) entry(n *yaml.Node, fields []field) *yaml.Node {
	for _, f := range fields {
		put(n, j.key(f.key).name, j.key(f.key).declaration(f.value))
	}
	return n
}

// matches returns the distinct values that the filter's keys have in the original combinations that fit it.
func (s *strategy) matches(filter *value) []*value {
	var found []*value
	seen := map[string]bool{}
	for _, original := range s.originals {
		if !original.fits(filter) {
			continue
		}
		match := &value{kind: object}
		for _, f := range filter.fields {
			match.fields = append(match.fields, field{f.key, original.get(f.key)})
		}
		if id := identity(match); !seen[id] {
			seen[id] = true
			found = append(found, match)
		}
	}
	return found
}

// planned reports whether the file plans exactly the job's cells.
func (j *job) planned(file *matrix.File) bool {
	example, err := file.Example(j.name)
	if err != nil {
		return false
	}
	plan, err := file.Plan(matrix.Selection{Examples: []*matrix.Example{example}})
	if err != nil {
		return false
	}
	want := map[string]bool{}
	got := map[string]bool{}
	for _, c := range j.cells {
		values := map[string]string{}
		for _, f := range c.fields {
			values[j.key(f.key).name] = j.key(f.key).nameOf(f.value)
		}
		want[fmt.Sprintf("%q", values)] = true
	}
	for _, c := range plan.Cells {
		got[fmt.Sprintf("%q", c.Record().Values)] = true
	}
	if twice := len(j.cells) - len(want); twice > 0 {
		j.note(cmp.Or(j.get("strategy", "matrix"), j.value), "GitHub runs %d jobs, of which %d repeat another; each is one cell here", len(j.cells), twice)
	}
	return maps.Equal(want, got)
}
