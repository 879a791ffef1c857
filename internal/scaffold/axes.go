package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/version"
)

// separateAxes renames an axis where examples cannot share it, as to spark_2. An axis has one source of releases,
// and Spark for Scala 2.12 has other releases than Spark for 2.13.
func separateAxes(examples []*Example) {
	sources := map[string][]string{}
	for _, e := range examples {
		for i, a := range e.Axes {
			sources[a.Name] = appendNew(sources[a.Name], a.Releases)
			if n := slices.Index(sources[a.Name], a.Releases); n > 0 {
				e.renameAxis(i, fmt.Sprintf("%s_%d", a.Name, n+1))
			}
		}
	}
}

func (e *Example) renameAxis(i int, name string) {
	old := e.Axes[i].Name
	e.Axes[i].Name = name
	e.Axes[i].Usual = old
	rename := strings.NewReplacer("$"+matrix.Variable(old)+`"`, "$"+matrix.Variable(name)+`"`, "${"+old+"}", "${"+name+"}").Replace
	e.Build = rename(e.Build)
	e.Test = rename(e.Test)
	for j := range e.Args {
		e.Args[j].Text = rename(e.Args[j].Text)
	}
}

// sharedAxis is an axis at the top of the file, with the values of all the examples that use it.
type sharedAxis struct {
	Name, Releases string
	Values, Latest []string
}

func shareAxes(examples []*Example) (shared []*sharedAxis) {
	for _, e := range examples {
		for _, a := range e.Axes {
			i := slices.IndexFunc(shared, func(s *sharedAxis) bool { return s.Name == a.Name })
			if i < 0 {
				i = len(shared)
				shared = append(shared, &sharedAxis{Name: a.Name, Releases: a.Releases})
			}
			shared[i].Values = appendNew(shared[i].Values, a.Values...)
			version.Sort(shared[i].Values)
			if a.Latest != "" {
				shared[i].Latest = appendNew(shared[i].Latest, a.Latest)
			}
		}
	}
	return shared
}

// shareCompat returns the entries of `compat`, as YAML. They hold for the whole file, so there are none if they would
// leave out the mix that some example builds with.
func shareCompat(examples []*Example) (entries []string) {
	for _, e := range examples {
		own := map[string]string{}
		for _, a := range e.Axes {
			own[a.Name] = a.Own
		}
		if !matrix.Compatible(own) {
			return nil
		}
		for _, set := range e.Compat {
			entries = appendNew(entries, compatEntry(set, e.Axes))
		}
	}
	return entries
}

func compatEntry(set string, axes []axis) string {
	var renamed []string
	for _, a := range axes {
		if a.Usual != "" && slices.Contains(strings.Split(set, "-"), a.Usual) {
			renamed = append(renamed, a.Usual+": "+a.Name)
		}
	}
	if renamed == nil {
		return set
	}
	return "{name: " + set + ", axes: {" + strings.Join(renamed, ", ") + "}}"
}
