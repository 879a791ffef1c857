package record

import (
	"cmp"
	"slices"
	"strings"
)

// ChangeKind says what sort of thing moved. Its zero value is an axis.
type ChangeKind string

// The kinds of change. A culprit is one of the first five.
const (
	AxisChange    ChangeKind = ""
	ProjectChange ChangeKind = "project" // the project's commit
	ImageChange   ChangeKind = "image"
	PackageChange ChangeKind = "package"
	PinChange     ChangeKind = "pin"    // the commit of a fetched repository or of a submodule
	SourceChange  ChangeKind = "source" // the example's files or definition
	EngineChange  ChangeKind = "engine"
	OSChange      ChangeKind = "os"
	DriverChange  ChangeKind = "driver"
	GPUChange     ChangeKind = "gpu"
	RunnerChange  ChangeKind = "runner" // the image from which a hosted runner starts
	RecordChange  ChangeKind = "record" // the output of a `record` command
)

const axisKind = "axis" // AxisChange in JSON

// MarshalText gives the zero value its name.
func (k ChangeKind) MarshalText() ([]byte, error) { return []byte(cmp.Or(k, axisKind)), nil }

// Change is one difference between two runs of a cell.
type Change struct {
	Name string     `json:"name"` // for people: an axis, "driver", "conda:gxx"
	Kind ChangeKind `json:"kind"`
	From string     `json:"from"`
	To   string     `json:"to"`
	Via  string     `json:"via,omitempty"` // of a package: the chain that pulls it in, as in "pypi:a > pypi:b"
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
	changes = append(changes, DiffPackages(&from, &to)...)
	// A cell that failed early ran no `record` command.
	if len(a.Records) > 0 && len(b.Records) > 0 {
		changes = append(changes, diffMaps(RecordChange, "record ", a.Records, b.Records)...)
	}
	return changes
}

// facts pairs what an environment has one of, whether it changed or not.
func facts(a, b *Env) []Change {
	engine := []Change{{Name: "engine", Kind: EngineChange, From: a.Engine, To: b.Engine}}
	return slices.Concat(engine, ImageChanges(a, b), []Change{
		{Name: "OS", Kind: OSChange, From: a.OS, To: b.OS},
		{Name: "runner image", Kind: RunnerChange, From: a.RunnerImage, To: b.RunnerImage},
		{Name: "driver", Kind: DriverChange, From: a.Driver, To: b.Driver},
		{Name: "GPU", Kind: GPUChange, From: models(a.GPUs), To: models(b.GPUs)},
		{Name: "project commit", Kind: ProjectChange, From: a.Commit, To: b.Commit},
		{Name: "source", Kind: SourceChange, From: a.Source, To: b.Source},
	})
}

func models(gpus []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(gpus))), ", ")
}

func diffMaps(kind ChangeKind, prefix string, from, to map[string]string) []Change {
	var changes []Change
	for name, old := range from {
		if old != to[name] {
			changes = append(changes, Change{Name: prefix + name, Kind: kind, From: old, To: to[name]})
		}
	}
	for name, added := range to {
		if _, had := from[name]; !had && added != "" {
			changes = append(changes, Change{Name: prefix + name, Kind: kind, To: added})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	return changes
}
