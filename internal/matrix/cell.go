package matrix

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"faultline/internal/record"
)

// Binding is one axis with its value in a cell.
type Binding struct {
	Axis  *Axis
	Value *Value
}

// Cell is one example with its values: those of its axes, then those that `include` adds.
type Cell struct {
	Example *Example
	Values  []Binding

	standalone bool   // an `include` entry made it, so all its keys identify it
	id         string // of a cell rebuilt from its record
	spec       *Spec  // kept by Expand
}

var idEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

// ID names the cell by its example and its values as requested. It holds while a floating value moves,
// and when axes are reordered or `include` adds a key to the cell.
func (c Cell) ID() string {
	if c.id != "" {
		return c.id
	}
	pairs := make([]string, 0, len(c.Values))
	for i, b := range c.Values {
		if c.standalone || i < len(c.Example.Axes) {
			pairs = append(pairs, b.Axis.Name+"="+b.Value.Requested)
		}
	}
	slices.Sort(pairs)
	sum := sha256.Sum256([]byte(c.Example.Name + "\x00" + strings.Join(pairs, "\x00")))
	return c.Example.Name + "-" + idEncoding.EncodeToString(sum[:10])[:12]
}

// String returns the example with its resolved values.
func (c Cell) String() string {
	parts := []string{c.Example.Name}
	for _, b := range c.Values {
		parts = append(parts, b.Axis.Name+"="+b.Value.Name)
	}
	return strings.Join(parts, " ")
}

// Value returns the cell's value for a key, or nil.
func (c Cell) Value(key string) *Value {
	if i := c.index(key); i >= 0 {
		return c.Values[i].Value
	}
	return nil
}

func (c Cell) index(key string) int {
	return slices.IndexFunc(c.Values, func(b Binding) bool { return b.Axis.Name == key })
}

// With returns the cell with another value for one of its keys. The keys that `include` adds follow the
// new value; where no entry gives one, it keeps its text, as a probed release keeps its attributes.
func (c Cell) With(key string, v *Value) Cell {
	c.Values = slices.Clone(c.Values)
	c.id = ""
	c.spec = nil
	c.Values[c.index(key)].Value = v
	if c.standalone || c.Example.Axis(key) == nil {
		return c
	}
	merging, _ := c.Example.product().splitInclusions()
	return merge(c, merging)
}

// Unresolved returns the reason why one of the cell's floating values has no version, or nil.
func (c Cell) Unresolved() error {
	for _, b := range c.Values {
		if err := b.Unresolved(); err != nil {
			return err
		}
	}
	return nil
}

// Unresolved returns the reason why a floating value has no version, or nil.
func (b Binding) Unresolved() error {
	if b.Value.Err == nil {
		return nil
	}
	return fmt.Errorf("cannot resolve %s=%s: %w", b.Axis.Name, b.Value.Requested, b.Value.Err)
}

// Record returns the cell as a plan shows it.
func (c Cell) Record() record.Cell {
	x := expander{cell: c} // Plan has reported its errors
	r := record.Cell{
		ID:      c.ID(),
		Example: c.Example.Name,
		Values:  make(map[string]string, len(c.Values)),
		RunsOn:  x.labels(c.Example.spec.runsOn),
		GPU:     int(x.quantity(c.Example.spec.gpu, parseCount)),
	}
	for _, b := range c.Values {
		r.Values[b.Axis.Name] = b.Value.Name
		if b.Value.Requested != b.Value.Name {
			r.Requested = put(r.Requested, b.Axis.Name, b.Value.Requested)
		}
		if b.Value.IsCommit() && !b.Value.Pending() {
			r.Commits = put(r.Commits, b.Axis.Name, b.Value.Release)
		}
		if b.Value.HeldAt != "" {
			r.HeldAxes = append(r.HeldAxes, b.Axis.Name)
		}
	}
	return r
}

// CellOf rebuilds a recorded cell, with the versions that it had then.
func (f *File) CellOf(r record.Cell) (Cell, error) {
	e, err := f.Example(r.Example)
	if err != nil {
		return Cell{}, err
	}
	c := Cell{Example: e, id: r.ID}
	for key, name := range r.Values {
		axis := cmp.Or(e.Axis(key), f.Axis(key), &Axis{Name: key})
		requested := cmp.Or(r.Requested[key], name)
		v := *axis.Lookup(requested)
		for _, inc := range e.inclusions() {
			for _, b := range inc.values {
				if b.Axis.Name == key && b.Value.Requested == requested && len(v.Attrs) == 0 {
					v.Attrs = b.Value.Attrs
				}
			}
		}
		if !slices.Contains(r.HeldAxes, key) {
			v.HeldAt = ""
		}
		release, isCommit := r.Commits[key]
		switch {
		case isCommit && axis.Git == nil:
			return Cell{}, fmt.Errorf("the cell %s ran a commit of %s, but that axis has no `git` now", r.ID, key)
		case isCommit:
			v.Requested = requested
			v.Float = Revision
			axis.ResolveCommit(&v, name, release)
		case v.Float == Revision && !slices.ContainsFunc(axis.listed, func(l *Value) bool { return l.Requested == requested }):
			v = *axis.Release(name) // it only looks like a hash
		case v.Float != Fixed && requested == name:
			v.Err = errors.New("it had no version when the cell was recorded")
		case requested != name:
			axis.Resolve(&v, name)
		}
		c.Values = append(c.Values, Binding{axis, &v})
	}
	c.sortValues()
	c.standalone = slices.ContainsFunc(e.Axes, func(a *Axis) bool { return c.Value(a.Name) == nil }) || len(e.Axes) == 0
	return c, nil
}

// sortValues puts the example's axes first, in their order.
func (c Cell) sortValues() {
	order := append(axisNames(c.Example.Axes), c.Example.file.Keys()...)
	slices.SortFunc(c.Values, func(a, b Binding) int {
		i := uint(slices.Index(order, a.Axis.Name))
		j := uint(slices.Index(order, b.Axis.Name))
		return cmp.Or(cmp.Compare(i, j), strings.Compare(a.Axis.Name, b.Axis.Name))
	})
}

var underscores = strings.NewReplacer("-", "_", ".", "_")

// Variable returns the environment variable in which a script gets "axis" or "axis.attribute".
func Variable(name string) string {
	return "MATRIX_" + underscores.Replace(strings.ToUpper(name))
}

func (b Binding) variables() []Pair {
	list := []Pair{{Variable(b.Axis.Name), b.Value.Name}}
	for _, attr := range attrNames([]*Value{b.Value}) {
		if text, ok := b.Value.attr(attr); ok && attr != "name" {
			list = append(list, Pair{Variable(b.Axis.Name + "." + attr), text})
		}
	}
	return list
}

func put(m map[string]string, key, text string) map[string]string {
	if m == nil {
		m = map[string]string{}
	}
	m[key] = text
	return m
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

// Pin returns the cell with its floating values as they were in an earlier record of it, where that has them.
func (c Cell) Pin(earlier record.Cell) Cell {
	for _, b := range c.Values {
		name := earlier.Values[b.Axis.Name]
		release, isCommit := earlier.Commits[b.Axis.Name]
		if b.Value.Float == Fixed || earlier.Requested[b.Axis.Name] != b.Value.Requested || isCommit != b.Value.IsCommit() {
			continue
		}
		// A change that adds, moves or lifts a hold is tested on what it then gets.
		if b.Value.HeldAt != "" || slices.Contains(earlier.HeldAxes, b.Axis.Name) {
			continue
		}
		v := *b.Value
		b.Axis.ResolveCommit(&v, name, release)
		c.Values = slices.Clone(c.Values)
		c.Values[c.index(b.Axis.Name)].Value = &v
		c.spec = nil
	}
	return c
}
