package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/version"
	"faultline/pipelines"
)

// maxCells bounds the search for a cell that is valid at both ends.
const maxCells = 1_000_000

// Ends are the two cells that a user names.
type Ends struct {
	Good, Bad matrix.Cell
	// GoodCommit is the project's commit at the good end, if it is not the work tree.
	GoodCommit string
	// Test is a glob that chooses among the bad end's failing tests.
	Test string

	packages *namedPackages // nil if the user names none
}

// namedPackages are the holds of each end, in one order.
type namedPackages struct{ good, bad []record.Hold }

// Differ reports whether anything is different at the two ends.
func (e Ends) Differ() bool {
	if e.packages != nil && !reflect.DeepEqual(e.packages.good, e.packages.bad) {
		return true
	}
	return e.GoodCommit != "" || !maps.Equal(e.Good.Record().Values, e.Bad.Record().Values)
}

// pairPackages gives both ends each package that either names.
func pairPackages(good, bad []matrix.Assignment) *namedPackages {
	if len(good)+len(bad) == 0 {
		return nil
	}
	versions := func(first, last []matrix.Assignment) (holds []record.Hold) {
		byName := map[string]string{}
		for _, a := range slices.Concat(first, last) {
			byName[a.Key] = a.Text
		}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			holds = append(holds, record.Hold{Name: name, Version: byName[name], Mode: record.Require})
		}
		return holds
	}
	return &namedPackages{good: versions(bad, good), bad: versions(good, bad)}
}

// ErrUnresolved marks an end whose floating value has a source that is down. Any other error of FindEnds is
// the user's.
var ErrUnresolved = errors.New("an end has no version")

// FindEnds turns two lists of values into cells. An axis or a package that one list names has that value at both ends.
// The rest come from the first cell that is valid at both.
func FindEnds(ctx context.Context, p *pipelines.Project, example *matrix.Example, good, bad []matrix.Assignment) (Ends, error) {
	good, goodPackages := matrix.SplitPackages(good)
	bad, badPackages := matrix.SplitPackages(bad)
	goodValues, err := endValues(ctx, p, example, good)
	if err != nil {
		return Ends{}, err
	}
	badValues, err := endValues(ctx, p, example, bad)
	if err != nil {
		return Ends{}, err
	}
	unset := record.Cell{Example: example.Name, Values: map[string]string{}}
	var free []*matrix.Axis // that neither list names
	for _, axis := range example.Axes {
		unset.Values[axis.Name] = ""
		if goodValues[axis.Name] == nil && badValues[axis.Name] == nil {
			free = append(free, axis)
		}
	}
	blank, err := p.File.CellOf(unset)
	if err != nil {
		return Ends{}, err
	}

	var refusal string
	at := make([]int, len(free))
	for range maxCells {
		for i, axis := range free {
			v := axis.Values[at[i]]
			if err := p.ResolveValue(ctx, axis, v); err != nil {
				return Ends{}, fmt.Errorf("%w: %w", ErrUnresolved, err)
			}
			goodValues[axis.Name] = v
		}
		ends := Ends{Good: blank, Bad: blank, packages: pairPackages(goodPackages, badPackages)}
		for _, axis := range example.Axes {
			ends.Good = ends.Good.With(axis.Name, cmp.Or(goodValues[axis.Name], badValues[axis.Name]))
			ends.Bad = ends.Bad.With(axis.Name, cmp.Or(badValues[axis.Name], goodValues[axis.Name]))
		}
		why := cmp.Or(whyExcluded(ends.Good), whyExcluded(ends.Bad))
		if why == "" {
			return ends, nil
		}
		refusal = cmp.Or(refusal, why)
		if !advance(at, free) {
			break
		}
	}
	return Ends{}, fmt.Errorf("no cell is valid at both ends: %s", refusal)
}

func whyExcluded(c matrix.Cell) string {
	if why := c.Excluded(); why != "" {
		return fmt.Sprintf("for %s, %s", c, why)
	}
	return ""
}

// endValues resolves the values that are named for one end, by axis.
func endValues(ctx context.Context, p *pipelines.Project, example *matrix.Example, list []matrix.Assignment) (map[string]*matrix.Value, error) {
	values := map[string]*matrix.Value{}
	for _, a := range list {
		if values[a.Key] != nil {
			return nil, fmt.Errorf("an end has two values for %s", a.Key)
		}
		v, err := endValue(ctx, p, example, a)
		if err != nil {
			return nil, err
		}
		values[a.Key] = v
	}
	return values, nil
}

// advance moves to the next cell in the order of a plan, and reports whether there is one.
func advance(at []int, axes []*matrix.Axis) bool {
	for i := range slices.Backward(at) {
		at[i]++
		if at[i] < len(axes[i].Values) {
			return true
		}
		at[i] = 0
	}
	return false
}

// endValue resolves one value. A name that is no release is refused: its probe would fail for want of the
// package, and the bisect would blame the typing mistake.
func endValue(ctx context.Context, p *pipelines.Project, example *matrix.Example, a matrix.Assignment) (*matrix.Value, error) {
	axis := example.Axis(a.Key)
	if axis == nil {
		return nil, fmt.Errorf("the example %s has no axis %q", example.Name, a.Key)
	}
	v := axis.Lookup(a.Text)
	if err := p.ResolveValue(ctx, axis, v); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnresolved, err)
	}
	isValue := func(other *matrix.Value) bool { return other.Name == v.Name }
	if v.Float != matrix.Fixed || slices.ContainsFunc(axis.Values, isValue) || slices.ContainsFunc(p.File.Axis(a.Key).Values, isValue) {
		return v, nil
	}
	// Only a literal list is sure to hold pre-releases and snapshots, and values with no source are examples.
	_, _, isBuild := version.SnapshotBuild(v.Name)
	mayBeUnlisted := version.IsPrerelease(v.Name) || isBuild
	switch source := axis.Releases; {
	case source == nil && version.Is(v.Name):
		return v, nil
	case source != nil && source.Kind != matrix.SourceList && mayBeUnlisted:
		return v, nil
	}
	all, err := p.Releases(ctx, axis)
	var known []string
	for _, r := range all {
		known = append(known, r.Name)
	}
	if err == nil && !slices.Contains(known, v.Name) {
		return nil, fmt.Errorf("%s has no release %q; its last are %s", a.Key, a.Text, strings.Join(known[max(0, len(known)-8):], ", "))
	}
	return v, nil
}
