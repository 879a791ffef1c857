package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// ChangeKind says what sort of thing moved. Its zero value is an axis.
type ChangeKind string

// The kinds of change. A culprit is one of the first four.
const (
	AxisChange    ChangeKind = ""
	ProjectChange ChangeKind = "project" // the project's commit
	ImageChange   ChangeKind = "image"
	PackageChange ChangeKind = "package"
	SourceChange  ChangeKind = "source" // the example's files or definition
	EngineChange  ChangeKind = "engine"
	OSChange      ChangeKind = "os"
	DriverChange  ChangeKind = "driver"
	GPUChange     ChangeKind = "gpu"
	RecordChange  ChangeKind = "record" // the output of a `record` command
)

const axisKind = "axis" // AxisChange in JSON

// MarshalText gives the zero value its name.
func (k ChangeKind) MarshalText() ([]byte, error) { return []byte(cmp.Or(k, axisKind)), nil }

// Change is one difference between two runs of a cell.
type Change struct {
	Name string     `json:"name"` // for people: an axis, "driver", "package gxx"
	Kind ChangeKind `json:"kind"`
	From string     `json:"from"`
	To   string     `json:"to"`
}

// Diff lists what differs between two runs of a cell: values first, then the environment. A fact that only one
// side recorded, such as the driver, is not a change; a value or a package that only one side has is.
func Diff(from, to Cell) []Change {
	changes := diffMaps(AxisChange, "", from.Values, to.Values)
	a := from.Env
	b := to.Env
	if a == nil || b == nil {
		return changes
	}
	for _, c := range facts(a, b) {
		if c.From != c.To && c.From != "" && c.To != "" {
			changes = append(changes, c)
		}
	}
	changes = append(changes, DiffPackages(a, b)...)
	// A cell that failed early ran no `record` command.
	if len(a.Records) > 0 && len(b.Records) > 0 {
		changes = append(changes, diffMaps(RecordChange, "record ", a.Records, b.Records)...)
	}
	return changes
}

// facts pairs what an environment has one of, whether it changed or not.
func facts(a, b *Env) []Change {
	image := Change{"image", ImageChange, a.Image, b.Image}
	if a.Digest != "" && b.Digest != "" {
		image.From = a.Digest
		image.To = b.Digest
	}
	return []Change{
		{"engine", EngineChange, a.Engine, b.Engine},
		image,
		{"OS", OSChange, a.OS, b.OS},
		{"driver", DriverChange, a.Driver, b.Driver},
		{"GPU", GPUChange, models(a.GPUs), models(b.GPUs)},
		{"project commit", ProjectChange, a.Commit, b.Commit},
		{"source", SourceChange, a.Source, b.Source},
	}
}

// DiffPackages lists the conda packages that differ between two environments.
func DiffPackages(a, b *Env) (changes []Change) {
	for _, step := range slices.Sorted(maps.Keys(a.Packages)) {
		if len(b.Packages[step]) == 0 { // the cell failed before this step
			continue
		}
		for _, c := range diffMaps(PackageChange, "package ", byName(a.Packages[step]), byName(b.Packages[step])) {
			if step != "cell" {
				c.Name += " (" + step + ")"
			}
			changes = append(changes, c)
		}
	}
	return changes
}

func models(gpus []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(gpus))), ", ")
}

// byName turns name=version=build entries into a map from name to the rest.
func byName(packages []string) map[string]string {
	m := make(map[string]string, len(packages))
	for _, p := range packages {
		name, rest, _ := strings.Cut(p, "=")
		m[name] = rest
	}
	return m
}

func diffMaps(kind ChangeKind, prefix string, from, to map[string]string) []Change {
	var changes []Change
	for name, old := range from {
		if old != to[name] {
			changes = append(changes, Change{prefix + name, kind, old, to[name]})
		}
	}
	for name, added := range to {
		if _, had := from[name]; !had && added != "" {
			changes = append(changes, Change{prefix + name, kind, "", added})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	return changes
}
